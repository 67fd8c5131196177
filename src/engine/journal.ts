// A log of results, appended to as they arrive, so that a run that is killed loses none.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { messageOf } from '../problem';

const VERSION = 1;
const KEPT_MS = 30 * 24 * 3600 * 1000;
const recordSchema = z.object({ version: z.literal(VERSION), key: z.string(), value: z.unknown() });

export const digest = (...parts: unknown[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);

function readRecords(path: string): Map<string, unknown> {
  const records = new Map<string, unknown>();
  const bytes = readFileSync(path);
  // Line by line, since a long run's journal can be larger than the longest string.
  for (let start = 0, end: number; start < bytes.length; start = end + 1) {
    end = bytes.indexOf('\n', start);
    if (end < 0) end = bytes.length;
    try {
      const { key, value } = recordSchema.parse(JSON.parse(bytes.toString('utf8', start, end)));
      records.set(key, value);
    } catch {
      // A line that a kill cut short, or that another version wrote: its work is done again.
    }
  }
  return records;
}

export class Journal {
  private earlier = new Map<string, unknown>();
  private warned = false;

  /** A journal that cannot be read or written does not stop a run: `warn` is told, once. */
  constructor(
    readonly path: string,
    private readonly warn: (message: string) => void = () => {},
  ) {
    this.attempt(() => {
      if (statSync(path, { throwIfNoEntry: false })) this.earlier = readRecords(path);
    });
  }

  /** The last value that an earlier run put under the key, if it has the expected shape. */
  get<T>(key: string, schema: z.ZodType<T>): T | undefined {
    return this.earlier.has(key) ? schema.safeParse(this.earlier.get(key)).data : undefined;
  }

  put(key: string, value: unknown): void {
    this.attempt(() => {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      // The line break comes first, so that a torn record does not take the next one with it.
      appendFileSync(this.path, `\n${JSON.stringify({ version: VERSION, key, value })}`, { mode: 0o600 });
    });
  }

  clear(): void {
    this.earlier.clear();
    this.attempt(() => rmSync(this.path, { force: true }));
  }

  private attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      if (!this.warned)
        this.warn(
          `The journal cannot be kept (${messageOf(error)}), so this run cannot be resumed; make room for ${this.path}, or make its folder writable.`,
        );
      this.warned = true;
    }
  }
}

/** The journal of the run that `identity` describes, in the user's own folder. Journals untouched for 30 days are removed. */
export function openJournal(identity: unknown, warn?: (message: string) => void): Journal {
  const folder = join(envPaths('lean-ratchet', { suffix: '' }).log, 'journals');
  try {
    for (const name of readdirSync(folder)) if (Date.now() - statSync(join(folder, name)).mtimeMs > KEPT_MS) rmSync(join(folder, name));
  } catch {
    // There is no folder yet, or another run is tidying it too.
  }
  return new Journal(join(folder, `${digest(identity)}.jsonl`), warn);
}
