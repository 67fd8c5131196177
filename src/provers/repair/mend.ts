// Mends a text one fault at a time. Rules to run, fixes to try and half-mended texts to go on from all wait in one
// queue, and whatever has the best chance for its time goes next.
import { setTimeout as sleep } from 'node:timers/promises';
import { goalsIn } from '../../lean/batch';
import { isError } from '../../lean/errors';
import type { Check, Message } from '../../lean/types';
import { holdsSorry, offences } from '../../syntax/screen';
import { applyEdits, slice } from '../../text/text';
import { availableTactics, canRun } from '../automation/tactics';
import type { Context } from '../task';
import { scriptAt, type Bench, type Place } from './bench';
import { progress, readDraft, scenesOf, type Draft } from './draft';
import { commentsIn, type Fix } from './fix';
import type { Rule, Scene } from './scene';
import { showAttempt, showFault } from './show';
import { withoutUnusedLemmas } from './unused';

export interface Mended {
  text: string;
  /** What each fix did, in order. */
  summaries: string[];
  /** Whether the bench accepted it. If not, these are the fixes that can be trusted so far. */
  whole: boolean;
  /** The first error that is left. */
  error?: Message;
}

interface Line {
  draft: Draft;
  summaries: string[];
  /** How likely it is that its fixes are the right ones. */
  weight: number;
  /** It rests on a guess that closed nothing. A second would make the repair a rewrite. */
  guessed: boolean;
  stage: number;
  /** The attempt that shows its fault. */
  attempt: number;
  began: number;
  /** Its fixes are all trusted and its own fault is not yet mended, so fallbacks come due on it. */
  isLeading: boolean;
}

interface RuleJob {
  line: Line;
  scene: Scene;
  rule: Rule;
  worth: number;
}

/** `close`: does the fix close its scope? `pass`: does the red step at least pass? `whole`: what does Lean say of all the text? */
interface FixJob extends RuleJob {
  fix: Fix;
  chance: number;
  place?: Place;
  test: 'close' | 'pass' | 'whole';
}

type Job = RuleJob | FixJob;

const LEAST_WORTH = 0.0004;
/** A batch takes in jobs down to this share of the best one's worth: an edit costs Lean more than a few quick scripts do. */
const BATCH_SPREAD = 10;
const BATCH_SIZE = 48;
const RULE_MASS = 2;
const USUAL_MS = 30;
const SCRIPT_LIMIT_MS = 2500;
/** How long the other rules wait for the library to be indexed. */
const LIBRARY_PATIENCE_MS = 2500;
/** For a misspelt lemma, any other fix would lose the user's step. */
const NAME_PATIENCE_MS = 20_000;
/** A fallback that is due goes before all but the likely fixes. */
const DUE_WORTH = 0.05;
const SURE = 0.3;
const COSTS = { library: 0.5, time: 0.1 };

const isFix = (job: Job): job is FixJob => 'fix' in job;
const passed = ({ status }: Check): boolean => status === 'closed' || status === 'open';
const closed = (check: Check): boolean => passed(check) && check.goals.length === 0;

/** Ends a batch once a script has closed and all before it have failed, so that the likelier fix wins whichever process is quicker. */
function firstClosed(): (check: Check, index: number) => boolean {
  const results: boolean[] = [];
  return (check, index) => {
    results[index] = closed(check);
    return results[results.findIndex((result) => result !== false)] === true;
  };
}

/** These errors point at their own cause, so one fixed is no guess, and a second is no sign that the first fix was wrong. */
const isPlain = ({ fault }: Draft): boolean => /^(syntax|unknown-name|case-names)$/.test(fault.kind);

export interface MendOptions {
  bench: Bench;
  rulesFor(scene: Scene, stage: number): Rule[];
  parent?: number;
}

class Mender {
  private jobs: Job[] = [];
  private readonly seen = new Map<string, FixJob>();
  private readonly opened = new Set<string>();
  private askedAt?: number;
  private isIndexed = false;
  private tactics = new Set(['omega', 'ext', 'subst_vars', 'ac_rfl', 'norm_cast', 'push_cast']);
  best: Mended;

