// A run's results as JSON: what `--json` prints, and what a merge of shards reads.
import { createHash } from 'node:crypto';
import { relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { readSource } from '../lean/source';
import { Problem } from '../problem';
import { eventSchema, outcomeSchema } from '../provers/events';
import { normalise } from '../text/text';
import { JOB_KINDS, kindOf } from './job-kinds';
import type { Shard } from './shard';
import { tally } from './summary';
import { passedOverSchema } from './survey';
import type { BatchOptions, BatchResult, Earlier, Item } from './types';

export const RESULTS_VERSION = 1;

const targetSchema = z.object({
  name: z.string(),
  line: z.int(),
  column: z.int(),
  accepted: z.boolean(),
  resumed: z.boolean(),
  outcome: outcomeSchema,
  events: z.array(eventSchema).optional(),
});

const resultsSchema = z.object({
  version: z.literal(RESULTS_VERSION),
  command: z.enum(Object.values(JOB_KINDS).map(({ command }) => command)),
  line: z.int().positive().optional(),
  shard: z.object({ index: z.int().positive(), count: z.int().positive() }).optional(),
  stopped: z.enum(['cancelled', 'time']).optional(),
  summary: z.looseObject({}),
  files: z.array(
    z.object({
      path: z.string(),
      sha256: z.string(),
      written: z.boolean(),
      problem: z.object({ kind: z.string(), message: z.string() }).optional(),
      targets: z.array(targetSchema),
      passedOver: passedOverSchema.optional(),
      upgrades: z.array(z.object({ line: z.int(), summary: z.string(), isMade: z.boolean() })).optional(),
    }),
  ),
});
export type Results = z.infer<typeof resultsSchema>;

/** With forward slashes, so that it reads the same on every system. */
export const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/');

const sha256 = (saved: string): string => createHash('sha256').update(normalise(saved)).digest('hex');

/** Paths are relative to `folder`, so that shards can run in different checkouts. */
export function toResults(
  { files, stopped, ms }: BatchResult,
  options: Pick<BatchOptions, 'kind' | 'line' | 'shard'>,
  folder: string,
  withEvents: boolean,
): Results {
  return {
    version: RESULTS_VERSION,
    command: JOB_KINDS[options.kind].command,
    line: options.line,
    shard: options.shard,
    stopped,
    summary: { files: files.length, ...tally(files), ms },
    files: files
      .filter(({ items, problem, passedOver, upgraded }) => problem || items.length > 0 || passedOver?.length || upgraded?.notes.length)
      .map(({ path, saved, written, problem, items, passedOver, upgraded }) => ({
        path: pathFrom(folder, path),
        sha256: sha256(saved),
        written: written !== saved,
        problem: problem && { kind: problem.kind, message: problem.message },
        passedOver: passedOver?.length ? passedOver : undefined,
        upgrades: upgraded?.notes,
        targets: items.map(({ target, line, column, accepted, replayed, outcome, events }) => ({
          name: target.name,
          line,
          column,
          accepted,
          resumed: replayed,
          outcome: outcome!,
          events: withEvents ? events : undefined,
        })),
      })),
  };
}

export function parseResults(text: string, source: string): Results {
  try {
    return resultsSchema.parse(JSON.parse(text));
  } catch {
    throw new Problem('file', `${source} is not the whole --json output of a run of this version; run that shard again.`);
  }
}

/** The shards that the set lacks. */
export function missingShards(parts: readonly Results[]): Shard[] {
  const count = parts[0]?.shard?.count ?? 0;
  return Array.from({ length: count }, (_, index) => ({ index: index + 1, count })).filter(
    ({ index }) => !parts.some(({ shard }) => shard?.index === index),
  );
}

/** The options with which a run puts the parts' proofs together and through the gate. */
export function mergeOptions(parts: readonly Results[], folder: string): Pick<BatchOptions, 'files' | 'kind' | 'line' | 'read' | 'merge'> {
  const [{ command, line, shard }] = parts as [Results];
  if (parts.some((part) => part.command !== command || part.line !== line || part.shard?.count !== shard?.count)) {
    throw new Problem('setting', 'These results come from different commands; merge only the shards of one.');
  }
  const hashes = new Map<string, Set<string>>();
  const known = new Map<string, Earlier>();
  const place = (path: string, { line, column }: Pick<Item, 'line' | 'column'>): string => JSON.stringify([path, line, column]);
  for (const file of parts.flatMap(({ files }) => files).filter(({ targets, problem }) => problem || targets.length > 0)) {
    const path = resolve(folder, file.path);
    if (!hashes.has(path)) hashes.set(path, new Set());
    for (const target of file.targets) {
      hashes.get(path)!.add(file.sha256);
      const key = place(path, target);
      if (known.get(key)?.outcome.verdict !== 'proved') known.set(key, { outcome: target.outcome, events: target.events ?? [] });
    }
  }
  return {
    files: [...hashes.keys()],
    kind: kindOf(command),
    line,
    async read(path) {
      const saved = await readSource(path);
      if ([...hashes.get(path)!].every((hash) => hash === sha256(saved))) return saved;
      throw new Problem('file', `${path} is not the text that the shards worked on; merge in a checkout of the same commit.`);
    },
    merge: (item) => known.get(place(item.file.path, item)),
  };
}
