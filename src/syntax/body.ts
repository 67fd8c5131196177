// Proposes how a declaration's body divides into terms and clauses. Only Lean can tell which of them are proofs.
import { columnAt, indentAt, type Span } from '../text/text';
import { lex, nesting, outsideBrackets, partnersOf, type Token } from './lexer';
import { spanOf, splitAtCommas } from './phrases';
import { allBlocks, blocksIn } from './steps';
import type { Site } from './target';

/** The right-hand sides of a row of arms or fields. */
function rightSides(text: string, tokens: Token[], arrow: string): Token[][] {
  const column = tokens[0] ? columnAt(text, tokens[0].start) : 0;
  const starts = tokens.flatMap((token, index) =>
    index === 0 || (token.margin >= 0 && token.margin <= column && (arrow === ':=' || token.text === '|')) ? [index] : [],
  );
  return starts
    .map((start, index) => tokens.slice(start, starts[index + 1]))
    .map((item) => item.slice(item.findIndex((token) => token.text === arrow) + 1 || item.length));
}

/** The parts of a body that Lean elaborates as terms: the value or each arm's, `decreasing_by`, and what `where` defines. */
export function partsOf(text: string, body: Span): Span[] {
  const tokens = lex(text, body);
  const starts = tokens.flatMap((token, index) =>
    index === 0 || /^(termination_by|decreasing_by|where)$/.test(token.text) ? [index] : [],
  );
  const parts = starts.flatMap((start, index) => {
    const own = tokens.slice(start, starts[index + 1]);
    const head = own[0]!.text;
    return head === 'termination_by'
      ? []
      : head === 'where'
        ? rightSides(text, own.slice(1), ':=')
        : head === '|'
          ? rightSides(text, own, '=>')
          : [own];
  });
  return parts.filter((part) => part.length).map(spanOf);
}

/** The terms that stand in brackets, between commas, or as the value of a field there. */
export const bracketedTerms = (tokens: Token[]): Span[] =>
  [...partnersOf(tokens)]
    .flatMap(([open, close]) => splitAtCommas(tokens.slice(open + 1, close)))
    .map((part) => (part[1]?.text === ':=' ? part.slice(2) : part))
    .filter((part) => part.length)
    .map(spanOf);

/** Where the `where` clause starts that declares helpers after the body proper. A body that opens with `where` lists fields. */
export const helpersStart = (text: string, body: Span): number | undefined =>
  outsideBrackets(lex(text, body)).find(([index, token]) => index > 0 && token.text === 'where')?.[1].start;

/** Each `termination_by` and `decreasing_by` clause, with its keyword. Those of helpers are followed by more of the body. */
export function terminationClauses(text: string, span: Span): Span[] {
  const tokens = lex(text, span);
  return tokens.flatMap((keyword, index) => {
    if (keyword.text !== 'termination_by' && keyword.text !== 'decreasing_by') return [];
    const margin = indentAt(text, keyword.start);
    let depth = 0;
    const isPast = (token: Token): boolean =>
      (token.margin >= 0 && token.margin <= margin) ||
      (depth += nesting(token)) < 0 ||
      /^(where|termination_by|decreasing_by)$/.test(token.text) ||
      (token.text === ';' && keyword.text === 'termination_by');
    let end = index + 1;
    while (end < tokens.length && !isPast(tokens[end]!)) end++;
    return [spanOf(tokens.slice(index, end))];
  });
}

/** Every stretch of a body that could be a proof, each before those inside it. */
export function possibleProofs(text: string, body: Span): Site[] {
  const tokens = lex(text, body);
  const blocks = allBlocks(blocksIn(text, body)).filter(({ kind }) => kind === 'proof');
  const terms = [
    ...partsOf(text, body),
    ...bracketedTerms(tokens),
    ...[...partnersOf(tokens)].map(([open, close]) => spanOf([tokens[open]!, tokens[close]!])),
    ...tokens.filter(({ kind }) => kind === 'name'),
    ...blocks.flatMap(({ start, end }) => {
      const opener = tokens.findLast((token) => token.end <= start);
      return opener?.text === 'by' ? [{ start: opener.start, end }] : [];
    }),
  ];
  const sites = [
    ...blocks.flatMap(({ steps, end }) => steps.map(({ start }): Site => ({ start, end, mode: 'tactic' }))),
    ...terms.map(({ start, end }): Site => ({ start, end, mode: 'term' })),
  ];
  return sites.sort((a, b) => a.start - b.start || b.end - a.end);
}
