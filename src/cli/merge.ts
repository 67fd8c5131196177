import { mergeOptions, missingShards, parseResults } from '../engine/results';
import { readText } from '../engine/text-file';
import { loadSettings, type SettingsFlags } from './options';
import { runAndReport, type RunFlags } from './run';
import { say } from './terminal';

export async function merge(paths: string[], flags: SettingsFlags & RunFlags): Promise<number> {
  const parts = await Promise.all(paths.map(async (path) => parseResults(await readText(path, "a shard's --json output"), path)));
  const code = await runAndReport({ ...mergeOptions(parts, process.cwd()), settings: await loadSettings(flags) }, flags);
  const gaps = [...missingShards(parts), ...parts.flatMap(({ shard, stopped }) => (shard && stopped ? [shard] : []))];
  if (gaps.length > 0)
    say(
      `Missing or unfinished: shard ${gaps.map(({ index, count }) => `${index}/${count}`).join(', ')}; the files that only they cover were not looked at.`,
    );
  return Math.max(code, gaps.length > 0 ? 1 : 0);
}
