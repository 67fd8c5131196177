// Finds the proof that an error lies in, within one declaration.
import type { Message } from '../../lean/types';
import { lex, type Token } from '../../syntax/lexer';
import { spanOf, splitAtCommas } from '../../syntax/phrases';
import { allBlocks, blocksIn, partnersOf } from '../../syntax/steps';
import { columnAt, contains, type Span } from '../../text/text';
import { classifyError } from './classify';
import { tacticScope, termScope, type Scope } from './fault';

/** A term, or its tactics if it is nothing but a `by` block. */
function scopeOf(text: string, span: Span): Scope {
  const term = termScope(text, span);
  const {
    tokens,
    blocks: [block],
  } = term.steps[0]!;
  return block && /^(by|decreasing_by)$/.test(tokens[0]!.text) && tokens.every(({ start, text: own }) => start < block.end || own === ';')
    ? tacticScope(block)
    : term;
}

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
function partsOf(text: string, body: Span): Span[] {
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

/** In a theorem, all of the body is a proof. */
export function rootInProof(text: string, body: Span, error: Message): Scope {
  const kind = classifyError(error.text);
  // Lean puts some of a term's errors on its whole arm.
  const holdsError = (span: Span): boolean =>
    contains(span, error.start) || (kind !== 'case-names' && error.start < span.start && span.end === error.end);
  const part = kind === 'syntax' || kind === 'termination' ? undefined : partsOf(text, body).find(holdsError);
  const tokens = lex(text, body);
  return part ? scopeOf(text, part) : termScope(text, tokens.length ? spanOf(tokens) : body, 'whole');
}

/** In a definition, the terms and blocks around an error, outermost first. Only Lean can tell which are proofs. */
export function scopesAround(text: string, body: Span, { start }: Message): Scope[] {
  const tokens = lex(text, body);
  const bracketed = [...partnersOf(tokens)].flatMap(([open, close]) => splitAtCommas(tokens.slice(open + 1, close)));
  const terms = bracketed
    .map((part) => (part[1]?.text === ':=' ? part.slice(2) : part))
    .filter((part) => part.length)
    .map(spanOf);
  const blocks = allBlocks(blocksIn(text, body)).filter(({ kind }) => kind === 'proof');
  const opener = (block: Span): number => tokens.findLast(({ end }) => end <= block.start)!.start;
  return [
    ...[...partsOf(text, body), ...terms].filter((span) => contains(span, start)).map((span) => scopeOf(text, span)),
    ...blocks.filter((block) => opener(block) <= start && start <= block.end).map(tacticScope),
  ].sort((a, b) => a.start - b.start);
}
