// Compares terms up to the names of their bound variables, and matches a pattern against a term.
import { apply, childrenOf, freeVariables, HOLE, mapChildren, type Term } from './term';

/** What is left of a term without its children and the name that it binds. */
function outline(term: Term): string {
  const shell = mapChildren(term, () => HOLE);
  return JSON.stringify('body' in shell ? [shell.kind, 'bracket' in shell ? shell.bracket : shell.keyword] : shell);
}

/**
 * The values for the pattern's `unknowns` that make it the term, if there are any. It is first-order and does not unfold:
 * an unknown at the head of an application takes the term's head and its leading arguments.
 */
export function match(pattern: Term, term: Term, unknowns: ReadonlySet<string>): Map<string, Term> | undefined {
  const values = new Map<string, Term>();
  /** `ours` and `theirs` are the binders passed so far in the pattern and in the term. */
  function visit(part: Term, other: Term, ours: string[], theirs: string[]): boolean {
    if (part.kind === 'variable') {
      const depth = ours.lastIndexOf(part.name);
      if (depth >= 0 || !unknowns.has(part.name))
        return other.kind === 'variable' && theirs.lastIndexOf(other.name) === depth && (depth >= 0 || other.name === part.name);
      if (theirs.length > 0 && [...freeVariables(other)].some((name) => theirs.includes(name))) return false;
      const earlier = values.get(part.name);
      return earlier ? isSame(earlier, other) : values.set(part.name, other).size > 0;
    }
    if (part.kind !== other.kind) return false;
    if (part.kind === 'constant' && other.kind === 'constant') return part.name === other.name && part.levels === other.levels;
    if (part.kind === 'apply' && other.kind === 'apply') {
      const spare = other.args.length - part.args.length;
      return (
        spare >= 0 &&
        visit(part.head, apply(other.head, ...other.args.slice(0, spare)), ours, theirs) &&
        part.args.every((each, index) => visit(each, other.args[spare + index]!, ours, theirs))
      );
    }
    const others = childrenOf(other);
    return (
      outline(part) === outline(other) &&
      childrenOf(part).every(({ child, bound }, index) =>
        bound
          ? visit(child, others[index]!.child, [...ours, bound], [...theirs, others[index]!.bound!])
          : visit(child, others[index]!.child, ours, theirs),
      )
    );
  }
  return visit(pattern, term, [], []) ? values : undefined;
}

const NO_UNKNOWNS = new Set<string>();

export const isSame = (one: Term, other: Term): boolean => match(one, other, NO_UNKNOWNS) !== undefined;
