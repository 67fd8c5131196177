// Makes values of a sort: all the small ones in order, larger ones at random, and simpler ones than a given value.
import { uniformBigInt } from 'pure-rand/distribution/uniformBigInt';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { once } from '../../../premises/memo';
import { reachable, subvalues, type Constructor, type DataSort, type NumberSort, type Sort } from './sort';
import type { Value, Values } from './values';

/** Numbers and character codes that the code under test names. A fault often lies next to one. */
export type Literals = Record<NumberSort['literals'], bigint[]> & { strings: bigint[][] };

/** How large a random value may be. */
export interface Scale {
  /** The constructors that hold their own type, such as the cells of a list. */
  nodes: number;
  numbers: number;
  /** Also use literals and the ends of bounded ranges, which may be slow to compute with. */
  isWild?: boolean;
}

const MOST_OF_A_SIZE = 20_000;
/** No value that is worth enumerating is larger. */
const LARGEST_SIZE = 64;
const USUAL_CHARACTERS = [...' A0Zz9\n_,'].map((letter) => BigInt(letter.charCodeAt(0)));

const holds = (outer: Sort, inner: Sort): boolean => reachable(outer).has(inner);

export class Generator {
  private readonly bySize = new Map<Sort, Value[][]>();
  private readonly source = xoroshiro128plus(1);

  constructor(
    readonly values: Values,
    private readonly literals: Literals,
  ) {}

