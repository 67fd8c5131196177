// Repairs that need more than one slip undone: new proofs of a stretch, measures, and what is learnt from other fixes and from Git.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isError } from '../../src/lean/errors';
import { cureOutside } from '../../src/provers/repair/causes';
import { Lessons } from '../../src/provers/repair/lessons';
import { changesBetween } from '../../src/provers/repair/shapes';
import { commandAt } from '../../src/syntax/outline';
import { applyEdits } from '../../src/text/text';
import { buffer, never, pool, runOn, scratchFile } from '../support/lean';

/** `⟦slip⟹cure⟧` marks what the repair must change; all else must stay. */
const side = (marked: string, index: 1 | 2) => `${marked.trim().replace(/⟦([^]*?)⟹([^]*?)⟧/g, `$${index}`)}\n`;
const repairing = (text: string, rest = {}) => runOn(text, { kind: 'repair', settings: { timeout: 1000 }, ...rest });
const authorsOf = (events) => events.filter(({ type, status }) => type === 'attempt' && status === 'closed').map(({ author }) => author);

const CASES: Record<string, string> = {
  'a `calc` that repeats its left side': `
theorem t (a b c : Nat) (h : a = b) (k : b = c) : a = c + 0 :=
  calc
    a = b := h
    ⟦a⟹_⟧ = c := k
    ⟦a⟹_⟧ = c + 0 := rfl`,
  'a measure on a part of a pair': `
def spin : Nat × List Nat → List Nat
  | (0, xs) => xs
  | (n + 1, xs) => spin (n, xs.reverse)⟦⟹
termination_by p => p.1⟧`,
  'the `termination_by` of before 4.6, with its own names': `
def upTo (stop i : Nat) : Nat := if i < stop then upTo stop (i + 2) else i
termination_by ⟦upTo n k => n - k⟹stop - i⟧`,
  "a helper's measure, up to a bound": `
def count (n : Nat) : Nat := go 0
where
  go (i : Nat) : Nat := if i ≥ 2 * n + 1 then i else go (i + 3)
  termination_by ⟦i⟹2 * n + 1 - i⟧`,
  'the measures of a `mutual` block': `
mutual
def ping (xs : List Nat) : Nat := pong xs.reverse⟦⟹
termination_by (xs.length, 1)⟧
def pong (xs : List Nat) : Nat :=
  match xs with
  | [] => 0
  | _ :: rest => ping rest⟦⟹
termination_by (xs.length, 0)⟧
end`,
  'two new constructors, each after its own name': `
inductive E | zero | one | two
inductive Ok : E → Prop | zero : Ok .zero | one : Ok .one | two : Ok .two
theorem t (e : E) : Ok e := by
  cases e with
  | zero => exact .zero⟦⟹
  | one => exact .one
  | two => exact .two⟧`,
};

