// The tidy job, with real Lean. Every run has the time to go on until no rule has anything left, so load changes no result.
import assert from 'node:assert/strict';
import { findTargets } from '../../src/engine/jobs';
import { gate } from '../../src/gate/gate';
import { frameAt, Marks, Meter } from '../../src/lean/meter';
import type { Run } from '../../src/provers/run';
import { faultless } from '../../src/provers/tidy/faultless';
import { sizeOf } from '../../src/provers/tidy/places';
import { buffer, never, runOn } from '../support/lean';

const TOTAL = 'def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => x + total xs\n\n';
const APPEND = `have app : ∀ (a b : List Nat), total (a ++ b) = total a + total b := by
  intro a b
  induction a with
  | nil => first | exact Nat.gone | simp [total]
  | cons x a ih => simp only [List.cons_append, total]; rw [ih]; omega`;
const indented = (script: string) => `  ${script.replaceAll('\n', '\n  ')}`;

const tidied = (text: string, more: Partial<Omit<Run, 'settings'>> = {}) =>
  runOn(text, { kind: 'tidy', settings: { timeout: 3000 }, ...more });
const complaints = async (text: string) =>
  (await (await buffer()).messages(text, { signal: never })).filter(({ severity }) => severity !== 'information');

describe('tidying', function () {
  this.timeout(600_000);
  const head = `${TOTAL}theorem t (xs : List Nat) : total (xs ++ xs) = total xs + total xs := by\n`;
  const long = `${head}${indented(`-- the plan\nhave dead : 1 + 1 = 2 := by decide\n${APPEND}\n-- now use it\nexact app xs xs`)}\n`;

  it('drops what is dead, closes an induction at once, keeps the comments, and measures both proofs', async () => {
    const { outcome, written } = await tidied(long);
    assert.equal(outcome.verdict, 'proved');
    assert.ok(written.startsWith(`${head}  -- the plan\n`), written);
    assert.match(written, /have app a b : .*\n? +induction a <;> simp .*\n(.*omega\n)? {2}-- now use it\n/);
    assert.doesNotMatch(written, /dead|first/);
    assert.deepEqual(await complaints(written), []);
    const { before, after } = outcome.measures;
    assert.deepEqual([before.tokens, after.tokens], [sizeOf(long.slice(TOTAL.length)), sizeOf(written.slice(TOTAL.length))]);
    assert.ok(after.heartbeats > 0 && after.heartbeats < before.heartbeats + 250, outcome.summary);
  });

  it('keeps what it has gained when it is stopped', async () => {
    const stop = new AbortController();
    const { outcome, written } = await tidied(long, { signal: stop.signal, emit: ({ type }) => type === 'tries' && stop.abort() });
    assert.equal(outcome.verdict, 'proved');
    assert.ok(written.length < long.length);
  });

  it('adds no axiom, where automation would be shorter', async () => {
    const proof = 'theorem t (p q : Prop) (h : p ∧ ¬ p) : q ∧ q := by\n  have k : q := by exact absurd h.1 h.2\n  exact ⟨k, k⟩\n';
    const { written } = await tidied(proof);
    const said = await (await buffer()).messages(`${written}#print axioms t`, { signal: never });
    assert.match(said.at(-1)!.text, /does not depend on any axioms/);
  });

  it('adds none to an instance that has no name either', async () => {
    const proof = 'by\n  have k : q := by exact absurd h.1 h.2\n  have l : q := by exact k\n  exact ⟨k, l⟩';
    const { written } = await tidied(
      `class Odd : Prop where\n  out (p q : Prop) : p ∧ ¬ p → q ∧ q\ninstance : Odd := ⟨fun p q h => ${proof}⟩\n`,
    );
    const said = await (await buffer()).messages(`${written}#print axioms instOdd`, { signal: never });
    assert.match(said.at(-1)!.text, /does not depend on any axioms/);
    assert.doesNotMatch(written, /have l/);
  });

  it('leaves a proof alone where the gain is slight, and takes none that is red or open', async () => {
    const text = 'theorem t (a b : Nat) : total [a] = a := by simp [total]\n';
    const { outcome, written } = await tidied(`${TOTAL}${text.replace('a b', 'a')}`);
    assert.deepEqual([outcome.verdict, outcome.edit.text, written.endsWith('by simp [total]\n')], ['proved', '', true]);
    const others = 'theorem red : 1 = 2 := by skip; skip; rfl\ntheorem open_ : 1 = 2 := by skip; skip; sorry\n';
    assert.deepEqual(await findTargets(await buffer(), others, 'tidy', { signal: never }), []);
  });

  it('is what a long proof goes through when a prover finds it', async () => {
    const script = `${APPEND}\n${APPEND.replace('app', 'again')}\nexact app xs xs`;
    const prover: Run['prover'] = async (task) => !(await task.submit({ script, stage: 'draft', summary: 'A draft' }));
    const { outcome, events } = await runOn(`${head}  sorry\n`, { prover });
    assert.equal(outcome.verdict, 'proved');
    assert.ok(events.some((event) => event.type === 'stage' && event.kind === 'tidy'));
  });

  it('mends a new warning, and goes back to a sound version where the last has an error', async () => {
    const text = 'theorem t (a : Nat) : a + 0 = a := by\n  skip\n  rfl\n';
    const start = text.indexOf('skip');
    const subject = { file: await buffer(), text, write: (script: string) => ({ start, end: text.length - 1, text: script }) };
    assert.equal(await faultless(subject, ['(skip; rfl)', 'simp [Nat.mul_comm]', 'skip'], never), 'simp');
  });
});

