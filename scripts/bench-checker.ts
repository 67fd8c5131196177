// Candidates a second, and time until ready, beside the community Lean REPL.
//   npm run bench:checker -- [--repl PATH] [--sizes 50,500,2500] [--batches 12]
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { LeanPool } from '../src/lean/pool';
import { proposeHoles } from '../src/syntax/holes';
import { outline } from '../src/syntax/outline';
import { Lines } from '../src/text/text';

const STATEMENT = 'theorem benchGoal (xs ys : List Nat) (h : xs.length < ys.length) : (xs ++ ys).length < 2 * ys.length := by';
const TACTICS = [
  'rfl',
  'simp',
  'omega',
  'simp_all',
  'assumption',
  'constructor',
  'intro x',
  'induction xs',
  'cases ys',
  'rw [List.length_append]',
  'simp only [List.length_append]',
  'exact h',
  'apply Nat.lt_of_le_of_lt',
  'decide',
  'contradiction',
  'simp; omega',
];
const BATCH = 64;

const { values } = parseArgs({
  options: { repl: { type: 'string' }, sizes: { type: 'string', default: '50,500,2500' }, batches: { type: 'string', default: '12' } },
});
const prefix = execFileSync('lean', ['--print-prefix'], { encoding: 'utf8' }).trim();
const folder = mkdtempSync(join(tmpdir(), 'ratchet-bench-'));
const signal = new AbortController().signal;

/** The first lines of Lean's own list lemmas, up to a whole command. */
function textAbove(lines: number): string {
  const source = readFileSync(join(prefix, 'src/lean/Init/Data/List/Lemmas.lean'), 'utf8').replace(/\/-![^]*?-\/\n/, '');
  const limit = new Lines(source).offsetAt({ line: lines, character: 0 });
  const cut = outline(source).commands.findLast(({ start }) => start <= limit)!.start;
  return source.slice(0, cut).replace(/^prelude$/m, 'prelude\nimport Init.Omega');
}

