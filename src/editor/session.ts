// The extension's parts, which every command is given.
import type * as vscode from 'vscode';
import type { Applier } from './apply';
import type { Engines } from './engines';
import type { Jobs } from './jobs';
import type { Keys } from './keys';
import type { Marks } from './marks';
import type { ReadOnlyDocuments } from './read-only';
import type { RunRecord, Runs, TargetInDocument } from './runs';
import type { Status } from './status';
import type { TargetsView } from './targets-view';
import type { Tracker } from './tracker';
import type { TreeView } from './tree-view';

export interface Session {
  context: vscode.ExtensionContext;
  engines: Engines;
  tracker: Tracker;
  applier: Applier;
  jobs: Jobs;
  status: Status;
  marks: Marks;
  runs: Runs;
  tree: TreeView;
  targets: TargetsView;
  keys: Keys;
  transcripts: ReadOnlyDocuments;
  reviews: ReadOnlyDocuments;
  /** Has the server that brings Lean's messages, if it is ours, load the open files again. */
  reloadDiagnostics(): Promise<void>;
  /** What the buttons of a notification may ask for next. */
  applyOutcome(run: RunRecord): Promise<void>;
  rewrite(run: RunRecord): Promise<void>;
  prove(run: RunRecord): Promise<void>;
  repairAround(place: TargetInDocument): Promise<void>;
}
