// Splits Lean source into tokens. It knows comments, literals and names exactly; what the rest means is left to Lean.
import type { Span } from '../text/text';

export interface Token extends Span {
  /** A `name` is an identifier or a keyword, with its dots. */
  kind: 'name' | 'number' | 'string' | 'doc' | 'comment' | 'symbol';
  text: string;
  /** Its column if no other token but comments stands before it on its line, else -1. */
  margin: number;
}

// Lean's `isLetterLike` and `isSubScriptAlnum`. λ, Π and Σ are syntax.
const LETTER =
  'A-Za-z_\\u03b1-\\u03ba\\u03bc-\\u03fb\\u0391-\\u039f\\u03a1\\u03a2\\u03a4-\\u03a9\\u1f00-\\u1ffe\\u2100-\\u214f\\u{1d49c}-\\u{1d59f}\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u017f';
const PART = `(?:[${LETTER}][${LETTER}0-9'!?\\u2080-\\u2089\\u2090-\\u209c\\u1d62-\\u1d6a\\u2c7c]*|«[^»]*»)`;

/** The source of a pattern, for the `u` flag, that matches one dotted name. */
export const NAME = `${PART}(?:\\.${PART})*`;

const NEXT = new RegExp(
  [
    '(\\s+)',
    '(--[^\\n]*)',
    `(r(#*)"[^]*?"\\4|'(?:[^'\\\\\\n]|\\\\(?:x..|u....|.))')`,
    `(${NAME})`,
    '(0[xX][\\da-fA-F_]+|0[bB][01_]+|0[oO][0-7_]+|\\d[\\d_]*(?:\\.\\d+)?(?:[eE][+-]?\\d+)?)',
    "/-|//|\\\\/|:=|=>|<;>|<\\|>?|\\|>\\.?|\\|\\|+|->|<-|::|\\.\\.\\.?|@\\[|\\]'|''|[^]",
  ].join('|'),
  'uy',
);

function blockCommentEnd(text: string, start: number): number {
  const marks = /\/-|-\//g;
  // Lean takes the character after the opening mark unread.
  marks.lastIndex = start + 3;
  for (let depth = 1, mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === '/-' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return text.length;
}

/** Where the characters of a string end: after its closing quote, or before the brace that opens a term in `s!"…{term}…"`. */
function stringEnd(text: string, from: number, isInterpolated: boolean): { end: number; opensTerm: boolean } {
  for (let at = from; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '"') return { end: at + 1, opensTerm: false };
    else if (isInterpolated && text[at] === '{') return { end: at, opensTerm: true };
  }
  return { end: text.length, opensTerm: false };
}

const startsInterpolation = (previous: Token | undefined, quote: number): boolean =>
  previous?.kind === 'name' && (previous.end === quote ? previous.text.endsWith('!') : /^[smf]!$/.test(previous.text));

/** Every token in the span, comments included. An interpolated string comes in pieces, with the tokens of its terms between them. */
export function scan(text: string, { start: from, end: to }: Span = { start: 0, end: text.length }): Token[] {
  const tokens: Token[] = [];
  let line = from === 0 ? 0 : text.lastIndexOf('\n', from - 1) + 1;
  let first = text.slice(line, from).trim() === '';
  /** For each term of a string that we are in, how many braces are open. */
  const braces: number[] = [];
  const readString = (at: number, isInterpolated: boolean): number => {
    const { end, opensTerm } = stringEnd(text, at, isInterpolated);
    if (opensTerm) braces.push(0);
    return end;
  };
  for (let start = from, end: number; start < to; start = end) {
    NEXT.lastIndex = start;
    const [whole, space, comment, literal, , name, number] = NEXT.exec(text)!;
    let kind: Token['kind'] = comment ? 'comment' : literal ? 'string' : name ? 'name' : number ? 'number' : 'symbol';
    end = start + whole.length;
    if (space) {
      const newline = space.lastIndexOf('\n');
      if (newline >= 0) [line, first] = [start + newline + 1, true];
      continue;
    }
    if (whole === '/-') [kind, end] = [/[-!]/.test(text[end] ?? '') ? 'doc' : 'comment', blockCommentEnd(text, start)];
    if (whole === '"') [kind, end] = ['string', readString(start + 1, startsInterpolation(tokens.at(-1), start))];
    tokens.push({
      kind,
      start,
      end,
      text: end - start === whole.length ? whole : text.slice(start, end),
      margin: first ? start - line : -1,
    });
    if (kind !== 'comment') first = false;
    if (braces.length === 0 || (whole !== '{' && whole !== '}')) continue;
    const open = braces.pop()! + (whole === '{' ? 1 : -1);
    if (open > 0) braces.push(open);
    else if (end < to) {
      [start, end] = [end, readString(end, true)];
      if (start < end) tokens.push({ kind: 'string', start, end, text: text.slice(start, end), margin: -1 });
    }
  }
  return tokens;
}

/** The tokens that Lean's parser sees. */
export const lex = (text: string, span?: Span): Token[] => scan(text, span).filter(({ kind }) => kind !== 'comment');

export const namesIn = (text: string, span?: Span): string[] =>
  scan(text, span).flatMap((token) => (token.kind === 'name' ? [token.text] : []));

const OPENING = new Set(['(', '[', '{', '⟨', '⦃', '⟦', '‹', '@[']);
const CLOSING = new Set([')', ']', "]'", '}', '⟩', '⦄', '⟧', '›']);

/** 1 for an opening bracket, -1 for a closing one. */
export const nesting = ({ text }: Token): number => (OPENING.has(text) ? 1 : CLOSING.has(text) ? -1 : 0);

/** The index of the token that closes the bracket at `open`, or the last index if none does. */
export function closing(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let index = open; index < tokens.length; index++) if ((depth += nesting(tokens[index]!)) <= 0) return index;
  return tokens.length - 1;
}

const PAIRS: Record<string, string> = { ')': '(', ']': '[', "]'": '[', '}': '{', '⟩': '⟨', '⦄': '⦃', '⟧': '⟦', '›': '‹' };

/** The index of each opening bracket's partner, for those that have one. */
export function partnersOf(tokens: readonly Token[]): Map<number, number> {
  const partners = new Map<number, number>();
  const open: number[] = [];
  for (const [index, token] of tokens.entries()) {
    if (nesting(token) > 0) open.push(index);
    const match = nesting(token) < 0 ? open.findLastIndex((at) => tokens[at]!.text.endsWith(PAIRS[token.text]!)) : -1;
    if (match >= 0) partners.set(open.splice(match)[0]!, index);
  }
  return partners;
}

/** The tokens that no pair of brackets holds, with their indices. A notation may use a bracket with no partner. */
export function outsideBrackets(tokens: readonly Token[]): [number, Token][] {
  const partners = partnersOf(tokens);
  const found: [number, Token][] = [];
  for (let index = 0; index < tokens.length; index = (partners.get(index) ?? index) + 1) found.push([index, tokens[index]!]);
  return found;
}
