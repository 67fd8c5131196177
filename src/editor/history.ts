// Follows a place through what the user types. Comparing texts would not do: one `· sorry` looks like the next.
import { commandAt, outline, THEOREMS, type Command } from '../syntax/outline';
import { slice, type Edit, type Span } from '../text/text';

/** How many earlier texts of one document can be followed exactly. */
const MOST_MARKS = 100;

/** Where a span lies after an edit; nothing if the edit reached into it. Text typed at either end stays outside. */
function across(span: Span, edit: Edit): Span | undefined {
  if (edit.start >= span.end) return span;
  if (edit.end > span.start) return undefined;
  const growth = edit.text.length - (edit.end - edit.start);
  return { start: span.start + growth, end: span.end + growth };
}

/** Finds a span by the text of its declaration, which survives cut and paste, undo, and a reload from disk. */
function byDeclaration(before: string, now: string, span: Span): Span | undefined {
  const command = commandAt(before, span.start);
  if (!command || span.end > command.end) return undefined;
  const source = slice(before, command);
  const copies = (text: string): Command[] =>
    outline(text).commands.filter((other) => other.namespace === command.namespace && slice(text, other) === source);
  const [found, another] = copies(now);
  if (!found || another || copies(before).length > 1) return undefined;
  return { start: span.start + found.start - command.start, end: span.end + found.start - command.start };
}

/** The edits made to one document, from the texts that runs were started on. */
export class History {
  private readonly edits: Edit[] = [];
  private readonly marks = new Map<string, number>();

  /** Notes that the document holds this text now. */
  mark(text: string): void {
    this.marks.delete(text);
    this.marks.set(text, this.edits.length);
    if (this.marks.size > MOST_MARKS) this.marks.delete(this.marks.keys().next().value!);
  }

  /** Each edit is against the text that the one before it left. */
  record(edit: Edit): void {
    this.edits.push(edit);
  }

  /** Where a span of `before` lies in `now`, the document's text; nothing if the user has changed it. */
  follow(before: string, now: string, span: Span): Span | undefined {
    if (before === now) return { start: span.start, end: span.end };
    const mark = this.marks.get(before);
    const followed =
      mark === undefined ? undefined : this.edits.slice(mark).reduce<Span | undefined>((at, edit) => at && across(at, edit), span);
    return followed ?? byDeclaration(before, now, span);
  }
}

/**
 * Whether Lean's verdict on the declaration at `offset` still stands. It does if only later commands changed and this
 * one is a theorem: a definition's new body can affect what follows.
 */
export function verdictStands(before: string, now: string, offset: number): boolean {
  if (before === now) return true;
  const [was, is] = [commandAt(before, offset), commandAt(now, offset)];
  if (!was || was.mutual || !(THEOREMS.has(was.keyword) || was.keyword === 'example')) return false;
  return is?.end === was.end && now.startsWith(before.slice(0, was.end));
}
