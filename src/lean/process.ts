// Every child process starts here, so that every one is ended with its own children.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const isWindows = process.platform === 'win32';
const running = new Set<ChildProcessWithoutNullStreams>();

export function kill(child: ChildProcessWithoutNullStreams): void {
  if (!running.delete(child) || child.pid === undefined) return;
  try {
    if (isWindows) spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true, stdio: 'ignore' });
    else process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}

process.on('exit', () => running.forEach(kill));

export function start(command: string, args: string[], place: Place): ChildProcessWithoutNullStreams {
  const child = spawn(command, args, { ...place, detached: !isWindows, windowsHide: true });
  running.add(child);
  child.on('close', () => running.delete(child));
  // A write to a process that has died is reported by its exit.
  child.stdin.on('error', () => undefined);
  return child;
}

export async function run(
  command: string,
  args: string[],
  place: Place,
  signal?: AbortSignal,
): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  signal?.throwIfAborted();
  const child = start(command, args, place);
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
