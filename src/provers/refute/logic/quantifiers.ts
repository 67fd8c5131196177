// `∀` and `∃`. One example settles either; with none, the answer is sure only if the values tried were all that could matter.
import { shapeOf } from '../../../terms/notation';
import { reduceHead } from '../../../terms/substitute';
import { apply, argumentsOf, constant, headName, variable, type Binding, type Term } from '../../../terms/term';
import type { Assignment } from '../data/values';
import type { Variable } from '../scope';
import { conditionOf, open, type Item } from './binders';
import { argumentFor, blockOf, type Solution } from './block';
import {
  byTactic,
  UNKNOWN,
  UNTESTABLE,
  type Scripts,
  type Culprit,
  type Derivation,
  type Finding,
  type Formula,
  type Rig,
} from './finding';

export interface Universal {
  items: Item[];
  inputs: Variable[];
  /** `isMet`: the hypotheses held for some values. */
  test(assignment: Assignment, derivation: Derivation): Promise<{ finding: Finding; isMet: boolean; witness?: Solution }>;
}

/**
 * Lean decides `∀ i < n, …`, but not `∀ i, i + 1 < n → …`, so each number is given a bound of the first form.
 * Of other data, the outermost constructor often settles the matter.
 */
const scriptsFor =
  (items: Item[], bound: number, introduce: (names: string[]) => string): Scripts =>
  (unfolding) => {
    const names = items.map((item, index) => `${item.kind === 'condition' ? 'p' : 'x'}${index}`);
    const where = (test: (item: Item) => boolean): string[] => names.filter((_, index) => test(items[index]!));
    const numbers = where((item) => item.kind === 'data' && item.variable.sort!.type === 'Nat');
    const reverted = [...where(({ kind }) => kind === 'condition').reverse(), ...where(({ kind }) => kind !== 'condition').reverse()];
    const bounded = ['omega', `(simp${unfolding} at * <;> omega)`].map((tactic) =>
      [
        ...numbers.map((name) => `(have : ${name} < ${bound} := by ${tactic})`),
        ...reverted.map((name) => `revert ${name}`),
        'decide +kernel',
      ].join('; '),
    );
    const splits = where((item) => item.kind === 'data' && (item.variable.sort!.kind === 'data' || item.variable.sort!.type === 'Nat')).map(
      (name) => `cases ${name}`,
    );
    const finishers = [`simp_all${unfolding}`, `grind${unfolding}`].map((tactic) => [...splits, tactic].join(' <;> '));
    return [...bounded, ...(splits.length ? finishers : [])].map((script) => `(${introduce(names)}; ${script})`);
  };

/** `isOutermost` leaves the variables to the caller, and looks through definitions for more of them. */
export async function universal(rig: Rig, whole: Term, { isOutermost = false } = {}): Promise<Universal | undefined> {
  const items: Item[] = [];
  let body = reduceHead(whole);
  for (;;) {
    const next = isOutermost && !shapeOf(body) ? await rig.scope.unfold(body) : undefined;
    if (next?.kind === 'forall') body = next;
    if (isOutermost && shapeOf(body) === '¬')
      body = { kind: 'forall', name: '_', bracket: '(', type: argumentsOf(body)[0]!, body: constant('False') };
    if (body.kind !== 'forall') break;
    const opened = await open(rig, body);
    if (!opened) return undefined;
    items.push(opened.item);
    body = opened.body;
  }
  const [block, conclusion] = await Promise.all([blockOf(rig, items, [body], { isOutermost }), rig.formula(body)]);
  // A denial holds where its last hypothesis fails.
  const isDenial = headName(body) === 'False';
  const refuted = (witness: Solution, finding: Finding): Finding => ({
    holds: false,
    isSure: witness.isSure && finding.isSure,
    evidence(writer, fact) {
      const args = items.flatMap((item) => {
        const { name, bracket } = item.binding;
        return bracket === '['
          ? []
          : bracket === '('
            ? argumentFor(item, witness, writer)
            : `(${name} := ${argumentFor(item, witness, writer)})`;
      });
      return finding.evidence(writer, [fact, ...args].join(' '));
    },
    culprits() {
      const { assignment, findings } = witness;
      const chosen = items.flatMap((item): Culprit[] =>
        item.kind === 'data' && !isOutermost ? [{ term: variable(item.variable.name), type: item.variable.type, assignment }] : [],
      );
      const own = finding.culprits();
      return [...chosen, ...(own.length > 0 ? own : (findings.at(-1)?.[1].culprits() ?? []))];
    },
  });
  return {
    items,
    inputs: block.inputs,
    async test(assignment, derivation) {
      const { found, isComplete, hasUnknown, widest } = await block.solve(assignment, derivation);
      const findings = await Promise.all(found.map((each) => conclusion.judge(each.assignment, derivation)));
      const failures = findings.flatMap((finding, index) =>
        finding.holds === false ? { finding: refuted(found[index]!, finding), witness: found[index]! } : [],
      );
      const failure = failures.find(({ finding }) => finding.isSure) ?? failures[0];
      if (failure) return { ...failure, isMet: true };
      if (hasUnknown || findings.some(({ holds }) => holds === undefined)) return { finding: UNKNOWN, isMet: false };
      return {
        finding: byTactic(
          whole,
          assignment,
          true,
          isComplete && findings.every(({ isSure }) => isSure),
          scriptsFor(items, widest, (names) => `intro ${names.join(' ')}`),
        ),
        isMet: found.length > 0 || isDenial,
      };
    },
  };
}

export async function forAll(rig: Rig, term: Term): Promise<Formula> {
  const claim = await universal(rig, term);
  return claim ? { judge: async (assignment, derivation) => (await claim.test(assignment, derivation)).finding } : UNTESTABLE;
}

export async function exists(rig: Rig, whole: Term): Promise<Formula> {
  const items: Item[] = [];
  let body = whole;
  for (; /[∃∧]/.test(shapeOf(body)); body = reduceHead(body)) {
    const [first, second] = argumentsOf(body) as [Term, Term];
    const binding: Binding =
      second.kind === 'fun' ? second : { kind: 'fun', name: 'x', bracket: '(', type: first, body: apply(second, variable('x')) };
    const opened = shapeOf(body) === '∧' ? { item: conditionOf(rig, first), body: second } : await open(rig, binding);
    if (!opened) return UNTESTABLE;
    items.push(opened.item);
    body = opened.body;
  }
  items.push(conditionOf(rig, body));
  const block = await blockOf(rig, items, []);
  return {
    async judge(assignment, derivation) {
      const { found, isComplete, hasUnknown, widest } = await block.solve(assignment, derivation);
      const witness = found.find(({ isSure }) => isSure) ?? found[0];
      if (!witness)
        return hasUnknown
          ? UNKNOWN
          : byTactic(
              whole,
              assignment,
              false,
              isComplete,
              scriptsFor(items, widest, (names) => `intro ⟨${names.join(', ')}⟩`),
            );
      return {
        ...byTactic(whole, assignment, true, witness.isSure),
        evidence: (writer) => `⟨${items.map((item) => argumentFor(item, witness, writer)).join(', ')}⟩`,
      };
    },
  };
}
