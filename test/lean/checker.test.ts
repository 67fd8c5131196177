import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, it } from 'mocha';
import { searchText } from '../../src/lean/search-text';
import { proposeHoles } from '../../src/syntax/holes';
import { buffer, never, scratchFile } from '../support/lean';

const checkerFor = async (text: string, hole = 0) => (await buffer()).checker(text, proposeHoles(text)[hole]!.site);
const statuses = (checks: { status: string }[]) => checks.map(({ status }) => status);
const PAIR = 'theorem t (a b : Nat) (h : a < b) : a ≤ b ∧ a ≠ b := by\n  sorry\n';

describe('the checker', () => {
  for (const quiet of [false, true]) {
    describe(quiet ? 'quietly' : 'with errors', () => {
      it('gives each script its own result', async () => {
        const checker = await checkerFor(PAIR);
        const checks = await checker.check(
          ['constructor', 'exact h', 'omega', 'constructor\n· omega -- left\n· omega -- right', 'run_tac pure ()'],
          { signal: never, quiet },
        );
        assert.deepEqual(statuses(checks), ['open', 'error', 'closed', 'closed', 'refused']);
        assert.deepEqual(
          checks[0]!.goals.map((goal) => goal.split('⊢ ')[1]),
          ['a ≤ b', 'a ≠ b'],
        );
      });

      it('confines a syntax error, a loop and a runaway to their own script', async () => {
        const checker = await checkerFor('theorem t (a b : Nat) : a + b = b + a + 0 * (a * b + 1) := by\n  sorry\n');
        const scripts = [
          'symm',
          'exact exact',
          'omega',
          'simp only [← Nat.add_zero a]',
          'no_such_tactic',
          'symm',
          'repeat rw [Nat.add_comm]',
          'simp; omega',
        ];
        const checks = await checker.check(scripts, { signal: never, quiet, limitMs: 3000 });
        assert.deepEqual(
          statuses(checks).map((status) => (status === 'timeout' ? 'error' : status)),
          ['open', 'error', 'closed', 'error', 'error', 'open', 'error', 'closed'],
        );
      });

      it('sees the error of an inner block', async () => {
        const checks = await (
          await checkerFor(PAIR)
        ).check(['exact ⟨by skip, by omega⟩', 'exact ⟨by omega, by omega⟩'], { signal: never, quiet });
        assert.deepEqual(statuses(checks), ['error', 'closed']);
      });

      it('goes on from a state, on its first goal', async () => {
        const checker = await checkerFor(PAIR);
        const [split] = await checker.check(['constructor'], { signal: never, quiet });
        const [left, wrong] = await checker.check(['exact Nat.le_of_lt h', 'exact Nat.ne_of_lt h'], {
          signal: never,
          quiet,
          after: split!.after,
        });
        assert.deepEqual([left!.status, left!.goals.length, wrong!.status], ['open', 1, 'error']);
        assert.deepEqual(statuses(await checker.check(['exact Nat.ne_of_lt h'], { signal: never, quiet, after: left!.after })), ['closed']);
      });

      it('keeps one script from fixing a metavariable for the next', async () => {
        const checker = await checkerFor('theorem t (a b c : Nat) (h : a ≤ b) (k : b ≤ c) : a ≤ c := by\n  sorry\n');
        const [trans] = await checker.check(['apply Nat.le_trans'], { signal: never, quiet });
        const checks = await checker.check(['exact Nat.le_refl a', 'exact h'], { signal: never, quiet, after: trans!.after });
        assert.deepEqual(
          checks.map(({ goals }) => goals.map((goal) => goal.split('⊢ ')[1])),
          [['a ≤ c'], ['b ≤ c']],
        );
      });
    });
  }

  it('stops a script at its time limit', async () => {
    const checker = await checkerFor('set_option maxHeartbeats 0 in\ntheorem t (a b : Nat) : a + b = b + a + 0 + 0 := by\n  sorry\n');
    const spin = `${'iterate 20 '.repeat(8)}skip`;
    const checks = await checker.check([spin, 'omega'], { signal: never, quiet: true, limitMs: 1500 });
    assert.deepEqual(statuses(checks), ['timeout', 'closed']);
  });

  it('places errors in the script, and reads suggestions', async () => {
    const checker = await checkerFor('theorem t (a b : Nat) : a + b = b + a ∧ True := ⟨sorry, trivial⟩\n');
    const [red, asked] = await checker.check(['skip\nrw [Nat.nothing]', 'simp? [Nat.add_comm]'], { signal: never });
    assert.deepEqual([red!.errors[0]!.line, red!.errors[0]!.column], [1, 4]);
    assert.match(red!.errors[0]!.message, /Nat\.nothing/);
    assert.match(asked!.suggestions[0]!, /^simp only \[Nat\.add_comm/);
  });

  it('never calls a script with `sorry` closed', async () => {
    const [check] = await (await checkerFor(PAIR)).check(['constructor\n· sorry\n· omega'], { signal: never, allowSorry: true });
    assert.deepEqual([check!.status, check!.goals], ['open', []]);
  });

  it('shows a `sorry` its own goal alone, and none where Lean does not get to it', async () => {
    const text = 'theorem t (p q : Prop) : p ∧ q := by\n  constructor\n  sorry\n  rw [Nat.foo]\n  sorry\n';
    assert.deepEqual(
      (await (await checkerFor(text)).goals(never)).map((goal) => goal.split('⊢ ')[1]),
      ['p'],
    );
    assert.deepEqual(await (await checkerFor(text, 1)).goals(never), []);
  });

  for (const [name, header] of [
    ['a plain file', ''],
    ['a module', 'module\n'],
    ['a module that cannot declare syntax', 'module\nprelude\nimport Init.NotationExtra\n'],
    ['a file with a `null` of its own', 'def null := 0\n'],
  ]) {
    it(`sees the many declarations above, and puts messages in their true place, in ${name}`, async () => {
      const lemmas = Array.from({ length: 12 }, (_, index) => `  theorem l${index} (h : p) : p := by `).map(
        (head) => `${head}skip\n${' '.repeat(head.length)}exact h\n`,
      );
      const text = `${header}namespace N\nvariable {p : Prop}\n${lemmas.join('')}theorem red : True := nothing\ntheorem t (h : p) : p := sorry\n`;
      const checks = await (await checkerFor(text)).check(['exact l11 h', 'exact l12 h'], { signal: never });
      assert.deepEqual(statuses(checks), ['closed', 'error']);
      const [error] = (await (await buffer()).declarationMessages(text, text.indexOf('red'), { signal: never }))!;
      assert.equal(text.slice(error.start, error.end), 'nothing');
    });
  }

  it('gives Lean no references to index in the declarations above', () => {
    const text = `def two := 2\n${Array.from({ length: 12 }, (_, index) => `theorem l${index} : two = 2 := rfl\n`).join('')}`;
    const indexed = (cut) => {
      const path = scratchFile(searchText(text, text.length, cut).text);
      execFileSync('lean', ['-i', `${path}.ilean`, path], { cwd: dirname(path) });
      return readFileSync(`${path}.ilean`, 'utf8').includes('l11');
    };
    assert.deepEqual([indexed('without-proofs'), indexed('unindexed')], [true, false]);
  });

  it('falls back on the true text where a definition needs a proof above', async () => {
    const text =
      'theorem pos : ∀ n : Nat, n < n + 1 := by\n  intro n; omega\n/-- info: 1 -/\n#guard_msgs in\n#eval (⟨1, pos 1⟩ : Fin 2).val\ntheorem t : True := sorry\n';
    const checker = await checkerFor(text);
    assert.deepEqual(statuses(await checker.check(['trivial'], { signal: never })), ['closed']);
  });
});
