// The one place that changes the user's text.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import pLimit, { type LimitFunction } from 'p-limit';
import * as vscode from 'vscode';
import { gate } from '../gate/gate';
import type { Verdict } from '../gate/verdict';
import { isDependency } from '../lean/project';
import { Problem } from '../problem';
import type { Target } from '../syntax/target';
import { applyEdits, difference, Lines, shift, slice, type Edit } from '../text/text';
import { readSettings } from './config';
import { pathOf, rangesIn, textOf } from './documents';
import { verdictStands } from './history';
import { placeAgain, type Placement } from './placement';
import type { Tracker } from './tracker';
import type { Workers } from './workers';

/** How long news of a keystroke may take to reach the extension after the editor has refused an edit because of it. */
const KEYSTROKE_MS = 250;

export interface Proposal extends Placement {
  kind: Target['kind'];
  /** `passed`: Lean has just checked it in `text`. `waived`: it is known to be unfinished, and the user wants it so. */
  gate: 'passed' | 'needed' | 'waived';
  /** Whether it is to be written even if it leans on an unproved lemma. */
  evenConditional?: boolean;
}

/** `line` is where the change begins. `overwritten`: its place has been changed or filled. */
export type Delivery = { verdict: 'applied'; line: number } | { verdict: 'overwritten' } | Exclude<Verdict, { verdict: 'proved' }>;

export function refuseDependency(uri: vscode.Uri): void {
  if (isDependency(pathOf(uri)))
    throw new Problem('file', "This file belongs to a dependency, and those are never edited; work in that package's own repository.");
}

export class Applier {
  private readonly turns = new WeakMap<vscode.TextDocument, LimitFunction>();

  constructor(
    private readonly workers: Workers,
    private readonly tracker: Tracker,
  ) {}

  /** Makes the edits that still hold, as one undoable step, and says what became of each. */
  apply(document: vscode.TextDocument, proposals: Proposal[], signal: AbortSignal): Promise<Delivery[]> {
    refuseDependency(document.uri);
    const inTurn = this.turns.get(document) ?? pLimit(1);
    this.turns.set(document, inTurn);
    return inTurn(async () => {
      const deliveries: Delivery[] = [];
      const standing = new Map(proposals.entries());
      const drop = (index: number, delivery: Delivery): void => {
        deliveries[index] = delivery;
        standing.delete(index);
        // The others were judged with this one in place.
        for (const [other, proposal] of standing) if (proposal.gate === 'passed') standing.set(other, { ...proposal, gate: 'needed' });
      };
      // Each time round, the user may have typed while Lean or the editor was at work.
      while (standing.size > 0) {
        signal.throwIfAborted();
        const text = this.tracker.snapshot(document);
        for (const [index, proposal] of standing) {
          const moved = this.move(document, text, proposal);
          if (moved) standing.set(index, moved);
          else drop(index, { verdict: 'overwritten' });
        }
        const edits = [...standing.values()].map(({ edit }) => edit);
        if ([...standing.values()].some((proposal) => proposal.gate === 'needed')) {
          const refusals = await this.judge(document, text, [...standing.values()], signal);
          const entries = [...standing];
          for (const [index, proposal] of entries) standing.set(index, { ...proposal, gate: 'passed' });
          for (const [at, [index, proposal]] of entries.entries()) {
            if (!refusals[at]) continue;
            // A half-typed line may be to blame, so a refusal counts only on text that is still there.
            if (verdictStands(text, textOf(document), proposal.edit.start)) drop(index, refusals[at]);
            else standing.set(index, proposal);
          }
        } else if (edits.length > 0 && (await this.write(document, text, edits))) {
          const lines = new Lines(applyEdits(text, edits));
          for (const [index, { edit }] of standing) {
            const unchanged = difference(slice(text, edit), edit.text).start;
            const first = unchanged + Math.max(edit.text.slice(unchanged).search(/\S/), 0);
            deliveries[index] = { verdict: 'applied', line: lines.positionAt(shift(edit, edits).start + first).line };
          }
          break;
        }
      }
      return deliveries;
    });
  }

  /** The proposal against the document's present text. */
  private move(document: vscode.TextDocument, text: string, proposal: Proposal): Proposal | undefined {
    const { text: before, edit } = proposal;
    if (before === text) return proposal;
    const moved = placeAgain(proposal, text, (span) => this.tracker.follow(document, before, span));
    if (!moved) return undefined;
    const stands = verdictStands(before, text, edit.start) && isDeepStrictEqual(moved.edit, edit);
    return { ...proposal, ...moved, gate: proposal.gate === 'passed' && !stands ? 'needed' : proposal.gate };
  }

  /** For each proposal, why it cannot be written, if so. */
  private async judge(
    document: vscode.TextDocument,
    text: string,
    proposals: Proposal[],
    signal: AbortSignal,
  ): Promise<(Delivery | undefined)[]> {
    const file = await this.workers.open(document.uri);
    const verdicts = await gate(
      file,
      text,
      proposals.map(({ kind, edit }) => ({ kind, edit })),
      { signal, allowedAxioms: readSettings(document.uri).allowedAxioms },
    );
    return verdicts.map((verdict, at) =>
      verdict.verdict === 'proved' || (verdict.verdict === 'conditional' && proposals[at]!.evenConditional) ? undefined : verdict,
    );
  }

  /** Resolves to false if the user typed first: the editor refuses an edit against a version that it no longer has. */
  private async write(document: vscode.TextDocument, text: string, edits: Edit[]): Promise<boolean> {
    const { version } = document;
    const rangeOf = rangesIn(text);
    const change = new vscode.WorkspaceEdit();
    for (const edit of edits) change.replace(document.uri, rangeOf(edit), edit.text);
    if (await vscode.workspace.applyEdit(change)) return true;
    if (document.version === version) await sleep(KEYSTROKE_MS);
    if (document.version !== version) return false;
    throw new Problem(
      'file',
      `The editor would not change ${vscode.workspace.asRelativePath(document.uri)}; make sure that it is open and not read-only.`,
    );
  }
}
