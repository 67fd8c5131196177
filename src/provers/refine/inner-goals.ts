// Asks Lean about the goals inside a draft.
import { goalsIn } from '../../lean/batch';
import { screen } from '../../syntax/screen';
import type { Site } from '../../syntax/target';
import { applyEdits, contains, placed, slice } from '../../text/text';
import { movedTo } from '../goal-task';
import { embedded } from '../repair/salvage';
import type { Task } from '../task';
import { CHECK_LIMIT_MS } from './examine';
import { claimsInScope, offsetOf } from './parts';

/** A `sorry` in a script. */
export interface Hole {
  script: string;
  site: Site;
}

export const holeAt = (script: string, site: Site): Hole => ({
  script: applyEdits(script, [{ ...site, text: 'sorry' }]),
  site: { ...site, end: site.start + 'sorry'.length },
});

/**
 * The same hole with the script's `have`s cleared. They follow from the other hypotheses if they are true at all, and a counterexample
 * could not be confirmed without proving each.
 */
export function withoutClaims(hole: Hole): Hole {
  const { script, site } = hole;
  const earlier = claimsInScope(script, site.start);
  if (earlier.length === 0) return hole;
  const opening = `(${site.mode === 'term' ? 'by ' : ''}${earlier.map(({ name }) => `(try clear ${name}); `).join('')}`;
  const start = site.start + opening.length;
  return {
    script: applyEdits(script, [{ ...site, text: `${opening}sorry)` }]),
    site: { start, end: start + 'sorry'.length, mode: 'tactic' },
  };
}

/** The goal at the hole as a task, if Lean gets there. The script becomes part of the file, where no checker screens it, so that is done here. */
export async function taskInside(task: Task, { script, site }: Hole): Promise<Task | undefined> {
  if (screen(script, { allowSorry: true })) return undefined;
  const inner = embedded(task, script, site);
  const moved = await movedTo(task, inner.text, inner.site);
  return moved.goals.length > 0 ? moved : undefined;
}

/** The goals at each of some disjoint sites, in order, by one check: `done` fails with them. There are none where Lean does not get. */
export async function goalsAtSites({ checker, signal }: Task, script: string, sites: readonly Site[]): Promise<string[][]> {
  if (sites.length === 0) return [];
  // After a bullet's error Lean goes on with the other goals, as it does after a `sorry`.
  const isEach = (site: Site): boolean => slice(script, site) === 'sorry' || /(<;>|all_goals)\s*$/.test(script.slice(0, site.start));
  const probe = (site: Site): string => (site.mode === 'term' ? '(by done)' : isEach(site) ? '(· done)' : 'done');
  const edits = sites.map((site) => ({ ...site, text: probe(site) }));
  const probed = applyEdits(script, edits);
  const [check] = await checker.check([probed], { signal, allowSorry: true, limitMs: CHECK_LIMIT_MS });
  return placed(edits).map((span) =>
    check!.errors.flatMap((error) => (contains(span, offsetOf(probed, error)) ? goalsIn(error.message) : [])),
  );
}
