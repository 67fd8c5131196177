// Does for a draft all that needs no model: drops its false `have`s, closes its `sorry`s, and repairs its failing steps.
import { diffArrays } from 'diff';
import type { ScriptError } from '../../lean/types';
import { holdsSorry } from '../../syntax/screen';
import { salvage } from '../repair/salvage';
import type { Found, Task } from '../task';
import { closeHoles, closesHoles } from './close-holes';
import { examine, hasRun, type Drafted } from './examine';
import { FalseSteps } from './false-steps';
import { weigh, type Candidate } from './judge';

/** As many goals as a prompt shows. */
const MOST_TESTED_GOALS = 8;

const FOUND = {
  testing: { stage: 'salvage', summary: "A model's draft, without its false steps" },
  automation: { stage: 'sketch', summary: "A model's sketch, completed by automation" },
  salvage: { stage: 'salvage', summary: "Mended a model's draft" },
} satisfies Record<string, Omit<Found, 'script'>>;

/** Salvage's changes without its cuts, so that a step which still fails keeps its error and the steps below it. */
function withoutCuts(draft: string, mended: string): string {
  const lines: string[] = [];
  let old: string[] = [];
  let fresh: string[] = [];
  const end = { added: false, removed: false, value: [] };
  for (const { added, removed, value } of [...diffArrays(draft.split('\n'), mended.split('\n')), end]) {
    if (added) fresh = value;
    else if (removed) old = value;
    else {
      lines.push(...(old.length > 0 && holdsSorry(fresh.join('\n')) ? old : fresh), ...value);
      [old, fresh] = [[], []];
    }
  }
  return lines.join('\n');
}

/** Resolves to nothing if it gains nothing. */
type Mending = (candidate: Candidate, stage: number) => Promise<Drafted | undefined>;

/** For one goal, so that what was tried in one round is not tried in the next. */
export class Mender {
  readonly falseSteps: FalseSteps;
  /** For each goal that automation left open, as Lean prints it, what a model is told of it. */
  readonly remarks = new Map<string, string>();

  constructor(private readonly task: Task) {
    this.falseSteps = new FalseSteps(task);
  }

  async mend(draft: Candidate, stage: number): Promise<Drafted> {
    const { task } = this;
    let drafted: Drafted = { proved: false, candidate: draft };
    const apply = async (mending: Mending): Promise<boolean> => {
      const next = drafted.candidate && hasRun(drafted.candidate) ? await mending(drafted.candidate, stage) : undefined;
      drafted = next ?? drafted;
      return next !== undefined;
    };
    // This comes first, since from a false hypothesis automation would prove all that follows.
    if (task.settings.testDrafts) await apply(this.dropFalse);
    if (closesHoles(task)) await apply(this.complete);
    // A repair lets Lean reach more of the draft.
    if (task.settings.salvage && (await apply(this.repair)) && task.settings.testDrafts) await apply(this.dropFalse);
    return drafted;
  }

  private async examine(script: string, from: Candidate, stage: number, author: keyof typeof FOUND): Promise<Drafted | undefined> {
    return script === from.script ? undefined : examine(this.task, [script], { stage, author, from: from.id }, FOUND[author]);
  }

  private async close(draft: string, errors: ScriptError[], stage: number): Promise<string> {
    const { script, left } = await closeHoles(this.task, draft, errors, (goal) => this.remarks.has(goal), stage);
    for (const [place, { goal, hole }] of left.reverse().entries()) {
      const verdict = this.task.settings.testDrafts && place < MOST_TESTED_GOALS ? await this.falseSteps.refute(hole) : undefined;
      this.remarks.set(goal, verdict ? `This goal is ${verdict}, so an earlier step is wrong.` : 'Automation could not close it.');
    }
    return script;
  }

  private readonly dropFalse: Mending = async (candidate, stage) =>
    this.examine(await this.falseSteps.drop(candidate, stage), candidate, stage, 'testing');

  private readonly complete: Mending = async (candidate, stage) => {
    const { script, check } = candidate;
    const result = await this.examine(await this.close(script, check.errors, stage), candidate, stage, 'automation');
    const isWorse = result?.candidate && (!hasRun(result.candidate) || result.candidate.check.errors.length > check.errors.length);
    return isWorse ? undefined : result;
  };

  private readonly repair: Mending = async (candidate, stage) => {
    const { task } = this;
    const { script, check } = candidate;
    // Only `sorry`s are left, and automation has had those.
    if (closesHoles(task) && check.errors.length + check.goals.length === 0) return undefined;
    let mended: string | undefined;
    if (await salvage({ ...task, offer: (offered) => (mended = offered) }, script, stage)) return { proved: true };
    if (mended === undefined) return undefined;
    if (closesHoles(task)) mended = await this.close(mended, [], stage);
    const result = await this.examine(task.settings.lineEdits ? withoutCuts(script, mended) : mended, candidate, stage, 'salvage');
    if (!result?.candidate) return result;
    // Cutting a step out trades Lean's error for a `sorry`, which tells the model less. So only a real gain counts.
    const isGain = task.settings.lineEdits
      ? weigh(candidate, result.candidate).winner !== candidate
      : result.candidate.errors.length < candidate.errors.length;
    return isGain ? result : undefined;
  };
}
