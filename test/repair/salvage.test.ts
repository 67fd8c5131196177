import assert from 'node:assert/strict';
import { partialProof, salvage } from '../../src/provers/repair/salvage';
import type { Task } from '../../src/provers/task';
import { runOn } from '../support/lean';

const TRUE = 'theorem t (a b : Nat) (h : a < b) : a ≠ b ∧ a ≤ b := sorry\n';
// Testing cannot refute an opaque `q`, which would end the run.
const HALF_TRUE = 'opaque q : Prop\ntheorem t (p : Prop) (hp : p) : p ∧ q := by\n  sorry\n';

const salvaging = (text: string, draft: string) =>
  runOn(text, { prover: (task) => salvage(task, draft, task.trace.stage('draft', 'Draft')) });

describe('salvage', () => {
  it('mends a failing step by rule', async () => {
    const { outcome } = await salvaging(TRUE, 'refine ⟨?_, Nat.le_of_lt h⟩\nexact Nat.ne_of_lt');
    assert.equal(outcome.stage, 'salvage');
    assert.match(outcome.proof, /Nat\.le_of_lt h/);
  });

  it('fills the steps that a draft left as sorry', async () => {
    const { outcome } = await salvaging(TRUE, 'have k : a ≠ b := by sorry\nexact ⟨k, sorry⟩');
    assert.equal(outcome.verdict, 'proved');
    assert.match(outcome.proof, /have k/);
  });
});

describe('a partial proof', () => {
  const CASES = [
    ['constructor\n· exact hp\n· apply hp\n  rfl', 'constructor\n· exact hp\n· sorry'],
    ['have k : q := by simp_all\nexact ⟨hp, k⟩', 'have k : q := by sorry\nexact ⟨hp, k⟩'],
    ['constructor', 'constructor\n· sorry\n· sorry'],
    ['constructor\nexact hp\nexact hp', 'constructor\nexact hp\nsorry'],
    ['refine ⟨?_, sorry⟩\nexact hp\nrfl', 'refine ⟨?_, sorry⟩\nexact hp'],
    ['constructor\n· exact hp\n· frobnicate', 'constructor\n· exact hp\n· sorry'],
    ['omega\nconstructor', 'sorry'],
  ];
  for (const [draft, expected] of CASES) {
    it(`of ${JSON.stringify(draft)} has sorry at the steps that remain`, async () => {
      let partial;
      const prover = async (task: Task) => {
        partial = await partialProof(task, draft!);
        return false;
      };
      await runOn(HALF_TRUE, { prover });
      assert.equal(partial, expected);
    });
  }
});