describe('larger repairs', () => {
  for (const [name, marked] of Object.entries(CASES)) {
    it(`mends ${name}`, async () => {
      const { outcome, written } = await repairing(side(marked, 1));
      assert.equal(written, side(marked, 2), JSON.stringify(outcome));
    });
  }

  it('proves the goal of a stretch that is beyond repair, says so, and keeps the rest and the comments', async () => {
    const marked = `
theorem t (a b : Nat) (p : Prop) (hp : p) (h : a < b) : 3 * a + 2 ≤ b + b + b ∧ p := by
  refine ⟨?_, ?_⟩
  · ⟦have : Gone.first a := Gone.second
    -- twice is more
    obtain ⟨x, y⟩ : Gone.third := Gone.fourth
    exact Gone.fifth x y⟹-- twice is more
    omega⟧
  · exact hp`;
    const { outcome, written } = await repairing(side(marked, 1), { settings: { timeout: 30 } });
    assert.equal(written, side(marked, 2));
    assert.match(outcome.summary, /a larger change/);
  });

  it('offers the easy arms, with `sorry` in the one that resists', async () => {
    const text = `opaque P : Prop
inductive E | a | b | c
def E.claim : E → Prop | .a => 1 = 1 | .b => P | .c => 2 = 2
theorem t (e : E) : e.claim := by
  cases e with
  | a => rfl
`;
    const { outcome } = await repairing(text, { isFirstTry: true });
    assert.equal(outcome.cause, 'cases');
    assert.equal(applyEdits(text, [outcome.partial.edit]), `${text}  | c => rfl\n  | b => sorry\n`);
  });

  it('gives `decreasing_by sorry` the measure under which it can be proved', async () => {
    const text = 'def f (xs : List Nat) : Nat := if h : xs = [] then 0 else f xs.tail.reverse\ndecreasing_by sorry\n';
    const { outcome, written } = await runOn(text, { settings: { timeout: 1000 } });
    assert.equal(outcome.verdict, 'proved');
    assert.match(written, /\ntermination_by xs\.length\ndecreasing_by/);
  });

  it('tries first what mended the same error before', async () => {
    const lessons = new Lessons();
    const using = (a: string) => `theorem t (${a} : Nat) : ${a} + 2 = 2 + ${a} := Nat.add_commute ${a} 2\n`;
    const [first, second] = [await repairing(using('a'), { lessons }), await repairing(using('b'), { lessons })];
    assert.notDeepEqual(authorsOf(first.events), ['a fix that worked elsewhere']);
    assert.deepEqual(authorsOf(second.events), ['a fix that worked elsewhere']);
    assert.equal(second.written, using('b').replace('add_commute', 'add_comm'));
  });

  it('follows a rename and a new order of arguments since the last commit', async () => {
    const committed = `opaque Good : Nat → Prop
opaque Fine : Nat → Prop
axiom blend {n} : Good n → Fine n → Good (n + 1)
inductive Chain : Nat → Prop
  | link {n} : Good n → Fine n → 0 < n → Chain n
`;
    const marked = `${committed.replace('blend', 'advance').replace('link {n} : Good n → Fine n → 0 < n', 'link {n} : 0 < n → Fine n → n ≠ 5 → Good n')}
theorem t (h : Chain n) : Good (n + 1) := by
  cases h with
  | link ⟦good fine _⟹_ fine _ good⟧ => exact ⟦blend⟹advance⟧ good fine`;
    const path = scratchFile(committed);
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: dirname(path) });
    git('init', '--quiet');
    git('add', '.');
    git('commit', '--quiet', '--message', 'Before');
    writeFileSync(path, side(marked, 1));
    const { written, outcome } = await repairing(side(marked, 1), { file: await pool.open(path) });
    pool.close(path);
    assert.equal(written, side(marked, 2), JSON.stringify(outcome));
    assert.match(outcome.summary, /new name `advance`.*new arguments of `link`/);
  });
});

describe('a cure outside the proof', () => {
  const CURES = [
    ['variable (p : Prop) (hp : p)\ntheorem t : p := hp', /`include hp in`/],
    [
      'inductive T | node (ts : Array (Option T))\ndef f : T → Nat\n  | .node ts => (ts.toList.filterMap (fun t => some (f (t.getD (.node #[]))))).sum',
      /\.attach/,
    ],
    ['def f (v : Vector Nat (a + b)) : Vector Nat (b + a) := v', /cast/],
  ] as const;
  for (const [text, cure] of CURES) {
    it(`is named as ${cure.source}`, async () => {
      const error = (await (await buffer()).messages(text, { signal: never })).find(isError)!;
      assert.match(cureOutside(text, commandAt(text, error.start)!, error, error.start, false) ?? '', cure);
    });
  }
});

describe('the changes between two versions of a file', () => {
  it("follows a structure's fields, and a constructor's induction hypotheses", () => {
    const before = 'structure P where\n  x : Nat\n  ok : x > 0\ninductive T | node (l : T) (k : Nat) (r : T)\n';
    const after = 'structure P where\n  name : String\n  x : Nat\n  pos : x > 0\ninductive T | node (k : Nat) (r l : T)\n';
    assert.deepEqual(changesBetween(before, after), {
      renames: [['ok', 'pos']],
      reshapings: [
        { name: 'mk', isTuple: true, count: 2, origins: [undefined, 0, 1], hypotheses: { count: 0, origins: [] } },
        { name: 'node', isTuple: true, count: 3, origins: [1, 2, 0], hypotheses: { count: 2, origins: [1, 0] } },
      ],
    });
  });
});
