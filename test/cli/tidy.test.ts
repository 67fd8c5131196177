// Tidying on the command line, with real Lean.
import assert from 'node:assert/strict';
import { folderWith, ratchet, read } from './harness';

const DEFINITION = 'def twice (n : Nat) := n + n\r\n';
const SHORT = 'theorem short (a : Nat) : twice a = a + a := by simp [twice]\r\n';
const LONG = `theorem long (a : Nat) : twice a = 2 * a := by
  have key : ∀ n : Nat, twice n = 2 * n := by
    intro n
    have same : n + n = n + n := rfl
    have unfolded : twice n = n + n := rfl
    rw [unfolded, Nat.two_mul]
  exact key a
`.replaceAll('\n', '\r\n');

describe('lean-ratchet tidy', () => {
  it('lifts a long `have` and tidies it, reports size and cost, leaves a short proof alone, and exits 0', async function () {
    this.timeout(600_000);
    const cwd = folderWith(DEFINITION + SHORT + LONG);
    const { code, stdout, stderr } = await ratchet(
      cwd,
      'tidy',
      'Case.lean',
      '--extract',
      '--write',
      '--json',
      '--timeout',
      '3000',
      '-j',
      '1',
    );
    assert.equal(code, 0, stderr);
    assert.match(stderr, /left alone short[^]*tidied long: Extracted long_key: \d+ → \d+ tokens, \d+ → \d+ lines, \d+ → \d+ heartbeats/);
    assert.match(stderr, /Tidied 1 of 2 proofs; 1 left alone\./);
    const written = read(cwd, 'Case.lean');
    assert.ok(written.startsWith(`${DEFINITION}${SHORT}theorem long_key (n : Nat) : twice n = 2 * n :=`), written);
    assert.doesNotMatch(written, /same|[^\r]\n/);
    const { before, after } = JSON.parse(stdout).files[0].targets[1].outcome.measures;
    assert.ok(after.tokens < before.tokens);
  });
});
