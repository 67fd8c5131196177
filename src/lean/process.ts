// Every child process starts here, so that every one is ended with its own children.
import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const isWindows = process.platform === 'win32';
const running = new Set<ChildProcessWithoutNullStreams>();

/** By its full path, since Windows looks in the working folder first. */
const TASKKILL = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');

function killTree(child: ChildProcessWithoutNullStreams, isExiting: boolean): void {
  if (!running.has(child) || child.pid === undefined) return;
  if (isWindows) {
    // Windows soon gives an ended process's id to another.
    if (child.exitCode !== null) return;
    const args = ['/pid', String(child.pid), '/t', '/f'];
    const options = { windowsHide: true, stdio: 'ignore' } as const;
    // Our exit ends our own children, `taskkill` among them, but not theirs.
    if (isExiting) spawnSync(TASKKILL, args, options);
    else spawn(TASKKILL, args, options).on('error', () => child.kill());
    return;
  }
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}

export const kill = (child: ChildProcessWithoutNullStreams): void => killTree(child, false);

process.on('exit', () => running.forEach((child) => killTree(child, true)));

export function start(command: string, args: string[], launch: Launch): ChildProcessWithoutNullStreams {
  const child = spawn(command, args, { ...launch, detached: !isWindows, windowsHide: true });
  running.add(child);
  child.on('close', () => running.delete(child));
  // A write to a process that has died is reported by its exit.
  child.stdin.on('error', () => undefined);
  return child;
}

export async function run(
  command: string,
  args: string[],
  launch: Launch,
  signal?: AbortSignal,
): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  signal?.throwIfAborted();
  const child = start(command, args, launch);
  const stop = (): void => kill(child);
  signal?.addEventListener('abort', stop);
  child.stdin.end();
  try {
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    signal?.throwIfAborted();
    return { ok: child.exitCode === 0, stdout, stderr };
  } finally {
    signal?.removeEventListener('abort', stop);
  }
}
