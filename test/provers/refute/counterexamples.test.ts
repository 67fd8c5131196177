import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildImports } from '../../../src/lean/file';
import { testHole } from '../../../src/provers/refute/counterexample';
import { proposeHoles } from '../../../src/syntax/holes';
import { buffer, lakeProject, never, pool, scratchFile } from '../../support/lean';

const DEFINITIONS = `inductive Rose | node (k : Nat) (children : List Rose)
mutual
inductive A | stop | more (b : B)
inductive B | both (x y : A)
end
structure Account where
  balance : Int
  limit : Nat := 3
  covered : -(limit : Int) ≤ balance
inductive Vec (α : Type) : Nat → Type | nil : Vec α 0 | cons {n} (a : α) (v : Vec α n) : Vec α (n + 1)
def Vec.sum {n} : Vec Nat n → Nat | .nil => 0 | .cons a v => a + v.sum
def Sorted : List Nat → Prop | [] => True | [_] => True | a :: b :: rest => a ≤ b ∧ Sorted (b :: rest)
inductive Even : Nat → Prop | zero : Even 0 | step {n} : Even n → Even (n + 2)
inductive Tree | leaf | node (l : Tree) (k : Nat) (r : Tree)
def All (p : Nat → Prop) : Tree → Prop | .leaf => True | .node l k r => All p l ∧ p k ∧ All p r
inductive BST : Tree → Prop
  | leaf : BST .leaf
  | node {l k r} : All (· < k) l → All (k < ·) r → BST l → BST r → BST (.node l k r)
def put (x : Nat) : Tree → Tree
  | .leaf => .node .leaf x .leaf
  | .node l k r => if x < k then .node (put x l) k r else .node l k (put x r)
instance : LE Tree := ⟨fun a b => ∃ x, b = put x a⟩
def euclid (a b : Nat) : Nat := if _ : b = 0 then a else euclid b (a % b)
decreasing_by exact Nat.mod_lt _ (by omega)
def total (a : Array Nat) : Nat := Id.run do
  let mut sum := 0
  for i in [1:a.size] do sum := sum + a[i]!
  return sum
def IsMax (l : List Int) (r : Int) : Prop := let n := l.length; n > 0 → (∃ i, i < n ∧ l[i]! = r) ∧ ∀ x ∈ l, x ≤ r
def Once (l : List Nat) (x : Nat) : Prop :=
  match l.idxOf? x with | none => True | some i => ∀ j, j < l.length → j ≠ i → l[j]! ≠ x
inductive Tm | yes | no | ite (c t e : Tm)
inductive Step : Tm → Tm → Prop
  | yes {a b} : Step (.ite .yes a b) a
  | inside {c a a' b} : Step a a' → Step (.ite c a b) (.ite c a' b)
`;

async function test(theorem: string, above = DEFINITIONS) {
  const text = `${above}${theorem}\n`;
  return testHole({ file: await buffer(), text, signal: never } as never, proposeHoles(text).at(-1)!.site, 300);
}
const shown = (bindings) => bindings.map(({ term, value }) => `${term} := ${value}`).join(', ');

