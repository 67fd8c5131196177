// Keeps indexed modules in the user's cache folder, one file each. Writes are atomic and reads are checksummed, so processes can share it.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import envPaths from 'env-paths';
import writeFileAtomic from 'write-file-atomic';

/** Set by hand: a file that is removed too soon only has to be indexed again. */
const UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
const CHECKSUM_BYTES = 4;

const folder = join(envPaths('lean-ratchet', { suffix: '' }).cache, 'library');

const fileFor = (key: string): string => join(folder, createHash('sha256').update(key).digest('hex').slice(0, 32));

/** Nothing that goes wrong with a source or the cache is worth more than the entries that it costs. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function fetchStored(key: string): Buffer | undefined {
  const bytes = attempt(() => readFileSync(fileFor(key)));
  if (!bytes || bytes.length < CHECKSUM_BYTES) return undefined;
  const payload = bytes.subarray(0, -CHECKSUM_BYTES);
  return crc32(payload) === bytes.readUInt32LE(payload.length) ? payload : undefined;
}

/** Removes what old toolchains and deleted projects have left. */
async function removeUnused(): Promise<void> {
  for (const name of await readdir(folder)) {
    const { atimeMs, mtimeMs } = await stat(join(folder, name));
    if (Date.now() - Math.max(atimeMs, mtimeMs) > UNUSED_MS) await rm(join(folder, name), { force: true });
  }
}

let cleaning: Promise<void> | undefined;

export function store(key: string, payload: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(payload));
  const isNew = !existsSync(fileFor(key));
  attempt(() => {
    mkdirSync(folder, { recursive: true });
    writeFileAtomic.sync(fileFor(key), Buffer.concat([payload, checksum]), { fsync: false });
  });
  if (isNew) cleaning ??= removeUnused().catch(() => undefined);
}
