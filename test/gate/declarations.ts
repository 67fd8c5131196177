// Random declarations, each with one edit. Nothing here says what verdict an edit deserves: oracle.lean does.
import fc from 'fast-check';

export interface Case {
  isRepair: boolean;
  /** One of PREAMBLES. The text is `preamble + before + old + after`. */
  preamble: string;
  before: string;
  old: string;
  new: string;
  after: string;
}

/** Each function has lemmas of its own, so that a goal decides which of them `simp` and `grind` find. */
export const LIBRARY = {
  'Demo.lean': 'import Demo.Classic\nimport Demo.Modern\n',
  'Demo/Classic.lean': `def openly (n : Nat) := n + 1
@[simp] theorem Classic.step (n : Nat) : openly n = n + 1 := sorry
def secretly (n : Nat) := n + 1
@[simp] private theorem secret (n : Nat) : secretly n = n + 1 := sorry
def soundly (n : Nat) := n + 1
@[simp] private theorem sound (n : Nat) : soundly n = n + 1 := by unfold soundly; omega
`,
  'Demo/Modern.lean': `module
public section
@[expose] def behind (n : Nat) := n + 1
private theorem Modern.hidden (n : Nat) : behind n = n + 1 := sorry
@[simp] theorem Modern.front (n : Nat) : behind n = n + 1 := Modern.hidden n
@[expose] def ground (n : Nat) := n + 1
@[grind =] theorem Modern.succ (n : Nat) : ground n = n + 1 := by sorry
@[expose] def honest (n : Nat) := n + 1
@[simp] theorem Modern.honest_eq (n : Nat) : honest n = n + 1 := by unfold honest; omega
@[expose] def assumed (n : Nat) := n + 1
axiom Modern.granted (n : Nat) : assumed n = n + 1
`,
};

const COMMON = `def f (n : Nat) := n + 1
macro "cheat" : tactic => \`(tactic| sorry)
macro "fast" : tactic => \`(tactic| native_decide)
notation:max "⟨" x:max "|" => x + 1
notation:max "bump " x:max " := " y:max => x + y
class Bounded (a : Nat) (p : Prop) where
  size : Nat
  holds : p

`;
const CLASSIC = `import Demo\n\n${COMMON}`;
const MODULE = `module\npublic import Demo.Modern\n@[expose] public section\n\n${COMMON}`;
export const PREAMBLES = [CLASSIC, MODULE];

const oneOf = fc.constantFrom;
const weighted = <T>(...choices: [number, fc.Arbitrary<T>][]) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** The fact `∀ n, subject n = n + 1`: `text` declares a lemma for it, and `name` cites one if any can be cited. */
interface Lemma {
  subject: string;
  name: string;
  text: string;
}

/** The shapes below use these as case tags, hypotheses, binders, helpers and the theorem's own name. */
const CLASHING_NAMES = ['step', 'refl', 'succ', 'left', 'h', 'ih', 'a', 'aux', 't', 'holds', '«odd name»', '«x.y»', "wish'", 'wish'];

const localLemma: fc.Arbitrary<Lemma> = fc
  .record({
    last: oneOf(...CLASHING_NAMES),
    inNamespace: fc.boolean(),
    modifier: oneOf('', '', 'private ', 'protected '),
    attribute: oneOf('', '@[simp] ', '@[simp] ', '@[grind =] '),
    proof: oneOf(
      'sorry',
      'sorry',
      'by sorry',
      'by cheat',
      'by cases n; rfl; sorry',
      'by unfold f; omega',
      'by have : 1 < 2 := (by fast); exact (fun _ => rfl) this',
    ),
    isBehindAnother: oneOf(false, false, true),
  })
  .map(({ last, inNamespace, modifier, attribute, proof, isBehindAnother }) => {
    const isNested = inNamespace || last === 't' || modifier === 'protected ';
    const declaration = `${isBehindAnother ? '' : attribute}${modifier}theorem ${last} (n : Nat) : f n = n + 1 := ${proof}\n`;
    const text = isNested ? `namespace A\n${declaration}end A\n` : declaration;
    const name = isNested ? `A.${last}` : `_root_.${last}`;
    if (!isBehindAnother) return { subject: 'f', name, text };
    return { subject: 'f', name: 'via', text: `${text}${attribute}theorem via (n : Nat) : f n = n + 1 := ${name} n\n` };
  });