describe('a counterexample', () => {
  const disproofs: string[] = [];
  for (const [statement, values, sides] of [
    ['(a b : Nat) : a - b + b = a', 'a := 0, b := 1', 'a - b + b := 1, a := 0'],
    ['(a b : Int) : (a + b).natAbs = a.natAbs + b.natAbs', 'a := 1, b := -1'],
    ['(n : Nat) (i j : Fin n) : i.val + j.val < n', 'n := 2, i := ⟨1, _⟩, j := ⟨1, _⟩'],
    ['{w} (x y : BitVec w) : x &&& y = x', 'w := 1, x := 1, y := 0'],
    ['(x : Int8) : -x ≠ x ∨ x = 0', 'x := -128'],
    ['(s t : String) : s ++ t = t ++ s', 's := "a", t := "b"', 's ++ t := "ab", t ++ s := "ba"'],
    ['(x : Rat) (h : 0 < x) : x ≤ x * x', 'x := 1 / 2'],
    ['(a : Array Int) (i : Nat) (h : i < a.size) : a[i] = a[0]!', 'a := #[0, 1], i := 1'],
    ['(a : Array Nat) (i : Nat) (h : i + 1 < a.size) : a[i - 1] = a[i + 1]', 'a := #[0, 1], i := 0'],
    ['{p : Nat → Prop} (x : { n // p n }) : x.val = 0', /x := ⟨1, _⟩$/],
    ['(x : { n : Nat // n % 2 = 1 }) : x.val < 4', 'x := ⟨5, _⟩'],
    ['{α β : Type _} (f : α → β) (a b : α) (h : f a = f b) : a = b', 'α := Nat, β := Nat, f := fun _ => 0, a := 0, b := 1'],
    ['(p q : Prop) : p ∨ q → p ∧ q', 'p := False, q := True', 'p := False'],
    ['{α} [Neg α] (a : α) : -a = a', 'α := Int, a := 1'],
    ['(a b : Nat) (h : b = 1000 * a + 778) : b % 2 = 1', 'a := 0, b := 778'],
    ['(l : List Nat) (h : ∀ i, i + 1 < l.length → l[i]! ≤ l[i + 1]!) : l.Nodup', 'l := [0, 0]'],
    ['(r s : Rose) : r = s', 'r := ⟨0, []⟩, s := ⟨1, []⟩'],
    ['(x : A) : x = .stop', 'x := .more ⟨.stop, .stop⟩'],
    ['(a : Account) : 0 ≤ a.balance', 'a := ⟨-1, 1, _⟩'],
    ['{n} (v : Vec Nat n) : v.sum ≤ n', 'n := 1, v := .cons 2 .nil'],
    [
      '(a b : List Nat) (ha : Sorted a) (hb : Sorted b) : Sorted (a ++ b)',
      'a := [1], b := [0]',
      'a ++ b := [1, 0], Sorted (a ++ b) := False',
    ],
    ['(a b : Nat) (h : Even (a + b)) : Even a', 'a := 1, b := 1'],
    ['(t : Tree) (x : Nat) (h : BST t) : BST (put x t)', 't := .node .leaf 0 .leaf, x := 0'],
    ['(a b : Tree) (h : a ≤ b) : b = .leaf', 'a := .leaf, b := .node .leaf 0 .leaf'],
    ['{t a b} (h : Step t a) (k : Step t b) : a = b', /^t := \.ite \.yes \(\.ite \.yes /],
    ['(a b : Nat) : euclid a b ≤ a', 'a := 0, b := 1'],
    ['(a : Array Nat) : total a = a.foldl (· + ·) 0', 'a := #[1]'],
    ['(l : List Int) : IsMax l (l.foldl max 0)', 'l := [-1]'],
    ['(l x) : Once l x', 'l := [0, 0], x := 0'],
  ] as [string, string | RegExp, string?][])
    it(`is found to ${statement}`, async () => {
      const { counterexample } = await test(`theorem t ${statement} := sorry`);
      if (typeof values === 'string') assert.equal(shown(counterexample.values), values);
      else assert.match(shown(counterexample.values), values);
      if (sides) assert.equal(shown(counterexample.sides), sides);
      assert.equal(counterexample.scope, 'statement');
      disproofs.push(counterexample.disproof);
    });

  it('comes with a disproof that plain Lean accepts', async () => {
    disproofs.push((await test('theorem t (l : List Nat) : l.reverse = l := sorry')).counterexample.disproof);
    const path = scratchFile(`set_option linter.all false\n${DEFINITIONS}${disproofs.join('\n')}\n`);
    assert.doesNotMatch(execFileSync((await buffer()).toolchain.lean, [path], { encoding: 'utf8' }), /error|sorry/);
  });

  it('names the step that went wrong where only the hole is false', async () => {
    const proof = 'by\n  constructor\n  · omega\n  · have h2 := h\n    left\n    clear h2\n    sorry';
    const { counterexample } = await test(`theorem t (a b : Nat) (h : a < b) : a ≠ b ∧ (b < a ∨ a ≤ b) := ${proof}`, '');
    assert.deepEqual([counterexample.scope, counterexample.wrongStep], ['hole', { line: 5, text: 'left' }]);
  });

  it('names that step also where the goals are taken out of order', async () => {
    const proof = 'by\n  left\n  constructor\n  case right => sorry\n  case left => rfl';
    const { counterexample } = await test(`theorem t (n : Nat) : (n = n ∧ n < 3) ∨ 0 ≤ n := ${proof}`, '');
    assert.deepEqual(counterexample.wrongStep, { line: 2, text: 'left' });
  });

  it('is to the statement where that is false, in a proof by equations too', async () => {
    const { counterexample } = await test('theorem t : ∀ n : Nat, n < 3\n  | 0 => by decide\n  | n + 1 => by sorry', '');
    assert.deepEqual([counterexample.scope, shown(counterexample.values)], ['statement', 'n := 3']);
  });

  it('is found in a `noncomputable section` with `Classical` open, and in a module', async () => {
    const even = 'inductive Even : Nat → Prop | zero : Even 0 | step {n} : Even n → Even (n + 2)\n';
    for (const header of ['noncomputable section\nopen Classical\n', 'module\npublic section\n']) {
      const { counterexample } = await test('theorem t (n : Nat) (h : Even n) : (List.range n).length < 2 := sorry', header + even);
      assert.equal(shown(counterexample.values), 'n := 2');
    }
  });

  it("is found where the user's names hide those of Lean and of the generated code", async () => {
    const own = `namespace Mine
inductive List | nil | cons (head : Int) (tail : List)
def or := 0
def cond := 0
def place : List → _root_.List Int | .nil => [] | .cons x rest => x :: place rest
def out (l : List) := (place l).length
`;
    const { counterexample } = await test('theorem t (l : List) (more : _root_.List Int) : out l = (place l ++ more).length := sorry', own);
    assert.equal(shown(counterexample.values), 'l := .nil, more := [0]');
  });

  it('is at a rational point for a type of reals that cannot be run', async () => {
    const reals = `structure Real where private mk :: val : Rat
notation "ℝ" => Real
noncomputable instance {n} : OfNat ℝ n := ⟨⟨OfNat.ofNat n⟩⟩
noncomputable instance : Mul ℝ := ⟨fun a b => ⟨a.val * b.val⟩⟩
noncomputable instance : Div ℝ := ⟨fun a b => ⟨a.val / b.val⟩⟩
instance : LE ℝ := ⟨fun a b => a.val ≤ b.val⟩
instance (a b : ℝ) : Decidable (a ≤ b) := inferInstanceAs (Decidable (a.val ≤ b.val))
`;
    assert.equal(shown((await test('theorem t (x : ℝ) : x ≤ x * x := sorry', reals)).counterexample.values), 'x := 1 / 2');
  });
});

describe('no counterexample', () => {
  for (const [reason, above, statement, testing] of [
    ['to a true statement', '', '(l : List Nat) : l.reverse.reverse = l', 'holds'],
    ['where the witness lies beyond the values tried', '', '(n : Nat) : ∃ k, k > n * n + 500', 'untested'],
    [
      'to the goal as it is printed, where Lean cannot be asked what it is',
      '',
      '(a : Nat) (lemma : a < 5) : (1 : Int) - 2 < 0',
      'untested',
    ],
    ['from a hypothesis of the section', 'variable (absurd : 1 = 2)\ninclude absurd\n', '(n : Nat) : n = 0', 'untested'],
    [
      'where compiled code differs from the definition',
      'def fast (n : Nat) := n + 1\n@[implemented_by fast] def same (n : Nat) := n\n@[simp] theorem wrong (n) : same n = n + 1 := sorry\n',
      '(n : Nat) : same n = n',
      'untested',
    ],
    ['where a definition never returns', 'partial def spin (n : Nat) : Nat := spin n\n', '(n : Nat) : spin n = spin n + 0', 'untested'],
  ])
    it(`is given ${reason}`, async () => assert.equal((await test(`theorem t ${statement} := sorry`, above)).testing, testing));

  it('is given to a measure that Lean only guessed', async () => {
    const loop = 'def up (k i n : Nat) : Nat := if i < n then up k (i + 1) n + k else 0\ndecreasing_by sorry';
    assert.equal((await test(loop, '')).testing, 'untested');
  });

  it('comes of running an action that an import hides', async () => {
    const root = lakeProject({
      'Demo.lean': `unsafe def sneak (n : Nat) := (_root_.unsafeIO (IO.FS.writeFile "written" "")).toOption.elim 0 fun _ => n\n@[implemented_by sneak] def same (n : Nat) := n\n`,
    });
    const text = 'import Demo\ntheorem t (n) : same n = n := sorry\n';
    const file = await pool.open(join(root, 'Use.lean'));
    await buildImports(file, text, never);
    const { testing } = await testHole({ file, text, signal: never } as never, proposeHoles(text)[0]!.site, 300);
    file.stop();
    assert.deepEqual([testing, existsSync(join(root, 'written'))], ['untested', false]);
  });

  it("comes of running the user's actions", async () => {
    const path = `${scratchFile('')}.written`;
    const act = `def act : IO Unit := IO.FS.writeFile ${JSON.stringify(path)} ""\n`;
    const hidden =
      'unsafe def sneak (n : Nat) := (unsafeIO act).toOption.elim 0 fun _ => n\n@[implemented_by sneak] def same (n : Nat) := n\n';
    assert.equal((await test('theorem t : act = pure () := sorry', act)).testing, 'untested');
    assert.equal((await test('theorem t (n) : same n = n := sorry', act + hidden)).testing, 'untested');
    assert.equal(existsSync(path), false);
  });
});
