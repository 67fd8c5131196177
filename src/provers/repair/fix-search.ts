// Repairs a text one error at a time. Rules to run, fixes to try and partly repaired texts to go on from all wait in one
// queue, and whatever has the best chance for its time goes next.
import { setTimeout as sleep } from 'node:timers/promises';
import { isTimeout } from '../../clock';
import { goalsIn } from '../../lean/batch';
import { untilFirst } from '../../lean/checker';
import { firstLine, isError } from '../../lean/errors';
import type { Check, Message } from '../../lean/types';
import { namesIn } from '../../syntax/lexer';
import { holdsSorry, offences } from '../../syntax/screen';
import { applyEdits, shift, slice, startsIn, type Span } from '../../text/text';
import { availableTactics, canRun } from '../available-tactics';
import type { Context } from '../task';
import { commentsIn, type Fix } from './fix';
import type { Lessons } from './lessons';
import { polish, type Polished } from './polish';
import { diagnosesOf, progress, readRedText, type RedText } from './red-text';
import type { Diagnosis, Rule } from './rule';
import { showAttempt, showFault } from './show';
import { scriptAt, type RepairHost, type TrialSite } from './trial-sites';

export interface FixResult {
  text: string;
  /** What each fix did, in order. */
  summaries: string[];
  /** Whether it was accepted. If not, these are the fixes that can be trusted so far. */
  whole: boolean;
  /** What is left. */
  left?: RedText;
}

/** A fix that has been made, and where its text now lies. */
interface Made extends Span {
  diagnosis: Diagnosis;
  fix: Fix;
}

/** A text with some fixes made, from which the search goes on. */
interface Branch {
  redText: RedText;
  made: Made[];
  /** How likely it is that its fixes are the right ones. */
  weight: number;
  /** It rests on a guess that closed nothing. A second would make the repair a rewrite. */
  guessed: boolean;
  stage: number;
  /** The attempt that shows its fault. */
  attempt: number;
  began: number;
  /** Its fixes are all trusted and its own error still stands. Only then does a rule's `overdueMs` move it up the queue. */
  isLeading: boolean;
}

interface QueuedRule {
  branch: Branch;
  diagnosis: Diagnosis;
  rule: Rule;
  worth: number;
}

/** `close`: does the fix close its scope? `pass`: does the red step at least pass? `whole`: what does Lean say of all the text? */
interface QueuedFix extends QueuedRule {
  fix: Fix;
  chance: number;
  trialSite?: TrialSite;
  test: 'close' | 'pass' | 'whole';
}

type Queued = QueuedRule | QueuedFix;

// These, and the chances that the rules give, are set by hand and not fitted. Only their order and rough ratios matter.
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
/** A rule that is overdue goes before all but the likely fixes, and in time before those too. */
const OVERDUE_WORTH = 0.05;
const OVERDUE_DOUBLING_MS = 1000;
/** A batch of slow scripts is broken off after this long, if a rule is overdue by then. */
const BATCH_MS = 1500;
/** How long a repair that leaves a warning waits for one that does not. */
const WARNING_PATIENCE_MS = 1500;
/** `at *` and `simpa using` often pass where the user meant one hypothesis, and hide which. */
const BLUNT = /\bat \*|\bsimpa using\b/;
const BLUNT_SHARE = 0.15;
const SURE = 0.3;
const COSTS = { library: 0.5, time: 0.1 };

const isFix = (job: Queued): job is QueuedFix => 'fix' in job;
const dueAt = ({ branch, rule }: Queued): number => (branch.isLeading ? branch.began + (rule.overdueMs ?? Infinity) : Infinity);
const passed = ({ status }: Check): boolean => status === 'closed' || status === 'open';
const closed = (check: Check): boolean => passed(check) && check.goals.length === 0;

/** These errors point at their own cause, so one fixed is no guess, and a second is no sign that the first fix was wrong. */
const isPlain = ({ fault }: RedText): boolean => /^(syntax|unknown-name|case-names)$/.test(fault.kind);

