// Compiles one module without Lake, whatever errors it has.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { z } from 'zod';
import { inTime } from '../clock';
import { Problem } from '../problem';
import { outline } from '../syntax/outline';
import { Lines } from '../text/text';
import { groupByCommand } from './errors';
import { run } from './process';
import { StandIns } from './stand-ins';
import { firstError, launchOf, runLake, type Toolchain } from './toolchain';
import type { Message } from './types';

export interface Compilation {
  path: string;
  /** The folder that the module's name starts from. */
  root: string;
  text: string;
  /** Whether the file holds this text. Only in its own place can a module read the files beside it. */
  isOnDisk: boolean;
  /** Offsets in the commands that are known to have errors. */
  red: number[];
  /** The module goes under `lib` in it. */
  folder: string;
}

const COMPILE_LIMIT_MS = 900_000;
const NO_IMPORTS = JSON.stringify({ imports: [], isModule: false });
const setupSchema = z.object({ options: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).default({}) });

/** The options that Lake gives a file, as flags for Lean. Lake is asked as if the file had no imports, so they need not be built. */
export async function optionFlags(toolchain: Toolchain, path: string, signal: AbortSignal): Promise<string[]> {
  let said = '';
  // An older Lake takes the imports one by one, and does not read them from the file.
  for (const header of [[NO_IMPORTS], []]) {
    const { ok, stdout, stderr } = await runLake(toolchain, ['setup-file', path, ...header, '--no-build'], signal);
    said ||= stderr;
    if (!ok) continue;
    const setup = JSON.parse(stdout) as { setupOptions?: unknown };
    const { options } = setupSchema.parse(setup.setupOptions ? { options: setup.setupOptions } : setup);
    return Object.entries(options).map(([name, value]) => `-D${name}=${value}`);
  }
  throw new Problem('project', `Lake cannot set up ${path} (${firstError(said)}); make \`lake build\` work.`);
}

function errorsIn(output: string, text: string): Message[] {
  const lines = new Lines(text);
  return [...output.matchAll(/^.+\.lean:(\d+):(\d+): error(?:\(\S+\))?: (.*)/gm)].map(([, line, column, message]): Message => {
    const from = lines.offsetAt({ line: Number(line) - 1, character: 0 });
    // Lean counts code points here.
    const start = from + [...text.slice(from, from + 2 * Number(column))].slice(0, Number(column)).join('').length;
    return { severity: 'error', start, end: start, text: message! };
  });
}

/** Resolves to nothing once the module is compiled, else to why it cannot be. */
export async function compile(toolchain: Toolchain, job: Compilation, signal: AbortSignal): Promise<string | undefined> {
  const name = relative(job.root, job.path);
  const [sources, output] = [join(job.folder, 'src'), join(job.folder, 'lib', name.replace(/lean$/, 'olean'))];
  for (const path of [join(sources, name), output]) mkdirSync(dirname(path), { recursive: true });
  const standIns = new StandIns(job.text);
  standIns.setAside(job.red);
  for (;;) {
    const { text } = standIns;
    const root = job.isOnDisk && text === job.text ? job.root : sources;
    if (root === sources) writeFileSync(join(sources, name), text);
    const args = [...(toolchain.flags ?? []), '-DwarningAsError=false', '-R', root, '-o', output, join(root, name)];
    const result = await inTime(signal, COMPILE_LIMIT_MS, (limited) => run(toolchain.lean, args, launchOf(toolchain), limited));
    if (!result) return `Lean did not get through it in ${COMPILE_LIMIT_MS / 1000} s`;
    if (result.ok) return undefined;
    const errors = errorsIn(result.stdout, text);
    const inHeader = errors.find(({ start }) => start < outline(text).headerEnd);
    if (inHeader) return inHeader.text;
    const red = [...groupByCommand(text, errors).keys()].flatMap((command) => (command ? standIns.back(command.keywordAt) : []));
    if (!standIns.setAside(red)) return errors[0]?.text ?? firstError(result.stderr + result.stdout);
  }
}
