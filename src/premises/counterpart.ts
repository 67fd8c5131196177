// Given that a neighbour's proof cites a declaration, finds the one that stands to our goal as that one does to the neighbour.
import { analogyOf, applies, rewrite, rewrites, type Analogy } from './analogy';
import type { Catalogue } from './catalogue';
import { wordFeature, type Features } from './features';
import { queryOf, ratio, type Focus } from './focus';
import { memoised, once } from './memo';
import type { Proof } from './proof';
import { FLAGS } from './shard';
import { bestFirst, type Scored } from './similar';
import { COUNTERPART, weigh, type Signals } from './weights';
import { lastPart, parentOf, wordsOf } from './words';

/** A neighbour, set against the goal. */
export interface Pairing extends Analogy {
  focus: Focus;
  source: number;
  /** The symbols and name words of each. */
  theirs: Set<number>;
  ours: Set<number>;
}

/** Set by hand, not fitted, like the shares in `aroundGoal`: the pool is gone through for each name that a neighbour cites. */
const POOL = 150;
/** Up to this many are all scored; more must be in a likely namespace. Set by hand, to bound the work for a name like `symm`. */
const FEW_NAMESAKES = 3;

const nameWords = (name: string): number[] => [...new Set(wordsOf(name).map(wordFeature))];

/** An entry's name in parts, the words of all of it, and the symbols of its conclusion. */
const profiler = once((catalogue: Catalogue) =>
  memoised((id: number) => {
    const [name, { left, right }] = [catalogue.name(id), catalogue.features(id)];
    return { last: lastPart(name), space: parentOf(name), words: nameWords(name), symbols: [...new Set([...left, ...right])] };
  }),
);

const vocabularyOf = (name: string, { left, right, given }: Features): Set<number> =>
  new Set([...left, ...right, ...given, ...nameWords(name)]);

const goalVocabulary = once((focus: Focus) => vocabularyOf(focus.name, focus.features));

export function pairWith(focus: Focus, source: number, proof: Proof): Pairing {
  const name = focus.catalogue.name(source);
  const analogy = analogyOf({ name, statement: proof.statement }, { name: focus.name, statement: focus.statements[0]! }, focus.binders);
  return { ...analogy, focus, source, theirs: vocabularyOf(name, focus.catalogue.features(source)), ours: goalVocabulary(focus) };
}

/** The declarations that the goal's own words lead to, with their name words. */
export const aroundGoal = once((focus: Focus): { id: number; words: number[] }[] => {
  const { catalogue } = focus;
  const found = catalogue.search(
    queryOf(focus, { left: 1, right: 0.8, given: 0.4, words: 1, name: 0.3 }),
    POOL,
    (flags) => !(flags & FLAGS.deprecated),
  );
  return [...new Set([...found, ...catalogue.latest(40)])]
    .filter((id) => catalogue.name(id))
    .map((id) => ({ id, words: catalogue.features(id).words }));
});

/** How much of a declaration's name is about the neighbour and not about the goal. */
export const staleness = ({ focus, theirs, ours }: Pairing, id: number): number =>
  focus.catalogue.mass(profiler(focus.catalogue)(id).words, (word) => theirs.has(word) && !ours.has(word));

/**
 * The pool's entries whose names keep what the cited name does not owe to the neighbour. The scores are set by hand, to allow about one
 * word lost or foreign. They only pick candidates, which `COUNTERPART` then ranks.
 */
function fromPool({ focus, theirs, ours }: Pairing, cited: number): number[] {
  const { words } = focus.catalogue.features(cited);
  if (!words.some((word) => theirs.has(word))) return [];
  const kept = words.filter((word) => ours.has(word) || !theirs.has(word));
  const near: Scored[] = [];
  for (const { id, words: other } of aroundGoal(focus.outer ?? focus)) {
    let score = 0;
    for (const word of kept) if (!other.includes(word)) score--;
    if (score < -1) continue;
    for (const word of other) if (!words.includes(word)) score -= ours.has(word) ? (theirs.has(word) ? 0.5 : -0.2) : 1;
    if (score > -1.5) near.push({ id, score });
  }
  return bestFirst(near)
    .slice(0, 8)
    .map(({ id }) => id);
}

