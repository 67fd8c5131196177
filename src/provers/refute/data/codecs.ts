// Carries values to Lean and back. They go as a table of numbers, which a generated decoder reads, and return as a list from an encoder.
import { hygienic } from './code';
import { argument, ERASED, isReadable, type DataSort, type Sort } from './sort';
import type { Value, Values } from './values';

export const decoderOf = ({ id }: Sort): string => `ratchetDecode${id}`;
export const encoderOf = ({ id }: Sort): string => `ratchetEncode${id}`;

/** Decodes the value whose place in the table stands `offset` cells after `place`. */
export const decoding = (sort: Sort, offset: number): string => hygienic`(${decoderOf(sort)} cell (cell (Nat.add place ${offset})))`;

/** A sort's type has no variables, so it may differ from the type that Lean expects by the values that it depends on. */
export const fitted = (code: string, { type }: Sort): string =>
  type.includes(ERASED) || type.includes('(0 + 1)') ? `(ratchetCast ${code})` : code;

function dataDecoder(sort: Sort & DataSort): string {
  const built = sort.constructors.map(({ name, fields }) => {
    let offset = 0;
    const args = fields.map((field) => (field.sort ? fitted(decoding(field.sort, ++offset), field.sort) : hygienic`lcProof`));
    return fitted(`(${[`@_root_.${name}`, ...sort.parameters.map(argument), ...args].join(' ')})`, sort);
  });
  const choice = (from: number, to: number): string => {
    const middle = (from + to) >> 1;
    return to - from <= 1
      ? (built[from] ?? ERASED)
      : hygienic`(cond (Nat.blt (cell place) ${middle}) ${choice(from, middle)} ${choice(middle, to)})`;
  };
  return choice(0, built.length);
}

function dataEncoder(sort: Sort & DataSort): string {
  const cases = sort.constructors.map(({ fields }, tag) => {
    const body = fields.reduce(
      (out, field, index) => (field.sort ? `(${encoderOf(field.sort)} ${fitted(`ratchetField${index}`, field.sort)} ${out})` : out),
      hygienic`(Array.push out ${tag})`,
    );
    return fields.length ? `(@fun ${fields.map((_, index) => `ratchetField${index}`).join(' ')} => ${body})` : body;
  });
  const indices = ' _'.repeat(sort.indexCount);
  return [
    `@_root_.${sort.name}.casesOn`,
    ...sort.parameters.map(argument),
    hygienic`(fun${indices} _ => Array Nat)${indices} value`,
    ...cases,
  ].join(' ');
}

function decoder(sort: Sort): string {
  if (sort.kind === 'data') return dataDecoder(sort);
  return sort.kind === 'number'
    ? sort.decode(hygienic`(cell place)`)
    : hygienic`have inner := ${decoderOf(sort.inner)} cell place; ${sort.decode(hygienic`inner`, encoderOf)}`;
}

function encoder(sort: Sort): string {
  if (sort.kind === 'data') return dataEncoder(sort);
  return sort.kind === 'number'
    ? hygienic`Array.push out (${sort.encode(hygienic`value`)})`
    : hygienic`${encoderOf(sort.inner)} (${sort.encode!(hygienic`value`)}) out`;
}

/** One declaration for sorts that may hold each other. */
export function codecsFor(sorts: readonly Sort[]): string {
  const definitions = sorts.flatMap((sort) => [
    hygienic`unsafe def ${decoderOf(sort)} (cell : Nat → Nat) (place : Nat) : ${sort.code} := ${decoder(sort)}`,
    ...(isReadable(sort)
      ? [hygienic`unsafe def ${encoderOf(sort)} (value : ${sort.code}) (out : Array Nat) : Array Nat := ${encoder(sort)}`]
      : []),
  ]);
  return ['mutual', ...definitions, 'end'].join('\n');
}

/** Lays out the arguments of many calls, each value once. `places` has the start of each call's arguments. */
export function tableOf(calls: readonly (readonly Value[])[]): { cells: (bigint | number)[]; places: number[] } {
  const cells: (bigint | number)[] = [0];
  const placed = new Map<Value, number>();
  const put = (...row: (bigint | number)[]): number => cells.push(...row) - row.length;
  const place = (value: Value): number => placed.get(value) ?? placed.set(value, put(value.tag, ...value.parts.map(place))).get(value)!;
  return { cells, places: calls.map((args) => put(...args.map(place))) };
}

/** Reads one value from an encoder's numbers. */
export function readValue(next: () => string, sort: Sort, values: Values): Value {
  if (sort.kind === 'wrapper') return readValue(next, sort.inner, values);
  const tag = next();
  if (sort.kind === 'number') return values.make(BigInt(tag));
  return values.make(
    Number(tag),
    sort.constructors[Number(tag)]!.parts.map((part) => readValue(next, part, values)),
  );
}
