// The search for lemmas. It conjectures from the goals at which an induction is stuck, tests each conjecture,
// and proves the survivors in the same way.
import { LRUCache } from 'lru-cache';
import type { Conversation } from '../../lean/conversation';
import type { LeanFile } from '../../lean/file';
import type { Check } from '../../lean/types';
import { once } from '../../premises/memo';
import type { Goal } from '../../terms/goal';
import { printTerm } from '../../terms/print';
import { namesOf, readPrintedGoal } from '../../terms/printed-goal';
import { constantsIn, freshName } from '../../terms/term';
import type { Task } from '../task';
import { attempt, casesOf, goalAfter, hintsFor, scriptsOf, type Attempt } from './attempt';
import { closed, renamed, state, test, type Conjecture, type Stated } from './conjecture';
import { finish } from './finish';
import { dataOf, generalisations, quantified, relevantFacts } from './generalise';
import { Laws } from './laws';
import { skeletonsFor } from './skeletons';
import type { Theory } from './theory';
import { asHave, assuming, entryTo, inFull, type Lemma, type Proved } from './write-up';

/** A conjecture that has passed its tests. */
interface Candidate extends Conjecture {
  stated: Stated;
  isProved?: boolean;
  /** How hard it was last tried, and with how many lemmas. */
  tried?: { depth: number; lemmas: number };
}

/** How long a chain of lemmas for lemmas may be. */
const DEEPEST = 3;
const MOST = { tested: 16, laws: 4, generalisations: 3, shown: 3, stuck: 3 };

/** What the general search has for each stuck case, for each step of depth. */
const SEARCH_MS = 2500;

/** The lemmas that were proved in each file, oldest first. They are only offered to a later goal, and Lean checks them again there. */
const remembered = once((_: LeanFile) => new LRUCache<string, { conjecture: Conjecture; stated: Stated; scripts: string[] }>({ max: 100 }));

