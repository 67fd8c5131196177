// The last resort of an upgrade: options with which Lean treats one declaration as an earlier version did.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { firstLine, isError } from '../../lean/errors';
import type { LeanFile } from '../../lean/file';
import { run } from '../../lean/process';
import { launchOf, type Toolchain } from '../../lean/toolchain';
import type { Command } from '../../syntax/outline';
import { applyEdits, columnAt, type Edit } from '../../text/text';

const LIST_OPTIONS = `import Lean
#eval show IO Unit from do
  for (name, option) in (← Lean.getOptionDeclsArray) do
    if name.getRoot == \`backward then IO.println s!"{name} {option.defValue}"
`;
const LEAST_LIMIT_MS = 5000;
/** Each elaborates the declaration once. Halving finds two or three options within this. */
const MOST_TRIES = 32;

/** By the path of each Lean. */
const known = new Map<string, string[]>();

/** Each `backward.*` option of this Lean, with the value that it does not have by default. The shortest names, which are the broadest, come first. */
async function backwardOptions(toolchain: Toolchain, signal: AbortSignal): Promise<string[]> {
  if (!known.has(toolchain.lean)) {
    const folder = mkdtempSync(join(tmpdir(), 'lean-ratchet-'));
    try {
      writeFileSync(join(folder, 'Options.lean'), LIST_OPTIONS);
      const { stdout } = await run(toolchain.lean, [join(folder, 'Options.lean')], launchOf(toolchain), signal);
      const options = [...stdout.matchAll(/(backward\.[\w.]+) (true|false)/g)].map(([, name, value]) => `${name} ${value === 'false'}`);
      known.set(
        toolchain.lean,
        options.sort((a, b) => a.split('.').length - b.split('.').length || a.localeCompare(b)),
      );
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  return known.get(toolchain.lean)!;
}

/** The edit that puts the fewest options on the declaration with which it has no error. Those in `helpful` are tried first. */
export async function backwardEdit(
  file: LeanFile,
  text: string,
  command: Command,
  helpful: string[],
  signal: AbortSignal,
): Promise<{ edit: Edit; options: string[] } | undefined> {
  const { start } = command;
  const editFor = (options: string[]): Edit => ({
    start,
    end: start,
    text: options.map((option) => `set_option ${option} in\n${' '.repeat(columnAt(text, start))}`).join(''),
  });
  let limitMs: number | undefined;
  let tries = 0;
  const errorsWith = async (options: string[]): Promise<string | undefined> => {
    if (++tries > MOST_TRIES) return undefined;
    const began = performance.now();
    const messages = await file.declarationMessages(applyEdits(text, [editFor(options)]), start, { signal, limitMs });
    limitMs ??= Math.max(LEAST_LIMIT_MS, 3 * (performance.now() - began));
    return messages?.filter(isError).map(firstLine).join('\n');
  };
  if (command.mutual) return undefined;
  const [all, asItIs] = [await backwardOptions(file.toolchain, signal), await errorsWith([])];
  /** Those of the options that make any difference, found by halves. One may undo what another cures. */
  async function mattering(options: string[]): Promise<string[]> {
    if (options.length === 0 || tries > MOST_TRIES || (await errorsWith(options)) === asItIs) return [];
    const half = options.length >> 1;
    return half === 0 ? options : [...(await mattering(options.slice(0, half))), ...(await mattering(options.slice(half)))];
  }
  for (const option of helpful) if ((await errorsWith([option])) === '') return { edit: editFor([option]), options: [option] };
  const some = await mattering(all);
  for (const options of [...some.map((option) => [option]), ...(some.length > 1 ? [some] : [])])
    if ((await errorsWith(options)) === '') return { edit: editFor(options), options };
  return undefined;
}
