// Propositions that Lean cannot decide and that are given by cases: inductive predicates, definitions that match, and a value's validity.
// Arguments that are plain data are matched against each rule. Types, functions and predicates are put into the rules' text.
import type { Cases } from '../../../lean/declarations';
import { lazy, memoised, once } from '../../../premises/memo';
import { partsOfName } from '../../../syntax/names';
import { printTerm } from '../../../terms/print';
import { instantiate, substitute } from '../../../terms/substitute';
import {
  apply,
  argumentsOf,
  constant,
  explicit,
  freeVariables,
  headName,
  headOf,
  telescope,
  variable,
  type Binding,
  type Term,
} from '../../../terms/term';
import type { Computation } from '../data/evaluator';
import { argument, isReadable } from '../data/sort';
import { assign, keyOf, valueIn, type Assignment, type Value } from '../data/values';
import type { Variable } from '../scope';
import { conditionOf, open, VALID, type Item } from './binders';
import { argumentFor, blockOf, type Block, type Solutions } from './block';
import { byTactic, UNKNOWN, UNTESTABLE, type Derivation, type Finding, type Formula, type Rig, type Solver } from './finding';
import { computationOf } from './patterns';

/** A constructor of a predicate, or with a `value` an equation of a definition. */
interface Rule {
  name: string;
  binders: Binding[];
  /** How many of the binders are the predicate's own parameters. */
  parameterCount?: number;
  patterns: Term[];
  value?: Term;
}

interface Relation {
  name: string;
  parameters: Omit<Binding, 'body'>[];
  rules: Rule[];
}

/** A rule, for given types and functions. */
interface Use {
  rule: Rule;
  /** One for each binder; none where an argument stands for it. */
  fields: (Item | undefined)[];
  block: Block;
  value?: Formula;
}

const DEEPEST = 100;
/** A rule that changes a function, such as a store, makes a new instance at each step. */
const MOST_INSTANCES = 60;
const TRUSTED_PROOF = constant('lcProof');

const rulesOf = ({ parameters, constructors }: Cases, more: (built: Term) => Term[]): Rule[] =>
  constructors.map(({ name, fields, indices, built }) => ({
    name,
    binders: [...parameters, ...fields],
    parameterCount: parameters.length,
    patterns: [...parameters.map((each) => variable(each.name)), ...indices, ...more(built)],
  }));

/** The relation that the proposition applies, and its arguments. */
async function relationOf({ scope }: Rig, term: Term): Promise<[Relation, Term[]] | undefined> {
  const [name, args] = [headName(term), argumentsOf(term)];
  if (name === VALID) {
    const type = await scope.plainType(args[0]!);
    const cases = (await scope.casesOf(headName(type)))!;
    const leading = [...cases.parameters, ...cases.indices];
    const own = {
      ...leading[0],
      kind: 'forall',
      name: '_',
      bracket: '(',
      type: apply(headOf(type), ...leading.map((each) => variable(each.name))),
    } as const;
    return [
      { name: `${VALID} ${headName(type)}`, parameters: [...leading, own], rules: rulesOf(cases, (built) => [built]) },
      [...argumentsOf(type), args[1]!],
    ];
  }
  const cases = await scope.casesOf(name);
  if (cases) return [{ name, parameters: [...cases.parameters, ...cases.indices], rules: rulesOf(cases, () => []) }, args];
  const definition = await scope.definitionOf(name);
  return (
    definition && [
      { name, parameters: telescope(definition.type).binders, rules: definition.clauses.map((clause) => ({ name, ...clause })) },
      args,
    ]
  );
}

/** For each argument: its type, and what stands for it in the rules. That is a new variable where it is data. */
async function placesFor(
  { scope, sorts }: Rig,
  { parameters }: Relation,
  args: Term[],
): Promise<{ type: Term; term: Term; data?: Variable }[]> {
  const values = new Map<string, Term>();
  const places = [];
  for (const [index, given] of args.entries()) {
    const parameter = parameters[index];
    const type = parameter ? substitute(parameter.type, values) : constant('Unit');
    const isFixed = !parameter || parameter.bracket === '[' || telescope(type).conclusion.kind === 'sort';
    const isProof = !isFixed && (await scope.isProposition(type));
    const sort = isFixed || isProof ? undefined : await sorts.of(type);
    const data = sort && isReadable(sort) ? Object.assign(scope.add(parameter!.name, type), { sort }) : undefined;
    const term = data ? variable(data.name) : isProof ? TRUSTED_PROOF : given;
    if (parameter) values.set(parameter.name, term);
    places.push({ type, term, data });
  }
  return places;
}

