-- Click "Prove" above the hole.
theorem length_twice (xs : List α) : (xs ++ xs).length = 2 * xs.length := by
  sorry

-- Put the cursor on the error, and choose "Repair with Ratchet" from the light bulb.
theorem swap (a b : Nat) : a + b = b + a := by
  rw [Nat.add_com]
