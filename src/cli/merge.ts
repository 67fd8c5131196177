import { JOB_KINDS } from '../engine/job-kinds';
import { mergeOptions, missingShards, parseResults } from '../engine/results';
import { readText } from '../engine/text-file';
import { loadSettings, type SettingsFlags } from './options';
import { runAndReport, type RunFlags } from './run';
import { say } from './terminal';

export async function merge(paths: string[], flags: SettingsFlags & RunFlags): Promise<number> {
  const parts = await Promise.all(paths.map(async (path) => parseResults(await readText(path, "a shard's --json output"), path)));
  const options = mergeOptions(parts, process.cwd());
  const code = await runAndReport({ ...options, settings: await loadSettings(flags) }, flags);
  const gaps = [...missingShards(parts), ...parts.flatMap(({ shard, stopped }) => (shard && stopped ? [shard] : []))];
  if (gaps.length > 0)
    say(
      `Missing or unfinished: shard ${gaps.map(({ index, count }) => `${index}/${count}`).join(', ')}; the files that only they cover were not looked at.`,
    );
  // After `refute`, 1 would say that a counterexample was found.
  return code === 0 && gaps.length > 0 ? (JOB_KINDS[options.kind].onlyTests ? 2 : 1) : code;
}
