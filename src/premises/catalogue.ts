// All that is declared above one place in a file: the imports' entries, then the file's own, numbered in that order.
import type { Corpus } from './corpus';
import type { Entry } from './entries';
import { citationFeatures, type Features } from './features';
import { memoised } from './memo';
import { FLAGS, kindIn, type Detail } from './shard';
import { enclosing, lastPart } from './words';

export class Catalogue {
  readonly size: number;
  /** What `attribute [deprecated]` commands said, by the entry that they marked. */
  private readonly marked = new Map<number, Detail>();

  readonly features = memoised((id: number): Features =>
    this.isOwn(id) ? this.own.features(id - this.imported.size) : this.imported.features(id),
  );

  readonly detail = memoised((id: number): Detail =>
    this.isOwn(id) ? this.own.detail(id - this.imported.size) : this.imported.detail(id),
  );

  /** How much it tells that an entry has this feature: its inverse document frequency. The 20, set by hand, keeps it above 0 in a tiny file. */
  readonly rarity = memoised((feature: number): number =>
    Math.log((this.size + 20) / (this.imported.count(feature) + this.own.count(feature) + 1)),
  );

  /** How many proofs seem to cite the entry: anywhere, and in this file under any namespace. */
  readonly citations = memoised((id: number): { all: number; own: number } => {
    const [loose, exact] = citationFeatures(this.name(id));
    return { all: this.imported.count(exact) + this.own.count(exact), own: this.own.count(loose) };
  });

  constructor(
    private readonly imported: Corpus,
    private readonly own: Corpus,
  ) {
    this.size = imported.size + own.size;
    for (const mark of this.both((corpus) => corpus.marks)) {
      const detail = this.detail(mark);
      const id = this.findFrom(detail.namespace, detail.target!);
      if (id !== undefined) this.marked.set(id, detail);
    }
  }

  private both(ids: (corpus: Corpus) => number[]): number[] {
    return ids(this.imported).concat(ids(this.own).map((id) => id + this.imported.size));
  }

  /** Whether the entry is the file's own. */
  isOwn(id: number): boolean {
    return id >= this.imported.size;
  }

  name(id: number): string {
    return this.isOwn(id) ? this.own.name(id - this.imported.size) : this.imported.name(id);
  }

  flags(id: number): number {
    return (
      (this.isOwn(id) ? this.own.flags[id - this.imported.size]! : this.imported.flags[id]!) | (this.marked.has(id) ? FLAGS.deprecated : 0)
    );
  }

  is(id: number, flag: keyof typeof FLAGS): boolean {
    return (this.flags(id) & FLAGS[flag]) > 0;
  }

  kind(id: number): Entry['kind'] {
    return kindIn(this.flags(id));
  }

  module(id: number): string {
    return this.isOwn(id) ? '' : this.imported.module(id);
  }

  /** The entry whose attributes say why this one is deprecated. */
  deprecation(id: number): Detail {
    return this.marked.get(id) ?? this.detail(id);
  }

  find(name: string): number | undefined {
    const own = this.own.find(name);
    return own === undefined ? this.imported.find(name) : own + this.imported.size;
  }

  /** Looks for a name in a namespace and in those around it. */
  findFrom(namespace: string, name: string): number | undefined {
    return [...enclosing(namespace).map((outer) => `${outer}.${name}`), name].map((full) => this.find(full)).find((id) => id !== undefined);
  }

  /** The declarations that `export` commands have given this name. */
  exported(name: string): number[] {
    if (!this.imported.exports.has(name) && !this.own.exports.has(name)) return [];
    return this.both((corpus) => corpus.exports.get(name) ?? []).flatMap(
      (id) => this.findFrom(this.detail(id).namespace, this.detail(id).target!) ?? [],
    );
  }

  isNamespace(name: string): boolean {
    return this.imported.namespaces.has(name) || this.own.namespaces.has(name);
  }

  /** The declarations whose names end in the same part as this one. */
  namesakes(name: string): number[] {
    return this.both((corpus) => corpus.endingIn(lastPart(name)));
  }

  /** The summed rarity of the features, or of those for which `holds`. */
  mass(features: Iterable<number>, holds?: (feature: number) => boolean): number {
    let mass = 0;
    for (const feature of features) if (!holds || holds(feature)) mass += this.rarity(feature);
    return mass;
  }

  /** Candidates for exact scoring: up to `limit` from the imports and half as many from the file. */
  search(query: ReadonlyMap<number, number>, limit: number, accepts: (flags: number) => boolean): number[] {
    return this.both((corpus) => corpus.search(query, corpus === this.own ? limit / 2 : limit, accepts));
  }

  /** The file's last entries. */
  latest(count: number): number[] {
    const length = Math.min(count, this.own.size);
    return Array.from({ length }, (_, index) => this.size - 1 - index).filter((id) => this.find(this.name(id)) === id);
  }
}
