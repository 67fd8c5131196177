// Switches each signal off in turn, to find those that earn nothing.
import { fit, lossOn, type Example, type Weights } from './regression';

/** A signal earns its place if the held-out loss is higher by this share without it. */
const LEAST_WORTH = 0.0005;

export interface Ablation {
  /** Refitted without the idle signals. */
  weights: Weights;
  /** For each signal, the share by which the held-out loss rose without it. */
  worth: Record<string, number>;
}

/** Two signals may each be idle only while the other is there, so they go one at a time, the least useful first. */
export function ablate(training: Example[], heldOut: Example[], fitted: Weights): Ablation {
  const switchOff = (weights: Weights, name: string): { rest: Weights; rise: number } => {
    const { [name]: _off, ...others } = weights;
    const rest = fit(training, others);
    return { rest, rise: lossOn(heldOut, rest) / lossOn(heldOut, weights) - 1 };
  };
  const worth = Object.fromEntries(Object.keys(fitted).map((name) => [name, switchOff(fitted, name).rise]));
  const suspects = Object.keys(worth).filter((name) => worth[name]! < LEAST_WORTH);
  let weights = fitted;
  for (const name of suspects.sort((a, b) => worth[a]! - worth[b]!)) {
    const { rest, rise } = switchOff(weights, name);
    worth[name] = rise;
    if (rise < LEAST_WORTH) weights = rest;
  }
  return { weights, worth };
}
