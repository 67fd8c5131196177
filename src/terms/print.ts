// Writes a term on one line, as source that Lean reads back as the same term.
import { INFIXES } from './notation';
import { argumentsOf, freeVariables, headOf, type Binding, type Term } from './term';

/** Precedences on Lean's scale. A binder's body runs as far as it can, so a binder is the loosest of all. */
const [BINDER, ARROW, NEGATION, APPLICATION, ATOM] = [0, 25, 40, 1022, 1024];
const CLOSER = { '(': ')', '{': '}', '⦃': '⦄', '[': ']' };

type Printed = [text: string, precedence: number];

function within(least: number, term: Term): string {
  const [text, precedence] = withNotation(term) ?? plain(term);
  return precedence < least ? `(${text})` : text;
}

export const printTerm = (term: Term): string => within(BINDER, term);

function binder({ name, bracket, type }: Binding): string {
  if (bracket === '[' && name === '_') return `[${printTerm(type)}]`;
  return `${bracket}${name} : ${printTerm(type)}${CLOSER[bracket]}`;
}

/** Notation stands for a constant whose implicit arguments and levels are left to Lean. */
function withNotation(term: Term): Printed | undefined {
  const [head, args] = [headOf(term), argumentsOf(term)];
  if (head.kind !== 'constant' || head.isExplicit || head.levels) return undefined;
  if (args.some((each) => each.kind === 'verbatim' && each.parts[2] === ':=')) return undefined;
  const [first, second] = args as [Term, Term];
  const infix = args.length === 2 ? INFIXES.get(head.name) : undefined;
  if (infix) {
    const [whole, left, right] = infix.precedence;
    return [`${within(left, first)} ${infix.symbol} ${within(right, second)}`, whole];
  }
  if (head.name === 'List.nil' && args.length === 0) return ['[]', ATOM];
  if (head.name === 'Not' && args.length === 1) return [`¬${within(NEGATION, first)}`, NEGATION - 1];
  if (head.name === 'Exists' && args.length === 1 && first.kind === 'fun' && first.bracket === '(')
    return [`∃ ${binder(first)}, ${printTerm(first.body)}`, BINDER];
  return undefined;
}

function plain(term: Term): Printed {
  switch (term.kind) {
    case 'variable':
    case 'constant':
      return [`${term.isExplicit ? '@' : ''}${term.name}${term.levels ?? ''}`, ATOM];
    case 'sort':
      return [term.text, term.text === 'Prop' ? ATOM : APPLICATION];
    case 'literal':
    case 'hole':
      return [term.text, ATOM];
    case 'apply':
      return [[term.head, ...term.args].map((each) => within(ATOM, each)).join(' '), APPLICATION];
    case 'field': {
      const isBare = term.of.kind === 'variable' && !term.of.isExplicit;
      return [`${isBare ? printTerm(term.of) : `(${printTerm(term.of)})`}.${term.index}`, ATOM];
    }
    case 'forall':
      if (term.bracket === '(' && !freeVariables(term.body).has(term.name))
        return [`${within(ARROW + 1, term.type)} → ${within(ARROW, term.body)}`, ARROW];
      return [`∀ ${binder(term)}, ${printTerm(term.body)}`, BINDER];
    case 'fun':
      return [`fun ${binder(term)} => ${printTerm(term.body)}`, BINDER];
    case 'let':
      return [
        `${term.keyword} ${term.name} : ${within(ARROW, term.type)} := ${within(ARROW, term.value)}; ${printTerm(term.body)}`,
        BINDER,
      ];
    case 'verbatim': {
      const text = term.parts.map((part) => (typeof part === 'string' ? part : within(APPLICATION, part))).join(' ');
      const isBracketed = typeof term.parts[0] === 'string' && /^[({⦃[⟨]$/.test(term.parts[0]);
      return isBracketed ? [text.replace(/^(.) | (.)$/g, '$1$2'), ATOM] : [text, BINDER];
    }
  }
}
