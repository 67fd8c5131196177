import assert from 'node:assert/strict';
import { createModels } from '../../src/models/models';
import { parseSettings } from '../../src/settings';
import { applyEdits } from '../../src/text/text';
import { scriptedEndpoint } from '../support/endpoint';
import { runOn } from '../support/lean';

const repairing = (text: string, settings = {}, rest = {}) =>
  runOn(text, { kind: 'repair', settings: { timeout: 100, ...settings }, ...rest });

async function withModel(text: string, answer: Parameters<typeof scriptedEndpoint>[0], settings = {}) {
  const endpoint = await scriptedEndpoint(answer);
  try {
    const models = createModels(parseSettings({ models: { repairer: { baseUrl: endpoint.url, model: 'scripted' } } }), {
      keyFor: async () => undefined,
    });
    return { ...(await repairing(text, settings, { models })), requests: endpoint.requests };
  } finally {
    endpoint.close();
  }
}

const FLIPPED = 'theorem t (f : Nat → Nat) (a b : Nat) (h : a = b) (k : f a = 0) : f b = 0 := by\n  rw [h]\n  exact k\n';

describe('repair', () => {
  it('says in a line what changed, and shows the error and the cure', async () => {
    const { outcome, events } = await repairing(FLIPPED);
    assert.equal(outcome.summary, 'Reversed the rewrite with `h`.');
    const attempts = events.filter(({ type }) => type === 'attempt');
    assert.deepEqual(
      attempts.map(({ author, status, from }) => [author, status, from]),
      [
        ['as written', 'error', undefined],
        ['the other direction', 'closed', attempts[0].id],
      ],
    );
    assert.equal(attempts[0].errors[0].line, 1);
    assert.ok(events.some(({ type }) => type === 'tries'));
  });

  const NOT_PROOFS = [
    ['a statement', 'theorem t (a : Nat) : a = "one" := by\n  rfl\n', /in the statement.*line 1/],
    ['data', 'def n : Nat := Nat.suc 1\n', /not in a proof/],
    ['data made by tactics', 'def n (a : Nat) : Nat := by\n  exact b\n', /not in a proof/],
    [
      'a command that only looks as if it had a proof',
      'macro "same " a:ident " := " b:ident : command => `(def $a := $b)\nsame one := Nat.nothing\n',
      /not in a proof.*Nat\.nothing/,
    ],
    ['another command', '#check Nat.nothing\n', /not in a proof/],
  ] as const;
  for (const [what, text, reason] of NOT_PROOFS) {
    it(`leaves an error in ${what} alone`, async () => {
      const { outcome } = await repairing(text);
      assert.equal(outcome.verdict, 'failed');
      assert.match(outcome.reason, reason);
      assert.ok(!outcome.partial && !outcome.canRewrite);
    });
  }

  it('offers the branch that now passes when another cannot be mended', async () => {
    const text = 'theorem t (p q : Prop) (hp : p) : p ∧ q := by\n  constructor\n  · exact hp1\n  · assumption\n';
    // A first try does not test the statement, which is false.
    const { outcome } = await repairing(text, {}, { isFirstTry: true });
    assert.match(outcome.reason, /line 4/);
    assert.equal(applyEdits(text, [outcome.partial.edit]), text.replace('hp1', 'hp'));
  });

  it('uses no rule when automation is off', async () => {
    const { outcome, events } = await repairing(FLIPPED, { automation: false });
    assert.equal(outcome.verdict, 'failed');
    assert.ok(!events.some(({ type }) => type === 'tries'));
  });

  it('asks no model for what a rule mends', async () => {
    const { outcome, requests } = await withModel(FLIPPED, () => 'simp_all');
    assert.deepEqual([outcome.verdict, requests.length], ['proved', 0]);
  });

  it("shows the model its own step's error, and keeps the other steps", async () => {
    const answer = ({ prompt }) => `\`\`\`lean\n${prompt.includes('Nat.nothing') ? 'subst h' : 'rw [Nat.nothing]'}\n\`\`\``;
    const { written, requests } = await withModel(FLIPPED, answer, { automation: false });
    assert.equal(written, FLIPPED.replace('rw [h]', 'subst h'));
    assert.equal(requests.length, 2);
  });

  it('does not take `sorry` from a model', async () => {
    const { outcome } = await withModel(FLIPPED, () => '```lean\nsorry\n```', { automation: false });
    assert.equal(outcome.verdict, 'failed');
  });
});
