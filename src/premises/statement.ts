// Takes a statement apart into binders and a conclusion. It reads source text and Lean's printed goals alike.
import { boundInStatement, QUANTIFIERS, readBinders, topLevel, type Binder } from '../syntax/binders';
import { lex, nesting, type Token } from '../syntax/lexer';
import { HIDDEN_NAMES, readPrintedGoal } from '../terms/printed-goal';
import { NOTATION } from './words';

export interface Statement {
  binders: Binder[];
  /** All after the colon. */
  type: Token[];
  /** What the type assumes: its leading `∀`s and the left sides of its arrows. */
  premises: Token[];
  /** The sides of the concluding `↔` or `=`. Any other conclusion is all on the left. */
  left: Token[];
  right: Token[];
  /** The names that it binds anywhere. */
  bound: Set<string>;
}

/** Where the conclusion starts. An arrow under a later quantifier belongs to that quantifier. */
function conclusionStart(type: Token[]): number {
  let start = 0;
  for (;;) {
    const rest = type.slice(start);
    const stop = rest[0]?.text === '∀' ? topLevel(rest, ',') : topLevel(rest, '→', '->', '↔', ...QUANTIFIERS);
    if (stop < 0 || !/^(,|→|->)$/.test(rest[stop]!.text)) return start;
    start += stop + 1;
  }
}

/** In tokens, among those of `NOTATION`. */
const LONGEST_OPERATOR = 4;

/** The lexer knows no notation, and cuts `<:+:` into four tokens. */
function withOperatorsJoined(text: string, tokens: Token[]): Token[] {
  const joined: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const first = tokens[at]!;
    let last = first.kind === 'symbol' && tokens[at + 1]?.start === first.end ? Math.min(at + LONGEST_OPERATOR, tokens.length) - 1 : at;
    while (last > at && (nesting(tokens[last]!) !== 0 || !NOTATION.has(text.slice(first.start, tokens[last]!.end)))) last--;
    joined.push(last > at ? { ...first, end: tokens[last]!.end, text: text.slice(first.start, tokens[last]!.end) } : first);
    at = last;
  }
  return joined;
}

export function readStatement(text: string): Statement {
  const tokens = withOperatorsJoined(text, lex(text));
  const [binders, after] = readBinders(tokens);
  const type = tokens.slice(after + topLevel(tokens.slice(after), ':') + 1);
  const start = conclusionStart(type);
  const conclusion = type.slice(start);
  const iff = topLevel(conclusion, '↔');
  const middle = iff >= 0 ? iff : topLevel(conclusion, '=');
  const bound = new Set([...binders.flatMap(({ names }) => names), ...boundInStatement(tokens)]);
  const [left, right] = middle < 0 ? [conclusion, []] : [conclusion.slice(0, middle), conclusion.slice(middle)];
  return { binders, type, premises: type.slice(0, start), left, right, bound };
}

/** Puts a colon before a type that stands alone, whose first bracket could pass for a binder. */
export function asStatement(text: string): string {
  const tokens = lex(text);
  return tokens[readBinders(tokens)[1]]?.text === ':' ? text : `: ${text}`;
}

/** A goal as Lean prints it, written as binders and a type. Names that cannot be typed become `_`. */
export function goalAsStatement(printed: string): string {
  const { groups, target } = readPrintedGoal(printed.replace(HIDDEN_NAMES, '_'));
  return [...groups.map(({ names, type }) => `(${names.join(' ')} : ${type})`), `: ${target}`].join(' ');
}

/** The index is built without Lean, so a name that nothing binds is taken for an automatically bound variable if it is as short as one. */
export const mayBeAutoBound = (name: string): boolean => /^(?:[^ℕℤℚℝℂ]|[a-dw-z]s)[\d₀-₉'ₐ-ₜ]*$/u.test(name);

const mentionedIn = (binders: Binder[], type: Token[]): string[] =>
  [...binders.flatMap((binder) => binder.type), ...type].flatMap(({ kind, text }) => (kind === 'name' ? [text.split('.')[0]!] : []));

/** The names that a proof of the statement starts with: those of its binders, and those bound automatically. */
export function localsOf({ binders, type, bound }: Statement): Set<string> {
  const automatic = mentionedIn(binders, type).filter((name) => mayBeAutoBound(name) && !bound.has(name));
  return new Set([...binders.flatMap(({ names }) => names), ...automatic]);
}

/** The names that are bound and never mentioned again. A statement speaks of its data, so these are its assumptions. */
export function assumptionsOf({ binders, type }: Pick<Statement, 'binders' | 'type'>): string[] {
  const mentioned = new Set([...mentionedIn(binders, type), '_']);
  return binders.flatMap(({ names, bracket }) => (bracket === '(' ? names.filter((name) => !mentioned.has(name)) : []));
}

export const assumesSomething = (statement: string): boolean =>
  statement.includes('→') || assumptionsOf(readStatement(statement)).length > 0;
