import assert from 'node:assert/strict';
import { describe, it } from 'mocha';
import { askDefinitions, askInductionPrinciples, askInductiveTypes } from '../../src/lean/declarations';
import { askGoal } from '../../src/lean/typed-goal';
import { hiddenNames } from '../../src/terms/goal';
import { printTerm } from '../../src/terms/print';
import { withRenaming } from '../../src/terms/printed-goal';
import { buffer, never } from '../support/lean';

const ABOVE = `inductive Instr | push (n : Nat) | add
structure Pair (α : Type) where (left right : α)
inductive Even : Nat → Prop | zero : Even 0 | more : Even n → Even (n + 2)
def Good (n : Nat) : Prop := n > 0
def count (l : List Instr) : Nat := let rec go : Nat → List Instr → Nat | a, [] => a | a, _ :: t => go (a + 1) t; go 0 l
def climb (n : Nat) : Nat := up 0 where up (i : Nat) : Nat := if i < n then up (i + 1) else i
namespace Inner
private def half : Nat → Nat | n + 2 => half n + 1 | _ => 0
`;

async function goalAt(rest: string, detail?: 'exact') {
  const text = `${ABOVE}${rest}\n`;
  const start = text.lastIndexOf('sorry');
  const checker = (await buffer()).checker(text, { start, end: start + 'sorry'.length, mode: 'tactic' });
  const goal = await askGoal(checker, (await checker.goals(never))[0]!, { signal: never, detail });
  const lines = goal.hypotheses.map(
    ({ name, role, type, value }) => `${role} ${name} : ${printTerm(type)}${value ? ` := ${printTerm(value)}` : ''}`,
  );
  return { goal, checker, lines: [...lines, printTerm(goal.target)] };
}

describe('a typed goal', () => {
  it('has the roles that Lean gives, whatever the names suggest', async () => {
    const { lines } =
      await goalAt(`theorem t {h : Type} [n : BEq h] (instrs : List Instr) (height : Nat) (xs : Good height) (p : Prop) (k : p)
      (ih : Nat → h) (q : h → Prop) (f : ∀ {a}, q a) («a b» : Bool) (e : Nonempty h) : height + 1 > instrs.length := by sorry`);
    assert.deepEqual(lines, [
      'type h : Type',
      'instance n : BEq h',
      'data instrs : List Instr',
      'data height : Nat',
      'proof xs : Good height',
      'type p : Prop',
      'proof k : p',
      'function ih : Nat → h',
      'type q : h → Prop',
      'proof f : ∀ {a : h}, q a',
      'data «a b» : Bool',
      'proof e : Nonempty h',
      'height + 1 > List.length instrs',
    ]);
  });

  it('names what Lean has hidden or shadowed, so that a script can use it', async () => {
    const { goal, checker, lines } = await goalAt(`theorem t [Inhabited α] (n : α) : ∀ n : Nat, ∀ m, m < n → m ≤ n := by
  intro n _ _
  let w := n * 2
  sorry`);
    assert.deepEqual(lines.slice(1), [
      'instance inst : Inhabited α',
      "data n' : α",
      'data n : Nat',
      'data m : Nat',
      'proof h : m < n',
      'data w : Nat := n * 2',
      'm ≤ n',
    ]);
    const [check] = await checker.check([withRenaming(hiddenNames(goal), 'exact @Nat.le_of_lt m n h')], { signal: never });
    assert.equal(check!.status, 'closed');
  });

  it('can be had with every argument spelt out', async () => {
    const { lines } = await goalAt('theorem t : ([] : List Nat) = [] := by sorry', 'exact');
    assert.deepEqual(lines, ['@Eq.{1} (List.{0} Nat) (@List.nil.{0} Nat) (@List.nil.{0} Nat)']);
  });
});

describe('questions about declarations', () => {
  const asking = async () => ({ file: await buffer(), text: `${ABOVE}example : True := trivial\n`, offset: ABOVE.length, signal: never });

  it('give the constructors of types, structures and predicates', async () => {
    const types = await askInductiveTypes(await asking(), ['Instr', 'Good', 'Pair', 'Even', 'Nat', 'Fin', 'Missing']);
    assert.deepEqual(
      types.map(({ constructors, ...own }) => [own, ...constructors].map(({ name, type }) => `${name} : ${printTerm(type)}`)),
      [
        ['Instr : Type', 'Instr.push : Nat → Instr', 'Instr.add : Instr'],
        ['Pair : Type → Type', 'Pair.mk : ∀ {α : Type}, α → α → Pair α'],
        ['Even : Nat → Prop', 'Even.zero : Even 0', 'Even.more : ∀ {n : Nat}, Even n → Even (n + 2)'],
        ['Nat : Type', 'Nat.zero : Nat', 'Nat.succ : Nat → Nat'],
        ['Fin : Nat → Type', 'Fin.mk : ∀ {n : Nat}, ∀ (val : Nat), val < n → Fin n'],
      ],
    );
  });

  it('tell how a definition recurses, also one inside another', async () => {
    const found = await askDefinitions(await asking(), ['count', 'count.go', 'climb', 'climb.up', 'Inner.half', 'missing']);
    assert.deepEqual(
      found.map((each) => [each.name, each.isRecursive, each.recursiveArgument, each.changingArguments, each.localFunctions]),
      [
        ['count', false, undefined, [], ['count.go']],
        ['count.go', true, 1, [0, 1], []],
        ['climb', false, undefined, [], ['climb.up']],
        ['climb.up', true, undefined, [1], []],
        ['Inner.half', true, 0, [0], []],
      ],
    );
    assert.equal(printTerm(found[1]!.type), 'Nat → List Instr → Nat');
    assert.deepEqual(
      found[1]!.equations.map(({ name, statement }) => `${name} : ${printTerm(statement)}`),
      [
        'count.go.eq_1 : ∀ (a : Nat), count.go a [] = a',
        'count.go.eq_2 : ∀ (a : Nat), ∀ (head : Instr), ∀ (t : List Instr), count.go a (head :: t) = count.go (a + 1) t',
      ],
    );
  });

  it('give an induction principle where there is recursion', async () => {
    const [up, good] = await askInductionPrinciples(await asking(), ['climb.up', 'Good']);
    assert.match(printTerm(up!), /\(∀ \(x : Nat\), x < n → motive \(x \+ 1\) → motive x\) → .*¬x < n/);
    assert.equal(good, undefined);
  });
});
