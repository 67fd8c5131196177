// Tests what a draft claims and does not prove.
import { inTime } from '../../clock';
import { stepsIn } from '../../syntax/script';
import type { StuckGoal } from '../events';
import { testGoal } from '../refute/test-goal';
import type { Task } from '../task';
import { holeAt, taskInside, withoutClaims, type Hole } from './inner-goals';
import type { Candidate } from './judge';
import { claimsAmong, holdsError, withoutSteps } from './parts';

const MOST_TESTS = 16;
/** A test takes about a second, unless it finds a failure that the kernel will not confirm. */
const TEST_LIMIT_MS = 20_000;

export const falseFor = ({ values = [] }: Pick<StuckGoal, 'values'>): string =>
  `false${values.length ? ` for ${values.map(({ term, value }) => `${term} = ${value}`).join(', ')}` : ''}`;

export class FalseSteps {
  /** A sentence for each `have` that was dropped. */
  readonly dropped: string[] = [];
  /** By the goal as Lean prints it. */
  private readonly verdicts = new Map<string, string | undefined>();

  constructor(private readonly task: Task) {}

  /** The values on which the goal at the hole is false, in words, if the kernel has confirmed any. */
  async refute(hole: Hole): Promise<string | undefined> {
    const inner = await taskInside(this.task, withoutClaims(hole));
    const goal = inner?.goals[0];
    if (!inner || !goal) return undefined;
    if (!this.verdicts.has(goal)) {
      const result = await inTime(inner.signal, TEST_LIMIT_MS, (signal) => testGoal({ ...inner, signal }, goal));
      this.verdicts.set(goal, result?.testing === 'false' ? falseFor(result) : undefined);
    }
    return this.verdicts.get(goal);
  }

  /** The draft without its false `have`s. */
  async drop({ script, errors }: Candidate, stage: number): Promise<string> {
    const unproved = claimsAmong(script, stepsIn(script)).filter((claim) => holdsError(script, errors, claim.proof));
    let current = script;
    let droppedTo = 0;
    for (const claim of unproved.sort((a, b) => a.start - b.start).slice(0, MOST_TESTS)) {
      if (claim.start < droppedTo) continue;
      const moved = current.length - script.length;
      const verdict = await this.refute(holeAt(current, { start: claim.proof.start + moved, end: claim.end + moved, mode: 'term' }));
      if (!verdict) continue;
      const said = `\`have ${claim.statement}\` is ${verdict}.`;
      if (!this.dropped.includes(said)) this.dropped.push(said);
      this.task.trace.note(said, 'info', stage);
      current = withoutSteps(current, [{ start: claim.start + moved, end: claim.end + moved }]);
      droppedTo = claim.end;
    }
    return current || 'sorry';
  }
}
