import { execFileSync } from 'node:child_process';

/** The ids of the Lean workers that hold the file, or a file in the folder. */
export const workersOn = (path: string) =>
  execFileSync('ps', ['-o', 'pid=,args=', '-ww', '-A'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes('--worker') && line.includes(path))
    .map((line) => Number.parseInt(line));
