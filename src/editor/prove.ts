// The commands at the cursor: which targets they mean, and running each.
import pLimit, { type LimitFunction } from 'p-limit';
import * as vscode from 'vscode';
import { NO_COST } from '../engine/draft';
import { isUnsolved } from '../lean/batch';
import { isError } from '../lean/file';
import type { Message } from '../lean/types';
import { messageOf } from '../problem';
import { findTargets, runTarget, type Run } from '../provers/run';
import { commandAt } from '../syntax/outline';
import type { Target } from '../syntax/target';
import { contains, lineEnd, lineStart } from '../text/text';
import { refuseDependency } from './apply';
import { readSettings } from './config';
import { deliver } from './deliver';
import { isLean, offsetOf, sameUri } from './documents';
import { command, notify } from './notify';
import { modelsFor } from './providers';
import { newRun, outcomeOf, type Place } from './runs';
import type { Session } from './session';

/** A file has two Lean processes to search with; more runs than that would only spend each other's time. */
const HOLES_AT_ONCE = 2;

export interface Cursor {
  document: vscode.TextDocument;
  position: vscode.Position;
}

export type Steering = Pick<Run, 'hint' | 'rewrite' | 'startFrom'>;

/** A code lens or quick fix gives its own place; the palette, keys and menus mean the cursor's. */
export async function cursorAt(uri?: vscode.Uri, position?: vscode.Position): Promise<Cursor | undefined> {
  const editor = vscode.window.activeTextEditor;
  const document = uri instanceof vscode.Uri ? await vscode.workspace.openTextDocument(uri) : editor?.document;
  if (document && isLean(document)) {
    return {
      document,
      position:
        position instanceof vscode.Position
          ? position
          : editor?.document === document
            ? editor.selection.active
            : new vscode.Position(0, 0),
    };
  }
  notify('info', 'This command works in a Lean file. Open one and run it again.', { 'Open an Example': command('ratchet.openExample') });
  return undefined;
}

/** Closing a file cancels its runs, and a preview tab would be closed by merely opening another file. */
export function keepOpen(document: vscode.TextDocument): void {
  if (vscode.window.activeTextEditor?.document === document && vscode.window.tabGroups.activeTabGroup.activeTab?.isPreview)
    command('workbench.action.keepEditor')();
}

function runningAt({ jobs, runs, tracker }: Session, document: vscode.TextDocument, { target }: Place): string | undefined {
  return [...jobs.all].find(({ run, stop }) => {
    const other = run && !stop.signal.aborted && runs.get(run)?.place;
    if (!other || !sameUri(other.uri, document.uri) || other.target.kind !== target.kind) return false;
    return tracker.follow(document, other.text, other.target.site)?.start === target.site.start;
  })?.run;
}

export async function start(
  session: Session,
  document: vscode.TextDocument,
  place: Place,
  steering: Steering,
  inTurn: LimitFunction = pLimit(1),
): Promise<void> {
  const { jobs, runs, workers, tree } = session;
  const { uri, text, target } = place;
  const twin = runningAt(session, document, place);
  if (twin && !Object.values(steering).some(Boolean)) return tree.show(twin);
  // New guidance takes over from the run that is going on.
  if (twin) jobs.cancel(twin);
  const settings = readSettings(uri);
  const run = newRun(place);
  runs.add(run);
  tree.select(run.id);
  const title = `${target.kind === 'hole' ? 'Proving' : 'Repairing'} ${target.name}`;
  await jobs.run({ title, detail: 'Starting', uri, run: run.id }, async (signal, say) => {
    try {
      const file = await workers.open(uri);
      const emit: Run['emit'] = (event) => {
        runs.push(run, event);
        if (event.type === 'stage') say(event.title);
      };
      const outcome = await inTurn(() =>
        runTarget({ file, text, target, settings, models: modelsFor(session, settings), signal, emit, ...steering }),
      );
      if (signal.aborted) return session.status.announce('circle-slash', `Cancelled ${target.name}`);
      say('Checking the result');
      await deliver(session, { run, place, document, outcome, importsChanged: file.isStale }, signal);
    } catch (error) {
      if (run.events.length === 0) runs.remove(run);
      else if (!outcomeOf(run)) {
        const at = run.events.at(-1)!.at;
        runs.push(run, {
          type: 'end',
          at,
          outcome: { verdict: 'unchecked', reason: messageOf(error), ...NO_COST, ms: at },
        });
      }
      throw error;
    }
  });
}

