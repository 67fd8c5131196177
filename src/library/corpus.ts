// Shards joined into one numbered list of entries, with an inverted index from features to entries.
import TinyQueue from 'tinyqueue';
import { SECTIONS, type Features } from './features';
import type { Imported, Pause } from './modules';
import { detailIn, FLAGS, type Detail } from './shard';

const CITES = SECTIONS.indexOf('cites');
/** A feature this common, such as `=`, costs a search much and tells it little. */
const MAX_POSTINGS = 20_000;

export class Corpus {
  readonly names: string[] = [];
  readonly flags: Uint16Array;
  /** The declarations in scope. */
  readonly ids = new Map<string, number>();
  /** The entries of `export` commands, by the name that they add. */
  readonly exports = new Map<string, number[]>();
  readonly marks: number[] = [];
  readonly namespaces = new Set<string>();
  private readonly partOf: Uint32Array;
  private readonly firstIds: number[] = [];
  /** Features are counted in buckets. Two that share one only add a few candidates, which are then scored exactly. */
  private readonly mask: number;
  private readonly counts: Uint32Array;
  private readonly starts: Uint32Array;
  private postings = new Uint32Array();
  private readonly norms: Float32Array;

  private constructor(readonly parts: readonly Imported[]) {
    const size = parts.reduce((sum, { shard }) => sum + shard.flags.length, 0);
    this.flags = new Uint16Array(size);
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
    this.firstIds.push(this.names.length);
    this.flags.set(shard.flags, this.names.length);
    for (const name of shard.flags.length ? shard.names.split('\n') : []) {
      const id = this.names.push(name) - 1;
      this.partOf[id] = part;
      if (this.isHidden(id) || !name) continue;
      if (this.flags[id]! & FLAGS.mark) this.marks.push(id);
      else if (this.flags[id]! & FLAGS.export) this.exports.set(name, [...(this.exports.get(name) ?? []), id]);
      else this.ids.set(name, id);
      for (let end = name.lastIndexOf('.'); end > 0 && !this.namespaces.has(name.slice(0, end)); end = name.lastIndexOf('.', end - 1)) this.namespaces.add(name.slice(0, end));
    }
  }

  /** Visits each distinct feature of each declaration in scope. */
  private eachFeature(part: number, visit: (id: number, bucket: number, isCitation: boolean) => void): void {
    const { features, sections, flags } = this.parts[part]!.shard;
    for (let index = 0; index < flags.length; index++) {
      const id = this.firstIds[part]! + index;
      if (this.isHidden(id) || flags[index]! & (FLAGS.export | FLAGS.mark)) continue;
      const base = index * SECTIONS.length;
      const [first, sharedEnd, citations] = [sections[base]!, sections[base + SECTIONS.indexOf('name')]!, sections[base + CITES]!];
      for (let at = first; at < sections[base + SECTIONS.length]!; at++) {
        const feature = features[at]!;
        if (at >= sharedEnd || features.indexOf(feature, first) === at) visit(id, feature & this.mask, at >= citations);
      }
    }
  }

  /** How many entries have a feature. */
  count(feature: number): number {
    return this.counts[feature & this.mask]!;
  }

  /** The entries that have a feature, and perhaps a few more. */
  having(feature: number): Uint32Array {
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
