// Turns trials into tables and plots. Methods are compared only on the tasks that all of them finished.
import { count } from '../engine/words';
import type { Plot, Point, Table } from './figures';
import type { BenchResults, Trial } from './results';
import { capped, mcNemar, sum, turningPoints, wilson, type Rate, type Spending } from './statistics';

export interface Analysis {
  summary: string;
  /** How many tasks are scored, and how many are neither scored nor dropped. */
  scored: number;
  unfinished: number;
  /** By the name of their CSV file. */
  tables: Record<
    'rates' | 'comparisons' | 'by-calls' | 'by-time' | 'stages' | 'judge' | 'repairs' | 'dropped' | 'proofs' | 'trials',
    Table
  >;
  plots: Plot[];
}

interface Arm {
  name: string;
  baseline?: string;
  /** In the same order of tasks for every method. */
  trials: Trial[];
}

type Measure = (trial: Trial) => number;

const POINTS_A_CURVE = 40;
const SECONDS = [1, 2, 5, 10, 30, 60, 100, 300, 600, 1800, 3600, 86_400];
const CALLS = [0, ...Array.from({ length: 21 }, (_, power) => 2 ** power)];

const round = (value: number, places = 1): number => Number(value.toFixed(places));
const percent = (share: number): number => round(100 * share);
const rateCells = ({ rate, low, high }: Rate): number[] => [rate, low, high].map(percent);
const shareCells = (part: number, whole: number): number[] => [whole, part, ...rateCells(wilson(part, whole))];
const RATE = ['%', 'Low', 'High'];

const calls: Measure = (trial) => trial.calls;
const seconds: Measure = ({ ms }) => ms / 1000;
const tokens: Measure = (trial) => sum(Object.values(trial.tokens).map(({ prompt, completion }) => prompt + completion));
const mean = (trials: Trial[], measure: Measure): number => sum(trials.map(measure)) / trials.length;
const spending = (trials: Trial[], measure: Measure): Spending[] =>
  trials.map((trial) => ({ solved: trial.solved, spent: measure(trial) }));
const solvedIn = (trials: Trial[]): Trial[] => trials.filter(({ solved }) => solved);

/** Not a number if a model that was used has no price. */
const dollarsAt =
  (prices: BenchResults['prices']): Measure =>
  (trial) =>
    sum(
      Object.entries(trial.tokens).map(
        ([model, { prompt, completion }]) =>
          (prompt * (prices[model]?.prompt ?? NaN) + completion * (prices[model]?.completion ?? NaN)) / 1e6,
      ),
    );

const priceCell = (dollars: number): number | string => (Number.isNaN(dollars) ? '' : Number(dollars.toPrecision(3)));

const rates = (arms: Arm[], dollars: Measure): Table => ({
  title: 'Pass rate',
  note: "Low and High bound Wilson's 95% interval. Calls, tokens, dollars and seconds are means over all tasks.",
  columns: ['Method', 'Tasks', 'Solved', ...RATE, 'Calls', 'Tokens', 'Dollars', 'Seconds'],
  rows: arms.map(({ name, trials }) => [
    name,
    ...shareCells(solvedIn(trials).length, trials.length),
    round(mean(trials, calls)),
    round(mean(trials, tokens), 0),
    priceCell(mean(trials, dollars)),
    round(mean(trials, seconds)),
  ]),
});

const comparisons = (arms: Arm[]): Table => ({
  title: 'Against the baseline',
  note: "Fixed: solved only by the method. Broken: only by the baseline. p is McNemar's exact test, two-sided, for that one comparison.",
  columns: ['Method', 'Baseline', 'Fixed', 'Broken', 'Net', 'p'],
  rows: arms.flatMap(({ name, baseline, trials }) => {
    const base = arms.find((arm) => arm.name === baseline)?.trials;
    if (!base) return [];
    const wins = (ours: Trial[], theirs: Trial[]): number => ours.filter(({ solved }, index) => solved && !theirs[index]!.solved).length;
    const [fixed, broken] = [wins(trials, base), wins(base, trials)];
    // As text, so that no view rounds a small p to 0.
    return [[name, baseline!, fixed, broken, fixed - broken, mcNemar(fixed, broken).toPrecision(2)]];
  }),
});

