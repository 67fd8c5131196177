// Follows a place through what the user types. Comparing texts would not do: one `· sorry` looks like the next.
import { LRUCache } from 'lru-cache';
import { commandAt, DECLARATIONS, OTHER_COMMANDS, outline, THEOREMS, type Command } from '../syntax/outline';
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
  private readonly marks = new LRUCache<string, number>({ max: MOST_MARKS });
  /** Stretches of `edits` that led back to the text they began with, as an undo does: from each one's first index to its end. */
  private readonly detours = new Map<number, number>();

  /** Notes that the document holds this text now. */
  mark(text: string): void {
    const earlier = this.marks.get(text);
    if (earlier !== undefined && earlier < this.edits.length) this.detours.set(earlier, this.edits.length);
    this.marks.set(text, this.edits.length);
  }

  /** Notes that the document holds this text again, if it is one that was marked. */
  revisit(text: string): void {
    if (this.marks.has(text)) this.mark(text);
  }

  /** Each edit is against the text that the one before it left. */
  record(edit: Edit): void {
    this.edits.push(edit);
  }

  /** Where a span of `before` lies in `now`, the document's text; nothing if the user has changed it. */
  follow(before: string, now: string, span: Span): Span | undefined {
    if (before === now) return { start: span.start, end: span.end };
    const mark = this.marks.get(before);
    return (mark === undefined ? undefined : this.replay(mark, span)) ?? byDeclaration(before, now, span);
  }

  private replay(from: number, span: Span): Span | undefined {
    let moved: Span | undefined = span;
    for (let index = from; moved && index < this.edits.length;) {
      const detourEnd = this.detours.get(index);
      if (detourEnd === undefined) moved = across(moved, this.edits[index]!);
      index = detourEnd ?? index + 1;
    }
    return moved && { start: moved.start, end: moved.end };
  }
}

/**
 * Cuts a text below the theorem at `offset`, at the first command that Lean cannot read as more of its proof. Comments
 * and unknown commands before that stay above the cut. There is no cut below a definition, whose body can affect what follows.
 */
function cutBelowTheorem(text: string, offset: number): { above: string; below: string } | undefined {
  const own = commandAt(text, offset);
  if (!own || own.mutual || !(THEOREMS.has(own.keyword) || own.keyword === 'example')) return undefined;
  const next = outline(text).commands.find(
    ({ start, keyword }) => start >= own.end && (DECLARATIONS.has(keyword) || OTHER_COMMANDS.has(keyword)),
  );
  const above = text.slice(0, next?.start).replace(/\n\s*$/, '');
  return { above, below: text.slice(above.length) };
}

/** Whether Lean's verdict on the declaration at `offset` still stands: it is a theorem, and only later commands changed. */
export function verdictStands(before: string, now: string, offset: number): boolean {
  if (before === now) return true;
  const [was, is] = [cutBelowTheorem(before, offset), cutBelowTheorem(now, offset)];
  if (!was || was.above !== is?.above) return false;
  // A `#guard_msgs` can tell one proof from another, so the gate reads on to it.
  return ![was, is].some(({ below }) => below.includes('#guard_msgs'));
}
