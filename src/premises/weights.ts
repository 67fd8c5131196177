// The weights of the linear scores. docs/library.md says how they were fitted.

export type Signals<Weights> = Record<keyof Weights, number>;

export function weigh<Weights extends Record<string, number>>(weights: Weights, signals: Signals<Weights>): number {
  let score = 0;
  for (const key in weights) score += weights[key]! * signals[key];
  return score;
}

/** Of a theorem as the source of a proof to carry over. */
export const SIMILAR = {
  left: 0.25,
  right: 0.49,
  conclusion: -0.64,
  given: 1.31,
  shape: 1.06,
  name: 0.96,
  words: 0.74,
  namesake: -0.37,
  namespace: 0.7,
  own: 1.07,
  closeness: 1.19,
  outline: 1.43,
  inStep: 0.98,
  proofLength: -0.41,
  sizeGap: -1.09,
  ownName: -0.14,
  ownShape: -0.13,
  wordsUnmatched: 0.13,
};

/** Of a lemma as one that the proof cites. Several signals overlap, so a single weight's sign says little. */
export const LEMMA = {
  leftCovered: 0.05,
  leftWhole: -0.06,
  leftMass: 0.12,
  leftMissing: -0.18,
  rightCovered: 0.48,
  rightMass: 0.09,
  rightMissing: -0.04,
  givenCovered: 0,
  givenMissing: -0.07,
  wordsCovered: 0.06,
  wordsMass: 0.25,
  wordsMissing: 0.46,
  shapeCovered: 0.93,
  similarity: 0.14,
  namesake: 0.3,
  votes: -1.55,
  voted: 0.36,
  carried: 4.22,
  wasCarried: 0.82,
  recent: -0.74,
  popularity: 0.29,
  ownPopularity: 0.27,
  own: 0.6,
  closeness: 1.04,
  near: 0.52,
  typed: 0.04,
  simp: -0.4,
  grind: -0.13,
  behind: 1.1,
  wordsBehind: 1.56,
  sideCovered: 0.43,
  leftOnLeft: 0.33,
  inName: 0.6,
  nameLength: -1.78,
  sameSpace: -0.52,
  spaceVotes: 0.76,
  namesakeVotes: 0.49,
  fresh: 1.13,
  defining: 0.19,
  module: 1.02,
};

/** A lemma's fit to a goal alone, from the signals of `LEMMA` that owe nothing to the neighbours. */
export const MATCH = {
  leftWhole: 0.56,
  leftMass: 0.68,
  rightCovered: 0.55,
  givenCovered: 1.01,
  wordsCovered: 1.65,
  shapeCovered: 1.25,
  sideCovered: 0.51,
  popularity: 0.34,
  own: 1.97,
  near: 1.06,
  typed: 0.35,
};

/** Of a declaration as the replacement for one that a neighbour cites. */
export const COUNTERPART = {
  same: -1.97,
  sameAndClean: 1.11,
  stale: 0.51,
  staleSymbols: -0.48,
  foreign: -0.28,
  foreignSymbols: 0.09,
  lost: -0.43,
  gained: 0.43,
  gainedSymbols: 0.46,
  ruled: 0.92,
  rulesLeft: -1.16,
  lastKept: 0.22,
  spaceKept: -0.93,
  spaceMapped: 2.56,
  spaceOurs: 1.42,
  layer: 1.4,
  isSource: 0.66,
  namesake: 0.77,
  kindChanged: -1.88,
  popularity: 0.34,
  ownPopularity: 0.04,
  shape: 0.73,
  wordCount: -0.47,
  written: 1.27,
  near: 0.42,
  inStep: 1.24,
};

export const DEFINITION = {
  named: 1.54,
  behind: 0.84,
  farBehind: -0.74,
  inConclusion: 0.81,
  onLeft: 0.22,
  inName: 0.51,
  rarity: 0.25,
  votes: -0.12,
  carried: 3.16,
  recent: 0.66,
  own: 0.1,
  closeness: 0.97,
  near: 0.6,
  ownPopularity: 0.65,
  method: -2.36,
};

/** The log-odds that a carried-over script is the author's proof, or close to it. */
export const TRANSFER = {
  bias: -3.89,
  similarity: 0.86,
  behindBest: -0.29,
  likelihood: 0.33,
  length: 0.02,
  unknown: -0.01,
  unbound: -0.96,
  stale: -0.28,
  own: 0.61,
  namesake: 0.51,
  citesNamesake: 0.67,
  recursive: 0.61,
  unusedHypotheses: -0.92,
  meanRank: -1.14,
  worstRank: 0.38,
  citesNothing: -1.86,
  verbatim: -0.08,
  term: -0.46,
  cited: -1.71,
  foreign: 0.13,
  covered: 0.41,
};
