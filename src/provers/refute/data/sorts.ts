// Finds the sort of a type, asking Lean for the constructors of all that it holds.
import { printTerm } from '../../../terms/print';
import { reduceHead, substitute } from '../../../terms/substitute';
import {
  apply,
  argumentsOf,
  constant,
  explicit,
  freeVariables,
  headName,
  headOf,
  HOLE,
  source,
  telescope,
  variable,
  type Term,
} from '../../../terms/term';
import type { Scope } from '../scope';
import { codeOf } from './code';
import { functionSort, listOf, numberSort, pairOf, WRAPPERS } from './library-sorts';
import { ERASED, isConstrained, isReadable, partsOf, reachable, type Constructor, type DataSort, type Sort } from './sort';

/** More than any syntax tree of a user's needs. A type whose arguments grow as it recurs has no end of them. */
const MOST_SORTS = 200;
/** The kernel cannot compute with these, or their fields are an implementation's. */
const OPAQUE = /^(Float|Float32|USize|ISize|Task|Thunk|Std\..*|Lean\..*)$/;

/** What stands for a parameter or an index that varies. A predicate has to stay one, so that its uses are known to be proofs. */
function erased(type: Term | undefined): Term {
  const { binders, conclusion } = telescope(type ?? HOLE);
  if (printTerm(conclusion) !== 'Prop') return source(ERASED);
  const body = explicit('Eq', constant('Unit'), source(ERASED), constant('Unit.unit'));
  return binders.reduce<Term>((inner) => ({ kind: 'fun', name: '_', bracket: '(', type: HOLE, body: inner }), body);
}

export class Sorts {
  private readonly byType = new Map<string, Sort>();
  /** The type that each sort was made for, with its variables erased. */
  private readonly terms = new Map<Sort, Term>();
  /** Resolves to whether a data sort's own constructors could be filled in. */
  private readonly filled = new Map<Sort, Promise<boolean>>();

  constructor(private readonly scope: Scope) {}

  /** Undefined if values of the type cannot be made. */
  async of(type: Term): Promise<Sort | undefined> {
    const sort = await this.begin(type);
    const found = new Set(sort ? [sort] : []);
    for (const each of found) {
      if ((await this.filled.get(each)) === false) return undefined;
      for (const part of partsOf(each)) found.add(part);
    }
    const isUsable = (each: Sort): boolean =>
      each.kind !== 'wrapper' || !each.domain || (isReadable(each.domain) && !isConstrained(rangeOf(each.inner)));
    return sort && [...reachable(sort)].every(isUsable) ? sort : undefined;
  }

  private register(type: Term, make: () => Omit<Sort, 'id' | 'type' | 'code'>, fill?: (sort: Sort) => Promise<boolean>): Sort | undefined {
    const text = printTerm(type);
    if (!this.byType.has(text) && this.byType.size < MOST_SORTS) {
      const sort = { ...make(), id: this.byType.size, type: text, code: codeOf(type) } as Sort;
      this.byType.set(text, sort);
      this.terms.set(sort, type);
      // Whoever needs the sort meets the same trouble in its own question.
      if (fill)
        this.filled.set(
          sort,
          fill(sort).catch(() => false),
        );
    }
    return this.byType.get(text);
  }

  /** The sort, whose constructors may not be filled in yet: a type may hold itself. */
  private async begin(given: Term): Promise<Sort | undefined> {
    const type = numberSort(given) ? given : await this.scope.plainType(given);
    const name = headName(type);
    const number = numberSort(type);
    if (number)
      return this.register(number.type.includes(' ') ? apply(headOf(type), source(number.type.replace(/^\S+ /, ''))) : type, () => number);
    if (type.kind === 'forall')
      return freeVariables(reduceHead(type.body)).has(type.name) ? undefined : this.beginFunction(type.type, type.body);
    const wrapping = WRAPPERS.get(name);
    const inner = wrapping && (await this.begin(wrapping.inner));
    if (wrapping) return inner && this.register(type, () => ({ ...wrapping, kind: 'wrapper', inner }));
    return OPAQUE.test(name) ? undefined : this.beginData(type);
  }

  private async beginFunction(from: Term, to: Term): Promise<Sort | undefined> {
    const [domain, range] = await Promise.all([this.begin(from), this.begin(to)]);
    if (!domain || !range) return undefined;
    const [type, body] = [this.terms.get(domain)!, this.terms.get(range)!];
    const inner = await this.begin(pairOf(listOf(pairOf(type, body)), body));
    return (
      inner && this.register({ kind: 'forall', name: '_', bracket: '(', type, body }, () => ({ ...functionSort(domain, range), inner }))
    );
  }

  private async beginData(type: Term): Promise<Sort | undefined> {
    const name = headName(type);
    const cases = await this.scope.casesOf(name);
    if (!cases) return undefined;
    const args = await Promise.all(
      argumentsOf(type).map(async (each, index) => {
        const parameter = cases.parameters[index]?.type;
        if (parameter?.kind === 'sort' && parameter.text !== 'Prop') return this.terms.get((await this.begin(each))!);
        const isFamily = parameter && /^(Type|Sort)/.test(printTerm(telescope(parameter).conclusion));
        return (parameter && freeVariables(each).size === 0) || isFamily ? each : erased(parameter);
      }),
    );
    if (args.some((each) => !each || freeVariables(each).size > 0)) return undefined;
    const parameters = (args as Term[]).slice(0, cases.parameters.length);
    const data: DataSort = {
      kind: 'data',
      name,
      parameters: parameters.map(codeOf),
      indexCount: cases.indices.length,
      constructors: [],
    };
    return this.register(
      apply(headOf(type), ...(args as Term[])),
      () => data,
      async () => {
        const given = cases.parameters.map(({ name: own }, index): [string, Term] => [own, parameters[index]!]);
        const constructors = await Promise.all(cases.constructors.map((each) => this.describe(each.name, each.fields, new Map(given))));
        data.constructors.push(...constructors.filter((each) => each !== undefined));
        return data.constructors.length === constructors.length;
      },
    );
  }

  private async describe(
    name: string,
    binders: { name: string; type: Term; bracket: string }[],
    values: Map<string, Term>,
  ): Promise<Constructor | undefined> {
    const fields = await Promise.all(
      binders.map(async (binder) => {
        const type = substitute(binder.type, values);
        values.set(binder.name, variable(this.scope.add(binder.name, type).name));
        const isExplicit = binder.bracket === '(';
        if (await this.scope.isProposition(type)) return { isExplicit };
        const sort = await this.begin(type);
        return sort && { sort, isExplicit };
      }),
    );
    if (!fields.every((field) => field !== undefined)) return undefined;
    return { name, fields, parts: (fields as Constructor['fields']).flatMap(({ sort }) => sort ?? []) };
  }
}

/** A function's table is a pair, of which the second is a result. */
const rangeOf = (table: Sort): Sort => partsOf(table)[1]!;
