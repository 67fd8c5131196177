import { readFile } from 'node:fs/promises';
import { mergeOptions, missingShards, parseResults, type Results } from '../batch/results';
import { messageOf, Problem } from '../problem';
import { loadSettings, type SettingsFlags } from './options';
import { runAndReport, type RunFlags } from './run';
import { say } from './terminal';

async function readResults(path: string): Promise<Results> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new Problem('file', `${path} cannot be read (${messageOf(error)}); name the files that hold the shards' --json output.`);
  });
  return parseResults(new TextDecoder().decode(bytes), path);
}

export async function merge(paths: string[], flags: SettingsFlags & RunFlags): Promise<number> {
  const parts = await Promise.all(paths.map(readResults));
  const code = await runAndReport({ ...mergeOptions(parts, process.cwd()), settings: await loadSettings(flags) }, flags);
  const gaps = [...missingShards(parts), ...parts.flatMap(({ shard, stopped }) => (shard && stopped ? [shard] : []))];
  if (gaps.length > 0)
    say(
      `Missing or unfinished: shard ${gaps.map(({ index, count }) => `${index}/${count}`).join(', ')}; the files that only they cover were not looked at.`,
    );
  return Math.max(code, gaps.length > 0 ? 1 : 0);
}
