// Proves a goal about the project's own recursive definitions by inventing the lemmas that it needs.
// It conjectures from the goals at which an induction is stuck, tests each conjecture, and proves the survivors in the same way.
import { Conversation } from '../../lean/conversation';
import type { Check } from '../../lean/types';
import { Problem } from '../../problem';
import type { Goal } from '../../terms/goal';
import { printTerm } from '../../terms/print';
import { namesOf, readPrintedGoal } from '../../terms/printed-goal';
import { constantsIn, freshName, telescope } from '../../terms/term';
import { availableTactics } from '../available-tactics';
import { grindFilter, isNewToGrind } from '../automation/grind';
import { isOwn } from '../automation/recursion';
import { canRun, rigOn } from '../refute/rig';
import type { Prover, Task } from '../task';
import { attempt, goalAfter, scriptsOf, skeletonsFor, stuckGoals, unfoldable, type Attempt, type Plan } from './attempt';
import { closed, renamed, state, test, type Conjecture, type Stated } from './conjecture';
import { dataOf, generalisations, relevantFacts } from './generalise';
import { Laws } from './laws';
import { Theory } from './theory';
import { asHave, assuming, entryTo, inFull, writeUp, type Lemma, type Proved } from './write-up';

/** A conjecture that has passed its tests. */
interface Candidate extends Conjecture {
  stated: Stated;
  isProved?: boolean;
  /** How hard it was last tried, and with how many lemmas. */
  tried?: { depth: number; lemmas: number };
}

/** How long a chain of lemmas for lemmas may be. */
const DEEPEST = 3;
const MOST = { tested: 16, laws: 4, generalisations: 3, shown: 3, ownLemmas: 6 };

class Discovery {
  private readonly lemmas: Lemma[] = [];
  private readonly laws: Laws;
  private readonly candidates = new Map<string, Promise<Candidate | undefined>>();
  private readonly active = new Set<Candidate>();
  private readonly taken: Set<string>;

  constructor(
    private readonly task: Task,
    private readonly theory: Theory,
    private readonly stage: number,
    /** The project's theorems that `grind` can use; none if there is no `grind`. */
    private readonly theorems: string[] | undefined,
  ) {
    this.laws = new Laws(theory);
    this.taken = new Set(namesOf(readPrintedGoal(task.goals[0]!)));
  }

  private get lean(): Conversation {
    return this.theory.rig.scope.lean;
  }

  async run(goal: Goal, entry: string): Promise<Proved | undefined> {
    await this.lean.during(() => this.laws.collect([goal.target, ...relevantFacts(goal, this.theory)]));
    const found = await this.lean.during(async () => {
      const bridges = await Promise.all(this.laws.functions.map((shape) => this.laws.bridge(shape)));
      return this.screen(bridges.filter((each) => each !== undefined));
    });
    for (let depth = 0; depth <= DEEPEST; depth++) {
      for (const bridge of depth < 2 ? found : []) await this.establish(bridge, depth);
      const proved = await this.prove(entry, depth + 1);
      if (proved) return proved;
    }
    return undefined;
  }

  private show(
    { binders, conclusion }: Stated,
    status: Check['status'],
    { goals = [], why }: { goals?: string[]; why?: string } = {},
  ): void {
    const proof = binders.length ? `∀ ${binders.join(' ')}, ${conclusion}` : conclusion;
    const errors = why ? [{ line: 0, column: 0, endLine: 0, endColumn: 0, message: why }] : [];
    this.task.trace.attempt(
      { stage: this.stage, author: 'conjecture', proof },
      { status, goals, errors, warnings: [], suggestions: [], ms: 0 },
    );
  }

