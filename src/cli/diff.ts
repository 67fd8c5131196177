import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Colors } from 'picocolors/types';
import { pathFrom } from '../engine/results';
import { isInside } from '../lean/project';
import { plain } from './terminal';

export interface Changed {
  path: string;
  before: string;
  after: string;
}

/** A diff for `git apply` in `folder`. Git takes neither links nor `..`, so that is the working folder only if it holds every real file. */
export function unifiedDiff(changes: readonly Changed[], cwd: string): { diff: string; folder: string } {
  const real = changes.map((change) => ({ ...change, path: realPath(change.path) }));
  let folder = real.every(({ path }) => isInside(cwd, path)) ? cwd : dirname(real[0]!.path);
  while (dirname(folder) !== folder && !real.every(({ path }) => isInside(folder, path))) folder = dirname(folder);
  const patches = real.map(({ path, before, after }) => {
    const name = pathFrom(folder, path);
    // The tab tells `patch` and git where a name with spaces ends.
    const patch = createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
    });
    return name.includes(' ') ? patch.replace(/^(.*)\n(.*)\n/, '$1\t\n$2\t\n') : patch;
  });
  return { diff: patches.join(''), folder };
}

function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // It was removed during the run, and its proofs are still worth showing.
    return path;
  }
}

/** For a terminal. A pipe gets the diff byte for byte. */
export function colourDiff(diff: string, { bold, cyan, green, red }: Colors): string {
  const paint = (line: string): string =>
    (/^(--- "?a|\+\+\+ "?b)\//.test(line) ? bold : ({ '@': cyan, '+': green, '-': red }[line.charAt(0)] ?? String))(line);
  return diff
    .split(/\r?\n/)
    .map((line) => paint(plain(line)))
    .join('\n');
}