async function useOf(rig: Rig, rule: Rule, places: Awaited<ReturnType<typeof placesFor>>, output?: Variable): Promise<Use | undefined> {
  const positions = rule.binders.map(({ name }) =>
    rule.patterns.findIndex(
      (each, at) => each.kind === 'variable' && each.name === name && places[at] && (!output || places[at].data !== output),
    ),
  );
  let rest = rule.binders.reduceRight<Term>(
    (body, binder) => ({ ...binder, body }),
    apply(constant('rule'), rule.value ?? constant('True'), ...rule.patterns),
  );
  const fields: Use['fields'] = [];
  for (const at of positions) {
    const opened = at < 0 ? await open(rig, rest as Binding) : { item: undefined, body: instantiate(rest as Binding, places[at]!.term) };
    if (!opened) return undefined;
    fields.push(opened.item);
    rest = opened.body;
  }
  const [value, ...patterns] = argumentsOf(rest) as [Term, ...Term[]];
  const heads = places.slice(0, patterns.length).flatMap(({ type, term, data }, at) => {
    const isOpen = data ?? (term !== TRUSTED_PROOF && type.kind !== 'sort' && freeVariables(patterns[at]!).size > 0);
    return isOpen && !positions.includes(at) ? conditionOf(rig, explicit('Eq', type, term, patterns[at]!)) : [];
  });
  const result: Item[] = output ? [{ kind: 'data', variable: output, binding: { name: '_', bracket: '(' } }] : [];
  const body = apply(value, ...places.slice(patterns.length).map(({ term }) => term));
  const [block, formula] = await Promise.all([
    blockOf(rig, [...heads, ...fields.filter((each) => each !== undefined), ...result], [body]),
    rule.value && rig.formula(body),
  ]);
  return { rule, fields, block, value: formula };
}

/** The relation for given types and functions. Its rules are compiled when first used, since they may use the relation itself. */
class Instance {
  readonly data: Variable[];
  private readonly uses = memoised((isSolving: boolean) =>
    Promise.all(this.relation.rules.map((rule) => useOf(this.rig, rule, this.places, isSolving ? this.data.at(-1) : undefined))),
  );

  constructor(
    private readonly rig: Rig,
    private readonly relation: Relation,
    readonly places: Awaited<ReturnType<typeof placesFor>>,
  ) {
    this.data = places.flatMap(({ data }) => data ?? []);
  }

  /** Tries every rule. With one value too few, the last argument is what is sought. Undefined when the search has gone too far. */
  async apply(
    values: Value[],
    outer: Assignment,
    { fuel, calls }: Derivation,
  ): Promise<{ tried: [Use, Solutions][]; within: Derivation } | undefined> {
    const call = `${this.data[0]?.name ?? this.relation.name} ${keyOf(values)}`;
    const within = { fuel, calls: [...calls, call] };
    // A shortest derivation does not go through its own conclusion.
    if (calls.includes(call)) return { tried: [], within };
    const uses = await this.uses(values.length < this.data.length);
    if (fuel.left-- <= 0 || calls.length > DEEPEST || uses.includes(undefined)) return undefined;
    const assignment = assign(this.data.slice(0, values.length), values, outer);
    return {
      tried: await Promise.all(
        (uses as Use[]).map(async (use): Promise<[Use, Solutions]> => [use, await use.block.solve(assignment, within)]),
      ),
      within,
    };
  }
}

const instances = once((_: Rig) => new Map<string, Instance>());

const isProofOf = (item: Item | undefined, failure: Solutions['failure']): boolean =>
  item?.kind === 'condition' && item.variable === failure?.[0];

/** Takes a derivation apart by `cases`, if each rule whose conclusion fits has a premise that fails. */
function byCases(tried: [Use, Solutions][]): Finding['evidence'] | undefined {
  const arms = tried.filter(([{ fields }, { failure, wasGuessed }]) => wasGuessed || fields.some((item) => isProofOf(item, failure)));
  if (arms.length === 0 || arms.some(([, { wasGuessed }]) => wasGuessed)) return undefined;
  return (writer, fact) => {
    const cases = arms.map(([{ rule, fields }, { failure }]) => {
      const premise = writer.freshName();
      const names = fields.slice(rule.parameterCount).map((item) => (isProofOf(item, failure) ? premise : '_'));
      return `| @${partsOfName(rule.name).at(-1)} ${names.join(' ')} => exact ${argument(failure![1].evidence(writer, premise))}`;
    });
    return `by cases ${fact} with ${cases.join(' ')}`;
  };
}

