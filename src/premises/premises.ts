// Ranks the lemmas that a goal's proof is likely to cite.
import { aroundGoal } from './counterpart';
import { definitionsIn } from './definitions';
import { wordFeature } from './features';
import { overlapsOf, queryOf, ratio, type Focus } from './focus';
import { once } from './memo';
import { bestFirst, closeness, isLemma, similaritySignals, similarTo, UNPROVED, type Scored } from './similar';
import { votesFor } from './votes';
import { LEMMA, MATCH, SIMILAR, weigh, type Signals } from './weights';
import { lastPart, parentOf } from './words';

const CANDIDATES = 200;
/** Further inside a proof, what speaks for a lemma in the theorem as a whole counts for less. */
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

function lemmaSignals(focus: Focus): { id: number; signals: Signals<typeof LEMMA> }[] {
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
  const [modules, spaces, lasts] = [
    votesBy((id) => catalogue.module(id)),
    votesBy((id) => parentOf(catalogue.name(id))),
    votesBy((id) => lastPart(catalogue.name(id))),
  ];
  return [...ids]
    .filter((id) => isLemma(catalogue.flags(id)))
    .map((id) => {
      const { left, right, given, words, shape } = overlapsOf(focus, id);
      const [name, citations, features] = [catalogue.name(id), catalogue.citations(id), catalogue.features(id)];
      const hidden = features.left.reduce((sum, feature) => sum + (behind.get(feature) ?? 0) * catalogue.rarity(feature), 0);
      const signals = {
        leftCovered: ratio(left.anywhere, left.all),
        leftWhole: Number(left.all > 0 && left.concluded === left.all),
        leftMass: Math.sqrt(left.concluded),
        leftMissing: Math.sqrt(left.all - left.anywhere),
        rightCovered: ratio(right.anywhere, right.all),
        rightMass: Math.sqrt(right.concluded),
        rightMissing: Math.sqrt(right.all - right.anywhere),
        givenCovered: ratio(given.anywhere, given.all),
        givenMissing: Math.sqrt(given.all - given.anywhere),
        wordsCovered: ratio(words.anywhere, words.all),
        wordsMass: Math.sqrt(words.anywhere),
        wordsMissing: Math.sqrt(words.all - words.anywhere),
        shapeCovered: ratio(shape.same, shape.all),
        similarity: weigh(SIMILAR, similaritySignals(theorem, id)),
        namesake: Number(lastPart(name) === lastPart(theorem.name)),
        votes: Math.sqrt(similar.get(id) ?? 0),
        voted: Number(similar.has(id)),
        carried: Math.sqrt(carried.get(id) ?? 0),
        wasCarried: Number(carried.has(id)),
        recent: Math.sqrt(recent.get(id) ?? 0),
        popularity: Math.log1p(citations.all),
        ownPopularity: Math.log1p(citations.own),
        own: Number(catalogue.isOwn(id)),
        closeness: closeness(focus, id),
        near: Number(scope.isNear(id)),
        typed: Number(sections.has(wordFeature(lastPart(parentOf(name))))),
        simp: Number(catalogue.is(id, 'simp')),
        grind: Number(catalogue.is(id, 'grind')),
        behind: ratio(hidden, left.all),
        wordsBehind: ratio(
          features.words.reduce((sum, word) => sum + (sections.has(word) ? 1 : (behind.get(word) ?? 0)), 0),
          features.words.length,
        ),
        sideCovered: Math.max(ratio(left.concluded, left.all), ratio(right.concluded, right.all) * Number(features.right.length > 1)),
        leftOnLeft: ratio(left.same, left.all),
        inName: Number(lastPart(theorem.name).includes(lastPart(name))),
        nameLength: Math.log1p(features.words.length),
        sameSpace: Number(parentOf(name) === parentOf(focus.name)),
        spaceVotes: Math.log1p(spaces.get(parentOf(name)) ?? 0),
        namesakeVotes: Math.sqrt(lasts.get(lastPart(name)) ?? 0),
        fresh: catalogue.isOwn(id) && !citations.own ? closeness(focus, id) : 0,
        defining: Number(/_(def|eq|iff)(_|$)|\.ext(_iff)?$|_inj$/.test(name)),
        module: catalogue.isOwn(id) ? 0 : Math.log1p(modules.get(catalogue.module(id)) ?? 0),
      };
      return { id, signals };
    });
}

export const lemmasFor = once((focus: Focus): Scored[] => {
  const score = (signals: Signals<typeof LEMMA>): number =>
    focus.outer ? weigh(MATCH, signals) + OUTER_SHARE * weigh(LEMMA, signals) : weigh(LEMMA, signals);
  return bestFirst(
    lemmaSignals(focus).map(({ id, signals }) => ({ id, score: score(signals) + (focus.catalogue.is(id, 'unproved') ? UNPROVED : 0) })),
  );
});
