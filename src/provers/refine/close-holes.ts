// Has automation close the goals that a draft leaves open.
import { inTime, untilAborted } from '../../clock';
import { untilFirst } from '../../lean/checker';
import type { ScriptError } from '../../lean/types';
import { splice } from '../../syntax/splice';
import { applyEdits, slice, unhang } from '../../text/text';
import { list } from '../automation/moves';
import { availableTactics, canRun } from '../available-tactics';
import { QUICK_CLOSERS } from '../closers';
import { fillSorry } from '../repair/holes';
import { embedded, holesOf } from '../repair/salvage';
import type { Task } from '../task';
import { endingsIn, withCases } from './cases';
import { ownDefinitions } from './facts';
import { goalsAtSites, taskInside, type Hole } from './inner-goals';
import { holdsError } from './parts';

/** All are small beside the time that a model takes to write the same steps. */
const CLOSER_MS = 6000;
const HOLE_MS = 8000;
const DRAFT_MS = 90_000;
const MOST_HINTS = 4;

export const closesHoles = ({ settings }: Task): boolean => settings.sketch && settings.automation === true;

/** What a sketch leaves is meant to be routine, so single closers get more time than the search gives them, and every definition behind the goal. */
async function closeOutright(task: Task, hints: readonly string[], stage: number): Promise<string | undefined> {
  const { file, text, site, goals, checker, signal, trace } = task;
  const available = await availableTactics(file, text, site.start, signal);
  const library = await inTime(signal, HOLE_MS, (limited) => untilAborted(task.library(), limited));
  const definitions = list(library ? ownDefinitions(library, goals).map(({ written }) => written) : []);
  const closers = [
    ...new Set([
      ...hints,
      ...QUICK_CLOSERS,
      `simp${definitions}`,
      'grind',
      `grind${definitions}`,
      `simp_all${definitions}`,
      `simp_all${definitions} <;> grind`,
    ]),
  ].filter((closer) => canRun(closer, available));
  const began = performance.now();
  const checks = await checker.check(closers, { signal, limitMs: CLOSER_MS, until: untilFirst(({ status }) => status === 'closed') });
  trace.tries(
    stage,
    closers.filter((_, index) => checks[index]!.status !== 'skipped'),
    performance.now() - began,
  );
  return closers[checks.findIndex(({ status }) => status === 'closed')];
}

/** A script for the hole, if one of the hints closes it or automation finds one in the time. */
export async function closeInside(
  task: Task,
  hole: Hole,
  limitMs: number,
  stage: number,
  hints: readonly string[] = [],
): Promise<string | undefined> {
  const inner = await taskInside(task, hole);
  if (!inner) return undefined;
  const host = { embed: embedded.bind(undefined, task) };
  return (
    (await closeOutright(inner, hints, stage)) ?? (limitMs > 0 ? fillSorry(task, host, hole.script, hole.site, limitMs, stage) : undefined)
  );
}

export interface Closed {
  script: string;
  /** The goals that were tried in vain, as Lean prints them. */
  left: { goal: string; hole: Hole }[];
}

/** `errors` are Lean's on the draft. `isSpent` tells the goals that are not worth another try. */
export async function closeHoles(
  task: Task,
  draft: string,
  errors: readonly ScriptError[],
  isSpent: (goal: string) => boolean,
  parent: number,
): Promise<Closed> {
  // A tactic that fails after `<;>` has most often closed the other cases.
  const endings = endingsIn(draft, (tactic) => slice(draft, tactic) === 'sorry' || holdsError(draft, errors, tactic));
  const hints = [...new Set(endings.map(({ tactic }) => unhang(draft, tactic)))].filter((hint) => hint !== 'sorry').slice(0, MOST_HINTS);
  const cases = await goalsAtSites(
    task,
    draft,
    endings.map(({ tactic }) => tactic),
  );
  let script = withCases(
    draft,
    endings,
    cases.map(({ length }) => length),
  );
  const holes = holesOf(script);
  const open = (await goalsAtSites(task, script, holes)).flatMap(([goal, ...others], index) =>
    goal && others.length === 0 && (hints.length > 0 || !isSpent(goal)) ? { site: holes[index]!, goal } : [],
  );
  const stage = open.length ? task.trace.stage('salvage', 'Close the goals that are left open', parent) : parent;
  const deadline = performance.now() + DRAFT_MS;
  const left: Closed['left'] = [];
  // From the last up, so that the text above each hole stays as Lean has loaded it.
  for (const [done, { site, goal }] of open.reverse().entries()) {
    const limitMs = isSpent(goal) ? 0 : Math.min(HOLE_MS, (deadline - performance.now()) / (open.length - done));
    // The closers go on for as long again, or the model would be sent cases that its own tactic closes.
    if (performance.now() > deadline + DRAFT_MS) break;
    const found = await closeInside(task, { script, site }, limitMs, stage, hints);
    if (found) script = applyEdits(script, [splice(script, site, found)]);
    else left.push({ goal, hole: { script, site } });
  }
  return { script, left };
}
