import assert from 'node:assert/strict';
import { runOn } from '../support/lean';

/** `⟦slip⟹cure⟧` marks what the repair must change; all else must stay. */
const side = (marked: string, index: 1 | 2) => `${marked.trim().replace(/⟦([^]*?)⟹([^]*?)⟧/g, `$${index}`)}\n`;

const CASES: Record<string, string> = {
  'a misspelt lemma, and the next that it hid': `
theorem t (xs ys : List Nat) : (xs ++ ys).length = ys.length + xs.length := by
  rw [List.⟦append_length⟹length_append⟧] -- sizes add
  exact Nat.⟦add_com⟹add_comm⟧ _ _`,
  'a wrong field': `
theorem t (a b : Nat) (h : a = b) : b = a := h.⟦sym⟹symm⟧`,
  'a hypothesis that was renamed, wherever it is used': `
theorem t (p q : Prop) (both : p ∧ q) : q ∧ p := by
  refine ⟨⟦h⟹both⟧.2, ?_⟩
  exact ⟦h⟹both⟧.1`,
  'a sibling lemma': `
theorem t (f : Nat → Nat) (a b c : Nat) : f (a * (b + c)) = f (a * b + a * c) := by
  rw [Nat.⟦right⟹left⟧_distrib]`,
  'a rewrite the wrong way, two steps above the error': `
theorem t (f : Nat → Nat) (a b : Nat) (h : a = b) (k : ∀ c, f a + f a = c) : ∀ c, f a + f b = c := by
  rw [⟦⟹← ⟧h]
  intro c
  exact k c`,
  'a definition missing from simp': `
def twice (n : Nat) := n + n
theorem t (n : Nat) : twice (n * 1) = 2 * n := by
  simp only [Nat.mul_one⟦⟹, twice⟧]
  omega`,
  'a missing argument': `
theorem t (p q : Prop) (hp : p) (f : p → q) : q ∨ p := by
  left
  exact f⟦⟹ hp⟧`,
  'arguments in the wrong order, in a term': `
theorem t (a b c : Nat) (h : a ≤ b) (k : b ≤ c) : a ≤ c :=
  Nat.le_trans ⟦k h⟹h k⟧`,
  'the wrong tactic of a family': `
theorem t (p q : Prop) (hp : p) (hq : q) : p ∧ q := by
  ⟦exact⟹refine⟧ ⟨hp, ?_⟩
  exact hq`,
  'a missing intro': `
theorem t (p : Nat → Prop) (all : ∀ n, 0 < n → p n) : ∀ m, 0 < m → p m := by⟦⟹
  intro x hx⟧
  exact all x hx`,
  'a step too many, whose comment stays': `
theorem t (a b : Nat) : a + b = b + a := by
  rw [Nat.add_comm]
  ⟦rfl ⟹⟧-- done`,
  'two red branches': `
theorem t (a b : Nat) (h : a < b) : b ≠ 0 ∧ a ≠ b := by
  constructor
  · -- b is above something
    ⟦decide⟹omega⟧
  · exact Nat.ne_of_lt⟦⟹ h⟧`,
  'a lemma too many in a rewrite': `
theorem t (g : Nat → Nat) (a c : Nat) (h : a = g a) (k : c = 0) (p : Nat → Prop) (q : p (g a)) : p a := by
  rw [h⟦, k⟹⟧]
  exact q`,
  'rewrites in the wrong order': `
theorem t (g : Nat → Nat) (a c : Nat) (h : a = g a) (k : g a = c) (p : Nat → Prop) (q : p c) : p a := by
  rw [⟦k, h⟹h, k⟧]
  exact q`,
  'a rewrite in the wrong place': `
theorem t (f : Nat → Nat) (a : Nat) (h : ∀ n, f n = n) (p : Nat → Prop) (q : p (f (f a))) : p a := by
  simp only [h]⟦⟹ at q⟧
  exact q`,
  'the wrong direction of an equivalence': `
theorem t (p q r : Prop) (h : p ↔ q) (hq : q) (f : p → r) : r := f (h.⟦mp⟹mpr⟧ hq)`,
  'two steps in the wrong order': `
theorem t (g : Nat → Nat) (a c : Nat) (h : a = g a) (k : g a = c) (p : Nat → Prop) (q : p c) : p a := by
  rw [⟦k⟹h⟧]
  rw [⟦h⟹k⟧]
  exact q`,
  'a variable that the induction must generalise': `
def go : Nat → Nat → Nat | 0, a => a | n + 1, a => go n (a + 1)
theorem t (n a : Nat) : go n a = a + n := by
  induction n⟦⟹ generalizing a⟧ with
  | zero => rfl
  | succ n ih => rw [go, ih]; omega`,
  'a number off by one': `
theorem t (p : Nat → Prop) (h : ∀ n, n < 9 → p n) (k : p 3 → False) : False := by
  have three := h ⟦2⟹3⟧ (by decide)
  exact k three`,
  'the wrong relation in a step of calc': `
theorem t (a b c : Nat) (h : a ≤ b) (k : b < c) : a < c :=
  calc a ⟦=⟹≤⟧ b := h
    _ < c := k`,
  'a stray comma': `
theorem t (a b c : Nat) (h : a = b) (k : b = c) : a = c := by
  rw [h,⟦,⟹⟧ k]`,
  'a step that has to run on every goal': `
def f (b : Bool) := if b then 1 else 2
theorem t (a b : Bool) : 0 < f a + f b := by
  cases a <;> cases b
  ⟦⟹all_goals ⟧simp +decide only`,
  'a recursive call on the same argument': `
def go : Nat → Nat | 0 => 0 | n + 1 => go n
theorem t : ∀ n, go n = 0
  | 0 => rfl
  | n + 1 => t ⟦(n + 1)⟹n⟧`,
  'a misspelt tactic before its branches': `
theorem t (p q : Prop) (f : q → p) (g : p → q) : p ↔ q := by
  ⟦constuctor⟹constructor⟧
  · exact g
  · exact f`,
  'a misspelt variable under a binder': `
theorem t (p : Nat → Prop) (all : ∀ n, p n) : ∀ count, p count ∧ True := fun count => ⟨all ⟦cuont⟹count⟧, trivial⟩`,
  'an equation applied where it should rewrite': `
theorem t (p : Nat → Prop) (f : Nat → Nat) (h : ∀ n, f n = n) (a : Nat) (k : p a) : p (f a) := by
  ⟦apply h⟹rw [h]⟧
  exact k`,
  'the wrong side of a disjunction': `
theorem t (p q r : Prop) (hr : r) (f : r → q) : p ∨ q := by
  ⟦left⟹right⟧
  apply f
  exact hr`,
  'a step of calc': `
theorem t (a b c : Nat) (h : b = a) (k : b ≤ c) : a ≤ c :=
  calc a = b := h⟦⟹.symm⟧
    _ ≤ c := k`,
  'a step in conv': `
theorem t (f : Nat → Nat) (a b : Nat) (h : a = b) : f a + f a = f b + f a := by
  conv =>
    lhs; lhs
    rw [⟦← ⟹⟧h]`,
  'an equation arm of a recursive theorem': `
theorem t : ∀ n : Nat, 0 + n = n
  | 0 => rfl
  | n + 1 => by rw [← Nat.add_assoc, t ⟦m⟹n⟧]`,
  'a missing termination argument': `
theorem t (p : Nat → Prop) (n i : Nat) (step : ∀ i, p (i + 2) → p i) (stop : ∀ i, n ≤ i → p i) : p i := by
  by_cases h : n ≤ i
  · exact stop i h
  · exact step i (t p n (i + 2) step stop)
termination_by ⟦n⟹n - i⟧`,
  'a wrong case name': `
theorem t (n : Nat) : n - n = 0 := by
  cases n with
  | ⟦base⟹zero⟧ => rfl
  | succ n => omega`,
  'a missing case': `
theorem t (n : Nat) : n - n = 0 := by
  cases n with
  | succ n => omega⟦⟹
  | zero => rfl⟧`,
  'an unclosed bracket': `
theorem t (a b : Nat) (h : a + b = 3) : b + a = 3 := by
  rw [Nat.add_comm⟦⟹]⟧ at h
  exact h

theorem u : True := trivial`,
  'a misspelt tactic': `
theorem t (a b : Nat) (h : a < b) : a ≠ b := by
  ⟦omgea⟹omega⟧`,
  'a missing by': `
theorem t (a b : Nat) (h : a < b) : a ≠ b :=⟦⟹ by⟧
  intro k
  omega`,
  'a line indented too far': `
theorem t (p q : Prop) (f : p → q) : p → q := by
  intro hp
  apply f
⟦   ⟹  ⟧exact hp`,
  'a first line indented too far': `
theorem t (p q : Prop) (f : p → q) : p → q := by
⟦   ⟹  ⟧intro hp
  apply f
  exact hp`,
  'a term whose error Lean puts on its arm': `
theorem t : ∀ {m n : Nat}, m ∣ n → m = 0 → m = n
  | 0, _, h, _ => (Nat.eq_zero_of_zero_dvd h)⟦⟹.symm⟧
  | _ + 1, _, _, h => nomatch h`,
  'Lean 3': `
theorem t (a b : Nat) : ∀ c, a + b + c = b + a + c := by
  intro c⟦,⟹⟧ -- any, really
  rw ⟦nat.add_comm a,⟹[Nat.add_comm a]⟧`,
  'begin and end': `
theorem t (a b : Nat) : a + b = b + a :=⟦
begin⟹ by⟧
  rw ⟦Nat.add_comm,
end⟹[Nat.add_comm]⟧`,
  'a deprecated lemma whose successor differs': `
theorem fresh (a b : Nat) (h : a < b) : a ≠ b := Nat.ne_of_lt h
@[deprecated fresh (since := "1")] theorem old (a b : Nat) (h : b < a) : a ≠ b := Nat.ne_of_gt h
theorem t (a b : Nat) (h : a < b) : a ≠ b := by
  exact ⟦old⟹fresh⟧ a b h`,
  'tabs, which Lean rejects': `
theorem t (a : Nat) : a < a + 2 := by
⟦\t⟹  ⟧have h : a < a + 1 := by -- a\tcomment
⟦\t\t⟹    ⟧omega
⟦\t⟹  ⟧omega`,
  'a stale name whose pattern Lean blames first': `
theorem t (p : Nat → Prop) (hp : ∃ x, p x ∧ x = x) : ∃ x, p x :=
  let ⟨x, h, _⟩ := ⟦hp₀⟹hp⟧
  ⟨x, h⟩`,
  'a rule missing from the start of a rewrite that passes': `
theorem t (f g : Nat → Nat) (p : Nat → Nat → Prop) (h : g 0 = g 1) (k : ∀ x, p x = p (f (x + g 0))) (goal : p (f (g 1 + g 0)) 2) :
    p (g 0) 2 := by
  rw [⟦⟹h, ⟧k]
  exact goal`,
  'a `using` that Lean gives to a tactic above': `
theorem t (x y : Nat) (h : 0 + x = y) (e : True) : x = y := by
  cases e
  ⟦simp⟹simpa⟧
    using h`,
  'a `generalizing` after `cases`': `
theorem t (n x : Nat) : n + x = x + n := by
  ⟦cases⟹induction⟧ n generalizing x with
  | zero => simp
  | succ n ih => omega`,
  'a step, and drops the lemma that the repair leaves unused': `
def twice (n : Nat) := n + n
theorem t (xs : List Nat) : twice (xs ++ []).reverse.length = xs.length + xs.length := by
  simp ⟦only [twice, Nat.pow_succ]⟹[twice]⟧`,
  'an argument missing before a field': `
theorem t (f : Nat → Nat) (a : Nat) (h : ∀ n, f n = n) : a = f a := (h⟦⟹ _⟧).symm`,
  'a `using` after `simp only`': `
theorem t (x y : Nat) (h : 0 + x = y) : x = y := by
  ⟦simp⟹simpa⟧ only [Nat.zero_add] using
    h`,
  'a witness that is off by one': `
theorem t (n k : Nat) (h : n = 2 * k) : ∃ m, n + 2 = 2 * m := by
  exact ⟨⟦k⟹k + 1⟧, by omega⟩`,
  'a pattern for a pair where there are alternatives': `
theorem t (p q : Prop) (h : p ∨ q) : q ∨ p := by
  rcases h with ⟦⟨a, b⟩⟹a | b⟧
  · exact Or.inr a
  · exact Or.inl b`,
  'a new constructor that goes as another does': `
inductive E | num | add (a b : E) | mul (a b : E)
def E.size : E → Nat | .num => 1 | .add a b => a.size + b.size | .mul a b => a.size + b.size
theorem t (e : E) : 0 < e.size := by
  induction e with
  | num => simp [E.size]
  | add a b iha ihb =>
    rw [E.size]
    exact Nat.add_pos_left iha _⟦⟹
  | mul a b iha ihb =>
    rw [E.size]
    exact Nat.add_pos_left iha _⟧`,
  'a proof inside a definition': `
def first (n : Nat) : Fin (n + 1) := ⟨0, Nat.⟦pos_succ⟹succ_pos⟧ n⟩`,
};

