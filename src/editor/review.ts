// Looking at the results in the Targets view, and applying or discarding them.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { importGraph } from '../engine/imports';
import { count } from '../engine/words';
import { applyEdits } from '../text/text';
import type { Proposal } from './apply';
import { readSettings } from './config';
import { proposalOf, refusal } from './deliver';
import { allTabs, hasTab, leanLanguage, tabUri } from './documents';
import { notify, report } from './notify';
import type { Session } from './session';
import { resultsOf, type FileRow, type Row, type TargetRow } from './targets-view';

const fileOf = (row: Row): FileRow => ('item' in row ? row.parent : row);

const proposalFor = ({ run, item }: TargetRow): Proposal => proposalOf(run.place!, item.outcome!)!;

const textWith = ({ file }: FileRow, results: TargetRow[]): string =>
  applyEdits(
    file.saved,
    results.map((each) => proposalFor(each).edit),
  );

async function importsChanged({ engines }: Session, { uri, file, began }: FileRow): Promise<boolean> {
  const { toolchain } = await engines.open(uri);
  const imports = [...importGraph(toolchain, new Map([[file.path, file.saved]])).keys()].filter((path) => path !== file.path);
  return imports.some((path) => statSync(path).mtimeMs >= began);
}

/** Resolves to how many results went in. */
async function applyRow(session: Session, row: Row, signal: AbortSignal): Promise<number> {
  const parent = fileOf(row);
  const chosen = resultsOf(row);
  // The run gated its accepted results together. One may lean on another, so any other choice is gated again.
  const asGated = textWith(parent, chosen) === parent.file.result && !(await importsChanged(session, parent));
  const { acceptConditional } = readSettings(parent.uri);
  const proposals = chosen.map(
    (each) => ({ ...proposalFor(each), gate: asGated ? 'passed' : 'needed', evenConditional: acceptConditional || 'item' in row }) as const,
  );
  const wasOpen = hasTab(parent.uri);
  const document = await vscode.workspace.openTextDocument(parent.uri);
  const deliveries = await session.applier.apply(document, proposals, signal);
  if (!wasOpen) session.engines.close(parent.uri);
  const refused = deliveries.flatMap((delivery, at) =>
    delivery.verdict === 'applied' ? [] : `The result for ${chosen[at]!.item.target.name} ${refusal(delivery)}`,
  );
  for (const [at, { verdict }] of deliveries.entries()) if (verdict === 'applied') session.runs.markApplied(chosen[at]!.run);
  const more =
    refused.length > 1
      ? ` Nor ${refused.length > 2 ? 'were' : 'was'} ${count(refused.length - 1, 'other')} in ${basename(parent.uri.path)}.`
      : '';
  if (refused[0]) notify('warn', refused[0] + more, { 'Show Targets': () => session.targets.show() });
  return deliveries.length - refused.length;
}

/** Makes one undoable edit in each file, and leaves it unsaved. Resolves to how many results went in. */
export async function applyRows(session: Session, given: Row[]): Promise<number> {
  const rows = given.filter((row) => resultsOf(row).length > 0);
  let applied = 0;
  await session.jobs.run({ title: 'Ratchet', detail: 'Applying the results' }, async (signal) => {
    for (const row of rows) {
      try {
        applied += await applyRow(session, row, signal);
      } catch (error) {
        signal.throwIfAborted();
        report(error, fileOf(row).uri);
      }
    }
  });
  if (applied > 0) session.status.announce('check', `Applied ${count(applied, 'result')}`);
  if (applied > 0 && rows.length > 1)
    notify('info', `Applied ${count(applied, 'result')}. The files are not saved yet.`, {
      // The workbench's own command passes over a changed file that has no tab yet, and saves unrelated ones.
      'Save All': () => Promise.all(rows.map(async (row) => (await vscode.workspace.openTextDocument(fileOf(row).uri)).save())),
    });
  return applied;
}

/** Shows a result as a diff; the first that waits, if none is given. */
export async function review({ targets, reviews }: Session, row: Row | undefined = targets.ready[0]): Promise<void> {
  const results = row ? resultsOf(row) : [];
  if (!row || results.length === 0) return;
  const { uri, file } = fileOf(row);
  const name = basename(uri.path);
  const key = results
    .map(({ run }) => run.id)
    .join()
    .slice(0, 200);
  const language = leanLanguage();
  const [before, after] = await Promise.all([
    reviews.open(name, `before-${key}`, language, () => file.saved),
    reviews.open(name, `after-${key}`, language, () => textWith(fileOf(row), results)),
  ]);
  targets.reviewed.set(after.uri.toString(), row);
  await vscode.commands.executeCommand(
    'vscode.diff',
    before.uri,
    after.uri,
    'item' in row ? `${row.item.target.name} (${name}, proposed)` : `${name} (proposed)`,
    { preview: true },
  );
}

/** The view gives a row; a review's title bar gives its URI, and then the next review follows. */
export async function decide(session: Session, subject: Row | vscode.Uri, decision: 'apply' | 'discard'): Promise<void> {
  const { targets } = session;
  const row = subject instanceof vscode.Uri ? targets.reviewed.get(subject.toString()) : subject;
  if (!row) return;
  const place = targets.ready.indexOf(resultsOf(row)[0]!);
  if (decision === 'discard') for (const result of resultsOf(row)) result.discarded = true;
  else if ((await applyRows(session, [row])) === 0) return;
  targets.refresh();
  const stale = allTabs().filter((tab) => targets.reviewed.get(String(tabUri(tab))) === row);
  for (const [key, shown] of targets.reviewed) if (shown === row) targets.reviewed.delete(key);
  await vscode.window.tabGroups.close(stale);
  if (subject instanceof vscode.Uri) await review(session, targets.ready[place]);
}
