// Runs that are stopped, or that meet another, with a scripted model that can hold its answer back.
import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedEndpoint } from '../support/endpoint';
import { anyAlive, descendants, folderWith, ratchet, read, start, until } from './harness';

const theorem = (name: string, claim: string, proof = 'sorry') => `theorem ${name} (a : Nat) : ${claim} := by\n  ${proof}\n`;
const file = (proof?: string) =>
  [theorem('one', 'a < a + 101', proof), theorem('two', 'a + 202 < a'), theorem('three', 'a < a + 303', proof)].join('\n');
/** Prompts hold the text above a goal, so the last number in one tells its target. */
const targetOf = (prompt: string) => ['303', '202', '101'].find((mark) => prompt.includes(mark));

describe('a run with a model', () => {
  let endpoint: Awaited<ReturnType<typeof scriptedEndpoint>>;
  let asked: (string | undefined)[];
  let answer: (target?: string) => unknown;
  const OMEGA = '```lean\nomega\n```';
  const holdThird = (target?: string) => (target === '303' ? new Promise(() => undefined) : OMEGA);
  const args = (...more: string[]) => [
    'prove',
    'Case.lean',
    '--write',
    '--jobs',
    '1',
    '--strategy',
    'refine',
    '--no-automation',
    '--set',
    'rounds=0',
    '--base-url',
    endpoint.url,
    '--model',
    'scripted',
    ...more,
  ];

  beforeEach(async () => {
    asked = [];
    answer = () => OMEGA;
    endpoint = await scriptedEndpoint(({ prompt }) => {
      asked.push(targetOf(prompt));
      return answer(targetOf(prompt)) as string;
    });
  });
  afterEach(() => endpoint.close());

  async function stoppedAtThird(signal: NodeJS.Signals, ...more: string[]) {
    const cwd = folderWith(file());
    answer = holdThird;
    const run = start(cwd, args(...more));
    await until(() => asked.includes('303'), 'the third theorem is asked about');
    const lean = descendants(run.child.pid!);
    assert.notEqual(lean.length, 0);
    run.child.kill(signal);
    const { code } = await run.done;
    await until(() => !anyAlive(lean), 'Lean has ended', 5000);
    assert.deepEqual(readdirSync(cwd), ['Case.lean']);
    asked = [];
    answer = () => OMEGA;
    return { cwd, code };
  }

  it('resumes after a kill with no second call for what was finished, and afterwards tries failures again', async () => {
    const { cwd } = await stoppedAtThird('SIGKILL');
    assert.equal(read(cwd, 'Case.lean'), file());
    assert.equal((await ratchet(cwd, ...args())).code, 1);
    assert.deepEqual([new Set(asked), read(cwd, 'Case.lean')], [new Set(['303']), file('omega')]);
    asked = [];
    await ratchet(cwd, ...args());
    assert.deepEqual(new Set(asked), new Set(['202']));
  });

  it('writes what is finished on Ctrl-C, and resumes over its own edit', async () => {
    const { cwd, code } = await stoppedAtThird('SIGINT');
    assert.deepEqual([code, read(cwd, 'Case.lean')], [130, file().replace('sorry', 'omega')]);
    await ratchet(cwd, ...args());
    assert.deepEqual([new Set(asked), read(cwd, 'Case.lean')], [new Set(['303']), file('omega')]);
  });

  it('gates the proofs that it replays, and tries failures again, when the file has changed meanwhile', async () => {
    const { cwd } = await stoppedAtThird('SIGKILL');
    const changed = `local macro_rules | \`(tactic| omega) => \`(tactic| skip)\n${file()}`;
    writeFileSync(join(cwd, 'Case.lean'), changed);
    await ratchet(cwd, ...args());
    assert.deepEqual([new Set(asked), read(cwd, 'Case.lean')], [new Set(['101', '202', '303']), changed]);
  });

  it('does not write over another run, and loses nothing by it', async () => {
    const cwd = folderWith(file());
    let release = () => {};
    const held = new Promise((resolve) => (release = () => resolve(OMEGA)));
    answer = (target) => (target === '101' ? held : OMEGA);
    const slow = start(cwd, args('--line', '1'));
    await until(() => asked.length > 0, 'the first run has read the file');
    assert.equal((await ratchet(cwd, ...args('--line', '7'))).code, 0);
    appendFileSync(join(cwd, 'Case.lean'), '-- mine\n');
    release();
    const { code, stderr } = await slow.done;
    assert.equal(code, 2);
    assert.match(stderr, /changed on disk/);
    asked = [];
    assert.equal((await ratchet(cwd, ...args('--line', '1'))).code, 0);
    assert.deepEqual([asked, read(cwd, 'Case.lean')], [[], `${file('omega')}-- mine\n`]);
  });

  it('shares one budget of calls among its targets', async () => {
    answer = () => '```lean\nexact \x1b[2Jnothing\n```';
    const { code, stderr } = await ratchet(folderWith(file()), ...args('--max-calls', '2'));
    assert.deepEqual([code, asked.length, stderr.includes('\x1b')], [1, 2, false]);
  });

  it('keeps what it found when the key is refused midway, and exits 2 if that was at once', async () => {
    const cwd = folderWith(file());
    answer = (target) => (target === '101' ? OMEGA : { status: 401, body: { error: { message: 'no\x1b[2J' } } });
    const midway = await ratchet(cwd, ...args());
    assert.deepEqual([midway.code, read(cwd, 'Case.lean')], [1, file().replace('sorry', 'omega')]);
    const { code, stderr } = await ratchet(cwd, ...args());
    assert.deepEqual([code, stderr.includes('\x1b')], [2, false]);
    assert.match(stderr, /key/);
  });
});
