import assert from 'node:assert/strict';
import { describe, it } from 'mocha';
import { isSame, match } from '../../src/terms/match';
import { shapeOf } from '../../src/terms/notation';
import { parseTerm } from '../../src/terms/parse';
import { printTerm } from '../../src/terms/print';
import { readPrintedGoal } from '../../src/terms/printed-goal';
import { generalise, substitute } from '../../src/terms/substitute';
import { apply, constant, freeVariables, mapChildren, subterms, variable, type Term } from '../../src/terms/term';
import { seeded } from './random';

/** Few names, so that shadowing and capture are common. */
const NAMES = ['x', 'y', 'z', "x'"];
const read = (text: string): Term => parseTerm(text, new Map([...NAMES, 'f'].map((name) => [name, name])));

function randomTerm(random: (bound: number) => number, depth = 4): Term {
  const pick = <T>(...items: T[]): T => items[random(items.length)]!;
  const inner = (): Term => randomTerm(random, depth - 1);
  const name = pick(...NAMES);
  const leaves: (() => Term)[] = [
    () => variable(name),
    () => variable(name),
    () => pick<Term>(constant('F'), constant('A.«b c»'), { kind: 'constant', name: 'G', isExplicit: true, levels: '.{u, 0}' }),
    () => pick<Term>({ kind: 'literal', text: pick('7', '"(\\" x"', "')'") }, { kind: 'sort', text: pick('Prop', 'Type', 'Sort (u + 1)') }),
  ];
  const branches: (() => Term)[] = [
    () => apply(pick(constant('F'), variable(name)), inner(), inner()),
    () => apply({ kind: 'fun', name, bracket: '(', type: inner(), body: inner() }, inner()),
    () => ({ kind: pick('forall', 'fun'), name, bracket: pick('(', '{', '⦃', '['), type: inner(), body: inner() }),
    () => ({ kind: 'let', keyword: pick('let', 'have'), name, type: inner(), value: inner(), body: inner() }),
    () => ({ kind: 'field', of: inner(), index: 1 }),
    () => ({ kind: 'verbatim', parts: ['⟨', inner(), ',', inner(), '⟩'] }),
  ];
  return pick(...(depth === 0 || random(5) === 0 ? leaves : branches))();
}

/** An account of terms that has no names for bound variables, and so cannot capture one. */
function nameless(term: Term, values = new Map<string, Term>(), bound: string[] = []): Term {
  if (term.kind === 'variable' && bound.includes(term.name)) return constant(`#${bound.toReversed().indexOf(term.name)}`);
  if (term.kind === 'variable' && values.has(term.name)) return nameless(values.get(term.name)!);
  const changed = mapChildren(term, (child, name) => nameless(child, values, name ? [...bound, name] : bound));
  return 'body' in changed ? { ...changed, name: '' } : changed;
}

function forAll(claim: string, holds: (term: Term, other: Term, random: (bound: number) => number) => void): void {
  it(claim, () => {
    for (let seed = 1; seed <= 500; seed++) {
      const random = seeded(Math.imul(seed, 0x9e3779b1));
      holds(randomTerm(random), randomTerm(random, 2), random);
    }
  });
}

describe('for any terms,', () => {
  forAll('what is printed parses as the same term', (term) =>
    assert.deepEqual(nameless(read(printTerm(term))), nameless(term), printTerm(term)),
  );

  forAll('two are the same just if they differ only in bound names', (term, other) => {
    const renamed = substitute(term, new Map([['unused', apply(variable('x'), variable('y'))]]));
    assert.ok(isSame(term, renamed));
    for (const part of subterms(term))
      assert.equal(isSame(part, other), JSON.stringify(nameless(part)) === JSON.stringify(nameless(other)));
  });

  forAll('substitution captures nothing, and makes all its changes at once', (term, other) => {
    const values = new Map(Object.entries({ x: other, y: variable('x') }));
    assert.deepEqual(nameless(substitute(term, values)), nameless(term, values));
  });

  forAll('a pattern matches its instance, with values that give that instance', (term, other) => {
    const instance = substitute(term, new Map([['x', other]]));
    const values = match(term, instance, new Set(['x']));
    assert.ok(values, printTerm(term));
    assert.deepEqual(nameless(substitute(term, values)), nameless(instance));
  });

  forAll('substitution undoes a generalisation', (term, _, random) => {
    const part = subterms(term)[random(subterms(term).length)]!;
    const name = NAMES.find((each) => !freeVariables(term).has(each)) ?? 'w';
    assert.deepEqual(nameless(substitute(generalise(term, part, name), new Map([[name, part]]))), nameless(term));
  });

  forAll('the parser takes any part of the text', (term, _, random) => {
    const text = printTerm(term);
    assert.equal(typeof printTerm(read(text.slice(random(text.length), -random(text.length)))), 'string');
  });
});

describe('terms', () => {
  for (const [plain, written, shape] of [
    ['Eq (HSub.hSub x (HSub.hSub y z)) (HMul.hMul (HAdd.hAdd x 1) y)', 'x - (y - z) = (x + 1) * y', '='],
    ['And (Not (Eq x y)) (Exists fun (n : Nat) => LT.lt n x)', '¬x = y ∧ (∃ (n : Nat), n < x)', '∧'],
    ['Iff (F → G) (Eq (List.cons x List.nil) y)', 'F → G ↔ x :: [] = y', '↔'],
    ['(a b : Nat) → [inst : F a] → G b', '∀ (a : Nat), ∀ (b : Nat), ∀ [inst : F a], G b', '∀'],
    ['∀ (h : F), G (motive := fun (x✝ : Nat) => F x✝ x) ⋯ x.1', 'F → G (motive := (fun (x₁ : Nat) => F x₁ x)) _ x.1', '→'],
    ['@Eq Type x (Type (u + 1))', '@Eq (Type) x (Type (u + 1))', '='],
  ] as const) {
    it(`are written as ${written}`, () => assert.deepEqual([printTerm(read(plain)), shapeOf(read(plain))], [written, shape]));
  }

  it('match only with one value for an unknown, and none that a binder holds', () => {
    const matched = (pattern: string, term: string) =>
      [...(match(read(pattern), read(term), new Set(['x', 'f'])) ?? [])].map(([name, value]) => `${name} := ${printTerm(value)}`);
    assert.deepEqual(matched('f x x', 'F 1 (G y) (G y)'), ['f := F 1', 'x := G y']);
    assert.deepEqual(matched('F x x', 'F y z'), []);
    assert.deepEqual(matched('fun (a : T) => x', 'fun (b : T) => G b'), []);
  });

  it('are generalised wherever the part means the same', () => {
    const general = generalise(read('F (G x) (fun (x : T) => G x) fun (w : T) => G x'), read('G x'), 'w');
    assert.equal(printTerm(general), "F w (fun (x : T) => G x) (fun (w' : T) => w)");
  });

  it('come in goals that are taken apart by their layout', () => {
    assert.deepEqual(readPrintedGoal('case a.b\nx✝ «y : z» : Nat\nh :\n  ∀ (a : Nat),\n    a = a\n⊢ p ∧\n    q'), {
      tag: 'a.b',
      groups: [
        { names: ['x✝', '«y : z»'], type: 'Nat' },
        { names: ['h'], type: '  ∀ (a : Nat),\n    a = a' },
      ],
      target: 'p ∧\n    q',
    });
  });
});