  constructor(
    private readonly context: Context,
    private readonly options: MendOptions,
    first: Draft,
  ) {
    this.opened.add(first.text);
    this.best = { text: first.text, summaries: [], whole: false, error: first.fault.error };
    this.follow({ draft: first, summaries: [], weight: 1, guessed: false }, options.parent);
  }

  async run(): Promise<void> {
    while (!this.best.whole) {
      this.context.signal.throwIfAborted();
      const queue = this.jobs.map((job) => ({ job, worth: this.worthOf(job) })).sort((a, b) => b.worth - a.worth);
      const top = queue[0];
      if (!top || top.worth < LEAST_WORTH) return;
      const near = queue.filter(({ job, worth }) => job.line === top.job.line && worth >= top.worth / BATCH_SPREAD).map(({ job }) => job);
      // Quick rules for the same step go first, so that their fixes share the batch.
      const isQuick = ({ rule }: Job): boolean =>
        !rule.dueMs && (!rule.needs || (rule.needs === 'library' && this.isIndexed && top.worth < 0.5));
      const next =
        (isFix(top.job) && top.job.test === 'close' && near.find((job) => !isFix(job) && job.scene === top.job.scene && isQuick(job))) ||
        top.job;
      if (!isFix(next)) await this.propose(this.take([next])[0]!);
      else if (!this.canRun(next)) await this.learnTactics(next);
      else if (next.test === 'whole') await this.tryWhole(this.take([next])[0]!);
      else
        await this.tryBatch(
          this.take(
            near
              .filter(isFix)
              .filter((job) => job.place === next.place && job.test === next.test && this.canRun(job))
              .slice(0, BATCH_SIZE),
          ),
        );
    }
  }

  private canRun({ fix }: FixJob): boolean {
    return canRun(fix.edit.text.trimStart(), this.tactics);
  }

  /** A tactic that the file lacks would spoil a batch. Asking takes time, so it waits until such a fix is the best one left. */
  private async learnTactics(job: FixJob): Promise<void> {
    const { file, text, signal } = this.context;
    this.tactics = await availableTactics(file, text, this.options.bench.at, signal);
    if (!this.canRun(job)) this.take([job]);
  }

  private worthOf(job: Job): number {
    if (isFix(job)) return job.worth / Math.sqrt(Math.max(1, (job.test === 'whole' ? 0 : (job.place?.ms ?? 0)) / USUAL_MS));
    const isDue = job.line.isLeading && performance.now() - job.line.began > (job.rule.dueMs ?? Infinity);
    const { needs } = job.rule;
    return isDue ? DUE_WORTH + job.worth : job.worth * (needs && !(needs === 'library' && this.isIndexed) ? COSTS[needs] : 1);
  }

  private take<Taken extends Job>(jobs: Taken[]): Taken[] {
    const taken = new Set<Job>(jobs);
    this.jobs = this.jobs.filter((job) => !taken.has(job));
    return jobs;
  }

  private follow(start: Pick<Line, 'draft' | 'summaries' | 'weight' | 'guessed'>, parent?: number, from?: number): void {
    const line: Line = {
      ...start,
      ...showFault(this.context.trace, start.draft, parent, from),
      began: performance.now(),
      isLeading: start.weight === 1,
    };
    for (const scene of scenesOf(this.context, this.options.bench, line.draft)) {
      for (const rule of this.options.rulesFor(scene, line.stage)) {
        const chance = line.weight * scene.suspect.weight * rule.chance(scene);
        if (chance > 0) this.jobs.push({ line, scene, rule, worth: chance });
      }
    }
  }

