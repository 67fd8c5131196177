// What a benchmark stores: one trial for each task and method. Every table and plot is worked out from these.
import { z } from 'zod';
import { digest } from '../engine/journal';
import { readText } from '../engine/text-file';
import { messageOf, Problem } from '../problem';
import type { EventOf, Outcome, RunEvent } from '../provers/events';
import { classifyError } from '../provers/repair/classify';
import type { Settings } from '../settings';

export const FORMAT = { format: 'lean-ratchet-bench', version: 1 } as const;

const tokens = z.object({ prompt: z.int(), completion: z.int() });

export const trialSchema = z.object({
  task: z.string(),
  method: z.string(),
  /** Lean's version. */
  lean: z.string(),
  verdict: z.enum(['proved', 'conditional', 'failed', 'unchecked']),
  solved: z.boolean(),
  ms: z.number(),
  calls: z.int(),
  /** By model, so that prices can be set after the run. */
  tokens: z.record(z.string(), tokens),
  stage: z.string().optional(),
  proof: z.string().optional(),
  reason: z.string().optional(),
  /** `picks` counts choices between the two models' fresh drafts. */
  judge: z.object({ kept: z.int(), replaced: z.int(), picks: z.int(), generalistPicks: z.int() }),
  /** A search's rejected tactics, by class of error. */
  repairs: z.record(z.string(), z.object({ rejected: z.int(), repaired: z.int() })),
});

const resultsSchema = z.object({
  format: z.literal(FORMAT.format),
  version: z.literal(FORMAT.version),
  source: z.string(),
  seed: z.string(),
  /** The ids of the whole sample, whatever the shard. */
  tasks: z.array(z.string()),
  methods: z.array(z.object({ name: z.string(), baseline: z.string().optional(), settings: z.record(z.string(), z.unknown()) })).min(1),
  /** Dollars for a million tokens, by model. */
  prices: z.record(z.string(), z.object({ prompt: z.number(), completion: z.number() })),
  machines: z.array(z.string()),
  dropped: z.array(z.object({ task: z.string(), reason: z.string() })),
  trials: z.array(trialSchema),
});

export type Trial = z.infer<typeof trialSchema>;
export type BenchResults = z.infer<typeof resultsSchema>;
type Attempt = EventOf<'attempt'>;

const only = <Type extends RunEvent['type']>(events: readonly RunEvent[], type: Type): EventOf<Type>[] =>
  events.filter((event): event is EventOf<Type> => event.type === type);

function tokensByModel(events: readonly RunEvent[]): Trial['tokens'] {
  const spent = new Map<string, Outcome['tokens']>();
  for (const call of only(events, 'call')) {
    const { prompt = 0, completion = 0 } = spent.get(call.model) ?? {};
    spent.set(call.model, { prompt: prompt + call.tokens.prompt, completion: completion + call.tokens.completion });
  }
  return Object.fromEntries(spent);
}

function judging(events: readonly RunEvent[], attempts: Map<number, Attempt>): Trial['judge'] {
  const taken = (action: string): EventOf<'decision'>[] => only(events, 'decision').filter((decision) => decision.action === action);
  const picks = taken('pick').filter(({ loser }) => loser !== undefined);
  const generalistPicks = picks.filter(({ winner }) => attempts.get(winner)?.author === 'generalist').length;
  return { kept: taken('keep').length, replaced: taken('replace').length, picks: picks.length, generalistPicks };
}

const passes = ({ status }: Attempt): boolean => status === 'open' || status === 'closed';

