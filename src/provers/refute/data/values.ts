// Test values. Each is a number or a constructor with its fields, and equal ones are the same object.

export interface Value {
  id: number;
  /** The number, or the place of the constructor. */
  tag: bigint;
  parts: readonly Value[];
  /** Smaller values make plainer counterexamples. */
  size: number;
  /** The largest number in it. The time that a definition takes often grows with that. */
  peak: number;
}

export class Values {
  private readonly known = new Map<string, Value>();

  make(tag: bigint | number, parts: readonly Value[] = []): Value {
    let key = `${tag}`;
    for (const { id } of parts) key += `,${id}`;
    let value = this.known.get(key);
    if (!value) {
      const size = parts.reduce((sum, part) => sum + part.size, parts.length > 0 ? 2 : Math.log2(Number(tag) + 1));
      this.known.set(
        key,
        (value = {
          id: this.known.size,
          tag: BigInt(tag),
          parts,
          size,
          peak: Math.max(parts.length > 0 ? 0 : Number(tag), ...parts.map(({ peak }) => peak)),
        }),
      );
    }
    return value;
  }

  list(items: readonly Value[]): Value {
    return items.reduceRight((rest, item) => this.make(1, [item, rest]), this.make(0));
  }
}

export function itemsOf(list: Value): Value[] {
  const items: Value[] = [];
  for (; list.parts.length > 0; list = list.parts[1]!) items.push(list.parts[0]!);
  return items;
}

/** The values of some variables, the latest first. */
export type Assignment = { name: string; value: Value; rest: Assignment } | undefined;

export function valueIn(assignment: Assignment, name: string): Value {
  while (assignment!.name !== name) assignment = assignment!.rest;
  return assignment!.value;
}

export const assign = (names: readonly { name: string }[], values: readonly Value[], rest: Assignment): Assignment =>
  names.reduce<Assignment>((earlier, { name }, index) => ({ name, value: values[index]!, rest: earlier }), rest);

export const keyOf = (values: readonly Value[]): string => values.map(({ id }) => id).join();
