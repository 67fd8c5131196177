import assert from 'node:assert/strict';
import { createModels } from '../../../src/models/models';
import { modelSearch } from '../../../src/provers/model-search';
import { closeAll, serve } from '../../models/support';
import { runOn } from '../../support/lean';

async function scripted(role: string, reply, format?: string) {
  const server = await serve(reply);
  return {
    server,
    models: createModels({ models: { [role]: { baseUrl: server.url, model: 'scripted', format } } }, { keyFor: async () => undefined }),
  };
}

describe('testing in a run', () => {
  afterEach(closeAll);

  for (const [kind, proof] of [
    ['hole', 'sorry'],
    ['repair', 'omega'],
  ] as const)
    it(`ends the work on a false ${kind} with no model call, and offers nothing`, async () => {
      const { server, models } = await scripted('default', () => 'no');
      const settings = { timeout: 100 };
      const { outcome } = await runOn(`theorem t (a b : Nat) : a - b + b = a := by\n  ${proof}\n`, { kind, models, settings });
      assert.deepEqual(
        [outcome.verdict, outcome.counterexample.scope, outcome.partial, outcome.canRewrite, server.requests.length],
        ['failed', 'statement', undefined, undefined, 0],
      );
    });

  it('keeps a search from asking about a false subgoal', async () => {
    const goalOf = (prompt: string) => /⊢ (.*?)(:::)?$/m.exec(prompt)[1];
    const first = [
      { text: 'left', logprobs: [-1] },
      { text: 'right', logprobs: [-2] },
    ];
    const { server, models } = await scripted('tactic', ({ prompt }) => (goalOf(prompt).includes('∨') ? first : ['omega', 'omega']), 'bfs');
    const settings = { strategy: 'search', premises: false, samples: 2 };
    const { outcome } = await runOn('theorem t (a b : Nat) (h : a < b) : b < a ∨ a ≤ b := by\n  sorry\n', {
      models,
      settings,
      prover: modelSearch,
    });
    assert.deepEqual([outcome.verdict, server.requests.map(({ prompt }) => goalOf(prompt))], ['proved', ['b < a ∨ a ≤ b', 'a ≤ b']]);
  });
});
