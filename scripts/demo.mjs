// Proves the holes in a copy of example/, shows the diff, and has Lake check the result.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { prepare, ROOT } from './setup.mjs';

const env = prepare();
const scratch = mkdtempSync(join(tmpdir(), 'lean-ratchet-demo-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
// Ctrl-C reaches the running step, and the copy is removed once that has ended.
process.on('SIGINT', () => undefined);
const copy = join(scratch, 'example');
cpSync(join(ROOT, 'example'), copy, { recursive: true, filter: (path) => basename(path) !== '.lake' });

function show(shown, command, args) {
  console.error(`\n$ ${shown}`);
  const { status } = spawnSync(command, args, { cwd: copy, env, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

console.error('Working in a copy of example/, with no model and no key.');
// The strategy keeps out any model that the user's own config names, and the time allows for a slow machine.
show('lean-ratchet prove . --write --diff', process.execPath, [
  join(ROOT, 'dist', 'cli.js'),
  'prove',
  '.',
  '--write',
  '--diff',
  '--strategy',
  'automation',
  '--timeout',
  '120',
]);
show('lake build --wfail', 'lake', ['build', '--wfail']);
console.error('\nLake builds it with no `sorry` left. For a project of your own: node dist/cli.js prove PATH');
