// The types of Lean's library that people write as literals, and whose constructors would make poor test values.
import { argumentsOf, constant, explicit, headName, numeralOf, source, type Term } from '../../../terms/term';
import { hygienic } from './code';
import { printValue, type NumberSort, type Sort, type WrapperSort } from './sort';
import { itemsOf, type Value } from './values';

export const NAT = constant('Nat');
export const listOf = (item: Term): Term => explicit('List', item);
export const pairOf = (first: Term, second: Term): Term => explicit('Prod', first, second);

const below = (value: Term, bound: Term): Term => explicit('LT.lt', NAT, constant('instLTNat'), value, bound);

const natural = (bound?: bigint): NumberSort => ({
  kind: 'number',
  bound,
  literals: 'numbers',
  standingFor: (meaning) => (meaning >= 0n && (bound === undefined || meaning < bound) ? meaning : undefined),
  decode: (code) => code,
  encode: (code) => code,
  print: String,
});

/** Integers are counted 0, 1, -1, 2, -2 and so on. */
export const integerAt = (place: bigint): bigint => (place % 2n ? (place + 1n) / 2n : -place / 2n);

export const placeOf = (integer: bigint): bigint => (integer > 0n ? 2n * integer - 1n : -2n * integer);

const INTEGER: NumberSort = {
  ...natural(),
  standingFor: placeOf,
  decode: (code) =>
    hygienic`cond (Nat.beq (Nat.mod ${code} 2) 1) (Int.ofNat (Nat.div (Nat.succ ${code}) 2)) (Int.negOfNat (Nat.div ${code} 2))`,
  encode: (code) => hygienic`Nat.sub (Nat.mul 2 (Int.natAbs ${code})) (Int.toNat (Int.sign ${code}))`,
  print: (place) => String(integerAt(place)),
};

/** Characters are counted from `a`, round the codes. */
const [CODES, FIRST_LETTER] = [0x110000n, 97n];
const characterAt = (place: bigint): string => {
  const letter = String.fromCodePoint(Number((place + FIRST_LETTER) % CODES));
  const escaped = /["'\\]/.test(letter) ? `\\${letter}` : letter === '\n' ? '\\n' : letter;
  return /^\p{Cc}$/u.test(escaped) ? `\\x${letter.charCodeAt(0).toString(16).padStart(2, '0')}` : escaped;
};

const CHARACTER: NumberSort = {
  ...natural(),
  literals: 'characters',
  standingFor: (code) =>
    code >= 0n && (code < 0xd800n || (code > 0xdfffn && code < CODES)) ? (code + CODES - FIRST_LETTER) % CODES : undefined,
  decode: (code) => hygienic`Char.ofNat (Nat.mod (Nat.add ${code} ${FIRST_LETTER}) ${CODES})`,
  encode: (code) => hygienic`Nat.mod (Nat.add (Char.toNat ${code}) ${CODES - FIRST_LETTER}) ${CODES}`,
  print: (place) => `'${characterAt(place)}'`,
};

function machineInteger(name: string, width: number): NumberSort {
  const isSigned = !name.startsWith('U');
  return {
    ...natural(1n << BigInt(width)),
    standingFor: (meaning) => BigInt.asUintN(width, meaning),
    decode: (code) => `_root_.${name}.ofNat ${code}`,
    encode: (code) => (isSigned ? hygienic`BitVec.toNat (_root_.${name}.toBitVec ${code})` : `_root_.${name}.toNat ${code}`),
    print: (number) => String(isSigned ? BigInt.asIntN(width, number) : number),
  };
}

/** Wider vectors are tested as those of a variable width are. */
const WIDEST = 512n;

/** A type of numbers, with the source of its type. */
export function numberSort(type: Term): (NumberSort & { type: string }) | undefined {
  const name = headName(type);
  const size = argumentsOf(type)[0] && numeralOf(argumentsOf(type)[0]!);
  const width = /^U?Int(8|16|32|64)$/.exec(name)?.[1];
  if (width) return { ...machineInteger(name, Number(width)), type: name };
  switch (name) {
    case 'Nat':
    case 'Int':
    case 'Char':
      return { ...{ Nat: natural(), Int: INTEGER, Char: CHARACTER }[name], type: name };
    case 'Fin':
      return {
        ...natural(size),
        type: `Fin ${size ?? '(0 + 1)'}`,
        decode: (code) => hygienic`Fin.mk ${code} lcProof`,
        encode: (code) => hygienic`Fin.val ${code}`,
        ...(size === undefined && {
          within: (value, of) => below(explicit('Fin.val', ...argumentsOf(of), value), argumentsOf(of)[0]!),
          print: (number, proof) => `⟨${number}, ${proof()}⟩`,
        }),
      };
    case 'BitVec': {
      const isFixed = size !== undefined && size <= WIDEST;
      return {
        ...natural(isFixed ? 1n << size : undefined),
        type: `BitVec ${isFixed ? size : '(0 + 1)'}`,
        decode: (code) => hygienic`BitVec.ofFin (Fin.mk ${code} lcProof)`,
        encode: (code) => hygienic`BitVec.toNat ${code}`,
        ...(!isFixed && {
          within: (value, of) =>
            below(explicit('BitVec.toNat', ...argumentsOf(of), value), explicit('Nat.pow', source('2'), ...argumentsOf(of))),
        }),
      };
    }
    default:
      return undefined;
  }
}

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));
const fraction = ({ parts: [top, bottom] }: Value): [bigint, bigint] => [integerAt(top!.tag), bottom!.tag + 1n];

