import assert from 'node:assert/strict';
import { describe, it } from 'mocha';
import { runOn } from '../support/lean';

/** In a task, `$d1` is data and `$p1` a proof. The second set of names suggests the opposite of what each is. */
const USUAL = { $d1: 'xs', $d2: 'n', $d3: 'f', $p1: 'hp', $p2: 'hq' };
const MISLEADING = { $d1: 'instrs', $d2: 'height', $d3: 'h1', $p1: 'ys', $p2: 'first_item' };

const TASKS: [string, 'hole' | 'repair', string][] = [
  [
    'an induction that generalises a number',
    'hole',
    `def total : List Nat → Nat → Nat | [], s => s | a :: r, s => total r (s + a)
theorem t ($d1 : List Nat) ($d2 : Nat) : total $d1 ($d2 + 1) = total $d1 $d2 + 1 := sorry`,
  ],
  [
    'an induction on a derivation',
    'hole',
    `inductive Fives : Nat → Prop | zero : Fives 0 | more : Fives k → Fives (k + 5)
theorem t ($d2 : Nat) ($p1 : Fives $d2) : $d2 % 5 = 0 := sorry`,
  ],
  [
    'a witness made from two facts behind a definition',
    'hole',
    `def Bounded (g : Nat → Nat) := ∃ m, ∀ x, g x ≤ m
theorem t ($d3 $d1 : Nat → Nat) ($p1 : Bounded $d3) ($p2 : Bounded $d1) : ∃ m, ∀ x, $d3 x + $d1 x ≤ m := sorry`,
  ],
  ['a split on remainders', 'hole', 'theorem t ($d2 : Int) : ¬ 7 ∣ $d2 ^ 3 + 2 := sorry'],
  [
    'a forgotten argument',
    'repair',
    `opaque P : Nat → Prop
theorem t ($d2 : Nat) ($p1 : P $d2) ($p2 : ∀ k, P k → P (k + 1)) : P ($d2 + 1) := by
  exact $p2 $d2`,
  ],
  [
    'a forgotten introduction',
    'repair',
    `theorem t : ∀ a b : Nat, a < b → a ≤ b := by
  intro $d2 $d1
  exact Nat.le_of_lt (n := $d2) (m := $d1) $p2`,
  ],
];

const named = (text: string, names: Record<string, string>): string => text.replace(/\$[dp]\d/g, (key) => names[key]!);

describe('renaming every variable changes nothing but the names in', () => {
  for (const [name, kind, task] of TASKS) {
    it(name, async () => {
      const options = { kind, settings: { timeout: 100 } };
      const [usual, misleading] = [await runOn(`${named(task, USUAL)}\n`, options), await runOn(`${named(task, MISLEADING)}\n`, options)];
      assert.match(usual.outcome.verdict, /^(proved|repaired)$/);
      assert.equal(misleading.outcome.verdict, usual.outcome.verdict);
      // A name that is made from a variable's, such as `hn` from `n`, follows it.
      const back = Object.entries(MISLEADING).reduce(
        (text, [key, each]) => text.replace(new RegExp(`(?<=\\bh?)${each}\\b`, 'g'), named(key, USUAL)),
        misleading.written,
      );
      assert.equal(back, usual.written);
    });
  }
});
