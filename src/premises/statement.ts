// Takes a statement apart into binders and a conclusion. It reads source text and Lean's printed goals alike.
import { closing, lex, nesting, type Token } from '../syntax/lexer';
import { NOTATION } from './words';

export interface Binder {
  names: string[];
  /** `(`, `{`, `⦃` or `[`. */
  bracket: string;
  type: Token[];
}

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

const QUANTIFIERS = new Set(['∀', '∃', 'fun', 'λ', 'Σ', '∑', '∏', '⨆', '⨅', '⋃', '⋂', '∫', 'let', 'have']);
const BINDER_BRACKETS = new Set(['(', '{', '⦃', '[']);

/** The index of the first token outside brackets that is one of `texts`, or -1. */
export function topLevel(tokens: readonly Token[], ...texts: string[]): number {
  let depth = 0;
  return tokens.findIndex((token) => (depth += nesting(token)) === 0 && texts.includes(token.text));
}

/** The bracketed binders at the front, and the index after them. */
export function readBinders(tokens: Token[]): [Binder[], number] {
  const binders: Binder[] = [];
  let at = 0;
  while (BINDER_BRACKETS.has(tokens[at]?.text ?? '')) {
    const end = closing(tokens, at);
    const bracket = tokens[at]!.text;
    const inside = tokens.slice(at + 1, end);
    const colon = topLevel(inside, ':');
    const named = colon >= 0 ? colon : bracket === '[' ? 0 : inside.length;
    const names = inside.slice(0, named).flatMap(({ kind, text }) => (kind === 'name' ? [text] : []));
    binders.push({ names, bracket, type: inside.slice(colon >= 0 ? colon + 1 : named) });
    at = end + 1;
  }
  return [binders, at];
}

/** The names that quantifiers, `fun`s and bracketed binders introduce. */
function boundIn(tokens: Token[], bound: Set<string>): void {
  for (const [index, { text }] of tokens.entries()) {
    if (!QUANTIFIERS.has(text) && !BINDER_BRACKETS.has(text)) continue;
    let end = index + 1;
    while (tokens[end]?.kind === 'name' && !tokens[end]!.text.includes('.')) end++;
    if (QUANTIFIERS.has(text) || tokens[end]?.text === ':') for (const token of tokens.slice(index + 1, end)) bound.add(token.text);
  }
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
  const bound = new Set(binders.flatMap(({ names }) => names));
  boundIn(tokens, bound);
  const [left, right] = middle < 0 ? [conclusion, []] : [conclusion.slice(0, middle), conclusion.slice(middle)];
  return { binders, type, premises: type.slice(0, start), left, right, bound };
}

/** Puts a colon before a type that stands alone, whose first bracket could pass for a binder. */
export function asStatement(text: string): string {
  const tokens = lex(text);
  return tokens[readBinders(tokens)[1]]?.text === ':' ? text : `: ${text}`;
}

/** A goal as Lean prints it, written as binders and a type. Names that cannot be typed become `_`. */
export function goalAsStatement(goal: string): string {
  const lines = goal
    .replace(/^case .*\n/, '')
    .replace(/\S*?✝[⁰¹²³⁴-⁹]*/gu, (name) => `${/^[(⟨[{¬↑]*/u.exec(name)![0]}_`)
    .split(/\n(?=\S)/);
  return lines.map((line) => (line.startsWith('⊢') ? `:${line.slice(1)}` : `(${line})`)).join(' ');
}

/** Whether a name that nothing binds is most likely an automatically bound variable. */
export const looksLocal = (name: string): boolean => /^(?:[^ℕℤℚℝℂ]|[a-dw-z]s)[\d₀-₉'ₐ-ₜ]*$/u.test(name);

/** The names that a proof of the statement starts with: those of its binders, and those bound automatically. */
export function localsOf({ binders, type, bound }: Statement): Set<string> {
  const mentioned = [...binders.flatMap((binder) => binder.type), ...type].flatMap(({ kind, text }) =>
    kind === 'name' ? [text.split('.')[0]!] : [],
  );
  return new Set([...binders.flatMap(({ names }) => names), ...mentioned.filter((name) => looksLocal(name) && !bound.has(name))]);
}
