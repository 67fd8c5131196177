// Runs test/servers against real llama.cpp, Ollama and the ReProver wrapper. Arguments go to mocha, such as `--grep Ollama`.
// The tests install the servers and fetch the models that they need, into the user's cache folder.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { prepare, ROOT } from './setup.mjs';

const env = prepare();
const mocha = join(ROOT, 'node_modules', 'mocha', 'bin', 'mocha.js');
const { status } = spawnSync(process.execPath, [mocha, '--timeout', '1800000', 'test/servers/*.test.ts', ...process.argv.slice(2)], {
  cwd: ROOT,
  env,
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
