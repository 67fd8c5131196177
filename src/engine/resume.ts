// What a run keeps in its journal, and what a later run may take from it.
// A proof is filed under its declaration's text, so it outlives changes elsewhere; the gate decides whether it still holds.
// A failure holds only for the same file, imports and limits.
// Work that was cut short leaves only the time at which it began, so that the next run does other work first.
import { z } from 'zod';
import { eventSchema, outcomeSchema } from '../provers/events';
import type { Survey } from '../syntax/target';
import { inEffect } from '../settings';
import { slice, type Edit } from '../text/text';
import { moveOutcome, moveWrongStep, type EditedText } from './edited-text';
import { digest, openJournal, type Journal } from './journal';
import { surveySchema } from './survey';
import type { BatchFile, BatchOptions, Earlier, Item } from './types';

const entrySchema = z.object({ outcome: outcomeSchema, events: z.array(eventSchema), context: z.string() });

/** The journal that the same command finds again. Limits are left out, so that a run can be resumed with higher ones. */
export function openRunJournal(
  options: Pick<BatchOptions, 'files' | 'kind' | 'settings' | 'line' | 'rewrite' | 'upgrade' | 'extract' | 'shard'>,
  warn?: (message: string) => void,
): Journal {
  const { files, kind, settings, line, rewrite = false, upgrade, extract, shard } = options;
  const { timeout, maxCalls, maxTokens, leanMemory, ...method } = inEffect(settings);
  return openJournal({ files: files.toSorted(), kind, method, line, rewrite, shard, upgrade, extract }, warn);
}

const by =
  (distance: number) =>
  (edit: Edit): Edit => ({ ...edit, start: edit.start + distance, end: edit.end + distance });

/** Loading the file, the cheap pass over it, or the search for one of its targets. */
export type Work = 'load' | 'cheap' | Item;

/** One file's part of the journal. */
export class FileJournal {
  /** Changes with the file, its imports and the limits, but not with what the run itself writes. */
  readonly context: string;
  private readonly origin: string;
  private readonly surveyKey?: string;
  private keys = new Map<Item, string>();

  constructor(
    private readonly journal: Journal,
    private readonly file: BatchFile,
    private onDisk: EditedText,
    circumstances: unknown,
    basis?: string,
  ) {
    const own = digest(file.path, onDisk.text);
    this.origin = journal.get(own, z.string()) ?? own;
    this.context = digest(this.origin, circumstances);
    this.surveyKey = basis && digest('survey', own, basis);
  }

  /** What Lean found in an earlier run, in the same text on the same basis. */
  recallSurvey(): Survey | undefined {
    return this.surveyKey ? this.journal.get(this.surveyKey, surveySchema) : undefined;
  }

  recordSurvey(survey: Survey): void {
    if (this.surveyKey) this.journal.put(this.surveyKey, survey);
  }

  /** When an earlier run last began the work, or 0 if none did. */
  lastBegun(work: Work): number {
    return this.journal.get(this.workKey(work), z.number()) ?? 0;
  }

  recordBegun(work: Work): void {
    this.journal.put(this.workKey(work), Date.now());
  }

  private workKey(work: Work): string {
    // A file whose survey no longer holds counts as never loaded, so it is read in the first round.
    if (work === 'load') return digest(work, this.origin, this.surveyKey);
    return digest('begun', this.origin, work === 'cheap' ? work : this.keys.get(work));
  }

  /** Call it when the file has new items, before they are recalled. */
  index(): void {
    const seen = new Map<string, number>();
    this.keys = new Map();
    for (const item of this.file.items) {
      if (item.outcome && 'edit' in item.outcome && this.onDisk.edits.includes(item.outcome.edit)) continue;
      const { site, declaration } = this.onDisk.forwardTarget(item.target);
      const key = digest(this.file.path, slice(this.onDisk.text, declaration), site.start - declaration.start);
      // Two namespaces may hold the same text.
      seen.set(key, (seen.get(key) ?? 0) + 1);
      this.keys.set(item, `${key}.${seen.get(key)}`);
    }
  }

  recall(item: Item): Earlier | undefined {
    const entry = this.journal.get(this.keys.get(item)!, entrySchema);
    if (!entry || (!('edit' in entry.outcome) && entry.context !== this.context)) return undefined;
    const { start } = this.onDisk.forwardTarget(item.target).declaration;
    const outcome = moveOutcome(entry.outcome, (edit) => this.onDisk.back(by(start)(edit)));
    return { outcome: moveWrongStep(outcome, (line) => line + item.line), events: entry.events };
  }

  /** Trouble with Lean or with a model is not a result, and is tried again. */
  record(item: Item, outcome = item.outcome): void {
    const key = this.keys.get(item);
    if (!key || !outcome || !('edit' in outcome || (outcome.verdict === 'failed' && !outcome.problem))) return;
    const { start } = this.onDisk.forwardTarget(item.target).declaration;
    const relative = moveOutcome(outcome, (edit) => by(-start)(this.onDisk.forward(edit) ?? edit));
    this.journal.put(key, { outcome: moveWrongStep(relative, (line) => line - item.line), events: item.events, context: this.context });
  }

  /** Files what is still open under the text that is about to be written, so that a kill on either side of the write loses nothing. */
  follow(edited: EditedText): void {
    const before = this.keys;
    this.journal.put(digest(this.file.path, edited.text), this.origin);
    this.onDisk = edited;
    this.index();
    for (const [item, key] of this.keys) if (key !== before.get(item)) this.record(item);
  }
}
