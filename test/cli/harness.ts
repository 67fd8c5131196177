// Runs the bundled command line as a user would, with a home of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFile } from '../support/lean';

export const ROOT = resolve(__dirname, '..', '..');
export const folderWith = (text: string, name = 'Case.lean') => scratchFile(text, name).slice(0, -name.length - 1);
export const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');

const home = dirname(scratchFile(''));
export const env = { ...process.env, XDG_STATE_HOME: join(home, 'state'), XDG_CONFIG_HOME: join(home, 'config') };

let built: string | undefined;
export function bundle() {
  if (!built) execFileSync(process.execPath, ['esbuild.mjs', '--only', 'cli', '--only', 'webview', '--outdir', home], { cwd: ROOT });
  return (built = join(home, 'cli.js'));
}

export function start(cwd: string, args: string[], more = {}) {
  const child = spawn(process.execPath, [bundle(), ...args], { cwd, env: { ...env, ...more } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const ratchet = (cwd: string, ...args: string[]) => start(cwd, args).done;

export async function until(condition: () => unknown, what: string, limitMs = 60_000) {
  for (const end = Date.now() + limitMs; !condition(); await sleep(50))
    if (Date.now() > end) throw new Error(`Gave up waiting until ${what}.`);
}

/** Every process with its parent. One that has ended but is not yet collected does not count. */
const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));

export function descendants(ancestor: number, all = processes()): number[] {
  return all.filter(({ parent }) => parent === ancestor).flatMap(({ pid }) => [pid, ...descendants(pid, all)]);
}

export const anyAlive = (pids: number[]) => processes().some(({ pid }) => pids.includes(pid));
