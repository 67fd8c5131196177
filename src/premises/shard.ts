// One file's entries in columns. Hundreds of thousands of them fit in memory, as none of them is an object.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { KINDS, type Entry } from './entries';
import { featuresOf, hash, SECTIONS, type Features } from './features';
import { memoised } from './memo';
import { enclosing, parentOf } from './words';

export const FLAGS = {
  private: 8,
  protected: 16,
  deprecated: 32,
  unproved: 64,
  simp: 128,
  grind: 256,
  export: 512,
  mark: 1024,
  hasProof: 2048,
};
const KIND_BITS = 7;
/** Set by hand, to bound memory. */
const INFLATED_SHARDS = 300;
const DETAILS = ['statement', 'variables', 'proof', 'column', 'attributes', 'namespace', 'opens', 'target'] as const;
const decoder = new TextDecoder();

/** The part of an entry that is only decoded on demand. */
export type Detail = Pick<Entry, (typeof DETAILS)[number]>;

export interface Shard {
  /** In UTF-8, end to end. */
  names: Uint8Array;
  nameStarts: Uint32Array;
  nameHashes: Int32Array;
  /** Those that hold its names. */
  namespaces: string[];
  /** The kind's index, and `FLAGS`. */
  flags: Uint16Array;
  features: Int32Array;
  /** Where each section of each entry starts in `features`, and last where they end. */
  sections: Uint32Array;
  /** Each entry as JSON, in UTF-8. */
  details: Uint8Array;
  detailStarts: Uint32Array;
  isDeflated: boolean;
}

/** An entry made ready for a shard. */
export interface Row {
  name: string;
  encodedName: Buffer;
  flags: number;
  features: Features;
  detail: Buffer;
}

export const kindIn = (flags: number): Entry['kind'] => KINDS[flags & KIND_BITS]!;

function flagsOf({ kind, isPrivate, isProtected, attributes, proof, role }: Entry): number {
  const holds: Record<keyof typeof FLAGS, boolean> = {
    private: isPrivate,
    protected: isProtected,
    deprecated: /\bdeprecated\b/.test(attributes),
    unproved: /(?<![\w.`'])(sorry|admit)(?![\w'])/.test(proof.replace(/--.*|\/-[^]*?-\//g, '')),
    simp: /\bsimp\b/.test(attributes),
    grind: /\bgrind\b/.test(attributes),
    export: role === 'export',
    mark: role === 'mark',
    hasProof: proof !== '',
  };
  return Object.entries(FLAGS).reduce(
    (flags, [name, bit]) => (holds[name as keyof typeof FLAGS] ? flags | bit : flags),
    KINDS.indexOf(kind),
  );
}

export function rowOf(entry: Entry): Row {
  const features = featuresOf(entry.kind === 'theorem' ? entry : { ...entry, proof: '' });
  const detail = Buffer.from(JSON.stringify(DETAILS.map((key) => entry[key])));
  return { name: entry.name, encodedName: Buffer.from(entry.name), flags: flagsOf(entry), features, detail };
}

export const nameIn = ({ names, nameStarts }: Shard, index: number): string =>
  decoder.decode(names.subarray(nameStarts[index], nameStarts[index + 1]));

/** The details are most of a shard, and few of them are ever read. */
export const deflated = (shard: Shard): Shard => ({ ...shard, details: deflateRawSync(shard.details, { level: 1 }), isDeflated: true });

const inflated = memoised((shard: Shard) => inflateRawSync(shard.details), { limit: INFLATED_SHARDS });

export function detailIn(shard: Shard, index: number): Detail {
  const [details, { detailStarts }] = [shard.isDeflated ? inflated(shard) : shard.details, shard];
  const values = JSON.parse(decoder.decode(details.subarray(detailStarts[index], detailStarts[index + 1]))) as unknown[];
  return Object.fromEntries(DETAILS.map((key, at) => [key, values[at] ?? undefined])) as Detail;
}

function starts(parts: ArrayLike<unknown>[]): Uint32Array {
  const result = new Uint32Array(parts.length + 1);
  for (const [index, { length }] of parts.entries()) result[index + 1] = result[index]! + length;
  return result;
}

export function pack(rows: Row[]): Shard {
  const parts = rows.flatMap((row) => SECTIONS.map((section) => row.features[section]));
  const sections = starts(parts);
  const features = new Int32Array(sections.at(-1)!);
  for (const [index, part] of parts.entries()) features.set(part, sections[index]);
  const details = rows.map(({ detail }) => detail);
  const names = rows.map(({ encodedName }) => encodedName);
  return {
    names: Buffer.concat(names),
    nameStarts: starts(names),
    nameHashes: Int32Array.from(rows, ({ name }) => hash(name)),
    namespaces: [...new Set([...new Set(rows.map(({ name }) => parentOf(name)))].flatMap(enclosing))],
    flags: Uint16Array.from(rows, ({ flags }) => flags),
    features,
    sections,
    details: Buffer.concat(details),
    detailStarts: starts(details),
    isDeflated: false,
  };
}
