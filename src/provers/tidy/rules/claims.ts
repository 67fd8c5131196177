// Shorter `have`s, and fewer of them.
import type { Token } from '../../../syntax/lexer';
import { callsIn, itemTexts, REWRITERS, spanOf, withItems } from '../../../syntax/phrases';
import { slice, startsIn, unhang, type Edit, type Span } from '../../../text/text';
import { change, cut, removal, replace, type Change, type Draft, type Rule } from '../change';
import { headOf, readClaim, sizeOf, usesOf, type Claim, type Place } from '../places';

/** `:= by rfl` is `:= rfl`, and a fact that a lemma states need not be stated again. */
export const plainerValue: Rule = ({ step }, { script }) => {
  const claim = readClaim(step);
  if (!claim?.type.length) return [];
  const { value, proof, assign, binders } = claim;
  const [sole] = proof?.steps.length === 1 ? proof.steps : [];
  if (sole && slice(script, sole) === 'rfl') return [change(0.6, { start: assign.end, end: step.end, text: ' rfl' })];
  const isApplication = !proof && value.length > 1 && value[0]!.kind === 'name' && value[0]!.text !== 'fun' && binders.length === 0;
  const fits = !slice(script, spanOf(value)).includes('\n');
  return isApplication && fits && claim.name ? [change(0.4, { start: claim.colon!.start, end: value[0]!.start, text: ':= ' })] : [];
};

const MOST_INLINED = 16;

/** A short proof goes where its fact is used. */
export const inlinedClaim: Rule = (place, { script }) => {
  const claim = readClaim(place.step);
  if (!claim?.name || claim.binders.length > 0) return [];
  const { name, value, proof } = claim;
  const uses = usesOf(place, name);
  const written = proof ? `by ${unhang(script, proof)}` : slice(script, spanOf(value));
  if (uses.length === 0 || written.includes('\n') || value.length > MOST_INLINED) return [];
  const tokens = place.block.steps.flatMap((step) => step.tokens);
  // A `by` needs a goal that is known from around it.
  const needsType = (use: Token): boolean =>
    use.text !== name || tokens[tokens.indexOf(use) + 1]?.text === '▸' || tokens[tokens.indexOf(use) - 1]?.text === 'using';
  if (proof && uses.some(needsType)) return [];
  const edits = uses.map((use) => {
    const [before, after] = [-1, 1].map((offset) => tokens[tokens.indexOf(use) + offset]);
    const endsTerm = !after || after.margin >= 0 || /^[,⟩\])]$/.test(after.text);
    const standsAlone = value.length === 1 || (use.text === name && /^(⟨|,|\[|:=|exact|using|=>)$/.test(before!.text) && endsTerm);
    const span = { start: before!.text === 'exact' && proof && standsAlone ? before!.start : use.start, end: use.start + name.length };
    return replace(span, span.start < use.start ? written.slice('by '.length) : standsAlone ? written : `(${written})`);
  });
  return [{ ...change(proof ? 0.3 : 0.5, removal(script, place), ...edits), removes: claim }];
};

/** What a `have` rests on, where that is no more than unfolding and rewriting. */
function sourcesOf({ type, value }: Claim, { script, vocabulary }: Draft): string[] {
  const listed = callsIn(value).flatMap(({ items }) => itemTexts(script, items));
  const unfolded = type.flatMap(({ text }) => (vocabulary.definitions.has(text) ? [text] : [])).slice(0, 1);
  return listed.length ? listed : unfolded;
}

/** Rewrites each list that names the `have`; undefined if it is used in any other way. */
function withoutUses(place: Place, name: string, sources: string[], { script, places }: Draft): Edit[] | undefined {
  const later = places.filter(({ step }) => step.start >= place.step.end && startsIn(place.block, step));
  const uses = usesOf(place, name);
  const holds = (span: Span): boolean => uses.some((use) => startsIn(span, use));
  const edits = later.flatMap((each): Edit[] => {
    const { step } = each;
    if (headOf(step) === 'clear')
      return !holds(step)
        ? []
        : step.tokens.length === 2
          ? [removal(script, each)]
          : uses.filter((use) => startsIn(step, use)).map((use) => cut({ ...use, start: use.start - 1 }));
    const calls = callsIn(step.tokens).filter(({ head, list }) => holds(list) && !step.blocks.some((block) => startsIn(block, head)));
    return calls.map((call) => {
      const all = call.items.flatMap((item) => (holds(spanOf(item)) ? sources : itemTexts(script, [item])));
      const items = REWRITERS.has(call.head.text) ? all.filter((item) => item !== '*') : [...new Set(all)];
      return items.length || call.head !== step.tokens[0] || !REWRITERS.has(call.head.text) || each.block.steps.length === 1
        ? withItems(script, call, items)
        : removal(script, each);
    });
  });
  return uses.every((use) => edits.some((edit) => startsIn(edit, use))) ? edits : undefined;
}

/** A `have` that only restates a definition or a lemma gives way to that, in the lists that name it and for `grind`. */
export const dissolvedClaim: Rule = (place, draft) => {
  const { script } = draft;
  const claim = readClaim(place.step);
  if (!claim?.name) return [];
  const sources = sizeOf(script, spanOf(claim.value)) <= 25 ? sourcesOf(claim, draft) : [];
  const gone = removal(script, place);
  const options = [[], ...(sources.length ? [sources] : [])].flatMap((each): Change[] => {
    const edits = withoutUses(place, claim.name, each, draft);
    return edits?.length ? [{ ...change(each.length ? 0.5 : 0.2, gone, ...edits), removes: claim }] : [];
  });
  return options;
};
