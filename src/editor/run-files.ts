// A run outside the tree: as a transcript, and as a file.
import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { cost, endingOf, VERDICTS } from '../engine/words';
import { messageOf, Problem } from '../problem';
import { parseRun, serialiseRun } from '../webview/saved';
import { transcript } from '../webview/transcript';
import { pathOf } from './documents';
import { command, notify, plainLabel, report } from './notify';
import { newRun, outcomeOf, startOf, type RunRecord } from './runs';
import type { Session } from './session';

const FILTERS = { 'Ratchet runs': ['json'] };

const nameOf = (run: RunRecord): string => startOf(run)?.name ?? 'run';

export async function pickRun({ runs }: Session, title: string): Promise<RunRecord | undefined> {
  const { all } = runs;
  if (all.length === 0)
    notify('info', 'There is no run yet. Prove a goal, or open a saved run.', { 'Open Saved Run': command('ratchet.openRun') });
  if (all.length <= 1) return all[0];
  const items = all.reverse().map((run) => {
    const [start, outcome] = [startOf(run), outcomeOf(run)];
    const standing = outcome ? [VERDICTS[endingOf(outcome, startOf(run)?.kind)], ...cost(outcome)].join(' · ') : 'Running';
    return {
      run,
      label: plainLabel(nameOf(run)),
      description: plainLabel(start ? `${basename(start.file)}:${start.line} · ${standing}` : standing),
    };
  });
  return (await vscode.window.showQuickPick(items, { title, matchOnDescription: true }))?.run;
}

export async function showTranscript({ transcripts }: Session, run: RunRecord): Promise<void> {
  await vscode.window.showTextDocument(
    await transcripts.open(`${nameOf(run)} (transcript)`, run.id, 'ratchet-transcript', () => transcript(run.events)),
    { preview: false },
  );
}

export async function saveRun({ status }: Session, run: RunRecord): Promise<void> {
  const name = `${nameOf(run).replace(/[^\p{L}\p{N}._'-]/gu, '_')}.ratchet.json`;
  const defaultUri = run.place && vscode.Uri.file(join(dirname(pathOf(run.place.uri)), name));
  const uri = await vscode.window.showSaveDialog({ defaultUri, filters: FILTERS, title: 'Save Run' });
  if (!uri) return;
  try {
    await vscode.workspace.fs.writeFile(uri, Buffer.from(serialiseRun(run.events)));
    status.announce('save', `Saved ${basename(uri.path)}`);
  } catch (error) {
    report(new Problem('file', `The run could not be saved (${messageOf(error)}); choose another place.`), undefined, {
      'Save Elsewhere': command('ratchet.saveRun'),
    });
  }
}

export async function openRun({ runs, tree }: Session): Promise<void> {
  const uri = (await vscode.window.showOpenDialog({ filters: FILTERS, title: 'Open Saved Run' }))?.[0];
  if (!uri) return;
  let run: RunRecord;
  try {
    run = newRun(undefined, parseRun(new TextDecoder().decode(await vscode.workspace.fs.readFile(uri))));
  } catch (error) {
    const problem =
      error instanceof vscode.FileSystemError
        ? new Problem('file', `The run could not be read (${error.message}); choose another file.`)
        : error;
    return report(problem, undefined, { 'Choose Another': command('ratchet.openRun') });
  }
  runs.add(run);
  await tree.show(run.id);
}
