import assert from 'node:assert/strict';
import { describe, it } from 'mocha';
import { surveyHoles } from '../../src/lean/holes';
import { buffer, never } from '../support/lean';

const CHEAT = 'macro "cheat" : tactic => `(tactic| sorry)\n';

/** What is found, by name: a hole, a `sorry` that cannot be filled, or what is passed over. */
const CASES = [
  [
    'a pattern bound in a statement',
    'theorem t (g : Option (Nat × Nat)) : g.map (·.1) = do let (a, _) ← g; return a := by\n  sorry',
    'hole t',
  ],
  ['a notation with one bracket', 'notation "⟨" x "|" => x + 2\ntheorem t : ⟨1| = 3 := by\n  sorry', 'hole t'],
  [
    'a notation with `:=`',
    'notation:65 a " plus " b " := " c:66 => a + b + c\ntheorem t : 6 = 1 plus 2 := sorry := sorry',
    'hole t, data t',
  ],
  ['a brace in a string', 'def s := s!"{1}{"}"}"\ntheorem t : True := sorry', 'hole t'],
  ['a proof in a statement', "theorem t : #[1][0]'(by sorry) = 1 := rfl", 'hole t'],
  ['a proof in a string', `def s := s!"{#[1][0]'(by sorry)} sorry"`, 'hole s'],
  ["a proof in a field's default", 'structure P where\n  x : Fin 3 := ⟨1, sorry⟩', 'hole P'],
  ['a default that is a `sorry`', 'structure P where\n  h : 1 < 2 := by sorry\ndef p : P := {}', 'hidden p'],
  ['a bare `stop`', 'theorem t : True := by\n  stop', 'hole t'],
  ['steps after `stop`', 'theorem t : True := by\n  stop\n  trivial', 'hidden t'],
  ["a tactic of the project's", `${CHEAT}theorem t : True := by cheat`, 'hidden t'],
  ['such a tactic beside a hole', `${CHEAT}theorem t : True ∧ True := ⟨by cheat, sorry⟩`, 'hidden t, hole t'],
  ['such a tactic with the warning off', `${CHEAT}set_option warn.sorry false\ntheorem t : True := by cheat`, 'hidden t'],
  [
    'such a tactic in a module',
    `module\npublic section\n${CHEAT}@[expose] def d : Fin 2 := ⟨1, sorry⟩\ntheorem t : True := by cheat`,
    'hole d, hidden t',
  ],
  ['`sorryAx`', 'theorem t : True := sorryAx _ false', 'hidden t'],
  ['a value, and a proof that unfolds it', 'def f : Nat := sorry\ntheorem t : f = f := by unfold f; rfl', 'data f'],
  ['a branch that is never taken', 'theorem t : True := by first | trivial | sorry', ''],
  ['a `sorry` under `repeat`', 'theorem t : True ∧ True := by\n  constructor\n  repeat sorry', 'hole t'],
  ['a `sorry` for a proof and for its witness', 'theorem t : ∃ k, k < 2 := by\n  constructor <;> sorry', 'hole t'],
  ['a `sorry` of unknown type', 'theorem t : 1 < 2 := by apply sorry', 'hole t'],
  ['`stop` beside a hole in the statement', "theorem t : #[1][0]'(by sorry) = 1 := by\n  stop\n  simp", 'hole t, hidden t'],
  ['a use of a statement with a hole', "theorem t : #[1][0]'sorry = 1 := rfl\ntheorem u : True := by have := t; trivial", 'hole t'],
  [
    'two values that are not the same',
    'def a : Nat := sorry\ndef b : Nat := sorry\ntheorem t : a = b := by first | rfl | sorry',
    'hole t, data a, data b',
  ],
  ['a default value', 'structure P where\n  x : Nat := sorry\ndef p : P := {}', 'data P'],
  ['the warning off for one declaration', 'set_option warn.sorry false in\ntheorem t : True := by\n  stop\n  trivial', 'hidden t'],
  ['short names taken by notation', 'notation "p" => 7\nnotation "x" => 8\ndef d : Fin 2 := ⟨1, sorry⟩', 'hole d'],
  ['a red theorem', 'theorem t : 1 = 2 := rfl\ntheorem u : True := sorry', 'hole u, error t'],
  ['a hole that an error in a definition hides', 'def d : Fin 2 := by\n  rw [gone]\n  exact ⟨1, sorry⟩', 'hole d'],
];

async function found(text: string, within?: { start: number; end: number }) {
  const { targets, passedOver } = await surveyHoles(await buffer(), text, { signal: never, within });
  const names = targets.map(({ name, obstacle }) => `${obstacle ? 'hidden' : 'hole'} ${name}`);
  return [...names, ...passedOver.map(({ cause, name }) => `${cause} ${name}`)].join(', ');
}

describe("Lean's count of what is unfinished", () => {
  for (const [name, text, expected] of CASES) it(`with ${name}`, async () => assert.equal(await found(text), expected));

  it('is the same for one declaration alone', async () => {
    const text = `${CHEAT}theorem a : True := by cheat\ntheorem t : True ∧ True := ⟨by cheat, sorry⟩`;
    assert.equal(await found(text, { start: text.length, end: text.length }), 'hidden t, hole t');
  });
});
