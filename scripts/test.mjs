// Installs what is missing, builds, and runs the editor's suite and each folder of mocha tests, two at a time. Its last line counts them all.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { ensureChromium, prepare, ROOT } from './setup.mjs';

const env = { ...prepare(), RATCHET_CHROMIUM: ensureChromium() };
// Only now are the packages sure to be there.
const { default: pLimit } = await import('p-limit');
const total = { passed: 0, failed: 0 };

/** A suite that crashes or runs nothing has failed. Its output is shown whole when it ends, so that two do not mix. */
async function suite(name, args, { passed, failed }) {
  const began = Date.now();
  const child = spawn(process.execPath, args, { cwd: ROOT, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const count = (pattern) => Number(pattern.exec(stripVTControlCharacters(output))?.[1] ?? 0);
  total.passed += count(passed);
  total.failed += count(failed) || Number(code !== 0 || count(passed) === 0);
  console.log(`== ${name}, ${Math.round((Date.now() - began) / 1000)} s\n${output.replace(/^\d+ passed, \d+ failed$/m, '')}${errors}`);
}

const MOCHA = ['node_modules/mocha/bin/mocha.js', '--forbid-only', '--forbid-pending', process.stdout.isTTY ? '--color' : '--no-color'];
/** These start first, so that no long one is left to run alone at the end. */
const LONGEST = ['provers', 'cli', 'repair', 'engine'];
const found = readdirSync(join(ROOT, 'test'), { recursive: true })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => path.endsWith('.test.ts') && !/^(editor\/suite|servers)\//.test(path));
const folderOf = (path) => path.split('/')[0];

const limit = pLimit(2);
await Promise.all([
  limit(() => suite('the editor', ['test/editor/run.mjs'], { passed: /^(\d+) passed, /m, failed: /^\d+ passed, (\d+) failed/m })),
  ...[...new Set([...LONGEST, ...found.map(folderOf)])].map((folder) => {
    const files = found.filter((path) => folderOf(path) === folder).map((path) => `test/${path}`);
    return limit(() =>
      suite(`test/${folder}`, [...MOCHA, ...files.sort()], { passed: /^ {2}(\d+) passing/m, failed: /^ {2}(\d+) failing/m }),
    );
  }),
]);

console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
