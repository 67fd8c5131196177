// The edits that rules propose. They keep the user's layout and comments, and each says in a few words what it does.
import { scan } from '../../syntax/lexer';
import { applyEdits, columnAt, hang, lineEnd, lineStart, slice, type Edit, type Span } from '../../text/text';
import type { Suspect } from './fault';

export interface Fix {
  edit: Edit;
  /** In lower case, as part of a sentence. */
  summary: string;
  /** How likely it is beside the best fix of its rule, from 0 to 1. */
  chance: number;
  /** The step that it writes, if it writes a whole one. */
  script?: string;
  /** Lean has seen it close the goal at which it starts. */
  isProved?: boolean;
  /** It replaces more than a few of the user's lines. */
  isLarge?: boolean;
  /** A whole repair by it waits this long for a smaller one. */
  waitsMs?: number;
}

/** Ends the summary of a large fix. */
export const LARGER = '(a larger change)';

export function quote(code: string): string {
  // Run together, the steps of a script would read as one.
  const characters = [
    ...code
      .trim()
      .replace(/\s*\n\s*/g, ' ⏎ ')
      .replace(/ +/g, ' '),
  ];
  return `\`${characters.length > 60 ? `${characters.slice(0, 59).join('')}…` : characters.join('')}\``;
}

export const change = ({ start, end }: Span, text: string, summary: string, chance = 1): Fix => ({
  edit: { start, end, text },
  summary,
  chance,
});

export const insert = (at: number, text: string, summary: string, chance = 1): Fix => change({ start: at, end: at }, text, summary, chance);

export const replace = (text: string, span: Span, by: string, chance = 1): Fix =>
  change(span, by, `replaced ${quote(slice(text, span))} with ${quote(by)}`, chance);

/** Several disjoint edits as one fix. */
export function together(text: string, edits: readonly Edit[], summary: string, chance = 1): Fix {
  const start = Math.min(...edits.map((edit) => edit.start));
  const end = Math.max(...edits.map((edit) => edit.end));
  const moved = edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
  return change({ start, end }, applyEdits(text.slice(start, end), moved), summary, chance);
}

export const swap = (text: string, a: Span, b: Span, chance = 1): Fix =>
  together(
    text,
    [
      { ...a, text: slice(text, b) },
      { ...b, text: slice(text, a) },
    ],
    `swapped ${quote(slice(text, a))} and ${quote(slice(text, b))}`,
    chance,
  );

/** Lowers the chance of each fix by its rank. */
export const ranked = (fixes: readonly Fix[], scale = 1, decay = 0.5): Fix[] =>
  fixes.map((fix, rank) => ({ ...fix, chance: (fix.chance * scale) / (1 + rank * decay) }));

export const commentsIn = (text: string, span: Span): string[] =>
  scan(text, span).flatMap((token) => (token.kind === 'comment' ? [token.text] : []));

/** Removes one of a row of things with the separator after it, or for the last the one before it. Comments stay. */
export function removeFrom(text: string, row: readonly Span[], from: number, to = from): Fix {
  const gone = { start: row[from]!.start, end: row[to]!.end };
  const next = row[to + 1];
  const onOneLine = next && !text.slice(gone.end, next.start).includes('\n');
  const trailing =
    !onOneLine &&
    row[from - 1] &&
    !commentsIn(text, { start: row[from - 1]!.end, end: gone.end }).length &&
    !/^\W*--/.test(text.slice(gone.end, lineEnd(text, gone.end)));
  const span = trailing
    ? { start: row[from - 1]!.end, end: gone.end }
    : { start: gone.start, end: next?.start ?? gone.end + /^( +(?=--))?/.exec(text.slice(gone.end))![0].length };
  const margin = `\n${' '.repeat(columnAt(text, gone.start))}`;
  const kept = commentsIn(text, span).join(margin);
  const summary = `removed ${quote(slice(text, gone))}`;
  const emptiesLine =
    !kept && !trailing && !next && !text.slice(lineStart(text, gone.start), gone.start).trim() && lineEnd(text, gone.end) === gone.end;
  if (emptiesLine) return change({ start: Math.max(0, lineStart(text, gone.start) - 1), end: gone.end }, '', summary);
  return change(span, kept && next ? kept + margin : kept, summary);
}

/** Whether the scope has a line for each step, unlike `by simp; omega` at the end of a line. */
function isStacked(text: string, { scope }: Suspect): boolean {
  return (
    /^[\s·.]*$/.test(text.slice(lineStart(text, scope.start), scope.start)) ||
    scope.steps.slice(1).some(({ tokens }) => tokens[0]!.margin >= 0)
  );
}

/** Puts a column-0 script before the suspect's step, or at the end of a scope that stops early. */
export const addStep = (text: string, suspect: Suspect, script: string, chance = 1): Fix => ({
  ...insertion(text, suspect, script, chance),
  script,
});

function insertion(text: string, suspect: Suspect, script: string, chance: number): Fix {
  const { scope, step, index } = suspect;
  const summary = `added ${quote(script)}`;
  if (scope.steps.length === 0) return insert(scope.end, ` ${hang(script, columnAt(text, scope.end) + 1)}`, summary, chance);
  const column = columnAt(text, scope.start);
  // What follows a `;` would become part of a script that ends in a block.
  const stacked = isStacked(text, suspect) || /\n|\bby\b|·|=>/.test(script);
  const separator = `\n${' '.repeat(column)}`;
  if (index < scope.steps.length) {
    const leads = columnAt(text, step.start) === column;
    return insert(step.start, hang(script, column) + (stacked && leads ? separator : '; '), summary, chance);
  }
  const rest = text.slice(scope.end, lineEnd(text, scope.end));
  const endsLine = /^[\s;]*(--.*)?$/.test(rest);
  if ((stacked && endsLine) || script.includes('\n') || scope.steps.at(-1)!.blocks.at(-1)?.end === scope.end) {
    return insert(scope.end + (endsLine ? rest.length : 0), separator + hang(script, column), summary, chance);
  }
  return insert(scope.end, `; ${script}`, summary, chance);
}

/** Puts a column-0 script in place of the suspect's step, and of those after it up to `end`. */
export function replaceStep(text: string, suspect: Suspect, script: string, chance = 1, end = suspect.step.end): Fix {
  const { scope, step, index } = suspect;
  if (index >= scope.steps.length) return addStep(text, suspect, script, chance);
  const term = /^exact ([^\n]*)$/.exec(script)?.[1];
  const written = scope.mode === 'tactic' ? script : (term ?? `by ${hang(script, 3)}`);
  return replace(text, { start: step.start, end }, hang(written, columnAt(text, step.start)), chance);
}
