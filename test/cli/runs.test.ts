// Whole runs of the bundled command line on lone files, with real Lean.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedEndpoint } from '../support/endpoint';
import { anyAlive, bundle, descendants, env, folderWith, ratchet, read, ROOT, start, until } from './harness';

const EASY = 'theorem t (a b : Nat) (h : a < b) : a ≠ b := sorry\n';

/** A limit on the size of files cuts a write short as a full disk does, and needs no privilege. */
const withNoRoom = (cwd: string, ...args: string[]) =>
  spawnSync('sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', process.execPath, bundle(), ...args], { cwd, env, encoding: 'utf8' });

describe('lean-ratchet on lone files', () => {
  it('prints a diff for git, changes nothing, and goes on past a file that it cannot read', async () => {
    const input = `${EASY}theorem u (a : Nat) : a ≤ a + 1 := by\n  sorry`.replaceAll('\n', '\r\n');
    const cwd = folderWith(input, 'my proofs é.lean');
    writeFileSync(join(cwd, 'Latin.lean'), Buffer.from('-- é', 'latin1'));
    const { code, stdout, stderr } = await ratchet(cwd, 'prove', '.', '--jobs', '2');
    assert.equal(code, 1, stderr);
    assert.match(stderr, /Latin\.lean is not UTF-8/);
    assert.match(stderr, /my proofs é\.lean:3:3: proved u/);
    assert.equal(read(cwd, 'my proofs é.lean'), input);
    execFileSync('git', ['apply'], { cwd, input: stdout, stdio: 'pipe' });
    assert.doesNotMatch(read(cwd, 'my proofs é.lean'), /sorry|[^\r]\n/);
  });

  it('changes only the holes in a file with mixed line ends, tabs and decomposed accents', async () => {
    const text = (proof: string) =>
      `-- Cafe\u0301\t𝓐\r\ntheorem «e\u0301» : /-\te\u0301 𝓐 -/ True := ${proof} -- \t\nexample : True := ${proof}\r\n\n`;
    const cwd = folderWith(text('sorry'), 'e\u0301.lean');
    const { code, stdout, stderr } = await ratchet(cwd, 'prove', '.', '--write', '--json');
    assert.equal(code, 0, stderr);
    assert.equal(read(cwd, 'e\u0301.lean'), text(JSON.parse(stdout).files[0].targets[0].outcome.edit.text));
  });

  // A terminal that is closed sends SIGHUP.
  for (const signal of ['SIGKILL', 'SIGHUP'] as const) {
    it(`leaves no process after ${signal}, though Lean is busy where nothing interrupts it`, async () => {
      const input = `#eval do IO.FS.writeFile "busy" ""; IO.sleep 60000\n${EASY}`;
      const cwd = folderWith(input);
      const run = start(cwd, ['prove', 'Case.lean', '--write']);
      await until(() => existsSync(join(cwd, 'busy')), 'Lean is busy');
      const lean = descendants(run.child.pid!);
      assert.notEqual(lean.length, 0);
      run.child.kill(signal);
      await until(() => !anyAlive([run.child.pid!, ...lean]), 'every process has ended', 5000);
      assert.equal(read(cwd, 'Case.lean'), input);
    });
  }

  it('writes through a link, and leaves a read-only file alone with its proof in the diff', async () => {
    const cwd = folderWith(EASY, 'Real.lean');
    symlinkSync('Real.lean', join(cwd, 'Link.lean'));
    chmodSync(join(cwd, 'Real.lean'), 0o444);
    const refused = await ratchet(cwd, 'prove', 'Link.lean', '--write');
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /read-only/);
    assert.match(refused.stdout, /^\+theorem t/m);
    assert.equal(read(cwd, 'Real.lean'), EASY);

    chmodSync(join(cwd, 'Real.lean'), 0o640);
    const { code, stdout } = await ratchet(cwd, 'prove', 'Link.lean', '--write', '--json');
    assert.equal(code, 0);
    assert.equal(JSON.parse(stdout).files[0].targets[0].resumed, true);
    assert.ok(lstatSync(join(cwd, 'Link.lean')).isSymbolicLink());
    assert.equal(lstatSync(join(cwd, 'Real.lean')).mode & 0o777, 0o640);
    assert.doesNotMatch(read(cwd, 'Real.lean'), /sorry/);
  });

  it('leaves the file whole when there is no room to write it', () => {
    const input = `${EASY}${'-- padding\n'.repeat(1000)}`;
    const cwd = folderWith(input);
    const { status, stdout, stderr } = withNoRoom(cwd, 'prove', 'Case.lean', '--write');
    assert.equal(status, 2, stderr);
    assert.match(stdout, /^\+theorem t/m);
    assert.deepEqual([read(cwd, 'Case.lean'), readdirSync(cwd)], [input, ['Case.lean']]);
  });

  it('prints one JSON value, though the report then fails', () => {
    const { stdout, stderr } = withNoRoom(folderWith(''), 'prove', 'Missing.lean', '--json', '--report', 'r.html');
    assert.match(stderr, /report cannot be written/);
    assert.equal(JSON.parse(stdout).summary.problems, 1);
  });

  it('prints a JSON error for a wrong flag', async () => {
    const { code, stdout } = await ratchet(folderWith(EASY), 'prove', 'Case.lean', '--json', '--bogus');
    assert.deepEqual([code, JSON.parse(stdout).error], [2, { kind: 'setting', message: "unknown option '--bogus'" }]);
  });

  it('says that --line kept it from the other holes', async () => {
    const { code, stderr } = await ratchet(folderWith(`-- A note.\n\n${EASY}`), 'prove', 'Case.lean', '--line', '2');
    assert.equal(code, 0);
    assert.match(stderr, /Only the declaration on line 2 was looked at/);
  });

  it("tells of a model's trouble once, though the proof is found", async () => {
    const cutOff = { text: 'omeg', finish: 'length' };
    const endpoint = await scriptedEndpoint(() => (endpoint.requests.length === 1 ? cutOff : 'omega'));
    const flags = ['--no-automation', '--strategy', 'refine', '--base-url', endpoint.url, '--model', 'scripted'];
    const { code, stderr } = await ratchet(folderWith(EASY), 'prove', 'Case.lean', ...flags).finally(endpoint.close);
    assert.deepEqual([code, stderr.match(/ran out of room/g)?.length], [0, 1]);
  });

  it('keeps what is conditional out of the file until it is asked for', async () => {
    const input = 'opaque P : Nat → Prop\n@[simp] theorem wish (a : Nat) : P a := sorry\ntheorem t : P 3 := sorry\n';
    const cwd = folderWith(input);
    const found = await ratchet(cwd, 'prove', 'Case.lean', '--line', '3', '--write', '--json', '--timeout', '3');
    const results = JSON.parse(found.stdout);
    assert.deepEqual([found.code, results.files[0].targets[0].outcome.leansOn, read(cwd, 'Case.lean')], [1, ['wish'], input]);
    writeFileSync(join(cwd, 'run.json'), found.stdout);
    assert.equal((await ratchet(cwd, 'merge', 'run.json', '--write', '--accept-conditional')).code, 0);
    assert.equal(read(cwd, 'Case.lean').match(/sorry/g)?.length, 1);

    const manual = read(ROOT, 'docs/command-line.md');
    const [file] = results.files;
    for (const key of [results, results.summary, file, file.targets[0], file.targets[0].outcome].flatMap(Object.keys))
      assert.match(manual, new RegExp(`[\`"]${key}[\`"]`));
  });

  it('stops when its time is up, and says how to go on', async () => {
    const { code, stdout, stderr } = await ratchet(
      folderWith('example (n : Nat) : n * n = n := sorry\n'),
      'prove',
      'Case.lean',
      '--max-time',
      '1',
      '--json',
    );
    assert.deepEqual([code, JSON.parse(stdout).stopped], [1, 'time']);
    assert.match(stderr, /same command carries on/);
  });

  it('takes no settings from the folder that it runs in', async () => {
    const cwd = folderWith(EASY);
    for (const name of ['config.json', 'lean-ratchet.json', '.lean-ratchet.json'])
      writeFileSync(join(cwd, name), '{"models":{"default":{"baseUrl":"http://127.0.0.1:1","model":"m"}}}');
    assert.match((await ratchet(cwd, 'prove', 'Case.lean', '--no-automation')).stderr, /no model is set/);
  });
});

