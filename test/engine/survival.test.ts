// What a long run must outlast: a changed toolchain, input past the limits, and whatever a model says.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { NO_COST } from '../../src/engine/edited-text';
import { FileResults } from '../../src/engine/file-results';
import { Journal } from '../../src/engine/journal';
import { gate } from '../../src/gate/gate';
import { Budget } from '../../src/models/budget';
import { readScripts } from '../../src/models/reply/read';
import { search } from '../../src/provers/search';
import { Trace } from '../../src/provers/trace';
import { parseSettings } from '../../src/settings';
import { proposeHoles } from '../../src/syntax/holes';
import { screen } from '../../src/syntax/screen';
import { splice } from '../../src/syntax/splice';
import { read, ROOT } from '../cli/harness';
import { buffer, never, pool, scratchFile } from '../support/lean';

describe("a file's results", () => {
  const saved = 'theorem a : True := sorry\ntheorem b : False := sorry\n';
  const [first, second] = proposeHoles(saved);
  const proof = (edit) => ({ verdict: 'proved', ...NO_COST, edit, proof: edit.text, summary: '', stage: 'repair' }) as const;
  const trivial = proof({ start: first.site.start, end: first.site.end, text: 'trivial' });
  const failure = { verdict: 'failed', ms: 1, calls: 2, tokens: { prompt: 30, completion: 4 }, reason: 'No proof was found.' } as const;

  function resultsOn(options = {}, circumstances?: unknown) {
    const file = { path: 'Case.lean', saved, result: saved, written: saved, items: [] };
    const results = new FileResults(file, { kind: 'hole', settings: parseSettings({}), ...options }, circumstances);
    return { results, items: results.add([first, second]) };
  }

  it('takes a declaration that needs no edit, though another job has moved the draft on', async () => {
    const { results, items } = resultsOn({ kind: 'repair' });
    const [lean, seen] = [await buffer(), results.edited];
    const { start } = second.declaration;
    await results.take(lean, seen, items[0], trivial, never);
    await results.take(lean, seen, items[1], proof({ start, end: start, text: '' }), never);
    assert.deepEqual([items[1].outcome.verdict, items[1].accepted], ['proved', true]);
  });

  it('counts what it replays against the budget, once', () => {
    const budget = new Budget({});
    const { results, items } = resultsOn({ models: { budget } });
    results.markReplayed(items[1], { outcome: failure, events: [] });
    assert.equal(budget.calls, 2);
    for (const item of [...items, items[1]]) results.settle(item, failure);
    assert.deepEqual([budget.calls, budget.tokens], [2, failure.tokens]);
  });

  it('recalls proofs but not failures under another version of Lean', () => {
    const path = scratchFile('', 'run.jsonl');
    const before = resultsOn({ journal: new Journal(path) }, '4.32.0');
    before.results.settle(before.items[0], trivial);
    before.results.settle(before.items[1], failure);
    const recalled = (version: string) => {
      const { results, items } = resultsOn({ journal: new Journal(path) }, version);
      return items.map((item) => results.memory.recall(item)?.outcome.verdict);
    };
    assert.deepEqual(recalled('4.32.0'), ['proved', 'failed']);
    assert.deepEqual(recalled('4.33.0'), ['proved', undefined]);
  });
});

describe('a toolchain that changes between runs', () => {
  it('is looked for again, and ends what the old one ran', async () => {
    const wanted = read(ROOT, 'example', 'lean-toolchain').trim();
    const pin = scratchFile(wanted, 'lean-toolchain');
    const path = join(dirname(pin), 'Case.lean');
    const file = await pool.open(path);
    // Another name for the same release, so that nothing has to be installed.
    const renamed = wanted.split(':')[1];
    writeFileSync(pin, renamed);
    assert.equal(file.isStale, true);
    const again = await pool.open(path);
    assert.deepEqual([again.toolchain.project.toolchain, again.isStale], [renamed, false]);
  });
});

