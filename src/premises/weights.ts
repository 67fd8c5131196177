// The weights of the linear scores. `npm run fit:weights` writes the tables; docs/library.md says how.

export type Signals<Weights> = Record<keyof Weights, number>;

export function weigh<Weights extends Record<string, number>>(weights: Weights, signals: Signals<Weights>): number {
  let score = 0;
  for (const key in weights) score += weights[key]! * signals[key];
  return score;
}

/** Of a theorem as the source of a proof to carry over. `left` adds little to a name, but a goal from inside a proof has none. */
export const SIMILAR = {
  left: 0.21,
  right: 0.65,
  given: 1.25,
  shape: 0.63,
  name: 1.34,
  words: 0.35,
  namespace: 0.45,
  own: 0.83,
  closeness: 1.19,
  outline: 0.9,
  inStep: 0.71,
  proofLength: -0.13,
  sizeGap: -0.91,
};

/** Of a lemma as one that the proof cites. Several signals overlap, so a single weight's sign says little. */
export const LEMMA = {
  leftCovered: 0.67,
  leftMass: 0.2,
  rightMass: 0.12,
  rightMissing: -0.1,
  givenMissing: -0.12,
  wordsCovered: -0.79,
  wordsMass: 0.29,
  shapeCovered: 1.19,
  namesake: 1.66,
  voted: 0.54,
  carried: 3.63,
  popularity: 0.24,
  ownPopularity: 0.12,
  closeness: 2.18,
  near: 0.8,
  simp: -0.52,
  grind: 0.22,
  behind: 1.08,
  wordsBehind: 1.21,
  nameLength: -1.08,
  namesakeVotes: 0.5,
  fresh: 1.53,
  module: 1,
};

/** A lemma's fit to a goal alone, from signals that owe nothing to the neighbours. */
export const MATCH = {
  leftMass: 0.37,
  rightCovered: 0.39,
  givenCovered: 0.93,
  wordsCovered: 1.71,
  shapeCovered: 1.8,
  popularity: 0.58,
  own: 1.81,
  near: 0.97,
};

/** Of a declaration as the replacement for one that a neighbour cites. */
export const COUNTERPART = {
  same: -1.17,
  staleSymbols: -0.36,
  foreign: -0.52,
  foreignSymbols: 0.12,
  lost: -0.44,
  gained: 0.53,
  gainedSymbols: 0.15,
  ruled: 0.5,
  rulesLeft: -0.76,
  lastKept: 0.1,
  spaceKept: 0.2,
  spaceMapped: 0.72,
  spaceOurs: 0.52,
  layer: 1.57,
  isSource: 1.05,
  namesake: 1.05,
  kindChanged: -0.81,
  popularity: 0.18,
  ownPopularity: 0.32,
  shape: 0.73,
  written: 1.12,
  inStep: 0.62,
};

/** Of a definition as one that the proof unfolds. */
export const DEFINITION = {
  named: 1.73,
  behind: 0.46,
  farBehind: -0.07,
  inConclusion: 1.18,
  inName: 0.81,
  rarity: 0.15,
  votes: 0.02,
  carried: 2.72,
  recent: 0.22,
  closeness: 0.99,
  near: 0.82,
  ownPopularity: -0.23,
  method: -0.47,
};

/** The log-odds that a carried-over script is the author's proof. */
export const TRANSFER = {
  bias: -4.21,
  similarity: 0.38,
  behindBest: -0.03,
  likelihood: 1.35,
  unknown: -1.46,
  unbound: -3.31,
  stale: -0.63,
  own: 0.37,
  namesake: 0.28,
  citesNamesake: -0.42,
  unusedHypotheses: -1.69,
  meanRank: -1.11,
  worstRank: 0.21,
  citesNothing: 0.6,
  verbatim: 0.83,
  term: 1.24,
  foreign: -0.04,
  covered: 1.76,
};
