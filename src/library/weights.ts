// The weights of the linear scores. docs/library.md says how they were fitted.

export type Signals<Weights> = Record<keyof Weights, number>;

export function weigh<Weights extends Record<string, number>>(weights: Weights, signals: Signals<Weights>): number {
  let score = 0;
  for (const key in weights) score += weights[key]! * signals[key];
  return score;
}

export const SIMILAR = { left: 1.5, right: 1, conclusion: 1.5, given: 1, shape: 2, name: 2, words: 1.5, namesake: 1, namespace: 0.3, own: 0.5, closeness: 1.5, outline: 1, inStep: 0, proofLength: 0, sizeGap: 0, ownName: 0, ownShape: 0, wordsUnmatched: 0 };

export const LEMMA = {
  leftCovered: 1.5, leftWhole: 0.5, leftMass: 0.3, leftMissing: -0.3, rightCovered: 0.5, rightMass: 0.1, rightMissing: -0.1, givenCovered: 0.3, givenMissing: -0.1, wordsCovered: 1, wordsMass: 0.2,
  wordsMissing: -0.2, shapeCovered: 0.5, similarity: 0.2, namesake: 1, votes: 2, voted: 1, carried: 3, wasCarried: 1, recent: 1, popularity: 0.3, ownPopularity: 0.3, own: 0.5,
  closeness: 1, near: 0.7, typed: 0.7, simp: 0, grind: 0, behind: 0.5, defining: 0.3, module: 0.3, wordsBehind: 0, sideCovered: 0, leftOnLeft: 0, inName: 0, nameLength: 0, sameSpace: 0, spaceVotes: 0, namesakeVotes: 0, fresh: 0,
};

export const COUNTERPART = {
  same: 2, stale: -0.5, staleSymbols: -0.1, foreign: -0.6, foreignSymbols: -0.1, lost: -0.6, gained: 0.3, gainedSymbols: 0.1, ruled: 2.5, rulesLeft: -0.7, lastKept: 1, spaceKept: 0.7,
  spaceMapped: 1, spaceOurs: 0.5, layer: 2, kindChanged: -2, popularity: 0.1, shape: 1, wordCount: -0.3, sameAndClean: 1, written: 0.5, near: 0.3, isSource: 0, namesake: 1, ownPopularity: 0, inStep: 0,
};

export const DEFINITION = { named: 4, behind: 3, farBehind: 2, inConclusion: 1, onLeft: 0, inName: 0, rarity: 0, votes: 1, carried: 3, recent: 1, own: 1, closeness: 0, near: 0, ownPopularity: 0, method: 0 };

export const TRANSFER = { bias: -3, similarity: 0.3, behindBest: 0.6, likelihood: 0.6, length: -0.5, unknown: -1.5, unbound: -1.5, stale: -0.2, verbatim: 0, own: 0, namesake: 0, citesNamesake: 0, recursive: -1, unusedHypotheses: 0, term: 0, cited: 0, foreign: -0.1, covered: 0.5 };
