import assert from 'node:assert/strict';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, it } from 'mocha';
import { buildImports } from '../../src/lean/file';
import { LeanPool } from '../../src/lean/pool';
import { findProject } from '../../src/lean/project';
import { proposeHoles } from '../../src/syntax/holes';
import { lakeProject, never, runOn, scratchFile } from '../support/lean';
import { workersOn } from '../support/processes';

const pools: LeanPool[] = [];
const newPool = (options = {}) => (pools.push(new LeanPool(options)), pools.at(-1)!);
const errorsOf = async (file, text: string) =>
  (await file.messages(text, { signal: never })).filter(({ severity }) => severity === 'error').map((error) => error.text);

describe('a project', () => {
  afterEach(() => pools.splice(0).forEach((pool) => pool.dispose()));

  it("is found from a dependency's file, and refused without a toolchain", () => {
    const root = lakeProject({ '.lake/packages/p/lean-toolchain': 'other' });
    assert.equal(findProject(join(root, '.lake/packages/p/P.lean')).root, root);
    rmSync(join(root, 'lean-toolchain'));
    assert.throws(() => findProject(join(root, 'Demo.lean')), /no lean-toolchain/);
  });

  it('is checked with its `leanOptions`, and gains no file of ours', async () => {
    const text = 'theorem t : n + 0 = n := rfl\ntheorem u : 1 = 1 := sorry\n';
    const root = lakeProject({
      'Demo.lean': text,
      'lakefile.toml': 'name = "demo"\n[leanOptions]\nautoImplicit = false\n[[lean_lib]]\nname = "Demo"\n',
    });
    const file = await newPool().open(join(root, 'Demo.lean'));
    assert.match((await errorsOf(file, text))[0], /Unknown identifier `n`/);
    assert.equal((await runOn(text, { file })).outcome.verdict, 'proved');
    assert.deepEqual(
      readdirSync(root)
        .filter((name) => !/^\.?lake/.test(name))
        .sort(),
      ['Demo.lean', 'lean-toolchain'],
    );
  });

  it('names an option that Lean refuses, even in a file with no import', async () => {
    const text = 'theorem t : 1 = 1 := rfl\n';
    const root = lakeProject({
      'Demo.lean': text,
      'lakefile.toml': 'name = "demo"\n[leanOptions]\nnonesuch = true\n[[lean_lib]]\nname = "Demo"\n',
    });
    await assert.rejects(errorsOf(await newPool().open(join(root, 'Demo.lean')), text), { kind: 'broken-import', message: /nonesuch/ });
  });

  it('names an unbuilt import, builds it on request, and notices when it changes', async () => {
    const text = 'import Demo.A\ntheorem t : a = 1 := rfl\n';
    const root = lakeProject({ 'Demo.lean': text, 'Demo/A.lean': 'def a := 1\n' });
    const open = (
      (pool) => () =>
        pool.open(join(root, 'Demo.lean'))
    )(newPool());
    await assert.rejects(errorsOf(await open(), text), { kind: 'unbuilt-import' });
    await buildImports(await open(), text, never);
    assert.deepEqual(await errorsOf(await open(), text), []);
    writeFileSync(join(root, 'Demo/A.lean'), 'def a := 2\n');
    await assert.rejects(errorsOf(await open(), text), { kind: 'unbuilt-import' });
    await assert.rejects(errorsOf(await open(), 'import Nowhere\n'), { kind: 'broken-import' });
  });
});

describe('a Lean process', () => {
  afterEach(() => pools.splice(0).forEach((pool) => pool.dispose()));
  const SPIN = `${'iterate 20 '.repeat(8)}skip`;

  async function checkerOn(text: string, options = {}) {
    const path = scratchFile(text);
    return { path, checker: (await newPool({ searchers: 1, ...options }).open(path)).checker(text, proposeHoles(text).at(-1)!.site) };
  }

  it('that is killed is replaced, and only the script that it was running fails', async () => {
    const { path, checker } = await checkerOn('set_option maxHeartbeats 0 in\ntheorem t : True := by sorry\n');
    const killWorkers = () => (setTimeout(() => workersOn(path).forEach((pid) => process.kill(pid, 'SIGKILL')), 300), false);
    const checks = await checker.check(['fail', SPIN, 'trivial'], {
      signal: never,
      quiet: true,
      until: (_, index) => index === 0 && killWorkers(),
    });
    assert.deepEqual(
      checks.map(({ status }) => status),
      ['error', 'error', 'closed'],
    );
  });

  it('that hangs where nothing interrupts it does not hold up the rest', async () => {
    const { checker } = await checkerOn('macro "nap" : tactic => `(tactic| sleep 600000)\ntheorem t : True := by sorry\n');
    const checks = await checker.check(['nap', 'skip; nap', 'skip; skip; nap', 'trivial'], { signal: never, quiet: true, limitMs: 400 });
    assert.deepEqual(
      checks.map(({ status }) => status),
      ['timeout', 'timeout', 'timeout', 'closed'],
    );
  });

  it('that overflows its stack or eats memory is replaced', async () => {
    const macro = (name: string, work: string) =>
      `macro "${name}" : tactic => if ${work} = 0 then \`(tactic| fail) else \`(tactic| trivial)\n`;
    const work =
      'def deep : Nat → Nat\n  | 0 => 0\n  | n + 1 => deep n + 1\ndef wide (n : Nat) := Id.run do\n  let mut xs := []\n  for i in [0:n] do xs := i :: xs\n  return xs.length\n';
    const { checker } = await checkerOn(
      `${work}${macro('dive', 'deep 100000000')}${macro('eat', 'wide 100000000')}theorem t : True := by sorry\n`,
      { memoryMb: 700 },
    );
    const checks = await checker.check(['dive', 'eat', 'trivial'], { signal: never, quiet: true });
    assert.deepEqual(
      checks.map(({ status }) => status),
      ['error', 'error', 'closed'],
    );
  });

  it('is stopped by cancelling, even while it loads', async () => {
    const text = 'theorem slow : True := by\n  sleep 600000\n  trivial\n';
    const path = scratchFile(text);
    const file = await newPool().open(path);
    const cancel = new AbortController();
    await file.messages('', { signal: never });
    setTimeout(() => cancel.abort(), 500);
    await assert.rejects(file.messages(`${text}theorem u : True := trivial`, { signal: cancel.signal }), { name: 'AbortError' });
    while (workersOn(path).length > 0) await new Promise((resolve) => setTimeout(resolve, 100));
    assert.deepEqual(await errorsOf(file, 'theorem u : True := trivial'), []);
  });
});
