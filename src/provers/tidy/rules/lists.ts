// Shorter lists of lemmas.
import { callsIn, itemTexts, REWRITERS, withItems, type RewriterCall } from '../../../syntax/phrases';
import type { Edit } from '../../../text/text';
import { change, type Rule } from '../change';
import { ownTokens } from '../places';

function shorterLists(script: string, call: RewriterCall): Edit[] {
  const items = itemTexts(script, call.items);
  const keep = (test: (index: number) => boolean): string[] => items.filter((_, index) => test(index));
  // A long list is cut by parts first, since most of it is unused.
  const parts = Math.min(items.length, 8);
  const part = (index: number): number => Math.floor((index * parts) / items.length);
  const halves = items.length > 3 ? [keep((index) => index < items.length / 2), keep((index) => index >= items.length / 2)] : [];
  const others = Array.from({ length: parts }, (_, dropped) => keep((index) => part(index) !== dropped));
  return [[], ...halves, ...others].flatMap((kept) => (kept.length || !REWRITERS.has(call.head.text) ? withItems(script, call, kept) : []));
}

export const fewerLemmas: Rule = ({ step }, { script, isTouched }) =>
  callsIn(step.tokens)
    .filter(({ head, items }) => items.length > 0 && ownTokens(step).includes(head))
    .flatMap((call) => {
      const chance = REWRITERS.has(call.head.text) ? 0.04 : isTouched(call.list) ? 0.4 : 0.12;
      return shorterLists(script, call).map((edit) => ({
        ...change(chance, edit),
        searches: call.head.text === 'grind' ? 'grind' : undefined,
      }));
    });

/** `*` stands for the hypotheses that a `simp` lists. */
export const allHypotheses: Rule = ({ step }, { script, vocabulary }) =>
  callsIn(step.tokens).flatMap((call) => {
    const others = itemTexts(script, call.items).filter((item) => !vocabulary.locals.has(item));
    const isWorthIt = call.head.text === 'simp' && ownTokens(step).includes(call.head) && others.length < call.items.length - 1;
    return isWorthIt ? [change(0.6, withItems(script, call, [...others, '*']))] : [];
  });
