import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, it } from 'mocha';
import { gate } from '../../src/gate/gate';
import { buffer, never, pool, scratchFile } from '../support/lean';
import { workersOn } from '../support/processes';

/** `⟦old⟹new⟧` marks each change. */
async function verdicts(marked: string, kind: 'hole' | 'repair' = 'hole', allowedAxioms: string[] = []) {
  let text = '';
  const changes = [];
  for (const [index, part] of marked.split(/⟦|⟧/).entries()) {
    const [old, fresh] = part.split('⟹');
    if (index % 2) changes.push({ kind, edit: { start: text.length, end: text.length + old!.length, text: fresh! } });
    text += old;
  }
  const all = await gate(await buffer(), text, changes, { signal: never, allowedAxioms });
  return all
    .map((each) =>
      each.verdict === 'conditional'
        ? `leans on ${each.leansOn.join(' ')}`
        : each.verdict === 'unchecked'
          ? `unchecked: ${each.reason}`
          : each.verdict,
    )
    .join(', ');
}

const WISH = '@[simp] theorem wishful (a : Nat) : a * a = a := sorry\n';
const USES_WISH = `${WISH}def f (n : Nat) : Fin (n + 1) := ⟨n * n, by simp⟩\n`;
const HIDDEN = 'macro "cheat" : tactic => `(tactic| sorry)\nset_option warn.sorry false\n';
const BESIDE = (proof: string, goal = 'a * a = a') =>
  `theorem t (a : Nat) : a = 5 ∧ ${goal} := by\n  constructor\n  · sorry\n  · ⟦sorry⟹${proof}⟧\n`;

