// What is tried when no rule helps: the repair model, and then a search for the one goal.
import { BudgetSpent } from '../../models/budget';
import { screen } from '../../syntax/screen';
import type { Site } from '../../syntax/target';
import { applyEdits, slice, unhang } from '../../text/text';
import { closeQuickly } from '../automation/automation';
import type { WorkingModels } from '../consult';
import { reviseWithModel } from '../model-search';
import type { Context, Task } from '../task';
import { expand } from '../tidy/expand';
import { tidy } from '../tidy/tidy';
import { addStep, replaceStep, type Fix } from './fix';
import type { Diagnosis, Rule } from './rule';
import { missingArms, withArms } from './rules/cases';
import { canClose, MOST_LINES } from './rules/steps';
import type { RepairHost } from './trial-sites';

const SEARCH_MS = 6000;
/** Each call after the first mends the one before. */
const MODEL_CALLS = 3;

/** A script that closes the goal of the `sorry` at the site, if a short search finds one. */
export async function fillSorry(
  context: Context,
  host: Pick<RepairHost, 'embed'>,
  text: string,
  hole: Site,
  limitMs: number,
  stage: number,
): Promise<string | undefined> {
  const embedded = host.embed(text, hole);
  const checker = context.file.checker(embedded.text, embedded.site);
  const goals = await checker.goals(context.signal);
  let found: string | undefined;
  const submit: Task['submit'] = async ({ script }) => {
    const expanded = await expand(checker, script, context.signal);
    found = expanded && (await tidy(task, expanded, context.signal));
    return found ? undefined : 'A search tactic in it gave no suggestion that works.';
  };
  const task: Task = { ...context, ...embedded, goals, checker, submit, offer: () => undefined };
  if (goals.length) await closeQuickly(task, limitMs, stage);
  return found;
}

const tailLines = ({ text, suspect: { step, scope } }: Diagnosis): number => text.slice(step.start, scope.end).split('\n').length;

export function searchRules(context: Context, host: RepairHost, stage: number): Rule[] {
  /** `withScript` makes the fix for a script, which it puts at the end of its edit. */
  async function found(text: string, withScript: (script: string) => Fix): Promise<Fix[]> {
    const { edit } = withScript('sorry');
    const end = edit.start + edit.text.length;
    const hole: Site = { start: end - 'sorry'.length, end, mode: 'tactic' };
    const script = await fillSorry(context, host, applyEdits(text, [edit]), hole, SEARCH_MS, stage);
    return script ? [withScript(script)] : [];
  }
  const forStep: Rule = {
    name: 'a search for this goal',
    chance: (diagnosis) => (canClose(diagnosis) ? 0.008 : 0),
    overdueMs: 8000,
    async propose(diagnosis) {
      const { text, suspect } = diagnosis;
      // Closing the only goal would leave the steps below with nothing to do.
      const isAlone = (await diagnosis.goals()).length === 1;
      if (isAlone && tailLines(diagnosis) > MOST_LINES) return [];
      return found(text, (script) => replaceStep(text, suspect, script, 1, isAlone ? suspect.scope.end : suspect.step.end));
    },
  };
  const forArm: Rule = {
    name: 'a search for the missing case',
    chance: (diagnosis) => (missingArms(diagnosis).length === 1 ? 0.05 : 0),
    overdueMs: 1000,
    propose: (diagnosis) => found(diagnosis.text, (script) => withArms(diagnosis, missingArms(diagnosis), script)),
  };
  return [forStep, forArm];
}

/** A model may answer with the one step, with a step to go before it, or with all that is left of the block. */
function readings({ text, suspect }: Diagnosis, script: string): Fix[] {
  const { scope } = suspect;
  const rest = replaceStep(text, suspect, script, 0.8, scope.end);
  const lost = text
    .slice(suspect.step.start, scope.end)
    .split('\n')
    .filter((line) => !script.includes(line.trim()));
  return [
    replaceStep(text, suspect, script),
    ...(scope.mode === 'tactic' ? [addStep(text, suspect, script, 0.5)] : []),
    ...(lost.length <= MOST_LINES ? [rest] : []),
  ];
}

export function modelRules(context: Context, workingModels: WorkingModels, stage: number): Rule[] {
  let last: { tactic: string; error: string } | undefined;
  let spent = false;
  const propose = async (diagnosis: Diagnosis): Promise<Fix[]> => {
    const { text, suspect, fault } = diagnosis;
    if (spent) return [];
    // Where a proof stops early, the model is shown a step that does nothing.
    const input = last ?? { tactic: unhang(text, suspect.step) || 'skip', error: fault.error.text };
    const state = (await diagnosis.goals()).join('\n\n');
    const ask = (): Promise<string | undefined> =>
      reviseWithModel(context, stage, { ...input, state, proof: slice(text, { start: 0, end: fault.editable.end }) });
    const script = await workingModels.use('repairer', stage, ask).catch((error: unknown) => {
      if (!(error instanceof BudgetSpent)) throw error;
    });
    // The model is greedy, so the same question would get the same answer.
    spent = !script || script === input.tactic;
    if (!script || spent) return [];
    const refusal = screen(script);
    const [check] = refusal ? [] : await diagnosis.probe([script]);
    last = { tactic: script, error: refusal ?? check?.errors[0]?.message ?? `unsolved goals\n${check?.goals.join('\n\n') ?? ''}` };
    return refusal ? [] : readings(diagnosis, script);
  };
  const chance =
    (call: number) =>
    ({ suspect }: Diagnosis) =>
      suspect.red && suspect.scope.mode !== 'whole' ? 0.015 - call * 0.002 : 0;
  return Array.from({ length: MODEL_CALLS }, (_, call) => ({ name: 'repairer', chance: chance(call), overdueMs: 3000, propose }));
}
