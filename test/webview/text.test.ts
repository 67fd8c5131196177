import assert from 'node:assert/strict';
import fc from 'fast-check';
import { duration } from '../../src/engine/words';
import { diff, highlight } from '../../src/webview/highlight';
import { logTicks, ticks } from '../../src/webview/report/plot';

const lean = fc
  .array(
    fc.oneof(fc.constantFrom('\n', ' ', 'simp', '/-', '-/', '--', '"', '𝔽', '«', 'sorry'), fc.string({ unit: 'binary', maxLength: 3 })),
  )
  .map((parts) => parts.join(''));
const textOf = (lines): string => lines.map((pieces) => pieces.map(({ text }) => text).join('')).join('\n');
const classed = (pieces, name: string): string[] => pieces.filter(({ classes }) => classes.includes(name)).map(({ text }) => text);

describe('highlighting', () => {
  it('colours by token, not by spelling', () => {
    const [pieces] = highlight('simp? only [simp_lemma] at h "sorry" sorry -- omega');
    assert.deepEqual(
      ['tactic', 'keyword', 'sorry', 'comment'].map((name) => classed(pieces, name)),
      [['simp?'], ['only', 'at'], ['sorry'], ['-- omega']],
    );
  });

  it('keeps every character, wherever the marks fall', () => {
    const mark = fc.record({
      start: fc.integer({ min: -3, max: 30 }),
      end: fc.integer({ min: -3, max: 90 }),
      class: fc.constant('squiggle'),
    });
    fc.assert(
      fc.property(lean, fc.array(mark), (text, marks) => assert.equal(textOf(highlight(text, marks)), text)),
      { seed: 1 },
    );
  });

  it('makes diffs from which both texts can be read, however far apart they are', () => {
    const holds = (before: string, after: string) => {
      const without = (side: string) => textOf(diff(before, after).flatMap(({ change, pieces }) => (change === side ? [] : [pieces])));
      assert.deepEqual([without('added'), without('removed')], [before, after]);
    };
    fc.assert(fc.property(lean, lean, holds), { seed: 1 });
    holds('rfl\n'.repeat(900), 'simp\n'.repeat(900));
  });

  it('marks the words that changed', () => {
    const lines = diff('intro h\nrw [Nat.add_asoc, ih]', 'intro h\nrw [Nat.add_assoc, ih]');
    assert.deepEqual(
      lines.map(({ pieces }) => classed(pieces, 'changed')),
      [[], ['add_asoc'], ['add_assoc']],
    );
  });
});

describe('figures', () => {
  it('rounds durations without spilling over a unit', () => {
    assert.deepEqual([0, 999.6, 59_960, 119_700].map(duration), ['0 ms', '1.0 s', '1 min 0 s', '2 min 0 s']);
  });

  it('chooses a few ticks that take in every value', () => {
    const values = fc.array(fc.integer({ min: 1, max: 1e7 }).map((value) => value / 100));
    const covers = (given: number[]) =>
      [ticks(given), logTicks(given)].every(
        (marks) =>
          marks.length >= 2 &&
          marks.length <= 10 &&
          given.every((value) => marks[0] <= value * 1.000001 && value <= marks.at(-1)! * 1.000001),
      );
    fc.assert(fc.property(values, covers), { seed: 1 });
    assert.deepEqual(ticks([0, 0]), [0, 1]);
  });
});