  /** From 0, and less than the count. */
  below(count: number): number {
    return uniformInt(this.source, 0, count - 1);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  private ofSize(sort: Sort, size: number): Value[] {
    if (sort.kind === 'number') return size < (sort.bound ?? Infinity) ? [this.values.make(size)] : [];
    const sizes = this.bySize.get(sort) ?? this.bySize.set(sort, []).get(sort)!;
    if (sizes[size]) return sizes[size];
    // A type with no values may hold itself at no cost.
    sizes[size] = [];
    if (sort.kind === 'wrapper') return (sizes[size] = this.ofSize(sort.inner, size).filter((value) => sort.accepts?.(value) ?? true));
    const free = sort.constructors.length === 1 ? 0 : sort.constructors.findIndex(({ parts }) => parts.length === 0);
    return (sizes[size] = sort.constructors.flatMap(({ parts }, tag) => {
      const found: Value[] = [];
      for (const tuple of this.tuplesOfSize(parts, size - Number(tag !== free)))
        if (found.push(this.values.make(tag, tuple)) >= MOST_OF_A_SIZE / sort.constructors.length) break;
      return found;
    }));
  }

  private *tuplesOfSize([first, ...others]: readonly Sort[], size: number): Iterable<Value[]> {
    if (!first) return yield* size === 0 ? [[]] : [];
    for (let own = others.length ? 0 : Math.max(size, 0); own <= size; own++) {
      const heads = this.ofSize(first, own);
      if (heads.length > 0) for (const rest of this.tuplesOfSize(others, size - own)) for (const head of heads) yield [head, ...rest];
    }
  }

  /** Every choice of values, the smaller ones first. */
  *inOrder(sorts: readonly Sort[]): IterableIterator<Value[]> {
    for (let size = 0; size <= LARGEST_SIZE; size++) yield* this.tuplesOfSize(sorts, size);
  }

  smallest(sort: Sort, count: number): Value[] {
    const found: Value[] = [];
    for (const [value] of this.inOrder([sort])) if (found.push(value!) === count) break;
    return found;
  }

  /** The sort must have a value. */
  random(sort: Sort, scale: Scale, nodes = this.below(scale.nodes + 1)): Value {
    if (sort.kind === 'number') return this.values.make(this.number(sort, scale));
    if (sort.kind === 'data') return this.data(sort, scale, nodes);
    const inner = sort.inner;
    if (scale.isWild && sort.type === 'String' && this.literals.strings.length > 0 && this.below(2)) {
      const character = (inner as DataSort).constructors[1]!.parts[0] as NumberSort;
      return this.values.list(this.pick(this.literals.strings).map((code) => this.values.make(character.standingFor(code) ?? 0)));
    }
    const value = this.random(inner, scale, sort.domain ? Math.min(nodes, 3) : nodes);
    return (sort.accepts?.(value) ?? true) ? value : this.random(sort, scale, nodes);
  }

  private number(sort: NumberSort, { numbers, isWild }: Scale): bigint {
    const { bound } = sort;
    const named =
      sort.literals === 'characters'
        ? [...USUAL_CHARACTERS, ...(isWild ? this.literals.characters : [])]
        : isWild
          ? this.literals.numbers
          : [];
    const choice = this.below(6);
    if (choice === 0 && named.length > 0) return sort.standingFor(this.pick(named) + BigInt(this.pick([0, 0, 1, -1]))) ?? 0n;
    if (bound && choice === 1 && (isWild || bound <= 256n)) return this.pick([bound - 1n, bound / 2n, (bound - 1n) / 2n]);
    if (bound && choice === 2 && (isWild || bound <= 256n)) return uniformBigInt(this.source, 0n, bound - 1n);
    // Where a sort has negative numbers, they are every other one.
    const most = sort.literals === 'numbers' ? (sort.standingFor(BigInt(numbers)) ?? bound! - 1n) : BigInt(Math.min(numbers, 25));
    return uniformBigInt(this.source, 0n, most);
  }

  private readonly choices = once((sort: Sort & DataSort): Record<'inhabited' | 'recursive' | 'leaves', Constructor[]> => {
    const inhabited = sort.constructors.filter(({ parts }) => parts.every((part) => this.smallest(part, 1).length > 0));
    const recursive = inhabited.filter(({ parts }) => parts.some((part) => holds(part, sort)));
    return { inhabited, recursive, leaves: inhabited.filter((each) => !recursive.includes(each)) };
  });

  private data(sort: Sort & DataSort, scale: Scale, nodes: number): Value {
    const { inhabited, recursive, leaves } = this.choices(sort);
    const fitting = nodes > 0 ? recursive : leaves;
    if (fitting.length === 0 && nodes === 0) return this.smallest(sort, 1)[0]!;
    const chosen = this.pick(fitting.length ? fitting : inhabited);
    let [left, takers] = [Math.max(nodes - 1, 0), chosen.parts.filter((part) => holds(part, sort)).length];
    const element = recursive.includes(chosen) ? { ...scale, nodes: Math.min(scale.nodes >> 1, 3) } : scale;
    const parts = chosen.parts.map((part) => {
      if (!holds(part, sort)) return this.random(part, element);
      const share = --takers === 0 ? left : this.below(left + 1);
      left -= share;
      return this.random(part, scale, share);
    });
    return this.values.make(sort.constructors.indexOf(chosen), parts);
  }

  /** The value with one part replaced or grown. From values that meet the hypotheses, this finds others that do. */
  mutate(value: Value, sort: Sort, scale: Scale): Value {
    if (sort.kind !== 'data') return this.random(sort, scale);
    const { parts } = sort.constructors[Number(value.tag)]!;
    if (parts.length > 0 && this.below(4) > 0) {
      const at = this.below(parts.length);
      return this.values.make(value.tag, value.parts.with(at, this.mutate(value.parts[at]!, parts[at]!, scale)));
    }
    const around = this.random(sort, scale, 1);
    const places = sort.constructors[Number(around.tag)]!.parts.flatMap((part, index) => (part === sort ? index : []));
    return places.length ? this.values.make(around.tag, around.parts.with(this.pick(places), value)) : around;
  }

  /** Values that are one step simpler. */
  shrink(value: Value, sort: Sort): Value[] {
    if (sort.kind === 'wrapper') return this.shrink(value, sort.inner).filter((each) => sort.accepts?.(each) ?? true);
    if (sort.kind === 'number') {
      const { tag } = value;
      const smaller = [0n, 1n, 2n, tag / 2n, tag - (tag / 8n) * 2n, tag - (tag / 32n) * 2n, tag - 2n, tag - 1n];
      return [...new Set(smaller)]
        .filter((each) => (each >= 0n && each < tag && sort.literals !== 'characters' ? true : each === 0n && tag > 0n))
        .map((each) => this.values.make(each));
    }
    const { parts } = sort.constructors[Number(value.tag)]!;
    const within = subvalues(value, sort).flatMap(([each, of]) => (of === sort ? each : []));
    const withOnePart = value.parts.flatMap((part, at) =>
      this.shrink(part, parts[at]!).map((each) => this.values.make(value.tag, value.parts.with(at, each))),
    );
    return [...new Set([...this.smallest(sort, 2), ...within.slice(1, 4), ...withOnePart])].filter(({ size }) => size < value.size);
  }
}