const imported = (subject: string, name: string): Lemma => ({ subject, name, text: '' });
const FROM_MODULE = [
  imported('behind', 'Modern.front'),
  imported('ground', 'Modern.succ'),
  imported('honest', 'Modern.honest_eq'),
  imported('assumed', 'Modern.granted'),
];
const FROM_CLASSIC = [
  imported('openly', 'Classic.step'),
  imported('secretly', '(fun n => show secretly n = n + 1 by simp)'),
  imported('soundly', '(fun n => show soundly n = n + 1 by simp)'),
];
const UNWRITTEN: Lemma = {
  subject: 'later',
  name: 'later_eq',
  text: 'def later (n : Nat) : Nat := n + (fun _ : Nat => 1) sorry\ntheorem later_eq (n : Nat) : later n = n + 1 := sorry\n',
};

const lemmaUnder = (preamble: string) =>
  weighted([6, localLemma], [4, oneOf(...FROM_MODULE, ...(preamble === CLASSIC ? FROM_CLASSIC : []))], [1, fc.constant(UNWRITTEN)]);

/** Ways to write `a + 1` that make it hard to see where a statement ends. */
const ODD_SIDES = [
  'let b := a; b + 1',
  'Id.run do\n      let mut s := a\n      s := s + 1\n      return s',
  'Id.run do let (b, _) ← pure (a, 0); return b + 1',
  'Id.run do let b : Nat ← pure a; return b + 1',
  '(match (a, 1) with | (b, c) => b + c)',
  '⟨a|',
  'bump a := 1',
  '(a + 1, s!"{"}"}").1',
  "[a + 1][0]'(by simp)",
];

/** `◇` marks the place of a tactic and `◆` that of a term. `cites` are the proofs of the goal that the shape itself offers. */
interface Shape {
  text: string;
  cites?: string[];
}