async function conclude(term: Term, assignment: Assignment, tried: [Use, Solutions][], within: Derivation): Promise<Finding> {
  const fitting = tried.flatMap(([use, { found }]) => found.map((solution) => ({ use, solution })));
  const { use, solution } = fitting.find((each) => each.solution.isSure) ?? fitting[0] ?? {};
  if (use?.value) return { ...(await use.value.judge(solution!.assignment, within)), isComputed: false };
  if (use && solution)
    return {
      ...byTactic(term, assignment, true, solution.isSure),
      evidence: (writer) =>
        [`@${use.rule.name}`, ...use.fields.map((item) => (item ? argumentFor(item, solution, writer) : '_'))].join(' '),
    };
  if (tried.some(([{ value }, { hasUnknown }]) => value ?? hasUnknown)) return UNKNOWN;
  const finding = byTactic(
    term,
    assignment,
    false,
    tried.every(([, { isComplete }]) => isComplete),
  );
  return { ...finding, evidence: (writer, fact) => (byCases(tried) ?? finding.evidence)(writer, fact) };
}

export async function byRules(rig: Rig, term: Term): Promise<Formula> {
  const [relation, args] = (await relationOf(rig, term)) ?? [];
  if (!relation || !args) return UNTESTABLE;
  if (headName(term) !== VALID) rig.opened.add(relation.name);
  const fresh = await placesFor(rig, relation, args);
  const key = [relation.name, ...fresh.map((place) => (place.data ? '_' : printTerm(place.term)))].join(' | ');
  if (!instances(rig).has(key) && instances(rig).size >= MOST_INSTANCES) return UNTESTABLE;
  const instance =
    instances(rig).get(key) ??
    instances(rig)
      .set(key, new Instance(rig, relation, fresh))
      .get(key)!;
  const given = args.flatMap((each, at) => (fresh[at]!.data ? { term: each, sort: fresh[at]!.data.sort!, at } : []));
  const computations = await Promise.all(given.map((each) => computationOf(rig, each.term, each.sort)));
  if (computations.includes(undefined)) return UNTESTABLE;
  const applied = async (assignment: Assignment, derivation: Derivation, count: number): ReturnType<Instance['apply']> => {
    const values = await Promise.all((computations as Computation[]).slice(0, count).map((compute) => compute(assignment)));
    return values.includes(undefined) ? undefined : instance.apply(values as Value[], assignment, derivation);
  };
  const culprits = lazy(() => {
    const types = new Map(relation.parameters.map(({ name }, at) => [name, args[at]!]));
    return given
      .filter((each) => each.term.kind !== 'variable')
      .map((each) => ({ term: each.term, type: substitute(relation.parameters[each.at]!.type, types) }));
  });
  const last = given.at(-1);
  const sought =
    last?.term.kind === 'variable' && given.length > 1 && !relation.rules[0]?.value && headName(term) !== VALID
      ? rig.scope.get(last.term.name)
      : undefined;
  const solver = (output: Variable): Solver => ({
    needs: rig.scope.needs(...args.filter((_, at) => at !== last!.at)),
    gives: [output],
    async solve(rest, derivation) {
      const result = await applied(rest, derivation, given.length - 1);
      const values = new Set(
        result?.tried.flatMap(([, { found }]) => found.map(({ assignment }) => valueIn(assignment, instance.data.at(-1)!.name))),
      );
      return {
        found: [...values].map((value) => ({ name: output.name, value, rest })),
        isComplete: result?.tried.every(([, { isComplete }]) => isComplete) ?? false,
      };
    },
  });
  return {
    solvers: sought && [solver(sought)],
    async judge(assignment, derivation) {
      const result = await applied(assignment, derivation, given.length);
      const finding = result ? await conclude(term, assignment, result.tried, result.within) : UNKNOWN;
      return {
        ...finding,
        culprits: () => [...culprits().map((each) => ({ ...each, assignment })), { term, assignment, holds: finding.holds! }],
      };
    },
  };
}
