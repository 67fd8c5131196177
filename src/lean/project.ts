// Finds a file's project as the official Lean extension does, so that both see the same one.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Problem } from '../problem';

export interface Project {
  root: string;
  kind: 'lake' | 'lone';
  /** What `lean-toolchain` asks for. */
  toolchain?: string;
}

/** The files that set a project up. */
export const PROJECT_FILES = ['lean-toolchain', 'lakefile.lean', 'lakefile.toml', 'lake-manifest.json'];

const holds = (folder: string, ...names: string[]): boolean => names.every((name) => existsSync(join(folder, name)));
const hasLakefile = (folder: string): boolean => holds(folder, 'lakefile.lean') || holds(folder, 'lakefile.toml');
const isLeanItself = (folder: string): boolean =>
  holds(folder, 'LICENSE', 'LICENSES', 'src') || holds(folder, 'Init.lean', 'Lean.lean', 'kernel', 'runtime');

/** Files that Lake or elan fetched. They are read, never edited. */
export const isDependency = (path: string): boolean =>
  resolve(path)
    .split(sep)
    .some((part) => part === '.lake' || part === '.elan');

/** Unlike a test of prefixes, this ignores case on Windows, where Lean, Node and the editor each spell a drive their own way. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export function findProject(path: string, workspaceFolder?: string): Project {
  const own = dirname(resolve(path));
  const [start] = (own + sep).split(`${sep}.lake${sep}packages${sep}`);
  for (let folder = resolve(start!); ; folder = dirname(folder)) {
    if (holds(folder, 'lean-toolchain')) {
      const toolchain = readFileSync(join(folder, 'lean-toolchain'), 'utf8').trim();
      return { root: folder, kind: hasLakefile(folder) ? 'lake' : 'lone', toolchain };
    }
    if (hasLakefile(folder)) {
      throw new Problem('project', `${folder} has a lakefile but no lean-toolchain file; add one that names the project's Lean version.`);
    }
    if (isLeanItself(folder)) return { root: folder, kind: 'lone' };
    if (dirname(folder) === folder) return { root: workspaceFolder ?? own, kind: 'lone' };
  }
}
