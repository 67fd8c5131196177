// Other systems and older versions of Lean. Neither is at hand, so a script or an option stands in for what their sources show.
import assert from 'node:assert/strict';
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, describe, it } from 'mocha';
import { gate } from '../../src/gate/gate';
import { suggestionsIn } from '../../src/lean/batch';
import { buildImports, LeanFile } from '../../src/lean/file';
import { LeanPool } from '../../src/lean/pool';
import { findProject } from '../../src/lean/project';
import { findToolchain, isAtLeast } from '../../src/lean/toolchain';
import { pathFromLean, uriForLean } from '../../src/lean/worker';
import { buffer, lakeProject, never, scratchFile } from '../support/lean';

function script(body: string) {
  const path = scratchFile(`#!${process.execPath}\n${body}`, 'lean');
  chmodSync(path, 0o755);
  return path;
}

function filling(text: string, proof: string) {
  const start = text.lastIndexOf('sorry');
  return { kind: 'hole', edit: { start, end: start + 'sorry'.length, text: proof } } as const;
}

describe('a URI on Windows', () => {
  it('is read as Lean writes it', () => {
    assert.equal(pathFromLean('file:///c%3A/My%20Work/%CE%B1.lean', true), 'c:\\My Work\\α.lean');
    assert.equal(pathFromLean('file:////server/share/A.lean', true), '\\\\server\\share\\A.lean');
  });

  it("keeps a share's server where Lean does not drop it", () => {
    assert.equal(uriForLean('\\\\server\\share\\A.lean', true), 'file:////server/share/A.lean');
    assert.equal(uriForLean('C:\\My Work\\A.lean', true), 'file:///C:/My%20Work/A.lean');
  });
});

describe("a project's paths", () => {
  const pool = new LeanPool();
  after(() => pool.dispose());

  it('keep its own spelling when it is reached through a link, as in /tmp on macOS', async () => {
    const link = join(dirname(scratchFile('')), 'link');
    symlinkSync(lakeProject({ 'Demo.lean': '' }), link);
    const { sourceRoots } = await findToolchain(findProject(join(link, 'Demo.lean')));
    assert.equal(sourceRoots[0], link);
  });

  it('are watched outside its folder too', async () => {
    const other = lakeProject({ 'lakefile.toml': 'name = "other"\n[[lean_lib]]\nname = "Other"\n', 'Other.lean': 'def a := 1\n' });
    const text = 'import Other\n';
    const root = lakeProject({
      'lakefile.toml': `name = "demo"\n[[require]]\nname = "other"\npath = '${other}'\n[[lean_lib]]\nname = "Demo"\n`,
      'Demo.lean': text,
    });
    const file = await pool.open(join(root, 'Demo.lean'));
    await buildImports(file, text, never);
    await file.messages(text, { signal: never });
    assert.equal(file.isStale, false);
    writeFileSync(join(other, 'Other.lean'), 'def a := 2\n');
    assert.equal(file.isStale, true);
  });
});

describe('an older Lean', () => {
  const files: LeanFile[] = [];
  after(() => files.forEach((file) => file.stop()));

  /** A worker that reports unbuilt imports and then answers nothing. It notes its arguments beside itself. */
  function refusing(version: string) {
    const lean = script(`
      require('node:fs').writeFileSync(__filename + '.args', process.argv.slice(2).join(' '));
      const at = { line: 0, character: 0 };
      const diagnostics = [{ range: { start: at, end: at }, severity: 1, message: 'Imports are out of date and must be rebuilt' }];
      const body = JSON.stringify({ jsonrpc: '2.0', method: 'textDocument/publishDiagnostics', params: { version: 1, diagnostics } });
      process.stdin.once('data', () => process.stdout.write('Content-Length: ' + body.length + '\\r\\n\\r\\n' + body));
    `);
    const root = dirname(lean);
    const toolchain = { project: { root, kind: 'lake' as const }, version, lean, lake: lean, env: {}, sourceRoots: [] };
    const file = new LeanFile(join(root, 'A.lean'), toolchain, { memoryMb: 100, searchers: 1, log: () => undefined });
    files.push(file);
    return {
      load: (text: string) => file.messages(text, { signal: never, limitMs: 5000 }),
      args: () => readFileSync(`${lean}.args`, 'utf8'),
    };
  }

  it('is ordered by its version, whatever follows the number', () => {
    const versions = ['3.51.1', '4.7.0-rc2', '4.8.0-nightly-2024-04-01', '4.10.0', '5.0.0'];
    assert.deepEqual(
      versions.map((version) => isAtLeast({ version }, 8)),
      [false, false, true, true, true],
    );
  });

  it('is refused by name before 4.7', async () => {
    for (const version of ['3.51.1', '4.6.1']) {
      const root = dirname(script(`console.log('Lean (version ${version}, commit 0, Release)')`));
      await assert.rejects(findToolchain({ root, kind: 'lone' }, [root]), { message: new RegExp(`Lean ${version} is too old`) });
    }
  });

  it('has its unbuilt imports named, though it never says that it has finished', async () => {
    await assert.rejects(refusing('4.16.0').load('import B\n'), { kind: 'unbuilt-import' });
  });

  it('is given only options that it has', async () => {
    const { load, args } = refusing('4.7.0');
    await assert.rejects(load('import B\n'), { kind: 'unbuilt-import' });
    assert.deepEqual(args().match(/-D\S+/g), ['-Dserver.stderrAsMessages=false']);
  });

  it('is refused in a `module` before 4.30', async () => {
    await assert.rejects(refusing('4.29.1').load('module\nimport B\n'), /move to Lean 4\.30/);
    await assert.rejects(refusing('4.30.0').load('module\nimport B\n'), { kind: 'unbuilt-import' });
  });

  it('gives no verdict where `#print axioms` is refused', async () => {
    const text =
      'macro_rules | `(#print axioms $_) => Lean.Macro.throwError "refused"\ntheorem gap : False := sorry\ntheorem t : False := sorry\n';
    const [{ verdict }] = await gate(await buffer(), text, [filling(text, 'gap')], { signal: never });
    assert.equal(verdict, 'unchecked');
  });

  it('has its suggestions read with their indentation', () => {
    for (const message of ['Try this: exact f a\n  b', 'Try this:\n  exact f a\n    b', 'Try this:\n  [apply] exact f a\n    b'])
      assert.deepEqual(suggestionsIn(message), ['exact f a\n  b']);
    assert.deepEqual(suggestionsIn('Try these:\n• simp\n• omega'), ['simp', 'omega']);
  });
});
