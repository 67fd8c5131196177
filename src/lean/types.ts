import type { Span } from '../text/text';

/** One of Lean's messages, over its full range. */
export interface Message extends Span {
  severity: 'error' | 'warning' | 'information';
  text: string;
}

/** An error in a script. Lines and columns are zero-based and count from the script's start. */
export interface ScriptError {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  message: string;
}

export interface Check {
  /**
   * `closed`: no error and no goal left, though only the gate may call it proved. `open`: no error, and `goals` remain.
   * `refused`: the screen kept it from Lean. `skipped`: an earlier script ended the batch.
   */
  status: 'closed' | 'open' | 'error' | 'timeout' | 'refused' | 'skipped';
  /** For `open`, every goal left, each as Lean prints it. For `error`, the unsolved goals that the errors show. */
  goals: string[];
  errors: ScriptError[];
  /** What `exact?`, `simp?` and the like proposed. */
  suggestions: string[];
  warnings: ScriptError[];
  ms: number;
  /** For `open`: the `after` with which to go on from here. */
  after?: string;
}

export interface CheckOptions {
  signal: AbortSignal;
  /** A script, known to pass, that runs once before the batch. Each candidate then works on the first goal that it leaves. */
  after?: string;
  /** The wall clock for each script. */
  limitMs?: number;
  /** Leaves out the text of errors, which is faster. */
  quiet?: boolean;
  /** Ends the batch as soon as a script's result satisfies this. */
  until?: (check: Check, index: number) => boolean;
  /** Lets `sorry` through the screen. A script that holds one is never `closed`, but `open` with no goals. */
  allowSorry?: boolean;
}

/** Runs scripts at one site. Every script is screened first, and none affects another. */
export interface Checker {
  /** The goals at the site, each as Lean prints it; none if Lean never gets there. */
  goals(signal: AbortSignal): Promise<string[]>;
  check(scripts: readonly string[], options: CheckOptions): Promise<Check[]>;
}