describe('the meter', () => {
  it('ends a trial at its budget, and goes on to the next', async () => {
    const text = 'theorem t (a b : Nat) (h : a < b) : ∀ c, a + c ≠ b + c := by\n  sorry\n';
    const site = { start: text.indexOf('sorry'), end: text.length - 1, mode: 'tactic' as const };
    const marks = new Marks();
    const trials = [5, 5000].map((budget) => marks.aside('grind', budget, 'begun', `passed in ${budget}`));
    const labels: string[] = [];
    const options = { signal: never, marks, onMark: (label: string) => void labels.push(label) };
    const messages = await new Meter(await buffer(), text, site.start).run(frameAt(text, site), `${trials.join('\n')}\nomega`, options);
    assert.deepEqual(labels, ['begun', 'begun', 'passed in 5000', 'whole']);
    assert.deepEqual(
      messages!.filter(({ severity }) => severity === 'error'),
      [],
    );
  });
});

describe('extracting', () => {
  it('gives a `have` only the hypotheses that it needs, those that `omega` finds included', async () => {
    const text = `-- about t
/-- Doc. -/
private theorem t (a b c : Nat) (ab : a < b) (bc : b < c) (pos : 0 < a) : a ≠ b ∧ 0 < c := by
  have key : ∀ n, a + n ≠ b + n := by
    intro n
    omega
  exact ⟨key 0, by omega⟩
`;
    const { written } = await tidied(text, { extract: text.indexOf('key') });
    const lemma = 'private theorem t_key (a b : Nat) (ab : a < b) n : a + n ≠ b + n := by\n  omega\n\n';
    assert.equal(written, lemma + text.replace(/have key[^]*omega\n {2}/, '').replace('key 0', 't_key a b ab 0'));
  });

  it("keeps the comments inside a `have`'s statement", async () => {
    const text =
      'theorem t (a c : Nat) (h : a ≤ c) : a + 0 ≤ c := by\n  have key : -- why\n      a + 0 ≤ c -- whence\n      := by omega\n  exact key\n';
    const { written } = await tidied(text, { extract: text.indexOf('key') });
    assert.match(written, /^-- why\n-- whence\ntheorem t_key /);
  });

  it('lifts the goal at a step, with its instances and the hypotheses that have no name', async () => {
    const text = `theorem t {α : Type} [BEq α] [LawfulBEq α] (x y : α) (n : Nat) : x = y → (x == y) = true ∧ n = n := by
  intro _
  constructor
  · simp [*]
  · rfl
`;
    const { written } = await tidied(text, { extract: text.indexOf('simp') });
    assert.match(
      written,
      /^theorem t_aux \{α : Type\} \[BEq α\] \[LawfulBEq α\] \(x y : α\) \(\S+ : x = y\) :\s+\(x == y\) = true := by\n {2}simp \[\*\]\n\n/,
    );
    assert.match(written, /· exact t_aux x y ‹_›\n {2}· rfl\n$/);
  });
});

describe('the gate, on a lifted lemma,', () => {
  const text = 'theorem t (a : Nat) : a + 0 = a := by\n  simp\n\ndef taken := 1\n';
  const verdictOn = async (lemma: string, statement = 'a + 0 = a') => {
    const edit = { start: 0, end: text.indexOf('\n\n'), text: `${lemma}\n\ntheorem t (a : Nat) : ${statement} := by\n  simp` };
    return (await gate(await buffer(), text, [{ kind: 'tidy', edit }], { signal: never }))[0]!.verdict;
  };

  it('takes a plain theorem', async () => assert.equal(await verdictOn('theorem fresh : 1 = 1 := by rfl'), 'proved'));

  for (const [name, lemma, statement] of [
    ['a wrong proof', 'theorem fresh : 1 = 2 := by rfl'],
    ['a `sorry`', 'theorem fresh : 1 = 2 := sorry'],
    ['an axiom', 'axiom fresh : 1 = 2'],
    ['an attribute', '@[simp] theorem fresh : 1 = 1 := by rfl'],
    ['a name that the file uses', 'theorem taken : 1 = 1 := by rfl'],
    ['a changed statement below', 'theorem fresh : 1 = 1 := by rfl', 'a = a'],
  ])
    it(`refuses ${name}`, async () => assert.notEqual(await verdictOn(lemma!, statement), 'proved'));
});