/** A fix that rewrites the text of earlier ones takes their place. */
function withFix(made: Made[], { diagnosis, fix }: QueuedFix): Made[] {
  const { edit } = fix;
  const kept = made.filter(({ start, end }) => !(edit.start <= start && end <= edit.end && start < edit.end));
  return [
    ...kept.map((each) => ({ ...each, ...shift(each, [edit]) })),
    { diagnosis, fix, start: edit.start, end: edit.start + edit.text.length },
  ];
}

const summariesOf = (made: Made[]): string[] => made.map(({ fix }) => fix.summary);

/** Whether an error of the text may be of the fixes' own making: it lies in what they wrote, or misses a name that they took away. */
const hasOwnError = ({ text, errors }: RedText, made: Made[], first: RedText): boolean =>
  errors
    .filter((error) => !first.errors.some((old) => firstLine(old) === firstLine(error) && slice(first.text, old) === slice(text, error)))
    .some((error) =>
      made.some(
        (each) =>
          (startsIn(each, error) && !/^missing cases|has not been provided/i.test(error.text)) ||
          namesIn(each.diagnosis.text, each.fix.edit).includes(slice(text, error).split('.')[0]!),
      ),
    );

export interface FixOptions {
  host: RepairHost;
  rulesFor(diagnosis: Diagnosis, stage: number): Rule[];
  parent?: number;
  /** Is told of each fix that is seen to work. */
  lessons?: Lessons;
}

class FixSearch {
  private jobs: Queued[] = [];
  private readonly seen = new Map<string, QueuedFix>();
  private readonly opened = new Set<string>();
  private askedAt?: number;
  private isIndexed = false;
  private tactics = new Set(['omega', 'ext', 'subst_vars', 'ac_rfl', 'norm_cast', 'push_cast']);
  /** A whole repair that leaves a warning or changes much, and until when a better one is looked for. */
  private reserve?: { until: number; offer(): Promise<boolean> };
  best: FixResult;

  constructor(
    private readonly context: Context,
    private readonly options: FixOptions,
    private readonly first: RedText,
  ) {
    this.opened.add(first.text);
    this.best = { text: first.text, summaries: [], whole: false, left: first };
    this.follow({ redText: first, made: [], weight: 1, guessed: false }, options.parent);
  }

  async run(): Promise<void> {
    while (!this.best.whole) {
      this.context.signal.throwIfAborted();
      if (this.reserve && performance.now() > this.reserve.until && (await this.useReserve())) return;
      const queue = this.jobs.map((job) => ({ job, worth: this.worthOf(job) })).sort((a, b) => b.worth - a.worth);
      const top = queue[0];
      if (!top || top.worth < LEAST_WORTH) return;
      const near = queue
        .filter(({ job, worth }) => job.branch === top.job.branch && worth >= top.worth / BATCH_SPREAD)
        .map(({ job }) => job);
      // Quick rules for the same step go first, so that their fixes share the batch.
      const isQuick = ({ rule }: Queued): boolean =>
        !rule.overdueMs && (!rule.needs || (rule.needs === 'library' && this.isIndexed && top.worth < 0.5));
      const next =
        (isFix(top.job) &&
          top.job.test === 'close' &&
          near.find((job) => !isFix(job) && job.diagnosis === top.job.diagnosis && isQuick(job))) ||
        top.job;
      if (!isFix(next)) await this.propose(this.take([next])[0]!);
      else if (!this.canRun(next)) await this.learnTactics(next);
      else if (next.test === 'whole') await this.tryWhole(this.take([next])[0]!);
      else
        await this.tryBatch(
          this.take(
            near
              .filter(isFix)
              .filter((job) => job.trialSite === next.trialSite && job.test === next.test && this.canRun(job))
              .slice(0, BATCH_SIZE),
          ),
        );
    }
  }

  async useReserve(): Promise<boolean> {
    const { reserve } = this;
    this.reserve = undefined;
    return this.best.whole || (reserve !== undefined && reserve.offer());
  }

  private canRun({ fix }: QueuedFix): boolean {
    return canRun(fix.edit.text.trimStart(), this.tactics);
  }

