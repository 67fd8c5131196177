/** The normal quantile for a two-sided 95% interval. */
const Z = 1.959963984540054;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export interface Rate {
  rate: number;
  low: number;
  high: number;
}

/** Wilson's 95% interval, which unlike the normal one stays honest for small samples and at 0% and 100%. */
export function wilson(successes: number, trials: number): Rate {
  const centre = (successes + Z ** 2 / 2) / (trials + Z ** 2);
  const half = (Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  return { rate: successes / trials, low: successes === 0 ? 0 : centre - half, high: successes === trials ? 1 : centre + half };
}

/** The two-sided p-value of McNemar's exact test on the pairs that disagree. */
export function mcNemar(fixed: number, broken: number): number {
  const pairs = fixed + broken;
  // In logarithms, since 2^-pairs underflows past a thousand pairs.
  let logTerm = -pairs * Math.LN2;
  let tail = 0;
  for (let count = 0; count <= Math.min(fixed, broken); count++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((pairs - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

export interface Spending {
  solved: boolean;
  spent: number;
}

/** What would have happened had every run been stopped on spending `cap`. */
export function capped(runs: readonly Spending[], cap: number): Rate & { meanSpent: number } {
  const solved = runs.filter((run) => run.solved && run.spent <= cap).length;
  return { ...wilson(solved, runs.length), meanSpent: sum(runs.map(({ spent }) => Math.min(spent, cap))) / runs.length };
}

/** The caps at which the rate rises, then the most that any run spent; thinned evenly to `limit`, keeping both ends. */
export function turningPoints(runs: readonly Spending[], limit: number): number[] {
  const most = runs.reduce((largest, { spent }) => Math.max(largest, spent), 0);
  const caps = [...new Set([...runs.filter(({ solved }) => solved).map(({ spent }) => spent), most])].sort((a, b) => a - b);
  return caps.length <= limit
    ? caps
    : Array.from({ length: limit }, (_, index) => caps[Math.round((index * (caps.length - 1)) / (limit - 1))]!);
}
