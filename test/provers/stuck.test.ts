import assert from 'node:assert/strict';
import { isError } from '../../src/lean/errors';
import { gist } from '../../src/lean/gist';
import type { Task } from '../../src/provers/task';
import { readPrintedGoal } from '../../src/terms/printed-goal';
import { applyEdits } from '../../src/text/text';
import { buffer, never, runOn } from '../support/lean';

// Nothing can prove or refute a claim about `P`.
const HEAD = 'opaque P : Nat → Prop\n';
const BOTH = `${HEAD}theorem t (n : Nat) (h : P 0) : n ≤ n + 1 ∧ P n := by\n  sorry\n`;
const ALL = `${HEAD}theorem t (n : Nat) (h : P 0) : P n := by\n  sorry\n`;

const offering = (draft?: string) => ({ prover: async (task: Task) => (draft && task.offer(draft), false) });
const targets = (outcome) => outcome.stuck.map(({ goal }) => readPrintedGoal(goal).target);

describe('a run that fails', () => {
  const CASES: [name: string, text: string, draft: string | undefined, left: string[], isOffered: boolean][] = [
    ['with no attempt', ALL, undefined, ['P n'], false],
    ['after half a conjunction', BOTH, 'constructor\n· omega\n· omega', ['P n'], true],
    ['after a base case', ALL, 'induction n\n· exact h\n· sorry', ['P (n✝ + 1)'], false],
    ['after a base case in an arm', ALL, 'cases n with\n| zero => exact h\n| succ k => simp', ['P (k + 1)'], false],
    ['after a split alone', BOTH, 'constructor\nall_goals sorry', ['n ≤ n + 1', 'P n'], false],
    ['after a lemma of its own', ALL, 'have k : 0 ≤ n := by omega\nomega', ['P n'], true],
    ['after restating its goal', ALL, 'have k : P n := by sorry\nexact k', ['P n'], false],
  ];
  for (const [name, text, draft, left, isOffered] of CASES)
    it(`${name} shows the goals left, and ${isOffered ? 'offers a' : 'no'} partial proof`, async () => {
      const { outcome } = await runOn(text, offering(draft));
      assert.deepEqual(targets(outcome), left);
      assert.deepEqual([!!outcome.partial, /partial/.test(outcome.advice)], [isOffered, isOffered]);
      if (!isOffered) return;
      const messages = await (await buffer()).messages(applyEdits(text, [outcome.partial.edit]), { signal: never });
      assert.deepEqual(messages.filter(isError), []);
    });

  it('says which of the goals left are false, and then offers no partial proof', async () => {
    const text = 'theorem t (n : Nat) : n ≤ n + 1 := by\n  sorry\n';
    const { outcome } = await runOn(text, offering('have k : 0 ≤ n := by omega\napply Nat.le_trans (m := n - 1)\nall_goals sorry'));
    assert.deepEqual(
      outcome.stuck.map(({ testing, values }) => [testing, values]),
      [
        ['false', [{ term: 'n', value: '1' }]],
        ['holds', undefined],
      ],
    );
    assert.equal(outcome.partial, undefined);
  });

  it('to repair shows the goal at each red step', async () => {
    const text = BOTH.replace('sorry', 'constructor\n  · omega\n  · exact h');
    const { outcome } = await runOn(text, { kind: 'repair', settings: { automation: false } });
    assert.deepEqual(targets(outcome), ['P n']);
  });
});

describe('the gist of an error', () => {
  const CASES = [
    ['exact Nat.le_of_lt k', /^Application type mismatch: The argument `k` has type `b = b` but is expected to have type `a < b` in /],
    ['rw [Nat.mul_comm]', /the pattern `\?n \* \?m` in the target expression `a ≤ b`$/],
    ['assumption', /^Tactic `assumption` failed: `⊢ a ≤ b`$/],
    ['skip', /^unsolved goals: `⊢ a ≤ b`$/],
    ['omega', /^omega could not prove the goal: a possible counterexample may satisfy the constraints `[^`]+`, `[^`]+`, `[^`]+` where `/],
    ['grind', /^`grind` failed$/],
    ['exact nope', /^Unknown identifier `nope`$/],
  ] as const;
  for (const [tactic, expected] of CASES)
    it(`of \`${tactic}\` is the part that explains it`, async () => {
      const messages = await (await buffer()).messages(`example (a b : Nat) (k : b = b) : a ≤ b := by\n  ${tactic}\n`, { signal: never });
      assert.match(gist(messages.find(isError)!.text), expected);
    });
});
