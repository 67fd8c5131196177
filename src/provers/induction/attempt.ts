// One try at a goal with the lemmas in hand: each way to set up an induction, with the same tactics on all its cases.
import { untilFirst } from '../../lean/checker';
import { askGoal } from '../../lean/typed-goal';
import type { Check } from '../../lean/types';
import type { Goal } from '../../terms/goal';
import { constantsIn } from '../../terms/term';
import { list } from '../automation/moves';
import type { Task } from '../task';
import { relevantFacts } from './generalise';
import { withoutGoalLevels, type OwnConstant, type Theory } from './theory';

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

/** For one script. */
export const LIMIT_MS = 4000;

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

/** An induction on a number meets these ranges at their far end, where their own equations do not apply. */
const STEPS = new Map([
  ['List.range', 'List.range_succ'],
  ["List.range'", "List.range'_concat"],
  ['Std.Legacy.Range', "List.range'_concat"],
  ['Std.Range', "List.range'_concat"],
]);

/** The project's definitions that the goal leads to, short of those that a lemma replaces. `theorems` is undefined with no `grind`. */
export function hintsFor(theory: Theory, goal: Goal, replaced: ReadonlySet<string>, theorems?: string[]): Hints {
  const names = new Set(constantsIn(goal.target, ...relevantFacts(goal, theory)));
  const found: OwnConstant[] = [];
  for (const name of names) {
    const own = replaced.has(name) ? undefined : theory.constants.get(name);
    if (own) found.push(own);
    for (const each of own?.uses ?? []) names.add(each);
  }
  const definitions = found.filter(({ kind }) => kind !== 'predicate').map(({ written }) => written);
  const steps = new Set([...names].flatMap((name) => STEPS.get(name) ?? []));
  return { simp: [...definitions, ...steps], grind: theorems && [...found.map(({ written }) => written), ...theorems] };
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

/** An attempt's cases once they are simplified. Those that the slow tactic left are `isStuck`. */
export interface Cases {
  /** Empty if it does nothing. */
  script: string;
  closer: string;
  goals: { printed: string; after: string; isStuck: boolean }[];
}

/** Each case is reached alone, and without the slow tactics. */
export async function casesOf({ checker, signal }: Task, before: string, { plan, check }: Attempt): Promise<Cases | undefined> {
  const { simp, strong } = tacticsOf(plan.hints);
  const scripts = [onCases(plan.skeleton, simp), ...(plan.skeleton ? [onCases(plan.skeleton, `try ${simp}`)] : ['skip'])];
  const checks = await checker.check(scripts, {
    signal,
    after: before,
    quiet: true,
    limitMs: LIMIT_MS,
    until: untilFirst(({ status }) => status === 'open'),
  });
  const at = checks.findIndex(({ status }) => status === 'open');
  const goals = checks[at]?.goals.map((printed, index, all) => ({
    printed,
    after: [
      checks[at]!.after,
      ...Array<string>(index).fill('sorry'),
      'rotate_left',
      ...Array<string>(all.length - index - 1).fill('sorry'),
    ].join('\n'),
    isStuck: check.goals.includes(printed),
  }));
  return goals && { script: scripts[at]!.replace(/^skip$/, ''), closer: strong, goals };
}