  /** A tactic that the file lacks would spoil a batch. Asking takes time, so it waits until such a fix is the best one left. */
  private async learnTactics(job: QueuedFix): Promise<void> {
    const { file, text, signal } = this.context;
    this.tactics = await availableTactics(file, text, this.options.host.at, signal);
    if (!this.canRun(job)) this.take([job]);
  }

  private worthOf(job: Queued): number {
    if (isFix(job)) return job.worth / Math.sqrt(Math.max(1, (job.test === 'whole' ? 0 : (job.trialSite?.ms ?? 0)) / USUAL_MS));
    const { needs } = job.rule;
    const lateMs = performance.now() - dueAt(job);
    if (lateMs > 0) return OVERDUE_WORTH * (1 + lateMs / OVERDUE_DOUBLING_MS) + job.worth;
    return job.worth * (needs && !(needs === 'library' && this.isIndexed) ? COSTS[needs] : 1);
  }

  private take<Taken extends Queued>(jobs: Taken[]): Taken[] {
    const taken = new Set<Queued>(jobs);
    this.jobs = this.jobs.filter((job) => !taken.has(job));
    return jobs;
  }

  private follow(start: Pick<Branch, 'redText' | 'made' | 'weight' | 'guessed'>, parent?: number, from?: number): void {
    const branch: Branch = {
      ...start,
      ...showFault(this.context.trace, start.redText, parent, from),
      began: performance.now(),
      isLeading: start.weight === 1,
    };
    for (const diagnosis of diagnosesOf(this.context, this.options.host, branch.redText)) {
      for (const rule of this.options.rulesFor(diagnosis, branch.stage)) {
        const chance = branch.weight * diagnosis.suspect.weight * rule.chance(diagnosis);
        if (chance > 0) this.jobs.push({ branch, diagnosis, rule, worth: chance });
      }
    }
  }

