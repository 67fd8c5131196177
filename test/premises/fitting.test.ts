import assert from 'node:assert/strict';
import { ablate } from '../../scripts/fit-weights/ablation';
import { exampleOf, fit, type Example } from '../../scripts/fit-weights/regression';
import { weigh } from '../../src/premises/weights';

const KNOWN = { helps: 2, harms: -1, idle: 0 };

/** Candidates with scattered signals, each as likely to be right as `KNOWN` says. */
function example(kind: Example['kind'], seed: number): Example {
  const candidates = Array.from({ length: 8 }, (_, index) => {
    const at = 8 * seed + index;
    const signals = { helps: Math.sin(at), harms: Math.sin(2.3 * at), idle: Math.sin(3.7 * at) };
    return { signals, odds: Math.exp(weigh(KNOWN, signals)) };
  });
  const total = candidates.reduce((sum, { odds }) => sum + odds, 0);
  const rows = candidates.map(({ signals, odds }) => ({ signals, truth: odds / (kind === 'ranking' ? total : 1 + odds) }));
  return exampleOf(kind, Object.keys(KNOWN), rows);
}

describe('fitting weights', () => {
  for (const kind of ['ranking', 'odds'] as const) {
    it(`recovers known weights from ${kind}, and drops the signal that earns nothing`, () => {
      const examples = Array.from({ length: 500 }, (_, seed) => example(kind, seed));
      const [training, heldOut] = [examples.slice(100), examples.slice(0, 100)];
      const fitted = fit(training, { helps: 0, harms: 0, idle: 0 });
      for (const [name, weight] of Object.entries(KNOWN)) assert.ok(Math.abs(fitted[name]! - weight) < 0.05, `${name}: ${fitted[name]}`);
      assert.deepEqual(Object.keys(ablate(training, heldOut, fitted).weights), ['helps', 'harms']);
    });
  }
});
