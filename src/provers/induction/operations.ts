// The functions of Lean's library that conjectures are built from. They are computed here, since a search for one tries very many.
// A mistake in one costs only a conjecture, which Lean tests again and has to prove.
import { apply, argumentsOf, constant, explicit, headName, source, variable, type Term } from '../../terms/term';
import { integerAt, listOf, NAT, placeOf } from '../refute/data/library-sorts';
import { itemsOf, type Value, type Values } from '../refute/data/values';
import { keyOf, PROP } from './theory';

export interface Operation {
  /** The constant at its head, for one of the project's. */
  name?: string;
  parameters: Term[];
  result: Term;
  build(...args: Term[]): Term;
  /** Truth values are 0 and 1. */
  run(...args: Value[]): Value | undefined | Promise<Value | undefined>;
  /** Its arguments may have variables in common, and in which order they stand does not matter. */
  isConnective?: boolean;
}

export const BOOL = constant('Bool');
const calling =
  (name: string) =>
  (...args: Term[]): Term =>
    apply(constant(name), ...args);
export const isTrue = (term: Term): Term => explicit('Eq', BOOL, term, constant('Bool.true'));

/** Larger numbers are of no use in telling terms apart. */
const LARGEST = 10n ** 30n;

function numeric(type: Term, values: Values): Operation[] {
  const isSigned = headName(type) === 'Int';
  const read = ({ tag }: Value): bigint => (isSigned ? integerAt(tag) : tag);
  const write = (number: bigint): Value | undefined =>
    number > LARGEST ? undefined : values.make(isSigned ? placeOf(number) : number < 0n ? 0n : number);
  const binary = (name: string, run: (a: bigint, b: bigint) => bigint): Operation => ({
    parameters: [type, type],
    result: type,
    build: calling(name),
    run: (a, b) => write(run(read(a!), read(b!))),
  });
  const relation = (name: string, run: (a: bigint, b: bigint) => boolean): Operation => ({
    parameters: [type, type],
    result: PROP,
    build: calling(name),
    run: (a, b) => values.make(Number(run(read(a!), read(b!)))),
  });
  const remainder = (a: bigint, b: bigint): bigint => (b === 0n ? a : ((a % b) + (b < 0n ? -b : b)) % b);
  return [
    ...[0n, 1n, 2n].map((number): Operation => ({
      parameters: [],
      result: type,
      build: () => source(isSigned ? `(${number} : Int)` : `${number}`),
      run: () => write(number),
    })),
    binary('HAdd.hAdd', (a, b) => a + b),
    binary('HMul.hMul', (a, b) => a * b),
    binary('HSub.hSub', (a, b) => a - b),
    binary('Max.max', (a, b) => (a > b ? a : b)),
    binary('Min.min', (a, b) => (a < b ? a : b)),
    binary('HDiv.hDiv', (a, b) => (b === 0n ? 0n : (a - remainder(a, b)) / b)),
    binary('HMod.hMod', remainder),
    {
      parameters: [type, NAT],
      result: type,
      build: calling('HPow.hPow'),
      run: (a, n) => (n!.tag > 24n ? undefined : write(read(a!) ** n!.tag)),
    },
    relation('LE.le', (a, b) => a <= b),
    relation('LT.lt', (a, b) => a < b),
    {
      parameters: [listOf(type)],
      result: type,
      build: calling('List.sum'),
      run: (list) => write(itemsOf(list!).reduce((sum, each) => sum + read(each), 0n)),
    },
  ];
}

function onLists(item: Term, values: Values): Operation[] {
  const list = listOf(item);
  const giving = (name: string, parameters: Term[], run: (...args: Value[]) => Value[] | undefined): Operation => ({
    parameters,
    result: list,
    build: calling(name),
    run(...args) {
      const items = run(...args);
      return items && values.list(items);
    },
  });
  const nil = explicit('List.nil', item);
  return [
    { ...giving('', [], () => []), build: () => nil },
    { ...giving('', [item], (only) => [only!]), build: (only) => calling('List.cons')(only!, nil) },
    giving('List.cons', [item, list], (first, rest) => [first!, ...itemsOf(rest!)]),
    giving('HAppend.hAppend', [list, list], (a, b) => [...itemsOf(a!), ...itemsOf(b!)]),
    giving('List.reverse', [list], (a) => itemsOf(a!).reverse()),
    giving('List.take', [NAT, list], (n, a) => itemsOf(a!).slice(0, Number(n!.tag))),
    giving('List.drop', [NAT, list], (n, a) => itemsOf(a!).slice(Number(n!.tag))),
    giving('List.dropLast', [list], (a) => itemsOf(a!).slice(0, -1)),
    giving('List.replicate', [NAT, item], (n, each) => (n!.tag > 30n ? undefined : Array<Value>(Number(n!.tag)).fill(each!))),
    { parameters: [list], result: NAT, build: calling('List.length'), run: (a) => values.make(itemsOf(a!).length) },
    { parameters: [list, item], result: item, build: calling('List.getLastD'), run: (a, otherwise) => itemsOf(a!).at(-1) ?? otherwise },
    {
      parameters: [item, list],
      result: PROP,
      build: (each, a) => calling('Membership.mem')(a!, each!),
      run: (each, a) => values.make(Number(itemsOf(a!).includes(each!))),
    },
    ...(headName(item) === 'List' ? [{ ...giving('List.flatten', [list], (a) => itemsOf(a!).flatMap(itemsOf)), result: item }] : []),
    ...(headName(item) === 'Prod'
      ? [
          giving('List.zip', argumentsOf(item).map(listOf), (a, b) => {
            const seconds = itemsOf(b!);
            return itemsOf(a!)
              .slice(0, seconds.length)
              .map((first, index) => values.make(0, [first, seconds[index]!]));
          }),
        ]
      : []),
    ...(/^(Nat|Int|Char|String)$/.test(headName(item))
      ? [
          {
            parameters: [item, list],
            result: NAT,
            build: calling('List.count'),
            run: (each?: Value, a?: Value) => values.make(itemsOf(a!).filter((other) => other === each).length),
          },
          giving('List.erase', [list, item], (a, each) => itemsOf(a!).filter((_, index, all) => index !== all.indexOf(each!))),
        ]
      : []),
  ];
}

