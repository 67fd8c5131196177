// Times the packaged extension in a real editor: activation, and from a command to its edit.
// Usage: node scripts/bench-editor.mjs [--vsix FILE] [--above FILE] [FILE.lean[:LINE]]...
// Each file given is repaired at that line, or else at its first error. No file is saved.
// With --above, each command is also timed below that file's text.
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureChromium, prepare, ROOT } from './setup.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { vsix: { type: 'string' }, above: { type: 'string' } } });
const env = prepare();
process.env.RATCHET_CHROMIUM = ensureChromium();
// Only now are the packages sure to be there.
const load = createRequire(import.meta.url);
load('tsx/cjs');
const { launch } = load('../test/editor/launch.ts');

await launch({
  module: join(ROOT, 'test', 'editor', 'timing.ts'),
  packages: values.vsix && [resolve(values.vsix)],
  env: {
    ...env,
    RATCHET_ABOVE: values.above && resolve(values.above),
    RATCHET_CASES: JSON.stringify(positionals.map((path) => resolve(path))),
  },
});