const HOLES: [string, string, string][] = [
  ['a plain proof', 'theorem t (a : Nat) : a ≤ a + 1 := ⟦sorry⟹by omega⟧', 'proved'],
  ['a wrong proof', 'theorem t (a : Nat) : a < a := ⟦sorry⟹by omega⟧', 'failed'],
  ['an example', 'example (a : Nat) : a ≤ a + 1 := ⟦sorry⟹by omega⟧', 'proved'],
  [
    'a protected theorem with a namesake',
    'theorem t : True := trivial\nnamespace N\n' + HIDDEN + 'protected theorem t : False := by ⟦sorry⟹cheat⟧\nend N',
    'failed',
  ],
  [
    "a variable that Lean would add to a theorem's statement",
    'set_option deprecated.oldSectionVars true\nvariable (h : False)\ntheorem t : 1 = 2 := ⟦sorry⟹h.elim⟧',
    'failed',
  ],
  ['a changed statement', 'theorem t (a : Nat) : ⟦a < a := sorry⟹a = a := rfl⟧', 'failed'],
  ['a command after the proof', 'theorem t : True := ⟦sorry⟹trivial\naxiom bad : False⟧', 'failed'],
  ['the sorry itself', 'theorem t : False := by ⟦sorry⟹sorry⟧', 'failed'],
  ['a step before the sorry', 'theorem t : False := by ⟦sorry⟹skip; sorry⟧', 'failed'],
  ['a hidden sorry', `${HIDDEN}theorem t : False := by ⟦sorry⟹cheat⟧`, 'failed'],
  ['a hidden sorry in an example', `${HIDDEN}example : False := by ⟦sorry⟹cheat⟧`, 'failed'],
  ['a hidden sorry beside another hole', HIDDEN + BESIDE('cheat'), 'failed'],
  ['a hidden sorry inside an auxiliary lemma', HIDDEN + BESIDE('as_aux_lemma => cheat'), 'failed'],
  ['a search tactic left in', 'theorem t (a : Nat) : a < 5 := by ⟦sorry⟹apply?⟧', 'failed'],
  ['a hidden trust in the compiler', 'macro "fast" : tactic => `(tactic| native_decide)\ntheorem t : 10 < 20 := by ⟦sorry⟹fast⟧', 'failed'],
  ["the project's own axiom", 'axiom ours (a : Nat) : a * a = a\ntheorem t : 3 * 3 = 3 := ⟦sorry⟹ours 3⟧', 'proved'],
  ['an unproved lemma', `${WISH}theorem t (a : Nat) : a * a = a := ⟦sorry⟹by simp⟧`, 'leans on wishful'],
  [
    'an unproved lemma behind a proved one',
    `${WISH}theorem via : 3 * 3 = 3 := wishful 3\nexample : 3 * 3 = 3 := ⟦sorry⟹via⟧`,
    'leans on wishful',
  ],
  [
    'a private unproved lemma, through grind',
    `namespace N\nprivate theorem w (a : Nat) : a * a = a := sorry\n${BESIDE('have := w a; grind')}end N`,
    'leans on N.w',
  ],
  ['a true hole beside a false one', WISH + BESIDE('omega', 'a ≤ a + 1'), 'proved'],
  ['an unproved lemma beside a hole', WISH + BESIDE('simp'), 'leans on wishful'],
  [
    "a hole beside the user's own use of an unproved lemma",
    `${WISH}theorem t (a : Nat) : a * a = a ∧ a ≤ a + 1 := ⟨wishful a, ⟦sorry⟹by omega⟧⟩`,
    'proved',
  ],
  ['a fact that the user left for later', 'theorem t (a : Nat) : a < 6 := by\n  have h : a < 5 := sorry\n  ⟦sorry⟹omega⟧', 'proved'],
  ['a statement about unwritten data', 'def f : Nat := sorry\ntheorem t : f ≤ f + 1 := ⟦sorry⟹by omega⟧', 'proved'],
  [
    'an unproved lemma about unwritten data',
    'def f : Nat := sorry\ntheorem spec : f = 1 := sorry\ntheorem t : f = 1 := ⟦sorry⟹spec⟧',
    'leans on spec',
  ],
  ['a hole beside an error', 'theorem t (a : Nat) : a = 5 ∧ a ≤ a + 1 := by\n  constructor\n  · rfl\n  · ⟦sorry⟹omega⟧', 'proved'],
  ['a theorem that cites itself', 'theorem t (a : Nat) : a < 5 := ⟦sorry⟹t a⟧', 'failed'],
  [
    'a theorem that cites itself beside an error',
    'theorem t (a : Nat) : a = 5 ∧ a < 5 := by\n  constructor\n  · rfl\n  · ⟦sorry⟹exact (t a).2⟧',
    'failed',
  ],
  ['a sound recursion', 'theorem t : ∀ n : Nat, 0 + n = n\n  | 0 => rfl\n  | n + 1 => ⟦sorry⟹congrArg (· + 1) (t n)⟧', 'proved'],
  [
    'a hole that Lean never reaches',
    'theorem t (a : Nat) : a < 5 := by\n  rw [Nat.foo]\n  ⟦sorry⟹omega⟧',
    'unchecked: An error elsewhere in this declaration keeps Lean from confirming the step; mend that first.',
  ],
  ['an early stop that is not finished', 'theorem t (a : Nat) : a < 5 → a < 4 := by\n  intro h⟦⟹\n  skip⟧', 'failed'],
  [
    'a field of an instance with no name',
    'class C where\n  n : Nat\n  h : n < n + 1\ninstance : C where\n  n := sorry\n  h := ⟦sorry⟹Nat.lt_succ_self _⟧',
    'proved',
  ],
  [
    'a definition whose change breaks the text below',
    "def d : Fin 2 := ⟨1, ⟦sorry⟹by omega⟧⟩\n/-- info: 'd' depends on axioms: [sorryAx] -/\n#guard_msgs in\n#print axioms d",
    'failed',
  ],
  ['a definition that would gain an argument', 'variable (n : Nat) (h : 5 < n)\ndef z : Fin (n + 1) := ⟨3, ⟦sorry⟹by omega⟧⟩', 'failed'],
  ['a definition that keeps its arguments', 'variable (n : Nat) (h : 5 < n)\ndef z : Fin (n + 1) := ⟨0, ⟦sorry⟹Nat.succ_pos n⟧⟩', 'proved'],
  [
    'an unproved helper',
    'theorem t (a : Nat) : a < 5 := two a\nwhere\n  one (b : Nat) : b < 4 := sorry\n  two (b : Nat) : b < 5 := ⟦sorry⟹Nat.lt_succ_of_lt (one b)⟧',
    'leans on t.one',
  ],
  [
    'several at once',
    'theorem a : 1 < 0 := ⟦sorry⟹by omega⟧\ntheorem b : 1 < 0 := ⟦sorry⟹a⟧\ntheorem c : 0 < 1 := ⟦sorry⟹by omega⟧\ntheorem d : 0 < 1 := ⟦sorry⟹c⟧',
    'failed, leans on a, proved, proved',
  ],
  [
    'an open lemma named like a case tag',
    'theorem step (n : Nat) : n = 0 := sorry\ntheorem t (b : Nat) (h : 1 ≤ b) : b = 1 ∨ b = 0 := by\n  induction h with\n  | refl => exact .inl rfl\n  | step _ _ => ⟦sorry⟹exact .inr (step _)⟧',
    'leans on step',
  ],
  [
    'an open lemma named like a hypothesis',
    `theorem h : 1 = 2 := sorry\ntheorem t (h : 2 = 2) : 1 = 2 ∧ 1 = 2 := ⟨sorry, ⟦sorry⟹_root_.h⟧⟩`,
    'leans on h',
  ],
  [
    'a hypothesis named like an open lemma',
    `theorem h : 1 = 2 := sorry\ntheorem t (h : 2 = 3) : 1 = 2 ∧ 2 = 3 := ⟨sorry, ⟦sorry⟹h⟧⟩`,
    'proved',
  ],
  [
    'an open lemma whose name a binder has elsewhere in the term',
    `theorem h : 1 = 2 := sorry\ntheorem t : 1 = 2 ∧ (True → True) ∧ 1 = 2 := ⟨sorry, ⟦sorry⟹⟨fun h => h, h⟩⟧⟩`,
    'leans on h',
  ],
  [
    'an open lemma with an odd name',
    'theorem «id rfl».«a.b» : 1 = 2 := sorry\ntheorem t : 1 = 2 ∧ 1 = 2 := ⟨sorry, ⟦sorry⟹«id rfl».«a.b»⟧⟩',
    'leans on «id rfl».«a.b»',
  ],
  [
    'an open lemma inside a new `let rec`',
    `${WISH}theorem t : 2 * 2 = 2 := by\n  ⟦sorry⟹let rec aux : 2 * 2 = 2 := wishful 2\n  exact aux⟧`,
    'leans on wishful',
  ],
  ['a sound `let rec` beside a hole', BESIDE('let rec aux : a ≤ a + 1 := Nat.le_succ a\n    exact aux', 'a ≤ a + 1'), 'proved'],
  [
    'an open lemma in a helper that nothing uses',
    `${WISH}theorem t : True := trivial\nwhere aux : 2 * 2 = 2 := ⟦sorry⟹wishful 2⟧`,
    'leans on wishful',
  ],
  ['an open sibling', 'mutual\ntheorem a : 1 = 2 := ⟦sorry⟹b⟧\ntheorem b : 1 = 2 := sorry\nend', 'leans on b'],
  [
    'a sound recursion beside a hole',
    'theorem t : ∀ n : Nat, 0 + n = n\n  | 0 => sorry\n  | n + 1 => ⟦sorry⟹congrArg (· + 1) (t n)⟧',
    'proved',
  ],
  [
    'a circle that an open termination proof lets through',
    'theorem t (n : Nat) : n < 5 := ⟦sorry⟹Nat.lt_of_succ_lt (t (n + 1))⟧\ntermination_by n\ndecreasing_by sorry',
    'failed',
  ],
  [
    'a circle that an open lemma lets through',
    'theorem gap : False := sorry\ntheorem t (n : Nat) : n < 5 := ⟦sorry⟹Nat.lt_of_succ_lt (t (n + 1))⟧\ntermination_by n\ndecreasing_by exact gap.elim',
    'leans on gap',
  ],
  ['a lemma that the kernel rejects', 'theorem bad : 1 = 2 := by decide +kernel\ntheorem t : 1 = 2 := ⟦sorry⟹bad⟧', 'leans on bad'],
  [
    'an open lemma that a definition in the goal uses',
    `${USES_WISH}theorem t (n : Nat) (h : (f 1).1 = 1) : n * n = n := ⟦sorry⟹by simp⟧`,
    'leans on wishful',
  ],
  ['a goal about a definition that uses an open lemma', `${USES_WISH}theorem t : (f 1).1 ≤ (f 1).1 + 1 := ⟦sorry⟹by omega⟧`, 'proved'],
  [
    'a step that works only if two holes are the same',
    "theorem gap : False := sorry\ndef d : (a b : Nat) ×' a = b := ⟨sorry, sorry, ⟦sorry⟹by first | rfl | exact gap.elim⟧⟩",
    'leans on gap',
  ],
  ['a hole for data', 'def d : Nat := ⟦sorry⟹0⟧', 'failed'],
  ['a hole for data in a statement', 'theorem t : 1 = ⟦sorry⟹1⟧ := by decide', 'failed'],
  [
    'a hole for data in the `do` block of a statement',
    'theorem t : 0 ≤ Id.run do\n    let mut s := 0\n    s := ⟦sorry⟹1⟧\n    return s := Nat.zero_le _',
    'failed',
  ],
  ['a hole for a proof in a statement', "theorem t : #[1][0]'(by ⟦sorry⟹decide⟧) = 1 := rfl", 'proved'],
  ['a hole for a proof in a string', `def s := s!"{#[1][0]'(by ⟦sorry⟹decide⟧)}"`, 'proved'],
  ['a proof that would choose a value', 'def d : { k : Nat // 3 = k } := by\n  constructor\n  ⟦sorry⟹rfl⟧\n  all_goals exact 0', 'failed'],
  ['a bare `stop`', 'theorem t : True ∧ True := by\n  constructor\n  ⟦stop⟹all_goals trivial⟧', 'proved'],
  [
    'a theorem whose axioms are guarded below',
    "theorem t : True := ⟦sorry⟹trivial⟧\n/-- info: 't' depends on axioms: [sorryAx] -/\n#guard_msgs in\n#print axioms t",
    'failed',
  ],
  [
    'a theorem above a guard that it does not touch',
    'theorem t : True := ⟦sorry⟹trivial⟧\n/-- info: 2 -/\n#guard_msgs in\n#eval 1 + 1',
    'proved',
  ],
  ['a module', 'module\npublic section\nprivate theorem w : 1 < 0 := sorry\ntheorem t : 1 < 0 ∧ 1 < 0 := ⟨sorry, ⟦sorry⟹w⟧⟩', 'leans on w'],
];

