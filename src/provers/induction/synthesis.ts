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

/** The terms so far, by type and by size. */
class Pools {
  private readonly byType = new Map<string, { bySize: Sample[][]; behaviours: Set<string> }>();

  of(type: Term): { bySize: Sample[][]; behaviours: Set<string> } {
    const key = keyOf(type);
    return this.byType.get(key) ?? this.byType.set(key, { bySize: [], behaviours: new Set() }).get(key)!;
  }
}

/** An operation on some terms, which is only written out if it is kept. */
interface Call {
  operation: Operation;
  args: Sample[];
}

const valueOn = ({ operation, args }: Call, test: number): ReturnType<Operation['run']> =>
  operation.run(...args.map(({ values }) => values[test]!));
const termOf = ({ operation, args }: Call): Term => operation.build(...args.map(({ term }) => term));

export async function synthesise({ leaves, operations, wanted, allows, signal }: Synthesis): Promise<Term | undefined> {
  const pools = new Pools();
  const isWanted = (type: Term, valueAt: (test: number) => unknown): boolean =>
    wanted.values.every((value, test) => valueAt(test) === value) && keyOf(type) === keyOf(wanted.type);
  function keep(
    { bySize, behaviours }: ReturnType<Pools['of']>,
    size: number,
    values: (Value | undefined)[],
    make: () => Omit<Sample, 'values'>,
  ): void {
    const behaviour = values.includes(undefined) ? undefined : valuesKey(values as Value[]);
    if (behaviour === undefined || behaviours.has(behaviour) || (bySize[size] ??= []).length >= MOST_OF_A_SIZE) return;
    behaviours.add(behaviour);
    bySize[size].push({ ...make(), values: values as Value[] });
  }
  const sampleOf = (call: Call) => (): Omit<Sample, 'values'> => ({
    term: termOf(call),
    type: call.operation.result,
    uses: call.args.reduce((all, { uses }) => all | uses, 0),
  });
  function* callsOf(operation: Operation, size: number): Iterable<Call> {
    const choices = argumentsFor(
      operation.parameters.map((type) => pools.of(type).bySize),
      size - 1,
      operation.isConnective ?? false,
    );
    for (const args of size > 0 ? choices : [[]]) if (allows(operation, args)) yield { operation, args };
  }
  for (const leaf of leaves) {
    if (isWanted(leaf.type, (test) => leaf.values[test])) return leaf.term;
    keep(pools.of(leaf.type), 0, leaf.values, () => leaf);
  }
  for (let size = 0; size <= MOST_OPERATIONS; size++) {
    const isLast = size === MOST_OPERATIONS;
    const usable = operations.filter(
      ({ parameters, result }) => (parameters.length === 0) === (size === 0) && (!isLast || keyOf(result) === keyOf(wanted.type)),
    );
    for (const operation of usable.filter(({ name }) => !name)) {
      await setImmediate();
      signal.throwIfAborted();
      const pool = pools.of(operation.result);
      for (const call of callsOf(operation, size)) {
        if (isWanted(operation.result, (test) => valueOn(call, test))) return termOf(call);
        if (!isLast)
          keep(
            pool,
            size,
            wanted.values.map((_, test) => valueOn(call, test) as Value | undefined),
            sampleOf(call),
          );
      }
    }
    const own = usable
      .filter(({ name }) => name)
      .flatMap((operation) => {
        const calls: Call[] = [];
        for (const call of callsOf(operation, size))
          if (call.args.every(({ values }) => values.every(({ peak }) => peak <= OWN.largest)) && calls.push(call) === OWN.mostTerms) break;
        return calls;
      });
    const results = await Promise.all(own.map((call) => Promise.all(wanted.values.map(async (_, test) => valueOn(call, test)))));
    for (const [index, call] of own.entries()) {
      if (isWanted(call.operation.result, (test) => results[index]![test])) return termOf(call);
      keep(pools.of(call.operation.result), size, results[index]!, sampleOf(call));
    }
  }
  return undefined;
}
