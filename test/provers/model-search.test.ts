import assert from 'node:assert/strict';
import { createModels } from '../../src/models/models';
import { closeAll, inTurn, refusal, serve } from '../models/support';
import { runOn } from '../support/lean';

const THEOREM = 'theorem t (p q : Prop) (hp : p) (hq : q) : p ∧ q := by\n  sorry\n';
const lean = (code: string) => `\`\`\`lean\n${code}\n\`\`\``;
const goalOf = (prompt: string) => /⊢ (.*?)(:::)?$/m.exec(prompt.slice(prompt.lastIndexOf('⊢')))[1];

async function searchWith(
  roles,
  { text = THEOREM, settings = {}, limits = {}, formats = { tactic: 'bfs', repairer: 'april' }, ...rest } = {},
) {
  const server = await serve((request) => roles[request.body.model](request));
  const endpoints = Object.fromEntries(
    Object.keys(roles).map((role) => [role, { baseUrl: server.url, model: role, format: formats[role] }]),
  );
  const models = createModels({ models: endpoints, ...limits }, { keyFor: async () => undefined });
  const run = await runOn(text, { models, settings: { strategy: 'search', automation: false, premises: false, ...settings }, ...rest });
  const asked = (role: string) => server.requests.filter(({ body }) => body.model === role);
  return { ...run, asked, attempts: run.events.filter((event) => event.type === 'attempt') };
}

describe('search with models', () => {
  afterEach(closeAll);

  it('tries K × (1 + R) tactics at a state and no more, each repair on the one before', async () => {
    const tactic = () => ['a', 'b', 'c', 'd', 'e'].map((name) => `exact ${name}`);
    const repairer = ({ prompt }) => lean(`${/Line at error:\n(.*)/.exec(prompt)[1]}x`);
    const { attempts, asked, outcome } = await searchWith({ tactic, repairer }, { settings: { samples: 3, repairs: 2 } });
    assert.deepEqual(
      attempts.map(({ proof }) => proof.slice(6)),
      ['a', 'b', 'c', 'ax', 'bx', 'cx', 'axx', 'bxx', 'cxx'],
    );
    assert.deepEqual(
      [outcome.verdict, asked('tactic').map(({ body }) => body.n), asked('repairer').map(({ body }) => body.temperature)],
      ['failed', [3], Array(6).fill(0)],
    );
    assert.ok(
      asked('repairer').some(({ prompt }) =>
        prompt.endsWith('⊢ p ∧ q\n\nLine at error:\nexact ax\n\nLean error:\nUnknown identifier `ax`'),
      ),
    );
  });

  it('solves at R = 1 what it does not at R = 0, where the repairer is never called', async () => {
    const roles = {
      tactic: ({ prompt }) => ({ 'p ∧ q': 'constructor', p: 'exact hp', q: 'exact hqq' })[goalOf(prompt)],
      repairer: () => `The name is wrong.\n${lean('theorem x : q := by\n  exact hq')}`,
    };
    const plain = await searchWith(roles, { settings: { samples: 1, repairs: 0 } });
    assert.deepEqual([plain.outcome.verdict, plain.asked('repairer').length], ['failed', 0]);
    const repaired = await searchWith(roles, { settings: { samples: 1, repairs: 1 } });
    assert.deepEqual(
      [repaired.written, repaired.asked('repairer').length],
      [THEOREM.replace('sorry', 'constructor\n  · exact hp\n  · exact hq'), 1],
    );
  });

  const EITHER = 'theorem t (p q : Prop) (hp : p) (hq : q) : p ∨ q := by\n  sorry\n';

  it('expands the likeliest state first', async () => {
    const first = [
      { text: 'left', logprobs: [-1, -2] },
      { text: 'right', logprobs: [-2] },
    ];
    const tactic = ({ prompt }) => (goalOf(prompt) === 'p ∨ q' ? first : ['assumption', 'assumption']);
    const run = async (format: string) =>
      (await searchWith({ tactic }, { text: EITHER, formats: { tactic: format }, settings: { samples: 2 } }))
        .asked('tactic')
        .map(({ prompt }) => goalOf(prompt));
    assert.deepEqual(await run('reprover'), ['p ∨ q', 'q'], 'by the sum');
    assert.deepEqual(await run('bfs'), ['p ∨ q', 'p'], 'by the mean');
  });

  it('ranks by frequency on a chat server with no `n` and no log-probabilities', async () => {
    const first = inTurn(lean('left'), lean('right'), `Go right:\n${lean('right')}`);
    const tactic = ({ prompt }) => (goalOf(prompt) === 'p ∨ q' ? first() : lean('theorem t : p ∨ q := by\n  right\n  exact hq'));
    const { asked, attempts, outcome } = await searchWith({ tactic }, { text: EITHER, formats: {}, settings: { samples: 3 } });
    assert.deepEqual(
      [outcome.verdict, asked('tactic').length, attempts.map(({ proof }) => proof)],
      ['proved', 6, ['right', 'left', 'exact hq']],
    );
  });

  it('goes on without a repairer that fails', async () => {
    const tactic = ({ prompt }) => ['exact nope', goalOf(prompt) === 'p ∨ q' ? 'left' : 'exact hp'];
    const { outcome, asked } = await searchWith(
      { tactic, repairer: () => refusal(401, 'Bad key') },
      { text: EITHER, settings: { samples: 2 } },
    );
    assert.deepEqual([outcome.verdict, asked('repairer').length], ['proved', 1]);
  });

  it('checks the repairs that the budget allowed, and then ends', async () => {
    const roles = { tactic: () => ['exact a', 'exact b'], repairer: () => lean('constructor') };
    const { outcome, attempts } = await searchWith(roles, { settings: { samples: 2 }, limits: { maxCalls: 2 } });
    assert.deepEqual([outcome.verdict, outcome.problem, outcome.calls, attempts.at(-1).proof], ['failed', undefined, 2, 'constructor']);
  });

  it('retrieves premises for ReProver, with embeddings and when those fail', async () => {
    const text =
      'def D (n : Nat) := n + n\ntheorem D_eq (n : Nat) : D n = n + n := rfl\ntheorem t (a : Nat) : D a = a + a := by\n  sorry\n';
    const embeddings = ({ body }) => ({
      status: 200,
      body: { data: body.input.map((each, index) => ({ index, embedding: each.includes('D ') ? [1, 0] : [0, 1] })) },
    });
    for (const answer of [embeddings, () => refusal(404, 'No embeddings')]) {
      const roles = { tactic: () => 'exact <a>D_eq</a> a', embeddings: answer };
      const { asked, outcome, events } = await searchWith(roles, {
        text,
        formats: { tactic: 'reprover-premises', embeddings: 'reprover' },
        settings: { premises: true },
      });
      assert.match(asked('tactic')[0].prompt, /theorem <a>D_eq<\/a> \(n : Nat\) : D n = n \+ n\n\n[^]*a : Nat\n⊢ D a = a \+ a$/);
      assert.deepEqual(
        [outcome.verdict, asked('embeddings').length > 0, events.some(({ level }) => level === 'warning')],
        ['proved', true, answer !== embeddings],
      );
    }
  });

  it('repairs a red step from a reply that repeats the whole proof', async () => {
    const text = THEOREM.replace('sorry', 'constructor\n  · exact hq\n  · exact hq');
    const fixed = text.replace('exact hq', 'exact hp');
    assert.equal((await searchWith({ repairer: () => lean(fixed) }, { text, kind: 'repair', formats: {} })).written, fixed);
  });
});
