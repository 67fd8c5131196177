// The targets of whole-file and project runs, with their status.
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { isEmpty } from '../engine/edited-text';
import { JOB_KINDS } from '../engine/job-kinds';
import { verdictWord } from '../engine/summary';
import type { BatchFile, Item } from '../engine/types';
import { cost, endingOf, explanation, oneLine, type Ending } from '../engine/words';
import type { RunRecord, Runs } from './runs';

/** A cheap pass settles hundreds of targets at once. */
const REFRESH_MS = 100;

export interface FileRow {
  uri: vscode.Uri;
  file: BatchFile;
  /** When the run began, as `Date.now` gives it. */
  began: number;
  rows: Map<Item, TargetRow>;
}

export interface TargetRow {
  parent: FileRow;
  item: Item;
  run: RunRecord;
  running: boolean;
  discarded: boolean;
}

export type Row = FileRow | TargetRow;

/** Whether it has a result that the user has neither applied nor discarded. */
const isReady = ({ item, run, discarded }: TargetRow): boolean =>
  !!item.outcome && 'edit' in item.outcome && !isEmpty(item.outcome.edit) && !run.applied && !discarded;

const targetsOf = ({ file, rows }: FileRow): TargetRow[] => file.items.flatMap((item) => rows.get(item) ?? []);

/** What Apply takes: a target's result, or a file's proved ones. A conditional result has to be asked for by itself. */
export const resultsOf = (row: Row): TargetRow[] =>
  ('item' in row ? [row] : targetsOf(row).filter(({ item }) => item.accepted)).filter(isReady);

const ICONS: Record<Ending, [icon: string, colour?: string]> = {
  proved: ['pass', 'testing.iconPassed'],
  conditional: ['warning', 'list.warningForeground'],
  failed: ['error', 'testing.iconFailed'],
  refuted: ['bug', 'testing.iconFailed'],
  unchanged: ['dash'],
  unrefuted: ['beaker'],
  unchecked: ['question', 'list.warningForeground'],
  cancelled: ['circle-slash'],
};

const themeIcon = (icon: string, colour?: string): vscode.ThemeIcon =>
  new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);

function targetItem(row: TargetRow): vscode.TreeItem {
  const { item, run, running, discarded, parent } = row;
  const { outcome, target, line } = item;
  const standing = run.applied
    ? 'Applied'
    : discarded
      ? 'Discarded'
      : outcome
        ? verdictWord(endingOf(outcome, target.kind), target.kind)
        : running
          ? 'Running'
          : 'Waiting';
  const [icon, colour] = run.applied
    ? ['pass-filled', 'testing.iconPassed']
    : discarded
      ? ['dash']
      : outcome
        ? ICONS[endingOf(outcome, target.kind)]
        : [running ? 'loading~spin' : 'circle-large-outline'];
  const why = outcome ? explanation(outcome) : '';
  const ready = isReady(row);
  const at = new vscode.Range(line - 1, 0, line - 1, 0);
  return {
    label: target.name,
    description: [
      standing,
      `line ${line}`,
      oneLine(outcome?.verdict === 'proved' && JOB_KINDS[target.kind].fillsSite ? outcome.proof : why),
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: [`${target.name}, line ${line}: ${standing}`, why, outcome && cost(outcome).join(' · ')].filter(Boolean).join('\n'),
    iconPath: themeIcon(icon, colour),
    contextValue: [ready && 'ready', run.events.length > 0 && 'traced'].filter(Boolean).join(' '),
    command: ready
      ? { title: 'Review', command: 'ratchet.reviewTarget', arguments: [row] }
      : { title: 'Open', command: 'vscode.open', arguments: [parent.uri, { selection: at }] },
  };
}

function fileItem(row: FileRow): vscode.TreeItem {
  const { uri, file } = row;
  const path = vscode.workspace.asRelativePath(uri);
  const proved = `${file.items.filter(({ accepted }) => accepted).length} of ${file.items.length}`;
  return {
    label: basename(path),
    resourceUri: uri,
    description:
      file.problem?.message.replace(`${file.path} `, '').replace(file.path, 'this file') ??
      [dirname(path) !== '.' && dirname(path), proved].filter(Boolean).join(' · '),
    tooltip: file.problem?.message ?? path,
    iconPath: file.problem ? themeIcon(...ICONS.failed) : vscode.ThemeIcon.File,
    contextValue: resultsOf(row).length > 0 ? 'ready' : '',
    collapsibleState: vscode.TreeItemCollapsibleState[file.items.length > 0 ? 'Expanded' : 'None'],
    command: file.items.length > 0 ? undefined : { title: 'Open', command: 'vscode.open', arguments: [uri] },
  };
}

export class TargetsView implements vscode.Disposable {
  /** By URI. A file's latest run takes the place of its earlier one. */
  readonly files = new Map<string, FileRow>();
  /** The URIs of the files that a run is working through. */
  readonly busy = new Set<string>();
  /** What each open review shows, by the URI of its right side. */
  readonly reviewed = new Map<string, Row>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly view: vscode.TreeView<Row>;
  private readonly subscription: vscode.Disposable;
  private timer?: NodeJS.Timeout;

  constructor(runs: Runs) {
    const treeDataProvider: vscode.TreeDataProvider<Row> = {
      onDidChangeTreeData: this.changed.event,
      getChildren: (row) => (!row ? this.shown : 'item' in row ? [] : targetsOf(row)),
      getTreeItem: (row) => ('item' in row ? targetItem(row) : fileItem(row)),
    };
    this.view = vscode.window.createTreeView('ratchet.targets', { treeDataProvider });
    this.subscription = runs.onChange(({ type }) => type === 'state' && this.refresh());
  }

  get shown(): FileRow[] {
    return [...this.files.values()]
      .filter(({ file }) => file.items.length > 0 || file.problem)
      .sort((a, b) => a.uri.path.localeCompare(b.uri.path));
  }

  /** Every result that waits for review, in the order shown. */
  get ready(): TargetRow[] {
    return this.shown.flatMap(targetsOf).filter(isReady);
  }

  set message(text: string | undefined) {
    this.view.message = text;
  }

  async show(): Promise<void> {
    await this.setContext();
    await vscode.commands.executeCommand('ratchet.targets.focus', { preserveFocus: true });
  }

  /** Drops the files that no run is working on. */
  clear(): void {
    for (const key of this.files.keys()) if (!this.busy.has(key)) this.files.delete(key);
    this.message = undefined;
    this.refresh();
  }

  refresh(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const { length } = this.ready;
      this.view.badge = { value: length, tooltip: `${length} to review` };
      this.changed.fire();
      void this.setContext();
    }, REFRESH_MS);
  }

  private async setContext(): Promise<void> {
    const flags = { 'ratchet.hasTargets': this.busy.size > 0 || this.shown.length > 0, 'ratchet.hasResults': this.ready.length > 0 };
    await Promise.all(Object.entries(flags).map((flag) => vscode.commands.executeCommand('setContext', ...flag)));
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.view, this.changed, this.subscription).dispose();
  }
}
