// Makes a proposition testable. Lean computes what it can decide; the rest is taken apart here, by its connectives and its definitions.
import { isSame } from '../../../terms/match';
import { symbolOf } from '../../../terms/notation';
import { reduceHead } from '../../../terms/substitute';
import { apply, argumentsOf, constant, explicit, headName, HOLE, variable, type Term } from '../../../terms/term';
import type { Computation } from '../data/evaluator';
import { argument, isReadable } from '../data/sort';
import type { Assignment } from '../data/values';
import { VALID } from './binders';
import { conditional, matching } from './branches';
import { and, iff, not, or } from './connectives';
import { byTactic, negation, UNKNOWN, UNTESTABLE, type Finding, type Formula, type Rig, type Solver } from './finding';
import { bind, computationOf, operandsOf, patternOf, variablesOf } from './patterns';
import { exists, forAll } from './quantifiers';
import { byRules } from './rules';

function computed(term: Term, assignment: Assignment, holds: boolean): Finding {
  const finding = { ...byTactic(term, assignment, holds, true), isComputed: true };
  return {
    ...finding,
    culprits: () => (operandsOf(term).length ? operandsOf(term).map((each) => ({ ...each, assignment })) : finding.culprits()),
  };
}

/** A formula that is the same for Lean once `adapt` has been applied to its proof. */
const adapted = (formula: Formula, term: Term, adapt: string): Formula => ({
  async judge(assignment, derivation) {
    const finding = await formula.judge(assignment, derivation);
    if (finding.holds === undefined) return finding;
    return finding.holds
      ? byTactic(term, assignment, true, finding.isSure)
      : { ...finding, isComputed: false, evidence: (writer, fact) => finding.evidence(writer, `${adapt} ${argument(fact)}`) };
  },
});

/** Values are compared here, so the type needs no `DecidableEq`. */
async function equation(rig: Rig, term: Term): Promise<Formula | undefined> {
  const { scope, generator } = rig;
  const [stated, ...sides] = argumentsOf(term) as [Term, Term, Term];
  const sort = await rig.sorts.of(stated);
  if (!sort || !isReadable(sort)) {
    const type = await scope.plainType(stated);
    if (type.kind === 'sort' && type.text === 'Prop')
      return adapted(await rig.formula(apply(constant('Iff'), ...sides)), term, 'Iff.of_eq');
    if (type.kind !== 'forall') return undefined;
    const name = type.name === '_' ? 'x' : type.name;
    return adapted(
      await rig.formula({ ...type, name, body: explicit('Eq', type.body, ...sides.map((side) => apply(side, variable(name)))) }),
      term,
      'congrFun',
    );
  }
  const computations = await Promise.all(sides.map((side) => computationOf(rig, side, sort)));
  if (computations.includes(undefined)) return undefined;
  const [left, right] = computations as [Computation, Computation];
  const solvers = sides.map((side, index): Solver => {
    const pattern = patternOf(side, sort, scope);
    return {
      needs: scope.needs(sides[1 - index]!),
      gives: variablesOf(pattern),
      async solve(assignment, _, unknown) {
        const value = await [right, left][index]!(assignment);
        const found = value ? bind(pattern, value, unknown, generator.values, assignment) : false;
        return { found: found === false ? [] : [found], isComplete: value !== undefined };
      },
    };
  });
  return {
    solvers,
    async judge(assignment) {
      const [one, other] = await Promise.all([left(assignment), right(assignment)]);
      return one && other ? computed(term, assignment, one === other) : UNKNOWN;
    },
  };
}

async function decided({ sorts, evaluator }: Rig, term: Term): Promise<Formula | undefined> {
  const decide = await evaluator.compile(explicit('Decidable.decide', term, HOLE), (await sorts.of(constant('Bool')))!);
  return (
    decide && {
      async judge(assignment) {
        const value = await decide(assignment);
        return value ? computed(term, assignment, value.tag === 1n) : UNKNOWN;
      },
    }
  );
}

/** The proposition behind a notation's instance or a definition, or else its rules. */
async function lookedInto(rig: Rig, term: Term): Promise<Formula> {
  const { scope } = rig;
  if (await scope.casesOf(headName(term))) return byRules(rig, term);
  const [reduced, unfolded] = await Promise.all([
    scope.changedBy('with_reducible_and_instances conv => whnf', term, 'exact'),
    scope.unfold(term),
  ]);
  const plainer =
    unfolded && unfolded.kind !== 'field' && !(unfolded.kind === 'apply' && unfolded.head.kind === 'field') ? unfolded : reduced;
  if (!plainer || isSame(plainer, term)) return byRules(rig, term);
  if (plainer === unfolded) rig.opened.add(headName(term));
  const inner = await rig.formula(plainer);
  return { ...inner, judge: async (assignment, derivation) => ({ ...(await inner.judge(assignment, derivation)), isComputed: false }) };
}

async function validity(rig: Rig, term: Term): Promise<Formula> {
  const [type, value] = argumentsOf(term) as [Term, Term];
  const sort = await rig.sorts.of(type);
  return sort?.kind === 'number' ? rig.formula(sort.within!(value, await rig.scope.plainType(type))) : byRules(rig, term);
}

const constantly = (holds: boolean): Formula => ({
  judge: () => Promise.resolve({ holds, isSure: true, evidence: (_, fact) => (holds ? 'trivial' : fact), culprits: () => [] }),
});

export async function formulaOf(rig: Rig, given: Term): Promise<Formula> {
  const term = reduceHead(given);
  const name = headName(term);
  if (term.kind === 'forall') return forAll(rig, term);
  if (name === 'True' || name === 'False') return constantly(name === 'True');
  if (name === 'Ne') return not(rig, negation(explicit('Eq', ...argumentsOf(term))));
  const own = new Map(
    Object.entries({ Not: not, And: and, Or: or, Iff: iff, Exists: exists, ite: conditional, dite: conditional, [VALID]: validity }),
  ).get(name);
  if (own) return own(rig, term);
  if (symbolOf(name) === 'match') return matching(rig, term);
  if (name === 'Eq') return (await equation(rig, term)) ?? (await decided(rig, term)) ?? UNTESTABLE;
  return (await decided(rig, term)) ?? lookedInto(rig, term);
}
