// A goal with its hypotheses sorted into the groups that the moves choose from.
import type { Goal, Hypothesis } from '../../terms/goal';
import { shapeOf } from '../../terms/notation';
import { freeVariables, freshName } from '../../terms/term';

export interface SortedGoal extends Goal {
  facts: Hypothesis[];
  /** The data that the target or a fact mentions, the target's first. */
  values: Hypothesis[];
  /** The target's outermost connective or relation. */
  shape: string;
  /** Names that are not taken, one for each wish. */
  fresh(...wishes: string[]): string[];
}

export function sortGoal({ hypotheses, target }: Goal): SortedGoal {
  const facts = hypotheses.filter(({ role }) => role === 'proof');
  const mentioned = [[target], facts.map(({ type }) => type)].flatMap((terms) => {
    const names = new Set(terms.flatMap((term) => [...freeVariables(term)]));
    return hypotheses.filter(({ name, role }) => role === 'data' && names.has(name));
  });
  return {
    hypotheses,
    target,
    facts,
    values: [...new Set(mentioned)],
    shape: shapeOf(target),
    fresh(...wishes) {
      const taken = new Set(hypotheses.map(({ name }) => name));
      return wishes.map((wish) => freshName(wish, taken));
    },
  };
}
