// Runs a test beside the work on a target, and ends the work if the target is false.
import { isTimeout, superseded } from '../../clock';
import { lazy } from '../../premises/memo';
import type { Counterexample } from '../events';
import type { Context } from '../task';
import type { Tested } from './counterexample';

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
  const notes = { false: 'Found one, and the kernel confirmed it.', untested: 'It could not be tested.' };
  trace.note(result.testing === 'holds' ? `It passed ${result.passed} ${result.passed === 1 ? 'test' : 'tests'}.` : notes[result.testing], 'info', stage);
  return result;
}

/**
 * `work` gets a signal that fires on a refutation, and a `beforeModels` that waits for the first test.
 * It resolves to the counterexample if there is one, else to what the work gave. `isSettled` says that a result needs no test.
 */
export async function whileTesting<T>(
  context: Context,
  test: Test,
  work: (context: Context) => Promise<T>,
  isSettled: () => boolean,
): Promise<{ counterexample: Counterexample } | { counterexample?: undefined; result: T }> {
  if (!context.settings.counterexamples) return { result: await work(context) };
  const over = new AbortController();
  const signal = AbortSignal.any([context.signal, over.signal]);
  let counterexample: Counterexample | undefined;
  const run = async (budgetMs: number): Promise<Tested['testing']> => {
    const found = await traced({ ...context, signal }, test, budgetMs);
    if (found.testing === 'false' && !isSettled()) {
      counterexample = found.counterexample;
      over.abort(superseded());
    }
    return found.testing;
  };
  // A test is only an aid: the work meets any trouble with Lean itself, and reports it.
  const first = lazy(() => run(TESTS[0]!.budgetMs).catch(() => 'untested'));
  const second = async (): Promise<unknown> => (await first()) === 'holds' && run(TESTS[1]!.budgetMs).catch(() => undefined);
  const timers = [first, second].map((start, index) => setTimeout(() => void start(), TESTS[index]!.afterMs));
  try {
    const result = await work({ ...context, signal, beforeModels: first });
    if (!isSettled() && !signal.aborted) await first();
    return counterexample ? { counterexample } : { result };
  } catch (error) {
    if (!counterexample || !isTimeout(error)) throw error;
    return { counterexample };
  } finally {
    timers.forEach(clearTimeout);
    over.abort(superseded());
  }
}
