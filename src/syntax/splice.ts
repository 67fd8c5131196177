// Fits a script to its site, so that it reads as if it had been typed there.
import { columnAt, hang, indent, indentAt, lineEnd, lineStart, type Edit } from '../text/text';
import { closing, lex, nesting, scan, type Token } from './lexer';
import { commandAt } from './outline';
import type { Site } from './target';

/** Mathlib's limit, and its linter's. */
const WIDTH = 100;

/** Breaks long lines after the commas of their lemma lists. */
function wrap(script: string, column: number): string {
  const wrapLine = (line: string, margin: number): string => {
    if (column + [...line].length <= WIDTH) return line;
    let depth = 0;
    const breaks = lex(line).filter(
      (token) => (depth += nesting(token)) === 1 && token.text === ',' && line.lastIndexOf('[', token.start) >= 0,
    );
    const at = (breaks.findLast(({ end }) => column + end <= WIDTH) ?? breaks[0])?.end;
    if (at === undefined) return line;
    // The bracket stands in for the one left open above, and is taken out again.
    return `${line.slice(0, at)}\n${wrapLine(`${' '.repeat(margin - 1)}[${line.slice(at).trimStart()}`, margin).replace('[', ' ')}`;
  };
  return script
    .split('\n')
    .map((line) => wrapLine(line, line.search(/[^ ·]|$/) + 2))
    .join('\n');
}

const laidAt = (script: string, column: number): string => hang(wrap(script, column), column);
const endsInComment = (script: string): boolean => lex(`${script} .`).at(-1)?.end !== script.length + 2;
const bracketed = (script: string, column: number): string =>
  `(${laidAt(script, column + 1)}${endsInComment(script) ? `\n${' '.repeat(column + 1)}` : ''})`;

interface Around {
  before?: Token;
  after?: Token;
  /** No other code follows on the site's line. */
  endsLine: boolean;
  /** The column for a block that starts on a new line. */
  nested: number;
}

/** The column of the last step, field or `calc` step that starts on the site's line. A block below must stand to its right. */
function innermostColumn(text: string, line: Token[], site: Site): number {
  const opens = (token: Token, index: number): boolean =>
    /^(·|calc|where|=>|by|;)$/.test(token.text) ||
    (token.text === '.' && index === 0) ||
    (token.text === '{' && closing(line, index) === line.length - 1 && line.at(-1)!.text !== '}');
  const isBullet = (index: number): boolean => /^[·.]$/.test(line[index]?.text ?? '');
  const first = line.findLast((token, index) => index > 0 && token.text !== 'by' && opens(line[index - 1]!, index - 1) && !isBullet(index));
  return first ? columnAt(text, first.start) : indentAt(text, site.start);
}

function around(text: string, site: Site): Around {
  const command = commandAt(text, site.start);
  const tokens = command?.tokens ?? [];
  const before = tokens.findLast(({ end }) => end <= site.start);
  const after = tokens.find(({ start }) => start >= site.end);
  const isWholeProof = command?.body !== undefined && /^\s*(by\s*)?$/.test(text.slice(command.body.start, site.start));
  const line = tokens.filter(({ start, end }) => start >= lineStart(text, site.start) && end <= site.start);
  const nested = (isWholeProof ? indentAt(text, command.keywordAt) : innermostColumn(text, line, site)) + 2;
  return { before, after, endsLine: !after || after.start > lineEnd(text, site.end), nested };
}

const fits = (text: string, at: number, line: string): boolean => !line.includes('\n') && columnAt(text, at) + [...line].length <= WIDTH;
const isOneStep = (script: string): boolean => !script.includes('\n') && !lex(script).some(({ text }) => /^(;|<;>|·|\||by|=>)$/.test(text));
export const closesTerm = (token?: Token): boolean => !token || nesting(token) < 0 || token.text === ',';

function spliceTerm(text: string, site: Site, script: string): string {
  const { before, after, endsLine, nested } = around(text, site);
  const column = columnAt(text, site.start);
  const opensTerm = /^(:=|=>|↦|\(|⟨|,|from|<\||\$)$/.test(before?.text ?? '');
  const continuesBelow = endsLine && after !== undefined && !closesTerm(after) && after.margin >= nested && !/^(\||_)$/.test(after.text);
  const standsAlone =
    opensTerm &&
    (endsLine
      ? !continuesBelow
      : (closesTerm(after) || (before?.text === '(' && after?.text === ':' && isOneStep(script) && !/\b(have|show|at)\b/.test(script))) &&
        !endsInComment(script));
  if (!standsAlone || (after?.text === '|' && script.includes('|') && script.includes('\n') === false))
    return bracketed(`by ${hang(script, 3)}`, column);
  const term = /^exact (?!.*\brfl$)([^\n;]+)$/.exec(script)?.[1];
  if (term && before?.text === ':=' && endsLine && !term.includes('<;>') && fits(text, site.start, term)) return term;
  if (fits(text, site.start, `by ${script}`)) return `by ${script}`;
  const below = text.slice(lineStart(text, site.start), site.start).trim() === '' ? column + 2 : nested;
  return endsLine ? `by\n${indent(wrap(script, below), below)}` : `by ${laidAt(script, column + 3)}`;
}

/** Continues a block that stops early, or fills one that is empty. */
function append(text: string, site: Site, script: string): Edit {
  const { before, endsLine, nested } = around(text, site);
  const onNewLine = (column: number): Edit => {
    const end = lineEnd(text, site.end);
    // Comments that stand in the block lead up to what is still to be written.
    const comments = new RegExp(`(?:\n {${column},}--.*)*`, 'y');
    comments.lastIndex = end;
    const onlyCommentsFollow = scan(text, { start: site.end, end }).every((token) => token.kind === 'comment' && token.end <= end);
    const at = onlyCommentsFollow ? end + comments.exec(text)![0].length : site.end;
    return { start: at, end: at, text: `\n${indent(wrap(script, column), column)}` };
  };
  const here = (inserted: string): Edit => ({ start: site.start, end: site.end, text: inserted });
  const column = columnAt(text, site.start);
  if (site.column === undefined) {
    const inline =
      before?.text === '·' || !endsLine || (fits(text, site.start, ` ${script}`) && !endsInComment(script) && before?.text !== 'by');
    return inline ? here(` ${laidAt(script, column + 1)}`) : onNewLine(nested);
  }
  const line = text.slice(lineStart(text, site.start), site.start);
  const sharesLineWithOpener = line.length > site.column && /[^ ·.]/.test([...line].slice(0, site.column).join(''));
  const insideInnerBlock = lex(text, { start: lineStart(text, site.start) + site.column, end: site.start }).some((token) =>
    /^(by|·|=>)$/.test(token.text),
  );
  return before?.text !== ';' && sharesLineWithOpener && !insideInnerBlock && isOneStep(script) && fits(text, site.start, `; ${script}`)
    ? here(`; ${script}`)
    : onNewLine(site.column);
}

export function splice(text: string, site: Site, given: string): Edit {
  const script = given.trim();
  const { start, end } = site;
  if (site.mode === 'term') return { start, end, text: spliceTerm(text, site, script) };
  if (start === end) return append(text, site, script);
  const { before, after, endsLine, nested } = around(text, site);
  const column = columnAt(text, start);
  const startsLine = /^ *(?:[·.] +)*$/.test(text.slice(lineStart(text, start), start));
  const isOperand = /^(<;>|\||try|repeat|repeat'|all_goals|any_goals|then|else)$/.test(before?.text ?? '');
  const isFollowed = after !== undefined && (after.text === '<;>' || (!endsLine && (!closesTerm(after) || endsInComment(script))));
  if ((isOperand || isFollowed) && (!isOneStep(script) || endsInComment(script))) return { start, end, text: bracketed(script, column) };
  const opensBlock = !startsLine && /^(by|=>|decreasing_by)$/.test(before?.text ?? '') && text.slice(before!.end, start).trim() === '';
  const blockGoesOn = after !== undefined && after.margin >= column;
  if (opensBlock && endsLine && !blockGoesOn && !fits(text, start, script))
    return { start: before!.end, end, text: `\n${indent(wrap(script, nested), nested)}` };
  return { start, end, text: startsLine || opensBlock || fits(text, start, script) ? laidAt(script, column) : bracketed(script, column) };
}
