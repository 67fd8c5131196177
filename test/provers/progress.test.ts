import assert from 'node:assert/strict';
import { headwayOf } from '../../src/provers/progress';

const move = (tactic: string, opened: number) => ({ tactic, opened, entangled: false });

describe('the attempt that a search keeps', () => {
  it('is the one that closes most, and then the one whose goal says most', () => {
    const [split, induct, base] = [move('cases xs', 2), move('induction xs', 2), move('rfl', 0)];
    const worstFirst = [
      [induct],
      [induct, base, move('rw [f]', 1)],
      [split, base],
      [induct, base],
      [induct, base, move('simp [f]', 1)],
      [move('cases t', 3), base, base],
    ].map((moves) => headwayOf(moves, 1));
    assert.deepEqual(
      [...new Set(worstFirst)].toSorted((a, b) => a - b),
      worstFirst,
    );
  });
});
