// Counterexamples on the command line, with real Lean.
import assert from 'node:assert/strict';
import { isError } from '../../src/lean/errors';
import { buffer, never } from '../support/lean';
import { folderWith, ratchet, read } from './harness';

const TRUE = 'theorem yes (a b : Bool) : (a && b) = (b && a) := sorry\n';
const FALSE = 'theorem no (a b : Nat) : a - b + b = a := sorry\n';

const outcomes = (stdout: string) => JSON.parse(stdout).files[0].targets.map(({ outcome }) => outcome);

describe('lean-ratchet refute', () => {
  it('shows the values, the sides and a disproof that Lean accepts, proves nothing, and exits 1', async () => {
    const cwd = folderWith(TRUE + FALSE);
    const { code, stdout, stderr } = await ratchet(cwd, 'refute', 'Case.lean', '--json');
    assert.deepEqual([code, read(cwd, 'Case.lean')], [1, TRUE + FALSE]);
    assert.match(stderr, /Case\.lean:1:\d+: not refuted yes/);
    assert.match(stderr, /Case\.lean:2:\d+: refuted no: The statement is false[^]*a := 0\n +b := 1[^]*a - b \+ b {2}is {2}1[^]*example/);
    assert.match(stderr, /Refuted 1 of 2 holes\./);
    const [yes, no] = outcomes(stdout);
    assert.deepEqual([yes.verdict, yes.counterexample, no.verdict], ['failed', undefined, 'failed']);
    assert.deepEqual((await (await buffer()).messages(no.counterexample.disproof, { signal: never })).filter(isError), []);
  });

  it('exits 0 if nothing is refuted, and needs no model that the settings name', async () => {
    const models = 'models={"default":{"baseUrl":"http://localhost/v1","model":"m","keyEnv":"RATCHET_UNSET_KEY"}}';
    const { code, stdout, stderr } = await ratchet(folderWith(TRUE), 'refute', 'Case.lean', '--set', models);
    assert.deepEqual([code, stdout], [0, ''], stderr);
  });
});

describe('a refuted target', () => {
  it('names its wrong step by the line that it has on disk, whatever was proved above it', async () => {
    const longer = 'theorem up (a : Nat) : a ≤ a + 1 := by\n  skip\n';
    const wrong = 'theorem t (a : Nat) (h : 0 < a) : a ≠ 0 := by\n  clear h\n  sorry\n';
    const { code, stdout, stderr } = await ratchet(folderWith(longer + wrong), 'prove', 'Case.lean', '--json');
    assert.equal(code, 1);
    assert.deepEqual(outcomes(stdout)[1].counterexample.wrongStep, { line: 4, text: 'clear h' });
    assert.match(stderr, /The step on line 4 goes wrong[^]*Proved 1 of 2 holes; 1 refuted\./);
  });

  it('is not offered a rewrite', async () => {
    const { stdout, stderr } = await ratchet(folderWith(FALSE.replace('sorry', 'by omega')), 'repair', 'Case.lean', '--json');
    const [{ counterexample, canRewrite, partial }] = outcomes(stdout);
    assert.deepEqual([counterexample.scope, canRewrite, partial], ['statement', undefined, undefined]);
    assert.doesNotMatch(stderr, /--rewrite/);
  });
});
