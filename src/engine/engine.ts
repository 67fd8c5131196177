// The one way in for the editor, the command line and benchmarks. It owns the Lean processes.
import { LeanPool, type PoolOptions } from '../lean/pool';
import { runBatch } from './batch';
import { OpenFile } from './open-file';
import { defaultJobs, PoolLender } from './pool-lender';
import type { BatchHost, BatchRequest, BatchResult } from './types';

export interface EngineOptions extends PoolOptions {
  /** How many targets or files are worked on at once. Default: what the machine can hold. */
  jobs?: number;
  /** The folder that stands for the project of a file that is in none. */
  workspaceFolder?(path: string): string | undefined;
}

export class Engine {
  readonly jobs: number;
  /** It keeps the files that were opened warm between requests. */
  private readonly pool: LeanPool;
  /** Those of the runs over many files that are going on. */
  private readonly borrowed = new Set<LeanPool>();

  constructor(private readonly options: EngineOptions = {}) {
    this.jobs = options.jobs ?? defaultJobs();
    this.pool = new LeanPool(options);
  }

  /** Finds the file's project and its Lean. Call it for each request: processes that hold outdated imports are ended here. */
  open(path: string): Promise<OpenFile> {
    return this.openIn(this.pool, path);
  }

  /** Does a job on every target of the files. */
  runFiles(request: BatchRequest, host: BatchHost): Promise<BatchResult> {
    // A run that leaves its file loaded starts from the processes that already hold it.
    const own = request.keepLoaded ? [this.pool] : [];
    const { workspaceFolder } = this.options;
    return this.withPools(this.jobs - own.length, (pools) => runBatch({ ...request, ...host, pools: [...own, ...pools], workspaceFolder }));
  }

  /** Works on each item, `jobs` at a time. Items of one file follow each other on the processes that have loaded it. */
  forEach<Item extends { path: string }>(
    items: Item[],
    work: (item: Item, open: () => Promise<OpenFile>) => Promise<void>,
  ): Promise<unknown> {
    return this.withPools(this.jobs, (pools) => {
      const lender = new PoolLender(pools);
      return Promise.all(items.map((item) => lender.run(item.path, (pool) => work(item, () => this.openIn(pool, item.path)))));
    });
  }

  /** Ends a file's processes. They start again on demand. */
  close(path: string): void {
    this.pool.close(path);
  }

  dispose(): void {
    for (const pool of [this.pool, ...this.borrowed]) pool.dispose();
  }

  private async openIn(pool: LeanPool, path: string): Promise<OpenFile> {
    return new OpenFile(await pool.open(path, this.options.workspaceFolder?.(path)));
  }

  private async withPools<T>(count: number, work: (pools: LeanPool[]) => Promise<T>): Promise<T> {
    const pools = Array.from({ length: count }, () => new LeanPool(this.options));
    for (const pool of pools) this.borrowed.add(pool);
    try {
      return await work(pools);
    } finally {
      for (const pool of pools) if (this.borrowed.delete(pool)) pool.dispose();
    }
  }
}
