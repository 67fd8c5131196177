// Shards joined into one numbered list of entries, with an inverted index from features to entries.
import TinyQueue from 'tinyqueue';
import { hash, lastPartFeature, SECTIONS, type Features } from './features';
import { memoised } from './memo';
import type { Imported, Pause } from './modules';
import { detailIn, FLAGS, nameIn, type Detail } from './shard';
import { lastPart } from './words';

const CITES = SECTIONS.indexOf('cites');
/** The sections before this one share a vocabulary, so a feature may repeat among them. */
const NAME = SECTIONS.indexOf('name');
/** Set by hand, to bound memory. */
const REMEMBERED_ENDINGS = 20_000;
const UNNAMED = hash('');
/** A feature this common, such as `=`, costs a search much and tells it little. Set by hand. */
const MAX_POSTINGS = 20_000;

export class Corpus {
  readonly flags: Uint16Array;
  /** The entries of `export` commands, by the name that they add. */
  readonly exports = new Map<string, number[]>();
  readonly marks: number[] = [];
  readonly namespaces = new Set<string>();
  /** The declarations in scope, in a hash table with linear probing. A slot holds an id plus one, or 0. */
  private readonly slots: Uint32Array;
  private readonly nameHashes: Int32Array;
  private readonly partOf: Uint32Array;
  private readonly firstIds: number[] = [];
  /** Features are counted in buckets. Two that share one only add a few candidates, which are then scored exactly. */
  private readonly mask: number;
  private readonly counts: Uint32Array;
  private readonly starts: Uint32Array;
  private postings = new Uint32Array();
  private readonly norms: Float32Array;

  readonly name = memoised((id: number): string => nameIn(this.parts[this.partOf[id]!]!.shard, id - this.firstIds[this.partOf[id]!]!));

  /** Thousands of names end in `symm` or `mk`. */
  private readonly namesakes = memoised(
    (last: string): number[] => [...this.having(lastPartFeature(last))].filter((id) => lastPart(this.name(id)) === last),
    { limit: REMEMBERED_ENDINGS },
  );

  private constructor(readonly parts: readonly Imported[]) {
    const size = parts.reduce((sum, { shard }) => sum + shard.flags.length, 0);
    this.flags = new Uint16Array(size);
    this.slots = new Uint32Array(2 ** Math.ceil(Math.log2(2 * size + 1)));
    this.nameHashes = new Int32Array(size);
    this.partOf = new Uint32Array(size);
    this.norms = new Float32Array(size);
    this.mask = 2 ** Math.min(22, Math.max(16, Math.ceil(Math.log2(size + 1)) + 5)) - 1;
    this.counts = new Uint32Array(this.mask + 1);
    this.starts = new Uint32Array(this.mask + 2);
  }

  static async of(parts: readonly Imported[], pause: Pause): Promise<Corpus> {
    const corpus = new Corpus(parts);
    const { counts, starts, norms } = corpus;
    for (const part of parts.keys()) {
      corpus.addNames(part);
      corpus.eachFeature(part, (_, bucket, isCitation) => {
        counts[bucket]!++;
        if (!isCitation) starts[bucket]!++;
      });
      await pause();
    }
    for (let bucket = 1; bucket < starts.length; bucket++) starts[bucket]! += starts[bucket - 1]!;
    const sizeZeros = Math.clz32(corpus.size);
    const postings = (corpus.postings = new Uint32Array(starts.at(-1)!));
    for (const part of parts.keys()) {
      corpus.eachFeature(part, (id, bucket, isCitation) => {
        if (isCitation) return;
        postings[--starts[bucket]!] = id;
        // Leading zeros give the logarithm near enough, and far faster.
        norms[id]! += Math.max(Math.clz32(counts[bucket]!) - sizeZeros, 0.5) * Math.LN2;
      });
      await pause();
    }
    return corpus;
  }

  get size(): number {
    return this.flags.length;
  }

  private isHidden(id: number): boolean {
    return (this.flags[id]! & FLAGS.private) > 0 && !this.parts[this.partOf[id]!]!.all;
  }

