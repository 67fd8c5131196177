import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findTargets } from '../../src/engine/jobs';
import { runTarget } from '../../src/engine/run-target';
import { LeanPool } from '../../src/lean/pool';
import type { RunEvent } from '../../src/provers/events';
import type { Run } from '../../src/provers/run';
import { parseSettings } from '../../src/settings';
import type { Target } from '../../src/syntax/target';
import { applyEdits, normalise } from '../../src/text/text';

export const pool = new LeanPool({ idleMs: 20_000 });
export const never = new AbortController().signal;

const scratch = mkdtempSync(join(tmpdir(), 'ratchet-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

function folderWith(files: Record<string, string>) {
  const root = mkdtempSync(join(scratch, 'case-'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

export const scratchFile = (text: string, name = 'Case.lean') => join(folderWith({ [name]: text }), name);

export const lakeProject = (files: Record<string, string>) =>
  folderWith({
    ...('lakefile.lean' in files ? {} : { 'lakefile.toml': 'name = "demo"\ndefaultTargets = ["Demo"]\n\n[[lean_lib]]\nname = "Demo"\n' }),
    'lean-toolchain': 'leanprover/lean4:v4.33.0\n',
    ...files,
  });

/** One buffer that is never saved. Tests share it, so that Lean starts once. */
export const buffer = () => pool.open(join(scratch, 'Buffer.lean'));

/** Runs the first target of a lone file. `written` has a proved or conditional edit applied. */
export async function runOn(
  saved: string,
  { kind = 'hole', settings = {}, ...rest }: { kind?: Target['kind']; settings?: object } & Partial<Omit<Run, 'settings'>> = {},
) {
  const file = rest.file ?? (await buffer());
  const text = normalise(saved);
  const target = rest.target ?? (await findTargets(file, text, kind, { signal: never }))[0];
  if (!target) throw new Error('The text has no target.');
  const events: RunEvent[] = [];
  const emit = (event: RunEvent) => {
    events.push(event);
    rest.emit?.(event);
  };
  const outcome = await runTarget({ signal: never, ...rest, file, text, target, settings: parseSettings(settings), emit });
  return { outcome, events, written: 'edit' in outcome ? applyEdits(saved, [outcome.edit]) : saved };
}
