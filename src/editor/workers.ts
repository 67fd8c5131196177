import * as vscode from 'vscode';
import type { LeanFile } from '../lean/file';
import { LeanPool } from '../lean/pool';
import { extraPath, readSettings } from './config';
import { folderOf, hasTab, pathOf, tabUri } from './documents';
import { log } from './notify';

/** Long enough to think between two goals; with Mathlib imported, a file's processes hold gigabytes. */
const IDLE_MS = 5 * 60_000;

export const newPool = (): LeanPool =>
  new LeanPool({ extraPath: extraPath(), memoryMb: readSettings().leanMemory, idleMs: IDLE_MS, log: (line) => log.debug(line) });

/** The Lean processes of the open documents. They start on demand, and end when idle or when their document is closed. */
export class Workers implements vscode.Disposable {
  private pool?: LeanPool;

  private readonly subscriptions = [
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const uri of closed.map(tabUri)) if (uri && !hasTab(uri)) this.close(uri);
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      // Runs that are going on keep their processes, which the old pool ends once they are idle.
      if (!change.affectsConfiguration('ratchet.leanMemory') && !change.affectsConfiguration('lean4.envPathExtensions')) return;
      if (this.pool) this.retired.push(this.pool);
      this.pool = undefined;
    }),
  ];

  private readonly retired: LeanPool[] = [];

  open(uri: vscode.Uri): Promise<LeanFile> {
    const path = pathOf(uri);
    return (this.pool ??= newPool()).open(path, folderOf(path));
  }

  close(uri: vscode.Uri): void {
    this.pool?.close(pathOf(uri));
  }

  /** Ends every process, and forgets which toolchain each project has. */
  reset(): void {
    for (const pool of [this.pool, ...this.retired.splice(0)]) pool?.dispose();
    this.pool = undefined;
  }

  dispose(): void {
    this.reset();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
