// Finds the theorems most like a goal.
import type { Section } from './features';
import { overlapsOf, queryOf, ratio, type Focus } from './focus';
import { once } from './memo';
import { FLAGS, kindIn } from './shard';
import { SIMILAR, weigh, type Signals } from './weights';
import { lastPart, parentOf } from './words';

export interface Scored {
  id: number;
  score: number;
}

/** Set by hand, not fitted, like the shares and counts in `similarTo`: each candidate costs time to score. */
const CANDIDATES = 160;
/** Far enough to put a lemma whose proof holds `sorry` after every other. */
export const UNPROVED = -1000;

export const bestFirst = <T extends { score: number }>(items: T[]): T[] => items.sort((a, b) => b.score - a.score);

export const isLemma = (flags: number): boolean => kindIn(flags) === 'theorem' && !(flags & FLAGS.deprecated);

/** 1 for the entry just above the goal, falling slowly with distance; 0 outside the file. The curve is set by hand, its weight fitted. */
export const closeness = ({ catalogue }: Focus, id: number): number => (catalogue.isOwn(id) ? (catalogue.size - id) ** -0.5 : 0);

/** The share of places at which two names have the same word, counted from both ends. */
function sameOutline(first: string, second: string): number {
  const [a, b] = [lastPart(first).split('_'), lastPart(second).split('_')];
  const matches = a.filter((word, index) => word === b[index] || word === b[b.length - a.length + index]).length;
  return ratio(matches, Math.max(a.length, b.length)) * (a.length === b.length ? 1 : 0.5);
}

export function similaritySignals(focus: Focus, id: number): Signals<typeof SIMILAR> {
  const { catalogue, mass } = focus;
  const overlaps = overlapsOf(focus, id);
  // Two empty sections agree, but that says less than a full match: 0.7 is set by hand.
  const dice = (section: Section): number =>
    overlaps[section].all + mass[section] ? (2 * overlaps[section].same) / (overlaps[section].all + mass[section]) : 0.7;
  const name = catalogue.name(id);
  return {
    left: dice('left'),
    right: dice('right'),
    given: dice('given'),
    shape: dice('shape'),
    name: dice('name'),
    words: dice('words'),
    namespace: Number(parentOf(name) === parentOf(focus.name)),
    own: Number(catalogue.isOwn(id)),
    closeness: closeness(focus, id),
    outline: sameOutline(name, focus.name),
    // Files often repeat a run of theorems for another type or operation.
    inStep:
      id > 0 && catalogue.isOwn(catalogue.size - 1)
        ? sameOutline(catalogue.name(id - 1), catalogue.name(catalogue.size - 1)) * sameOutline(name, focus.name)
        : 0,
    proofLength: Math.log1p(catalogue.features(id).cites.length),
    sizeGap: Math.abs(Math.log(catalogue.features(id).shape.length / focus.features.shape.length)),
  };
}

/** The theorems that share much with the goal or stand just above it, best first. */
export const similarTo = once((focus: Focus): Scored[] => {
  const { catalogue } = focus;
  const found = catalogue.search(
    queryOf(focus, { left: 1, right: 1, given: 0.5, words: 1, name: 1, shape: 0.7 }),
    focus.outer ? CANDIDATES / 4 : CANDIDATES,
    isLemma,
  );
  const ids = [...new Set([...found, ...catalogue.latest(focus.outer ? 5 : 30), ...catalogue.namesakes(focus.name)])].filter((id) =>
    isLemma(catalogue.flags(id)),
  );
  const score = (id: number): number => weigh(SIMILAR, similaritySignals(focus, id)) + (catalogue.is(id, 'unproved') ? UNPROVED : 0);
  return bestFirst(ids.map((id) => ({ id, score: score(id) })));
});

/** Those of them that have a proof to learn from. */
export const neighboursOf = (focus: Focus, limit: number): Scored[] =>
  similarTo(focus)
    .filter(({ id }) => focus.catalogue.is(id, 'hasProof') && !focus.catalogue.is(id, 'unproved'))
    .slice(0, limit);
