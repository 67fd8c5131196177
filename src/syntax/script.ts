// Turns a proof, however it is written and indented, into a tactic script in column 0, and finds the tactics in a script.
import { columnAt, indent, type Span } from '../text/text';
import { topLevel } from './binders';
import { lex, scan, type Token } from './lexer';
import { allBlocks, parseBlock, type Block, type Step } from './steps';

const marginOf = (line: string): number => line.search(/[^ ]|$/);
const outdent = (line: string, columns: number): string => line.slice(Math.min(columns, marginOf(line)));

/** A comment at the end of a script would swallow whatever follows the hole on its line. */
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
 * In a term it can only continue it.
 */
export function layouts(code: string, start: number, end: number, isTerm = false): string[] {
  const [first = '', ...rest] = code.slice(start, end).trimEnd().split('\n');
  const column = columnAt(code, start);
  const least = rest.reduce((most, line) => Math.min(most, marginOf(line)), Infinity);
  const moved = (columns: number): string => [first, ...rest.map((line) => outdent(line, columns))].join('\n');
  if (rest.length === 0 || least === column) return [moved(column)];
  const nested = least > column ? moved(column) : [first, ...rest.map((line) => `  ${outdent(line, least)}`)].join('\n');
  const continued = OPENS.test(first) || /^ *(?:[(⟨|_]|<[;|]|\|>|[A-Z])/.test(rest[0]!);
  // A first line that opens a block may be followed, further left, by its own siblings.
  const hasSiblings = marginOf(rest[0]!) > least;
  return isTerm || (continued && !hasSiblings) ? [nested, moved(least)] : [moved(least), nested];
}

/** The tactic for a term that starts in column 0. On a line of its own, the term keeps the columns that its inner blocks rely on. */
export const exactly = (term: string): string => (term.includes('\n') ? `exact\n${indent(term, 2)}` : `exact ${term}`);

/** The same for a term where it stands. Its later lines may lie to the left of its start, so it keeps its column. */
export const exactlyAt = (term: string, column: number): string => exactly(term.includes('\n') ? ' '.repeat(column) + term : term);

/**
 * The scripts that a declaration's body may stand for, the likeliest first, without its `termination_by` and `where` clauses.
 * `code` has no comments. Text that no `by` or `:=` leads is a term, unless `readBare` says how to take its layouts.
 */
export function scriptsOf(code: string, span: Span, readBare?: (texts: string[]) => string[]): string[] {
  const all = lex(code, span);
  const clause = topLevel(all.slice(1), 'termination_by', 'termination_by?', 'decreasing_by', 'where');
  const tokens = clause < 0 ? all : all.slice(0, clause + 1);
  const skipped = tokens.findIndex(({ text }) => text !== ':=' && text !== 'by');
  const [lead, first, second, last] = [tokens[skipped - 1], tokens[skipped], tokens[skipped + 1], tokens.at(-1)];
  if (!first || !last) return [];
  // Lean 3 has a comma after each step.
  if (first.text === 'begin' && last.text === 'end')
    return second === last ? [] : layouts(code, second!.start, last.start).map((script) => script.replace(/,$/gm, ''));
  const texts = layouts(code, first.start, last.end);
  if (first.text === '|') return [`exact fun\n${indent(texts.at(-1)!, 2)}`];
  if (first.text === 'where') return second ? [`exact {\n${indent(layouts(code, second.start, last.end)[0]!, 2)} }`] : [];
  if (lead?.text === 'by' || texts[0] === 'sorry' || first.text === 'calc') return texts;
  return readBare && !lead ? readBare(texts) : layouts(code, first.start, last.end, true).map(exactly);
}

export const parseScript = (script: string): Block => parseBlock(script, { start: 0, end: script.length });

/** Every step, nested ones too, outer before inner. */
export const stepsIn = (text: string, span: Span = { start: 0, end: text.length }): Step[] =>
  allBlocks([parseBlock(text, span)]).flatMap(({ steps }) => steps);

/** The first token of every tactic in the script, those after `<;>` too. */
export const tacticsIn = (script: string): Token[] => [
  ...new Set(stepsIn(script).flatMap(({ tokens }) => tokens.filter((_, index) => index === 0 || tokens[index - 1]!.text === '<;>'))),
];
