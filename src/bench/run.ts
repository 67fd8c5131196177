// Runs every method on every task. A task's methods run in turn on the same processes, which load its text once.
import pLimit from 'p-limit';
import { version } from '../../package.json';
import type { Engine } from '../engine/engine';
import { digest, type Journal } from '../engine/journal';
import type { OpenFile } from '../engine/open-file';
import { gist } from '../lean/gist';
import { Budget, BudgetSpent } from '../models/budget';
import type { Models } from '../models/models';
import type { Role } from '../models/settings';
import { asProblem, Problem } from '../problem';
import type { RunEvent } from '../provers/events';
import { outline } from '../syntax/outline';
import type { Target } from '../syntax/target';
import { Lines } from '../text/text';
import { identityOf, type Method } from './methods';
import { measure, trialSchema, type BenchResults, type Trial } from './results';
import { sum } from './statistics';
import type { BenchTask } from './tasks';

export type BenchEvent =
  /** A trial taken from the journal has no events. */
  | { type: 'trial'; trial: Trial; events?: RunEvent[] }
  | { type: 'dropped' | 'postponed'; task: string; reason: string }
  /** How many tasks have work left, and then one event as each ends. */
  | { type: 'planned'; open: number }
  | { type: 'task-done' };

export interface BenchOptions {
  tasks: readonly BenchTask[];
  methods: readonly Method[];
  models?: Models;
  budget: BenchBudget;
  engine: Engine;
  journal: Journal;
  /** Build imports that are missing. */
  build?: boolean;
  signal: AbortSignal;
  listener(event: BenchEvent): void;
}

export interface BenchRun extends Pick<BenchResults, 'trials' | 'dropped'> {
  /** Why it ended early, unless by the signal. */
  stopped?: Problem;
}

/** Provers take a spent budget for an ordinary end. Here it would pass for the method's failure, so it is noticed. */
export class BenchBudget extends Budget {
  refusal?: string;

  override async book(...request: Parameters<Budget['book']>): ReturnType<Budget['book']> {
    return super.book(...request).catch((error: unknown) => {
      if (error instanceof BudgetSpent) this.refusal = error.message;
      throw error;
    });
  }
}

/** One task's prompt may be at fault, but not this many in a row. */
const MOST_MODEL_FAILURES = 3;

/** Provers go on without a model that fails, and then the run is no longer the method's. */
const lostModel = (events: RunEvent[]): string | undefined =>
  events.flatMap((event) => (event.type === 'note' && event.lostModel ? [event.text] : []))[0];

class Bench {
  readonly result: BenchRun = { trials: [], dropped: [] };
  private readonly stopper = new AbortController();
  private readonly signal: AbortSignal;
  private modelFailures = 0;
  /** Two builds at once would write the same files. */
  private readonly withLake = pLimit(1);

  constructor(private readonly options: BenchOptions) {
    this.signal = AbortSignal.any([options.signal, this.stopper.signal]);
  }

  async run(): Promise<BenchRun> {
    const { tasks, engine, listener } = this.options;
    // All that the journal holds is taken first, so that a run that stops again still reports it, and its calls count against the budget.
    const open = new Map<BenchTask, Method[]>();
    for (const [position, task] of tasks.entries()) {
      await this.guarded(task, async () => {
        const methods = this.recall(task, await task.text(), position);
        if (methods.length > 0) open.set(task, methods);
      });
    }
    listener({ type: 'planned', open: open.size });
    await engine.forEach([...open.keys()], async (task, openFile) => {
      await this.guarded(task, async () => this.attempt(task, open.get(task)!, await openFile()));
      listener({ type: 'task-done' });
    });
    return this.result;
  }

  private stop(problem: Problem): void {
    if (this.signal.aborted) return;
    this.result.stopped = problem;
    this.stopper.abort();
  }