type Wrapping = Omit<WrapperSort, 'kind' | 'inner'> & { inner: Term };

export const WRAPPERS = new Map<string, Wrapping>([
  [
    'String',
    {
      inner: listOf(constant('Char')),
      decode: (code) => hygienic`List.foldl String.push "" ${code}`,
      encode: (code) => hygienic`String.toList ${code}`,
      print: (value) =>
        `"${itemsOf(value)
          .map(({ tag }) => characterAt(tag))
          .join('')}"`,
    },
  ],
  [
    'Rat',
    {
      inner: pairOf(constant('Int'), NAT),
      accepts: (value) => gcd(...fraction(value)) ** 2n === 1n,
      decode: (code) => hygienic`mkRat (Prod.fst ${code}) (Nat.succ (Prod.snd ${code}))`,
      encode: (code) => hygienic`Prod.mk (Rat.num ${code}) (Nat.pred (Rat.den ${code}))`,
      print: (value) =>
        fraction(value)
          .join(' / ')
          .replace(/ \/ 1$/, ''),
    },
  ],
]);

/** A function is a table of exceptions, and a value for all other arguments. */
export function functionSort(domain: Sort, range: Sort): Omit<WrapperSort, 'inner'> {
  const hasEquality = domain.kind !== 'data' || domain.name === 'Bool';
  return {
    kind: 'wrapper',
    domain,
    decode: (code, encoderOf) => {
      const key = (of: string): string => hygienic`(${encoderOf(domain)} ${of} Array.empty)`;
      const table = hygienic`List.map (fun entry => Prod.mk ${key(hygienic`(Prod.fst entry)`)} (Prod.snd entry)) (Prod.fst ${code})`;
      return hygienic`fun given => Option.getD (List.lookup ${key(hygienic`given`)} (${table})) (Prod.snd ${code})`;
    },
    print({ parts: [table, otherwise] }, style) {
      const [name, result] = [
        range.kind === 'wrapper' && range.domain ? 'x' : 'y',
        (value: Value): string => printValue(value, range, style),
      ];
      const exceptions = itemsOf(table!).map(
        ({ parts: [key, value] }) =>
          `if ${name} ${hasEquality ? '=' : 'matches'} ${printValue(key!, domain, { proof: () => '_' })} then ${result(value!)} else `,
      );
      return `fun ${exceptions.length ? name : '_'} => ${exceptions.join('')}${result(otherwise!)}`;
    },
  };
}
