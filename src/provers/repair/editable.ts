// Finds the proof that an error lies in, within one declaration.
import type { Message } from '../../lean/types';
import { bracketedTerms, partsOf } from '../../syntax/body';
import { lex } from '../../syntax/lexer';
import { spanOf } from '../../syntax/phrases';
import { allBlocks, blocksIn } from '../../syntax/steps';
import { contains, type Span } from '../../text/text';
import { classifyError } from './classify';
import { isOnWhole, tacticScope, termScope, type Scope } from './fault';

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

/** In a theorem, all of the body is a proof. */
export function editableAround(text: string, body: Span, error: Message): Scope {
  const kind = classifyError(error.text);
  // Lean puts some of a term's errors on its whole arm.
  const holdsError = (span: Span): boolean =>
    contains(span, error.start) || (kind !== 'case-names' && error.start < span.start && span.end === error.end);
  const parts = kind === 'syntax' || kind === 'termination' ? [] : partsOf(text, body);
  const part = parts.length === 1 && isOnWhole(error, body) ? parts[0] : parts.find(holdsError);
  const tokens = lex(text, body);
  return part ? scopeOf(text, part) : termScope(text, tokens.length ? spanOf(tokens) : body, 'whole');
}

/** In a definition, the terms and blocks around an error, outermost first. Only Lean can tell which are proofs. */
export function scopesAround(text: string, body: Span, { start }: Message): Scope[] {
  const tokens = lex(text, body);
  const blocks = allBlocks(blocksIn(text, body)).filter(({ kind }) => kind === 'proof');
  const opener = (block: Span): number => tokens.findLast(({ end }) => end <= block.start)!.start;
  return [
    ...[...partsOf(text, body), ...bracketedTerms(tokens)].filter((span) => contains(span, start)).map((span) => scopeOf(text, span)),
    ...blocks.filter((block) => opener(block) <= start && start <= block.end).map(tacticScope),
  ].sort((a, b) => a.start - b.start);
}
