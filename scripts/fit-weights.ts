// Fits the tables of src/premises/weights.ts to the proofs in Lean sources. docs/library.md has the method and the command.
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { Command } from 'commander';
import { findToolchain, type Toolchain } from '../src/lean/toolchain';
import { messageOf } from '../src/problem';
import { ablate } from './fit-weights/ablation';
import { TABLES, type Table } from './fit-weights/examples';
import { comparison, figuresFor } from './fit-weights/figures';
import { forEachTheorem, observe, type Observation } from './fit-weights/observations';
import { fit, lossOn, type Weights } from './fit-weights/regression';
import { drawGroup } from './fit-weights/sample';

interface Flags {
  seed: string;
  files: string;
  exclude?: string;
  cache?: string;
  ablate?: boolean;
  write?: boolean;
}

const WEIGHTS_FILE = 'src/premises/weights.ts';

/** A folder such as `Mathlib` stands in the root of its package, whose build files name the generated lemmas. */
async function toolchainFor(folders: string[]): Promise<Toolchain> {
  const found = await findToolchain({ root: process.cwd(), kind: 'lone' });
  const roots = folders.map((folder) => dirname(folder));
  const built = roots.map((root) => join(root, '.lake', 'build', 'lib', 'lean'));
  return { ...found, sourceRoots: [...new Set([...roots, ...found.sourceRoots])], env: { LEAN_PATH: built.join(delimiter) } };
}

function refit(table: Table, observations: Observation[], flags: Flags): Weights {
  const examplesIn = (isHeldOut: boolean) =>
    observations.flatMap(({ file, examples }) => (file.isHeldOut === isHeldOut ? examples[table] : []));
  const [training, heldOut] = [examplesIn(false), examplesIn(true)];
  if (!training.length || !heldOut.length) throw new Error(`There are too few theorems to fit ${table}; give more files.`);
  const fitted = fit(training, Object.fromEntries(Object.keys(TABLES[table]).map((name) => [name, 0])));
  const { weights, worth } = flags.ablate ? ablate(training, heldOut, fitted) : { weights: fitted, worth: {} };
  const [before, after] = [TABLES[table], weights].map((each) => (lossOn(heldOut, each) / heldOut.length).toFixed(3));
  console.log(`${table}: ${training.length} examples; held-out loss ${before} as shipped, ${after} refitted`);
  for (const [name, rise] of Object.entries(worth))
    console.log(`  without ${name}: ${(100 * rise).toFixed(2)}% more${name in weights ? '' : '; dropped'}`);
  return Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, Number(weight.toFixed(2))]));
}

/** Makes the library in this process rank by other weights. */
function install(table: Weights, weights: Weights): void {
  for (const name of Object.keys(table)) delete table[name];
  Object.assign(table, weights);
}

function writeTables(): void {
  const text = readFileSync(WEIGHTS_FILE, 'utf8').replace(/^export const (\w+) = \{[^}]*\}/gm, (_, table: Table) => {
    const lines = Object.entries(TABLES[table]).map(([name, weight]) => `  ${name}: ${weight},\n`);
    return `export const ${table} = {\n${lines.join('')}}`;
  });
  writeFileSync(WEIGHTS_FILE, text);
}

async function main(given: string[], flags: Flags): Promise<void> {
  if (!/^[1-9]\d*$/.test(flags.files)) throw new Error('--files takes a whole number above 0.');
  const groups = given.map((group) => group.split(',').map((folder) => resolve(folder)));
  const excluded = flags.exclude ? readFileSync(flags.exclude, 'utf8').split(/\s+/) : [];
  const files = groups.flatMap((folders) => drawGroup(folders, { seed: flags.seed, files: Number(flags.files), excluded }));
  const toolchain = await toolchainFor(groups.flat());
  const observations = await observe(toolchain, files, flags.cache);
  console.log(`Fitting on ${observations.filter(({ file }) => !file.isHeldOut).length} theorems.`);
  for (const table of Object.keys(TABLES) as Table[]) install(TABLES[table], refit(table, observations, flags));
  // One table's answers are the next one's signals, so the figures need the library run again.
  for (const group of new Set(files.map((file) => file.group))) {
    const heldOut = files.filter((file) => file.group === group && file.isHeldOut);
    const shipped = observations.filter(({ file }) => file.group === group && file.isHeldOut).map(({ figures }) => figures);
    console.log(`${group}: ${shipped.length} theorems of ${heldOut.length} other files`);
    console.table(comparison(shipped, await forEachTheorem(toolchain, heldOut, figuresFor)));
  }
  if (flags.write) writeTables();
}

new Command('npm run fit:weights --')
  .argument('<groups...>', 'folders of Lean sources, such as path/to/Mathlib; those joined by commas are drawn from and reported together')
  .option('--seed <text>', 'what chooses the theorems', '0')
  .option('--files <count>', 'how many files to draw from each group; every third is held out', '150')
  .option('--exclude <file>', 'names of theorems never to draw, as declared, one a line')
  .option('--cache <folder>', 'keep the collected signals here, for the next run on the same code and theorems')
  .option('--ablate', 'switch each signal off in turn, and drop those that earn nothing')
  .option('--write', `rewrite the tables in ${WEIGHTS_FILE}`)
  .action(main)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 2;
  });