/** As the second paper counts: each rejected tactic of the generator, and whether its chain of repairs reached a state. */
function repairing(attempts: Map<number, Attempt>): Trial['repairs'] {
  const repairOf = new Map([...attempts.values()].map((attempt) => [attempt.from, attempt]));
  const isRepaired = ({ id }: Attempt): boolean => repairOf.has(id) && (passes(repairOf.get(id)!) || isRepaired(repairOf.get(id)!));
  const classes: Trial['repairs'] = {};
  for (const attempt of attempts.values()) {
    if (attempt.author !== 'tactic' || passes(attempt)) continue;
    const tally = (classes[attempt.status === 'error' ? classifyError(attempt.errors[0]?.message ?? '') : attempt.status] ??= {
      rejected: 0,
      repaired: 0,
    });
    tally.rejected++;
    if (isRepaired(attempt)) tally.repaired++;
  }
  return classes;
}

function stageOf(stage: string, events: readonly RunEvent[], attempts: Map<number, Attempt>): string {
  const path = only(events, 'path').at(-1)?.attempts ?? [];
  if (stage === 'search' && path.some((id) => attempts.get(id)?.author === 'repairer')) return 'search with repair';
  const author = [...attempts.values()].findLast(({ status }) => status === 'closed')?.author;
  return (stage === 'draft' || stage === 'resample') && author ? `${author} ${stage}` : stage;
}

/** Boils one run's events down to what the tables need. */
export function measure(
  outcome: Exclude<Outcome, { verdict: 'cancelled' }>,
  events: readonly RunEvent[],
  { acceptConditional, repairs }: Settings,
): Omit<Trial, 'task' | 'method' | 'lean'> {
  const { verdict, ms } = outcome;
  const attempts = new Map(only(events, 'attempt').map((attempt) => [attempt.id, attempt]));
  return {
    verdict,
    solved: verdict === 'proved' || (verdict === 'conditional' && acceptConditional),
    ms,
    // A request that had to be sent again is the server's doing, not the method's.
    calls: only(events, 'call').filter(({ error }) => error === undefined).length,
    tokens: tokensByModel(events),
    ...('proof' in outcome ? { stage: stageOf(outcome.stage, events, attempts), proof: outcome.proof } : { reason: outcome.reason }),
    judge: judging(events, attempts),
    repairs: repairs > 0 ? repairing(attempts) : {},
  };
}

async function readResults(path: string): Promise<BenchResults> {
  const text = await readText(path, 'a results file that `bench` wrote');
  let json: { format?: unknown; version?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Problem('file', `${path} cannot be read (${messageOf(error)}); name a results file that \`bench\` wrote.`);
  }
  if (json?.format === FORMAT.format && json.version !== FORMAT.version) {
    throw new Problem(
      'file',
      `${path} is in format ${json.version}, and this Lean Ratchet reads format ${FORMAT.version}; use the version that wrote it.`,
    );
  }
  const { data } = resultsSchema.safeParse(json);
  if (!data) throw new Problem('file', `${path} does not hold a benchmark's results; name a results file that \`bench\` wrote.`);
  return data;
}

/** Puts together shards of one run, or runs on different tasks, such as one for each project of a benchmark. */
export async function mergeResults(paths: readonly string[]): Promise<BenchResults> {
  const parts = await Promise.all(paths.map(readResults));
  const odd = parts.findIndex(({ methods }) => digest(methods) !== digest(parts[0]!.methods));
  if (odd >= 0)
    throw new Problem(
      'setting',
      `${paths[odd]} and ${paths[0]} differ in their methods, models or settings; merge only runs that were set up alike.`,
    );
  const distinct = <T>(pick: (part: BenchResults) => T[], key: (item: T) => unknown = (item) => item): T[] => [
    ...new Map(parts.flatMap(pick).map((item) => [key(item), item])).values(),
  ];
  return {
    ...parts[0]!,
    source: distinct(({ source }) => [source]).join(', '),
    seed: distinct(({ seed }) => [seed]).join(', '),
    tasks: distinct(({ tasks }) => tasks),
    machines: distinct(({ machines }) => machines),
    dropped: distinct(
      ({ dropped }) => dropped,
      ({ task }) => task,
    ),
    trials: distinct(
      ({ trials }) => trials,
      ({ task, method }) => `${method} ${task}`,
    ),
  };
}
