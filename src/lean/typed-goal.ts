// Asks Lean for a goal's terms and for the role of each hypothesis, with one script.
import { typedGoal, type Goal } from '../terms/goal';
import { isHidden, namesOf, readPrintedGoal } from '../terms/printed-goal';
import { printing, type Detail } from './printing';
import type { Checker, CheckOptions } from './types';

const LIMIT_MS = 5000;

type Question = [checker: Pick<Checker, 'check'>, printed: string, options: Pick<CheckOptions, 'signal' | 'after'> & { detail?: Detail }];

/**
 * `printed` is the first goal that `after` leaves, as the checker gave it. If Lean does not answer, the goal is read
 * from that text: its notation stays `verbatim`, and nothing in it counts as a proof or an instance.
 */
export const askGoal = async (...question: Question): Promise<Goal> => (await ask(...question)).goal;

/** The goal in exact printing, which alone is sure to mean the same when it is read back. Nothing if Lean does not answer. */
export async function askExactGoal(...[checker, printed, options]: Question): Promise<Goal | undefined> {
  const { goal, isAnswered } = await ask(checker, printed, { ...options, detail: 'exact' });
  return isAnswered ? goal : undefined;
}

async function ask(...[checker, printed, { signal, after, detail = 'plain' }]: Question): Promise<{ goal: Goal; isAnswered: boolean }> {
  const shown = readPrintedGoal(printed);
  const written = (name: string, index: number): string => (isHidden(name) ? `ratchet_hidden_${index}` : name);
  const names = namesOf(shown);
  const hidden = names.flatMap((name, index) => (isHidden(name) ? written(name, index) : []));
  // Each test that passes leaves a hypothesis behind as its mark, and `done` then fails and shows the goal.
  const tests = shown.groups.flatMap(({ names: [name] }, group) => {
    const type = `type_of% @${written(name!, names.indexOf(name!))}`;
    return [`try have ratchet_proof_${group} := (${type} : Prop)`, `try have ratchet_class_${group} : ${type} := _root_.inferInstance`];
  });
  const script = [...(hidden.length ? [`rename_i ${hidden.join(' ')}`] : []), ...tests, printing(detail, 'done')].join('\n');
  const [check] = await checker.check([script], { signal, after, limitMs: LIMIT_MS });
  const plain = readPrintedGoal(check?.goals[0] ?? '');
  const answered = namesOf(plain);
  const isAnswered = plain.target !== '' && names.every((name, index) => answered[index] === written(name, index));
  const known = shown.groups.flatMap((each, group) => {
    const [isProposition, isClass] = [answered.includes(`ratchet_proof_${group}`), answered.includes(`ratchet_class_${group}`)];
    return each.names.map((name) => ({ name, isProposition, isClass }));
  });
  return { goal: typedGoal(isAnswered ? plain : shown, known), isAnswered };
}
