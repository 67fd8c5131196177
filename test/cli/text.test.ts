import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { createColors } from 'picocolors';
import { colourDiff, unifiedDiff } from '../../src/cli/diff';
import { plain } from '../../src/cli/terminal';
import { folderWith, read } from './harness';

describe('the diff', () => {
  it('is one that git applies, whatever the line ends and the path', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'é𝓐', '-- x', '++ y', '\\', '\t', '\n', '\n', '\r\n'), maxLength: 30 });
    const names = ['A.lean', 'my proofs (é) #1/B.lean', 'two words/C d.lean', 'e\u0301/"q".lean', '-dash.lean'];
    const pairs = fc.array(
      fc.tuple(text, text).filter(([a, b]) => a && b && a !== b),
      { minLength: names.length, maxLength: names.length },
    );
    fc.assert(
      fc.property(pairs, (texts) => {
        const cwd = folderWith('');
        const changes = texts.map(([before, after], index) => ({ path: join(cwd, names[index]), before, after }));
        for (const { path, before } of changes) {
          mkdirSync(dirname(path), { recursive: true });
          writeFileSync(path, before);
        }
        execFileSync('git', ['-c', 'core.autocrlf=false', 'apply'], { cwd, input: unifiedDiff(changes, cwd).diff, stdio: 'pipe' });
        for (const { path, after } of changes) assert.equal(read(path), after);
      }),
      { seed: 6, numRuns: 25 },
    );
  });

  it('names the real file behind a link, from a folder that holds it', () => {
    const [cwd, other] = [folderWith(''), folderWith('a\n', 'Real.lean')];
    symlinkSync(join(other, 'Real.lean'), join(cwd, 'Link.lean'));
    const { diff, folder } = unifiedDiff([{ path: join(cwd, 'Link.lean'), before: 'a\n', after: 'b\n' }], cwd);
    execFileSync('git', ['apply'], { cwd: folder, input: diff });
    assert.equal(read(cwd, 'Link.lean'), 'b\n');
  });

  it('shows a terminal our colours and none of the file’s escapes', () => {
    assert.equal(colourDiff('+a \x1b[2J\r\n', createColors(true)), '\x1b[32m+a \\u001b[2J\x1b[39m\n');
  });
});

describe('text for a terminal', () => {
  it('holds no control character, and is still the same JSON', () => {
    const hostile = fc.string({ unit: fc.constantFrom('\x1b', '\x9b', '\x07', '\r', '\x7f', '\u202e', '\\', '[', 'α', '\n', '😀') });
    fc.assert(
      fc.property(hostile, (text) => {
        assert.match(plain(text), /^[\n -~α😀]*$/u);
        assert.equal(JSON.parse(plain(JSON.stringify(text))), text);
      }),
      { seed: 6 },
    );
  });
});