describe('repair by rule', () => {
  for (const [name, marked] of Object.entries(CASES)) {
    it(`mends ${name}`, async () => {
      const { outcome, written } = await runOn(side(marked, 1), { kind: 'repair', settings: { timeout: 1000 } });
      assert.equal(written, side(marked, 2), JSON.stringify(outcome));
    });
  }

  // Whether `exact?` or a hint to `grind` gets there first depends on the machine.
  it('finds in the library the lemma for a last step', async () => {
    const text = 'theorem t (a b : Nat) (h : a ∣ b) (k : b ∣ a) : a = b := by\n  rfl\n';
    const { written } = await runOn(text, { kind: 'repair', settings: { timeout: 1000 } });
    assert.match(written, /by\n {2}(exact Nat\.dvd_antisymm h k|grind \[Nat\.dvd_antisymm\])\n$/);
  });

  it('searches for the proof of a missing case', async () => {
    const text = `inductive E | num | mul (a b : E)
def E.size : E → Nat | .num => 1 | .mul a b => a.size * b.size
theorem t (e : E) : 0 < e.size := by
  induction e with
  | num => decide
`;
    const { outcome, written } = await runOn(text, { kind: 'repair', settings: { timeout: 1000 } });
    assert.equal(outcome.verdict, 'proved');
    assert.ok(written.startsWith(`${text}  | mul =>`), written);
  });

  it('says what changed when the result is only conditional', async () => {
    const text = 'opaque P : Prop\ntheorem wish_holds : P := sorry\ntheorem t : P := wish_hold\n';
    const { outcome } = await runOn(text, { kind: 'repair', settings: { timeout: 1000 } });
    assert.deepEqual(
      [outcome.verdict, 'summary' in outcome && outcome.summary],
      ['conditional', 'Replaced `wish_hold` with `wish_holds`.'],
    );
  });
});