  /** Trouble with one task's text drops that task. Any other stops the run. */
  private async guarded(task: BenchTask, work: () => Promise<void>): Promise<void> {
    try {
      if (!this.signal.aborted) await work();
    } catch (error) {
      if (this.signal.aborted) return;
      if (!(error instanceof Problem) || /^(no-lean|project|setting)$/.test(error.kind)) return this.stop(asProblem(error));
      this.result.dropped.push({ task: task.id, reason: error.message });
      this.options.listener({ type: 'dropped', task: task.id, reason: error.message });
    }
  }

  private keyOf(task: BenchTask, text: string, method: Method): string {
    return digest(version, task.id, text, task.hint, method.name, identityOf(method));
  }

  /** Takes the task's trials from the journal, and gives the methods that remain. */
  private recall(task: BenchTask, text: string, position: number): Method[] {
    const { methods, journal, budget, listener } = this.options;
    // Whichever method goes first warms Lean's caches for the rest, so they take turns at it.
    const first = position % methods.length;
    return [...methods.slice(first), ...methods.slice(0, first)].filter((method) => {
      const trial = journal.get(this.keyOf(task, text, method), trialSchema);
      if (!trial) return true;
      const spent = Object.values(trial.tokens);
      budget.charge(trial.calls, {
        prompt: sum(spent.map(({ prompt }) => prompt)),
        completion: sum(spent.map(({ completion }) => completion)),
      });
      this.result.trials.push(trial);
      listener({ type: 'trial', trial });
      return false;
    });
  }

  /** Loads the text and indexes the library before any clock starts, and finds the hole. */
  private async prepare(file: OpenFile, text: string): Promise<Target> {
    const { signal } = this;
    const { start, end } = outline(text).commands.at(-1)!;
    const [error] = await file.errors(text, signal).catch(async (error: unknown) => {
      if (!this.options.build || !(error instanceof Problem) || error.kind !== 'unbuilt-import') throw error;
      await this.withLake(() => file.buildImports(text, signal));
      return file.errors(text, signal);
    });
    if (error) {
      const place =
        error.start >= start ? 'The statement' : `Line ${new Lines(text).positionAt(error.start).line + 1}, above the statement,`;
      throw new Problem('file', `${place} does not compile: ${gist(error.text)}`);
    }
    await file.prepare(text, start, signal);
    const target = (await file.targetsAt(text, end, 'hole', signal)).find(({ site }) => site.end === end);
    if (!target) throw new Problem('file', 'It asks for data, not for a proof.');
    return target;
  }

  private async attempt(task: BenchTask, methods: Method[], file: OpenFile): Promise<void> {
    const { models, budget, journal, listener } = this.options;
    const text = await task.text();
    const target = await this.prepare(file, text);
    for (const method of methods) {
      const { settings, prover, without } = method;
      const events: RunEvent[] = [];
      const own =
        models && settings.strategy !== 'automation' ? { ...models, has: (role: Role) => role !== without && models.has(role) } : undefined;
      const outcome = await file.run(
        { text, target, settings, baseline: prover, hint: task.hint },
        { models: own, signal: this.signal, emit: (event) => events.push(event) },
      );
      if (outcome.verdict === 'cancelled') return;
      if (own && budget.refusal) return this.stop(new Problem('limit', budget.refusal));
      const problem = (outcome.verdict === 'failed' ? outcome.problem?.message : undefined) ?? lostModel(events);
      if (problem) {
        if (++this.modelFailures === MOST_MODEL_FAILURES) return this.stop(new Problem('endpoint', problem));
        return listener({ type: 'postponed', task: task.id, reason: problem });
      }
      const trial = { task: task.id, method: method.name, lean: file.toolchain.version, ...measure(outcome, events, settings) };
      journal.put(this.keyOf(task, text, method), trial);
      this.result.trials.push(trial);
      listener({ type: 'trial', trial, events });
    }
    this.modelFailures = 0;
  }
}

export const runBench = (options: BenchOptions): Promise<BenchRun> => new Bench(options).run();