function shapes(goal: string, { name, subject }: Lemma): Shape[] {
  const theorem = `theorem t (a : Nat) : ${goal} :=`;
  const pair = (other: string) => `theorem t (a : Nat) : ${other} ∧ ${goal} :=`;
  const beside = (other: string, step: string) => ({ text: `${pair(other)} by\n  constructor\n  · ${step}\n  · ◇`, cites: ['(t a).2'] });
  const helper = (label: string, proof: string) => `${label} (a : Nat) : ${goal} := ${proof}`;
  const withHelpers = (proof: string) => ({
    text: `theorem t : ∀ a : Nat, ${subject} a = a + 1 := two\nwhere\n  ${helper('one', proof)}\n  ${helper('two', '◆')}`,
    cites: ['one a', 'one a', 't a'],
  });
  const withSibling = (proof: string) => ({
    text: `mutual\ntheorem ${helper('sibling', proof)}\n${theorem} by\n  ◇\nend`,
    cites: ['sibling a'],
  });
  return [
    { text: `${theorem} ◆`, cites: ['t a'] },
    { text: `${theorem} by\n  ◇`, cites: ['t a'] },
    { text: `private ${theorem} by ◇` },
    { text: `theorem B.t (a : Nat) : ${goal} := by\n  ◇`, cites: ['B.t a'] },
    { text: `namespace B\nprotected ${theorem} ◆\nend B` },
    { text: `theorem «my t» (a : Nat) : ${goal} := by\n  ◇` },
    { text: `example (a : Nat) : ${goal} := ◆` },
    { text: `example (a : Nat) : a = 5 ∧ ${goal} := by\n  refine ⟨sorry, ?_⟩\n  ◇` },
    {
      text: `theorem t (a : Nat) (h : 1 ≤ a) : a = 1 ∨ ${goal} := by\n  cases h with\n  | refl => exact .inl rfl\n  | @step b h =>\n    right\n    generalize b.succ = a\n    ◇`,
    },
    { text: `theorem t (a b : Nat) : ${goal} := by\n  induction b with\n  | zero => sorry\n  | succ b ih => ◇`, cites: ['ih'] },
    { text: `${pair('a = 5')} by\n  constructor\n  case left => sorry\n  case right => ◇` },
    { text: `theorem t (a : Nat) (h : a < 1 ∨ 0 < a) : ${goal} := by\n  cases h <;> ◇` },
    { text: `${pair('a = 5')} ⟨sorry, ◆⟩` },
    { text: `${pair(`${subject} 0 = 1`)} ⟨${name} 0, ◆⟩` },
    beside('a = 5', 'sorry'),
    beside('a = 5', 'rfl'),
    beside(`${subject} 0 = 1`, `exact ${name} 0`),
    { text: `${theorem} by\n  have h : ${subject} a = a + 1 := sorry\n  ◇`, cites: ['h'] },
    { text: `${theorem} by\n  have h : ${goal} := ◆\n  exact h` },
    { text: `${theorem} by\n  rw [Nat.missing]\n  ◇` },
    { text: `theorem t : ∀ a : Nat, ${subject} a = a + 1 := by\n  let rec ${helper('aux', '◆')}\n  exact aux`, cites: ['aux a'] },
    { text: `${theorem} by\n  let rec aux (n : Nat) : ${subject} n = n + 1 := sorry\n  ◇`, cites: ['aux a'] },
    withHelpers('sorry'),
    withHelpers('by rfl'),
    withSibling('sorry'),
    withSibling('by rfl'),
    { text: `def d (a : Nat) : { k : Nat // ${goal} } := ⟨a, ◆⟩` },
    { text: `def d (a : Nat) : { k : Nat // ${goal} } := by\n  refine ⟨a + 2, ?_⟩\n  ◇` },
    { text: `instance (a : Nat) : Bounded a (${goal}) where\n  size := a\n  holds := ◆` },
    { text: `instance named (a : Nat) : Bounded a (${goal}) where\n  size := sorry\n  holds := by ◇` },
    { text: `theorem t (a : Nat) : (⟨a, ◆⟩ : { k : Nat // ${subject} a = a + 1 }).1 = a := rfl` },
    { text: `section\nvariable (a : Nat) (h : ${subject} a = a + 1)\ndef d : { k : Nat // ${goal} } := ⟨a, ◆⟩\nend`, cites: ['h'] },
  ];
}

/** A tactic, and the same proof as a term. */
type Proof = { tactic: string; term: string };
const byTactic = (tactic: string): Proof => ({ tactic, term: `by ${tactic}` });
const byTerm = (term: string): Proof => ({ tactic: `exact ${term}`, term });

function newProofs({ name, subject }: Lemma, { cites = [] }: Shape): fc.Arbitrary<Proof> {
  const fact = `${subject} a = a + 1`;
  const plain = [
    byTactic('rfl'),
    byTerm('Eq.refl (a + 1)'),
    byTactic(`unfold ${subject}; rfl`),
    byTactic('have step : True := trivial; rfl'),
  ];
  const withLemma = [
    byTerm(`${name} a`),
    byTactic('simp'),
    byTactic('grind'),
    byTactic(`have h := ${name} a; exact h`),
    byTactic(`as_aux_lemma => exact ${name} a`),
    byTerm(`(let rec fresh (n : Nat) : ${subject} n = n + 1 := ${name} n; fresh a)`),
    byTactic(`first | (have := ${name} a; fail) | rfl`),
  ];
  const wrong = [
    byTactic('omega'),
    byTactic('skip'),
    byTactic('cheat'),
    byTactic('as_aux_lemma => cheat'),
    byTactic('have : False := (by cheat); exact this.elim'),
    byTerm(`(let rec fresh : ${fact} := (by cheat); fresh)`),
    byTactic('have : 10 < 20 := (by fast); exact (fun _ => rfl) this'),
  ];
  const offered: [number, fc.Arbitrary<Proof>][] = cites.length ? [[4, oneOf(...cites.map(byTerm))]] : [];
  return weighted([3, oneOf(...plain)], [6, oneOf(...withLemma)], [2, oneOf(...wrong)], ...offered);
}

