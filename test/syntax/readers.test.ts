import assert from 'node:assert/strict';
import { describe, it } from 'mocha';
import { boundInProof, parametersOf } from '../../src/syntax/binders';
import { lex } from '../../src/syntax/lexer';
import { readOutline } from '../../src/syntax/outline';
import { tacticsIn } from '../../src/syntax/script';
import { localDeclarations } from '../../src/syntax/where';

const commandOf = (text: string) => readOutline(text).commands[0]!;

describe('the names that a proof binds', () => {
  for (const [script, expected] of [
    ['intro first_item ⟨b, rfl⟩\nexact b', 'first_item b'],
    ['exact fun (a : List Nat) b => foo a', 'a b'],
    ['first | exact h | simp', ''],
    ['induction n with\n| zero => rfl\n| succ k step => exact step', 'zero succ k step'],
    ['by_cases small n\nby_cases big : n > 9', 'big'],
    ['have fact : ∀ x, good x := (by intro y) z', 'fact x y'],
  ] as const) {
    it(`in ${JSON.stringify(script)}`, () => {
      const names = boundInProof(lex(script)).map(({ name }) => name);
      assert.equal(names.join(' '), expected);
    });
  }
});

describe('source text gives up', () => {
  it("a declaration's parameters", () => {
    const binders = parametersOf(commandOf('theorem t.{u} {α : Type u} [i : BEq α] (a b : α) (h) : (c : Nat) → p := x'));
    assert.deepEqual(
      binders.map(({ names }) => names),
      [['α'], ['a', 'b'], ['h']],
    );
  });

  it('the declarations of a where clause, and not the fields of an instance', () => {
    const namesIn = (text: string) => localDeclarations(text, commandOf(text)).map(({ name }) => name.text);
    assert.deepEqual(namesIn('def f := a where\n  a := b 1\n  @[simp] b : Nat → Nat\n  | n => n\n  termination_by n => n'), ['a', 'b']);
    assert.deepEqual(namesIn('instance : Add T where\n  add := f'), []);
  });

  it('the tactics of a script, and not its lemmas', () => {
    const tactics = tacticsIn('cases h <;> try ring\n· exact (by omega)\n· simp [\n    group]').map(({ text }) => text);
    assert.deepEqual(tactics.sort(), ['cases', 'exact', 'omega', 'ring', 'simp', 'try', '·', '·']);
  });
});
