// Lean's terms as trees. Variables go by name, so every operation that enters a binder has to mind capture.

/** How a binder takes its argument: `(x)`, `{x}`, `⦃x⦄` or `[x]`. */
export type Bracket = '(' | '{' | '⦃' | '[';

export interface Named {
  kind: 'variable' | 'constant';
  name: string;
  /** Written with `@`: its implicit arguments are spelt out. */
  isExplicit?: true;
  /** A constant's universe levels as Lean prints them, such as `.{u, 0}`. */
  levels?: string;
}

export interface Binding {
  kind: 'forall' | 'fun';
  /** `_` where nothing can refer to it, as in `p → q`. */
  name: string;
  bracket: Bracket;
  type: Term;
  body: Term;
}

export type Term =
  | Named
  | Binding
  | { kind: 'let'; keyword: string; name: string; type: Term; value: Term; body: Term }
  /** The head is never an application itself, and there is at least one argument. */
  | { kind: 'apply'; head: Term; args: Term[] }
  /** A structure's field by its number, as in `p.1`. */
  | { kind: 'field'; of: Term; index: number }
  /** A `hole` is a metavariable, or `_` for a part that Lean left out. */
  | { kind: 'sort' | 'literal' | 'hole'; text: string }
  /** Any other syntax, such as `(motive := m)` or a library's own notation: its symbols as they stand, and the terms between them. */
  | { kind: 'verbatim'; parts: (string | Term)[] };

export const HOLE: Term = { kind: 'hole', text: '_' };
export const variable = (name: string): Term => ({ kind: 'variable', name });
export const constant = (name: string): Term => ({ kind: 'constant', name });

export function apply(head: Term, ...args: Term[]): Term {
  if (args.length === 0) return head;
  return head.kind === 'apply' ? { ...head, args: [...head.args, ...args] } : { kind: 'apply', head, args };
}

export const headOf = (term: Term): Term => (term.kind === 'apply' ? term.head : term);
export const argumentsOf = (term: Term): Term[] => (term.kind === 'apply' ? term.args : []);

/** The constant that the term is or applies, else the empty string. */
export function headName(term: Term): string {
  const head = headOf(term);
  return head.kind === 'constant' ? head.name : '';
}

/** Rebuilds a term from its changed children. `bound` is the name that the term binds in that child. */
export function mapChildren(term: Term, change: (child: Term, bound?: string) => Term): Term {
  switch (term.kind) {
    case 'apply':
      return apply(change(term.head), ...term.args.map((each) => change(each)));
    case 'forall':
    case 'fun':
      return { ...term, type: change(term.type), body: change(term.body, term.name) };
    case 'let':
      return { ...term, type: change(term.type), value: change(term.value), body: change(term.body, term.name) };
    case 'field':
      return { ...term, of: change(term.of) };
    case 'verbatim':
      return { ...term, parts: term.parts.map((part) => (typeof part === 'string' ? part : change(part))) };
    default:
      return term;
  }
}

export function childrenOf(term: Term): { child: Term; bound?: string }[] {
  const children: ReturnType<typeof childrenOf> = [];
  mapChildren(term, (child, bound) => (children.push({ child, bound }), child));
  return children;
}

/** The term and all within it, outer before inner. Those under a binder may mention its variable. */
export function subterms(term: Term, found: Term[] = []): Term[] {
  found.push(term);
  for (const { child } of childrenOf(term)) subterms(child, found);
  return found;
}

/** In order of first occurrence. */
export function freeVariables(term: Term, bound: readonly string[] = [], found = new Set<string>()): Set<string> {
  if (term.kind === 'variable' && !bound.includes(term.name)) found.add(term.name);
  for (const each of childrenOf(term)) freeVariables(each.child, each.bound ? [...bound, each.bound] : bound, found);
  return found;
}

/** In order of first occurrence. */
export const constantsIn = (...terms: Term[]): string[] => [
  ...new Set(terms.flatMap((term) => subterms(term)).flatMap((each) => (each.kind === 'constant' ? each.name : []))),
];

/** A type as its leading `∀`s and arrows, and what they lead to. */
export function telescope(type: Term): { binders: Binding[]; conclusion: Term } {
  const binders: Binding[] = [];
  for (; type.kind === 'forall'; type = type.body) binders.push(type);
  return { binders, conclusion: type };
}

const SUFFIXES = ['', "'", ...'₁₂₃₄₅₆₇₈₉'];

/** A name like the wish that is not taken. It is then added to those that are. */
export function freshName(wish: string, taken: Set<string>): string {
  const stem = wish.startsWith('«') ? 'x' : wish;
  let name = [wish, ...SUFFIXES.map((suffix) => stem + suffix)].find((each) => !taken.has(each));
  for (let count = 10; name === undefined; count++) if (!taken.has(`${stem}${count}`)) name = `${stem}${count}`;
  taken.add(name);
  return name;
}

/** The value of a numeral, in plain or in exact printing. */
export function numeralOf(term: Term): bigint | undefined {
  if (term.kind === 'literal') return /^\d+$/.test(term.text) ? BigInt(term.text) : undefined;
  const inner = { 'OfNat.ofNat': argumentsOf(term)[1], nat_lit: argumentsOf(term)[0] }[headName(term)];
  return inner?.kind && numeralOf(inner);
}

/** A constant with every argument spelt out. */
export const explicit = (name: string, ...args: Term[]): Term => apply({ kind: 'constant', name, isExplicit: true }, ...args);

/** Source text that stands for a term as it is. It needs its own brackets. */
export const source = (text: string): Term => ({ kind: 'literal', text });
