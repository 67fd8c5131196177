/-! Model-written exercises in program verification, for the figure in docs/benchmarks.md. No prover is tuned on them. -/
namespace Exercises

inductive Rose (α : Type) | tip (a : α) | fork (l r : Rose α)
def Rose.map (f : α → β) : Rose α → Rose β | tip a => tip (f a) | fork l r => fork (l.map f) (r.map f)
def Rose.tips : Rose α → List α | tip a => [a] | fork l r => l.tips ++ r.tips
def Rose.forks : Rose α → Nat | tip _ => 0 | fork l r => l.forks + r.forks + 1
def Rose.fold (f : β → α → β) : Rose α → β → β | tip a, s => f s a | fork l r, s => r.fold f (l.fold f s)
theorem map_map (t : Rose α) (f : α → β) (g : β → γ) : (t.map f).map g = t.map (g ∘ f) := sorry
theorem length_tips (t : Rose α) : t.tips.length = t.forks + 1 := sorry
theorem fold_eq (t : Rose α) (f : β → α → β) (s : β) : t.fold f s = t.tips.foldl f s := sorry
theorem tips_ne_nil (t : Rose α) : t.tips ≠ [] := sorry

def dedup : List Nat → List Nat | [] => [] | x :: l => if x ∈ l then dedup l else x :: dedup l
def halve : List α → List α × List α | [] => ([], []) | x :: l => (x :: (halve l).2, (halve l).1)
def upTo : Nat → List Nat → List Nat | 0, done => done | n + 1, done => upTo n (n :: done)
def count (x : Nat) : List Nat → Nat → Nat | [], n => n | y :: l, n => count x l (if x = y then n + 1 else n)
def nth : List α → Nat → Option α | [], _ => none | x :: _, 0 => some x | _ :: l, n + 1 => nth l n
def put : List α → Nat → α → List α | [], _, _ => [] | _ :: l, 0, a => a :: l | x :: l, n + 1, a => x :: put l n a
theorem mem_dedup : x ∈ dedup l ↔ x ∈ l := sorry
theorem nodup_dedup : (dedup l).Nodup := sorry
theorem halve_perm (l : List α) : ((halve l).1 ++ (halve l).2).Perm l := sorry
theorem upTo_nil : upTo n [] = List.range n := sorry
theorem count_zero : count x l 0 = l.count x := sorry
theorem nth_put (l : List α) (h : i ≠ j) : nth (put l i a) j = nth l j := sorry

def power (b : Nat) : Nat → Nat | 0 => 1 | n + 1 => if (n + 1) % 2 = 0 then power (b * b) ((n + 1) / 2) else b * power b n
def divide (a b : Nat) : Nat × Nat := if 0 < b ∧ b ≤ a then ((divide (a - b) b).1 + 1, (divide (a - b) b).2) else (0, a)
def ack : Nat → Nat → Nat | 0, n => n + 1 | m + 1, 0 => ack m 1 | m + 1, n + 1 => ack m (ack (m + 1) n)
def cubes : Nat → Nat | 0 => 0 | n + 1 => cubes n + (n + 1) ^ 3
theorem power_eq : power b n = b ^ n := sorry
theorem divide_spec : (divide a b).1 * b + (divide a b).2 = a := sorry
theorem lt_ack : n < ack m n := sorry
theorem cubes_eq : 4 * cubes n = (n * (n + 1)) ^ 2 := sorry
theorem five_dvd (n : Nat) : 5 ∣ n ^ 5 + 4 * n := sorry

inductive Form | atom (i : Nat) | not (p : Form) | and (p q : Form) | or (p q : Form)
def Form.holds (v : Nat → Bool) : Form → Bool
  | atom i => v i | not p => !p.holds v | and p q => p.holds v && q.holds v | or p q => p.holds v || q.holds v
def Form.normal : Bool → Form → Form
  | s, atom i => if s then atom i else not (atom i)
  | s, not p => p.normal !s
  | s, and p q => if s then and (p.normal s) (q.normal s) else or (p.normal s) (q.normal s)
  | s, or p q => if s then or (p.normal s) (q.normal s) else and (p.normal s) (q.normal s)
def Form.atoms : Form → List Nat | atom i => [i] | not p => p.atoms | and p q | or p q => p.atoms ++ q.atoms
theorem holds_normal (p : Form) : (p.normal s).holds v = (p.holds v == s) := sorry
theorem holds_congr (p : Form) (h : ∀ i ∈ p.atoms, v i = w i) : p.holds v = p.holds w := sorry

inductive Cmd | skip | set (f : Nat → Nat) | seq (c d : Cmd) | loop (b : Nat → Bool) (c : Cmd)
inductive Runs : Cmd → Nat → Nat → Prop
  | skip : Runs .skip s s
  | set : Runs (.set f) s (f s)
  | seq : Runs c s t → Runs d t u → Runs (.seq c d) s u
  | stop : b s = false → Runs (.loop b c) s s
  | again : b s = true → Runs c s t → Runs (.loop b c) t u → Runs (.loop b c) s u
def Triple (P : Nat → Prop) (c : Cmd) (Q : Nat → Prop) := ∀ s t, Runs c s t → P s → Q t
theorem runs_unique (h : Runs c s t) (g : Runs c s u) : t = u := sorry
theorem seq_assoc : Runs (.seq (.seq c d) e) s t ↔ Runs (.seq c (.seq d e)) s t := sorry
theorem triple_seq (h : Triple P c Q) (g : Triple Q d R) : Triple P (.seq c d) R := sorry
theorem loop_ends (h : Runs (.loop b c) s t) : b t = false := sorry

inductive Within : List α → List α → Prop
  | nil : Within [] l
  | keep : Within k l → Within (a :: k) (a :: l)
  | drop : Within k l → Within k (a :: l)
theorem Within.refl (l : List α) : Within l l := sorry
theorem Within.length (h : Within k l) : k.length ≤ l.length := sorry
theorem Within.filter (l : List α) (p : α → Bool) : Within (l.filter p) l := sorry
theorem Within.trans (h : Within k l) (g : Within l m) : Within k m := sorry

inductive Balanced : List Bool → Prop
  | nil : Balanced []
  | nest : Balanced l → Balanced (true :: l ++ [false])
  | join : Balanced l → Balanced m → Balanced (l ++ m)
theorem Balanced.count (h : Balanced l) : l.count true = l.count false := sorry

structure Lock where
  readers : Nat
  writing : Bool
inductive Reaches : Lock → Prop
  | start : Reaches ⟨0, false⟩
  | read : Reaches ⟨n, false⟩ → Reaches ⟨n + 1, false⟩
  | leave : Reaches ⟨n + 1, w⟩ → Reaches ⟨n, w⟩
  | write : Reaches ⟨0, false⟩ → Reaches ⟨0, true⟩
  | finish : Reaches ⟨n, true⟩ → Reaches ⟨n, false⟩
theorem exclusive (h : Reaches s) : s.writing → s.readers = 0 := sorry
theorem many_readers : Reaches ⟨n, false⟩ := sorry

def Disjoint (p q : α → Prop) := ∀ a, p a → ¬ q a
def Eventually (p : Nat → Prop) := ∃ n, ∀ m ≥ n, p m
theorem Disjoint.symm (h : Disjoint p q) : Disjoint q p := sorry
theorem Eventually.and (h : Eventually p) (g : Eventually q) : Eventually fun n => p n ∧ q n := sorry

end Exercises
