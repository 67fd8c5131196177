import { availableParallelism, totalmem } from 'node:os';
import type { LeanPool } from '../lean/pool';

/** A job searches in two Lean processes and judges in a third. They share the pages of what they import. */
const CORES_A_JOB = 2;
const BYTES_A_JOB = 4 * 2 ** 30;

/** How many targets this machine can work on at once, within its container's limit if it has one. */
export function defaultJobs(cores = availableParallelism(), bytes = Math.min(totalmem(), process.constrainedMemory() || Infinity)): number {
  return Math.max(1, Math.floor(Math.min(cores / CORES_A_JOB, bytes / BYTES_A_JOB)));
}

interface Worker {
  pool: LeanPool;
  /** The one file that it keeps loaded. */
  path?: string;
  busy: boolean;
}

/**
 * Lends each pool to one job at a time. Loading a file is the dear part, so a worker stays with its file while that has jobs,
 * then takes a file that nobody holds, and only then joins another worker's.
 */
export class PoolLender {
  private readonly lender: Worker[];
  private readonly waiting = new Map<string, ((worker: Worker) => void)[]>();

  constructor(pools: readonly LeanPool[]) {
    this.lender = pools.map((pool) => ({ pool, busy: false }));
  }

  async run<T>(path: string, job: (pool: LeanPool) => Promise<T>): Promise<T> {
    const worker = await new Promise<Worker>((start) => {
      if (!this.waiting.get(path)?.push(start)) this.waiting.set(path, [start]);
      this.dealSoon();
    });
    try {
      return await job(worker.pool);
    } finally {
      worker.busy = false;
      this.dealSoon();
    }
  }

  /** Ends the file's processes in every pool. */
  close(path: string): void {
    for (const { pool } of this.lender) pool.close(path);
  }

  /** Waits a turn, in which a file that has just finished one job can ask for its next. */
  private dealSoon(): void {
    setImmediate(() => {
      for (const worker of this.lender) if (!worker.busy && this.waiting.has(worker.path ?? '')) this.assign(worker, worker.path!);
      for (const worker of this.lender) {
        if (worker.busy || this.waiting.size === 0) continue;
        const paths = [...this.waiting.keys()];
        this.assign(worker, paths.find((path) => this.lender.every((other) => other.path !== path)) ?? paths[0]!);
      }
    });
  }

  private assign(worker: Worker, path: string): void {
    const jobs = this.waiting.get(path)!;
    if (jobs.length === 1) this.waiting.delete(path);
    if (worker.path && worker.path !== path) worker.pool.close(worker.path);
    worker.path = path;
    worker.busy = true;
    jobs.shift()!(worker);
  }
}
