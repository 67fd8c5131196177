// The files in version-1/ are as release 0.1.0 wrote or read them. Saved runs are in test/webview/fixtures.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { loadSettings } from '../../src/cli/options';
import { Engine } from '../../src/engine/engine';
import { Journal } from '../../src/engine/journal';
import { parseResults } from '../../src/engine/results';
import { parseSettings } from '../../src/settings';
import { never } from '../support/lean';
import { folderWith, ratchet, read } from './harness';

function stored() {
  const folder = folderWith('');
  cpSync(join(__dirname, 'version-1'), folder, { recursive: true });
  return folder;
}

describe('what version 1 stored', () => {
  it('opens as a config file, with every setting', async () => {
    const config = join(stored(), 'config.jsonc');
    assert.deepEqual(await loadSettings({ config }), { ...parseSettings({}), ...JSON.parse(JSON.stringify(parse(read(config)))) });
  });

  it('opens whole as `--json` results, and merges', async () => {
    const cwd = stored();
    const { diff, ...results } = JSON.parse(read(cwd, 'results.json'));
    assert.deepEqual(parseResults(read(cwd, 'results.json'), 'results.json'), results);
    const { code, stdout } = await ratchet(cwd, 'merge', 'results.json');
    assert.deepEqual([code, stdout], [1, diff]);
  });

  it('resumes as a journal, with its proof and its failure', async () => {
    const folder = stored();
    const engine = new Engine({ jobs: 1 });
    const { files } = await engine.runFiles(
      { files: ['/project/Case.lean'], kind: 'hole', settings: parseSettings({ timeout: 1 }) },
      { signal: never, journal: new Journal(join(folder, 'journal.jsonl')), read: async () => read(folder, 'Case.lean') },
    );
    assert.deepEqual(
      files[0].items.map(({ replayed, outcome }) => `${outcome.verdict} ${replayed}`),
      ['proved true', 'failed true'],
    );
  });

  it("opens as a benchmark's results and as its journal", async () => {
    const cwd = stored();
    const { trials } = JSON.parse(read(cwd, 'bench-results.json'));
    const merged = await ratchet(cwd, 'bench', '--merge', 'bench-results.json', '--json');
    assert.deepEqual(JSON.parse(merged.stdout).trials, trials);
    mkdirSync(join(cwd, 'out'));
    cpSync(join(cwd, 'bench-journal.jsonl'), join(cwd, 'out', 'journal.jsonl'));
    const resumed = await ratchet(cwd, 'bench', 'Proved.lean', '--out', 'out', '--timeout', '20', '--json');
    assert.deepEqual(JSON.parse(resumed.stdout).trials, trials);
  });
});