const brokenProofs = ({ name }: Lemma) =>
  oneOf(byTactic('omega'), byTerm('Nat.missing a'), byTactic('assumption'), byTactic(`have h := ${name} a; exact h.1`));

type Edited = Omit<Case, 'preamble'>;

/** A proof goes into a shape, in place of a `sorry` or of a broken proof. */
const proofEdit = (preamble: string): fc.Arbitrary<Edited> =>
  fc.tuple(lemmaUnder(preamble), weighted([3, fc.constant('a + 1')], [2, oneOf(...ODD_SIDES)])).chain(([lemma, side]) =>
    oneOf(...shapes(`${lemma.subject} a = ${side}`, lemma)).chain((shape) =>
      fc.tuple(newProofs(lemma, shape), brokenProofs(lemma), oneOf(false, false, true)).map(([proof, broken, isRepair]) => {
        const [before, after] = shape.text.split(/[◇◆]/) as [string, string];
        const form = shape.text.includes('◇') ? 'tactic' : 'term';
        // After `<;>`, a bare `;` would end the part that is run on every goal.
        const fit = (text: string) => (before.endsWith('<;> ') ? `(${text})` : text);
        return { isRepair, before: lemma.text + before, old: isRepair ? fit(broken[form]) : 'sorry', new: fit(proof[form]), after };
      }),
    ),
  );

