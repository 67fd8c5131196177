// The runs in the proof tree. They live here because a hidden webview is thrown away.
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { EventOf, Outcome, RunEvent } from '../provers/events';
import type { Target } from '../syntax/target';
import type { HostMessage, RunData } from '../webview/protocol';

/** Older finished runs are dropped, since each may hold megabytes of prompts. */
const MOST_RUNS = 50;

/** A target in the text that its document held at some time. */
export interface TargetInDocument {
  uri: vscode.Uri;
  text: string;
  target: Target;
}

export interface RunRecord {
  id: string;
  events: RunEvent[];
  /** A saved run has none. */
  place?: TargetInDocument;
  applied: boolean;
}

export const newRun = (place?: TargetInDocument, events: RunEvent[] = []): RunRecord => ({
  id: randomUUID(),
  events,
  place,
  applied: false,
});

export const startOf = ({ events: [first] }: RunRecord): EventOf<'start'> | undefined => (first?.type === 'start' ? first : undefined);

export const outcomeOf = ({ events }: RunRecord): Outcome | undefined => events.findLast((event) => event.type === 'end')?.outcome;

export const dataOf = ({ id, events, place, applied }: RunRecord): RunData => ({ id, events: [...events], attached: !!place, applied });

export class Runs implements vscode.Disposable {
  private readonly records = new Map<string, RunRecord>();
  private readonly changed = new vscode.EventEmitter<HostMessage>();
  readonly onChange = this.changed.event;

  /** Oldest first. */
  get all(): RunRecord[] {
    return [...this.records.values()];
  }

  get(id: string): RunRecord | undefined {
    return this.records.get(id);
  }

  add(run: RunRecord): void {
    if (this.records.has(run.id)) return;
    const oldest = this.records.size >= MOST_RUNS && this.all.find(outcomeOf);
    if (oldest) this.remove(oldest);
    this.records.set(run.id, run);
    this.changed.fire({ type: 'add', run: dataOf(run) });
  }

  push(run: RunRecord, event: RunEvent): void {
    run.events.push(event);
    if (this.records.has(run.id)) this.changed.fire({ type: 'events', run: run.id, events: [event] });
  }

  markApplied(run: RunRecord): void {
    run.applied = true;
    if (this.records.has(run.id)) this.changed.fire({ type: 'state', run: run.id, state: { attached: true, applied: true } });
  }

  remove({ id }: RunRecord): void {
    if (this.records.delete(id)) this.changed.fire({ type: 'remove', run: id });
  }

  /** A saved run may have been saved before its end. */
  clearFinished(): void {
    for (const run of this.all) if (outcomeOf(run) || !run.place) this.remove(run);
  }

  dispose(): void {
    this.changed.dispose();
  }
}