  /** Those that pass their tests, in the same order. Each is tested once. */
  private async screen(conjectures: Conjecture[]): Promise<Candidate[]> {
    let shown = 0;
    const examine = async (conjecture: Conjecture): Promise<Candidate | undefined> => {
      const testing = await test(this.theory, conjecture);
      const stated =
        testing === 'holds' || (testing === 'false' && shown++ < MOST.shown) ? await state(this.theory, conjecture) : undefined;
      if (stated && testing === 'false') this.show(stated, 'error', { why: 'Refuted by testing.' });
      return stated && testing === 'holds' ? { ...conjecture, stated } : undefined;
    };
    let fresh = 0;
    const all = conjectures.flatMap((given) => {
      const conjecture = renamed(this.theory, given);
      const key = printTerm(closed(conjecture));
      if (!this.candidates.has(key) && fresh++ < MOST.tested) this.candidates.set(key, examine(conjecture));
      return this.candidates.get(key) ?? [];
    });
    return [...new Set(await Promise.all(all))].filter((each) => each !== undefined);
  }

  /** Whether the candidate has now become a lemma. */
  private async establish(candidate: Candidate, depth: number): Promise<boolean> {
    const { tried, stated, replaces, wish } = candidate;
    if (candidate.isProved || this.active.has(candidate) || (tried && tried.depth >= depth && tried.lemmas === this.lemmas.length))
      return false;
    this.active.add(candidate);
    const proved = await this.prove(entryTo(stated), depth, candidate).finally(() => this.active.delete(candidate));
    candidate.tried = { depth, lemmas: this.lemmas.length };
    if (!proved) return false;
    candidate.isProved = true;
    this.show(stated, 'closed');
    this.lemmas.push({ ...proved, name: freshName(wish, this.taken), stated });
    if (replaces) this.laws.replaced.add(replaces);
    this.task.offer([...this.lemmas.map((lemma) => asHave(lemma, lemma.scripts.at(-1)!)), 'sorry'].join('\n'));
    return true;
  }

  private plansFor(goal: Goal, skeletons: string[], replaced: ReadonlySet<string>): Plan[] {
    const { definitions, predicates } = unfoldable(this.theory, goal, replaced);
    const hints = { simp: definitions, grind: this.theorems && [...definitions, ...predicates, ...this.theorems] };
    return skeletons.map((skeleton) => ({ skeleton, hints }));
  }

  /** Proves the goal that `entry` leads to, with lemmas that are found at most `depth` steps away. */
  private async prove(entry: string, depth: number, candidate?: Candidate): Promise<Proved | undefined> {
    const { task, theory } = this;
    const [reached] = await task.checker.check(['skip'], { signal: task.signal, after: assuming(this.lemmas, entry), quiet: true });
    if (!reached?.goals[0]) return undefined;
    const { goal } = await goalAfter(task, assuming(this.lemmas, entry), reached.goals[0]);
    const replaced = (): Set<string> => new Set([...this.laws.replaced].filter((name) => name !== candidate?.replaces));
    const trying = (skeletons: string[]): Promise<Attempt[]> =>
      attempt(task, assuming(this.lemmas, entry), this.plansFor(goal, skeletons, replaced()));
    const result = ([best]: Attempt[]): Proved | undefined =>
      best?.check.status === 'closed' ? { given: [...this.lemmas], entry, scripts: scriptsOf(best.plan) } : undefined;
    const attempts = await trying([...(candidate?.replaces ? [] : ['']), ...skeletonsFor(theory, goal, replaced())]);
    if (result(attempts)) return result(attempts);
    if (candidate && !candidate.tried) this.show(candidate.stated, 'open', { goals: attempts[0]?.check.goals });
    if (depth === 0) return undefined;
    const inductions = attempts.filter(({ plan }) => plan.skeleton).slice(0, 2);
    const again = ['', ...inductions.map(({ plan }) => plan.skeleton)];
    const waiting: Candidate[] = [];
    const before = assuming(this.lemmas, entry);
    for (const each of [...attempts.filter(({ plan }) => !plan.skeleton), ...inductions]) {
      const stuck = await stuckGoals(task, before, each);
      const found = await this.lean.during(() => this.conjecturesFrom(stuck, !each.plan.skeleton));
      waiting.push(...found);
      for (const next of found) {
        const proved = (await this.establish(next, 0)) && result(await trying(again));
        if (proved) return proved;
      }
    }
    for (const next of depth > 1 ? waiting : []) {
      const proved = (await this.establish(next, depth - 1)) && result(await trying(again));
      if (proved) return proved;
    }
    return undefined;
  }

