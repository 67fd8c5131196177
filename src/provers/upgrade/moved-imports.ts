// An import of a module that Lean or a package no longer has under that name.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import type { Upgrade } from '../../gate/upgrade';
import { isDependency, isInside } from '../../lean/project';
import type { Toolchain } from '../../lean/toolchain';
import { locate } from '../../premises/modules';
import { lex } from '../../syntax/lexer';
import { outline } from '../../syntax/outline';

/** `Data.HashMap` says which module is meant, and `Basic` alone does not. */
const LEAST_SHARED_PARTS = 2;

/** The one module whose name ends most like this one's, or the `Basic` of a folder that has taken its place. */
async function newPlace(roots: string[], module: string): Promise<string | undefined> {
  const parts = module.split('.');
  // A library that is missing altogether has not moved.
  if (!roots.some((root) => existsSync(join(root, parts[0]!)))) return undefined;
  if (locate(roots, `${module}.Basic`, '.lean')) return `${module}.Basic`;
  const paths = await Promise.all(roots.map((cwd) => glob(`[A-Z]*/**/${parts.at(-1)}.lean`, { cwd })));
  const modules = paths.flat().map((path) => path.replace(/\.lean$/, '').replaceAll('/', '.'));
  for (let shared = parts.length - 1; shared >= LEAST_SHARED_PARTS; shared--) {
    const alike = modules.filter((each) => each.endsWith(`.${parts.slice(-shared).join('.')}`));
    if (alike.length > 0) return alike.length === 1 ? alike[0] : undefined;
  }
  return undefined;
}

export async function movedImports({ sourceRoots, project }: Toolchain, text: string): Promise<Upgrade[]> {
  const { headerEnd, imports } = outline(text);
  const foreign = sourceRoots.filter((root) => isDependency(root) || !isInside(project.root, root));
  const upgrades: Upgrade[] = [];
  for (const { start, end, text: module } of lex(text, { start: 0, end: headerEnd })) {
    const isLost = imports.some((each) => each.module === module) && /^[\w.]+$/.test(module) && !locate(sourceRoots, module, '.lean');
    const place = isLost && (await newPlace(foreign, module));
    if (place)
      upgrades.push({ edit: { start, end, text: place }, summary: `replaced the import \`${module}\`, which is gone, with \`${place}\`` });
  }
  return upgrades;
}