describe('lean-ratchet given bad input', () => {
  const cwd = folderWith(EASY);
  writeFileSync(join(cwd, 'Mark.lean'), `\uFEFF${EASY}`);
  writeFileSync(join(cwd, 'Return.lean'), `-- note\n${EASY}`.replaceAll('\n', '\r'));
  writeFileSync(join(cwd, 'Import.lean'), `import No.Such\n${EASY}`);
  writeFileSync(join(cwd, 'Huge.lean'), '');
  truncateSync(join(cwd, 'Huge.lean'), 10_000_001);
  writeFileSync(join(cwd, 'notes.md'), 'Mine.');
  execFileSync('mkfifo', ['pipe', 'Pipe.lean'], { cwd });
  const cases: [string, RegExp, object?][] = [
    ['prove Missing.lean', /does not exist/],
    ['prove Mark.lean', /byte-order mark/],
    ['prove Return.lean', /CR alone/],
    ['prove Huge.lean', /over the limit of 10 MB/],
    ['prove Import.lean', /import .* cannot be loaded/],
    ['prove Case.lean', /Lean was not found/, { PATH: cwd, ELAN_HOME: cwd }],
    ['prove Case.lean --line 9', /no line 9/],
    ['prove Case.lean --timeout 0', /seconds above 0/],
    ['prove Case.lean --set rounds=-1', /rounds/],
    ['prove Case.lean --base-url localhost:8000 --model m', /starts with http/],
    ['prove ', /path is empty/],
    ['prove Case.lean --model m', /add --base-url/],
    ['prove Case.lean --base-url http://127.0.0.1:1 --model m --key-env UNSET_KEY', /UNSET_KEY is empty or not set/],
    ['prove Case.lean --shard 1/2', /cannot --write/],
    ['prove Case.lean --report no/folder/r.html', /report cannot be written/],
    ['prove Case.lean --report pipe', /report cannot be written/],
    ['prove Case.lean --report notes.md', /would replace a file that is not a web page/],
    ['prove Case.lean --report ', /it is a folder/],
    ['prove Pipe.lean', /is a pipe or a device/],
    ['prove Case.lean:1:46:', /name it as Case.lean --line 1\./],
    ['prove Case.lean --jobs 999999999', /at most 1024/],
    ['merge Case.lean', /not the whole --json output/],
  ];
  for (const [command, cause, more] of cases) {
    it(`${command}: one sentence, exit 2, and the file untouched`, async () => {
      const { code, stdout, stderr } = await start(cwd, [...command.split(' '), '--write'], more).done;
      assert.deepEqual([code, stdout, read(cwd, 'Case.lean')], [2, '', EASY]);
      assert.match(stderr, cause);
      assert.equal(
        stderr
          .trim()
          .split('\n')
          .filter((line) => !line.startsWith('(--help')).length,
        1,
        stderr,
      );
      assert.ok(!existsSync(join(cwd, 'no')));
    });
  }
});

describe('docs/command-line.md', () => {
  it('names every flag that --help does', async () => {
    const manual = read(ROOT, 'docs/command-line.md');
    for (const command of ['prove', 'repair', 'merge', 'doctor']) {
      const { code, stdout } = await ratchet(ROOT, command, '--help');
      assert.equal(code, 0);
      for (const flag of stdout.match(/--[a-z-]+/g)!) assert.ok(manual.includes(flag), flag);
    }
  });
});
