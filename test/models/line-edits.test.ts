import assert from 'node:assert/strict';
import { readLineEdits } from '../../src/models/reply/line-edits';

const SCRIPT = 'have h : p := by sorry\nconstructor\n· intro x\n  exact bad\n· rfl';
const gapAt = (text: string) => ({ start: SCRIPT.indexOf(text), end: SCRIPT.indexOf(text) + text.length, mode: 'tactic' as const });
const read = (code: string) =>
  readLineEdits(`\`\`\`lean4\n${code}\n\`\`\``, { script: SCRIPT, gaps: [gapAt('sorry'), gapAt('exact bad')] });

describe('a reply made of line edits', () => {
  const cases = {
    'fills a `sorry`, and keeps its statement': ['-- fill 1\nintro y\nomega', 'by sorry', 'by\n  intro y\n  omega'],
    'fills a failing step, however it is indented': ['-- fill 4\n    simp\n    omega', 'exact bad', 'simp\n  omega'],
    'replaces lines as they are indented': ['-- replace 3-4\n· intro y\n  omega', 'x\n  exact bad', 'y\n  omega'],
    'gives lines back the margin that they lost': ['-- Replace line 4:\nsimp\nomega', 'exact bad', 'simp\n  omega'],
    'drops copied line numbers and comments': ['-- replace 4\n4 |   omega -- easy', 'exact bad', 'omega'],
    'deletes lines': ['-- replace 4', '\n  exact bad', ''],
    'inserts a helper lemma as a `have`': [
      '-- insert 2\nlemma k : q := by\n  omega',
      'constructor',
      'have k : q := by\n  omega\nconstructor',
    ],
    'appends after the last line': ['-- insert 6\ndone', 'rfl', 'rfl\ndone'],
    "counts every change by the attempt's own lines": [
      '-- replace 5\n· omega\n-- insert 4\n  skip\n-- fill 4\nomega',
      'exact bad\n· rfl',
      'skip\n  omega\n· omega',
    ],
  };
  for (const [name, [reply, old, changed]] of Object.entries(cases))
    it(name, () => assert.equal(read(reply)[0], SCRIPT.replace(old, changed)));

  it('means nothing if its changes overlap or name a line that is not there', () => {
    for (const reply of ['-- replace 3-4\nskip\n-- fill 4\nomega', '-- replace 6\nskip', '-- fill 0\nskip', '-- replace 4-3\nskip'])
      assert.deepEqual(read(reply), []);
  });

  it('is told from a whole proof', () => assert.equal(read('-- replace the sum\nomega'), undefined));
});