function withFunction(type: Extract<Term, { body: Term; bracket: string }>, values: Values): Operation[] {
  const [from, to] = [type.type, type.body];
  const call = ({ parts: [table, otherwise] }: Value, given: Value): Value =>
    itemsOf(table!).find(({ parts }) => parts[0] === given)?.parts[1] ?? otherwise!;
  const over = (
    result: Term,
    build: Operation['build'],
    run: (items: Value[], holds: (item: Value) => boolean) => Value[] | boolean,
  ): Operation => ({
    parameters: [type, listOf(from)],
    result,
    build,
    run(test, list) {
      const found = run(itemsOf(list!), (item) => call(test!, item).tag === 1n);
      return Array.isArray(found) ? values.list(found) : values.make(Number(found));
    },
  });
  const leading = (items: Value[], holds: (item: Value) => boolean): number => [...items.map(holds), false].indexOf(false);
  const isTest = keyOf(to) === 'Bool';
  const applied = (test: Term, item: Term): Term => (isTest ? isTrue(apply(test, item)) : apply(test, item));
  const point = variable('x');
  const forAll = (test: Term, list: Term): Term => ({
    kind: 'forall',
    name: 'x',
    bracket: '(',
    type: from,
    body: { kind: 'forall', name: '_', bracket: '(', type: calling('Membership.mem')(list, point), body: applied(test, point) },
  });
  const application: Operation = { parameters: [type, from], result: isTest ? PROP : to, build: applied, run: call };
  if (!isTest && keyOf(to) !== 'Prop')
    return [
      application,
      {
        parameters: [type, listOf(from)],
        result: listOf(to),
        build: calling('List.map'),
        run: (f, list) => values.list(itemsOf(list!).map((each) => call(f!, each))),
      },
    ];
  const filters = [
    over(listOf(from), calling('List.filter'), (items, holds) => items.filter(holds)),
    over(listOf(from), calling('List.takeWhile'), (items, holds) => items.slice(0, leading(items, holds))),
    over(listOf(from), calling('List.dropWhile'), (items, holds) => items.slice(leading(items, holds))),
  ];
  return [
    application,
    over(
      PROP,
      (test, list) => forAll(test!, list!),
      (items, holds) => items.every(holds),
    ),
    ...(isTest ? filters : []),
  ];
}

function logic(types: Term[], values: Values): Operation[] {
  const truth = (holds: boolean): Value => values.make(Number(holds));
  const connective = (name: string, run: (a: boolean, b: boolean) => boolean): Operation => ({
    parameters: [PROP, PROP],
    result: PROP,
    build: calling(name),
    run: (a, b) => truth(run(a!.tag === 1n, b!.tag === 1n)),
    isConnective: true,
  });
  return [
    ...[true, false].map((holds): Operation => ({
      parameters: [],
      result: PROP,
      build: () => constant(holds ? 'True' : 'False'),
      run: () => truth(holds),
    })),
    ...types.flatMap((type) =>
      ['Eq', 'Ne'].map((name): Operation => ({
        parameters: [type, type],
        result: PROP,
        build: (a, b) => explicit(name, type, a!, b!),
        run: (a, b) => truth((a === b) === (name === 'Eq')),
      })),
    ),
    connective('And', (a, b) => a && b),
    connective('Or', (a, b) => a || b),
    { parameters: [PROP], result: PROP, build: calling('Not'), run: (a) => truth(a!.tag === 0n) },
  ];
}

/** The operations on these types and on what they hold. The plainer ones come first. */
export function libraryOperations(given: Term[], values: Values): Operation[] {
  const types = new Map<string, Term>();
  const add = (type: Term): void => {
    if (type.kind === 'sort' || keyOf(type) === 'Bool') return;
    types.set(keyOf(type), type);
    if (/^(List|Array)$/.test(headName(type))) [NAT, argumentsOf(type)[0]!].forEach(add);
    if (headName(type) === 'Array') add(listOf(argumentsOf(type)[0]!));
  };
  given.forEach(add);
  const operations = [...types.values()].flatMap((type): Operation[] => {
    if (type.kind === 'forall') return withFunction(type, values);
    if (headName(type) === 'List') return onLists(argumentsOf(type)[0]!, values);
    return /^(Nat|Int)$/.test(headName(type)) ? numeric(type, values) : [];
  });
  return [
    ...logic(
      [...types.values()].filter(({ kind }) => kind !== 'forall'),
      values,
    ),
    ...operations,
  ].filter(({ result }) => result === PROP || keyOf(result) === 'Prop' || types.has(keyOf(result)));
}