/** The declaration at the cursor, as Lean sees it. */
interface Survey {
  offset: number;
  find(kind: Target['kind']): Promise<Target[]>;
  errors(): Promise<Message[]>;
}

/** Runs the targets that `choose` picks from the declaration at the cursor. Resolves to false if it picked none. */
async function runAt(
  session: Session,
  { document, position }: Cursor,
  steering: Steering,
  choose: (survey: Survey) => Promise<Target[]>,
): Promise<boolean> {
  const { uri } = document;
  refuseDependency(uri);
  keepOpen(document);
  const text = session.tracker.snapshot(document);
  const offset = offsetOf(text, position);
  // In a line's indentation, the cursor means what the line holds.
  const firstOnLine = lineStart(text, offset) + text.slice(lineStart(text, offset), lineEnd(text, offset)).search(/\S|$/);
  const at = commandAt(text, Math.max(offset, firstOnLine))?.keywordAt ?? offset;
  const targets = await session.jobs.run({ title: 'Ratchet', detail: 'Waiting for Lean', uri }, async (signal) => {
    const file = await session.workers.open(uri);
    return choose({
      offset,
      find: (kind) => findTargets(file, text, kind, { signal, within: { start: at, end: at } }),
      errors: async () => (await file.declarationMessages(text, at, { signal }))?.filter(isError) ?? [],
    });
  });
  const inTurn = pLimit(HOLES_AT_ONCE);
  await Promise.all((targets ?? []).map((target) => start(session, document, { uri, text, target }, steering, inTurn)));
  return targets?.length !== 0;
}

async function meantByProve({ offset, find, errors }: Survey): Promise<Target[]> {
  const holes = await find('hole');
  if (holes.length === 0) return find('repair');
  const under = holes.find(({ site }) => contains(site, offset));
  if (under && under.site.start < under.site.end) return [under];
  // A red step hides the holes after it from Lean, and often makes its proof look as if it stopped early.
  const isRed = (await errors()).some(
    (error) => !isUnsolved(error.text) && (error.start < holes.at(-1)!.site.start || (!under && contains(error, offset))),
  );
  return isRed ? find('repair') : under ? [under] : holes;
}

export async function prove(session: Session, cursor: Cursor, steering: Steering = {}): Promise<void> {
  const { document } = cursor;
  const found = await runAt(session, cursor, steering, meantByProve);
  if (!found)
    notify('info', 'There is no goal to prove here. Put the cursor in a proof that has a `sorry` or an error.', {
      'Prove All in File': command('ratchet.proveFile', document.uri),
    });
}

export async function repair(session: Session, cursor: Cursor, steering: Steering = {}): Promise<void> {
  if (await runAt(session, cursor, steering, ({ find }) => find('repair'))) return;
  notify('info', 'Lean reports no error here, so there is nothing to repair.', {
    'Repair All in File': command('ratchet.repairFile', cursor.document.uri),
  });
}

export async function proveWithHint(session: Session, cursor: Cursor): Promise<void> {
  const hint = await vscode.window.showInputBox({
    title: 'Prove with a Hint',
    prompt: 'An informal proof, or any advice. It goes to the models.',
    placeHolder: 'Induct on the list, then use associativity',
    ignoreFocusOut: true,
  });
  if (hint !== undefined) await prove(session, cursor, { hint: hint.trim() || undefined });
}