export function counterpartSignals(
  pairing: Pairing,
  cited: number,
  written: string,
): { id: number; signals: Signals<typeof COUNTERPART> }[] {
  const { focus, source, rules, theirs, ours } = pairing;
  const { catalogue, scope } = focus;
  const profile = profiler(catalogue);
  const [before, from, ownSpace] = [profile(cited), profile(source), parentOf(focus.name)];
  const [lasts, spaces] = [rewrites(before.last, rules), rewrites(before.space, rules)];
  const seenRules = rules.filter(({ isSeen }) => isSeen);
  const [expectedLast, expectedSpace] = [rewrite(before.last, seenRules), rewrite(before.space, seenRules)];
  const dueRules = seenRules.filter((rule) => !applies(rule, lastPart(focus.name)));
  const asWritten = [...rewrites(written, rules)].flatMap((each) => scope.meaning(each));
  const isPlausible = (id: number): boolean => {
    const space = parentOf(catalogue.name(id));
    return spaces.has(space) || space === from.space || scope.isNear(id) || ours.has(wordFeature(lastPart(space)));
  };
  const byName = [...lasts].flatMap((last) => {
    const namesakes = catalogue.namesakes(last);
    return namesakes.length > FEW_NAMESAKES ? namesakes.filter(isPlausible) : namesakes;
  });
  const ids = new Set([
    cited,
    ...asWritten,
    ...byName,
    ...fromPool(pairing, cited),
    ...(lasts.has(lastPart(focus.name)) || before.last === from.last ? [source] : []),
  ]);
  const { shape } = catalogue.features(cited);
  const isStale = (feature: number): boolean => theirs.has(feature) && !ours.has(feature);
  const isGained = (feature: number): boolean => ours.has(feature) && !theirs.has(feature);
  const size = (features: number[], holds: (feature: number) => boolean): number => Math.sqrt(catalogue.mass(features, holds));
  const usable = [...ids].filter((id) => id === cited || !(catalogue.flags(id) & (FLAGS.deprecated | FLAGS.unproved)));
  return usable.map((id) => {
    const [after, otherShape] = [profile(id), catalogue.features(id).shape];
    const signals = {
      same: Number(id === cited),
      staleSymbols: size(after.symbols, isStale),
      foreign: size(after.words, (word) => !ours.has(word) && !before.words.includes(word)),
      foreignSymbols: size(after.symbols, (symbol) => !ours.has(symbol) && !before.symbols.includes(symbol)),
      lost: size(before.words, (word) => !isStale(word) && !after.words.includes(word)),
      gained: size(after.words, isGained),
      gainedSymbols: size(after.symbols, isGained),
      ruled: Number(after.last === expectedLast),
      rulesLeft: Number(dueRules.some((rule) => applies(rule, after.last))),
      lastKept: Number(lasts.has(after.last)),
      spaceKept: Number(after.space === before.space),
      spaceMapped: Number(after.space === expectedSpace),
      spaceOurs: Number(after.space === ownSpace && before.space === from.space),
      // A theorem that is proved by its namesake one layer down is itself that layer for the next one up.
      layer: Number(id === source && before.last === from.last),
      isSource: Number(id === source),
      namesake: Number(before.last === from.last && after.last === lastPart(focus.name)),
      kindChanged: Number(catalogue.kind(id) !== catalogue.kind(cited)),
      popularity: Math.log1p(catalogue.citations(id).all),
      ownPopularity: Math.log1p(catalogue.citations(id).own),
      shape: ratio(2 * otherShape.filter((feature) => shape.includes(feature)).length, shape.length + otherShape.length),
      written: Number(asWritten.includes(id)),
      // A helper stands as far above the goal as its counterpart above the neighbour.
      inStep:
        catalogue.isOwn(id) && catalogue.module(cited) === catalogue.module(source)
          ? 1 / (1 + Math.abs(catalogue.size - id - (source - cited)))
          : 0,
    };
    return { id, signals };
  });
}

/** Best first, each with its log-probability. */
export function counterparts(pairing: Pairing, cited: number, written: string): Scored[] {
  const scored = bestFirst(
    counterpartSignals(pairing, cited, written).map(({ id, signals }) => ({ id, score: weigh(COUNTERPART, signals) })),
  );
  const total = Math.log(scored.reduce((sum, { score }) => sum + Math.exp(score), 0));
  return scored.slice(0, 4).map(({ id, score }) => ({ id, score: score - total }));
}
