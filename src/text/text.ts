// The engine sees text as Lean does, with CRLF folded to LF, and counts offsets in UTF-16 units of that text.
// Only `applyEdits` touches the text as it was saved.

export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

/** Zero-based, as in LSP and VS Code. Folding line ends does not change it. */
export interface Position {
  line: number;
  character: number;
}

export const normalise = (saved: string): string => saved.replaceAll('\r\n', '\n');

export const contains = (outer: Span, offset: number): boolean => outer.start <= offset && offset <= outer.end;

export const startsIn = (outer: Span, { start }: Span): boolean => outer.start <= start && start < outer.end;

export const slice = (text: string, span: Span): string => text.slice(span.start, span.end);

export const lineStart = (text: string, offset: number): number => (offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1);

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

/** Lean's layout rules count code points, not UTF-16 units. */
export const columnAt = (text: string, offset: number): number => [...text.slice(lineStart(text, offset), offset)].length;

export const indentAt = (text: string, offset: number): number =>
  text.slice(lineStart(text, offset), lineEnd(text, offset)).search(/[^ ]|$/);

/** Indents every line but the first, which continues the line that it is put on. */
export const hang = (block: string, columns: number): string => block.replace(/\n(?=[^\n])/g, `\n${' '.repeat(columns)}`);

export const indent = (block: string, columns: number): string => ' '.repeat(columns) + hang(block, columns);

/** The inverse of `hang`: the text of a span as if it began in column 0. */
export function unhang(text: string, span: Span): string {
  const column = columnAt(text, span.start);
  return slice(text, span).replace(new RegExp(`\\n {1,${Math.max(column, 1)}}`, 'g'), (margin) => (column ? '\n' : margin));
}

/** How many items at the front of a sorted list satisfy `before`. */
export function countBefore<T>(sorted: readonly T[], before: (item: T) => boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (before(sorted[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.starts.push(at + 1);
  }

  positionAt(offset: number): Position {
    const line = countBefore(this.starts, (start) => start <= offset) - 1;
    return { line, character: offset - this.starts[line]! };
  }

  offsetAt({ line, character }: Position): number {
    const start = this.starts[line];
    return start === undefined ? this.text.length : Math.min(start + character, (this.starts[line + 1] ?? this.text.length + 1) - 1);
  }
}

/** Applies disjoint edits. New lines end as the line that they are put on does. */
export function applyEdits(saved: string, edits: readonly Edit[]): string {
  const folded = [...saved.matchAll(/\r\n/g)].map((match, count) => match.index - count);
  const inSaved = (offset: number): number => offset + countBefore(folded, (at) => at < offset);
  let result = '';
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    const start = inSaved(edit.start);
    const next = saved.indexOf('\n', start);
    const crlf = saved[(next < 0 ? saved.lastIndexOf('\n') : next) - 1] === '\r';
    result += saved.slice(done, start) + (crlf ? edit.text.replaceAll('\n', '\r\n') : edit.text);
    done = inSaved(edit.end);
  }
  return result + saved.slice(done);
}

const growth = (edit: Edit): number => edit.text.length - (edit.end - edit.start);

/** Where a span lies once the edits are made. It takes in the edits within it and insertions at its ends. */
export function shift(span: Span, edits: readonly Edit[]): Span {
  let { start, end } = span;
  for (const edit of edits) {
    const above = edit.start < span.start && edit.end <= span.start;
    if (above) start += growth(edit);
    if (above || edit.end <= span.end) end += growth(edit);
  }
  return { start, end };
}

/** The smallest single edit that turns one text into another. It never splits a surrogate pair. */
export function difference(before: string, after: string): Edit {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  if (/[\ud800-\udbff]/.test(before[start - 1] ?? '')) start--;
  let tail = 0;
  while (tail < shorter - start && before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)) tail++;
  if (/[\udc00-\udfff]/.test(before[before.length - tail] ?? '')) tail--;
  return { start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}

/** Where the new text of each edit lies once all are made. The edits are in order. */
export function placed(edits: readonly Edit[]): Span[] {
  let moved = 0;
  return edits.map((edit) => {
    const start = edit.start + moved;
    moved += growth(edit);
    return { start, end: start + edit.text.length };
  });
}

/** Takes an offset in the edited text back to the text before. One inside an edit's new text goes to its start. The edits are in order. */
export function unplace(edits: readonly Edit[]): (offset: number) => number {
  const spans = placed(edits);
  return (offset) => {
    const last = countBefore(spans, ({ start }) => start <= offset) - 1;
    if (last < 0) return offset;
    return offset < spans[last]!.end ? edits[last]!.start : offset - spans[last]!.end + edits[last]!.end;
  };
}