  private async conjecturesFrom(goals: Goal[], isOriginal: boolean): Promise<Candidate[]> {
    const { theory } = this;
    const [laws, general]: [Candidate[], Candidate[]] = [[], []];
    for (const goal of goals) {
      const terms = [...relevantFacts(goal, theory), goal.target];
      const [found, guessed] = await Promise.all([
        this.laws.forCallsIn(terms, dataOf(goal, theory), MOST.laws).then((each) => this.screen(each)),
        generalisations(theory, goal, isOriginal).then((each) => this.screen(each)),
      ]);
      laws.push(...found);
      general.push(...guessed.filter((each) => !this.active.has(each)).slice(0, MOST.generalisations));
    }
    return [...new Set([...laws, ...general])];
  }
}

/** Names the goal's own binders, so that an induction can go along them. */
function introducing({ target, hypotheses }: Goal): string {
  const taken = new Set(hypotheses.map(({ name }) => name));
  const names = telescope(target).binders.map(({ name, bracket }) => (bracket === '[' ? '_' : freshName(name === '_' ? 'h' : name, taken)));
  return names.length ? `intro ${names.join(' ')}` : '';
}

async function invent(task: Task): Promise<boolean> {
  const { file, text, site, signal, checker, trace } = task;
  const place = { file, text, offset: site.start, signal };
  if (task.goals.length !== 1 || !canRun(place)) return false;
  const [library, tactics, { goal: first }] = await Promise.all([
    task.library(),
    availableTactics(file, text, site.start, signal),
    goalAfter(task, '', task.goals[0]!),
  ]);
  const entry = introducing(first);
  const [entered] = entry ? await checker.check([entry], { signal, after: '', quiet: true }) : [];
  const { goal } = entered?.goals[0] ? await goalAfter(task, entry, entered.goals[0]) : { goal: first };
  const lean = new Conversation(place);
  const theory = new Theory(rigOn(lean), library, goal);
  const terms = [goal.target, ...relevantFacts(goal, theory)];
  if (!constantsIn(...terms).some((name) => library.resolve(name).some(isOwn))) return false;
  await lean.during(() => theory.learn(terms));
  if (theory.constants.size === 0) return false;
  const own = library.lemmas({ goals: task.goals }, 32).filter((lemma) => isOwn(lemma) && isNewToGrind(lemma));
  const theorems = tactics.has('grind')
    ? (await grindFilter(task)(own.slice(0, MOST.ownLemmas), signal)).map(({ written }) => written)
    : undefined;
  const stage = trace.stage('automation', 'Lemmas');
  const proved = await new Discovery(task, theory, stage, theorems).run(goal, entry);
  if (!proved) return false;
  for (const steps of [await writeUp(task, proved), inFull(proved)]) {
    const script = steps.join('\n');
    const count = steps.filter((step) => step.startsWith('have ')).length;
    const summary = count === 0 ? 'Proved by automation' : `Proved with ${count === 1 ? 'one new lemma' : `${count} new lemmas`}`;
    const [check] = await checker.check([script], { signal });
    if (check!.status === 'closed' && !(await task.submit({ script, stage: 'automation', summary }))) return true;
  }
  return false;
}

export const discover: Prover = (task) =>
  invent(task).catch((error: unknown) => {
    // A definition that recurs or grows without end can take Lean down when it is run. The search beside this goes on.
    if (error instanceof Problem && error.kind === 'lean-failed') return false;
    throw error;
  });
