// Tests a goal that a checker has reached.
import { askExactGoal } from '../../lean/typed-goal';
import { Problem } from '../../problem';
import type { StuckGoal } from '../events';
import type { Task } from '../task';
import { statementOf } from './statement';
import { testStatement, type TestResult } from './test-statement';

export type Testing = Pick<Task, 'file' | 'text' | 'site' | 'checker' | 'signal'>;

/** Enough for the small values and a few thousand more. */
const BRIEF_MS = 300;

/** `printed` is the first goal that `after` leaves. */
export async function testFully(
  { file, text, site, checker, signal }: Testing,
  printed: string,
  after: string | undefined,
  budgetMs: number,
): Promise<TestResult> {
  const goal = await askExactGoal(checker, printed, { signal, after });
  const statement = goal && statementOf(goal);
  try {
    return statement ? await testStatement({ file, text, offset: site.start, signal }, statement, budgetMs) : { testing: 'untested' };
  } catch (error) {
    // A definition that recurs or grows without end can take Lean down with it.
    if (error instanceof Problem && error.kind === 'lean-failed') return { testing: 'untested' };
    throw error;
  }
}

/** A brief test. It says `false` only of what the kernel has confirmed. */
export async function testGoal(task: Testing, printed: string, after?: string): Promise<Pick<StuckGoal, 'testing' | 'values'>> {
  const result = await testFully(task, printed, after, BRIEF_MS);
  return { testing: result.testing, ...(result.testing === 'false' && { values: result.refutation.values }) };
}
