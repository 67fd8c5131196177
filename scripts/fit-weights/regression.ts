// Fits a linear score by Newton's method. The loss is convex and nothing is random, so the same examples give the same weights.

export type Weights = Record<string, number>;

/** The candidates for one question. */
export interface Example {
  /** `ranking`: they compete, by softmax. `odds`: each is right or wrong by itself, and its score is the log-odds. */
  kind: 'ranking' | 'odds';
  /** Each signal's value for each candidate. */
  columns: Record<string, Float32Array>;
  /** In a ranking, their sum is how much the example counts. */
  truths: Float32Array;
}

/** The loss holds half this times each weight's square. It keeps overlapping signals from growing against each other. */
const PENALTY = 1;
const MAX_STEPS = 50;
const SMALLEST_STEP = 1e-4;
/** The fit ends once a step gains less than this share of the loss. */
const SETTLED = 1e-5;
/** Curvature only steers the steps, so it can leave out the many candidates that have next to no chance. */
const NEGLIGIBLE_CHANCE = 1e-3;

export function exampleOf(kind: Example['kind'], names: string[], candidates: { signals: Weights; truth: number }[]): Example {
  const columns = names.map((name) => [name, new Float32Array(candidates.map(({ signals }) => signals[name]!))] as const);
  return { kind, columns: Object.fromEntries(columns), truths: new Float32Array(candidates.map(({ truth }) => truth)) };
}

function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}

/** The chance that the weights give each candidate, how much the example counts, and its cross-entropy. */
function predict({ kind, columns, truths }: Example, weights: Weights): { chances: Float64Array; importance: number; loss: number } {
  const scores = new Float64Array(truths.length);
  for (const [name, weight] of Object.entries(weights)) {
    const column = columns[name]!;
    for (let at = 0; at < scores.length; at++) scores[at]! += weight * column[at]!;
  }
  const earned = dot(scores, truths);
  if (kind === 'odds') {
    const loss = scores.reduce((sum, score) => sum + Math.log1p(Math.exp(score)), -earned);
    return { chances: scores.map((score) => 1 / (1 + Math.exp(-score))), importance: 1, loss };
  }
  const chances = new Float64Array(scores.length);
  let [total, importance] = [0, 0];
  for (let at = 0; at < scores.length; at++) {
    total += chances[at] = Math.exp(scores[at]!);
    importance += truths[at]!;
  }
  for (let at = 0; at < scores.length; at++) chances[at]! /= total;
  return { chances, importance, loss: importance * Math.log(total) - earned };
}

export const lossOn = (examples: Example[], weights: Weights): number =>
  examples.reduce((sum, example) => sum + predict(example, weights).loss, 0);

/** The penalised loss's gradient, and the lower triangle of its matrix of second derivatives. */
function derivatives(examples: Example[], weights: Weights): { gradient: number[]; curvature: Float64Array[] } {
  const names = Object.keys(weights);
  const gradient = names.map((name) => PENALTY * weights[name]!);
  const curvature = names.map((_, row) => new Float64Array(row + 1).fill(PENALTY, row));
  const centred = new Float64Array(names.length);
  for (const example of examples) {
    const { chances, importance } = predict(example, weights);
    const [columns, isRanking] = [names.map((name) => example.columns[name]!), example.kind === 'ranking'];
    const expected = columns.map((column) => dot(chances, column));
    for (const [row, column] of columns.entries()) gradient[row]! += importance * expected[row]! - dot(example.truths, column);
    for (let at = 0; at < chances.length; at++) {
      const chance = chances[at]!;
      if (chance < NEGLIGIBLE_CHANCE) continue;
      const variance = chance * (isRanking ? importance : 1 - chance);
      for (let row = 0; row < names.length; row++) {
        centred[row] = columns[row]![at]! - (isRanking ? expected[row]! : 0);
        const [line, factor] = [curvature[row]!, variance * centred[row]!];
        for (let other = 0; other <= row; other++) line[other]! += factor * centred[other]!;
      }
    }
  }
  return { gradient, curvature };
}

/** Gauss-Jordan elimination. The matrix is symmetric and positive definite, so it needs no pivoting. */
function solve(lower: Float64Array[], right: number[]): number[] {
  const rows = right.map((value, i) => [...right.map((_, j) => lower[Math.max(i, j)]![Math.min(i, j)]!), value]);
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[i]! / pivot[i]!;
      for (const [j, value] of pivot.entries()) row[j]! -= factor * value;
    }
  }
  return rows.map((row, i) => row.at(-1)! / row[i]!);
}

/** Weights for the signals that `start` names. Its values only decide how soon the fit ends. */
export function fit(examples: Example[], start: Weights): Weights {
  const rated = (weights: Weights): { weights: Weights; cost: number } => ({
    weights,
    cost: lossOn(examples, weights) + (PENALTY / 2) * dot(Object.values(weights), Object.values(weights)),
  });
  let best = rated(start);
  for (let count = 0; count < MAX_STEPS; count++) {
    const { weights, cost } = best;
    const { gradient, curvature } = derivatives(examples, weights);
    const direction = solve(curvature, gradient);
    for (let size = 1; size > SMALLEST_STEP && best.cost === cost; size /= 2) {
      const next = rated(Object.fromEntries(Object.entries(weights).map(([name, weight], at) => [name, weight - size * direction[at]!])));
      if (Number.isFinite(next.cost) && next.cost < cost) best = next;
    }
    if (cost - best.cost <= SETTLED * cost) break;
  }
  return best.weights;
}
