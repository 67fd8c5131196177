// A library over a few made-up modules. It reads only sources, so no Lean is needed.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Toolchain } from '../../src/lean/toolchain';
import { openLibrary, type Premise } from '../../src/premises/library';

const scratch = mkdtempSync(join(tmpdir(), 'ratchet-library-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function projectWith(files: Record<string, string> = {}) {
  const root = mkdtempSync(join(scratch, 'case-'));
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const toolchain: Toolchain = {
    project: { root, kind: 'lake' },
    version: '',
    lean: join(scratch, 'lean', 'bin', 'lean'),
    env: { LEAN_PATH: 'build' },
    sourceRoots: [root],
  };
  /** Opens at the last `sorry`, or else at the end. */
  const open = (text: string, signal?: AbortSignal) =>
    openLibrary(toolchain, join(root, 'Main.lean'), text, text.includes('sorry') ? text.lastIndexOf('sorry') : text.length, { signal });
  return { root, toolchain, write, open };
}

export const libraryOf = (text: string, files?: Record<string, string>) => projectWith(files).open(text);

export const names = (premises: Premise[]) => premises.map(({ name }) => name);

/** The declaration's own goal. */
export const OWN = { goals: [] };
