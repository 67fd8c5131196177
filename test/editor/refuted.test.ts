import assert from 'node:assert/strict';
import { definitionsAbove, disproofEdit, refutedIn } from '../../src/editor/refuted';
import type { Counterexample } from '../../src/provers/events';
import { proposeHoles } from '../../src/syntax/holes';
import { applyEdits, slice } from '../../src/text/text';

const found: Counterexample = { values: [], sides: [], scope: 'statement', disproof: 'example : 1 ≠ 2 := by\n  decide' };

describe('the mark on a refuted goal', () => {
  const proof = 'theorem t (h : 0 < a) : a ≠ 0 := by\n  skip; clear h\n  sorry\n';
  const CASES: [what: string, text: string, counterexample: Partial<Counterexample>, marked: string][] = [
    ['a statement', `/-- Doc. -/\n${proof}`, {}, '(h : 0 < a) : a ≠ 0'],
    ['the statement of an example', 'example : 1 = 2 := sorry', {}, ': 1 = 2'],
    ['the statement above equations', 'theorem t : ∀ n, n = 0\n  | 0 => rfl\n  | _ + 1 => sorry', {}, ': ∀ n, n = 0'],
    ['the wrong step', proof, { scope: 'hole', wrongStep: { line: 2, text: 'clear h' } }, 'clear h'],
    ['the hole, if no step is known to be wrong', proof, { scope: 'hole' }, 'sorry'],
  ];
  for (const [what, text, counterexample, marked] of CASES)
    it(`lies on ${what}`, () =>
      assert.equal(slice(text, refutedIn(text, proposeHoles(text)[0]!, { ...found, ...counterexample }).marked), marked));

  it('depends on the definitions above, and not on theorems or comments', () => {
    const above = (text: string) => definitionsAbove(text + proof, text.length);
    assert.equal(above('def a := 1 -- one\ntheorem u : True := trivial\n'), above('def a := 1\n'));
    assert.notEqual(above('def a := 2\n'), above('def a := 1\n'));
  });
});

describe('a disproof', () => {
  it('goes above the docstring, at the indentation of the declaration', () => {
    const text = 'section\n  /-- Doc. -/\n  theorem t : 1 = 2 := sorry\nend\n';
    assert.equal(
      applyEdits(text, [disproofEdit(text, text.indexOf('1 = 2'), found)]),
      text.replace('/--', 'example : 1 ≠ 2 := by\n    decide\n\n  /--'),
    );
  });
});
