// What the benchmarks compare the provers with.
import { availableTactics, canRun } from './available-tactics';
import { AUTOSOLVE } from './closers';
import { withinBudget } from './consult';
import { draft } from './refine';
import type { Baseline, Drafter } from './run';
import { search, type Source } from './search';
import type { Prover, Task } from './task';

const BUILT_INS = [[...AUTOSOLVE, 'grind', 'aesop'], ['exact?'], ['try?'], ['hint']];
const BUILT_IN_LIMIT_MS = 20_000;

/** Each tactic alone on the first goal. The search checks and submits what they suggest. */
const builtIns: Prover = async (task) => {
  const available = await availableTactics(task.file, task.text, task.site.start, task.signal);
  const sources = BUILT_INS.map((tactics): Source => ({
    author: 'built-ins',
    propose: async () => tactics.filter((tactic) => canRun(tactic, available)).map((tactic) => ({ tactic, score: 0 })),
    cheap: { limitMs: BUILT_IN_LIMIT_MS, rate: () => 0, worth: ({ depth }) => (depth === 0 ? 0 : undefined) },
  }));
  return search(task, task.trace.stage('automation', "Lean's built-ins"), sources);
};

/** Stopping at the first proof gives pass@j for every smaller j from the one run. */
async function drafts(task: Task, roles: Drafter[], count: number): Promise<boolean> {
  const stage = task.trace.stage('draft', 'Independent drafts');
  for (let round = 0; round < count; round++) for (const role of roles) if ((await draft(task, role, stage)).proved) return true;
  return false;
}

export const baselineProver = (baseline: Baseline): Prover =>
  baseline.kind === 'built-ins' ? builtIns : (task) => withinBudget(task, drafts(task, baseline.roles, baseline.count));
