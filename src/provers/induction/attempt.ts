// One try at a goal with the lemmas in hand: each way to set up an induction, with the same tactics on all its cases.
import { untilFirst } from '../../lean/checker';
import { askGoal } from '../../lean/typed-goal';
import type { Check } from '../../lean/types';
import type { Goal } from '../../terms/goal';
import { printTerm } from '../../terms/print';
import { argumentsOf, constantsIn, headName, subterms, telescope, type Term } from '../../terms/term';
import { list } from '../automation/moves';
import type { Task } from '../task';
import { dataOf, relevantFacts } from './generalise';
import { withoutGoalLevels, type Theory } from './theory';

/** A goal that a script leads to. */
export interface Reached {
  after: string;
  goal: Goal;
}

/** What `simp` and `grind` are given. */
export interface Hints {
  simp: string[];
  /** None where this Lean has no `grind`. */
  grind?: string[];
}

export interface Plan {
  /** Empty where no induction is needed. */
  skeleton: string;
  hints: Hints;
}

const LIMIT_MS = 4000;
const MOST_SKELETONS = 6;
const MOST_STUCK = 3;

const onCases = (skeleton: string, finisher: string): string => (skeleton ? `${skeleton} <;> ${finisher}` : finisher);

function tacticsOf({ simp, grind }: Hints): { simp: string; strong: string } {
  return { simp: `simp_all${list(simp)}`, strong: grind ? `grind${list(grind)}` : 'omega' };
}

/** The ways to write a plan, the plainest first. The last one does all that the others do. */
export function scriptsOf({ skeleton, hints }: Plan): string[] {
  const { simp, strong } = tacticsOf(hints);
  const finishers = [
    ...(skeleton ? [] : [`simp${list([...hints.simp, '*'])}`]),
    simp,
    strong,
    `${simp} <;> ${strong}`,
    `(try ${simp}) <;> ${strong}`,
    `first | (${simp} <;> ${strong}) | ${strong}`,
  ];
  return finishers.map((finisher) => onCases(skeleton, finisher));
}

export async function goalAfter({ checker, signal }: Task, after: string, printed: string): Promise<Reached> {
  return { after, goal: withoutGoalLevels(await askGoal(checker, printed, { signal, after, detail: 'exact' })) };
}

/** The ways to set an induction up, likeliest first. It goes along a function's own recursion, a derivation, or a value. */
export function skeletonsFor(theory: Theory, goal: Goal, replaced: ReadonlySet<string>): string[] {
  const facts = relevantFacts(goal, theory);
  const terms = [goal.target, ...facts];
  const data = dataOf(goal, theory).filter(
    ({ name }) => theory.variablesIn(...terms).includes(name) && !goal.hypotheses.find((each) => each.name === name)!.isHidden,
  );
  const isData = (term: Term): boolean => term.kind === 'variable' && data.some(({ name }) => name === term.name);
  const values = data
    .filter(({ type }) => headName(type) !== '' && !/^(Bool|Int|String|Char|Array|Option|Prod)$/.test(headName(type)))
    .map(({ name }) => name);
  const generalising = (fixed: string[]): string => {
    const free = data
      .filter(({ name, type }) => !fixed.includes(name) && (type.kind !== 'forall' || fixed.length > 1))
      .map(({ name }) => name);
    return free.length ? ` generalizing ${free.join(' ')}` : '';
  };
  const calls = terms
    .flatMap((term) => subterms(term))
    .filter((each) => each.kind === 'apply' && theory.constants.get(headName(each))?.kind === 'recursive');
  const alongCalls = calls.flatMap((call) => {
    const { written, type, name } = theory.constants.get(headName(call))!;
    const given = argumentsOf(call).filter((_, at) => telescope(type).binders[at]?.bracket === '(');
    const others = data.filter((each) => !given.some((term) => term.kind === 'variable' && term.name === each.name));
    const isPlain = given.every(isData) && new Set(given.map(printTerm)).size === given.length;
    const script = isPlain
      ? `fun_induction ${written} ${given.map(printTerm).join(' ')}`
      : given.some(isData)
        ? `fun_induction ${written}`
        : undefined;
    return script && !replaced.has(name) ? { script, cost: Number(!isPlain) * 2 + Math.min(others.length, 1) } : [];
  });
  const derivations = goal.hypotheses.filter(
    ({ role, type, isHidden }) =>
      role === 'proof' && !isHidden && facts.includes(type) && theory.constants.get(headName(type))?.kind === 'predicate',
  );
  const onDerivation = ({ name, type }: (typeof derivations)[number]): string =>
    `induction ${name}${generalising([...theory.variablesIn(type), name])}`;
  const uses = (name: string): number =>
    calls.filter((call) => argumentsOf(call).some((each) => each.kind === 'variable' && each.name === name)).length;
  const onValues = values
    .toSorted((a, b) => uses(b) - uses(a))
    .map((name) => ({ name, script: `induction ${name}${generalising([name])}` }));
  const ranked = [
    ...derivations.map((each) => ({ script: onDerivation(each), cost: 0 })),
    ...alongCalls,
    ...onValues.map(({ script }, rank) => ({ script, cost: 0.5 + rank })),
    ...derivations.flatMap((first) =>
      derivations.filter((each) => each !== first).map(({ name }) => ({ script: `${onDerivation(first)} <;> cases ${name}`, cost: 0.2 })),
    ),
    ...onValues.flatMap(({ name, script }, rank) =>
      values
        .filter((other) => other !== name)
        .slice(0, 1)
        .map((other) => ({ script: `${script} <;> cases ${other}`, cost: 2.2 + rank })),
    ),
  ];
  return [...new Set(ranked.sort((a, b) => a.cost - b.cost).map(({ script }) => script))].slice(0, MOST_SKELETONS);
}

