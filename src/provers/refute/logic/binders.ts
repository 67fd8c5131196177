// Opens a quantifier's binder: a type or an instance is chosen, data gets a variable, and a hypothesis becomes a condition.
import { printTerm } from '../../../terms/print';
import { instantiate, reduceHead } from '../../../terms/substitute';
import { apply, constant, explicit, telescope, variable, type Binding, type Term } from '../../../terms/term';
import { isConstrained } from '../data/sort';
import type { Variable } from '../scope';
import type { Rig } from './finding';

/** What a proof gives for one binder. */
export type Item = { binding: Pick<Binding, 'name' | 'bracket'> } & (
  | { kind: 'data'; variable: Variable }
  | { kind: 'condition'; variable: Variable }
  /** A `sample` is one value of a type whose others cannot be made. */
  | { kind: 'chosen'; text: string; role: 'type' | 'instance' | 'sample' }
);

/** `ratchetValid T x`: the value that was generated for `x` really is of its type. */
export const VALID = 'ratchetValid';

export const validityOf = ({ name, type, sort }: Variable): Term[] =>
  sort && isConstrained(sort) ? [explicit(VALID, type, variable(name))] : [];

const ascribed = (value: Term, type: Term): Term => ({ kind: 'verbatim', parts: ['(', value, ':', type, ')'] });
const around = (binders: Omit<Binding, 'body'>[], body: Term): Term =>
  binders.reduceRight<Term>((inner, binder) => ({ ...binder, body: inner }), body);

export const conditionOf = ({ scope }: Rig, proposition: Term): Item => ({
  kind: 'condition',
  variable: scope.add('h', proposition),
  binding: { name: '_', bracket: '(' },
});

/** The item, and the value that the binder's variable stands for. */
export async function choose(rig: Rig, binding: Binding): Promise<[Item, Term] | undefined> {
  const { scope, sorts, someType } = rig;
  const { name, bracket } = binding;
  const type = reduceHead(binding.type);
  const chosen = (role: 'type' | 'instance' | 'sample', value: Term, text = printTerm(value)): [Item, Term] => [
    { kind: 'chosen', role, text, binding },
    value,
  ];
  if (bracket === '[' && (await scope.isOfType(constant('inferInstance'), type)))
    return chosen('instance', ascribed(constant('inferInstance'), type), 'inferInstance');
  if (await scope.isProposition(type)) {
    const proof = scope.add(name === '_' ? 'h' : name, type);
    return [{ kind: 'condition', variable: proof, binding }, variable(proof.name)];
  }
  if (bracket === '[') return undefined;
  const { binders, conclusion } = telescope(await scope.plainType(type));
  const parameters = binders.map((each, index) => ({
    ...each,
    kind: 'fun' as const,
    name: each.name === '_' ? `ratchetPoint${index}` : each.name,
  }));
  if (conclusion.kind === 'sort' && conclusion.text !== 'Prop')
    return binders.length === 1 && binders[0]!.type.kind === 'sort'
      ? chosen('type', constant('Option'))
      : chosen('type', around(parameters, someType), `${'fun _ => '.repeat(binders.length)}${printTerm(someType)}`);
  // A predicate is tested as a function to `Bool`, which can be run.
  const isPredicate = conclusion.kind === 'sort';
  const testable = isPredicate ? around(binders, constant('Bool')) : type;
  const sort = await sorts.of(testable);
  if (!sort || rig.generator.smallest(sort, 1).length === 0) {
    const sample = constant('Inhabited.default');
    return (await scope.isOfType(sample, type)) ? chosen('sample', ascribed(sample, type), 'default') : undefined;
  }
  const added = Object.assign(scope.add(name, testable), { sort, isPredicate });
  const applied = apply(variable(added.name), ...parameters.map((each) => variable(each.name)));
  const value = isPredicate ? around(parameters, explicit('Eq', constant('Bool'), applied, constant('Bool.true'))) : variable(added.name);
  return [{ kind: 'data', variable: added, binding }, value];
}

/** Undefined if the binder's type cannot be tested. */
export async function open(rig: Rig, binding: Binding): Promise<{ item: Item; body: Term } | undefined> {
  const [item, value] = (await choose(rig, binding)) ?? [];
  return item && { item, body: reduceHead(instantiate(binding, value!)) };
}