/** Each has a comment of its own, so that no layer can answer from a cache. */
let serial = 0;
const candidates = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${TACTICS[(index + (index >> 4)) % TACTICS.length]} /- ${serial++} -/`);

interface Measure {
  perSecond: number;
  closed: number;
}

/** Keeps `width` batches under way, as the search does. */
async function measure(count: number, check: (scripts: string[], slot: number) => Promise<boolean[]>, width: number): Promise<Measure> {
  const slots = Array.from({ length: width }, (_, slot) => slot);
  await Promise.all(slots.map((slot) => check(candidates(TACTICS.length), slot)));
  const began = performance.now();
  const results: boolean[] = [];
  let left = count;
  await Promise.all(
    slots.map(async (slot) => {
      while ((left -= BATCH) >= 0) results.push(...(await check(candidates(BATCH), slot)));
    }),
  );
  return { perSecond: (count * 1000) / (performance.now() - began), closed: results.filter(Boolean).length / count };
}

async function ours(above: string, count: number): Promise<{ readyMs: number; whole: Measure; steps: Measure }> {
  const text = `${above}${STATEMENT}\n  sorry\n`;
  const pool = new LeanPool();
  const began = performance.now();
  const file = await pool.open(join(folder, 'Bench.lean'));
  const checker = file.checker(text, proposeHoles(text).at(-1)!.site);
  await checker.check(['rfl'], { signal, quiet: true });
  const readyMs = performance.now() - began;
  file.warm(text, above.length, signal);
  while (file.inUse) await new Promise((resolve) => setTimeout(resolve, 50));
  const through = (quiet: boolean) => async (scripts: string[]) =>
    (await checker.check(scripts, { signal, quiet, after: '' })).map(({ status }) => status === 'closed');
  // Refinement and repair read the errors of whole proofs; the search needs only the goals that a step leaves.
  const result = { readyMs, whole: await measure(count, through(false), 2), steps: await measure(count, through(true), 2) };
  pool.dispose();
  return result;
}

interface Answer {
  env: number;
  message?: string;
  messages?: { severity: string }[];
  sorries?: { proofState: number }[];
  goals?: string[];
}

async function startRepl(path: string, above: string) {
  const began = performance.now();
  const child = spawn(path, { cwd: folder, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function ask(request: object): Promise<Answer> {
    child.stdin.write(`${JSON.stringify(request)}\n\n`);
    let answer = '';
    for (let line = await lines.next(); !line.done && (line.value || !answer); line = await lines.next()) answer += line.value;
    return JSON.parse(answer) as Answer;
  }
  const isClean = ({ message, messages = [] }: Answer): boolean => !message && messages.every(({ severity }) => severity !== 'error');
  const { env } = await ask({ cmd: above });
  const readyMs = performance.now() - began;
  const { proofState } = (await ask({ cmd: `${STATEMENT}\n  sorry`, env })).sorries![0]!;
  return {
    readyMs,
    command: async (script: string) => isClean(await ask({ cmd: `${STATEMENT}\n  ${script}`, env })),
    tactic: async (script: string) =>
      ask({ tactic: `(${script})`, proofState }).then((answer) => isClean(answer) && answer.goals?.length === 0),
    stop: () => child.kill(),
  };
}

async function theirs(path: string, above: string, count: number) {
  const repls = [await startRepl(path, above), await startRepl(path, above)];
  const on = (mode: 'command' | 'tactic') => async (scripts: string[], slot: number) => {
    const results: boolean[] = [];
    for (const script of scripts) results.push(await repls[slot]![mode](script));
    return results;
  };
  const result = {
    readyMs: repls[0]!.readyMs,
    command: [await measure(BATCH, on('command'), 1), await measure(2 * BATCH, on('command'), 2)] as const,
    tactic: [await measure(count, on('tactic'), 1), await measure(count, on('tactic'), 2)] as const,
  };
  for (const repl of repls) repl.stop();
  return result;
}

async function main(): Promise<void> {
  const count = Number(values.batches) * BATCH;
  const table: Record<string, Record<string, string>> = {};
  for (const size of values.sizes.split(',').map(Number)) {
    const above = textAbove(size);
    const put = (row: string, value: number, unit = ''): string =>
      ((table[row] ??= {})[`${above.split('\n').length - 1} lines`] = `${value.toFixed(unit ? 2 : 0)}${unit}`);
    const { readyMs, whole, steps } = await ours(above, count);
    put('ready: ours', readyMs / 1000, ' s');
    put('whole proofs/s: ours', whole.perSecond);
    put('steps/s: ours', steps.perSecond);
    if (!values.repl) continue;
    const repl = await theirs(values.repl, above, count);
    const shares = [whole, steps, ...repl.command, ...repl.tactic].map(({ closed }) => closed);
    if (new Set(shares).size > 1 || whole.closed === 0)
      throw new Error(`The checkers disagree on the share of candidates that close the goal: ${shares.join(', ')}.`);
    put('ready: REPL', repl.readyMs / 1000, ' s');
    put('ready: ours / REPL', readyMs / repl.readyMs, 'x');
    for (const [index, name] of ['REPL', 'two REPLs'].entries()) {
      put(`whole proofs/s: ${name}`, repl.command[index]!.perSecond);
      put(`whole proofs: ours / ${name}`, whole.perSecond / repl.command[index]!.perSecond, 'x');
      put(`steps/s: ${name}`, repl.tactic[index]!.perSecond);
      put(`steps: ours / ${name}`, steps.perSecond / repl.tactic[index]!.perSecond, 'x');
    }
  }
  console.table(Object.fromEntries(Object.entries(table).sort(([a], [b]) => a.slice(0, 5).localeCompare(b.slice(0, 5)))));
  rmSync(folder, { recursive: true });
}

void main();
