// Runs that are stopped again and again, each after the same small amount of work.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runBatch, type BatchEvent, type BatchOptions } from '../../src/engine/batch';
import { findFiles } from '../../src/engine/files';
import { Journal } from '../../src/engine/journal';
import { toResults } from '../../src/engine/results';
import { describeTally, tally } from '../../src/engine/summary';
import { writeSource } from '../../src/lean/source';
import { parseSettings } from '../../src/settings';
import { lakeProject, pool } from '../support/lean';

const CLEAN = 'theorem fine : True := by trivial\n';
const EASY = 'theorem easy (a : Nat) : a < a + 1 := sorry\n';
const hopeless = (name: string) => `theorem ${name} (a : Nat) : a < a := sorry\n`;
const modules = (...texts: string[]) => lakeProject(Object.fromEntries(texts.map((text, index) => [`Demo/M${index}.lean`, text])));

/** Stops a run as it begins to load one file too many. */
const afterLoads = (most: number) => (event: BatchEvent) => event.type === 'loading' && most-- === 0;

async function resume(root: string, stopsAt: (event: BatchEvent) => boolean, options: Partial<BatchOptions> = {}) {
  const stop = new AbortController();
  const result = await runBatch({
    files: await findFiles([join(root, 'Demo')]),
    kind: 'hole',
    settings: parseSettings({ automation: 'autosolve' }),
    pools: [pool],
    journal: new Journal(join(root, 'run.jsonl')),
    signal: stop.signal,
    listener: (event) => stopsAt(event) && stop.abort(),
    ...options,
  });
  return { ...result, summary: describeTally(tally(result.files), options.kind ?? 'hole') };
}

describe('a run that is resumed', () => {
  it('gets past the files with no hole, and says how many it has not reached', async () => {
    const root = modules(CLEAN, CLEAN, CLEAN, CLEAN, EASY);
    const first = await resume(root, afterLoads(2));
    assert.equal(first.summary, 'Stopped before any hole was found; 3 files not reached.');
    assert.equal(toResults(first, { kind: 'hole' }, root, false).summary.unreached, 3);
    assert.equal((await resume(root, afterLoads(2))).summary, 'Proved 1 of 1 hole; 1 file not reached.');
    const last = await resume(root, afterLoads(2));
    assert.deepEqual([last.summary, last.stopped], ['Proved 1 of 1 hole.', undefined]);
  });

  it('gets past the files with no error, and mends an import before the file that waits for it', async () => {
    const red = 'theorem twice (n : Nat) : n + n = 2 * n := by\n  rw [Nat.two_mull]\n';
    const root = modules(CLEAN, CLEAN, red, `import Demo.M2\n${CLEAN}`);
    const options = { kind: 'repair', write: writeSource, settings: parseSettings({}) } as const;
    assert.equal((await resume(root, afterLoads(2), options)).summary, 'Stopped before any error was found; 2 files not reached.');
    const last = await resume(root, afterLoads(2), options);
    assert.deepEqual([last.summary, last.stopped], ['Repaired 1 of 1 declaration.', undefined]);
  });

  it('gets past the files whose targets have failed', async () => {
    const root = modules(hopeless('a'), hopeless('b'), hopeless('c'));
    await resume(root, afterLoads(2));
    await resume(root, afterLoads(2));
    const last = await resume(root, afterLoads(2));
    assert.deepEqual([last.summary, last.stopped], ['Proved 0 of 3 holes; 3 failed.', undefined]);
  });

  it('gives each target its turn, though no search fits in a run', async () => {
    const root = modules(hopeless('a') + hopeless('b'), hopeless('c'));
    const begun: string[] = [];
    const atSearch = (event: BatchEvent) => event.type === 'started' && event.pass === 'full' && begun.push(event.item.target.name) > 0;
    for (let runs = 0; runs < 4; runs++) await resume(root, atSearch);
    assert.deepEqual([...new Set(begun)].sort(), ['a', 'b', 'c']);
  });

  it('reads a clean file again when an import from outside the run has changed', async () => {
    const root = lakeProject({
      'Demo.lean': 'def one := 1\n',
      'Demo/M0.lean': 'import Demo\ntheorem same : one = 1 := rfl\n',
      'Demo/M1.lean': CLEAN,
    });
    const build = () => execFileSync('lake', ['build'], { cwd: root, stdio: 'pipe' });
    build();
    await resume(root, afterLoads(1), { kind: 'repair' });
    writeFileSync(join(root, 'Demo.lean'), 'def one := 2\n');
    build();
    const { files } = await resume(root, () => false, { kind: 'repair', settings: parseSettings({ timeout: 1 }) });
    assert.deepEqual(
      files.flatMap(({ items }) => items.map(({ target }) => target.name)),
      ['same'],
    );
  });
});