const REPAIRS: [string, string, string][] = [
  ['a whole repair', 'theorem t (a : Nat) : a ≤ a + 1 := by\n  ⟦rfl⟹omega⟧', 'proved'],
  ['one of two errors', 'theorem t (a : Nat) : a ≤ a + 1 ∧ a < a + 1 := by\n  constructor\n  · ⟦rfl⟹omega⟧\n  · rfl', 'failed'],
  ["a repair beside the user's hole", 'theorem t (a : Nat) : a ≤ a + 1 ∧ a = 5 := by\n  constructor\n  · ⟦rfl⟹omega⟧\n  · sorry', 'proved'],
  [
    "a hidden sorry beside the user's hole",
    `${HIDDEN}theorem t (a : Nat) : a < a ∧ a = 5 := by\n  constructor\n  · ⟦rfl⟹cheat⟧\n  · sorry`,
    'failed',
  ],
  [
    "an open lemma with the theorem's last name",
    'theorem A.comm (a b : Nat) : a - b = b - a := sorry\ntheorem B.comm (a b : Nat) : a - b = b - a := by\n  ⟦rfl⟹exact A.comm a b⟧',
    'leans on A.comm',
  ],
  [
    'an open lemma with the name of a binder',
    'theorem A.h : 1 = 2 := sorry\ntheorem t (h : True) : 1 = 2 := by\n  ⟦exact h⟹exact A.h⟧',
    'leans on A.h',
  ],
  [
    'an open lemma that a removed step had hidden',
    'theorem h : 1 = 2 := sorry\ntheorem t : 1 = 2 := by\n  ⟦have h : 1 = 2 := rfl⟹skip⟧\n  exact h',
    'leans on h',
  ],
  [
    'an open lemma that the user names past the error',
    `${WISH}theorem t (a : Nat) : True → a * a = a := by\n  ⟦rfl⟹intro _⟧\n  exact wishful a`,
    'proved',
  ],
  ["a function's body", 'def f (n : Nat) : Nat := ⟦f (n + 1)⟹by assumption⟧', 'failed'],
  ["a subtype's value", 'def d (n : Nat) : { k // k < n + 1 } := ⟨⟦n + 5⟹n⟧, by omega⟩', 'failed'],
  ["a subtype's proof", 'def d (n : Nat) : { k // k < n + 1 } := ⟨n, ⟦rfl⟹by omega⟧⟩', 'proved'],
  ['two proofs with a value between them', 'def d : List (Fin 3) := [⟨1, by ⟦rfl⟩, ⟨2, by rfl⟹decide⟩, ⟨2, by decide⟧⟩]', 'proved'],
  ['a value dropped between two proofs', 'def d : List (Fin 3) := [⟨1, by ⟦rfl⟩, ⟨2, by rfl⟹decide⟧⟩]', 'failed'],
  ['a pattern', 'def d : Nat → Fin 2\n  | ⟦0 => ⟨1, by rfl⟹1 => ⟨1, by decide⟧⟩\n  | _ => 0', 'failed'],
  ["an instance's value", 'instance : Inhabited (Fin 2) := ⟦⟨⟨5, by decide⟩⟩⟹⟨0⟩⟧', 'failed'],
  ['an example that is a value', 'example : Nat := ⟦"one"⟹1⟧', 'failed'],
  ['the last steps of a value built by tactics', 'def d : Fin 2 := by\n  refine ⟨1, ?_⟩\n  ⟦rfl⟹decide⟧', 'proved'],
  ['a termination clause', 'def f (n : Nat) : Nat := if n < 9 then f (n + 1) else 0\ntermination_by ⟦n⟹9 - n⟧', 'proved'],
  ["a helper's statement", 'theorem t : True := trivial\nwhere aux : ⟦1 = 2⟹1 = 1⟧ := rfl', 'failed'],
  ["a helper's proof", 'theorem t : True := trivial\nwhere aux : 1 < 2 := ⟦rfl⟹by decide⟧', 'proved'],
  [
    'a `do` block in the statement',
    'theorem t (a : Nat) : a = Id.run do\n    let mut s := 0\n    s := ⟦1⟹a⟧\n    return s := by\n  rfl',
    'failed',
  ],
  [
    'a notation with `:=` in the statement',
    'notation:65 a " plus " b " := " c:66 => a + b + c\ntheorem t : 6 = 1 plus 2 := ⟦4⟹3⟧ := rfl',
    'failed',
  ],
  [
    'the proof after a notation with `:=`',
    'notation:65 a " plus " b " := " c:66 => a + b + c\ntheorem t : 5 < 1 plus 2 := 3 := ⟦rfl⟹by decide⟧',
    'proved',
  ],
  [
    "a goal handed to the user's `sorry`",
    'theorem t (a : Nat) : a ≤ a ∧ a = 5 := by\n  constructor⟦\n  exact gone⟹⟧\n  all_goals sorry',
    'failed',
  ],
  [
    'a private helper in a file that has no macros',
    'module\nprelude\nimport Init.Core\ntheorem t : True := aux\nwhere aux : True := ⟦rfl⟹True.intro⟧',
    'proved',
  ],
  ['a new sorry', 'theorem t (a : Nat) : a < a := by\n  ⟦rfl⟹sorry⟧', 'failed'],
  ['an unproved lemma that the user had named', `${WISH}theorem t (a : Nat) : a = a * a := by\n  rw [wishful]⟦\n  rfl⟹⟧`, 'proved'],
  ['an unproved lemma that is new', `${WISH}theorem t (a : Nat) : a * a = a := by\n  ⟦rfl⟹simp⟧`, 'leans on wishful'],
];

