// What Lean, Lake and a kill may not cost the user.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildImports } from '../../src/lean/file';
import { runLakeEnv } from '../../src/lean/manifest';
import { LeanPool, type PoolOptions } from '../../src/lean/pool';
import { writeSource } from '../../src/lean/source';
import { proposeHoles } from '../../src/syntax/holes';
import { bundle, env, ratchet, read } from '../cli/harness';
import { lakeProject, never, scratchFile } from '../support/lean';

const HOLE = 'theorem t (a : Nat) : a < a + 1 := by sorry\n';
const pools: LeanPool[] = [];
const open = (path: string, options: PoolOptions = {}) => (
  pools.push(new LeanPool({ searchers: 1, ...options })),
  pools.at(-1)!.open(path)
);
const closePools = () => pools.splice(0).forEach((pool) => pool.dispose());

describe('a project with no manifest keeps its lean-toolchain', () => {
  afterEach(closePools);
  const PINNED = 'leanprover/lean4:v4.33.0\n';
  const project = (dependency: Record<string, string>) =>
    lakeProject({
      'lakefile.toml': 'name = "demo"\n[[require]]\nname = "dep"\npath = "dep"\n[[lean_lib]]\nname = "Demo"\n',
      'Demo.lean': HOLE,
      'Demo/A.lean': '',
      ...dependency,
    });
  const NEWER = { 'dep/lakefile.toml': 'name = "dep"\n', 'dep/lean-toolchain': 'leanprover/lean4:v4.99.0\n' };

  for (const command of ['prove', 'doctor'])
    it(`in ${command}, though a dependency has a newer one`, async () => {
      const root = project(NEWER);
      const { code, stderr } = await ratchet(root, command, '.');
      assert.deepEqual([code, read(root, 'lean-toolchain')], [0, PINNED], stderr);
    });

  it('when the manifest is removed before Lean or a build starts', async () => {
    const root = project(NEWER);
    const file = await open(join(root, 'Demo.lean'));
    for (const use of [() => file.messages(HOLE, { signal: never }), () => buildImports(file, 'import Demo.A\n', never)]) {
      rmSync(join(root, 'lake-manifest.json'));
      await use();
      assert.equal(read(root, 'lean-toolchain'), PINNED);
    }
  });

  it('with a Lake that is too old to be told so', async () => {
    const lake = scratchFile('#!/bin/sh\ntest "$*" = env\n', 'lake');
    chmodSync(lake, 0o755);
    assert.equal((await runLakeEnv(lake, { cwd: project({}), env })).ok, true);
  });

  it("though a dependency's hook overwrites it", async () => {
    const hook = 'post_update do IO.FS.writeFile ((← getRootPackage).dir / "lean-toolchain") "other"';
    const root = project({ 'dep/lakefile.lean': `import Lake\nopen Lake DSL\npackage dep\n${hook}\n` });
    await open(join(root, 'Demo.lean'));
    assert.equal(read(root, 'lean-toolchain'), PINNED);
  });
});

describe("a Lean process's memory and crashes", () => {
  afterEach(closePools);
  const WIDE = 'def wide (n : Nat) := Id.run do\n  let mut xs := []\n  for i in [0:n] do xs := i :: xs\n  return xs.length\n';
  const macro = (name: string, work: string) =>
    `macro "${name}" : tactic => if ${work} = 0 then \`(tactic| fail) else \`(tactic| trivial)\n`;
  const statuses = (checks: { status: string }[]) => checks.map(({ status }) => status);

  it('leave out what it imports, and a runaway script costs only its own result', async () => {
    const text = `import Lean\n${WIDE}${macro('eat', 'wide 100000000')}theorem t : True := by sorry\n`;
    const checker = (await open(scratchFile(text), { memoryMb: 700 })).checker(text, proposeHoles(text).at(-1)!.site);
    assert.deepEqual(statuses(await checker.check(['fail', 'eat', 'trivial'], { signal: never, quiet: true })), [
      'error',
      'error',
      'closed',
    ]);
  });

  it("are left to Lean's own limit, raised by the size of the libraries, where they cannot be watched", async () => {
    const platform = Object.getOwnPropertyDescriptor(process, 'platform');
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    try {
      const lines: string[] = [];
      const file = await open(scratchFile(''), { memoryMb: 512, log: (line) => lines.push(line) });
      assert.deepEqual(await file.messages('import Lean\nexample : 1 < 2 := by simp\n', { signal: never }), []);
      assert.match(lines[0], new RegExp(`-M${512 + file.toolchain.importableMb} `));
    } finally {
      Object.defineProperty(process, 'platform', platform);
    }
  });

  it('are not blamed on the next target when a script that was given up runs on', async () => {
    const fuse = macro('fuse', '(dbgSleep 1500 fun _ => wide 100000000)');
    const text = `${WIDE}${fuse}macro "nap" : tactic => \`(tactic| sleep 8000)\ntheorem one : True := by sorry\ntheorem two : True := by sorry\n`;
    const file = await open(scratchFile(text), { memoryMb: 700 });
    const [one, two] = proposeHoles(text).map(({ site }) => file.checker(text, site));
    assert.deepEqual(statuses(await one.check(['fuse'], { signal: never, quiet: true, limitMs: 300 })), ['timeout']);
    assert.deepEqual(statuses(await two.check(['nap; trivial'], { signal: never, quiet: true })), ['closed']);
  });
});

describe('a write', () => {
  it("that is killed leaves nothing once the command has run again, and no file of the user's goes", async () => {
    const cwd = dirname(scratchFile(HOLE));
    writeFileSync(join(cwd, 'Case.lean.1234567890'), 'a backup');
    const killer = scratchFile(
      `const fs = require('node:fs'), rename = fs.renameSync;
      fs.renameSync = (from, to) => (to.endsWith('Case.lean') ? process.kill(process.pid, 'SIGKILL') : rename(from, to));`,
      'killer.cjs',
    );
    const { signal } = spawnSync(process.execPath, ['--require', killer, bundle(), 'prove', 'Case.lean', '--write'], { cwd, env });
    assert.deepEqual([signal, read(cwd, 'Case.lean'), readdirSync(cwd).length], ['SIGKILL', HOLE, 3]);
    await ratchet(cwd, 'repair', 'Case.lean');
    assert.deepEqual(readdirSync(cwd), ['Case.lean', 'Case.lean.1234567890']);
  });

  it("keeps the file's permissions", async () => {
    const path = scratchFile('old');
    chmodSync(path, 0o666);
    await writeSource(path, 'old', 'new');
    assert.deepEqual([read(path), statSync(path).mode & 0o777], ['new', 0o666]);
  });
});
