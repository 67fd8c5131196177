import Demo.Tree

namespace Tree

def mirror : Tree α → Tree α
  | leaf => leaf
  | node l x r => node r.mirror x l.mirror

theorem mirror_mirror (t : Tree α) : t.mirror.mirror = t := by
  sorry

theorem toList_mirror (t : Tree α) : t.mirror.toList = t.toList.reverse := by
  sorry

theorem height_le_length (t : Tree α) : t.height ≤ t.toList.length := by
  rw [length_toList]
  sorry

end Tree