  private addNames(part: number): void {
    const { shard } = this.parts[part]!;
    const first = part ? this.firstIds[part - 1]! + this.parts[part - 1]!.shard.flags.length : 0;
    this.firstIds.push(first);
    this.flags.set(shard.flags, first);
    this.nameHashes.set(shard.nameHashes, first);
    this.partOf.fill(part, first, first + shard.flags.length);
    for (const namespace of shard.namespaces) this.namespaces.add(namespace);
    for (let id = first; id < first + shard.flags.length; id++) {
      if (this.isHidden(id) || this.nameHashes[id] === UNNAMED) continue;
      if (this.flags[id]! & FLAGS.mark) this.marks.push(id);
      else if (this.flags[id]! & FLAGS.export) this.exports.set(this.name(id), [...(this.exports.get(this.name(id)) ?? []), id]);
      else this.slots[this.slotOf(this.nameHashes[id]!, () => this.name(id))] = id + 1;
    }
  }

  /** The slot that holds a name, or the empty one where it would go. */
  private slotOf(nameHash: number, name: () => string): number {
    const { slots, nameHashes } = this;
    let slot = nameHash & (slots.length - 1);
    while (slots[slot] && !(nameHashes[slots[slot]! - 1] === nameHash && this.name(slots[slot]! - 1) === name()))
      slot = (slot + 1) & (slots.length - 1);
    return slot;
  }

  find(name: string): number | undefined {
    const held = this.slots[this.slotOf(hash(name), () => name)]!;
    return held ? held - 1 : undefined;
  }

  /** Visits each distinct feature of each declaration in scope. */
  private eachFeature(part: number, visit: (id: number, bucket: number, isCitation: boolean) => void): void {
    const { features, sections, flags } = this.parts[part]!.shard;
    for (let index = 0; index < flags.length; index++) {
      const id = this.firstIds[part]! + index;
      if (this.isHidden(id) || flags[index]! & (FLAGS.export | FLAGS.mark)) continue;
      const base = index * SECTIONS.length;
      const [first, sharedEnd, citations] = [sections[base]!, sections[base + NAME]!, sections[base + CITES]!];
      for (let at = first; at < sections[base + SECTIONS.length]!; at++) {
        const feature = features[at]!;
        if (at >= sharedEnd || features.indexOf(feature, first) === at) visit(id, feature & this.mask, at >= citations);
      }
    }
  }

  /** The declarations whose names have this last part. */
  endingIn(last: string): number[] {
    return this.count(lastPartFeature(last)) ? this.namesakes(last) : [];
  }

  /** How many entries have a feature. */
  count(feature: number): number {
    return this.counts[feature & this.mask]!;
  }

  /** The entries that have a feature, and perhaps a few more. */
  private having(feature: number): Uint32Array {
    return this.postings.subarray(this.starts[feature & this.mask], this.starts[(feature & this.mask) + 1]);
  }

  /** The accepted entries that share most weight with the query, for their size. */
  search(query: ReadonlyMap<number, number>, limit: number, accepts: (flags: number) => boolean): number[] {
    const scores = new Float32Array(this.size);
    let total = 0;
    for (const [feature, weight] of query) {
      total += weight;
      const ids = this.having(feature);
      if (ids.length > MAX_POSTINGS) continue;
      for (let at = 0; at < ids.length; at++) scores[ids[at]!]! += weight;
    }
    const best = new TinyQueue<number>([], (a, b) => scores[a]! - scores[b]!);
    for (let id = 0, floor = 0; id < scores.length; id++) {
      if (scores[id] === 0 || (scores[id]! /= this.norms[id]! + total / 2) <= floor || !accepts(this.flags[id]!)) continue;
      best.push(id);
      if (best.length > limit) floor = scores[best.pop()!]!;
    }
    return best.data;
  }

  module(id: number): string {
    return this.parts[this.partOf[id]!]!.module;
  }

  features(id: number): Features {
    const part = this.partOf[id]!;
    const { features, sections } = this.parts[part]!.shard;
    const base = (id - this.firstIds[part]!) * SECTIONS.length;
    const result = {} as Features;
    for (const [at, section] of SECTIONS.entries()) {
      const list: number[] = (result[section] = []);
      for (let index = sections[base + at]!; index < sections[base + at + 1]!; index++) list.push(features[index]!);
    }
    return result;
  }

  detail(id: number): Detail {
    const part = this.partOf[id]!;
    return detailIn(this.parts[part]!.shard, id - this.firstIds[part]!);
  }
}
