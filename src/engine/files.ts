import { lstat, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { isDependency } from '../lean/project';
import { Problem } from '../problem';

const NOT_SOURCES = ['**/lakefile.lean', '**/lake-packages/**', '**/node_modules/**'];

async function expand(given: string): Promise<string[]> {
  if (given === '') throw new Problem('file', 'A path is empty; name a Lean file or a folder.');
  const real = await realpath(given).catch(() => undefined);
  // Reading it says what is wrong, and the other files still run.
  if (!real) {
    // Lean's messages and ours give a place in this form, so people paste it.
    const [, file, line] = /^(.+\.lean):(\d+)(?::\d+)?:?$/.exec(given) ?? [];
    if (file) throw new Problem('file', `${given} is a place in a file; name it as ${file} --line ${line}.`);
    return [resolve(given)];
  }
  if (isDependency(real))
    throw new Problem('file', `${given} belongs to a dependency, and those are never edited; work in that package's own repository.`);
  const found = await stat(real);
  if (found.isDirectory()) {
    const names = await glob('**/*.lean', { cwd: real, ignore: NOT_SOURCES, followSymbolicLinks: false });
    if (names.length === 0) throw new Problem('file', `${given} holds no .lean file; name a Lean file, or a folder that has some.`);
    return names.sort().map((name) => join(real, name));
  }
  if (!given.endsWith('.lean') && !real.endsWith('.lean'))
    throw new Problem('file', `${given} is not a .lean file; name a Lean file or a folder.`);
  // Reading a pipe would wait for ever, and beyond the reach of Ctrl-C.
  if (!found.isFile()) throw new Problem('file', `${given} is a pipe or a device; name a Lean file or a folder.`);
  if (!(await lstat(given)).isSymbolicLink()) return [real];
  // A link keeps its own name, since that decides its project and its module.
  return [join(await realpath(dirname(resolve(given))), basename(given))];
}

/** The Lean files that the paths stand for, each once. In a folder, links and hidden folders such as `.lake` are passed over. */
export async function findFiles(paths: readonly string[]): Promise<string[]> {
  const byTarget = new Map<string, string>();
  for (const given of paths) {
    for (const path of await expand(given)) {
      const target = await realpath(path).catch(() => path);
      if (!byTarget.has(target) || path === target) byTarget.set(target, path);
    }
  }
  return [...byTarget.values()];
}
