// Whole runs on Lake projects. In each, the importer's name sorts first, so only the imports can give the right order.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import which from 'which';
import { lakeProject } from '../support/lean';
import { bundle, env, folderWith, ratchet, read } from './harness';

const DOUBLE = '@[irreducible] def double (n : Nat) := n + n\n';
const holes = () =>
  lakeProject({
    'Demo.lean': 'import Demo.Base\ntheorem top (n : Nat) : double n % 2 = 0 := by\n  rw [double_eq]\n  sorry\n',
    'Demo/Base.lean': `${DOUBLE}theorem double_eq (n : Nat) : double n = 2 * n := by\n  unfold double\n  sorry\n`,
    '.lake/packages/other/Other.lean': 'theorem other : True := sorry\n',
  });
const builds = (cwd: string) => execFileSync('lake', ['build', '--wfail'], { cwd, stdio: 'pipe' });

describe('lean-ratchet on a Lake project', () => {
  it('names an unbuilt import, then proves a hole and the lemma that it needs in one run', async () => {
    const cwd = holes();
    const alone = await ratchet(cwd, 'prove', 'Demo.lean');
    assert.equal(alone.code, 2);
    assert.match(alone.stderr, /--build/);
    const sick = await ratchet(cwd, 'doctor');
    assert.equal(sick.code, 2);
    assert.match(sick.stdout, /FAIL +imports .*lake build/);

    const { code, stderr } = await ratchet(cwd, 'prove', '.', '--write');
    assert.equal(code, 0, stderr);
    assert.match(stderr, /Wrote Demo.Base\.lean[^]*Building the imports of Demo\.lean[^]*Proved 2 of 2/);
    builds(cwd);
    assert.match(read(cwd, '.lake/packages/other/Other.lean'), /sorry/);
    assert.equal((await ratchet(cwd, 'doctor')).code, 0);
  });

  it('reaches the importers of a file that stays red, with and without --write, and leaves no stand-in', async () => {
    const files = {
      'lakefile.toml': 'name = "demo"\ndefaultTargets = ["Demo"]\nleanOptions = { autoImplicit = false }\n\n[[lean_lib]]\nname = "Demo"\n',
      'Demo.lean': 'import Demo.Base\ntheorem top (n : Nat) : double n = 2 * n := by\n  rw [double_eq]\n  rfl\n',
      'Demo/Base.lean': `${DOUBLE}theorem double_eq (n : Nat) : double n = 2 * n := by\n  unfold double\n  rw [Nat.two_mull]\n`,
      'Demo/Aside.lean':
        'import Demo.Base\ntheorem wrong : Missing := trivial\ndef seven : Nat := 7\ndef cut : Nat := (1 +\n#check none.nothing\n',
      'Demo/Above.lean': 'import Demo.Aside\ntheorem above : seven = 7 := Eq.refll 7\ntheorem unbound : n + 0 = n := rfl\n',
    };
    const cwd = lakeProject(files);
    const dry = await ratchet(cwd, 'repair', '.');
    assert.match(dry.stderr, /Repaired 3 of 7/);
    // Only with the project's options is this an error.
    assert.match(dry.stderr, /failed unbound: The error is in the statement/);
    for (const [name, text] of Object.entries(files)) assert.equal(read(cwd, name), text);
    assert.deepEqual(globSync('**/*.olean', { cwd, dot: true, ignore: '.lake/config/**' }), []);

    const { code, stdout } = await ratchet(cwd, 'repair', '.', '--write', '--diff');
    assert.deepEqual([code, stdout], [1, dry.stdout]);
    assert.equal(read(cwd, 'Demo/Above.lean'), files['Demo/Above.lean'].replace('refll', 'refl'));
    assert.equal(read(cwd, 'Demo/Aside.lean'), files['Demo/Aside.lean']);
    assert.deepEqual(globSync('**/Aside.olean', { cwd, dot: true }), []);
    builds(cwd);
  });

  it('merges shards to the same files as one run, and refuses a forged proof', async () => {
    const whole = holes();
    writeFileSync(join(whole, 'Demo/More.lean'), [1, 2, 3].map((n) => `example (a : Nat) : a < a + ${n} := sorry\n`).join(''));
    execFileSync('lake', ['build', 'Demo.Base'], { cwd: whole, stdio: 'pipe' });
    const cwd = folderWith('', 'notes');
    cpSync(whole, cwd, { recursive: true });
    const shard = `"${process.execPath}" "${bundle()}" prove . --timeout 4 --shard {}/2 --json > {}.json`;
    const hasParallel =
      which.sync('parallel', { nothrow: true }) && /GNU/.test(spawnSync('parallel', ['--version'], { encoding: 'utf8' }).stdout);
    const [program, ...args] = hasParallel
      ? ['parallel', shard, ':::', '1', '2']
      : ['sh', '-c', `${shard.replaceAll('{}', '1')} & ${shard.replaceAll('{}', '2')}; wait`];
    spawnSync(program, args, { cwd, env });
    const parts = ['1.json', '2.json'].map((name) => JSON.parse(read(cwd, name)));
    assert.deepEqual(parts.map(({ summary }) => summary.targets).sort(), [2, 3]);

    const more = parts[0].files.find(({ path }) => path === 'Demo/More.lean');
    more.targets[0].outcome.edit.text = 'by rfl';
    writeFileSync(join(cwd, 'forged.json'), JSON.stringify({ ...parts[0], files: [more] }));
    const forged = await ratchet(cwd, 'merge', 'forged.json');
    assert.equal(forged.code, 1);
    assert.match(forged.stderr, /failed example: Lean rejects it[^]*Missing or unfinished: shard 2\/2/);
    assert.doesNotMatch(forged.stdout, /by rfl/);

    for (const { code, stderr } of await Promise.all([
      ratchet(cwd, 'merge', '1.json', '2.json', '--write'),
      ratchet(whole, 'prove', '.', '--write'),
    ]))
      assert.equal(code, 0, stderr);
    for (const name of ['Demo.lean', 'Demo/Base.lean', 'Demo/More.lean']) assert.equal(read(cwd, name), read(whole, name));
    assert.match((await ratchet(cwd, 'merge', '1.json', '2.json')).stderr, /not the text that the shards worked on/);
  });
});