  private async propose(job: RuleJob): Promise<void> {
    const { line, scene, rule } = job;
    if (
      rule.needs === 'library' &&
      !(await this.libraryIsReady(job.worth >= 0.9 ? NAME_PATIENCE_MS : LIBRARY_PATIENCE_MS)) &&
      this.jobs.some((other) => !other.rule.needs && other.worth > job.worth / 4)
    ) {
      this.jobs.push({ ...job, worth: job.worth / 4 });
      return;
    }
    const { text, fault, places } = line.draft;
    const fixes = await rule.propose(scene);
    // The more fixes a rule offers, the less likely each is.
    const crowding = Math.min(1, Math.sqrt(RULE_MASS / fixes.reduce((sum, fix) => sum + fix.chance, 0)));
    const scale = scene.suspect.weight * (rule.dueMs ? 1 : rule.chance(scene));
    for (const fix of fixes) {
      const { edit } = fix;
      const changed = applyEdits(text, [edit]);
      if (changed === text || commentsIn(text, edit).some((comment) => !edit.text.includes(comment))) continue;
      if (offences(edit.text).length > offences(slice(text, edit)).length) continue;
      const chance = scale * fix.chance * (fix.chance < 0.9 ? crowding : 1);
      const place = places.for(fault, scene.suspect, edit);
      const fresh: FixJob = {
        ...job,
        fix,
        chance,
        place,
        test: place ? 'close' : 'whole',
        worth: line.weight * chance * (place || chance >= 0.6 || fault.kind === 'syntax' ? 1 : 0.3),
      };
      const known = this.seen.get(changed);
      if (!known) this.jobs.push(this.seen.set(changed, fresh).get(changed)!);
      else if (known.worth < fresh.worth) Object.assign(known, fresh);
    }
  }

  /** Waits until `patienceMs` after the library was first asked for. */
  private async libraryIsReady(patienceMs: number): Promise<boolean> {
    if (this.isIndexed) return true;
    // A failure is met again by the rule that asks.
    const done = (): boolean => (this.isIndexed = true);
    const left = (this.askedAt ??= performance.now()) + patienceMs - performance.now();
    await Promise.race([
      this.context.library().then(done, done),
      sleep(Math.max(0, left), false, { ref: false, signal: this.context.signal }),
    ]);
    return this.isIndexed;
  }

  private async tryBatch(jobs: FixJob[]): Promise<void> {
    const { line, test } = jobs[0]!;
    const place = jobs[0]!.place!;
    const { text, fault } = line.draft;
    const { signal, trace } = this.context;
    const red = fault.suspects[0]!;
    const scripts = jobs.map(({ fix }) => scriptAt(text, place, fix.edit, test === 'pass' ? red.step.end : undefined) || 'skip');
    const allowSorry = holdsSorry(slice(text, place.site));
    // Where Lean never gets to the site, or the screen bars the user's own steps, only the whole text can tell.
    if (
      offences(slice(text, place.site)).some((offence) => !/^`(sorry|admit)`/.test(offence)) ||
      (await place.checker.goals(signal)).length === 0
    ) {
      this.jobs.push(...jobs.map((job): FixJob => ({ ...job, test: 'whole', worth: job.worth * 0.3 })));
      return;
    }
    const began = performance.now();
    const checks = await place.checker.check(scripts, {
      signal,
      quiet: true,
      allowSorry,
      limitMs: SCRIPT_LIMIT_MS,
      until: test === 'close' ? firstClosed() : undefined,
    });
    const ran = scripts.filter((_, index) => checks[index]!.status !== 'skipped');
    trace.tries(line.stage, ran, performance.now() - began);
    place.ms = (place.ms + checks.reduce((sum, { ms }) => sum + ms, 0) / Math.max(1, ran.length)) / (place.ms ? 2 : 1);
    const hasTail = red.scope.start === place.scope.start && red.step.end < place.scope.end;
    const goalsLeft = goalsIn(fault.error.text).length;
    const winners: FixJob[] = [];
    for (const [index, job] of jobs.entries()) {
      const check = checks[index]!;
      const retry = (next: FixJob['test'], share: number): unknown => this.jobs.push({ ...job, test: next, worth: job.worth * share });
      if (check.status === 'skipped') this.jobs.push(job);
      else if (check.status === 'timeout') retry('whole', job.chance >= SURE ? 0.3 : 0.02);
      else if (test === 'pass') retry('whole', passed(check) ? 1 : isPlain(line.draft) ? 0.15 : 0);
      else if (closed(check)) winners.push(job);
      else if (check.status === 'open' && check.goals.length < goalsLeft) retry('whole', 0.5);
      else if (isPlain(line.draft) && job.chance >= 0.6) retry('whole', 0.4);
      else if (line.guessed && job.chance < SURE) continue;
      else if (check.status === 'open' && fault.kind !== 'unsolved-goals') retry('whole', isPlain(line.draft) ? 0.4 : 0.1);
      else if (hasTail) retry('pass', isPlain(line.draft) ? 0.4 : 0.1);
      else if (isPlain(line.draft)) retry('whole', 0.12);
    }
    for (const job of winners) if (!this.best.whole) await this.tryWhole(job, true);
  }

