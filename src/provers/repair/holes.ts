// Proves the goal at a `sorry` that a repair has put in its text, for the fixes that need a new piece of proof.
import { isEntangled, untilFirst } from '../../lean/checker';
import type { Check } from '../../lean/types';
import type { Site } from '../../syntax/target';
import { applyEdits, indent } from '../../text/text';
import { closeQuickly } from '../automation/automation';
import { list } from '../automation/moves';
import { availableTactics, canRun } from '../available-tactics';
import { QUICK_CLOSERS } from '../closers';
import type { Context, Task } from '../task';
import { expand } from '../tidy/expand';
import { tidy } from '../tidy/tidy';
import { bridges, grindHints, lemmasFor, ownConstants } from './hints';
import type { RepairHost } from './trial-sites';

/** A text with a `sorry` at the site. */
export interface Hole {
  text: string;
  site: Site;
  /** The lemmas that the user's steps there cited. */
  cited?: string[];
}

/** `closers` is one batch of tactics that each close a goal alone. A number is the time for a search. */
export type Effort = 'closers' | number;

const CLOSER_LIMIT_MS = 2500;
const MOST_GOALS = 6;

/** A repair may need several searches, so each gets a part of its time. */
export const searchTime = (limitMs: number): number => Math.min(Math.max(limitMs / 7, 3000), 10_000);

function taskAt(context: Context, host: Pick<RepairHost, 'embed'>, { text, site }: Hole): Omit<Task, 'goals' | 'submit'> {
  const embedded = host.embed(text, site);
  return { ...context, ...embedded, checker: context.file.checker(embedded.text, embedded.site), offer: () => undefined };
}

/** A script that closes the goal of the `sorry` at the site, if a short search finds one. */
export async function fillSorry(
  context: Context,
  host: Pick<RepairHost, 'embed'>,
  text: string,
  site: Site,
  limitMs: number,
  stage: number,
): Promise<string | undefined> {
  const place = taskAt(context, host, { text, site });
  const goals = await place.checker.goals(context.signal);
  let found: string | undefined;
  const submit: Task['submit'] = async ({ script }) => {
    found = await expand(place.checker, script, context.signal);
    return found ? undefined : 'A search tactic in it gave no suggestion that works.';
  };
  const task: Task = { ...place, goals, submit };
  if (goals.length) await closeQuickly(task, limitMs, stage);
  return found && tidy(task, found, context.signal);
}

/** One repair's prover of holes. Its fixes meet the same goals again and again, so it remembers them. */
export class HoleProver {
  private readonly proofs = new Map<string, string>();
  /** The most time that each goal has resisted for. The closers count as none. */
  private readonly resisted = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly host: Pick<RepairHost, 'at' | 'embed'>,
  ) {}

  /** `goal` is the hole's goal, if that is known. */
  async prove(hole: Hole, effort: Effort, stage: number, known?: string): Promise<string | undefined> {
    const { context, host } = this;
    const goal = known ?? (await taskAt(context, host, hole).checker.goals(context.signal))[0];
    if (goal === undefined || isEntangled([goal])) return undefined;
    const ms = effort === 'closers' ? 0 : effort;
    if (this.proofs.has(goal) || (this.resisted.get(goal) ?? -1) >= ms) return this.proofs.get(goal);
    const script =
      effort === 'closers' ? await this.close(hole, goal, stage) : await fillSorry(context, host, hole.text, hole.site, effort, stage);
    if (script) this.proofs.set(goal, script);
    else this.resisted.set(goal, ms);
    return script;
  }

  /** The goals that stand at the hole, and not only the first, which is the `sorry`'s own. */
  allGoals({ text, site }: Hole): Promise<string[]> {
    const hole = { text: applyEdits(text, [{ ...site, text: 'skip ' }]), site };
    return taskAt(this.context, this.host, hole).checker.goals(this.context.signal);
  }

  /** One script for several goals. `holeAfter` gives the hole that follows a script. */
  async proveAll(goals: string[], holeAfter: (script: string) => Hole, effort: Effort, stage: number): Promise<string | undefined> {
    if (goals.length === 0 || goals.length > MOST_GOALS) return undefined;
    const scripts: string[] = [];
    for (const [index, goal] of goals.entries()) {
      const script = await this.prove(holeAfter('sorry\n'.repeat(index)), effort, stage, goal);
      if (!script) return undefined;
      scripts.push(script);
    }
    if (goals.length === 1) return scripts[0];
    if (scripts.every((script) => script === scripts[0] && !script.includes('\n'))) return `all_goals ${scripts[0]}`;
    return scripts.map((script) => `·${indent(script, 2).slice(1)}`).join('\n');
  }

  /** Batches of ever stronger closers: plain, then told of the project's definitions, then of the lemmas for what `simp` leaves. */
  private async close(hole: Hole, goal: string, stage: number): Promise<string | undefined> {
    const { context, host } = this;
    const { signal, trace } = context;
    const place = taskAt(context, host, hole);
    const available = await availableTactics(context.file, context.text, host.at, signal);
    const leftBy = new Map<string, string[]>();
    const firstOf = async (given: string[]): Promise<string | undefined> => {
      const scripts = [...new Set(given)].filter((script) => !leftBy.has(script) && canRun(script, available));
      const began = performance.now();
      const closed = ({ status }: Check): boolean => status === 'closed';
      const checks = await place.checker.check(scripts, { signal, quiet: true, limitMs: CLOSER_LIMIT_MS, until: untilFirst(closed) });
      trace.tries(stage, scripts, performance.now() - began);
      scripts.forEach((script, index) => leftBy.set(script, checks[index]!.goals));
      return scripts[checks.findIndex(closed)];
    };
    const withHints = async (): Promise<string | undefined> => {
      const library = await context.library();
      const { definitions, predicates } = ownConstants(library, goal);
      const unfolding = `simp_all${list([...definitions, ...bridges(library, goal)])}`;
      const grind = (...hints: string[]): string => `grind${list([...new Set(hints)])}`;
      const plain = [unfolding, 'constructor <;> solve_by_elim', grind(...definitions, ...predicates)];
      const found = await firstOf(plain);
      if (found) return found;
      const [left] = leftBy.get(unfolding) ?? [];
      const cited = (hole.cited ?? []).filter((name) => library.resolve(name).some(({ kind }) => kind === 'theorem'));
      const [before, after] = [lemmasFor(library, goal), left ? lemmasFor(library, left) : []];
      const usable = await grindHints(context, host.at, [...cited, ...before, ...after]);
      const among = (...lemmas: string[]): string[] => lemmas.filter((name) => usable.includes(name));
      return firstOf([
        ...(left ? [`${unfolding} <;> omega`, `${unfolding} <;> grind`] : []),
        grind(...definitions, ...among(...cited)),
        ...(left ? [`${unfolding} <;> ${grind(...among(...after))}`] : []),
        grind(...definitions, ...among(...cited, ...before)),
      ]);
    };
    const found = (await firstOf([...QUICK_CLOSERS, 'grind'])) ?? (await withHints());
    const task: Task = { ...place, goals: [goal], submit: () => Promise.resolve(undefined) };
    return found?.includes(' ') ? tidy(task, found, signal) : found;
  }
}
