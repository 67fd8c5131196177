// Finds a small term that has given values on some tests, by building all terms from the smallest up and keeping one of each behaviour.
import { setImmediate } from 'node:timers/promises';
import type { Term } from '../../terms/term';
import { keyOf as valuesKey, type Value } from '../refute/data/values';
import type { Operation } from './operations';
import { keyOf } from './theory';

/** A term with its value on each test. */
export interface Sample {
  term: Term;
  type: Term;
  values: Value[];
  /** A bit for each variable in it that may be used only once. */
  uses: number;
  /** The project's function at its head. */
  head?: string;
}

export interface Synthesis {
  leaves: Sample[];
  operations: Operation[];
  wanted: Pick<Sample, 'type' | 'values'>;
  /** Whether the operation may be applied to these. */
  allows(operation: Operation, args: Sample[]): boolean;
  signal: AbortSignal;
}

const MOST_OPERATIONS = 3;
const MOST_OF_A_SIZE = 1200;
/** Each call of one of the project's functions goes to Lean, and may be slow on a large number. */
const OWN = { mostTerms: 250, largest: 30 };

/** Every way to choose arguments that have this many operations among them. */
function* argumentsFor(pools: Sample[][][], size: number, isShared: boolean, used = 0): Iterable<Sample[]> {
  const [first, ...others] = pools;
  if (!first) return yield* size === 0 ? [[]] : [];
  for (let own = size; own >= (others.length ? 0 : size); own--)
    for (const sample of first[own] ?? [])
      if (isShared || !(sample.uses & used))
        for (const rest of argumentsFor(others, size - own, isShared, used | sample.uses)) yield [sample, ...rest];
}

export async function synthesise({ leaves, operations, wanted, allows, signal }: Synthesis): Promise<Term | undefined> {
  const pools = new Map<string, Sample[][]>();
  const poolOf = (type: Term): Sample[][] => pools.get(keyOf(type)) ?? pools.set(keyOf(type), []).get(keyOf(type))!;
  const behaviours = new Map<Sample[][], Set<string>>();
  const goal = poolOf(wanted.type);
  /** Whether it is the term that is wanted. */
  function keep(pool: Sample[][], size: number, values: (Value | undefined)[], make: () => Omit<Sample, 'values'>): Sample | undefined {
    if (values.includes(undefined)) return undefined;
    if (pool === goal && values.every((value, index) => value === wanted.values[index])) return { ...make(), values: values as Value[] };
    const seen = behaviours.get(pool) ?? behaviours.set(pool, new Set()).get(pool)!;
    const behaviour = valuesKey(values as Value[]);
    if (!seen.has(behaviour) && (pool[size] ??= []).length < MOST_OF_A_SIZE) pool[size].push({ ...make(), values: values as Value[] });
    seen.add(behaviour);
    return undefined;
  }
  for (const leaf of leaves) if (keep(poolOf(leaf.type), 0, leaf.values, () => leaf)) return leaf.term;
  for (let size = 0; size <= MOST_OPERATIONS; size++) {
    const asked: Promise<Sample | undefined>[] = [];
    for (const operation of operations) {
      const { name, parameters, result, run, isConnective = false } = operation;
      const pool = poolOf(result);
      const isLast = size === MOST_OPERATIONS;
      if ((parameters.length === 0) !== (size === 0) || (isLast && pool !== goal)) continue;
      await setImmediate();
      signal.throwIfAborted();
      let count = 0;
      for (const args of size ? argumentsFor(parameters.map(poolOf), size - 1, isConnective) : [[]]) {
        if (!allows(operation, args)) continue;
        const make = (): Omit<Sample, 'values'> => ({
          term: operation.build(...args.map(({ term }) => term)),
          type: result,
          uses: args.reduce((all, { uses }) => all | uses, 0),
          head: name,
        });
        const on = (test: number): ReturnType<Operation['run']> => run(...args.map(({ values }) => values[test]!));
        if (name) {
          if (args.some(({ values }) => values.some(({ peak }) => peak > OWN.largest))) continue;
          if (++count > OWN.mostTerms) break;
          const level = size;
          asked.push(Promise.all(wanted.values.map(async (_, test) => on(test))).then((values) => keep(pool, level, values, make)));
        } else if (!isLast || wanted.values.every((value, test) => on(test) === value)) {
          const found = keep(
            pool,
            size,
            wanted.values.map((_, test) => on(test) as Value | undefined),
            make,
          );
          if (found) return (await Promise.all(asked), found.term);
        }
      }
    }
    const found = (await Promise.all(asked)).find(Boolean);
    if (found) return found.term;
  }
  return undefined;
}
