import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { lakeProject } from '../support/lean';
import { folderWith, ratchet, read } from './harness';

/** `⟦old⟹new⟧` marks what the upgrade must change; all else must stay. */
const side = (marked: string, index: 1 | 2) => marked.replace(/⟦([^]*?)⟹([^]*?)⟧/g, `$${index}`);

const OLD = `import ⟦Lean.Data.HashSet⟹Std.Data.HashSet⟧

def size (n : Nat) := n + 1
def other (n : Nat) := n + 2
@[deprecated size (since := "2024-01-01")] def Nat.extent (n : Nat) := n + 1
@[deprecated size (since := "2024-01-01")] def bulk (n : Nat) := n + 1
@[deprecated other (since := "2024-01-01")] def unlike (n : Nat) := n + 1

structure Box ⟦:=⟹where⟧
  width : Nat
structure Crate ⟦extends Box : Type⟹: Type extends Box⟧ where
  depth : Nat

notation "⟪" a ⟦"⟫ ==> "⟹"⟫" " ==> "⟧ b => a ≤ b
theorem grows (n : Nat) : ⟪n⟫ ==> ⟦bulk⟹size⟧ n := ⟦Nat.le_suc⟹Nat.le_succ⟧ n
def stays := unlike 1 + (2 : Nat).extent
⟦⟹noncomputable ⟧def pick : Nat := Classical.choice ⟨0⟩

⟦/-- Once ours. -/
theorem Nat.add_comm (a b : Nat) : a + b = b + a := by omega

⟹⟧theorem Nat.mul_comm (a : Nat) : a * 1 = a := by omega
`.replaceAll('\n', '\r\n');

describe('lean-ratchet repair --upgrade', () => {
  it('makes the changes that Lean names, lists each, and leaves what would mean something else', async () => {
    const cwd = folderWith(side(OLD, 1));
    const { code, stdout, stderr } = await ratchet(cwd, 'repair', 'Case.lean', '--upgrade', '--write', '--json');
    assert.equal(read(cwd, 'Case.lean'), side(OLD, 2), stderr);
    assert.equal(code, 1);
    const [{ upgrades, targets }] = JSON.parse(stdout).files;
    assert.deepEqual(
      upgrades.map(({ line, isMade }) => (isMade ? line : `left ${line}`)),
      [1, 9, 11, 14, 15, 'left 16', 'left 16', 17, 19],
    );
    assert.deepEqual(
      targets.map(({ name, outcome }) => [name, outcome.verdict]),
      [
        ['grows', 'proved'],
        ['Nat.mul_comm', 'failed'],
      ],
    );
  });

  it('leaves a name whose defaults or instances differ from those of its replacement', async () => {
    const text = `def pad (n : Nat) (width := 8) := n + width
@[deprecated pad (since := "2024-01-01")] def oldPad (n : Nat) (width := 4) := pad n width
@[deprecated Nat (since := "2024-01-01")] def Count := Nat
set_option linter.deprecated false in
instance : Inhabited Count := ⟨(5 : Nat)⟩
def size := oldPad 2
def first : Nat := @default Count _
`;
    const cwd = folderWith(text);
    const { stdout } = await ratchet(cwd, 'repair', 'Case.lean', '--upgrade', '--write', '--json');
    assert.deepEqual([read(cwd, 'Case.lean'), JSON.parse(stdout).files[0].upgrades.map(({ isMade }) => isMade)], [text, [false, false]]);
  });

  it('renames in a project that builds, unless that would turn a proof red', async () => {
    const base = 'def new := 1\n@[deprecated new (since := "2024-01-01")] def old := 1\n';
    const user =
      'import Demo.Base\ndef a := ⟦old⟹new⟧\ndef b := old\nset_option linter.deprecated false in\ntheorem t : b = 1 := by rw [b, old]\n';
    const cwd = lakeProject({ 'Demo/Base.lean': base, 'Demo.lean': side(user, 1) });
    execFileSync('lake', ['build'], { cwd, stdio: 'pipe' });
    const { code, stderr } = await ratchet(cwd, 'repair', '.', '--upgrade', '--write');
    assert.equal(code, 0, stderr);
    assert.equal(read(cwd, 'Demo.lean'), side(user, 2));
    assert.match(stderr, /Demo\.lean:2: upgraded: replaced `old` with `new`[^]*Demo\.lean:3: left as it is/);
  });

  it('sets a backward option on one declaration, and says so', async () => {
    const text = 'module\nprivate def secret := 1\n⟦⟹set_option backward.privateInPublic true in\n⟧public abbrev shown := secret\n';
    const marked = text.replace('private def', 'set_option backward.privateInPublic true in\nprivate def');
    const cwd = folderWith(side(marked, 1));
    const { code, stderr } = await ratchet(cwd, 'repair', 'Case.lean', '--upgrade', '--write');
    assert.equal(read(cwd, 'Case.lean'), side(marked, 2), stderr);
    assert.equal(code, 0);
    assert.match(stderr, /last resort/);
  });
});
