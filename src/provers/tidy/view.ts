// A script as Lean is given it for one run: the parts that do not matter become `sorry`, and tactics are put in before some steps.
import { STRICT } from '../../lean/meter';
import { lex } from '../../syntax/lexer';
import { applyEdits, columnAt, startsIn, type Edit, type Span } from '../../text/text';
import { headOf, placesIn, readClaim, type Place } from './places';
import { overlap } from './proposals';

/** Every later token keeps its column, since Lean reads blocks by those. */
export function before(script: string, offset: number, words: string[]): Edit {
  const margin = `\n${' '.repeat(columnAt(script, offset))}`;
  return { start: offset, end: offset, text: words.map((word) => word + margin).join('') };
}

/** Whether the rest of the proof sees nothing of the block but that it closes its goal. */
export function isSealed({ block, parent }: Place): boolean {
  if (!parent || block.kind !== 'proof') return false;
  const claim = readClaim(parent.step);
  if (claim) return claim.type.length > 0 && claim.proof === block;
  return (
    /^(·|induction|cases|fun_induction|fun_cases)$/.test(headOf(parent.step)) &&
    parent.step.tokens.every((token) => token.text !== 'by' || parent.step.blocks.some((each) => startsIn(each, token)))
  );
}

/** Leaves out the proofs that touch no span of `kept`. `isSite` is whether a step starts on one goal that is a proposition. */
export function leftOut(places: Place[], kept: Span[], isSite: (place: Place) => boolean): Edit[] {
  const edits: Edit[] = [];
  for (const place of places) {
    const { start, end } = place.block;
    const isNeeded = kept.some((span) => overlap(span, place.block));
    if (place.index === 0 && !isNeeded && isSite(place) && isSealed(place) && start >= (edits.at(-1)?.end ?? 0))
      edits.push({ start, end, text: 'sorry' });
  }
  return edits;
}

/** Tactics that stand at their own columns, made to fail on any error inside them. */
export function strict(tactics: string): string {
  const opened = new Set(lex(tactics).flatMap(({ start }, index, all) => (all[index - 1]?.text === 'by' ? [start] : [])));
  const firsts = placesIn(tactics).filter(({ step, index }) => index === 0 && opened.has(step.start));
  return applyEdits(
    tactics,
    firsts.map(({ step }) => before(tactics, step.start, [STRICT])),
  );
}
