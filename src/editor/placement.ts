// Finds an edit's place again after the user has typed. Whether it still proves anything there is for the gate to say.
import { isDeepStrictEqual } from 'node:util';
import { lex, nesting, scan, type Token } from '../syntax/lexer';
import { commandAt } from '../syntax/outline';
import { closesTerm, splice } from '../syntax/splice';
import type { Site } from '../syntax/target';
import { applyEdits, columnAt, lineEnd, placed, slice, type Edit, type Span } from '../text/text';

export interface Placement {
  /** The text that `edit` is against. */
  text: string;
  edit: Edit;
  /** What the edit was made from, so that it can be fitted again if its surroundings change. */
  source?: {
    site: Site;
    script: string;
    /** The script takes the place of every step, so none may have been added beside the site. */
    isWholeProof?: boolean;
  };
}

/** Where a span of the earlier text lies now; nothing if the user has changed it. */
type Follow = (span: Span) => Span | undefined;

const pointAt = (offset: number): Span => ({ start: offset, end: offset });
const isEmpty = ({ start, end }: Span): boolean => start === end;
const codeAround = (text: string, offset: number): Token[] => commandAt(text, offset)?.tokens ?? [];
const codeAfter = (text: string, span: Span): Token | undefined => codeAround(text, span.start).find(({ start }) => start >= span.end);

/** An empty site has no text of its own to lose, so it goes with the token that it follows, and is gone when that is. */
function followSite(before: string, now: string, site: Site, follow: Follow): Span | undefined {
  const last = isEmpty(site) && codeAround(before, site.start).find(({ end }) => end === site.start);
  if (!last) return follow(site);
  const moved = follow(last);
  const isStillCode = moved && codeAround(now, moved.start).some(({ start, end }) => start === moved.start && end === moved.end);
  return isStillCode ? pointAt(moved.end) : undefined;
}

function proofTokensOutside(text: string, site: Site): number {
  const { body = site, tokens = [] } = commandAt(text, site.start) ?? {};
  return tokens.filter(({ start, end }) => start >= body.start && (end <= site.start || start >= site.end)).length;
}

/** The lines that an edit adds below a line, if that is all it does. */
function addedLines({ text, edit }: Placement): Edit | undefined {
  const kept = slice(text, edit);
  const addsLines = edit.end === lineEnd(text, edit.end) && edit.text.startsWith(`${kept}\n`);
  return addsLines ? { ...pointAt(edit.end), text: edit.text.slice(kept.length) } : undefined;
}

/** The names, literals and comments that an end of the edit falls inside, each up to that end: before the edit and after it. */
function cutTokens({ text, edit }: Placement): string[][] {
  const from = commandAt(text, edit.start)?.start ?? 0;
  const cutBy = (whole: string, span: Span): string[] =>
    scan(whole, { start: from, end: span.end }).flatMap(({ start, end }) =>
      [span.start, span.end].filter((edge) => start < edge && edge < end).map((edge) => whole.slice(start, edge)),
    );
  return [cutBy(text, edit), cutBy(applyEdits(text, [edit]), placed([edit])[0]!)];
}

/** Unlike an argument, an operator continues the line above from any column. */
const isOperator = (token: Token): boolean => token.kind === 'symbol' && nesting(token) === 0 && !/^[·.|#]$/.test(token.text);

/** Whether new code follows the edit so closely that Lean would read it as more of the last step, or has filled an empty site. */
function runsIntoNewCode(was: Placement, { text, edit, source }: Placement, follow: Follow): boolean {
  const [old, next] = [codeAfter(was.text, was.edit), codeAfter(text, edit)];
  if (!next || closesTerm(next) || (old && follow(old)?.start === next.start)) return false;
  const column = source?.site.column ?? columnAt(applyEdits(text, [edit]), edit.start + edit.text.search(/\S|$/));
  return isOperator(next) || next.margin < 0 || next.margin > column || (isEmpty(edit) && next.margin === column);
}

/** How many copies of the edit's code lie over its place. A partial proof leaves its `sorry`, so that place outlives the writing. */
function copiesInPlace({ text, edit, source }: Placement): number {
  const written = lex(source?.script ?? edit.text);
  const place = source?.site ?? edit;
  const code = codeAround(text, place.start);
  return code.filter(
    (first, at) =>
      written.length > 0 &&
      written.every((token, index) => code[at + index]?.text === token.text) &&
      first.start < place.end &&
      place.start < code[at + written.length - 1]!.end,
  ).length;
}

/** `moved`, unless it would mix with what was typed, as `sorry` does once it is `sorry_free` or in a comment, or is there already. */
function ifApart(was: Placement, moved: Placement, follow: Follow): Placement | undefined {
  const mixes = !isDeepStrictEqual(cutTokens(was), cutTokens(moved)) || runsIntoNewCode(was, moved, follow);
  return mixes || copiesInPlace(moved) > copiesInPlace(was) ? undefined : moved;
}

/** The edit against the text as it is now; nothing if its place has been changed or filled. */
export function placeAgain(was: Placement, now: string, follow: Follow): Placement | undefined {
  if (was.source) {
    const span = followSite(was.text, now, was.source.site, follow);
    if (!span) return undefined;
    const source = { ...was.source, site: { ...was.source.site, ...span } };
    if (source.isWholeProof && proofTokensOutside(now, source.site) > proofTokensOutside(was.text, was.source.site)) return undefined;
    return ifApart(was, { text: now, edit: splice(now, source.site, source.script), source }, follow);
  }
  const lines = addedLines(was);
  const edit = lines ?? was.edit;
  const span = follow(edit);
  if (!span) return undefined;
  // What was typed at the end of a line stays on that line.
  const place = lines ? pointAt(lineEnd(now, span.end)) : span;
  return ifApart({ ...was, edit }, { text: now, edit: { ...place, text: edit.text } }, follow);
}