export class Discovery {
  private readonly lemmas: Lemma[] = [];
  private readonly laws: Laws;
  private readonly candidates = new Map<string, Promise<Candidate | undefined>>();
  /** As Lean prints them, the goal's among them. Two ways of conjecturing often come to the same thing. */
  private readonly statements = new Set<string>();
  private readonly active = new Set<Candidate>();
  private readonly taken: Set<string>;
  /** An open conjecture is known to finish the goal, and has been offered. */
  private isOneLemmaAway = false;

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
    const { theory } = this;
    const premises = relevantFacts(goal, theory);
    await this.lean.during(async () => {
      await this.laws.collect([goal.target, ...premises]);
      const stated = await state(theory, renamed(theory, quantified({ premises, conclusion: goal.target, known: dataOf(goal, theory) })));
      if (stated) this.statements.add(JSON.stringify(stated));
    });
    await this.recall();
    const found = await this.lean.during(async () => {
      const bridges = await Promise.all(this.laws.remaining().map((shape) => this.laws.bridge(shape)));
      return this.screen(bridges.filter((each) => each !== undefined));
    });
    for (let depth = 0; depth < DEEPEST; depth++) {
      for (const bridge of depth < 2 ? found : []) await this.establish(bridge, depth);
      const proved = await this.prove(entry, depth + 1);
      if (proved) return proved;
    }
    return undefined;
  }

  private async recall(): Promise<void> {
    const { file, checker, signal } = this.task;
    for (const key of [...remembered(file).rkeys()]) {
      const { conjecture, stated, scripts } = remembered(file).peek(key)!;
      if (!constantsIn(conjecture.conclusion).some((name) => this.theory.constants.has(name))) continue;
      const entry = entryTo(stated);
      const [check] = await checker.check(scripts.slice(-1), {
        signal,
        after: assuming(this.lemmas, entry),
        quiet: true,
        limitMs: SEARCH_MS,
      });
      if (check!.status !== 'closed') continue;
      const candidate = { ...conjecture, stated };
      this.candidates.set(key, Promise.resolve(candidate));
      this.add(candidate, { given: [...this.lemmas], entry, scripts });
    }
  }

  private add(candidate: Candidate, proved: Proved): void {
    const { stated, tried: _, isProved: __, ...conjecture } = candidate;
    candidate.isProved = true;
    this.show(stated, 'closed');
    this.lemmas.push({ ...proved, name: freshName(conjecture.wish, this.taken), stated });
    if (conjecture.replaces) this.laws.replaced.add(conjecture.replaces);
    remembered(this.task.file).set(printTerm(closed(conjecture)), { conjecture, stated, scripts: proved.scripts });
    if (!this.isOneLemmaAway) this.task.offer(inFull({ given: this.lemmas, entry: '', scripts: ['sorry'] }).join('\n'));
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
      const isNew = stated && testing === 'holds' && !this.statements.has(JSON.stringify(stated));
      return isNew && this.statements.add(JSON.stringify(stated)) ? { ...conjecture, stated } : undefined;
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
    const { tried, stated } = candidate;
    if (candidate.isProved || this.active.has(candidate) || (tried && tried.depth >= depth && tried.lemmas === this.lemmas.length))
      return false;
    this.active.add(candidate);
    const proved = await this.prove(entryTo(stated), depth, candidate).finally(() => this.active.delete(candidate));
    candidate.tried = { depth, lemmas: this.lemmas.length };
    if (proved) this.add(candidate, proved);
    return proved !== undefined;
  }

  /** Proves the goal that `entry` leads to, with lemmas that are found at most `depth` steps away. */
  private async prove(entry: string, depth: number, candidate?: Candidate): Promise<Proved | undefined> {
    const { task, theory } = this;
    const given = [...this.lemmas];
    const before = assuming(given, entry);
    const [reached] = await task.checker.check(['skip'], { signal: task.signal, after: before, quiet: true });
    if (!reached?.goals[0]) return undefined;
    const { goal } = await goalAfter(task, before, reached.goals[0]);
    const replaced = (): Set<string> => new Set([...this.laws.replaced].filter((name) => name !== candidate?.replaces));
    const trying = (skeletons: string[], lemmas: Parameters<typeof assuming>[0] = this.lemmas): Promise<Attempt[]> => {
      const hints = hintsFor(theory, goal, replaced(), this.theorems);
      return attempt(
        task,
        assuming(lemmas, entry),
        skeletons.map((skeleton) => ({ skeleton, hints })),
      );
    };
    const result = ([best]: Attempt[]): Proved | undefined =>
      best?.check.status === 'closed' ? { given: [...this.lemmas], entry, scripts: scriptsOf(best.plan) } : undefined;
    const attempts = await trying([...(candidate?.replaces ? [] : ['']), ...skeletonsFor(theory, goal, replaced())]);
    if (result(attempts)) return result(attempts);
    if (candidate && !candidate.tried) this.show(candidate.stated, 'open', { goals: attempts[0]?.check.goals });
    if (depth === 0) return undefined;
    const best = [...attempts.filter(({ plan }) => !plan.skeleton), ...attempts.filter(({ plan }) => plan.skeleton).slice(0, 2)];
    const waiting: { next: Candidate; skeletons: string[] }[] = [];
    const unfinished: (() => Promise<Proved | undefined>)[] = [];
    for (const each of best) {
      const cases = await casesOf(task, before, each);
      if (!cases) continue;
      const stuck: Goal[] = [];
      for (const { after, printed } of cases.goals.filter(({ isStuck }) => isStuck).slice(0, MOST.stuck))
        stuck.push((await goalAfter(task, after, printed)).goal);
      const skeletons = each.plan.skeleton ? [each.plan.skeleton] : best.map(({ plan }) => plan.skeleton);
      const searched = async (): Promise<Proved | undefined> => {
        const script = await finish(task, cases, SEARCH_MS * depth, this.stage);
        return script === undefined ? undefined : { given, entry, scripts: [script] };
      };
      // With none of the project's functions left in it, a goal is most likely one of the library's lemmas away.
      const isLibrarys = !stuck.some(({ target }) => constantsIn(target).some((name) => theory.constants.has(name)));
      const early = isLibrarys ? await searched() : void unfinished.push(searched);
      if (early) return early;
      const [laws, general] = await this.lean.during(() => this.conjecturesFrom(stuck, !each.plan.skeleton));
      waiting.push(...[...laws, ...general].map((next) => ({ next, skeletons })));
      for (const group of [laws, ...general.map((one) => [one])]) {
        const count = this.lemmas.length;
        for (const next of group) await this.establish(next, 0);
        const proved = this.lemmas.length > count && result(await trying(skeletons));
        if (proved) return proved;
      }
    }
    for (const searched of this.lemmas.length > given.length ? [] : unfinished) {
      const proved = await searched();
      if (proved) return proved;
    }
    for (const { next, skeletons } of waiting.filter(({ next }) => !next.isProved && !this.active.has(next))) {
      // A conjecture that is hard to prove is worth the time only if it would finish the goal.
      const assumed = { name: freshName(next.wish, new Set(this.taken)), stated: next.stated };
      const [would] = await trying(skeletons.slice(0, 1), [...this.lemmas, assumed]);
      const isEnough = would?.check.status === 'closed';
      if (isEnough && !candidate && !this.isOneLemmaAway) {
        this.isOneLemmaAway = true;
        task.offer(
          inFull({ given: this.lemmas, entry: [asHave(assumed, 'sorry'), entry].join('\n').trim(), scripts: scriptsOf(would.plan) }).join(
            '\n',
          ),
        );
      }
      const proved =
        depth > Number(!isEnough) + Number(!!candidate) &&
        (await this.establish(next, Math.max(depth - 1, 1))) &&
        result(await trying(skeletons));
      if (proved) return proved;
    }
    return undefined;
  }

  private async conjecturesFrom(goals: Goal[], isOriginal: boolean): Promise<[laws: Candidate[], general: Candidate[]]> {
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
    return [laws, general];
  }
}
