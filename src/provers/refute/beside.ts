// Runs a test beside the work on a target, and ends the work if the target is false.
import { isTimeout, superseded } from '../../clock';
import { lazy } from '../../premises/memo';
import type { Target } from '../../syntax/target';
import type { Counterexample } from '../events';
import type { Work } from '../prove';
import type { Context } from '../task';
import { testHole, testTheorem, type Tested } from './counterexample';

type Test = (context: Context, budgetMs: number) => Promise<Tested>;

/** Most true goals are closed before the first test, and so never pay for one. The second is for larger counterexamples. */
const TESTS = [
  { afterMs: 600, budgetMs: 600 },
  { afterMs: 8000, budgetMs: 2500 },
];

export function refuted(counterexample: Counterexample): { reason: string; counterexample: Counterexample } {
  const reason = counterexample.scope === 'statement' ? 'The statement is false.' : 'The goal at this hole is false.';
  return { reason, counterexample };
}

/** Shows the test in the run's tree. */
export async function traced(context: Context, test: Test, budgetMs: number): Promise<Tested> {
  const { trace } = context;
  const stage = trace.stage('test', 'Look for a counterexample');
  const result = await test(context, budgetMs);
  context.signal.throwIfAborted();
  const notes = { false: 'Found one, and the kernel confirmed it.', untested: 'It could not be tested.' };
  trace.note(
    result.testing === 'holds' ? `It passed ${result.passed} ${result.passed === 1 ? 'test' : 'tests'}.` : notes[result.testing],
    'info',
    stage,
  );
  return result;
}

const testedBy =
  (testFor: (target: Target) => Test) =>
  (work: Work): Work =>
  async (run, context, submissions) => {
    // Testing is model-free work, which the papers' set-ups and `--no-automation` do without.
    if (run.settings.automation !== true || run.baseline || run.isFirstTry || run.target.obstacle) return work(run, context, submissions);
    const over = new AbortController();
    const signal = AbortSignal.any([context.signal, over.signal]);
    let counterexample: Counterexample | undefined;
    const test = async (budgetMs: number): Promise<Tested['testing']> => {
      // A test is only an aid. The work meets any trouble with Lean itself, and reports it.
      const found = submissions.best
        ? undefined
        : await traced({ ...context, signal }, testFor(run.target), budgetMs).catch(() => undefined);
      if (found?.testing === 'false' && !submissions.best) {
        counterexample = found.counterexample;
        over.abort(superseded());
      }
      return found?.testing ?? 'untested';
    };
    const first = lazy(() => test(TESTS[0]!.budgetMs));
    const second = async (): Promise<unknown> => (await first()) === 'holds' && test(TESTS[1]!.budgetMs);
    const timers = [first, second].map((start, index) => setTimeout(() => void start(), TESTS[index]!.afterMs));
    try {
      const failure = await work(
        { ...run, signal: AbortSignal.any([run.signal, over.signal]) },
        { ...context, signal, beforeModels: first },
        submissions,
      );
      if (!submissions.best && !signal.aborted && failure.verdict !== 'unchecked') await first();
      return counterexample ? refuted(counterexample) : failure;
    } catch (error) {
      if (!counterexample || !isTimeout(error)) throw error;
      return refuted(counterexample);
    } finally {
      timers.forEach(clearTimeout);
      over.abort(superseded());
    }
  };

export const withHoleTested = testedBy((target) => (context, budgetMs) => testHole(context, target.site, budgetMs));
/** A false goal in a red proof may be mended by changing a step above it, so only the statement counts. */
export const withTheoremTested = testedBy((target) => (context, budgetMs) => testTheorem(context, target.declaration.start, budgetMs));
