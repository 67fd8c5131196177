// Refines the library's ranking of premises with an embedding model.
import { LRUCache } from 'lru-cache';
import type { Model } from './model';
import { clip } from './tokens';

/** Small embedding models read 256 to 512 tokens, and some servers refuse more. */
const USUAL_TOKENS = 240;
const MOST_REMEMBERED = 20_000;
/** Reciprocal rank fusion: the smaller this is, the more the first few places of either ranking count. */
const DAMPING = 10;

function cosine(a: Float32Array, b: Float32Array): number {
  const dot = (x: Float32Array, y: Float32Array): number => x.reduce((sum, value, index) => sum + value * (y[index] ?? 0), 0);
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}

export class Reranker {
  private readonly vectors = new LRUCache<string, Float32Array>({ max: MOST_REMEMBERED });

  constructor(readonly model: Model) {}

  /** `items` come best first. Their order is fused with that of their likeness to the goal. */
  async rerank<Item>(goal: string, items: readonly Item[], textOf: (item: Item) => string, signal: AbortSignal): Promise<Item[]> {
    const texts = [goal, ...items.map(textOf)].map((text) => clip(text, this.model.endpoint.window ?? USUAL_TOKENS));
    const known = new Map(texts.map((text) => [text, this.vectors.get(text)]));
    const missing = [...known.keys()].filter((text) => !known.get(text));
    for (const [index, numbers] of (await this.model.embed(missing, signal)).entries()) {
      const vector = Float32Array.from(numbers);
      known.set(missing[index]!, vector);
      this.vectors.set(missing[index]!, vector);
    }
    const [query, ...vectors] = texts.map((text) => known.get(text)!);
    return items
      .map((item, rank) => ({ item, rank, likeness: cosine(query!, vectors[rank]!) }))
      .sort((a, b) => b.likeness - a.likeness)
      .map(({ item, rank }, place) => ({ item, score: 1 / (DAMPING + rank) + 1 / (DAMPING + place) }))
      .sort((a, b) => b.score - a.score)
      .map(({ item }) => item);
  }
}
