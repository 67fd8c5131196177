theorem easy (a b : Nat) (h : a < b) : a ≠ b := sorry
theorem wrong (a : Nat) : a < a := sorry
