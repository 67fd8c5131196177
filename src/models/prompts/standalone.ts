// Prover models know one exercise: a theorem whose whole proof is missing. A hole inside a proof is put to them as a theorem of its own.
import { namesIn } from '../../syntax/lexer';
import { HIDDEN_NAMES, isHidden, namesOf, readPrintedGoal, stemOf, withRenaming } from '../../terms/printed-goal';
import { hang } from '../../text/text';

export interface Standalone {
  name: string;
  statement: string;
  /** Makes a proof of that theorem fit the hole, where some hypotheses have no name. */
  adapt(script: string): string;
}

/** Undefined if the text is not a goal as Lean prints it. */
export function standalone(printed: string, name: string): Standalone | undefined {
  const goal = readPrintedGoal(printed);
  if (!goal.target) return undefined;
  const hidden = namesOf(goal).filter(isHidden);
  const taken = new Set(namesIn(printed.replace(HIDDEN_NAMES, '')));
  const given = hidden.map(stemOf).map((stem) => {
    let fresh = stem;
    for (let count = 1; taken.has(fresh); count++) fresh = `${stem}_${count}`;
    taken.add(fresh);
    return fresh;
  });
  const named = (text: string): string =>
    hang(
      text.replace(HIDDEN_NAMES, (each) => given[hidden.indexOf(each)] ?? stemOf(each)),
      2,
    );
  // A local definition reads as a binder with a default value, which tells the model as much.
  const binders = goal.groups.map(({ names, type }) => {
    const binder = named(`${names.join(' ')} :${type.startsWith(' ') ? '\n' : ' '}${type}`);
    // This is the name that Lean itself gives to an instance that has none.
    return names[0]!.startsWith('inst✝') ? ` [${binder}]` : ` (${binder})`;
  });
  return {
    name,
    statement: `theorem ${name}${binders.join('')} :\n    ${named(goal.target)}`,
    adapt: (script) => (script.startsWith('rename_i ') ? script : withRenaming(given, script)),
  };
}
