// What Lean and the provers do for one file: find its targets, try them cheaply, then try the rest in full.
import type { LeanFile } from '../lean/file';
import { Problem } from '../problem';
import type { Outcome, RunEvent } from '../provers/events';
import { findTargets, runTarget, timeoutOf } from '../provers/run';
import { sweep } from '../provers/sweep';
import { lex } from '../syntax/lexer';
import type { Target } from '../syntax/target';
import { lineEnd, Lines, type Span } from '../text/text';
import { isEmpty, moveOutcome, NO_COST, overlap, type Draft } from './draft';
import type { Found, Ledger } from './ledger';
import { asProblem } from './trouble';
import type { BatchOptions, Item } from './types';

/** A repair's cheap pass is its rules, for this long or a fifth of its time. */
const CHEAP_REPAIR_SECONDS = 3;

const UNTRIED: Outcome = { verdict: 'unchecked', ...NO_COST, reason: 'No shard has a result for it; run the command again to try it.' };

/** The gate judges an edit, not which target it was meant for. A repair with no edit is not replayed, but looked at again. */
function isAbout({ kind, site, declaration }: Target, outcome: Outcome, text: string): boolean {
  if (!('edit' in outcome)) return true;
  const { start, end } = outcome.edit;
  const place = kind === 'hole' ? site : declaration;
  // A continuation goes below the comments that follow its site.
  const isNear = start <= place.end || (start <= text.length && lex(text, { start: place.end, end: start }).length === 0);
  return 0 <= start && start <= end && isNear && place.start <= end && !isEmpty(outcome.edit);
}

export class Passes {
  /** What the cheap pass took of each repair's time. */
  private readonly spentMs = new Map<Item, number>();

  constructor(
    private readonly ledger: Ledger,
    private readonly options: BatchOptions,
    private readonly signal: AbortSignal,
  ) {}

  private find(lean: LeanFile, text: string, within?: Span): Promise<Target[]> {
    return findTargets(lean, text, this.options.kind, { signal: this.signal, within });
  }

  private relay(item: Item, event: RunEvent): void {
    if (event.type === 'start') item.events = [];
    if (this.options.keepEvents) item.events.push(event);
    this.ledger.tell({ type: 'event', item, event });
  }

  /** Finds the targets in the declarations that `takes` picks by their order, and settles those that are known already. */
  async discover(lean: LeanFile, takes: (declaration: number) => boolean): Promise<void> {
    const { base } = this.ledger.draft;
    const start = this.options.line && new Lines(base).offsetAt({ line: this.options.line - 1, character: 0 });
    const targets = await this.find(lean, base, start === undefined ? undefined : { start, end: lineEnd(base, start) });
    const order = new Map([...new Set(targets.map(({ declaration }) => declaration.start))].map((at, index) => [at, index]));
    await this.replay(lean, this.ledger.add(targets.filter(({ declaration }) => takes(order.get(declaration.start)!))));
  }

  /** A repair can uncover errors below it, where Lean had given up. */
  get mayUncover(): boolean {
    const { kind, line, shard } = this.options;
    return kind === 'repair' && !line && !shard && this.ledger.draft.edits.length > 0;
  }

  /** Resolves to whether it found a new target. */
  async rediscover(lean: LeanFile): Promise<boolean> {
    const { draft, file } = this.ledger;
    const targets = (await this.find(lean, draft.text)).map((target) => draft.backTarget(target));
    const fresh = targets.filter(({ declaration }) => !file.items.some(({ target }) => overlap(target.declaration, declaration)));
    if (fresh.length > 0) await this.replay(lean, this.ledger.add(fresh));
    return fresh.length > 0;
  }

  private async replay(lean: LeanFile, items: Item[]): Promise<void> {
    const { ledger, options } = this;
    const found = new Map<Item, Found>();
    for (const item of items) {
      const earlier = options.merge ? options.merge(item) : ledger.memory?.recall(item);
      if (!earlier || !isAbout(item.target, earlier.outcome, ledger.draft.base)) continue;
      item.replayed = true;
      item.events = earlier.events;
      if ('edit' in earlier.outcome) found.set(item, earlier.outcome);
      // Another shard's repair may have mended it, so a merge looks at it again.
      else if (!options.merge) ledger.settle(item, earlier.outcome);
    }
    for (const [item, outcome] of await ledger.admit(lean, found, this.signal)) {
      if (options.merge || outcome.verdict === 'conditional') ledger.settle(item, outcome);
      else item.replayed = false;
    }
  }

