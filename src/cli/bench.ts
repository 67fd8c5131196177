// Only the flags, since this loads on every start.
import type { Command } from 'commander';
import type { BenchFlags } from './bench-run';
import { addSettingsOptions, jobCount, positiveInt } from './options';

const HELP = `
Methods:
  builtins        Lean's own closing and search tactics, each alone
  automation      our model-free prover
  default         what \`prove\` does with these settings
  default-no-NAME the same without one of richPrompts, sketch, testDrafts,
                  reviseFirst, lineEdits, keepLemmas and toolCalls
  plain           the same without any of those
  asking          default, plain and each default-no-NAME
  generalist@K, specialist@K, both@K
                  pass@K: K independent drafts from that model, or from each
  refine[@K]      arXiv 2608.18084 as described, with K rounds
  refine-no-specialist, refine-no-autosolve, refine-no-resampling,
  refine-no-judge its ablations, which also take @K
  search@KxR      arXiv 2610.26942: K tactics a state, R repairs of each
  paper1, paper2  all of that paper's methods
A number may be a list: search@1/3x0/1 is four methods.

Examples:
  lean-ratchet bench . --count 50
  lean-ratchet bench FLT.jsonl --project FLT --methods paper1 --config models.json
  lean-ratchet bench test.json --project mathlib4 --methods paper2 --shard 1/8
  lean-ratchet bench --merge bench-results/results-*.json

Exit code: 0 if every task was run or dropped, whatever the pass rate; 1 if some
remain; 2 if none could be scored. The same command carries on where it stopped.`;

export function addBenchCommand(program: Command): void {
  const command = program
    .command('bench')
    .summary('measure methods and models on masked theorems or a benchmark')
    .description('Runs each method on the same theorems, and compares pass rates, calls, tokens, cost and time. No Lean file is changed.')
    .argument(
      '<source...>',
      'Lean files or folders whose theorems are masked, or the .json or .jsonl files of miniCTX, RLMEval, LeanDojo or Lean Workbook',
    )
    .optionsGroup('Tasks:')
    .option('--count <n>', 'a random sample of this many (default: all)', positiveInt)
    .option('--seed <text>', 'what chooses the sample', '0')
    .option('--project <folder>', 'the built Lake project that a benchmark file belongs to', '.')
    .option('--header <file>', 'the imports and `open`s above each Lean Workbook statement')
    .option('--no-hints', "withhold RLMEval's informal proofs")
    .optionsGroup('Comparison:')
    .option('--methods <list>', 'separated by commas (default: builtins,automation, and with a model also default)')
    .option('--baseline <method>', 'compare every method with this one')
    .option('--accept-conditional', 'count proofs that lean on an unproved lemma')
    .optionsGroup('Output (tables on standard output, unless you say otherwise):')
    .option('--out <folder>', 'for the results, the CSV files, the HTML report and the journal', 'bench-results')
    .option('--save-runs', 'also save every attempt and prompt, for the proof tree')
    .option('--json', 'print the results as JSON')
    .option('-q, --quiet', 'print no line for each trial')
    .optionsGroup('Running:')
    .option('--build', 'build imports that are missing or out of date')
    .option('-j, --jobs <n>', 'tasks to work on at once (default: by cores and memory)', jobCount)
    .option('--shard <i/n>', 'do only part i of n, for --merge')
    .option('--merge', 'run nothing: the sources are results files, to report on together')
    .option('--fresh', "forget the journal's trials instead of reusing them")
    .addHelpText('after', HELP)
    .action(async (sources: string[], flags: BenchFlags) => {
      process.exitCode = await (await import('./bench-run')).bench(sources, flags);
    });
  addSettingsOptions(command);
}
