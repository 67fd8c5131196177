// The options under which Lean prints terms that src/terms can read.

/**
 * `plain` leaves out what Lean can infer, as source does: it is short, and enough to choose a tactic by.
 * `exact` has every argument, instance and universe level, so it always means the same term.
 */
export type Detail = 'plain' | 'exact';

const OPTIONS: Record<Detail, Record<string, boolean | number>> = {
  plain: { notation: false, fieldNotation: false, structureInstances: false, coercions: false, fullNames: true, funBinderTypes: true },
  exact: { all: true, privateNames: false, deepTerms: true, maxSteps: 1_000_000 },
};

/** A tactic or a command that prints in this way. */
export const printing = (detail: Detail, code: string): string =>
  Object.entries(OPTIONS[detail]).reduceRight((inner, [name, value]) => `set_option pp.${name} ${value} in ${inner}`, code);
