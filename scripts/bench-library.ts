// Measures the library on one file: `npx tsx scripts/bench-library.ts FILE.lean [SOURCE_ROOT...]`.
// Each theorem of the file is a goal. Further source roots let it index packages that have not been built.
import { resolve } from 'node:path';
import { findProject } from '../src/lean/project';
import { readSource } from '../src/lean/source';
import { findToolchain } from '../src/lean/toolchain';
import { openLibrary, type Library } from '../src/premises/library';
import { messageOf } from '../src/problem';
import { outline, THEOREMS } from '../src/syntax/outline';
import { normalise } from '../src/text/text';

const MAX_GOALS = 60;
const samples = new Map<string, { wall: number; cpu: number }[]>();

async function timed<T>(label: string, action: () => T | Promise<T>): Promise<T> {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const result = await action();
  const { user, system } = process.cpuUsage(usage);
  samples.set(label, [...(samples.get(label) ?? []), { wall: performance.now() - start, cpu: (user + system) / 1000 }]);
  return result;
}

const quantile = (values: number[], share: number): number =>
  Number(values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]!.toFixed(1));

async function main([given, ...roots]: string[]): Promise<void> {
  if (!given) throw new Error('Give the path of a Lean file that holds some theorems.');
  const path = resolve(given);
  const text = normalise(await readSource(path));
  const found = await findToolchain(findProject(path));
  const toolchain = { ...found, sourceRoots: [...found.sourceRoots, ...roots.map((root) => resolve(root))] };
  const theorems = outline(text).commands.filter(({ keyword }) => THEOREMS.has(keyword));
  await timed('first open', () => openLibrary(toolchain, path, text, text.length));
  for (const { keywordAt, name } of theorems.filter((_, index) => index % Math.ceil(theorems.length / MAX_GOALS) === 0)) {
    const open = (): Promise<Library> => openLibrary(toolchain, path, text, keywordAt);
    const library = await timed('later open', open);
    await timed('lemmas', () => library.lemmas({ goals: [] }, 32));
    await timed('then definitions', () => library.definitions({ goals: [] }, 8));
    await timed('then transfers', () => library.transfers({ goals: [] }, 32));
    await timed('nearest', () => library.nearest(`${name?.text}x`, 8));
    const [other] = library.similar({ goals: [] }, 1);
    if (other)
      await timed('lemmas for an inner goal', () => library.lemmas({ goals: [`⊢ ∀ ${other.statement}`], statement: other.statement }, 32));
  }
  const rows = [...samples].map(([label, times]) => {
    const [wall, cpu] = [times.map((time) => time.wall), times.map((time) => time.cpu)];
    return [label, { 'median ms': quantile(wall, 0.5), '90th percentile ms': quantile(wall, 0.9), 'median CPU ms': quantile(cpu, 0.5) }];
  });
  console.table(Object.fromEntries(rows));
  console.log(`Peak resident memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 2;
});
