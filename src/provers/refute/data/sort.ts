// A sort is a Lean type as the tester sees it: how its values are built, and how they are written.
import { closing, lex, nesting } from '../../../syntax/lexer';
import { once } from '../../../premises/memo';
import { partsOfName } from '../../../syntax/names';
import type { Term } from '../../../terms/term';
import { itemsOf, type Value } from './values';

/** Lean code that turns the given code into a value of the sort, or back. */
type Conversion = (code: string) => string;

export interface NumberSort {
  kind: 'number';
  /** All its values are below this. */
  bound?: bigint;
  /** For a bound that depends on a variable: the condition on a value. */
  within?(value: Term, type: Term): Term;
  /** The number that stands for an integer or a character code, if the sort has that. */
  standingFor(meaning: bigint): bigint | undefined;
  literals: 'numbers' | 'characters';
  decode: Conversion;
  encode: Conversion;
  print(number: bigint, proof: () => string): string;
}

export interface Constructor {
  name: string;
  /** A proof has no sort, and is no part of the value. */
  fields: { sort?: Sort; isExplicit: boolean }[];
  parts: Sort[];
}

export interface DataSort {
  kind: 'data';
  name: string;
  parameters: string[];
  indexCount: number;
  constructors: Constructor[];
}

/** Its values are those of another sort, such as a list of characters for a string. */
export interface WrapperSort {
  kind: 'wrapper';
  inner: Sort;
  /** For a function, which is a table. Lean cannot give one back. */
  domain?: Sort;
  accepts?(value: Value): boolean;
  decode(code: string, encoderOf: (sort: Sort) => string): string;
  encode?: Conversion;
  print(value: Value, style: Style): string;
}

export type Sort = (NumberSort | DataSort | WrapperSort) & {
  id: number;
  /** With no variable in it. */
  type: string;
  /** The same, for generated code. */
  code: string;
};

export interface Style {
  /** What stands for a field that is a proof. */
  proof(): string;
  /** Truth values are written as propositions. */
  isProposition?: boolean;
}

/** Lean code for a value that is never read, such as one that only a type depends on. */
export const ERASED = '(ratchetCast ())';

export const partsOf = (sort: Sort): Sort[] =>
  sort.kind === 'data' ? sort.constructors.flatMap(({ parts }) => parts) : sort.kind === 'wrapper' ? [sort.inner] : [];

/** The sort, and all those that its values can hold. */
export const reachable = once((sort: Sort): Set<Sort> => {
  const found = new Set([sort]);
  for (const each of found) for (const part of partsOf(each)) found.add(part);
  return found;
});

export const isReadable = (sort: Sort): boolean => [...reachable(sort)].every((each) => each.kind !== 'wrapper' || each.encode);

/** Whether some values that can be built are not of the type: it has proofs among its fields, indices, or a bound that varies. */
export const isConstrained = (sort: Sort): boolean =>
  sort.kind === 'data' || sort.kind === 'number'
    ? [...reachable(sort)].some((each) =>
        each.kind === 'data'
          ? each.indexCount > 0 || each.constructors.some(({ fields, parts }) => fields.length > parts.length)
          : each.kind === 'number' && each.within,
      )
    : false;

/** How many values the sort has, counting those that are not valid. */
export function countOf(sort: Sort): number {
  if (sort.kind === 'number') return Number(sort.bound ?? Infinity);
  if (sort.kind === 'wrapper' || partsOf(sort).some((part) => reachable(part).has(sort))) return Infinity;
  return sort.constructors.reduce((sum, { parts }) => sum + parts.reduce((product, part) => product * countOf(part), 1), 0);
}

/** The value and all within it, each with its sort. */
export function subvalues(value: Value, sort: Sort, found: [Value, Sort][] = []): [Value, Sort][] {
  found.push([value, sort]);
  if (sort.kind === 'wrapper') subvalues(value, sort.inner, found);
  if (sort.kind === 'data') sort.constructors[tag(value)]!.parts.forEach((part, index) => subvalues(value.parts[index]!, part, found));
  return found;
}

const tag = (value: Value): number => Number(value.tag);

/** Source text, fit to be an argument. */
export function argument(text: string): string {
  const tokens = lex(text.replace(/^#v?(?=\[)|^\./, ''));
  return tokens.length === 1 || /^\w[\w.]*$/.test(text) || (nesting(tokens[0]!) > 0 && closing(tokens, 0) === tokens.length - 1)
    ? text
    : `(${text})`;
}

/** The value as source, for a place where Lean knows its type. */
export function printValue(value: Value, sort: Sort, style: Style): string {
  if (sort.kind === 'number') return sort.print(value.tag, style.proof);
  if (sort.kind === 'wrapper') return sort.print(value, style);
  const { name, fields, parts } = sort.constructors[tag(value)]!;
  const short = partsOfName(name).at(-1)!;
  const inner = { proof: style.proof };
  if (sort.name === 'Bool') return style.isProposition ? ['False', 'True'][tag(value)]! : short;
  if (sort.name === 'List')
    return `[${itemsOf(value)
      .map((item) => printValue(item, parts[0]!, inner))
      .join(', ')}]`;
  let next = 0;
  const printed = fields.flatMap((field) => {
    const part = field.sort && value.parts[next++]!;
    return field.isExplicit ? (part ? printValue(part, field.sort!, inner) : style.proof()) : [];
  });
  if (sort.name === 'Array') return `#${printed[0]}`;
  if (sort.name === 'Vector') return printed[0]!.replace('#', '#v');
  if (sort.name === 'Prod' || sort.name === 'PUnit') return `(${printed.join(', ')})`;
  if (sort.constructors.length === 1) return `⟨${printed.join(', ')}⟩`;
  return [sort.name === 'Option' ? short : name.slice(name.lastIndexOf(name.endsWith('»') ? '.«' : '.')), ...printed.map(argument)].join(
    ' ',
  );
}
