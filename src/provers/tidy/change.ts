// What a rule of tidying is given, and what it proposes.
import { lineStart, type Edit, type Span } from '../../text/text';
import { commentsIn, type Claim, type Place } from './places';
import type { Vocabulary } from './vocabulary';

export interface Draft {
  script: string;
  places: Place[];
  vocabulary: Vocabulary;
  /** Whether tidying has changed the text there. Layout that the user chose is left alone. */
  isTouched(span: Span): boolean;
}

/** A way to make the script simpler, which Lean has yet to try. */
export interface Change {
  /** They do not overlap. */
  edits: Edit[];
  /** Roughly how often such a change works. It only sets the order of trials. Above 0.9 there is no trial, just the check of the result. */
  chance: number;
  /** The automation that it calls on, which takes its time to fail. */
  searches?: string;
  /** The `have` that it takes away, where it does no more than that and mend the uses. */
  removes?: Claim;
  /** Tactics that pass just before the step if the change is right, where that is quicker than running all that follows. */
  test?: string;
}

export type Rule = (place: Place, draft: Draft) => Change[];

export const cut = ({ start, end }: Span): Edit => ({ start, end, text: '' });

export const replace = ({ start, end }: Span, text: string): Edit => ({ start, end, text });

export const change = (chance: number, ...edits: Edit[]): Change => ({ edits, chance });

export const list = (items: readonly string[]): string => (items.length ? ` [${items.join(', ')}]` : '');

/** Takes a step out of its block, which has others. The comments around it stay. */
export function removal(script: string, { step, block, index }: Place): Edit {
  const [previous, next] = [block.steps[index - 1], block.steps[index + 1]];
  const followsOnLine = previous && previous.end > lineStart(script, step.start);
  if (next && !followsOnLine)
    return cut({ start: step.start, end: commentsIn(script, { start: step.end, end: next.start })[0]?.start ?? next.start });
  const start = previous?.end ?? step.start;
  return cut({ start: commentsIn(script, { start, end: step.start }).at(-1)?.end ?? start, end: step.end });
}
