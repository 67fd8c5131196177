// Works on one goal until a proof is accepted or the time is up, and says why if there is none.
import { isTimeout, withTimeLimit } from '../clock';
import { firstLine, isError } from '../lean/errors';
import { Problem } from '../problem';
import { splice } from '../syntax/splice';
import type { Site } from '../syntax/target';
import { Lines } from '../text/text';
import { baselineProver } from './baselines';
import type { Outcome } from './events';
import { taskAt, type GoalTask } from './goal-task';
import { partialProof } from './repair/salvage';
import { timeoutOf, type Run } from './run';
import { proverFor } from './strategy';
import type { Submissions } from './submissions';
import type { Context, Prover } from './task';

/** How a job ended, if no result of it was accepted. */
export type Failure = Omit<Extract<Outcome, { verdict: 'failed' }>, 'verdict' | 'ms' | 'calls' | 'tokens'> & {
  verdict?: 'unchecked';
  needsRepair?: boolean;
};

/** Does a job on its target, and submits what it finds. */
export type Work = (run: Run, context: Context, submissions: Submissions) => Promise<Failure>;

const PARTIAL_LIMIT_MS = 3000;

export function modelProblem(error: unknown): Failure['problem'] {
  if (!(error instanceof Problem)) return undefined;
  const { kind, message } = error;
  return kind === 'endpoint' || kind === 'key' || kind === 'quota' ? { kind, message } : undefined;
}

/** Running out of time, or losing a model, ends the provers but not the run. */
async function untilStopped(work: Promise<unknown>, run: Run): Promise<Failure['problem']> {
  try {
    await work;
    return undefined;
  } catch (error) {
    const problem = modelProblem(error);
    if (!problem && (run.signal.aborted || !isTimeout(error))) throw error;
    return problem;
  }
}

async function partialOf(task: GoalTask, run: Run): Promise<Failure['partial']> {
  if (task.draft === undefined) return undefined;
  let script: string | undefined;
  const signal = withTimeLimit(run.signal, PARTIAL_LIMIT_MS);
  await untilStopped(
    partialProof({ ...task, signal }, task.draft).then((found) => (script = found)),
    run,
  );
  const left = script?.match(/\bsorry\b/g)?.length;
  return script && left
    ? {
        edit: splice(task.text, task.site, script),
        proof: script,
        summary: `A partial proof with ${left === 1 ? 'one step' : `${left} steps`} left`,
      }
    : undefined;
}

function adviceFor({ models, hint }: Context, hasPartial: boolean): string {
  if (hasPartial) return 'Insert the partial proof and work on the steps that remain.';
  if (!models) return 'Check that the statement is true, state a first step as a `have`, or set up a model.';
  return hint
    ? 'Split the goal with a `have`, or allow more time or rounds.'
    : 'Give a hint with the idea of the proof, or split the goal with a `have`.';
}

/** Lean reports a parse error ahead of the errors that follow from it, so the first is the cause. */
async function whyNoGoal({ file, text, target, signal }: Run): Promise<string> {
  const error = (await file.declarationMessages(text, target.site.start, { signal }))?.find(isError);
  if (!error) return 'Lean has no goal at this hole; remove it, or repair the steps before it.';
  const line = new Lines(text).positionAt(error.start).line + 1;
  return `Lean has no goal at this hole, because of the error on line ${line} (${firstLine(error)}); repair the proof first.`;
}

export async function prove(run: Run, context: Context, submissions: Submissions, site: Site, prover: Prover): Promise<Failure> {
  const task = await taskAt({ ...context, signal: run.signal }, site, run.target.kind, submissions, run.signal);
  task.signal = context.signal;
  if (task.goals.length === 0) return { verdict: 'unchecked', reason: await whyNoGoal(run), needsRepair: true };
  const problem = await untilStopped(prover(task), run);
  if (submissions.best) return { reason: '' };
  const partial = await partialOf(task, run);
  const reason =
    problem?.message ?? (submissions.isLate ? `No proof was found in ${timeoutOf(run.settings, run.models)} s.` : 'No proof was found.');
  const refusal = !problem && submissions.lastRefusal ? ` The closest was turned down. ${submissions.lastRefusal}` : '';
  return { reason: reason + refusal, problem, partial, advice: problem ? undefined : adviceFor(context, partial !== undefined) };
}

export const proveHole: Work = async (run, context, submissions) => {
  const { target, baseline, startFrom } = run;
  if (target.obstacle) return { reason: target.obstacle };
  return prove(run, context, submissions, target.site, run.prover ?? (baseline ? baselineProver(baseline) : proverFor(context, startFrom)));
};
