import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { names, OWN, projectWith } from './project';

const MAIN = 'import A\ntheorem goal : True := sorry';
const moduleWith = (name: string) => `theorem ${name} : True := trivial\n${'-- Long enough to be worth caching.\n'.repeat(40)}`;

/** Opens the library in a process of its own, whose cache lies under `home`. */
async function lemmasElsewhere({ root, toolchain }: ReturnType<typeof projectWith>, home: string) {
  const script = `require('./src/premises/library.ts').openLibrary(...${JSON.stringify([toolchain, join(root, 'Main.lean'), MAIN, MAIN.length])})
    .then((library) => console.log(library.lemmas({ goals: [] }, 9).map(({ name }) => name).join()))`;
  const env = { ...process.env, HOME: home, XDG_CACHE_HOME: home, LOCALAPPDATA: home };
  return (await promisify(execFile)(process.execPath, ['--require', 'tsx/cjs', '-e', script], { env })).stdout.trim();
}

describe("the library's cache", () => {
  it('sees an import change, come and go', async () => {
    const project = projectWith();
    const lemmas = async () => names((await project.open(MAIN)).lemmas(OWN, 9));
    assert.deepEqual(await lemmas(), []);
    for (const name of ['first', 'later']) {
      project.write('A.lean', `theorem ${name} : True := trivial${' '.repeat(name.charCodeAt(0))}`);
      assert.deepEqual(await lemmas(), [name]);
    }
  });

  it('is shared by processes, lies outside the project, and mends and clears itself', async () => {
    const [project, home] = [projectWith({ 'A.lean': moduleWith('fact') }), projectWith().root];
    assert.deepEqual(await Promise.all([lemmasElsewhere(project, home), lemmasElsewhere(project, home)]), ['fact', 'fact']);
    const files = readdirSync(home, { recursive: true, encoding: 'utf8' })
      .map((name) => join(home, name))
      .filter((path) => path.includes('library', home.length) && statSync(path).isFile());
    assert.deepEqual([files.length, readdirSync(project.root)], [1, ['A.lean']]);
    const sound = readFileSync(files[0]!);
    writeFileSync(files[0]!, Buffer.from(sound.toString('latin1').replace('fact', 'fake'), 'latin1'));
    assert.equal(await lemmasElsewhere(project, home), 'fact');
    assert.deepEqual(readFileSync(files[0]!), sound);
    utimesSync(files[0]!, 0, 0);
    assert.equal(await lemmasElsewhere(projectWith({ 'A.lean': moduleWith('other') }), home), 'other');
    assert.equal(existsSync(files[0]!), false);
  });

  it('is not needed', async () => {
    const project = projectWith({ 'A.lean': moduleWith('fact') });
    assert.equal(await lemmasElsewhere(project, join(project.root, 'A.lean')), 'fact');
  });

  it('rejects with the reason once cancelled, and opens again afterwards', async () => {
    const project = projectWith({ 'A.lean': 'theorem fact : True := trivial' });
    await assert.rejects(project.open(MAIN, AbortSignal.abort(new Error('stop'))), /stop/);
    assert.deepEqual(names((await project.open(MAIN)).lemmas(OWN, 9)), ['fact']);
  });
});