/** A column for each cap, up to the first that takes in every solved task. */
function coverage(title: string, arms: Arm[], measure: Measure, caps: number[], label: (cap: number) => string): Table {
  const solved = arms.flatMap(({ trials }) => solvedIn(trials).map(measure));
  const shown = caps.slice(0, caps.findIndex((cap) => solved.every((spent) => spent <= cap)) + 1 || undefined);
  return {
    title,
    note: 'The percentage solved, had every run been stopped there.',
    columns: ['Method', ...shown.map(label)],
    rows: arms.map(({ name, trials }) => [name, ...shown.map((cap) => percent(capped(spending(trials, measure), cap).rate))]),
  };
}

function stages(arms: Arm[]): Table {
  const names = [...new Set(arms.flatMap(({ trials }) => solvedIn(trials).map(({ stage }) => stage!)))].sort();
  const rows = arms.map(({ name, trials }) => [
    name,
    ...names.map((stage) => solvedIn(trials).filter((trial) => trial.stage === stage).length),
  ]);
  return { title: 'Solved by stage', columns: ['Method', ...names], rows: names.length > 0 ? rows : [] };
}

const judge = (arms: Arm[]): Table => ({
  title: "The judge's keep rate",
  note: "Kept: the revision was dropped for the current best. Picks: choices between the two models' fresh drafts.",
  columns: ['Method', 'Revisions', 'Kept', ...RATE, 'Picks', 'Generalist picked'],
  rows: arms.flatMap(({ name, trials }) => {
    const total = (field: keyof Trial['judge']): number => sum(trials.map((trial) => trial.judge[field]));
    const revisions = total('kept') + total('replaced');
    return revisions > 0 ? [[name, ...shareCells(total('kept'), revisions), total('picks'), total('generalistPicks')]] : [];
  }),
});

const repairs = (arms: Arm[]): Table => ({
  title: 'Repair rate by class of error',
  note: "The generator's rejected tactics, and those that repair turned into a valid step.",
  columns: ['Method', 'Class', 'Rejected', 'Repaired', ...RATE],
  rows: arms.flatMap(({ name, trials }) =>
    [...new Set(trials.flatMap((trial) => Object.keys(trial.repairs)))].sort().map((kind) => {
      const total = (field: 'rejected' | 'repaired'): number => sum(trials.map((trial) => trial.repairs[kind]?.[field] ?? 0));
      return [name, kind, ...shareCells(total('repaired'), total('rejected'))];
    }),
  ),
});

function point(x: number, { rate, low, high }: Rate): Point {
  return { x, y: percent(rate), low: percent(low), high: percent(high) };
}

function plots(arms: Arm[], dollars: Measure): Plot[] {
  const y = 'Solved (%)';
  const against = (unit: string, measure: Measure): Plot[] => {
    const known = arms.filter(({ trials }) => !Number.isNaN(mean(trials, measure)));
    if (!known.some(({ trials }) => mean(trials, measure) > 0)) return [];
    const series = known.map(({ name, trials }) => {
      const runs = spending(trials, measure);
      return {
        name,
        points: turningPoints(runs, POINTS_A_CURVE)
          .map((cap) => capped(runs, cap))
          .map((rate) => point(rate.meanSpent, rate)),
      };
    });
    return [
      {
        title: `Pass rate against ${unit}`,
        note: 'Each point stops every run at one budget. Intervals are 95%.',
        x: `Mean ${unit} for a task`,
        y,
        series,
      },
    ];
  };
  const longest = arms.flatMap(({ trials }) => trials.map(seconds)).reduce((a, b) => Math.max(a, b), 0);
  const series = arms.map(({ name, trials }) => {
    const runs = spending(trials, seconds);
    const caps = new Set([...turningPoints(runs, POINTS_A_CURVE), longest]);
    return { name, points: [...caps].map((cap) => point(cap, capped(runs, cap))) };
  });
  const equalTime = {
    title: 'Coverage at equal runtime',
    note: 'Solved within the same time for each task. Intervals are 95%.',
    x: 'Seconds allowed for a task',
    y,
    logX: true,
    steps: true,
    series,
  };
  return [
    ...against('calls', calls),
    ...against('tokens', tokens),
    ...against('dollars', dollars),
    ...against('seconds', seconds),
    ...(longest > 0 ? [equalTime] : []),
  ];
}