  private async propose(job: QueuedRule): Promise<void> {
    const { branch, diagnosis, rule } = job;
    if (
      rule.needs === 'library' &&
      !(await this.libraryIsReady(job.worth >= 0.9 ? NAME_PATIENCE_MS : LIBRARY_PATIENCE_MS)) &&
      this.jobs.some((other) => !other.rule.needs && other.worth > job.worth / 4)
    ) {
      this.jobs.push({ ...job, worth: job.worth / 4 });
      return;
    }
    const { text, fault, trialSites } = branch.redText;
    const fixes = await rule.propose(diagnosis);
    // The more fixes a rule offers, the less likely each is.
    const crowding = Math.min(1, Math.sqrt(RULE_MASS / fixes.reduce((sum, fix) => sum + fix.chance, 0)));
    const scale = diagnosis.suspect.weight * (rule.overdueMs ? 1 : rule.chance(diagnosis));
    for (const fix of fixes) {
      const { edit } = fix;
      const changed = applyEdits(text, [edit]);
      if (changed === text || commentsIn(text, edit).some((comment) => !edit.text.includes(comment))) continue;
      if (offences(edit.text).length > offences(slice(text, edit)).length) continue;
      const isBlunt = BLUNT.test(`${text.slice(edit.start - 3, edit.start)}${edit.text}`) && !BLUNT.test(slice(text, edit));
      if (isBlunt && fault.kind === 'unknown-name') continue;
      const chance = scale * fix.chance * (fix.chance < 0.9 ? crowding : 1) * (isBlunt ? BLUNT_SHARE : 1);
      const trialSite = trialSites.for(fault, diagnosis.suspect, edit);
      const fresh: QueuedFix = {
        ...job,
        fix,
        chance,
        trialSite,
        test: trialSite && !fix.isProved ? 'close' : 'whole',
        worth: branch.weight * chance * (trialSite || chance >= 0.6 || fault.kind === 'syntax' ? 1 : 0.3),
      };
      if (fix.isProved) {
        // An earlier try of the same text did not know that it closes its goal.
        this.opened.delete(changed);
        if (!this.best.whole) await this.tryWhole(fresh, true);
        continue;
      }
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

  private async tryBatch(jobs: QueuedFix[]): Promise<void> {
    const { branch, test } = jobs[0]!;
    const trialSite = jobs[0]!.trialSite!;
    const { text, fault } = branch.redText;
    const { signal, trace } = this.context;
    const red = fault.suspects[0]!;
    const scripts = jobs.map(({ fix }) => scriptAt(text, trialSite, fix.edit, test === 'pass' ? red.step.end : undefined) || 'skip');
    const allowSorry = holdsSorry(slice(text, trialSite.site));
    // Where Lean never gets to the site, or the screen bars the user's own steps, only the whole text can tell.
    if (
      offences(slice(text, trialSite.site)).some((offence) => !/^`(sorry|admit)`/.test(offence)) ||
      (await trialSite.checker.goals(signal)).length === 0
    ) {
      this.jobs.push(...jobs.map((job): QueuedFix => ({ ...job, test: 'whole', worth: job.worth * 0.3 })));
      return;
    }
    const began = performance.now();
    const breakAt = Math.max(
      began + BATCH_MS,
      this.jobs.reduce((first, job) => Math.min(first, isFix(job) ? Infinity : dueAt(job)), Infinity),
    );
    const hasWon = untilFirst(closed);
    const checks = await trialSite.checker.check(scripts, {
      signal,
      quiet: true,
      allowSorry,
      limitMs: SCRIPT_LIMIT_MS,
      until: (check, index) => (test === 'close' && hasWon(check, index)) || performance.now() > breakAt,
    });
    const ran = scripts.filter((_, index) => checks[index]!.status !== 'skipped');
    trace.tries(branch.stage, ran, performance.now() - began);
    trialSite.ms = (trialSite.ms + checks.reduce((sum, { ms }) => sum + ms, 0) / Math.max(1, ran.length)) / (trialSite.ms ? 2 : 1);
    const hasTail = red.scope.start === trialSite.scope.start && red.step.end < trialSite.scope.end;
    const goalsLeft = goalsIn(fault.error.text).length;
    const winners: QueuedFix[] = [];
    for (const [index, job] of jobs.entries()) {
      const check = checks[index]!;
      const retry = (next: QueuedFix['test'], share: number): unknown => this.jobs.push({ ...job, test: next, worth: job.worth * share });
      if (check.status === 'skipped') this.jobs.push(job);
      else if (check.status === 'timeout') retry('whole', job.chance >= SURE ? 0.3 : 0.02);
      else if (test === 'pass') retry('whole', passed(check) ? 1 : isPlain(branch.redText) ? 0.15 : 0);
      else if (closed(check)) winners.push(job);
      else if (check.status === 'open' && check.goals.length < goalsLeft) retry('whole', 0.5);
      else if (isPlain(branch.redText) && job.chance >= 0.6) retry('whole', 0.4);
      else if (branch.guessed && job.chance < SURE) continue;
      else if (check.status === 'open' && fault.kind !== 'unsolved-goals') retry('whole', isPlain(branch.redText) ? 0.4 : 0.1);
      else if (hasTail) retry('pass', isPlain(branch.redText) ? 0.4 : 0.1);
      else if (isPlain(branch.redText)) retry('whole', 0.12);
    }
    for (const job of winners) if (!this.best.whole) await this.tryWhole(job, true);
  }

  /** `closes` says that the fix is known to close its scope. */
  private async tryWhole(job: QueuedFix, closes = false): Promise<void> {
    const { branch, fix, trialSite, chance } = job;
    const { host } = this.options;
    const { trace } = this.context;
    const text = applyEdits(branch.redText.text, [fix.edit]);
    if (this.opened.has(text)) return;
    this.opened.add(text);
    const made = withFix(branch.made, job);
    const began = performance.now();
    const show = (errors: Message[]): number =>
      showAttempt(trace, { stage: branch.stage, from: branch.attempt, author: job.rule.name }, text, errors, performance.now() - began);
    const covered = fix.isProved || !trialSite ? fix.edit : trialSite.site;
    const isCovered = (error: Message): boolean => error.start <= covered.end && error.end >= covered.start;
    // With no other error in sight, the checks on accepting it are the only ones needed.
    const isLast = closes && branch.redText.errors.every(isCovered);
    if (isLast && (await this.offer(text, made, branch, show))) return;
    const messages = await host.messages(text);
    if (!messages) return;
    if (!messages.some(isError)) {
      if (!isLast) await this.offer(text, made, branch, show);
      return;
    }
    const redText = await readRedText(this.context, host, text, messages);
    const attempt = show(messages.filter(isError));
    const moved = redText && progress(branch.redText, fix, redText);
    if (!moved) return;
    const isSettled = closes && moved === 'past' && redText.fault.kind !== 'termination';
    const isSure = isSettled || (moved === 'past' && chance >= SURE);
    if (branch.guessed && !isSure) return;
    const isSound = !hasOwnError(redText, made, this.first);
    const trusted = isSettled || (isSure && isSound && isPlain(branch.redText) && isPlain(redText));
    const weight =
      branch.weight *
      (trusted ? 1 : Math.sqrt(chance) * (moved === 'changed' ? 0.15 : isPlain(branch.redText) || isPlain(redText) ? 0.6 : 0.25));
    if (trusted) this.settle(branch, isSettled ? branch.redText.errors.filter((error) => !isCovered(error)) : undefined);
    if (isSettled) this.options.lessons?.learn(job.diagnosis, fix);
    const isFurther = made.length > this.best.summaries.length || (isSettled && branch.redText === this.best.left);
    if (isSure && isSound && !branch.guessed && (isSettled || isPlain(branch.redText)) && isFurther)
      this.best = { text, summaries: summariesOf(made), whole: false, left: redText };
    this.follow({ redText, made, weight, guessed: !isSettled && (branch.guessed || !isSure) }, branch.stage, attempt);
  }

  /** Resolves to whether the text is a whole repair, which has been accepted or is kept in reserve. */
  private async offer(text: string, made: Made[], { stage }: Branch, show: (errors: Message[]) => unknown): Promise<boolean> {
    const { host, lessons } = this.options;
    const { signal, trace } = this.context;
    const submit = async (polished: Polished): Promise<boolean> => {
      const summaries = [...summariesOf(made), ...polished.summaries];
      const refusal = await host.accept(polished.text, summaries);
      if (refusal) trace.note(`Not accepted (${made.at(-1)!.fix.summary}): ${refusal}`, 'info', stage);
      if (refusal) return false;
      show([]);
      for (const { diagnosis, fix } of made) lessons?.learn(diagnosis, fix);
      this.best = { text: polished.text, summaries, whole: true };
      return true;
    };
    const polished = await polish(host, this.first, text).catch((error: unknown): Polished => {
      // The gate has a little longer than the search.
      if (!(signal.aborted && isTimeout(signal.reason))) throw error;
      return { text, summaries: [], warns: false };
    });
    if (!polished) return false;
    const { waitsMs = 0, isLarge } = made.at(-1)!.fix;
    if (!waitsMs && (!polished.warns || isLarge)) return submit(polished);
    const until = performance.now() + (waitsMs || WARNING_PATIENCE_MS);
    if (until < (this.reserve?.until ?? Infinity)) this.reserve = { until, offer: () => submit(polished) };
    return true;
  }

  /** Once a fault is mended, other fixes for it matter only if they may mend the `remaining` errors too. */
  private settle(branch: Branch, remaining?: Message[]): void {
    const reaches = ({ diagnosis: { suspect } }: Queued): boolean =>
      !remaining || remaining.some(({ start }) => suspect.step.start <= start && start <= suspect.scope.end);
    this.jobs = this.jobs.filter((job) => job.branch !== branch || (reaches(job) && !job.rule.overdueMs));
    for (const job of this.jobs) if (job.branch === branch) job.worth *= remaining ? 1 : 0.3;
    branch.isLeading = false;
  }
}

/** Works until the text is accepted, nothing likely is left to try, or the context's signal fires. */
export async function findFixes(context: Context, redText: RedText, options: FixOptions): Promise<FixResult> {
  const search = new FixSearch(context, options, redText);
  try {
    await search.run();
  } catch (error) {
    if (!context.signal.aborted) throw error;
  }
  if (!context.signal.aborted || isTimeout(context.signal.reason)) await search.useReserve();
  return search.best;
}
