// Compares the ends of statements that a repair would use with those of Lean's own parser, over folders of built sources.
// Usage: npx tsx scripts/check-boundaries.ts --import MODULE... [--every N] FOLDER...
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { globSync } from 'tinyglobby';
import { findBody } from '../src/lean/body';
import { LeanPool } from '../src/lean/pool';
import { commandAt } from '../src/syntax/outline';
import { Lines } from '../src/text/text';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { import: { type: 'string', multiple: true, default: ['Init'] }, every: { type: 'string', default: '500' } },
});

async function main(): Promise<void> {
  const paths = positionals.flatMap((cwd) => globSync('**/*.lean', { cwd, absolute: true })).sort();
  const pool = new LeanPool({ searchers: 1 });
  const { toolchain } = await pool.open(paths[0]!);
  const printed = execFileSync(toolchain.lean, ['--run', join(__dirname, 'boundaries.lean'), ...values.import], {
    input: paths.join('\n'),
    env: toolchain.env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const counts = { files: paths.length, unparsed: 0, statements: 0, misproposed: 0, asked: 0, agreed: 0, refused: 0, wrong: 0 };
  for (const line of printed.split('\n').filter((each) => each.startsWith('{"path"'))) {
    const { path, starts } = JSON.parse(line) as { path: string; starts: number[] | null };
    const bytes = readFileSync(path);
    const text = bytes.toString();
    if (!starts) console.log(`unparsed ${path}`, ++counts.unparsed);
    for (const start of (starts ?? []).map((byte) => bytes.toString('utf8', 0, byte).length)) {
      const command = commandAt(text, start - 1)!;
      const isProposed = command.body?.start === start;
      if (!isProposed) counts.misproposed++;
      // Lean is asked wherever the tokens propose another place, and for a sample of the rest.
      if (++counts.statements % Number(values.every) !== 0 && isProposed) continue;
      const body = await findBody(await pool.open(path), text, command, new AbortController().signal);
      // The gate takes no edit ahead of a command's keyword, as in `instance … in def …`.
      const result = !body || body.statementError || start <= command.keywordAt ? 'refused' : body.start === start ? 'agreed' : 'wrong';
      counts.asked++;
      counts[result]++;
      if (result !== 'agreed')
        console.log(`${result} ${path}:${new Lines(text).positionAt(start).line + 1}`, body?.statementError?.text ?? '');
    }
    pool.close(path);
  }
  console.log(counts);
  process.exitCode = counts.wrong + counts.unparsed > 0 ? 1 : 0;
}

void main();
