// An ESLint rule against import cycles. The published ones pass over imports of types, which tangle a reader just as much.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const fileOf = (importer, specifier) =>
  ['.ts', '.tsx', '/index.ts'].map((ending) => resolve(dirname(importer), specifier) + ending).find(existsSync);

const importsIn = (path, text) =>
  ts.preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
    const file = fileName.startsWith('.') && fileOf(path, fileName);
    return file ? [{ file, pos }] : [];
  });

const scanned = new Map();

/** An editor keeps the linter running, so what is remembered goes by the file's text. */
function importsOf(path) {
  const text = readFileSync(path, 'utf8');
  if (scanned.get(path)?.text !== text) scanned.set(path, { text, imports: importsIn(path, text) });
  return scanned.get(path).imports;
}

/** The files on a way from one file to another, if there is one that avoids those seen. */
function wayTo(goal, from, seen) {
  if (from === goal) return [goal];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const { file } of importsOf(from)) {
    const rest = wayTo(goal, file, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

export default {
  create: ({ filename, sourceCode, cwd, report }) => ({
    Program() {
      const seen = new Set();
      for (const { file, pos } of importsIn(filename, sourceCode.text)) {
        const way = wayTo(filename, file, seen)?.map((path) => relative(cwd, path));
        if (way) report({ loc: sourceCode.getLocFromIndex(pos), message: `This import closes a cycle: ${way.join(' → ')}.` });
      }
    },
  }),
};
