// The extension's parts, which every command is given.
import type * as vscode from 'vscode';
import type { Applier } from './apply';
import type { Jobs } from './jobs';
import type { Keys } from './keys';
import type { ReadOnlyDocuments } from './read-only';
import type { Place, RunRecord, Runs } from './runs';
import type { Status } from './status';
import type { TargetsView } from './targets-view';
import type { Tracker } from './tracker';
import type { TreeView } from './tree-view';
import type { Workers } from './workers';

export interface Session {
  context: vscode.ExtensionContext;
  workers: Workers;
  tracker: Tracker;
  applier: Applier;
  jobs: Jobs;
  status: Status;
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
  repairAround(place: Place): Promise<void>;
}
