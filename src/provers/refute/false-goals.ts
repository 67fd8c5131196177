// Keeps a search from working on under a goal that is false. A test costs as much as many cheap tries, so only goals that resist get one.
import { isEntangled } from '../../lean/checker';
import type { Task } from '../task';
import { testGoal } from './test-goal';

interface State {
  goals: string[];
  after: string;
  parent?: State;
}

/** The batches of cheap tries, at a state and below it, after which its goal is tested. */
const PATIENCE = 25;
/** The most of a search's time that goes to tests for the sake of cheap tries. */
const SHARE = 0.15;

export class FalseGoals {
  private readonly effort = new WeakMap<State, number>();
  private readonly tested = new Set<string>();
  private readonly refuted = new Set<string>();
  private readonly began = performance.now();
  private spentMs = 0;

  constructor(
    private readonly task: Task,
    private readonly stage: number,
  ) {}

  /** Whether the state, or one on the way to it, has a false goal. */
  dooms(state: State | undefined): boolean {
    return this.refuted.size > 0 && !!state && (state.goals.some((goal) => this.refuted.has(goal)) || this.dooms(state.parent));
  }

  /** Counts work that is about to be done at a state, and tests a goal on the way to it if that is due. The first goal is not the search's to test. */
  async weigh(state: State, cost: number, signal: AbortSignal): Promise<void> {
    // The papers' own search has no such help.
    if (this.task.settings.automation !== true) return;
    let due: State | undefined;
    for (let each = state; each.parent; each = each.parent) {
      const effort = (this.effort.get(each) ?? 0) + cost;
      this.effort.set(each, effort);
      if (effort >= PATIENCE && !this.tested.has(each.goals[0]!) && !isEntangled(each.goals)) due ??= each;
    }
    const now = performance.now();
    if (!due || (cost < PATIENCE && this.spentMs > SHARE * (now - this.began))) return;
    const goal = due.goals[0]!;
    this.tested.add(goal);
    const { testing, values = [] } = await testGoal({ ...this.task, signal }, goal, due.after);
    this.spentMs += performance.now() - now;
    if (testing !== 'false') return;
    this.refuted.add(goal);
    const where = values.map(({ term, value }) => `${term} := ${value}`).join(', ');
    this.task.trace.note(
      `Dropped a goal that is false${where && ` for ${where}`}: ${goal.slice(goal.lastIndexOf('⊢'))}`,
      'info',
      this.stage,
    );
  }
}
