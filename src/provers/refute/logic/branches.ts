// `if` and `match` between propositions. The branch that is taken is the whole for Lean too, so its proof serves as it is.
import { instantiate } from '../../../terms/substitute';
import {
  apply,
  argumentsOf,
  constant,
  freeVariables,
  headName,
  headOf,
  source,
  variable,
  type Binding,
  type Term,
} from '../../../terms/term';
import { NAT } from '../data/library-sorts';
import type { Computation } from '../data/evaluator';
import { ERASED, isReadable } from '../data/sort';
import { assign, type Value } from '../data/values';
import type { Variable } from '../scope';
import { UNKNOWN, UNTESTABLE, type Formula, type Rig } from './finding';

export async function conditional(rig: Rig, term: Term): Promise<Formula> {
  const [, condition, , ...branches] = argumentsOf(term);
  const parts = [condition!, ...branches.map((each) => (headName(term) === 'dite' ? apply(each, constant('lcProof')) : each))];
  const [test, whenTrue, whenFalse] = await Promise.all(parts.map((each) => rig.formula(each)));
  return {
    async judge(assignment, derivation) {
      const { holds } = await test!.judge(assignment, derivation);
      return holds === undefined
        ? UNKNOWN
        : { ...(await (holds ? whenTrue : whenFalse)!.judge(assignment, derivation)), isComputed: false };
    },
  };
}

const bindersOf = (term: Term): Binding[] => (term.kind === 'fun' ? [term, ...bindersOf(term.body)] : []);
const withBody = (term: Term, body: Term): Term => (term.kind === 'fun' ? { ...term, body: withBody(term.body, body) } : body);

/** Lean runs the same `match` with other results: the number of the arm, and then each of the arm's variables. */
export async function matching(rig: Rig, term: Term): Promise<Formula> {
  const { scope, sorts, evaluator } = rig;
  const args = argumentsOf(term);
  const at = args.findIndex((each) => bindersOf(each).at(-1)?.body.kind === 'sort');
  if (at < 0) return UNTESTABLE;
  const firstArm = at + 1 + bindersOf(args[at]!).length;
  const yielding = (type: Term, result: (arm: number) => Term): Term =>
    apply(
      headOf(term),
      ...args.map((each, index) =>
        index === at ? withBody(each, type) : index < firstArm ? each : withBody(each, result(index - firstArm)),
      ),
    );
  async function armOf(
    arm: Term,
    number: number,
  ): Promise<{ formula: Formula; variables: Variable[]; computations: (Computation | undefined)[] }> {
    const [variables, extractions]: [Variable[], Term[]] = [[], []];
    let body = arm;
    for (const { name } of bindersOf(arm)) {
      const binding = body as Binding;
      const sort =
        freeVariables(binding.body).has(binding.name) && !(await scope.isProposition(binding.type))
          ? await sorts.of(binding.type)
          : undefined;
      const added = sort && isReadable(sort) ? Object.assign(scope.add(name, binding.type), { sort }) : undefined;
      body = instantiate(binding, added ? variable(added.name) : constant('lcProof'));
      if (!added) continue;
      variables.push(added);
      extractions.push(yielding(binding.type, (each) => (each === number ? variable(name) : source(ERASED))));
    }
    const [formula, ...computations] = await Promise.all([
      rig.formula(body),
      ...extractions.map((each, index) => evaluator.compile(each, variables[index]!.sort!)),
    ]);
    return { variables, formula, computations };
  }
  const [choose, arms] = await Promise.all([
    sorts.of(NAT).then((sort) =>
      evaluator.compile(
        yielding(NAT, (arm) => source(String(arm))),
        sort!,
      ),
    ),
    Promise.all(args.slice(firstArm).map(armOf)),
  ]);
  return {
    async judge(assignment, derivation) {
      const arm = arms[Number((await choose?.(assignment))?.tag)];
      const values = await Promise.all(arm?.computations.map(async (compute) => compute?.(assignment)) ?? []);
      if (!arm || values.includes(undefined)) return UNKNOWN;
      return { ...(await arm.formula.judge(assign(arm.variables, values as Value[], assignment), derivation)), isComputed: false };
    },
  };
}
