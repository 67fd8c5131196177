// Runs the library on the drawn theorems. This takes most of the time, so the result can be kept on disk.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import writeFileAtomic from 'write-file-atomic';
import { digest } from '../../src/engine/journal';
import type { Toolchain } from '../../src/lean/toolchain';
import { examplesFrom, TABLES, type Table } from './examples';
import { figuresFor, type Figures } from './figures';
import type { Example } from './regression';
import { theoremsIn, type DrawnFile, type Theorem } from './sample';

export interface Observation {
  file: DrawnFile;
  examples: Record<Table, Example[]>;
  figures: Figures;
}

/** The code that decides what is observed, from the package's root. */
const CODE = ['src/premises', 'src/syntax', 'scripts/fit-weights'];

export async function forEachTheorem<T>(
  toolchain: Toolchain,
  files: DrawnFile[],
  look: (theorem: Theorem, file: DrawnFile) => T,
): Promise<T[]> {
  const results: T[] = [];
  for (const file of files) for await (const theorem of theoremsIn(toolchain, file)) results.push(look(theorem, file));
  return results;
}

export async function observe(toolchain: Toolchain, files: DrawnFile[], cacheFolder?: string): Promise<Observation[]> {
  const collect = (): Promise<Observation[]> =>
    forEachTheorem(toolchain, files, (theorem, file) => ({
      file,
      examples: examplesFrom(theorem),
      figures: file.isHeldOut ? figuresFor(theorem) : {},
    }));
  if (!cacheFolder) return collect();
  const code = CODE.flatMap((folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8')));
  const path = join(cacheFolder, digest(toolchain.version, files, TABLES, code));
  if (existsSync(path)) return deserialize(readFileSync(path)) as Observation[];
  mkdirSync(cacheFolder, { recursive: true });
  const observations = await collect();
  await writeFileAtomic(path, serialize(observations));
  return observations;
}
