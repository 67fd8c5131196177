// Writes dist/NOTICES.txt: the licences of the packages that src/ imports, which the bundles hold, and of theirs.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './setup.mjs';

const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const folders = new Set();

function visit(name, from) {
  const folder = join(from, 'node_modules', name);
  if (!existsSync(folder)) return visit(name, dirname(from));
  if (folders.has(folder)) return;
  folders.add(folder);
  for (const dependency of Object.keys(manifestIn(folder).dependencies ?? {})) visit(dependency, folder);
}

const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => /\.(tsx?|css)$/.test(name));
const source = files.map((name) => readFileSync(join(ROOT, 'src', name), 'utf8')).join('\n');
for (const name of Object.keys(manifestIn(ROOT).devDependencies))
  if (new RegExp(`(from |import[ (])'${name}['/]`).test(source)) visit(name, ROOT);

const notices = [...folders].sort().map((folder) => {
  const { name, version, license } = manifestIn(folder);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`==== ${name} ${version} (${license}) ====`, ...texts].join('\n\n');
});
mkdirSync(join(ROOT, 'dist'), { recursive: true });
writeFileSync(join(ROOT, 'dist', 'NOTICES.txt'), `${notices.join('\n\n')}\n`);
