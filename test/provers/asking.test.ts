// What refinement adds to the first paper's way of asking. The model is scripted, so these pin the flow and prove no rate.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { refine } from '../../src/provers/refine';
import { closeAll, inTurn, refusal } from '../models/support';
import { scratchFile } from '../support/lean';
import { lean, refineWith, THEOREM } from './refining';

const LOOP = `def total (step n : Nat) : Nat :=
  let rec go : Nat → Nat → Nat
    | 0, acc => acc
    | k + 1, acc => go k (acc + step)
  go n 0
theorem t (step n : Nat) : total step n = n * step := by
  sorry
`;

/** With no head start for automation, which would prove these goals by itself. As a first try, the theorem is not tested. */
const asking = (answers: unknown[], settings: object, more = {}) =>
  refineWith(
    { default: inTurn(...answers) },
    { settings: { judge: 'hybrid', rounds: 2, patience: 2, ...settings }, prover: refine, isFirstTry: true, ...more },
  );

function calling(...calls: [string, object | string][]) {
  const tool_calls = calls.map(([name, given], index) => ({
    id: `c${index}`,
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }));
  return { status: 200, body: { choices: [{ message: { content: null, tool_calls }, finish_reason: 'tool_calls' }] } };
}
const resultsIn = ({ body }) => body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
const attemptsOf = ({ events }) => events.flatMap((event) => (event.type === 'attempt' && event.state === undefined ? event.proof : []));