  /** `closes` says that the fix is known to close its scope. */
  private async tryWhole(job: FixJob, closes = false): Promise<void> {
    const { line, fix, place, chance } = job;
    const { bench } = this.options;
    const { trace } = this.context;
    const text = applyEdits(line.draft.text, [fix.edit]);
    if (this.opened.has(text)) return;
    this.opened.add(text);
    const summaries = [...line.summaries, fix.summary];
    const began = performance.now();
    const show = (errors: Message[]): number =>
      showAttempt(trace, { stage: line.stage, from: line.attempt, author: job.rule.name }, text, errors, performance.now() - began);
    const isCovered = (error: Message): boolean => error.start <= place!.site.end && error.end >= place!.site.start;
    const offer = async (): Promise<boolean> => {
      const { text: final, summaries: said } = await withoutUnusedLemmas(bench, text, fix.edit, summaries);
      const refusal = await bench.accept(final, said);
      if (refusal) trace.note(`Not accepted (${fix.summary}): ${refusal}`, 'info', line.stage);
      if (refusal) return false;
      show([]);
      this.best = { text: final, summaries: said, whole: true };
      return true;
    };
    // With no other error in sight, the bench's own check is the only one needed.
    const isLast = closes && line.draft.errors.every(isCovered);
    if (isLast && (await offer())) return;
    const messages = await bench.messages(text);
    if (!messages) return;
    if (!messages.some(isError)) {
      if (!isLast) await offer();
      return;
    }
    const draft = await readDraft(this.context, bench, text, messages);
    const attempt = show(messages.filter(isError));
    const moved = draft && progress(line.draft, fix.edit, draft);
    if (!moved) return;
    const isSettled = closes && moved === 'past' && draft.fault.kind !== 'termination';
    const isSure = isSettled || (moved === 'past' && chance >= SURE);
    if (line.guessed && !isSure) return;
    const trusted = isSettled || (isSure && isPlain(line.draft) && isPlain(draft));
    const weight =
      line.weight * (trusted ? 1 : Math.sqrt(chance) * (moved === 'changed' ? 0.15 : isPlain(line.draft) || isPlain(draft) ? 0.6 : 0.25));
    if (trusted) this.settle(line, isSettled ? line.draft.errors.filter((error) => !isCovered(error)) : undefined);
    if (isSure && !line.guessed && (isSettled || isPlain(line.draft)) && summaries.length > this.best.summaries.length)
      this.best = { text, summaries, whole: false, error: draft.fault.error };
    this.follow({ draft, summaries, weight, guessed: !isSettled && (line.guessed || !isSure) }, line.stage, attempt);
  }

  /** Once a fault is mended, other fixes for it matter only if they may mend the `remaining` errors too. */
  private settle(line: Line, remaining?: Message[]): void {
    const reaches = ({ scene: { suspect } }: Job): boolean =>
      !remaining || remaining.some(({ start }) => suspect.step.start <= start && start <= suspect.scope.end);
    this.jobs = this.jobs.filter((job) => job.line !== line || (reaches(job) && !job.rule.dueMs));
    for (const job of this.jobs) if (job.line === line) job.worth *= remaining ? 1 : 0.3;
    line.isLeading = false;
  }
}

/** Works until the text is accepted, nothing likely is left to try, or the context's signal fires. */
export async function mend(context: Context, draft: Draft, options: MendOptions): Promise<Mended> {
  const mender = new Mender(context, options, draft);
  try {
    await mender.run();
  } catch (error) {
    if (!context.signal.aborted) throw error;
  }
  return mender.best;
}