/** The project's definitions that the goal leads to, short of those that a lemma replaces. */
export function unfoldable(theory: Theory, goal: Goal, replaced: ReadonlySet<string>): { definitions: string[]; predicates: string[] } {
  const names = new Set(constantsIn(goal.target, ...relevantFacts(goal, theory)));
  const found = [];
  for (const name of names) {
    const own = replaced.has(name) ? undefined : theory.constants.get(name);
    if (own) found.push(own);
    for (const each of own?.uses ?? []) names.add(each);
  }
  return {
    definitions: found.filter(({ kind }) => kind !== 'predicate').map(({ written }) => written),
    predicates: found.filter(({ kind }) => kind === 'predicate').map(({ written }) => written),
  };
}

export interface Attempt {
  plan: Plan;
  check: Check;
}

/** Stops at the first plan that closes the goal, which then comes first. The others are in the order of what they leave. */
export async function attempt({ checker, signal }: Task, after: string, plans: Plan[]): Promise<Attempt[]> {
  const scripts = plans.map((plan) => `${scriptsOf(plan).at(-1)} | ${tacticsOf(plan.hints).simp} | skip`);
  const checks = await checker.check(scripts, {
    signal,
    after,
    quiet: true,
    limitMs: LIMIT_MS,
    until: untilFirst(({ status }) => status === 'closed'),
  });
  const left = ({ check }: Attempt): number =>
    check.status === 'closed' ? 0 : check.goals.reduce((sum, goal) => sum + 200 + goal.length - goal.lastIndexOf('⊢'), 0);
  return plans
    .map((plan, index) => ({ plan, check: checks[index]! }))
    .filter(({ check }) => check.status === 'closed' || check.status === 'open')
    .sort((a, b) => left(a) - left(b));
}

/** The goals that an attempt leaves. They are reached again without the slow tactics, which failed on them. */
export async function stuckGoals(task: Task, before: string, { plan, check }: Attempt): Promise<Goal[]> {
  const script = onCases(plan.skeleton, `try ${tacticsOf(plan.hints).simp}`);
  const [{ goals, after } = check] = await task.checker.check([script], {
    signal: task.signal,
    after: before,
    quiet: true,
    limitMs: LIMIT_MS,
  });
  const stuck: Goal[] = [];
  for (const [index, goal] of goals.entries())
    if (check.goals.includes(goal) && stuck.length < MOST_STUCK)
      stuck.push((await goalAfter(task, `${after}\nrotate_left ${index}`, goal)).goal);
  return stuck;
}
