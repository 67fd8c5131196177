import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { env, folderWith, read, ROOT } from './harness';

const run = (cwd: string, command: string, ...args: string[]) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

describe('an installed command line', function () {
  this.timeout(400_000);
  const clone = folderWith('', 'README.md');

  before(() => {
    const names = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    for (const name of names) if (name && existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(clone, name));
    run(clone, 'git', 'init');
    run(clone, 'git', 'add', '.');
    run(
      clone,
      'git',
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.invalid',
      '-c',
      'commit.gpgsign=false',
      'commit',
      '-m',
      'Copy',
    );
  });

  function provesWhenInstalledFrom(source: string) {
    const prefix = folderWith('', 'notes');
    run(prefix, 'npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', '--no-fund', source);
    const cwd = folderWith('theorem t (a b : Nat) (h : a < b) : a ≠ b := sorry\n');
    run(cwd, join(prefix, 'bin', 'lean-ratchet'), 'prove', 'Case.lean', '--write', '--report', 'report.html');
    assert.doesNotMatch(read(cwd, 'Case.lean'), /sorry/);
    assert.match(read(cwd, 'report.html'), /Proved 1 of 1 hole/);
  }

  it('proves a goal when it comes from npm pack', () => {
    symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
    provesWhenInstalledFrom(join(clone, run(clone, 'npm', 'pack', '--silent').trim().split('\n').at(-1)!));
  });

  it('proves a goal when it comes from a git URL', () => provesWhenInstalledFrom(`git+${pathToFileURL(clone)}`));
});
