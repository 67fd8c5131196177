import type { Span } from '../text/text';

/**
 * A place that takes a proof: a term, or the tactics from here to the end of the span.
 * Provers always speak in tactic scripts that start in column 0; `splice` fits one to the site.
 */
export interface Site extends Span {
  mode: 'tactic' | 'term';
  /** Where a proof stops early: the column of the block that the script is to continue. */
  column?: number;
  /** The columns of the blocks around that one which stop early here too, innermost first. */
  outer?: number[];
}

/** One for each job. A hole is filled; a repair mends the errors of a whole declaration. */
export const TARGET_KINDS = ['hole', 'repair', 'refute', 'tidy'] as const;

export interface Target {
  kind: (typeof TARGET_KINDS)[number];
  /** The hole, or the first error. It is empty where a proof stops early. */
  site: Site;
  /** The declaration's name as written, else its keyword. */
  name: string;
  declaration: Span;
  /** Set for a `sorry` that Lean reports and that cannot be filled: why not. */
  obstacle?: string;
}

/** A declaration that is unfinished in a way that `prove` leaves alone: it has an error, or a hole for a value. */
export interface PassedOver {
  cause: 'error' | 'data';
  name: string;
  /** From 1. */
  line: number;
}

export interface Survey {
  targets: Target[];
  passedOver: PassedOver[];
}
