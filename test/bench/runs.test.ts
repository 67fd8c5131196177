import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseRun } from '../../src/webview/saved';
import { folderWith, ratchet, read } from '../cli/harness';
import { scriptedEndpoint, type Answer, type Seen } from '../support/endpoint';
import { lakeProject } from '../support/lean';

const WITNESS = 'theorem t : ∃ n : Nat, n * n + n = 56';
const guess = (n: number) => `\`\`\`lean\nexact ⟨${n}, rfl⟩\n\`\`\``;
const results = (folder: string) => JSON.parse(read(folder, 'bench-results', 'results.json'));
const csv = (folder: string, name: string) =>
  read(folder, 'bench-results', `${name}.csv`).trim().replaceAll('"', '').split('\r\n').slice(1);

describe('lean-ratchet bench', () => {
  let answer: (request: Seen) => Answer;
  let endpoint: Awaited<ReturnType<typeof scriptedEndpoint>>;
  before(async () => (endpoint = await scriptedEndpoint((request) => answer(request))));
  beforeEach(() => (endpoint.requests.length = 0));
  after(() => endpoint.close());

  /** Each role gets a model of its own name. */
  function bench(folder: string, ...args: string[]) {
    const roles = ['generalist', 'specialist', 'judge', 'tactic', 'repairer'];
    const models = Object.fromEntries(
      roles.map((model) => [model, { baseUrl: endpoint.url, model, format: 'chat', price: { prompt: 1, completion: 2 } }]),
    );
    writeFileSync(join(folder, 'models.json'), JSON.stringify({ models }));
    return ratchet(folder, 'bench', '--config', 'models.json', '--timeout', '100', ...args);
  }

  it('runs in shards, merges them, drops what does not compile, and changes no file', async () => {
    const source =
      'opaque P : Nat → Prop\naxiom all (n) : P n\ntheorem lemma_ : P 3 := all 3\ntheorem sum (a b : Nat) : a + b = b + a := by omega\ntheorem bad : missing 1 := rfl\n';
    const folder = folderWith(source);
    for (const shard of ['1/2', '2/2']) assert.equal((await ratchet(folder, 'bench', '.', '--timeout', '100', '--shard', shard)).code, 0);
    const shards = ['bench-results/results-1-of-2.json', 'bench-results/results-2-of-2.json'];
    const half = await ratchet(folder, 'bench', '--merge', shards[0]);
    assert.equal(half.code, 1);
    assert.match(half.stderr, /1 task remains; finish every shard/);

    const { code, stdout } = await ratchet(folder, 'bench', '--merge', ...shards);
    assert.equal(code, 0);
    assert.match(stdout, /3 tasks .*: 2 scored, 1 dropped\.[^]*\nbuiltins +2 +2 +100 +34\.2 +100 [^]*\nautomation +builtins +0 +0 +0/);
    assert.match(csv(folder, 'dropped')[0], /^Case.lean:5 bad,The statement does not compile/);
    assert.ok(csv(folder, 'proofs').includes('Case.lean:3 lemma_,builtins,automation,exact all 3'), csv(folder, 'proofs').join('\n'));
    assert.match(read(folder, 'bench-results', 'report.html'), /"title":"Coverage at equal runtime"[^]*"series":\[\{"name":"builtins"/);
    assert.equal(read(folder, 'Case.lean'), source);

    const changed = (change: object) => {
      writeFileSync(join(folder, 'other.json'), JSON.stringify({ ...results(folder), ...change }));
      return ratchet(folder, 'bench', '--merge', shards[0], 'other.json');
    };
    assert.match((await changed({ version: 2 })).stderr, /other.json is in format 2/);
    assert.match((await changed({ methods: [{ name: 'builtins', settings: {} }] })).stderr, /differ in their methods/);
  });

  it('shows a model nothing of the masked proof, its docstring, the rest of the file or an importer', async () => {
    const folder = lakeProject({
      'Demo/A.lean': `def neighbour := 56\n/-- SECRET: take seven. -/\n${WITNESS} := ⟨7, (rfl : id (α := Nat) _ = _) /- SECRET -/⟩\nexample : ∃ SECRET : Nat, SECRET * SECRET + SECRET = 56 := t\n`,
      'Demo/B.lean': 'import Demo.A\ntheorem SECRET : ∃ n : Nat, n * n + n = 56 := t\n',
    });
    answer = () => guess(1);
    const { code, stderr } = await bench(folder, 'Demo/A.lean', '--methods', 'default', '--no-automation', '--set', 'rounds=1');
    assert.equal(code, 0, stderr);
    assert.match(endpoint.requests[0].prompt, /def neighbour/);
    for (const { prompt } of endpoint.requests) assert.doesNotMatch(prompt, /SECRET|⟨7/);
  });

  it('runs pass@k, the first paper and its ablations', async () => {
    const folder = folderWith(`${WITNESS} := ⟨7, rfl⟩`);
    const specialist = [3, 7, 3, 7, 3, 7, 3, 7, 3, 3];
    // The judge never makes sense, which means keep. Only a revision of a revision is right.
    answer = ({ body: { model }, prompt }) =>
      model === 'judge'
        ? 'Hmm.'
        : guess(model === 'specialist' ? specialist.shift() : !prompt.includes('Correct the attempt') ? 1 : prompt.includes('⟨2,') ? 7 : 2);
    const methods =
      'generalist@2,specialist@3,both@2,refine@4,refine-no-autosolve@4,refine-no-specialist@4,refine-no-resampling@4,refine-no-judge@4';
    const { code, stdout, stderr } = await bench(folder, '.', '--methods', methods, '--save-runs');
    assert.equal(code, 0, stderr);
    assert.deepEqual(
      results(folder).trials.map(
        ({ method, calls, stage = 'failed', judge }) =>
          `${method}: ${stage}, ${calls} calls, kept ${judge.kept}/${judge.kept + judge.replaced}`,
      ),
      [
        'generalist@2: failed, 2 calls, kept 0/0',
        'specialist@3: specialist draft, 2 calls, kept 0/0',
        'both@2: specialist draft, 4 calls, kept 0/0',
        'refine@4: specialist resample, 7 calls, kept 1/1',
        'refine-no-autosolve@4: specialist resample, 7 calls, kept 1/1',
        'refine-no-specialist@4: failed, 7 calls, kept 2/2',
        'refine-no-resampling@4: failed, 11 calls, kept 4/4',
        'refine-no-judge@4: round, 4 calls, kept 0/1',
      ],
    );
    assert.match(stdout, /refine-no-resampling@4 +refine@4 +0 +1 +-1 /);
    const firstStage = (method: string) => {
      const runs = join(folder, 'bench-results', 'runs', method);
      return parseRun(read(runs, readdirSync(runs)[0])).find((event) => event.type === 'stage').kind;
    };
    assert.deepEqual([firstStage('refine@4'), firstStage('refine-no-autosolve@4')], ['automation', 'draft']);
    assert.ok(!read(folder, 'bench-results', 'results.json').includes(endpoint.url));
  });

  it("runs the second paper's grid on Lean Workbook, and rates repairs by class", async () => {
    const folder = folderWith(
      JSON.stringify([WITNESS, 'theorem broken : 1 +'].map((statement) => ({ formal_statement: `${statement} := by sorry` }))),
      'set.json',
    );
    writeFileSync(join(folder, 'header.lean'), 'open Nat');
    answer = ({ body: { model }, prompt }) =>
      model === 'tactic' ? ['```lean\nexact nothing\n```', '```lean\nsimp only\n```'] : prompt.includes('nothing') ? guess(7) : guess(1);
    const { code, stdout, stderr } = await bench(folder, 'set.json', '--header', 'header.lean', '--methods', 'search@2x0/1');
    assert.equal(code, 0, stderr);
    assert.match(stdout, /1 scored, 1 dropped[^]*search@2x1 +search@2x0 +1 +0 +1 /);
    assert.deepEqual(csv(folder, 'repairs'), ['search@2x1,no-progress,1,0,0,0,79.3', 'search@2x1,unknown-name,1,1,100,20.7,100']);
    assert.deepEqual(csv(folder, 'proofs'), ['t,search@2x1,search with repair,exact ⟨7, rfl⟩']);
  });

  it("counts neither a spent budget nor a failing model as a method's failure, and carries on from the journal", async () => {
    const node = {
      stmt_type: 'theorem',
      label: 't',
      proof: { text: 'Take seven.' },
      lean_declarations: [{ full_name: 't', file: 'Case.lean', theorem_info: {} }],
    };
    const folder = folderWith(`${WITNESS} := ⟨7, rfl⟩`);
    writeFileSync(join(folder, 'set.jsonl'), JSON.stringify(node));
    const run = async (...more: string[]) => {
      endpoint.requests.length = 0;
      const { stderr, code } = await bench(folder, 'set.jsonl', '--methods', 'generalist@1,refine-no-autosolve@0', ...more);
      return { stderr, state: [code, endpoint.requests.length, results(folder).trials.length] };
    };
    answer = ({ body: { model } }) => (model === 'specialist' ? { status: 401, body: { error: { message: 'No such key.' } } } : guess(1));
    const spent = await run('--max-calls', '1');
    assert.deepEqual(spent.state, [2, 1, 1]);
    assert.match(spent.stderr, /budget of 1 model calls is spent/);
    assert.match(endpoint.requests[0].prompt, /Take seven\./);

    const refused = await run();
    assert.deepEqual(refused.state, [2, 2, 1]);
    assert.match(refused.stderr, /postponed .*The specialist cannot be used/);

    answer = () => guess(7);
    assert.deepEqual((await run()).state, [0, 1, 2]);
    assert.deepEqual((await run()).state, [0, 0, 2]);
    assert.deepEqual((await run('--no-hints')).state, [0, 2, 2]);
    assert.doesNotMatch(endpoint.requests[0].prompt, /Take seven\./);
  });

  it('says why it cannot run', async () => {
    const folder = folderWith('import Missing\ntheorem t : True := trivial\n');
    for (const [args, message] of [
      [['--methods', 'paper1'], /generalist@32 needs a model as the generalist/],
      [['--out', 'Case.lean'], /Results cannot be written in Case.lean/],
      [[], /Every task was dropped.*import/],
    ] as const) {
      const { code, stderr } = await ratchet(folder, 'bench', '.', ...args);
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });
});
