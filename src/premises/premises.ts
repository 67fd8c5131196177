// Ranks the lemmas that a goal's proof is likely to cite.
import { aroundGoal } from './counterpart';
import { definitionsIn } from './definitions';
import { wordFeature } from './features';
import { overlapsOf, queryOf, ratio, type Focus } from './focus';
import { once } from './memo';
import { bestFirst, closeness, isLemma, similarTo, UNPROVED, type Scored } from './similar';
import { votesFor } from './votes';
import { LEMMA, MATCH, weigh, type Signals } from './weights';
import { lastPart } from './words';

/** Set by hand, not fitted, like the shares and counts that gather candidates below: each candidate costs time to score. */
const CANDIDATES = 200;
/**
 * Further inside a proof, what speaks for a lemma in the theorem as a whole counts for less. Set by hand: sources hold no inner goals to
 * fit it on.
 */
const OUTER_SHARE = 0.5;

/** The symbols one step behind the goal: in the bodies of its definitions, and in what the neighbours cite. */
function symbolsBehind(focus: Focus): Map<number, number> {
  const { catalogue, sections } = focus;
  const { similar, carried } = votesFor(focus);
  const behind = new Map<number, number>();
  const add = (feature: number, weight: number): unknown =>
    sections.has(feature) || behind.set(feature, Math.min(1, (behind.get(feature) ?? 0) + weight));
  for (const [id, weight] of [...similar, ...carried])
    for (const feature of [...catalogue.features(id).left, ...catalogue.features(id).right]) add(feature, weight);
  for (const { id, depth } of definitionsIn(focus)) if (depth === 1) add(wordFeature(lastPart(catalogue.name(id))), 0.5);
  return behind;
}

export function lemmaSignals(focus: Focus): { id: number; signals: Signals<typeof LEMMA & typeof MATCH> }[] {
  const { catalogue, scope, sections } = focus;
  const { similar, carried, recent } = votesFor(focus);
  const behind = symbolsBehind(focus);
  const query = queryOf(focus, { left: 1, right: 1, given: 0.7, words: 0.7 });
  for (const [feature, weight] of behind) if (weight > 0.1) query.set(feature, 0.7 * weight * catalogue.rarity(feature));
  const theorem = focus.outer ?? focus;
  const found = catalogue.search(query, focus.outer ? CANDIDATES / 2 : CANDIDATES, isLemma);
  const around = focus.outer ? similarTo(theorem).slice(0, 15) : [...similarTo(theorem).slice(0, 80), ...aroundGoal(theorem)];
  const ids = new Set([...found, ...around.map(({ id }) => id), ...similar.keys(), ...carried.keys(), ...recent.keys()]);
  const votesBy = (group: (id: number) => string): Map<string, number> => {
    const totals = new Map<string, number>();
    for (const [id, weight] of [...similar, ...carried, ...recent]) totals.set(group(id), (totals.get(group(id)) ?? 0) + weight);
    return totals;
  };
  const [modules, lasts] = [votesBy((id) => catalogue.module(id)), votesBy((id) => lastPart(catalogue.name(id)))];
  return [...ids]
    .filter((id) => isLemma(catalogue.flags(id)))
    .map((id) => {
      const { left, right, given, words, shape } = overlapsOf(focus, id);
      const [name, citations, features] = [catalogue.name(id), catalogue.citations(id), catalogue.features(id)];
      const hidden = features.left.reduce((sum, feature) => sum + (behind.get(feature) ?? 0) * catalogue.rarity(feature), 0);
      const signals = {
        leftCovered: ratio(left.anywhere, left.all),
        leftMass: Math.sqrt(left.concluded),
        rightCovered: ratio(right.anywhere, right.all),
        rightMass: Math.sqrt(right.concluded),
        rightMissing: Math.sqrt(right.all - right.anywhere),
        givenCovered: ratio(given.anywhere, given.all),
        givenMissing: Math.sqrt(given.all - given.anywhere),
        wordsCovered: ratio(words.anywhere, words.all),
        wordsMass: Math.sqrt(words.anywhere),
        shapeCovered: ratio(shape.same, shape.all),
        namesake: Number(lastPart(name) === lastPart(theorem.name)),
        voted: Number(similar.has(id)),
        carried: Math.sqrt(carried.get(id) ?? 0),
        popularity: Math.log1p(citations.all),
        ownPopularity: Math.log1p(citations.own),
        own: Number(catalogue.isOwn(id)),
        closeness: closeness(focus, id),
        near: Number(scope.isNear(id)),
        simp: Number(catalogue.is(id, 'simp')),
        grind: Number(catalogue.is(id, 'grind')),
        behind: ratio(hidden, left.all),
        wordsBehind: ratio(
          features.words.reduce((sum, word) => sum + (sections.has(word) ? 1 : (behind.get(word) ?? 0)), 0),
          features.words.length,
        ),
        nameLength: Math.log1p(features.words.length),
        namesakeVotes: Math.sqrt(lasts.get(lastPart(name)) ?? 0),
        fresh: catalogue.isOwn(id) && !citations.own ? closeness(focus, id) : 0,
        module: catalogue.isOwn(id) ? 0 : Math.log1p(modules.get(catalogue.module(id)) ?? 0),
      };
      return { id, signals };
    });
}

export const lemmasFor = once((focus: Focus): Scored[] => {
  const score = (signals: Signals<typeof LEMMA & typeof MATCH>): number =>
    focus.outer ? weigh(MATCH, signals) + OUTER_SHARE * weigh(LEMMA, signals) : weigh(LEMMA, signals);
  return bestFirst(
    lemmaSignals(focus).map(({ id, signals }) => ({ id, score: score(signals) + (focus.catalogue.is(id, 'unproved') ? UNPROVED : 0) })),
  );
});