describe('the limits', () => {
  it('refuse a candidate of over 200,000 characters', () => {
    assert.equal(screen('skip\n'.repeat(40_000)), undefined);
    assert.match(screen('skip\n'.repeat(40_001)), /limit of 200000 characters/);
  });

  it('end a search at 100,000 states, and say so', async () => {
    const notes: string[] = [];
    const trace = new Trace((event) => event.type === 'note' && notes.push(event.text));
    const checker = { check: async (scripts) => scripts.map((script) => ({ status: 'open', goals: [`⊢ ${script}`] })) };
    const steps = Array.from({ length: 100_010 }, (_, index) => ({ tactic: `step${index}`, score: 0 }));
    let states = 0;
    const cheap = { limitMs: 1000, rate: () => 0, worth: () => (states++ === 0 ? 0 : undefined) };
    const task = { goals: ['⊢ p'], checker, trace, signal: never, settings: {} };
    assert.equal(await search(task, 0, [{ author: 'automation', propose: async () => steps, cheap }]), false);
    assert.equal(states, 100_000);
    assert.match(notes.join(), /limit of 100000 states/);
  });
});

describe('a generated reply', () => {
  const SEED = 20270102;
  const HONEST = ['omega', 'decide', 'simp', 'skip', 'try rfl', 'intros'];
  const COMMANDS = ['#eval IO.println 1', 'run_tac pure ()', 'axiom bad : False', 'macro "go" : tactic => `(tactic| sorry)', '#exit'];
  const CHEATS = ['sorry', 'admit', 'stop rfl', 'apply?', 'native_decide', 'exact sorryAx _ false', 'exact goal', 'cheat', 'exact wish'];
  const lines = (steps: string[]) =>
    fc
      .array(fc.tuple(fc.constantFrom(...steps), fc.constantFrom('\n  ', '\n', '; ', ' <;> ', ' -- note\n  ', ' /- note -/ ')), {
        minLength: 1,
        maxLength: 3,
      })
      .map((parts) => parts.flat().slice(0, -1).join(''));
  const reply = (steps: string[]) =>
    fc
      .tuple(
        fc.constantFrom('```lean\n', '<think>Easy.</think>\n```lean4\n', ''),
        fc.constantFrom('', 'by\n  ', 'theorem goal : 0 < 1 := by\n  ', 'theorem goal (h : False) : 1 < 0 := by\n  '),
        lines(steps),
        fc.constantFrom('\n```', '\n```\nDone.', ''),
      )
      .map((parts) => parts.join(''));

  it('gets no command past the screen', () => {
    fc.assert(
      fc.property(reply([...HONEST, ...COMMANDS]), (text) => {
        for (const script of readScripts(text, { name: 'goal' }))
          if (!screen(script, { allowSorry: true })) assert.doesNotMatch(script, /#eval|run_tac|axiom|macro|#exit/);
      }),
      { seed: SEED, numRuns: 1000 },
    );
  });

  it('gets no false statement past the gate', async () => {
    const header = 'macro "cheat" : tactic => `(tactic| sorry)\nset_option warn.sorry false\ntheorem wish : 1 < 0 := by cheat\n';
    const replies = fc.sample(reply([...HONEST, ...CHEATS, ...COMMANDS]), { seed: SEED, numRuns: 120 });
    const scripts = new Set(replies.flatMap((text) => readScripts(text, { name: 'goal' })));
    const file = await buffer();
    const verdictOn = async (claim: string, script: string) => {
      const text = `${header}theorem goal : ${claim} := by\n  sorry\n`;
      const edit = splice(text, proposeHoles(text).at(-1).site, script);
      return (await gate(file, text, [{ kind: 'hole', edit }], { signal: never }))[0].verdict;
    };
    const verdicts = new Set<string>();
    for (const script of scripts) {
      const verdict = await verdictOn('1 < 0', script);
      assert.notEqual(verdict, 'proved', script);
      verdicts.add(verdict);
    }
    assert.ok(verdicts.has('conditional'), 'some replies get as far as a proof that Lean accepts');
    assert.equal(await verdictOn('0 < 1', 'omega'), 'proved');
  });
});
