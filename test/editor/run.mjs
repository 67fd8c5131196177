// Runs the editor suite against the packaged extension. Usage: node test/editor/run.mjs [--grep PATTERN] [--vsix FILE]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureChromium, prepare, ROOT } from '../../scripts/setup.mjs';

const { values } = parseArgs({ options: { grep: { type: 'string' }, vsix: { type: 'string' } } });
const env = prepare();
process.env.RATCHET_CHROMIUM = ensureChromium();
// Only now are the packages sure to be there.
const load = createRequire(import.meta.url);
load('tsx/cjs');
const { launch } = load('./launch.ts');

const scratch = mkdtempSync(join(tmpdir(), 'ratchet-stats-'));
const statsFile = join(scratch, 'stats.json');
let stats = { passes: 0, failures: 1 };
try {
  await launch({
    module: join(ROOT, 'test', 'editor', 'suite', 'index.ts'),
    packages: values.vsix && [resolve(values.vsix)],
    env: {
      ...env,
      RATCHET_TOOLCHAIN: readFileSync(join(ROOT, 'example', 'lean-toolchain'), 'utf8'),
      RATCHET_STATS: statsFile,
      RATCHET_GREP: values.grep ?? '',
    },
  });
  // An extension host that was killed also reports success, so only the file that the suite writes at its end counts.
  stats = JSON.parse(readFileSync(statsFile, 'utf8'));
} catch (error) {
  console.error(`The editor suite did not run to its end: ${error.message}`);
}
rmSync(scratch, { recursive: true });
console.log(`${stats.passes} passed, ${stats.failures} failed`);
process.exit(stats.failures === 0 && stats.passes > 0 ? 0 : 1);
