import type { Outcome } from '../provers/events';
import type { Target } from '../syntax/target';
import { applyEdits, Lines, shift, slice, type Edit, type Span } from '../text/text';

export type Found = Extract<Outcome, { edit: unknown }>;

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** The edit of a declaration that a repair above it has mended. The gate would take it for a change to the statement. */
export const isEmpty = ({ start, end, text }: Edit): boolean => start === end && text === '';

/** Moves a span past the edits before it. Unlike `shift`, it never takes in a neighbour's insertion. */
function move<T extends Span>(span: T, edits: readonly Edit[]): T {
  const by = edits.reduce((sum, edit) => (edit.end <= span.start ? sum + edit.text.length - (edit.end - edit.start) : sum), 0);
  return { ...span, start: span.start + by, end: span.end + by };
}

/**
 * A file's text with the edits accepted so far. Provers work on `text`, so that each sees the proofs found before it,
 * while results are kept against `base`, which is what the user has.
 */
export class EditedText {
  readonly text: string;
  /** Against `base`, in order. */
  readonly edits: readonly Edit[];
  private readonly undoing: Edit[] = [];

  constructor(
    readonly base: string,
    edits: readonly Edit[] = [],
  ) {
    this.edits = edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
    let text = '';
    let done = 0;
    for (const edit of this.edits) {
      text += base.slice(done, edit.start);
      this.undoing.push({ start: text.length, end: text.length + edit.text.length, text: slice(base, edit) });
      text += edit.text;
      done = edit.end;
    }
    this.text = text + base.slice(done);
  }

  with(edits: readonly Edit[]): EditedText {
    return new EditedText(this.base, [...this.edits, ...edits]);
  }

  /** The text with the line ends of the file as it was saved. */
  over(saved: string): string {
    return applyEdits(saved, this.edits);
  }

  /** An edit of `base` as one of `text`; nothing if it overlaps an accepted one. */
  forward(edit: Edit): Edit | undefined {
    return this.edits.some((each) => overlap(each, edit)) ? undefined : move(edit, this.edits);
  }

  /** An edit of `text` as one of `base`; nothing if it overlaps an accepted one. */
  back(edit: Edit): Edit | undefined {
    return this.undoing.some((each) => overlap(each, edit)) ? undefined : move(edit, this.undoing);
  }

  /** A line of `text` as one of `base`. Both count from 1. */
  backLine(line: number): number {
    const start = new Lines(this.text).offsetAt({ line: line - 1, character: 0 });
    return new Lines(this.base).positionAt(move({ start, end: start }, this.undoing).start).line + 1;
  }

  forwardTarget(target: Target): Target {
    return { ...target, site: move(target.site, this.edits), declaration: shift(target.declaration, this.edits) };
  }

  backTarget(target: Target): Target {
    return { ...target, site: move(target.site, this.undoing), declaration: shift(target.declaration, this.undoing) };
  }
}

export const costOf = ({ ms, calls, tokens }: Outcome): Pick<Outcome, 'ms' | 'calls' | 'tokens'> => ({ ms, calls, tokens });

export const NO_COST = { ms: 0, calls: 0, tokens: { prompt: 0, completion: 0 } };

/** The outcome with the wrong step of its counterexample on another line. */
export function moveWrongStep(outcome: Outcome, to: (line: number) => number): Outcome {
  if (outcome.verdict !== 'failed' || !outcome.counterexample?.wrongStep) return outcome;
  const { wrongStep } = outcome.counterexample;
  return { ...outcome, counterexample: { ...outcome.counterexample, wrongStep: { ...wrongStep, line: to(wrongStep.line) } } };
}

/** The outcome with its edits at other offsets. */
export function moveOutcome(outcome: Outcome, to: (edit: Edit) => Edit | undefined): Outcome {
  if ('edit' in outcome) {
    const edit = to(outcome.edit);
    return edit
      ? { ...outcome, edit }
      : { verdict: 'unchecked', ...costOf(outcome), reason: 'Its edit overlaps another one; run again once that is written.' };
  }
  if (outcome.verdict !== 'failed' || !outcome.partial) return outcome;
  const edit = to(outcome.partial.edit);
  return { ...outcome, partial: edit && { ...outcome.partial, edit } };
}
