// Draws theorems from folders of Lean sources, and sets each up as the goal that it was for its author.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { digest } from '../../src/engine/journal';
import type { Toolchain } from '../../src/lean/toolchain';
import { entryOf, readDeclared } from '../../src/premises/entries';
import { focusOn, type Focus } from '../../src/premises/focus';
import { openPlace } from '../../src/premises/place';
import { readProof, type Proof } from '../../src/premises/proof';
import { outline, THEOREMS } from '../../src/syntax/outline';
import { normalise } from '../../src/text/text';

export interface Drawing {
  seed: string;
  /** For each group of folders. */
  files: number;
  /** Names as they are declared. */
  excluded: string[];
}

export interface DrawnFile {
  path: string;
  group: string;
  isHeldOut: boolean;
  /** Where its drawn theorems start. */
  starts: number[];
}

export interface Theorem {
  /** Sees only the imports and the file above the theorem. */
  focus: Focus;
  /** The author's, as it stands in the source. */
  proofText: string;
  proof: Proof;
}

/** Theorems of one file are much alike, so more of them would add little. */
const THEOREMS_PER_FILE = 4;
const HELD_OUT_EVERY = 3;

const textOf = (path: string): string => normalise(readFileSync(path, 'utf8'));

function shuffled<T>(items: T[], seed: string, identify: (item: T) => string): T[] {
  const keyed = items.map((item) => ({ item, key: digest(seed, identify(item)) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

function drawTheorems(path: string, { seed, excluded }: Drawing): number[] {
  const theorems = outline(textOf(path)).commands.filter(
    ({ keyword, name, body, attributes }) =>
      THEOREMS.has(keyword) && name && body && !excluded.includes(name.text) && !attributes.includes('deprecated'),
  );
  return shuffled(theorems, seed, ({ fullName }) => fullName!)
    .slice(0, THEOREMS_PER_FILE)
    .map(({ start }) => start);
}

function* drawFolder(folder: string, drawing: Drawing): Generator<Omit<DrawnFile, 'group'>> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.lean'));
  let count = 0;
  for (const name of shuffled(names, drawing.seed, (each) => each.replaceAll(sep, '/'))) {
    const path = join(folder, name);
    const starts = drawTheorems(path, drawing);
    if (starts.length) yield { path, starts, isHeldOut: ++count % HELD_OUT_EVERY === 0 };
  }
}

/** The folders take turns, so that a large one does not crowd out a small one. */
export function drawGroup(folders: string[], drawing: Drawing): DrawnFile[] {
  const group = folders.map((folder) => basename(folder)).join(' and ');
  const turns = folders.map((folder) => drawFolder(folder, drawing));
  const files: DrawnFile[] = [];
  while (turns.length && files.length < drawing.files) {
    const turn = turns.shift()!;
    const next = turn.next();
    if (next.done) continue;
    files.push({ ...next.value, group });
    turns.push(turn);
  }
  return files;
}

/** Those whose proofs can be read. */
export async function* theoremsIn(toolchain: Toolchain, { path, starts }: DrawnFile): AsyncGenerator<Theorem> {
  const text = textOf(path);
  for (const { command, around } of readDeclared(text, outline(text))) {
    if (!starts.includes(command.start)) continue;
    const { catalogue, scope, declaration } = await openPlace(toolchain, path, text, command.keywordAt);
    const entry = entryOf(text, command, around);
    const proof = readProof(catalogue, catalogue.size, entry);
    if (proof) yield { focus: focusOn(catalogue, scope, declaration, []), proofText: entry.proof, proof };
  }
}
