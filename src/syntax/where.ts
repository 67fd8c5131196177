// Reads the local functions and lemmas of a declaration's `where` clause.
import { columnAt } from '../text/text';
import { topLevel } from './binders';
import { helpersStart } from './body';
import { closing, type Token } from './lexer';
import type { Command } from './outline';

export interface LocalDeclaration {
  name: Token;
  /** Its binders and type. */
  statement: Token[];
  /** From after `:=`, or from the first `|`. */
  body: Token[];
}

/** Splits tokens before each one outside brackets at which `starts` holds, and drops what precedes the first. */
export function pieces(tokens: Token[], starts: (token: Token, index: number) => boolean): Token[][] {
  const found: Token[][] = [];
  for (let at = 0; at < tokens.length;) {
    if (starts(tokens[at]!, at)) found.push([]);
    const next = closing(tokens, at) + 1;
    found.at(-1)?.push(...tokens.slice(at, next));
    at = next;
  }
  return found;
}

export function localDeclarations(text: string, { tokens, body }: Command): LocalDeclaration[] {
  const at = body && helpersStart(text, body);
  const clause = at === undefined ? [] : tokens.filter(({ start, kind }) => start > at && kind !== 'doc');
  const column = clause[0] && columnAt(text, clause[0].start);
  const starts = (token: Token, index: number): boolean =>
    index === 0 || (token.margin === column && (token.kind === 'name' || token.text === '@['));
  return pieces(clause, starts).flatMap((piece) => {
    const [name, ...rest] = piece[0]!.text === '@[' ? piece.slice(closing(piece, 0) + 1) : piece;
    const split = topLevel(rest, ':=', '|');
    if (name?.kind !== 'name' || split < 0 || /^(termination_by\??|decreasing_by|finally)$/.test(name.text)) return [];
    return { name, statement: rest.slice(0, split), body: rest.slice(rest[split]!.text === '|' ? split : split + 1) };
  });
}
