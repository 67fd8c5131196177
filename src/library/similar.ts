// Finds the theorems most like a goal.
import { overlapsOf, perFocus, queryOf, ratio, type Focus, type Overlap } from './focus';
import type { Section } from './features';
import { FLAGS, kindIn } from './shard';
import { SIMILAR, weigh, type Signals } from './weights';
import { lastPart, parentOf, wordsOf } from './words';

export interface Scored {
  id: number;
  score: number;
}

const CANDIDATES = 160;
/** Far enough to put a lemma whose proof holds `sorry` after every other. */
export const UNPROVED = -1000;

export const bestFirst = <T extends { score: number }>(items: T[]): T[] => items.sort((a, b) => b.score - a.score);

export const isLemma = (flags: number): boolean => kindIn(flags) === 'theorem' && !(flags & FLAGS.deprecated);

/** 1 for the entry just above the goal, falling slowly with distance; 0 outside the file. */
export const closeness = ({ catalogue }: Focus, id: number): number => (catalogue.isOwn(id) ? (catalogue.size - id) ** -0.5 : 0);

/** The share of places at which two names have the same word, counted from both ends. */
function sameOutline(a: string[], b: string[]): number {
  const matches = a.filter((word, index) => word === b[index] || word === b[b.length - a.length + index]).length;
  return ratio(matches, Math.max(a.length, b.length)) * (a.length === b.length ? 1 : 0.5);
}

export function similaritySignals(focus: Focus, id: number, overlaps: Record<Section, Overlap>): Signals<typeof SIMILAR> {
  const { catalogue, mass } = focus;
  const { left, right } = overlaps;
  const dice = (section: Section): number => (overlaps[section].all + mass[section] ? (2 * overlaps[section].same) / (overlaps[section].all + mass[section]) : 0.7);
  const name = catalogue.name(id);
  return {
    left: dice('left'),
    right: dice('right'),
    conclusion: Math.min(1, ratio(2 * (left.concluded + right.concluded), left.all + right.all + mass.left + mass.right)),
    given: dice('given'),
    shape: dice('shape'),
    name: dice('name'),
    words: dice('words'),
    namesake: Number(lastPart(name) === lastPart(focus.name)),
    namespace: Number(parentOf(name) === parentOf(focus.name)),
    own: Number(catalogue.isOwn(id)),
    closeness: closeness(focus, id),
    outline: sameOutline(wordsOf(lastPart(name)), wordsOf(lastPart(focus.name))),
    brevity: 0,
  };
}

/** The theorems that share much with the goal or stand just above it, best first. */
export const similarTo = perFocus((focus): Scored[] => {
  const { catalogue } = focus;
  const found = catalogue.search(queryOf(focus, { left: 1, right: 1, given: 0.5, words: 1, name: 1, shape: 0.7 }), CANDIDATES, isLemma);
  const ids = [...new Set([...found, ...catalogue.latest(30), ...catalogue.namesakes(focus.name)])].filter((id) => isLemma(catalogue.flags(id)));
  const score = (id: number): number => weigh(SIMILAR, similaritySignals(focus, id, overlapsOf(focus, id))) + (catalogue.is(id, 'unproved') ? UNPROVED : 0);
  return bestFirst(ids.map((id) => ({ id, score: score(id) })));
});

/** Those of them that have a proof to learn from. */
export const neighboursOf = (focus: Focus, limit: number): Scored[] =>
  similarTo(focus).filter(({ id }) => focus.catalogue.is(id, 'hasProof') && !focus.catalogue.is(id, 'unproved')).slice(0, limit);