function describe({ source, seed, tasks, machines }: BenchResults, trials: Trial[], scored: number, dropped: number): string {
  const unfinished = tasks.length - scored - dropped;
  const uncounted = (verdict: Trial['verdict']): number => trials.filter((trial) => trial.verdict === verdict && !trial.solved).length;
  return [
    `${count(tasks.length, 'task')} from ${source}, seed ${seed}: ${scored} scored, ${dropped} dropped${unfinished > 0 ? `, ${unfinished} not run by every method` : ''}.`,
    uncounted('conditional') > 0 && `Counted as unsolved: ${count(uncounted('conditional'), 'proof')} leaning on an unproved lemma.`,
    uncounted('unchecked') > 0 && `Counted as unsolved: ${count(uncounted('unchecked'), 'run')} that Lean could not check.`,
    scored > 0 && `Run with Lean ${[...new Set(trials.map(({ lean }) => lean))].join(' and ')} on ${machines.join('; ')}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function analyse(results: BenchResults): Analysis {
  const found = new Map(results.trials.map((trial) => [`${trial.method} ${trial.task}`, trial]));
  const common = new Set(results.tasks.filter((task) => results.methods.every(({ name }) => found.has(`${name} ${task}`))));
  const arms =
    common.size === 0
      ? []
      : results.methods.map((method) => ({ ...method, trials: [...common].map((task) => found.get(`${method.name} ${task}`)!) }));
  const trials = [...common].flatMap((_, index) => arms.map((arm) => arm.trials[index]!));
  const dropped = results.dropped.filter(({ task }) => !common.has(task));
  const dollars = dollarsAt(results.prices);
  return {
    summary: describe(results, trials, common.size, dropped.length),
    scored: common.size,
    unfinished: results.tasks.length - common.size - dropped.length,
    plots: plots(arms, dollars),
    tables: {
      rates: rates(arms, dollars),
      comparisons: comparisons(arms),
      'by-calls': coverage('Coverage at equal calls', trials.some(calls) ? arms : [], calls, CALLS, (cap) => count(cap, 'call')),
      'by-time': coverage('Coverage at equal runtime', arms, seconds, SECONDS, (cap) => `${cap} s`),
      stages: stages(arms),
      judge: judge(arms),
      repairs: repairs(arms),
      dropped: { title: 'Dropped tasks', columns: ['Task', 'Why'], rows: dropped.map(({ task, reason }) => [task, reason]) },
      proofs: {
        title: 'Proofs found',
        columns: ['Task', 'Method', 'Stage', 'Proof'],
        rows: solvedIn(trials).map(({ task, method, stage, proof }) => [task, method, stage!, proof!]),
      },
      trials: {
        title: 'Trials',
        columns: ['Task', 'Method', 'Verdict', 'Solved', 'Stage', 'Calls', 'Tokens', 'Dollars', 'Seconds', 'Reason'],
        rows: trials.map((trial) => [
          trial.task,
          trial.method,
          trial.verdict,
          Number(trial.solved),
          trial.stage ?? '',
          trial.calls,
          tokens(trial),
          priceCell(dollars(trial)),
          seconds(trial),
          trial.reason ?? '',
        ]),
      },
    },
  };
}
