// Tests one closed statement, from choosing its types to a counterexample that the kernel has confirmed.
import { Conversation, type Place } from '../../lean/conversation';
import { lazy } from '../../premises/memo';
import { constant, freeVariables, headOf, type Term } from '../../terms/term';
import type { Counterexample } from '../events';
import { isReadable, printValue } from './data/sort';
import { valueIn } from './data/values';
import { Disprover } from './disproof';
import { canRun } from './effects';
import { Hunt, type Suspect } from './hunt';
import type { Culprit, Rig } from './logic/finding';
import { computationOf } from './logic/patterns';
import { universal, type Universal } from './logic/quantifiers';
import { rigOn } from './rig';
import { computable, sourceOf } from './statement';

export type Refutation = Pick<Counterexample, 'values' | 'sides' | 'disproof'>;

/** `holds`: some values met the hypotheses, and none failed. `untested` also covers a failure that the kernel could not confirm. */
export type TestResult = { testing: 'false'; refutation: Refutation } | { testing: 'holds'; passed: number } | { testing: 'untested' };

/** For type variables, in turn: one without the instances that the statement asks for is passed over. */
const TYPES = ['Nat', 'Int', 'Bool', 'Rat'].map(constant);
/** How many failures are put to the kernel: of those that are sure, and of those that rest on a sample. */
const ATTEMPTS = { sure: 4, unsure: 2 };
const MOST_SIDES = 6;
const LONGEST_SIDE = 300;

const PLAIN = { proof: (): string => '_' };

async function sideOf(rig: Rig, culprit: Culprit): Promise<Refutation['sides']> {
  const { term, assignment } = culprit;
  const head = headOf(term);
  const isProposition = head.kind === 'variable' && rig.scope.get(head.name)?.isPredicate;
  const valueOf = async (type: Term): Promise<string | undefined> => {
    const sort = await rig.sorts.of(type);
    const value = sort && isReadable(sort) ? await (await computationOf(rig, term, sort))?.(assignment) : undefined;
    return value && printValue(value, sort!, { ...PLAIN, isProposition });
  };
  const [shown, value] = await Promise.all([
    rig.scope.show(term),
    'type' in culprit ? valueOf(culprit.type) : culprit.holds ? 'True' : 'False',
  ]);
  const isTelling = shown && value && (shown !== value || freeVariables(term).size > 0) && shown.length + value.length <= LONGEST_SIDE;
  return isTelling ? [{ term: shown, value }] : [];
}

async function explain(rig: Rig, { items }: Universal, { finding, witness }: Suspect): Promise<Omit<Refutation, 'disproof'>> {
  const values = items.flatMap((item) => {
    const term = item.binding.name;
    if (item.kind === 'chosen') return item.role === 'instance' ? [] : { term, value: item.text };
    const { name, sort, isPredicate } = item.variable;
    return sort ? { term, value: printValue(valueIn(witness.assignment, name), sort, { ...PLAIN, isProposition: isPredicate }) } : [];
  });
  const sides = await Promise.all(
    finding
      .culprits()
      .slice(0, MOST_SIDES)
      .map((culprit) => sideOf(rig, culprit)),
  );
  return { values, sides: [...new Map(sides.flat().map((side) => [side.term, side])).values()] };
}

async function testClaim(rig: Rig, claim: Universal, budgetMs: number, disprover: () => Promise<Disprover>): Promise<TestResult> {
  const hunt = new Hunt(rig, claim);
  const left = { ...ATTEMPTS };
  let isSuspected = false;
  for await (const suspects of hunt.failures(budgetMs)) {
    isSuspected = true;
    for (const [rank, found] of suspects.slice(0, 2).entries()) {
      if (left[found.finding.isSure ? 'sure' : 'unsure']-- <= 0) break;
      // The smallest may be the one whose hypotheses no tactic proves, so the others are tried as they are.
      const suspect = rank === 0 ? await hunt.shrink(found) : found;
      const disproof = await (await disprover()).disprove(suspect.finding);
      if (disproof) return { testing: 'false', refutation: { ...(await explain(rig, claim, suspect)), disproof } };
    }
    if (left.sure <= 0) break;
  }
  const isSampled = claim.items.some((item) => item.kind === 'chosen' && item.role === 'sample');
  return isSuspected || isSampled || hunt.passed === 0 ? { testing: 'untested' } : { testing: 'holds', passed: hunt.passed };
}

/** `budgetMs` is for running the tests. Setting them up and confirming a failure come on top, each step with a limit of its own. */
export async function testStatement(place: Place, statement: Term, budgetMs: number): Promise<TestResult> {
  const lean = new Conversation(place);
  return lean.during(async () => {
    if (!(await canRun(lean))) return { testing: 'untested' };
    const rig = rigOn(lean);
    const tested = await computable(lean, statement);
    const disprover = lazy(async () => new Disprover(rig, statement, await sourceOf(lean, statement)));
    let result: TestResult = { testing: 'untested' };
    let turns = 0;
    for (const someType of tested ? TYPES : []) {
      rig.someType = someType;
      const claim = await universal(rig, tested!, { isOutermost: true });
      if (!claim) continue;
      const hasClasses =
        claim.items.some((item) => item.kind === 'chosen' && item.role === 'instance') &&
        claim.items.some((item) => item.kind === 'chosen' && item.role === 'type');
      const next = await testClaim(rig, claim, hasClasses ? budgetMs / 2 : budgetMs, disprover);
      if (next.testing !== 'untested') result = next;
      // Only through its instances can a statement tell one type from another.
      if (next.testing === 'false' || !hasClasses || ++turns === 2) break;
    }
    return result;
  });
}
