// The job that only looks for counterexamples.
import { isTimeout } from '../../clock';
import type { Work } from '../prove';
import { timeoutOf } from '../run';
import { refuted, traced } from './beside';
import { testHole } from './counterexample';

/** The share of the time limit that goes to running tests. A hole may take two: its own and its theorem's. */
const SHARE = 0.15;

export const refuteHole: Work = async ({ target, settings, signal }, context) => {
  if (target.obstacle) return { verdict: 'unchecked', reason: target.obstacle };
  const budgetMs = timeoutOf(settings) * 1000 * SHARE;
  try {
    const result = await traced(context, (own) => testHole(own, target.site, budgetMs), budgetMs);
    if (result.testing === 'false') return refuted(result.counterexample);
    if (result.testing === 'holds')
      return { reason: `No counterexample was found in ${result.passed} ${result.passed === 1 ? 'test' : 'tests'}.` };
    return {
      reason: 'It could not be tested: its values cannot be made or run, none met its hypotheses, or the kernel confirmed no failure.',
    };
  } catch (error) {
    if (signal.aborted || !isTimeout(error)) throw error;
    return { reason: `No counterexample was found in ${timeoutOf(settings)} s.` };
  }
};
