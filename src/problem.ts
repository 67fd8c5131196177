export type ProblemKind =
  'no-lean' | 'project' | 'unbuilt-import' | 'broken-import' | 'lean-failed' | 'file' | 'limit' | 'setting' | 'endpoint' | 'key' | 'quota';

/** Trouble that the user can cure. The message gives the cause and the cure; any other error is our bug. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
