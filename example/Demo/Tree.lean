/-! Binary trees. Each `sorry` is a hole for Lean Ratchet to fill. -/

inductive Tree (α : Type) where
  | leaf : Tree α
  | node : Tree α → α → Tree α → Tree α

namespace Tree

def size : Tree α → Nat
  | leaf => 0
  | node l _ r => l.size + 1 + r.size

def height : Tree α → Nat
  | leaf => 0
  | node l _ r => max l.height r.height + 1

def toList : Tree α → List α
  | leaf => []
  | node l x r => l.toList ++ x :: r.toList

theorem size_pos (l r : Tree α) (x : α) : 0 < (node l x r).size := sorry

theorem length_toList (t : Tree α) : t.toList.length = t.size := by
  sorry

theorem height_le_size (t : Tree α) : t.height ≤ t.size := by
  induction t with
  | leaf => sorry
  | node l x r hl hr => sorry

end Tree
