// Reads from Git what has lately changed in a project's definitions.
import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { LeanFile } from '../../lean/file';
import { run } from '../../lean/process';
import { launchOf } from '../../lean/toolchain';
import { normalise } from '../../text/text';
import { changesBetween, type Changes } from './shapes';

/** The change that broke a proof is not committed yet, or is the last commit. */
const REVISIONS = ['HEAD', 'HEAD~1'];
const MOST_FILES = 40;

/** Nothing, where the project is not under Git or there is no Git. `text` is the file's, which need not be saved. */
export async function recentChanges({ path, toolchain }: LeanFile, text: string, signal: AbortSignal): Promise<Changes> {
  const launch = launchOf(toolchain);
  const git = async (...args: string[]): Promise<string | undefined> => {
    const result = await run('git', ['--no-optional-locks', ...args], launch, signal).catch(() => signal.throwIfAborted());
    return result?.ok ? result.stdout : undefined;
  };
  const own = relative(launch.cwd, path).replaceAll('\\', '/');
  const found: Changes[] = [];
  for (const revision of REVISIONS) {
    const listed = await git('diff', '--name-only', '--relative', '--diff-filter=M', '-z', revision, '--', '*.lean');
    if (listed === undefined) break;
    for (const name of [...new Set([own, ...listed.split('\0').filter(Boolean)])].slice(0, MOST_FILES)) {
      const before = await git('cat-file', 'blob', `${revision}:./${name}`);
      if (before) found.push(changesBetween(normalise(before), name === own ? text : normalise(readFileSync(resolve(launch.cwd, name), 'utf8'))));
    }
  }
  return { renames: found.flatMap(({ renames }) => renames), reshapings: found.flatMap(({ reshapings }) => reshapings) };
}
