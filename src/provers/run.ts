// One target, from its goal to a verdict. The editor, the command line and benchmarks all come through here.
import { isTimeout, untilAborted, withTimeLimit } from '../clock';
import { vetToolchain } from '../gate/canaries';
import { findBody } from '../lean/body';
import { firstLine } from '../lean/errors';
import { isError, type LeanFile } from '../lean/file';
import type { Models } from '../models/models';
import { openLibrary, type Library } from '../premises/library';
import { Problem } from '../problem';
import type { Settings } from '../settings';
import { helpersStart } from '../syntax/body';
import { lex } from '../syntax/lexer';
import { commandAt, extentAt } from '../syntax/outline';
import { splice } from '../syntax/splice';
import { blocksIn } from '../syntax/steps';
import type { Site, Target } from '../syntax/target';
import { Lines, unhang } from '../text/text';
import { closeQuickly } from './automation/automation';
import type { Outcome, RunEvent } from './events';
import { Referee } from './referee';
import { refine } from './refine';
import { repair } from './repair/repair';
import { partialProof } from './repair/salvage';
import { taskAt, type SiteTask } from './site';
import { proverFor } from './strategy';
import type { Context, Prover } from './task';
import { Trace } from './trace';

export { findTargets } from '../lean/targets';

export interface Run {
  file: LeanFile;
  text: string;
  target: Target;
  settings: Settings;
  models?: Models;
  hint?: string;
  signal: AbortSignal;
  emit(event: RunEvent): void;
  /** Where no small repair is found, prove the declaration afresh. */
  rewrite?: boolean;
  /** A script to refine: the first current best. */
  startFrom?: string;
  /** Takes the place of the strategy. */
  prover?: Prover;
}

type Failure = Omit<Extract<Outcome, { verdict: 'failed' }>, 'verdict' | 'ms' | 'calls' | 'tokens'> & { verdict?: 'unchecked' };

const PARTIAL_LIMIT_MS = 3000;

/** Seconds for each target. */
export const timeoutOf = (settings: Settings, models?: Models): number =>
  settings.timeout ?? (models && settings.strategy !== 'automation' ? 600 : 30);

export const startEvent = ({ file, text, target, settings }: Pick<Run, 'file' | 'text' | 'target' | 'settings'>, lines = new Lines(text)) =>
  ({
    type: 'start',
    kind: target.kind,
    name: target.name,
    file: file.path,
    line: lines.positionAt(target.site.start).line + 1,
    strategy: settings.strategy,
  }) as const;

