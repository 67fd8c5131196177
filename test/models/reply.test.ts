import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readVerdict } from '../../src/models/prompts/compare';
import { readScripts, readTactic } from '../../src/models/reply/read';
import { MAX_REPLY_CHARACTERS } from '../../src/models/wire';

const lean = (code: string) => `\`\`\`lean4\n${code}\n\`\`\``;
const T = 'theorem t (a : Nat) : P a :=';
const SEED = { seed: 7, numRuns: 400 };

describe('reading a reply', () => {
  const cases: Record<string, [string, string | undefined, object?]> = {
    'a header and the theorem': [
      lean(`import Mathlib\nset_option maxHeartbeats 0\nopen Nat\n\n/-- Doc. -/\n@[simp] ${T} by\n  intro h\n  simp`),
      'intro h\nsimp',
    ],
    'a namespace around it': [lean(`namespace A\nvariable (n : Nat)\n${T} by\n  simp\nend A`), 'simp'],
    'a statement with `:=` of its own': [lean('theorem t (a : Nat := 1) : let b := a; b = a := by\n  simp'), 'simp'],
    'another name': [lean('example : True := by trivial'), 'trivial'],
    'a sketch, then the proof': [`${lean(`${T} by\n  have h : Q := by sorry\n  exact h`)}\n${lean(`${T} by\n  omega`)}`, 'omega'],
    'the proof, then a usage': [`${lean(`${T} by\n  omega`)}\nUse it so:\n${lean('example : P 1 := t 1')}\n${lean('simp')}`, 'omega'],
    'the problem, then bare tactics': [`${lean(`${T} by\n  sorry`)}\nReplace it by\n${lean('omega')}`, 'omega'],
    'the proof, then output': [`${lean('omega')}\n\`\`\`text\nNo goals\n\`\`\``, 'omega'],
    thinking: [`<think>${lean('simp')}</think>${lean('omega')}`, 'omega'],
    'thinking with no opening tag': [`Hm ${lean('simp')}\n</think>\nomega`, 'omega'],
    'thinking that never ends': [`<think>${lean('simp')}`, undefined],
    'a block never closed': [`\`\`\`lean\n${T} by\n  omega`, 'omega'],
    'a block cut off': [`\`\`\`lean\n${T} by\n  ome`, undefined, { cutOff: true }],
    'a fence on the line of the code': ['```lean omega```', 'omega'],
    'a fence with no language': ['```\nomega\n```', 'omega'],
    'a fence that starts with the code': ['```intro h\nsimp```', 'intro h\nsimp'],
    'a block in a list': [`1. Try:\n   \`\`\`lean\n   ${T} by\n     intro h\n     simp\n   \`\`\``, 'intro h\nsimp'],
    'CRLF and tabs': [`\`\`\`lean\r\n${T} by\r\n\tconstructor\r\n\t· simp\r\n\`\`\``, 'constructor\n· simp'],
    'a leading `by`': ['by\n  intro h\n  simp', 'intro h\nsimp'],
    'a leading `:= by`': [lean(':= by simp'), 'simp'],
    'a trimmed first line': ['intro h\n  simp\n  omega', 'intro h\nsimp\nomega'],
    'a first line that opens a block': ['have h : Q := by\n  simp\nexact h', 'have h : Q := by\n  simp\nexact h'],
    'a trimmed first line that opens a block': ['have h : Q := by\n    simp\n  exact h', 'have h : Q := by\n  simp\nexact h'],
    'a first step on the line of `by`': [lean(`${T} by intro h\n  simp`), 'intro h\nsimp'],
    'arms below the line of `by`': [
      lean(`${T} by cases a with\n  | zero => rfl\n  | succ n => simp`),
      'cases a with\n  | zero => rfl\n  | succ n => simp',
    ],
    'tactics at the margin': [lean(`${T} by\nintro h\nsimp`), 'intro h\nsimp'],
    'an `open … in` step': [lean('open Classical in\nsimp'), 'open Classical in\nsimp'],
    comments: [lean(`${T} by\n  -- First.\n  intro h -- now\n  /- Then. -/ simp\n  -- Done.`), 'intro h\nsimp'],
    'a term': [lean(`${T}\n  ⟨h.2, h.1⟩`), 'exact ⟨h.2, h.1⟩'],
    'a term over lines': [lean(`${T}\n  have h := foo\n  h.1`), 'exact\n  have h := foo\n  h.1'],
    'a bare term': ['Nat.le_of_lt h', 'exact Nat.le_of_lt h'],
    'a bare function': [lean('fun h => h'), 'exact fun h => h'],
    calc: [lean(`${T}\n  calc a = b := h\n    _ = c := k`), 'calc a = b := h\n  _ = c := k'],
    'equation arms': [
      lean('theorem t : ∀ n, P n\n  | 0 => rfl\n  | n + 1 => by\n    simp\ntermination_by n => n'),
      'exact fun\n  | 0 => rfl\n  | n + 1 => by\n    simp',
    ],
    'Lean 3': [lean(`${T}\nbegin\n  intro h,\n  simp,\nend`), 'intro h\nsimp'],
    'commands after it': [lean(`${T} by\n  simp\n\n#print axioms t\n#eval 1`), 'simp'],
    'commands after bare tactics': [lean('simp\n#check t'), 'simp'],
    'prose around unfenced code': [`Here is the proof:\n\n${T} by\n  omega\n\nThis works because it is linear.`, 'omega'],
    'prose around unfenced tactics': ['Sure! Try this:\nintro h\nsimp\nThat closes the goal.', 'intro h\nsimp'],
    'a remark that starts with code': [`${T} by\n  omega\n\n\`omega\` decides it.`, 'omega'],
    'code within a sentence': ['You can use `omega` here.', 'omega'],
    'inline code alone': ['`simp [h]`', 'simp [h]'],
    'prose alone': ['I am sorry, but I cannot prove this.', undefined],
    JSON: ['{"proof": "intro h\\nsimp"}', 'intro h\nsimp'],
    tags: ['<answer>omega</answer>', 'omega'],
    'an end-of-turn mark': ['omega<|im_end|>\n<|im_start|>user', 'omega'],
    'a continuation': ['\n  intro h\n  simp\n```\nThis is `it`.\n```lean\nfoo', 'intro h\nsimp', { continues: true }],
    'a continuation that goes on to another theorem': ['\n  simp\n\ntheorem next : Q := by\n  omega', 'simp', { continues: true }],
    'a continuation that is cut off after its proof': [
      '\n  simp\n\n@[simp]\ntheorem next : Q := by\n  ome',
      'simp',
      { continues: true, cutOff: true },
    ],
    'helpers, in the order of their use': [
      lean(`lemma one (n : Nat) : Q n := by\n  simp\nlemma unused : R := r\ntheorem A.two : Q 1 :=\n  one 1\n${T} by\n  exact A.two.1`),
      'have one (n : Nat) : Q n := by\n  simp\nhave A_two : Q 1 :=\n  one 1\nexact A_two.1',
    ],
    'helpers in a `where` clause': [
      lean(`${T} by\n  exact two\nwhere\n  one : Q := by\n    simp\n  two : P a := f one`),
      'have one : Q := by\n  simp\nhave two : P a := f one\nexact two',
    ],
    'a helper in a block of its own': [`${lean('theorem aux : Q := q')}\n${lean(`${T} aux`)}`, 'have aux : Q := q\nexact aux'],
    "the file's own declarations": [
      lean(`def f := 1\ntheorem old : Q := sorry\n${T} by\n  simp [f, old]`),
      'simp [f, old]',
      { known: new Set(['f', 'old']) },
    ],
    'a block in a quotation': ['> ```lean\n> intro h\n>   <;> simp\n> ```', 'intro h\n  <;> simp'],
    'a fence with a title': ['```lean4 title="My proof" {1,2}\nomega\n```', 'omega'],
    'a fence with a file name': ['```lean:Main.lean\nomega\n```', 'omega'],
    'a fence with a class': ['```{.lean}\nomega\n```', 'omega'],
    'a diff': [`\`\`\`diff\n--- a\n+++ b\n@@ -1 +1 @@\n ${T} by\n-  sorry\n+  intro h\n+  omega\n\`\`\``, 'intro h\nomega'],
    HTML: ['<pre><code class="language-lean">cases a &lt;;&gt; rfl\n</code></pre>', 'cases a <;> rfl'],
    'numbered lines': [lean(` 9 | ${T} by\n10 |   intro h\n11 |   omega`), 'intro h\nomega'],
    'JSON whose remark holds a fence': ['{"proof": "omega", "remark": "No ``` here"}', 'omega'],
    'a bold label': ['**Tactic:** omega', 'omega'],
    'a list of tactics': ['1. omega\n2. simp', 'omega'],
    'a thought after the answer': [`${lean('omega')}\n<think>${lean('simp')}</think>\nThat is right.`, 'omega'],
    'the proof, then a goal and a signature': [['omega', 'h : Q\n⊢ P a', 'Nat.foo : Q'].map(lean).join('\n'), 'omega'],
    'a tactic among other quotations': ['Use `exact f h`, since `h` gives `a < b`.', 'exact f h'],
    'prose in another script': [`证明如下：\n${T} by\n  omega\n这样就完成了。`, 'omega'],
    'a closing mark': [`${T} by\n  omega\n∎`, 'omega'],
    'a fence that is spoken of': ['Code goes between ``` marks:\n\n```\nomega\n```', 'omega'],
    'a JSON string': [JSON.stringify(lean('intro h\nomega')), 'intro h\nomega'],
    'the proof, then an exercise': [lean('example : P a := by omega\nexample : Q := by sorry'), 'omega'],
    'an instance': [lean('instance : Pos 3 := ⟨by decide⟩'), 'exact ⟨by decide⟩', { name: undefined }],
    "an instance's field": [
      lean('instance : Pos 3 where\n  pos := by decide\n  ne := by omega'),
      'omega',
      { name: undefined, around: { before: ' where\n  pos := by decide\n  ne := ', after: '' } },
    ],
    'an axiom': [lean(`axiom small : P a\n${T} small`), 'exact small'],
  };
  for (const [name, [reply, script, expected]] of Object.entries(cases))
    it(`reads ${name}`, () => assert.equal(readScripts(reply, { name: 't', ...expected })[0], script));

  it('keeps a proof whose steps are then quoted one by one', () => {
    const steps = ['intro h', 'simp', 'rw [h]', 'ring', 'omega'];
    assert.equal(readScripts([steps.join('\n'), ...steps].map(lean).join('\nThen:\n'))[1], steps.join('\n'));
  });

  it('fits a proof of the theorem as the model restated it', () => {
    const cases = [
      ['t {a : Nat} [Foo a] (h : Q a) : P a', 't {x : Nat} [i : Foo x] (hx : Q x) : P x', 'exact f x hx.le', 'exact f a h.le'],
      ['t (a : Nat) : Q a → P a', 'other (x : Nat) (h : Q x) : P x', 'exact f x h', 'intro h\nexact f a h'],
      ['t (a : Nat) (h : Q a) : P a', 't : ∀ a, Q a → P a', 'intro x k', 'revert a h\nintro x k'],
    ];
    for (const [given, restated, script, fitted] of cases) {
      const expected = { name: 't', statement: `@[simp] theorem ${given}` };
      assert.deepEqual(readScripts(lean(`theorem ${restated} := by\n  ${script}`), expected), [script, fitted]);
    }
  });

  it("also offers a proof without Mathlib's notation, where the file may lack it", () => {
    assert.deepEqual(readScripts('exact f (0 : ℕ) (1 : ℤ)', { mayLackMathlib: true }), [
      'exact f (0 : ℕ) (1 : ℤ)',
      'exact f (0 : Nat) (1 : Int)',
    ]);
  });

  it('takes the matching bullet of a proof that is written otherwise', () => {
    const around = { before: ' by\n  constructor\n  · simp\n  · ', after: '\n  · rfl' };
    const reply = lean(`${T} by\n  refine ⟨?_, ?_, ?_⟩\n  · omega\n  · intro h\n    exact h\n  · rfl`);
    assert.equal(readScripts(reply, { name: 't', around }).at(-1), 'intro h\nexact h');
  });

  describe('for one part of a proof', () => {
    const parts: Record<string, [string, string, string]> = {
      'only the part': [' by\n  constructor\n  · ?\n  · simp', 'intro h\nomega', 'intro h\nomega'],
      'a bullet': [' by\n  constructor\n  · ?\n  · simp', `${T} by\n  constructor\n  · intro h\n    omega\n  · simp`, 'intro h\nomega'],
      'the second hole, with the first filled too': [
        ' by\n  constructor\n  · sorry\n  · ?',
        `${T} by\n  constructor\n  · cases a\n    · rfl\n    · simp\n  · omega`,
        'omega',
      ],
      'a `have`, indented otherwise': [
        ' by\n  have h : Q := by ?\n  exact h',
        `${T} by\n    have h : Q := by\n        intro x\n        exact x\n    exact h`,
        'intro x\nexact x',
      ],
      'a term filled by tactics': [' by\n  have h : Q := ?\n  exact h', `${T} by\n  have h : Q := by\n    simp\n  exact h`, 'simp'],
      'a component': [' ⟨sorry, ?, c⟩', `${T} ⟨foo (a, b), Nat.le_refl (a, b), c⟩`, 'exact Nat.le_refl (a, b)'],
      'the end of a block': [' by\n  intro h\n  ?', `${T} by\n  intro h\n  simp\n  omega`, 'simp\nomega'],
      'the same without the statement': [' by\n  intro h\n  ?', 'intro h\nsimp', 'simp'],
      'an arm, with the rest changed': [
        ' by\n  induction a with\n  | zero => rfl\n  | succ n ih => ?',
        `${T} by\n  induction a with\n  | zero => simp\n  | succ n ih =>\n    rw [ih]\n    simp`,
        'rw [ih]\nsimp',
      ],
      'the line of the hole alone': [' by\n  intro x\n  have h : Q := by ?\n  exact h', 'have h : Q := by omega', 'omega'],
      'an equation arm': ['\n  | 0 => ?\n  | n + 1 => sorry', 'theorem t : ∀ n, P n\n  | 0 => by simp\n  | n + 1 => foo', 'simp'],
    };
    for (const [name, [body, reply, script]] of Object.entries(parts)) {
      const [before, after] = body.split('?');
      it(`reads ${name}`, () => assert.equal(readScripts(lean(reply), { name: 't', around: { before, after } })[0], script));
    }
  });

  it("reads a step model's tactic", () => {
    const replies = ['rw [<a>Nat.add_comm</a>]', 'n : ℕ\n⊢ n = n::: rfl\n', 'simp\n[/TAC]\nmore', ' \n'];
    assert.deepEqual(replies.map(readTactic), ['rw [Nat.add_comm]', 'rfl', 'simp', undefined]);
  });

  it('recovers a script from any wrapping', () => {
    const step = fc.constantFrom(
      'simp [h]',
      'intro x',
      '· omega',
      'have h : a = "--" := by\n  rfl',
      'cases x with\n| a => rfl\n| b =>\n  simp',
      'exact ⟨h,\n  k⟩',
      'calc a = b := h\n  _ = c := k',
    );
    const choices = [
      fc.array(step, { minLength: 1, maxLength: 5 }),
      fc.integer({ min: 1, max: 6 }),
      fc.constantFrom('', `import Mathlib\n${T} by\n`, 'by\n', 'example : Q := by\n'),
    ] as const;
    const around = [
      fc.constantFrom('', 'Sure:\n', `<think>${lean('bad')}</think>`, `${lean(`${T} by sorry`)}\n`),
      fc.constantFrom('', '\nDone, by `magic`.'),
      fc.boolean(),
    ] as const;
    fc.assert(
      fc.property(...choices, ...around, (steps, depth, head, before, after, crlf) => {
        const script = steps.join('\n');
        const reply = before + lean(head + script.replace(/^/gm, ' '.repeat(depth))) + after;
        assert.equal(readScripts(crlf ? reply.replaceAll('\n', '\r\n') : reply, { name: 't' })[0], script);
      }),
      SEED,
    );
  });

  it('gives only column-0 scripts for any text, and never the statement', () => {
    const piece = fc.constantFrom(
      '```',
      '```lean\n',
      '\n',
      '\n  ',
      ' ',
      'theorem t (STATED : False) : P :=',
      'lemma u : Q :=',
      ' by ',
      'u',
      'simp',
      '|',
      '=>',
      '(',
      ')',
      '⟨',
      '"',
      '/-',
      '-/',
      '--',
      '<think>',
      '</think>',
      'sorry',
      'where',
      'begin',
      'end',
      '·',
      '@[',
      '𝓝',
      '{',
    );
    fc.assert(
      fc.property(
        fc.array(fc.oneof({ arbitrary: piece, weight: 9 }, { arbitrary: fc.string({ unit: 'binary', maxLength: 3 }), weight: 1 }), {
          maxLength: 30,
        }),
        fc.boolean(),
        (pieces, partial) => {
          const reply = pieces.join('');
          const scripts = readScripts(reply, {
            name: 't',
            around: partial ? { before: ' by\n  u sorry\n  · ', after: '\n  simp' } : undefined,
          });
          for (const script of scripts) assert.match(script, /^\S/);
          if (reply.split('STATED').length <= 2)
            for (const script of readScripts(lean(`theorem t (GIVEN : False) : P := by\n  ${reply.replaceAll('`', '')}`), { name: 't' }))
              assert.doesNotMatch(script, /GIVEN/);
          readTactic(reply);
          readVerdict(reply);
        },
      ),
      { ...SEED, numRuns: 3000 },
    );
  });

  it('gets through the longest replies of a model that repeats itself', () => {
    for (const unit of [
      '`',
      '```lean\n',
      ' ',
      '\n',
      '(',
      'by ',
      ':= ',
      '/-',
      'a',
      'A ',
      '<think>',
      '<code>',
      'theorem t : P := by\n',
      'lemma u : P := u\n',
      'open a ',
      ':= begin\n',
      'choice ',
      '```lean a=b ',
      ' a=b',
      '<pre><code ',
      '1 ',
      'a ``` ',
    ]) {
      for (const size of [59_000, MAX_REPLY_CHARACTERS]) {
        const reply = unit.repeat(size / unit.length);
        assert.ok(readScripts(reply, { name: 't', around: { before: ' by\n  a b c ', after: '' } }).length <= 4, unit);
        assert.equal(readVerdict(reply)?.reason, undefined);
      }
    }
  });
});

describe("reading the judge's answer", () => {
  const cases = {
    '{"choice": "B", "reason": "Closer."}': { choice: 'B', reason: 'Closer.' },
    '```json\n{"choice": "a"}\n```': 'A',
    '<think>{"choice": "A"}</think>{"choice": "Proof B"}': 'B',
    "A has {more} errors, so {'choice': 'b'": 'B',
    'Between A and B, my answer is **B**.': 'B',
    b: 'B',
    'Proof A.': 'A',
    'A better start is B.': 'B',
    'A and B are alike.': undefined,
    '{"choice": "A" or "B"}': undefined,
    'The answer is a hard one.': undefined,
    '': undefined,
  };
  for (const [reply, expected] of Object.entries(cases)) {
    it(JSON.stringify(reply), () =>
      assert.deepEqual(typeof expected === 'object' ? readVerdict(reply) : readVerdict(reply)?.choice, expected),
    );
  }
});
