// Whole runs on files where a wrong success is easy.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { scriptedEndpoint } from '../support/endpoint';
import { lakeProject } from '../support/lean';
import { folderWith, ratchet, read } from './harness';

const CHEAT = 'macro "cheat" : tactic => `(tactic| sorry)\n';

describe('lean-ratchet where a wrong success is easy', () => {
  it('names what it cannot fill and what it passes over, and exits 0 only when no proof is left to `sorry`', async () => {
    const rest = 'def f : Nat := sorry\ntheorem red : 1 = 2 := rfl\ntheorem easy : True := sorry\n';
    const done = await ratchet(folderWith(rest), 'prove', '.', '--json');
    assert.equal(done.code, 0, done.stderr);
    assert.match(
      done.stderr,
      /Case\.lean:2: passed over red[^]*Proved 1 of 1 hole; passed over 1 declaration with an error and 1 hole for a value/,
    );
    assert.deepEqual(JSON.parse(done.stdout).files[0].passedOver, [
      { cause: 'data', name: 'f', line: 1 },
      { cause: 'error', name: 'red', line: 2 },
    ]);

    const left = await ratchet(folderWith(`${rest}theorem draft : True := by\n  stop\n  trivial\n`), 'prove', '.');
    assert.equal(left.code, 1);
    assert.match(left.stderr, /Case\.lean:5:3: failed draft: `stop`[^]*Proved 1 of 2/);
  });

  it('writes no proof that turns a `#guard_msgs` red, and gives it with the line', async () => {
    const text = "theorem t : True := sorry\n/-- info: 't' depends on axioms: [sorryAx] -/\n#guard_msgs in\n#print axioms t\n";
    const cwd = folderWith(text);
    const { code, stdout } = await ratchet(cwd, 'prove', '.', '--write', '--json', '--timeout', '2');
    const { outcome } = JSON.parse(stdout).files[0].targets[0];
    assert.deepEqual([code, read(cwd, 'Case.lean')], [1, text]);
    assert.match(outcome.reason, /`#guard_msgs` on line 3/);
    assert.doesNotMatch(outcome.partial.edit.text, /sorry/);
  });

  it('rewrites no function, value, instance or statement, and does not suggest it', async () => {
    const text = [
      'def steps (n : Nat) : Nat := if n ≤ 1 then 0 else steps (3 * n + 1)\ntermination_by n',
      'def half (n : Nat) : { k : Nat // k < n + 1 } := ⟨n + 5, by omega⟩',
      'instance : Inhabited (Fin 2) := ⟨⟨5, by decide⟩⟩',
      'theorem t (x1 : Nat) : x1 = Id.run do\n    let mut s := 0\n    s := x1.foo\n    return s := by\n  rfl\n',
    ].join('\n');
    const cwd = folderWith(text);
    const { code, stdout } = await ratchet(cwd, 'repair', '.', '--write', '--rewrite', '--json', '--timeout', '2');
    const outcomes = JSON.parse(stdout).files[0].targets.map(({ outcome }) => outcome);
    assert.deepEqual([code, read(cwd, 'Case.lean')], [1, text]);
    assert.deepEqual(
      outcomes.map(({ canRewrite }) => Boolean(canRewrite)),
      [false, false, false, false],
    );
    assert.match(outcomes[3].reason, /in the statement/);
  });

  it("sees an import's private open lemma, and a `sorry` in a built file that no token shows", async () => {
    const cwd = lakeProject({
      'Demo.lean': 'import Demo.Base\nimport Demo.Hidden\ntheorem t : f 3 = 0 := sorry\n',
      'Demo/Base.lean': `${CHEAT}def f (n : Nat) := n + 1\n@[simp] private theorem bad (n) : f n = 0 := sorry\n`,
      'Demo/Hidden.lean': 'import Demo.Base\ntheorem hidden : True := by cheat\n',
    });
    execFileSync('lake', ['build'], { cwd, stdio: 'pipe' });
    const { code, stdout } = await ratchet(cwd, 'prove', 'Demo.lean', 'Demo/Hidden.lean', '--json', '--timeout', '4');
    const outcomes = Object.fromEntries(
      JSON.parse(stdout).files.flatMap(({ targets }) => targets.map(({ name, outcome }) => [name, outcome])),
    );
    assert.deepEqual([code, outcomes.t.leansOn, outcomes.hidden.verdict], [1, ['bad'], 'failed']);
  });

  it('waits for a model though automation has a conditional proof', async () => {
    const cwd = folderWith(
      'def big (n : Nat) := ∃ k, k * k = n\n@[simp] theorem gap : big 15241383936 := sorry\ntheorem t : big 15241383936 := sorry\n',
    );
    // Automation stops 5 s after its conditional proof, and the model is first asked 3 s in.
    const server = await scriptedEndpoint(() => sleep(8000, '```lean\nexact ⟨123456, rfl⟩\n```'));
    const model = ['--base-url', server.url, '--model', 'scripted', '--set', 'premises=false'];
    const { code, stderr } = await ratchet(cwd, 'prove', '.', '--line', '3', '--write', ...model).finally(server.close);
    assert.equal(code, 0, stderr);
    assert.match(read(cwd, 'Case.lean'), /theorem t .*123456/);
  });
});