  async cheap(lean: LeanFile): Promise<void> {
    const { ledger, signal } = this;
    const { kind, settings, models, merge } = this.options;
    const items = ledger.pending;
    if (merge || settings.automation === false || items.length === 0) return;
    if (kind === 'hole') {
      const { draft } = ledger;
      const byTarget = new Map(items.map((item) => [draft.forwardTarget(item.target), item]));
      ledger.tell({ type: 'started', item: items[0]!, pass: 'cheap' });
      const emit = (target: Target, event: RunEvent): void => this.relay(byTarget.get(target)!, event);
      const proved = await sweep({ file: lean, text: draft.text, targets: [...byTarget.keys()], settings, signal, emit }).catch(
        (error: unknown) => {
          // Whatever Lean choked on, the full pass meets it one target at a time.
          if (error instanceof Problem && error.kind === 'lean-failed') return new Map<Target, Outcome>();
          throw error;
        },
      );
      return ledger.take(lean, draft, new Map([...proved].map(([target, outcome]) => [byTarget.get(target)!, outcome])), signal);
    }
    const timeout = Math.min(CHEAP_REPAIR_SECONDS, timeoutOf(settings, models) / 5);
    for (const item of items) {
      const { draft } = ledger;
      const outcome = await this.attempt(lean, draft, item, 'cheap', timeout);
      this.spentMs.set(item, Math.min(outcome.ms, timeout * 1000));
      if (outcome.verdict === 'proved') await ledger.take(lean, draft, new Map([[item, outcome]]), signal);
    }
  }

  async full(lean: LeanFile, item: Item): Promise<void> {
    const { draft } = this.ledger;
    const timeout = timeoutOf(this.options.settings, this.options.models) - (this.spentMs.get(item) ?? 0) / 1000;
    await this.ledger.take(lean, draft, new Map([[item, await this.attempt(lean, draft, item, 'full', timeout)]]), this.signal);
  }

  /** Rejects when the run stops, or on trouble that would meet every target of the file. */
  private async attempt(lean: LeanFile, draft: Draft, item: Item, pass: 'cheap' | 'full', timeout: number): Promise<Outcome> {
    const { signal } = this;
    const { settings, models, rewrite, merge } = this.options;
    signal.throwIfAborted();
    let outcome: Outcome;
    try {
      const moved = draft.forwardTarget(item.target);
      // Its error may have come from a declaration above, which has been repaired since.
      const again = moved.kind === 'repair' && draft.edits.some(({ start }) => start < item.target.declaration.end);
      const target = again
        ? (await this.find(lean, draft.text, moved.declaration)).find(({ declaration }) => overlap(declaration, moved.declaration))
        : moved;
      const { start } = moved.declaration;
      if (!target)
        return {
          verdict: 'proved',
          ...NO_COST,
          edit: { start, end: start, text: '' },
          proof: '',
          summary: 'mended by a repair above it',
          stage: 'repair',
        };
      if (merge) return item.replayed ? moveOutcome(merge(item)!.outcome, (edit) => draft.forward(edit)) : UNTRIED;
      this.ledger.tell({ type: 'started', item, pass });
      const means =
        pass === 'full'
          ? { models, rewrite, settings: { ...settings, timeout } }
          : { settings: { ...settings, timeout, strategy: 'automation' as const } };
      outcome = await runTarget({ file: lean, text: draft.text, target, ...means, signal, emit: (event) => this.relay(item, event) });
    } catch (error) {
      if (error instanceof Problem && error.kind !== 'lean-failed' && error.kind !== 'limit') throw error;
      outcome = { verdict: 'unchecked', ...NO_COST, reason: asProblem(error).message };
    }
    // A search that was cut short has not failed.
    if (!('edit' in outcome)) signal.throwIfAborted();
    return outcome;
  }

  get conditional(): Map<Item, Found> {
    return new Map(
      this.ledger.file.items.flatMap((item) => (item.outcome?.verdict === 'conditional' && !item.accepted ? [[item, item.outcome]] : [])),
    );
  }

  /** Gates the conditional proofs again, now that the lemmas under them may be proved. */
  async retry(lean: LeanFile): Promise<void> {
    const others = await this.ledger.admit(lean, this.conditional, this.signal, this.options.settings.acceptConditional);
    for (const [item, outcome] of others) if (outcome.verdict !== 'conditional') this.ledger.settle(item, outcome);
  }
}
