import { messageOf, Problem } from '../problem';

/** Any error as one that can be shown beside a file, so that even a bug of ours does not stop the others. */
export const asProblem = (error: unknown): Problem =>
  error instanceof Problem
    ? error
    : new Problem(
        'lean-failed',
        `Lean Ratchet hit a bug of its own (${messageOf(error)}); please report it with this trace:\n${(error as Error).stack}`,
      );