function modelProblem(error: unknown): Failure['problem'] {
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

async function partialOf(task: SiteTask, run: Run): Promise<Failure['partial']> {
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

async function prove(run: Run, context: Context, referee: Referee, site: Site, prover: Prover): Promise<Failure> {
  if (run.target.obstacle) return { reason: run.target.obstacle };
  const task = await taskAt({ ...context, signal: run.signal }, site, run.target.kind, referee, run.signal);
  task.signal = context.signal;
  if (task.goals.length === 0) return { verdict: 'unchecked', reason: await whyNoGoal(run) };
  const problem = await untilStopped(prover(task), run);
  if (referee.best) return { reason: '' };
  const partial = await partialOf(task, run);
  const reason =
    problem?.message ?? (referee.isLate ? `No proof was found in ${timeoutOf(run.settings, run.models)} s.` : 'No proof was found.');
  const refusal = !problem && referee.lastRefusal ? ` The closest was turned down. ${referee.lastRefusal}` : '';
  return { reason: reason + refusal, problem, partial, advice: problem ? undefined : adviceFor(context, partial !== undefined) };
}

/** A declaration's whole proof, as a site and as a script. There is none if Lean takes its body for a value. */
export async function wholeProof(
  file: LeanFile,
  text: string,
  target: Target,
  signal: AbortSignal,
): Promise<{ site: Site; script: string } | undefined> {
  const command = commandAt(text, target.declaration.start);
  const body = command && (await findBody(file, text, command, signal));
  if (!body?.isProof || body.statementError || !text.startsWith(':=', body.start - 2)) return undefined;
  const own = lex(text, { start: body.start, end: helpersStart(text, body) ?? body.end });
  if (own.length === 0) return undefined;
  const block = own[0]!.text === 'by' ? blocksIn(text, body)[0] : undefined;
  if (block?.steps.length) return { site: { start: block.start, end: block.end, mode: 'tactic' }, script: unhang(text, block) };
  const site: Site = { start: own[0]!.start, end: own.at(-1)!.end, mode: 'term' };
  return { site, script: `exact ${text.slice(site.start, site.end)}` };
}

async function mend(run: Run, context: Context, referee: Referee): Promise<Failure> {
  const { target, text, startFrom } = run;
  const whole = await wholeProof(run.file, text, target, run.signal);
  if (whole && startFrom !== undefined) return prove(run, context, referee, whole.site, proverFor(context, startFrom));
  // A rewrite needs some of the time.
  const signal = run.rewrite && whole ? withTimeLimit(context.signal, timeoutOf(run.settings, run.models) * 400) : context.signal;
  const result = await repair({ ...context, signal }, target, (edit, summary) =>
    referee.judge({ kind: 'repair', edit, proof: edit.text, summary, stage: 'repair' }),
  );
  run.signal.throwIfAborted();
  if (result.status !== 'stuck' || referee.best) return { reason: result.status === 'whole' ? '' : result.reason };
  if (!run.rewrite || !whole)
    return { reason: result.reason, partial: result.partial, problem: modelProblem(result.problem), canRewrite: whole !== undefined };
  const rewriting: Prover = async (task) => {
    const parent = task.trace.stage('rewrite', 'Rewrite the proof');
    const own = {
      ...task,
      submit: (found: Parameters<typeof task.submit>[0]) => task.submit({ ...found, stage: 'rewrite', summary: 'Rewrote the proof' }),
    };
    if (!task.models?.has('generalist')) return closeQuickly(own, Infinity, parent);
    return (await closeQuickly(own, 3000, parent)) || refine(own, { startFrom: whole.script, parent });
  };
  return { ...(await prove(run, context, referee, whole.site, rewriting)), partial: result.partial };
}

/** Emits `start`, then the provers' events, then `end`. It throws a `Problem` only where Lean or the settings let nothing run. */
export async function runTarget(run: Run): Promise<Outcome> {
  const { file, text, target, settings, models, signal } = run;
  const cost = { calls: 0, tokens: { prompt: 0, completion: 0 } };
  let warning: string | undefined;
  const trace = new Trace((event) => {
    if (event.type === 'call')
      Object.assign(cost, {
        calls: cost.calls + 1,
        tokens: { prompt: cost.tokens.prompt + event.tokens.prompt, completion: cost.tokens.completion + event.tokens.completion },
      });
    if (event.type === 'note' && event.level === 'warning') warning = event.text;
    run.emit(event);
  });
  const end = (outcome: Outcome): Outcome => (trace.emit({ type: 'end', outcome }), outcome);
  await vetToolchain(file.toolchain, signal);
  const referee = new Referee(run, timeoutOf(settings, models) * 1000);
  let indexing: Promise<Library> | undefined;
  // Indexing outlasts the deadline, for the next run's sake, but no one waits for it past then.
  const library = (): Promise<Library> =>
    untilAborted((indexing ??= openLibrary(file.toolchain, file.path, text, target.site.start, { signal })), referee.signal);
  const hint = run.hint ?? commandAt(text, target.declaration.start)?.doc;
  const context: Context = {
    file,
    text,
    settings,
    models,
    hint,
    trace,
    signal: referee.signal,
    automationSignal: referee.automationSignal,
    library,
  };
  trace.emit(startEvent(run));
  // The search begins at once, on the abridged text. Its time runs from when the true text is loaded.
  const allow = (): void => referee.allow();
  file.load(text, extentAt(text, target.declaration.start).start, signal).then(allow, allow);
  try {
    const prover = (): Prover => run.prover ?? proverFor(context, run.startFrom);
    const { verdict = 'failed', ...failure } = await (target.kind === 'hole'
      ? prove(run, context, referee, target.site, prover())
      : mend(run, context, referee));
    const spent = { ...cost, ms: trace.elapsedMs };
    const { best } = referee;
    if (cost.calls > 0 && cost.tokens.completion === 0 && referee.isLate)
      warning ??= 'No model answered in that time; check its server, or allow more time.';
    if (best?.verdict === 'failed') {
      const partial = target.kind === 'hole' ? { edit: best.edit, proof: best.proof, summary: 'The proof, which Lean accepts' } : undefined;
      return end({ verdict: 'failed', reason: best.reason, partial, ...spent });
    }
    if (!best)
      return end(
        verdict === 'unchecked'
          ? { verdict, reason: failure.reason, ...spent }
          : { verdict, ...failure, advice: failure.advice && (warning ?? failure.advice), ...spent },
      );
    if (best.verdict === 'unchecked') return end({ verdict: best.verdict, reason: best.reason, ...spent });
    const found = { edit: best.edit, proof: best.proof, summary: best.summary, stage: best.stage, ...spent };
    return end(best.verdict === 'proved' ? { verdict: 'proved', ...found } : { verdict: 'conditional', leansOn: best.leansOn, ...found });
  } catch (error) {
    if (signal.aborted) return end({ verdict: 'cancelled', ...cost, ms: trace.elapsedMs });
    if (!(error instanceof Problem)) throw error;
    const outcome = end({ verdict: 'unchecked', reason: error.message, ...cost, ms: trace.elapsedMs });
    if (error.kind !== 'lean-failed') throw error;
    return outcome;
  } finally {
    referee.stop();
  }
}