describe('asking a model', () => {
  afterEach(closeAll);

  it('tells it the version, the tactics and the real signatures of helpers, and no filler', async () => {
    const run = async (richPrompts: boolean) =>
      (await asking([lean('skip')], { richPrompts, premises: true, rounds: 0, judge: 'none' }, { text: LOOP })).requests[0].prompt;
    const [rich, plain] = [await run(true), await run(false)];
    assert.match(rich, /Lean 4\.\d+\.\d+, without Mathlib\. Among its tactics are omega, grind.* It lacks aesop, linarith/);
    assert.match(rich, /^total\.go \(step : Nat\) : Nat → Nat → Nat\ntotal\.go\.induct \(step : Nat\) \(motive /m);
    const filler = /^(def Nat\.|Nat\.le_refl |U?Int\d+\.)/m;
    assert.deepEqual([filler.test(plain), filler.test(rich), plain.includes('This is Lean')], [true, false, false]);
  });

  it('tells it how far automation came', async () => {
    const text = 'theorem t (p q r : Prop) (h : p ∧ q) (k : r) : (q ∧ p) ∧ r := by\n  sorry\n';
    const prover = (task) => (task.offer('constructor\n· obtain ⟨x, y⟩ := h\n  exact ⟨y, x⟩\n· sorry'), refine(task));
    const { requests } = await asking([lean('skip')], { richPrompts: true, rounds: 0, judge: 'none' }, { text, prover });
    assert.match(requests[0].prompt, /Automation came this far[^]*exact ⟨y, x⟩[^]*That leaves:[^]*⊢ r\n/);
  });

  it('lets it cite the lemmas that automation proved', async () => {
    const prover = (task) => (task.offer('have le : a ≤ b := by\n  omega\nsorry'), refine(task));
    const { requests, outcome } = await asking([lean('exact ⟨le, Nat.ne_of_lt h⟩')], { keepLemmas: true }, { prover });
    assert.match(requests[0].prompt, /These are proved.*\n```lean4\nle : a ≤ b\n/);
    assert.deepEqual([outcome.verdict, outcome.calls], ['proved', 1]);
  });

  it('revises a near miss first, with the goal at its error, and takes a reply that replaces only that step', async () => {
    const draft = 'constructor\n· exact Nat.le_of_lt h\n· intro e\n  rw [nope] at h\n  exact Nat.lt_irrefl b h';
    const run = await asking([lean(draft), lean('-- fill 4\nrw [e] at h')], { richPrompts: true, reviseFirst: true, lineEdits: true });
    assert.deepEqual([run.outcome.verdict, run.outcome.stage, run.outcome.calls], ['proved', 'round', 2]);
    assert.deepEqual(attemptsOf(run).slice(0, 2), [draft, draft.replace('nope', 'e')]);
    const { prompt } = run.requests[1];
    assert.match(
      prompt,
      /^3 \| · intro e$[^]*this, and nothing else:[^]*The goal there:[^]*e : a = b\n⊢ False\nThe steps after it, to line 5,/m,
    );
  });

  it('asks for a second draft when nothing of the first stands', async () => {
    const { story } = await asking([lean('exact nope'), lean('omega')], { reviseFirst: true });
    assert.deepEqual(story, ['generalist', 'specialist']);
  });

  it('takes an edit that only uncovers the next error, and asks no judge', async () => {
    const answers = [lean('constructor\n· exact one\n· omega'), lean('-- replace 2\n· exact two'), lean('exact Nat.le_of_lt h')];
    const { outcome, story } = await asking(answers, { reviseFirst: true, lineEdits: true });
    assert.deepEqual(
      [outcome.verdict, story.map((line) => line.split(' ')[0])],
      ['proved', ['generalist', 'pick', 'generalist', 'replace', 'generalist']],
    );
  });

  it('keeps each `have` that checks by itself for later drafts, and none that leans on a `sorry`', async () => {
    const text = 'theorem t (f : Nat → Nat) (h : ∀ n, f n = n) : f 1 = 1 ∧ f 2 = 2 := by\n  sorry\n';
    const first = 'have one : f 1 = 1 := h 1\nhave open_ : f 2 = 2 := sorry\nhave leans : 2 = f 2 := by omega\nexact nope';
    const run = (keepLemmas: boolean) =>
      asking([lean(first), lean('exact ⟨one, h 2⟩')], { keepLemmas, rounds: 0, judge: 'compiler' }, { text });
    const [kept, lost] = [await run(true), await run(false)];
    assert.match(kept.requests[1].prompt, /These are proved.*\n```lean4\none : f 1 = 1\n```/);
    assert.deepEqual(
      [kept.outcome.verdict, attemptsOf(kept)[1], lost.outcome.verdict],
      ['proved', 'have one : f 1 = 1 := h 1\nexact ⟨one, h 2⟩', 'failed'],
    );
  });

  it('refutes the false step of a sketch, has automation close the true ones, and sends back only the rest', async () => {
    const text = `${LOOP.split('theorem')[0]}theorem t (n : Nat) : total 2 n = 2 * n := by\n  sorry\n`;
    const sketch = 'have wrong : ∀ k acc, total.go 2 k acc = 2 * k := by sorry\nhave zero : total 2 0 = 0 := sorry\nexact wrong n 0';
    const edit = [
      '-- replace 2',
      'have right : ∀ k acc, total.go 2 k acc = acc + 2 * k := by',
      '  intro k',
      '  induction k <;> simp only [total.go] <;> sorry',
      'exact (right n 0).trans (Nat.zero_add _)',
    ];
    const settings = { automation: true, salvage: false, sketch: true, testDrafts: true, reviseFirst: true, lineEdits: true };
    const { outcome, requests, events } = await asking([lean(sketch), lean(edit.join('\n'))], settings, { text });
    assert.deepEqual([outcome.verdict, outcome.stage, outcome.calls], ['proved', 'sketch', 2]);
    assert.equal(events.find(({ type }) => type === 'stage').kind, 'sketch');
    assert.match(requests[0].prompt, /Sketch the proof/);
    assert.match(requests[1].prompt, /`have wrong : ∀ k acc, total.go 2 k acc = 2 \* k` is false for .*k = 0, acc = 1\./);
    assert.match(requests[1].prompt, /```lean4\n1 \| have zero : total 2 0 = 0 := (?!.*sorry).*\n2 \| exact wrong n 0\n```/);
  });

  it('keeps the cases that a failing `<;>` closes', async () => {
    const text = 'theorem t (p q : Prop) (h : p ∧ q) : q ∧ p := by\n  sorry\n';
    const run = await asking([lean('constructor <;> exact h.2')], { automation: true, salvage: false, sketch: true }, { text });
    assert.deepEqual([run.outcome.verdict, run.outcome.calls], ['proved', 1]);
    assert.match(attemptsOf(run)[1], /^constructor\n· exact h\.2\n· (?!exact h\.2)/);
  });

  it("drops a false `have` from a prover's draft too, and tells it why", async () => {
    const answers = [lean('have big : a + 2 ≤ b := by omega\nexact nope big'), lean('omega')];
    const { requests, outcome } = await asking(answers, { testDrafts: true }, { format: 'goedel' });
    assert.equal(outcome.verdict, 'proved');
    assert.match(requests[1].prompt, /`have big : a \+ 2 ≤ b` is false for a = 0, b = 1\./);
  });

  describe('with tools', () => {
    it('answers each call, and shows it in the tree', async () => {
      const calls = calling(
        ['goal', { line: 2 }],
        ['try_tactics', { tactics: ['exact h', 'apply Nat.le_of_lt'], line: 2 }],
        ['search_lemmas', { query: 'Nat.le_of_ltt' }],
        ['print', { name: 'Nat.ne_of_lt' }],
        ['test_statement', { statement: 'a + 2 ≤ b' }],
        ['automate', { statement: 'a ≤ b', name: 'le' }],
      );
      const settings = {
        automation: true,
        salvage: false,
        premises: true,
        toolCalls: 8,
        reviseFirst: true,
        lineEdits: true,
        keepLemmas: true,
      };
      const run = await asking([lean('constructor\n· exact nope\n· omega'), calls, lean('-- fill 2\nexact le')], settings);
      const results = resultsIn(run.requests[2]);
      const expected = [
        /^case left\n[^]*⊢ a ≤ b$/,
        /^1\. Type mismatch[^]*2\. It leaves:[^]*⊢ a < b$/,
        /^Nat\.le_of_lt \{n m : Nat\}/,
        /^Nat\.ne_of_lt .* a ≠ b$/,
        /^It is false for a = 0, b = 1\.$/,
        /^Proved\. Cite it as `le`/,
      ];
      expected.forEach((pattern, index) => assert.match(results[index], pattern));
      assert.deepEqual([run.outcome.verdict, run.outcome.calls], ['proved', 3]);
      const round = run.events.find(({ kind }) => kind === 'round');
      const shown = run.events.filter(({ type, kind, parent }) => type === 'stage' && kind === 'tool' && parent === round.id);
      assert.equal(shown[0].title, 'goal {"line":2}');
      assert.deepEqual(
        shown.map(({ id }) => run.events.find(({ type, stage }) => type === 'note' && stage === id).text),
        results,
      );
    });

    it('screens what it is given, and stops at the budget', async () => {
      const canary = `${scratchFile('')}.canary`;
      const write = `IO.FS.writeFile ${JSON.stringify(canary)} ""`;
      const calls = calling(
        ['try_tactics', { tactics: [`run_tac ${write}`] }],
        ['print', { name: `Nat\n#eval ${write}` }],
        ['test_statement', { statement: `True) := trivial\n#eval ${write}\nexample : (True` }],
        ['print', '{"name": '],
        ['shell', {}],
        ['print', { name: 'Nat' }],
      );
      const { requests, outcome, events } = await asking([calls, lean('omega')], { toolCalls: 5 });
      const { prompt, body } = requests[1];
      assert.deepEqual([existsSync(canary), outcome.verdict, body.tools], [false, 'proved', undefined]);
      assert.match(
        prompt,
        /Not run: `run_tac`[^]*not a name[^]*Not run: [^]*not JSON[^]*no such tool[^]*"Nat"\}\nIts result:\nNo tool calls are left/,
      );
      assert.equal(events.filter(({ kind }) => kind === 'tool').length, 5);
    });

    it('ends as soon as a call closes the goal', async () => {
      const { outcome, written } = await asking([calling(['try_tactics', { tactics: ['rfl', 'omega'] }])], { toolCalls: 1 });
      assert.deepEqual([outcome.stage, outcome.calls, written], ['tool', 1, THEOREM.replace('sorry', 'omega')]);
    });

    const without = {
      'a server that refuses them': [[refusal(400, 'scripted does not support tools')], {}, [true, false]],
      'a server that gives calls as text': [['<tool_call>{"name": "print"}</tool_call>'], {}, [true, false]],
      'the last call of a budget': [[], { limits: { maxCalls: 1 } }, [false]],
      'a prover model': [[], { format: 'goedel' }, [false]],
    };
    for (const [name, [first, more, offered]] of Object.entries(without)) {
      it(`does without them for ${name}`, async () => {
        const { outcome, requests } = await asking([...first, lean('omega')], { toolCalls: 8 }, more);
        assert.deepEqual([outcome.verdict, requests.map(({ body }) => 'tools' in body)], ['proved', offered]);
      });
    }
  });
});