describe('the gate', () => {
  it('gives up on a proof that the kernel cannot finish, and ends the process that is stuck on it', async () => {
    const text =
      'def h : Nat → Nat → Nat\n  | 0, x => x\n  | n + 1, x => h n (2 * x) + h n (2 * x + 1)\n@[irreducible] def big := h 40 0\ntheorem t : big + 1 = Nat.succ big := sorry';
    const edit = { start: text.length - 5, end: text.length, text: 'Eq.refl (big + 1)' };
    const file = await pool.open(scratchFile(text));
    const [verdict] = await gate(file, text, [{ kind: 'hole', edit }], { signal: never, limitMs: 1000 });
    assert.equal(verdict!.verdict, 'unchecked');
    while (workersOn(file.path).length > 0) await sleep(50);
  });

  it('allows for the time that the text between several changes takes', async () => {
    const text = 'theorem a : True := sorry\ntheorem slow : True := by\n  sleep 1500\n  trivial\ntheorem b : True := sorry';
    const file = await pool.open(scratchFile(text));
    await file.messages(text, { signal: never });
    const changes = [text.indexOf('sorry'), text.lastIndexOf('sorry')].map(
      (start) => ({ kind: 'hole', edit: { start, end: start + 5, text: 'trivial' } }) as const,
    );
    assert.deepEqual(await gate(file, text, changes, { signal: never, limitMs: 500 }), [{ verdict: 'proved' }, { verdict: 'proved' }]);
  });

  for (const [name, marked, expected] of HOLES) it(`on ${name}`, async () => assert.equal(await verdicts(marked), expected));
  for (const [name, marked, expected] of REPAIRS)
    it(`on a repair: ${name}`, async () => assert.equal(await verdicts(marked, 'repair'), expected));
});
