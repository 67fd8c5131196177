// What a definition's equations tell of its recursion.
import { isSame } from './match';
import { argumentsOf, constantsIn, headName, subterms, telescope, type Term } from './term';

export interface Equation {
  name: string;
  /** `∀ …, f patterns = value`, with conditions where patterns overlap. */
  statement: Term;
}

/** Arguments are counted as the equations show them, so implicit ones count only where those were printed in full. */
export interface Recursion {
  isRecursive: boolean;
  /** The first argument that is a part of its pattern in every call. There is none if the recursion goes by a measure. */
  recursiveArgument?: number;
  /** The arguments that some call changes. Those besides the recursive one are what an induction has to generalise. */
  changingArguments: number[];
  /** The `let rec` and `where` functions that it calls, each a definition of its own. */
  localFunctions: string[];
}

/** Lean's own auxiliaries also stand in a definition's namespace. */
const GENERATED = /\.(_[^.]*|(match|proof)_\d[\d_]*)(\.|$)/;

export function recursionOf(name: string, equations: readonly Equation[]): Recursion {
  const sides = equations
    .map(({ statement }) => argumentsOf(telescope(statement).conclusion).slice(-2))
    .filter((each) => each.length === 2);
  const calls = sides.flatMap(([left, right]) => {
    const parts = subterms(right!);
    const heads = new Set(parts.flatMap((each) => (each.kind === 'apply' ? each.head : [])));
    return parts
      .filter((each) => headName(each) === name && !heads.has(each))
      .map((call) => ({ patterns: argumentsOf(left!), given: argumentsOf(call) }));
  });
  const places = calls[0]?.patterns.map((_, index) => index) ?? [];
  const isAmong = (term: Term | undefined, others: Term[]): boolean => !!term && others.some((other) => isSame(term, other));
  return {
    isRecursive: calls.length > 0,
    recursiveArgument: places.find((at) =>
      calls.every(({ patterns, given }) => patterns[at] && isAmong(given[at], subterms(patterns[at]).slice(1))),
    ),
    changingArguments: places.filter((at) => calls.some(({ patterns, given }) => !isAmong(given[at], patterns.slice(at, at + 1)))),
    localFunctions: constantsIn(...sides.map(([, right]) => right!)).filter((each) => each.startsWith(`${name}.`) && !GENERATED.test(each)),
  };
}
