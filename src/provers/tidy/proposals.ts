// Every change that the rules see in a script, with what it would save.
import { applyEdits, lineEnd, lineStart, slice, type Edit, type Span } from '../../text/text';
import type { Change, Draft, Rule } from './change';
import { commentsIn, sizeOf, type Place } from './places';

export interface Proposal extends Change {
  rule: string;
  place: Place;
  /** From its first edit to its last. */
  span: Span;
  /** In tokens, and a little for the characters, so that a plainer text of the same size counts. */
  saving: number;
}

const CHARACTER = 0.001;
/** Less likely changes than this are not tried. */
export const LEAST_CHANCE = 0.015;

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

export const isSure = ({ chance }: Change): boolean => chance > 0.9;

export const clash = (a: Proposal, b: Proposal): boolean =>
  overlap(a.span, b.span) && a.edits.some((edit) => b.edits.some((other) => overlap(edit, other)));

/** What one change to a step leaves for Lean to infer, another often takes away. */
export const mayInterfere = (a: Proposal, b: Proposal): boolean =>
  clash(a, b) || (a.place === b.place && !isSure(a) && !isSure(b) && !a.test === !b.test);

/** The lines that the edits touch, before and after. */
function linesAround(script: string, span: Span, edits: Edit[]): [string, string] {
  const lines = { start: lineStart(script, span.start), end: lineEnd(script, span.end) };
  return [slice(script, lines), editedText(script, lines, edits)];
}

const commentsOf = (text: string): string =>
  commentsIn(text)
    .map((comment) => comment.text)
    .join('\n');

/** `width` is how long a line may grow. */
export function proposalsFor(draft: Draft, rules: Record<string, Rule>, width: number): Proposal[] {
  const { script } = draft;
  const seen = new Set<string>();
  const widest = (text: string): number => Math.max(width, ...text.split('\n').map((line) => [...line].length));
  const propose = (rule: string, place: Place, change: Change): Proposal[] => {
    if (change.chance < LEAST_CHANCE) return [];
    const edits = change.edits.toSorted((a, b) => a.start - b.start);
    const key = JSON.stringify(edits);
    if (seen.has(key) || !seen.add(key) || edits.some((edit, index) => index > 0 && edit.start < edits[index - 1]!.end)) return [];
    const span = { start: edits[0]!.start, end: edits.at(-1)!.end };
    const [before, after] = linesAround(script, span, edits);
    const tokens = edits.reduce((sum, edit) => sum + sizeOf(slice(script, edit)) - sizeOf(edit.text), 0);
    // `exact h` says more than automation would. And two ways to close a goal in as many tokens would take turns for ever.
    const least = change.searches ? 2 : 0;
    const hasComments = /--|\/-/.test(before);
    if (before === after || tokens < least || widest(after) > widest(before) || (hasComments && commentsOf(before) !== commentsOf(after)))
      return [];
    return [{ ...change, edits, rule, place, span, saving: tokens + CHARACTER * (before.length - after.length) }];
  };
  return draft.places.flatMap((place) =>
    Object.entries(rules).flatMap(([name, rule]) => rule(place, draft).flatMap((change) => propose(name, place, change))),
  );
}

/** A span's text once the edits within it are made. */
export const editedText = (script: string, span: Span, edits: Edit[]): string =>
  applyEdits(
    slice(script, span),
    edits.map((edit) => ({ ...edit, start: edit.start - span.start, end: edit.end - span.start })),
  );