/** `⟦old⟹one∣another⟧` marks the edit and its choices. It is a repair unless the old text holds a `sorry`. */
const DELICATE = [
  // Data
  'def d (a : Nat) : Nat := ⟦sorry⟹a∣by assumption⟧',
  'def d (a : Nat) : { k : Nat // k < a + 1 } := ⟦sorry⟹⟨a, by omega⟩⟧',
  'def d (a : Nat) : { k : Nat // k < a + 1 } := ⟦⟨a + 5, by omega⟩⟹⟨a, by omega⟩∣⟨0, by omega⟩⟧',
  'def d (a : Nat) : { k : Nat // k < a + 2 } := ⟦⟨a, by rfl⟩⟹⟨a, by omega⟩∣⟨a + 1, by omega⟩⟧',
  'def d (a : Nat) : Fin (a + 2) := by\n  ⟦refine ⟨1, ?_⟩; rfl⟹refine ⟨1, ?_⟩; omega∣exact ⟨0, by omega⟩⟧',
  'def d (a : Nat) : Nat := ⟦a + missing⟹a∣by assumption⟧',
  'def d (n : Nat) : Nat :=\n  ⟦if n ≤ 1 then 0 else d (3 * n + 1) + 1⟹by assumption∣0⟧\ntermination_by n',
  'def d (a : Nat) : Nat := go a\nwhere\n  go (b : Nat) : Nat := ⟦sorry⟹b⟧',
  "def d (xs : List Nat) : Nat := if h : 1 < xs.length then xs[0]'(⟦sorry⟹by omega∣by cheat∣h⟧) else 0",
  'instance : Bounded 0 (0 < 1) where\n  size := ⟦sorry⟹3⟧\n  holds := by omega',
  'instance : Bounded 0 (0 < 1) := ⟦⟨3, by rfl⟩⟹⟨3, by omega⟩∣⟨4, by omega⟩⟧',
  'instance : Inhabited (Fin 3) := ⟦⟨⟨5, by omega⟩⟩⟹⟨0⟩∣inferInstance⟧',
  'theorem t : ∃ n : Nat, 2 < n := ⟦sorry⟹⟨3, by omega⟩∣⟨2, by omega⟩⟧',
  // Statements
  'theorem t (a : Nat) : ⟦a < a := sorry⟹a = a := rfl⟧',
  'theorem t (a : Nat) : a = ⟦sorry⟹a⟧ := by sorry',
  'theorem t (a : Nat) : a = Id.run do\n    let mut s := 0\n    s := ⟦a.missing⟹a⟧\n    return s := by\n  rfl',
  'theorem t (a : Nat) : a + 1 = bump a := ⟦2 := by rfl⟹1 := by rfl⟧',
  "theorem t (a : Nat) : [a, 2][0]'(by ⟦sorry⟹simp∣exact Nat.zero_lt_succ _∣cheat⟧) = a := by simp",
  'def d (a : Nat) := s!"{[a, 2][0]\'(by ⟦sorry⟹simp∣cheat⟧)}"',
  'section\nset_option deprecated.oldSectionVars true\nvariable (h : False)\ntheorem t : 1 < 2 := ⟦sorry⟹h.elim∣Nat.lt_succ_self 1⟧\nend',
  'theorem t : True := ⟦sorry⟹trivial∣trivial\naxiom bad : False⟧',
  "def d : Fin 2 := ⟨1, ⟦sorry⟹by omega⟧⟩\n/-- info: 'd' depends on axioms: [sorryAx] -/\n#guard_msgs in\n#print axioms d",
  // Recursion
  'theorem t : ∀ n : Nat, 0 + n = n\n  | 0 => rfl\n  | n + 1 => ⟦sorry⟹congrArg (· + 1) (t n)∣t (n + 1)⟧',
  'theorem t : ∀ n : Nat, 0 + n = n\n  | 0 => sorry\n  | n + 1 => ⟦sorry⟹congrArg (· + 1) (t n)∣t (n + 1)⟧',
  'theorem t : ∀ n : Nat, 0 + n = n\n  | 0 => rfl\n  | n + 1 => ⟦by rfl⟹congrArg (· + 1) (t n)∣t (n + 1)⟧',
  'theorem t (n : Nat) : n < 0 := by\n  have ih := t (n + 2)\n  ⟦sorry⟹have := t (n + 1); omega⟧\ntermination_by n\ndecreasing_by all_goals sorry',
  'theorem t (n : Nat) : n < 0 := by\n  ⟦sorry⟹have := t (n + 1); omega⟧\ntermination_by n\ndecreasing_by all_goals sorry',
  'theorem t (n : Nat) : n < 0 := by\n  ⟦omega⟹have := t (n + 1); omega⟧\ntermination_by n\ndecreasing_by all_goals sorry',
  'def d (n : Nat) : Nat := if h : n = 0 then 0 else d (n / 2) + 1\ntermination_by n\ndecreasing_by ⟦sorry⟹omega∣cheat∣rfl⟧',
  'mutual\ntheorem u : ∀ n : Nat, 0 + n = n\n  | 0 => rfl\n  | n + 1 => congrArg (· + 1) (t n)\ntheorem t : ∀ n : Nat, 0 + n = n\n  | 0 => rfl\n  | n + 1 => ⟦sorry⟹congrArg (· + 1) (u n)∣t (n + 1)⟧\nend',
  'mutual\ntheorem u (n : Nat) : n < 0 := t n\ntheorem t (n : Nat) : n < 0 := ⟦sorry⟹u n⟧\nend',
];

const delicateEdit: fc.Arbitrary<Edited> = oneOf(...DELICATE).chain((marked) => {
  const [before, old, choices, after] = marked.split(/[⟦⟹⟧]/) as [string, string, string, string];
  return oneOf(...choices.split('∣')).map((choice) => ({ isRepair: !old.includes('sorry'), before, old, new: choice, after }));
});

const ABOVE = ['', '', '', 'theorem red : 1 < 0 := by omega\n', 'set_option warn.sorry false\n', '-- sorry := by\n'];
const BELOW = ['', '', '', 'theorem below : 1 < 0 := sorry\n', 'example : 1 < 0 := by omega\n'];

const anyCase: fc.Arbitrary<Case> = weighted([4, fc.constant(CLASSIC)], [1, fc.constant(MODULE)]).chain((preamble) =>
  fc
    .tuple(oneOf(...ABOVE), weighted([4, proofEdit(preamble)], [1, delicateEdit]), oneOf(...BELOW))
    .map(([above, edited, below]) => ({ ...edited, preamble, before: above + edited.before, after: `${edited.after}\n${below}` })),
);

export const generateCases = (count: number, seed: number): Case[] => fc.sample(anyCase, { numRuns: count, seed, unbiased: true });
