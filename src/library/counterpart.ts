// Given that a neighbour's proof cites a declaration, finds the one that stands to our goal as that one does to the neighbour.
import { analogyOf, applies, rewrite, rewrites, type Analogy } from './analogy';
import type { Catalogue } from './catalogue';
import { hash, type Features } from './features';
import { perFocus, queryOf, ratio, type Focus } from './focus';
import type { Proof } from './proof';
import { FLAGS } from './shard';
import { bestFirst, type Scored } from './similar';
import { readStatement } from './statement';
import { COUNTERPART, weigh, type Signals } from './weights';
import { lastPart, parentOf, uncapitalise, wordsOf } from './words';

/** A neighbour, set against the goal. */
export interface Pairing extends Analogy {
  focus: Focus;
  source: number;
  /** The symbols and name words of each. */
  theirs: Set<number>;
  ours: Set<number>;
}

const POOL = 150;
const MAX_NAMESAKES = 40;

const nameWords = (name: string): number[] => [...new Set(wordsOf(name).map((word) => hash(uncapitalise(word.replace(/'+$/, '')))))];

const vocabularyOf = (name: string, { left, right, given }: Features): Set<number> => new Set([...left, ...right, ...given, ...nameWords(name)]);

const goalSide = perFocus((focus) => ({
  name: focus.name,
  statement: readStatement(`${focus.variables} ${focus.statement}`),
  vocabulary: vocabularyOf(focus.name, focus.features),
}));

export function pairWith(focus: Focus, source: number, proof: Proof): Pairing {
  const [name, side] = [focus.catalogue.name(source), goalSide(focus)];
  const analogy = analogyOf({ name, statement: proof.statement }, side, focus.binders);
  return { ...analogy, focus, source, theirs: vocabularyOf(name, focus.catalogue.features(source)), ours: side.vocabulary };
}

/** The declarations that the goal's own words lead to, with their name words. */
export const aroundGoal = perFocus((focus): { id: number; words: number[] }[] => {
  const { catalogue } = focus;
  const found = catalogue.search(queryOf(focus, { left: 1, right: 0.8, given: 0.4, words: 1, name: 0.3 }), POOL, (flags) => !(flags & FLAGS.deprecated));
  return [...new Set([...found, ...catalogue.latest(40)])].map((id) => ({ id, words: [...catalogue.features(id).words] }));
});

function massOf(catalogue: Catalogue, features: Iterable<number>, holds: (feature: number) => boolean): number {
  let mass = 0;
  for (const feature of features) if (holds(feature)) mass += catalogue.rarity(feature);
  return mass;
}

/** How much of a declaration's name is about the neighbour and not about the goal. */
export const staleness = ({ focus, theirs, ours }: Pairing, id: number): number =>
  massOf(focus.catalogue, nameWords(focus.catalogue.name(id)), (word) => theirs.has(word) && !ours.has(word));

/** The pool's entries whose names keep what the cited name does not owe to the neighbour. */
function fromPool({ focus, theirs, ours }: Pairing, cited: number): number[] {
  const words = [...focus.catalogue.features(cited).words];
  if (!words.some((word) => theirs.has(word))) return [];
  const kept = words.filter((word) => ours.has(word) || !theirs.has(word));
  const distance = (other: number[]): number =>
    kept.filter((word) => !other.includes(word)).length + other.filter((word) => !words.includes(word)).reduce((sum, word) => sum + (ours.has(word) ? (theirs.has(word) ? 0.5 : -0.2) : 1), 0);
  const near = aroundGoal(focus).map(({ id, words: other }) => ({ id, score: -distance(other) }));
  return bestFirst(near.filter(({ score }) => score > -1.5)).slice(0, 10).map(({ id }) => id);
}

export function counterpartSignals(pairing: Pairing, cited: number, written: string): { id: number; signals: Signals<typeof COUNTERPART> }[] {
  const { focus, source, rules, theirs, ours } = pairing;
  const { catalogue, scope } = focus;
  const name = catalogue.name(cited);
  const [lasts, spaces] = [rewrites(lastPart(name), rules), rewrites(parentOf(name), rules)];
  const seenRules = rules.filter(({ isSeen }) => isSeen);
  const [expectedLast, expectedSpace] = [rewrite(lastPart(name), seenRules), rewrite(parentOf(name), seenRules)];
  const asWritten = [...rewrites(written, rules)].flatMap((each) => scope.meaning(each));
  const byName = [...lasts].flatMap((last) => {
    const placed = [...spaces, parentOf(focus.name), parentOf(catalogue.name(source))].flatMap((space) => catalogue.find(space ? `${space}.${last}` : last) ?? []);
    return [...placed, ...(parentOf(catalogue.name(source)) === parentOf(focus.name) && last === lastPart(name) ? [] : catalogue.namesakes(last).slice(-MAX_NAMESAKES))];
  });
  const ids = new Set([cited, ...asWritten, ...byName, ...fromPool(pairing, cited), ...(lasts.has(lastPart(focus.name)) ? [source] : [])]);
  const [words, before] = [nameWords(name), catalogue.features(cited)];
  const [symbols, shape] = [new Set([...before.left, ...before.right]), new Set(before.shape)];
  const isStale = (feature: number): boolean => theirs.has(feature) && !ours.has(feature);
  const isGained = (feature: number): boolean => ours.has(feature) && !theirs.has(feature);
  const usable = [...ids].filter((id) => id === cited || !(catalogue.flags(id) & (FLAGS.deprecated | FLAGS.unproved)));
  return usable.map((id) => {
    const [other, after] = [catalogue.name(id), catalogue.features(id)];
    const [otherWords, otherSymbols] = [nameWords(other), new Set([...after.left, ...after.right])];
    const size = (features: Iterable<number>, holds: (feature: number) => boolean): number => Math.sqrt(massOf(catalogue, features, holds));
    const stale = size(otherWords, isStale);
    const signals = {
      same: Number(id === cited),
      sameAndClean: Number(id === cited && stale === 0),
      stale,
      staleSymbols: size(otherSymbols, isStale),
      foreign: size(otherWords, (word) => !ours.has(word) && !words.includes(word)),
      foreignSymbols: size(otherSymbols, (symbol) => !ours.has(symbol) && !symbols.has(symbol)),
      lost: size(words, (word) => !isStale(word) && !otherWords.includes(word)),
      gained: size(otherWords, isGained),
      gainedSymbols: size(otherSymbols, isGained),
      ruled: Number(lastPart(other) === expectedLast),
      rulesLeft: Number(seenRules.some((rule) => applies(rule, lastPart(other)) && !applies(rule, lastPart(focus.name)))),
      lastKept: Number(lasts.has(lastPart(other))),
      spaceKept: Number(parentOf(other) === parentOf(name)),
      spaceMapped: Number(parentOf(other) === expectedSpace),
      spaceOurs: Number(parentOf(other) === parentOf(focus.name) && parentOf(name) === parentOf(catalogue.name(source))),
      // A theorem that is proved by its namesake one layer down is itself that layer for the next one up.
      layer: Number(id === source),
      kindChanged: Number(catalogue.kind(id) !== catalogue.kind(cited)),
      popularity: Math.log1p(catalogue.citations(id).all),
      shape: ratio(2 * [...after.shape].filter((feature) => shape.has(feature)).length, shape.size + after.shape.length),
      wordCount: Math.abs(wordsOf(lastPart(other)).length - wordsOf(expectedLast).length),
      written: Number(asWritten.includes(id)),
      near: Number(scope.isNear(id) === scope.isNear(cited) || scope.isNear(id)),
    };
    return { id, signals };
  });
}

/** Best first, each with its log-probability. */
export function counterparts(pairing: Pairing, cited: number, written: string): Scored[] {
  const scored = bestFirst(counterpartSignals(pairing, cited, written).map(({ id, signals }) => ({ id, score: weigh(COUNTERPART, signals) })));
  const total = Math.log(scored.reduce((sum, { score }) => sum + Math.exp(score), 0));
  return scored.slice(0, 4).map(({ id, score }) => ({ id, score: score - total }));
}
