// Prover models know one exercise: a theorem whose whole proof is missing. A hole inside a proof is put to them as a theorem of its own.
import { namesIn } from '../../syntax/lexer';
import { hang } from '../../text/text';

export interface Standalone {
  name: string;
  statement: string;
  /** Makes a proof of that theorem fit the hole, where some hypotheses have no name. */
  adapt(script: string): string;
}

const INACCESSIBLE = /[^\s()[\]{}⟨⟩,:.@↑¬-]+✝[⁰¹²³⁴-⁹]*/gu;

/** Undefined if the text is not a goal as Lean prints it. */
export function standalone(goal: string, name: string): Standalone | undefined {
  const entries = goal.replace(/^case .*\n/, '').split(/\n(?=\S)/);
  const target = entries.pop();
  const hypotheses = entries.map((entry) => /^(.+?) :\s([^]*)$/.exec(entry));
  if (!target?.startsWith('⊢') || hypotheses.includes(null)) return undefined;
  const hidden = hypotheses.flatMap((match) => match![1]!.split(' ')).filter((each) => each.includes('✝'));
  const taken = new Set(namesIn(goal.replace(INACCESSIBLE, '')));
  const given = hidden.map((each) => {
    const base = each.slice(0, each.indexOf('✝'));
    let fresh = base;
    for (let count = 1; taken.has(fresh); count++) fresh = `${base}_${count}`;
    taken.add(fresh);
    return fresh;
  });
  const named = (text: string): string =>
    hang(text.replace(INACCESSIBLE, (each) => given[hidden.indexOf(each)] ?? each.replace(/✝.*/, '')).trim(), 2);
  // A local definition reads as a binder with a default value, which tells the model as much.
  const binders = hypotheses.map((match) => (match![1]!.startsWith('inst✝') ? ` [${named(match![0])}]` : ` (${named(match![0])})`));
  return {
    name,
    statement: `theorem ${name}${binders.join('')} :\n    ${named(target.slice(1))}`,
    adapt(script) {
      const used = new Set(namesIn(script).map((each) => each.split('.')[0]));
      const first = given.findIndex((each) => used.has(each));
      return first < 0 || /^rename_i /.test(script)
        ? script
        : `rename_i ${given
            .slice(first)
            .map((each) => (used.has(each) ? each : '_'))
            .join(' ')}\n${script}`;
    },
  };
}
