// What testing finds of a proposition on given values, and what is needed to find it.
import { apply, constant, type Term } from '../../../terms/term';
import type { Evaluator } from '../data/evaluator';
import type { Generator } from '../data/generate';
import { argument } from '../data/sort';
import type { Sorts } from '../data/sorts';
import type { Assignment } from '../data/values';
import type { Scope, Variable } from '../scope';

/** Scripts that suit one proposition, given the list of definitions for `simp`. */
export type Scripts = (unfolding: string) => string[];

/** Writes the parts of a proof that depend on the whole. */
export interface ProofWriter {
  /** A `by` block for a proposition that is left to a tactic. */
  byTactic(proposition: Term, assignment: Assignment, scripts?: Scripts): string;
  value(variable: Variable, assignment: Assignment): string;
  freshName(): string;
}

/** A term whose value explains a finding. A proposition comes with its truth instead of its type. */
export type Culprit = { term: Term; assignment: Assignment } & ({ type: Term } | { holds: boolean });

export interface Finding {
  /** Undefined where testing cannot tell. */
  holds?: boolean;
  /** False if it rests on a sample of a quantifier's values. */
  isSure: boolean;
  /** Lean computed it directly, so one tactic will prove it or its negation. */
  isComputed?: boolean;
  /** If it holds, a proof. If not, a proof of `False` from `fact`, which is a proof of it. */
  evidence(writer: ProofWriter, fact: string): string;
  culprits(): Culprit[];
}

/** The uses of rules that have led here, so that a search for a derivation ends. */
export interface Derivation {
  /** How many more rules and guessed values the whole test may try. */
  fuel: { left: number };
  calls: readonly string[];
}

/** A way to compute some variables from a proposition that is to hold, instead of guessing them. */
export interface Solver {
  needs: Variable[];
  gives: Variable[];
  solve(
    assignment: Assignment,
    derivation: Derivation,
    unknown: ReadonlySet<Variable>,
  ): Promise<{ found: Assignment[]; isComplete: boolean }>;
}

export interface Formula {
  judge(assignment: Assignment, derivation: Derivation): Promise<Finding>;
  solvers?: Solver[];
}

/** All that one statement's test shares. */
export interface Rig {
  scope: Scope;
  sorts: Sorts;
  generator: Generator;
  evaluator: Evaluator;
  /** What type variables stand for. */
  someType: Term;
  /** The propositions that were looked into, by name. A tactic may need to unfold them too. */
  opened: Set<string>;
  formula(proposition: Term): Promise<Formula>;
}

export const UNKNOWN: Finding = { isSure: false, evidence: () => '_', culprits: () => [] };
export const UNTESTABLE: Formula = { judge: () => Promise.resolve(UNKNOWN) };

export const negation = (proposition: Term): Term => apply(constant('Not'), proposition);

/** A finding whose proof is left to a tactic. */
export const byTactic = (term: Term, assignment: Assignment, holds: boolean, isSure: boolean, scripts?: Scripts): Finding => ({
  holds,
  isSure,
  evidence: (writer, fact) =>
    holds
      ? writer.byTactic(term, assignment, scripts)
      : `absurd ${argument(fact)} (${writer.byTactic(negation(term), assignment, scripts)})`,
  culprits: () => [{ term, assignment, holds }],
});

export const proofOf = (finding: Finding, writer: ProofWriter): string => argument(finding.evidence(writer, ''));

/** A proof of the negation of what does not hold. */
export function disproofOf(finding: Finding, writer: ProofWriter): string {
  const name = writer.freshName();
  return `fun ${name} => ${finding.evidence(writer, name)}`;
}
