// Turns a proof, however it is written and indented, into a tactic script in column 0.
import { lex, nesting, scan, type Token } from '../../syntax/lexer';
import { columnAt, indent } from '../../text/text';

const marginOf = (line: string): number => line.search(/[^ ]|$/);
const outdent = (line: string, columns: number): string => line.slice(Math.min(columns, marginOf(line)));

/** A model's comments are its own notes, and one at the end would swallow whatever follows the hole on its line. */
export function withoutComments(code: string): string {
  let kept = '';
  let done = 0;
  for (const { kind, start, end } of scan(code)) {
    if (kind !== 'comment' && kind !== 'doc') continue;
    kept += code.slice(done, start);
    done = end;
    if (/\s/.test(code[start - 1] ?? ' ')) while (code[done] === ' ') done++;
    else kept += ' ';
  }
  return (kept + code.slice(done))
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}

/** The next line belongs to one that ends like this. */
const OPENS =
  /(?:\b(?:by|with|calc|from|using|first|try|repeat|all_goals|any_goals|exact|refine|do|then|else)|:=|=>|<;>|[,([{⟨:↦])$|^(?:·|\.|calc|case|next|\|) /;

/**
 * The ways to read the text from `start` to `end` in column 0, the likeliest first. There are two where the first line is out of
 * step with the rest, as after `:= by intro h` or in a trimmed reply: the rest may continue that line, or follow it.
 */
export function layouts(code: string, start: number, end: number): string[] {
  const [first = '', ...rest] = code.slice(start, end).trimEnd().split('\n');
  const column = columnAt(code, start);
  const least = rest.reduce((most, line) => Math.min(most, marginOf(line)), Infinity);
  const moved = (columns: number): string => [first, ...rest.map((line) => outdent(line, columns))].join('\n');
  if (rest.length === 0 || least === column) return [moved(column)];
  const nested = least > column ? moved(column) : [first, ...rest.map((line) => `  ${outdent(line, least)}`)].join('\n');
  const continued = OPENS.test(first) || /^ *(?:[(⟨|_]|<[;|]|\|>|[A-Z])/.test(rest[0]!);
  // A first line that opens a block may be followed, further left, by its own siblings.
  const hasSiblings = marginOf(rest[0]!) > least;
  return continued && !hasSiblings ? [nested, moved(least)] : [moved(least), nested];
}

const TERM_START = /^(?:[⟨@‹λ]|fun\b|\d|[A-Z]|this\b|h(?!ave|int)[\w'₀-₉]{0,3}(?![\w])|[\p{L}_][\p{L}\d_']*\.[\p{L}\d])/u;
export const SURE_TACTIC =
  /^(?:[·.|]|(?:exact|apply|refine|intro|rintro|simp|simpa|dsimp|rw|rwa|omega|grind|decide|rfl|trivial|constructor|cases|rcases|obtain|induction|unfold|ext|funext|calc|use|exists|subst|split|case|first|all|norm|ring|linarith|nlinarith|aesop|sorry|assumption|contradiction|left|right)(?![a-zA-Z.]))/;

/** On a line of its own, a term keeps the columns that its inner blocks rely on. */
const exactly = (term: string): string =>
  /^calc\b/.test(term) ? term : term.includes('\n') ? `exact\n${indent(term, 2)}` : `exact ${term}`;

/** Lean 3's `begin … end`, with a comma after each step. */
const fromLean3 = (script: string): string => script.replace(/,$/gm, '');

function withoutClauses(tokens: Token[]): Token[] {
  let depth = 0;
  const clause = tokens.findIndex(
    (token, index) => (depth += nesting(token)) <= 0 && index > 0 && /^(termination_by\??|decreasing_by|where)$/.test(token.text),
  );
  return clause < 0 ? tokens : tokens.slice(0, clause);
}

/** The scripts that a proof may stand for, the likeliest first. `given` says what stands there if no `by` tells. `code` has no comments. */
export function scriptsOf(code: string, start: number, end: number, given: 'term' | 'either'): string[] {
  const tokens = withoutClauses(lex(code, { start, end }));
  const skipped = tokens.findIndex(({ text }) => text !== ':=' && text !== 'by');
  const as = skipped < 1 ? given : tokens[skipped - 1]!.text === 'by' ? 'tactic' : 'term';
  const [first, second] = [tokens[skipped], tokens[skipped + 1]];
  const last = tokens.at(-1);
  if (!first || !last) return [];
  if (first.text === 'begin' && last.text === 'end') return second === last ? [] : layouts(code, second!.start, last.start).map(fromLean3);
  const texts = layouts(code, first.start, last.end);
  if (first.text === '|') return [`exact fun\n${indent(texts.at(-1)!, 2)}`];
  if (first.text === 'where') return second ? [`exact {\n${indent(layouts(code, second.start, last.end)[0]!, 2)} }`] : [];
  if (as === 'tactic' || texts[0] === 'sorry') return texts;
  if (as === 'term') return texts.map(exactly);
  if (SURE_TACTIC.test(texts[0]!)) return texts;
  return TERM_START.test(texts[0]!) ? [...texts.map(exactly), ...texts] : [...texts, ...texts.map(exactly)];
}
