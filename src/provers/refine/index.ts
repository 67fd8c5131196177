// Refinement of one current best proof, after Liu, Yu and He (arXiv 2608.18084): two models draft, one revises on Lean's errors,
// a judge keeps or replaces, and stagnation brings fresh drafts.
import type { Brief } from '../../models/prompts/brief';
import { meantBy } from '../briefing';
import { modelFor, withinBudget, WorkingModels } from '../consult';
import type { EventOf } from '../events';
import type { Drafter } from '../run';
import type { Task } from '../task';
import { examine, hasRun, type Drafted } from './examine';
import { explained } from './explain';
import { gatherFacts } from './facts';
import { isNearMiss, judge, weigh, type Candidate, type Ruling } from './judge';
import { KeptLemmas } from './kept-lemmas';
import { Mender } from './mend';
import { gapsOf } from './parts';
import { sketches, write, type Turn } from './turn';

/** Models that have written no proof at all in this many turns are wrongly set up, and more turns would only cost money. */
const BLANK_TURNS = 3;
const DRAFTERS = ['generalist', 'specialist'] as const;

/** One checked draft, submitted if it closes the goal. Throws `Problem` and `BudgetSpent`. */
export const draft = (task: Task, role: Drafter, stage: number): Promise<Drafted> =>
  write(task, { role, stage, kind: 'draft', summary: `Drafted by the ${role}` });

class Refinement {
  private readonly workingModels: WorkingModels;
  private readonly seen?: Map<string, Candidate>;
  private readonly patience: number;
  private readonly kept?: KeptLemmas;
  private readonly mender: Mender;
  private facts?: Partial<Brief>;
  private best?: Candidate;
  private rejected?: Candidate;
  private stagnation = 0;
  private revisions = 0;

  constructor(
    private readonly task: Task,
    private readonly parent?: number,
  ) {
    const { patience, rounds, skipSeen, keepLemmas } = task.settings;
    this.workingModels = new WorkingModels(task);
    this.seen = skipSeen ? new Map() : undefined;
    this.kept = keepLemmas ? new KeptLemmas(task) : undefined;
    this.mender = new Mender(task);
    this.patience = patience ?? Math.max(1, Math.floor(rounds / 4));
  }

  async run(startFrom?: string): Promise<boolean> {
    const chats = DRAFTERS.some((role) => this.workingModels.has(role) && modelFor(this.task, role).traits.kind === 'chat');
    if (this.task.settings.richPrompts && chats) this.facts = await gatherFacts(this.task);
    const isSketch = this.workingModels.has('generalist') && sketches(this.task, 'generalist');
    if (await (startFrom?.trim() ? this.begin(startFrom) : isSketch ? this.sample('sketch', 'Sketch') : this.sample('draft', 'Draft')))
      return true;
    // As in the authors' code, drafting afresh takes up a round.
    for (let round = 1; round <= this.task.settings.rounds; round++) {
      this.requireModel();
      const { best } = this;
      if (!best && round >= BLANK_TURNS) {
        this.task.trace.note(
          "No reply held a whole proof; check the model's format, and that its maxOutput and window leave it room to finish.",
          'warning',
          this.parent,
        );
        return false;
      }
      if (
        await (best && this.stagnation < this.patience
          ? this.revise(best, round)
          : this.sample('resample', `Round ${round}: draft afresh`, round === this.task.settings.rounds))
      )
        return true;
    }
    this.requireModel();
    return false;
  }

  private requireModel(): void {
    const problem = this.workingModels.problem('generalist');
    if (problem && !this.workingModels.has('specialist')) throw problem;
  }

  private async begin(script: string): Promise<boolean> {
    const stage = this.task.trace.stage('draft', 'Start from the given proof', this.parent);
    const given = await examine(this.task, [script], { stage, author: 'given' }, { stage: 'draft', summary: 'Checked the given proof' });
    if (given.candidate) this.seen?.set(script, given.candidate);
    const { proved, candidate } = await this.improve(given, stage);
    if (candidate) this.decide(stage, 'pick', { winner: candidate, by: 'default', reason: 'It is the proof to start from.' });
    return proved;
  }

  private async sample(kind: 'draft' | 'sketch' | 'resample', title: string, isLast = this.task.settings.rounds === 0): Promise<boolean> {
    const { task } = this;
    const stage = task.trace.stage(kind, title, this.parent);
    const drafts: Drafted[] = [];
    for (const role of DRAFTERS) {
      const drafted = await this.take({ role, stage, kind, summary: `Drafted${kind === 'resample' ? ' afresh' : ''} by the ${role}` });
      if (drafted.proved) return true;
      if (drafted.candidate) drafts.push(drafted);
      // The run may end before there is a second draft.
      if (drafted.candidate && !this.best && drafts.length === 1) task.offer(drafted.candidate.script);
      if (!isLast && this.isWorthRevising(drafted)) break;
    }
    this.stagnation = 0;
    const [first, second] = drafts.map(({ candidate }) => candidate!);
    if (!first) return false;
    const fresh = drafts.filter(({ seen }) => !seen);
    const ruling: Ruling = !second
      ? { winner: first, by: 'default', reason: 'It is the only draft.' }
      : fresh.length === 1
        ? { winner: fresh[0]!.candidate!, by: 'default', reason: `#${drafts.find(({ seen }) => seen)!.candidate!.id} was seen before.` }
        : fresh.length === 0
          ? weigh(first, second)
          : await judge(task, this.workingModels, stage, first, second);
    this.decide(stage, 'pick', ruling, ruling.winner === first ? second : first);
    return false;
  }

  private isWorthRevising({ candidate, seen }: Drafted): boolean {
    const { task } = this;
    if (!task.settings.reviseFirst || !candidate || seen) return false;
    return isNearMiss(candidate, modelFor(task, 'generalist') === modelFor(task, 'specialist'));
  }

  private async revise(best: Candidate, round: number): Promise<boolean> {
    const { task } = this;
    const stage = task.trace.stage('round', `Round ${round}`, this.parent);
    const role = this.workingModels.has('generalist') ? 'generalist' : 'specialist';
    const meant = await meantBy(
      task,
      best.errors.map(({ message }) => message),
    );
    const { richPrompts, lineEdits } = task.settings;
    const revision = {
      ...best,
      errors: richPrompts ? await explained(task, best, this.mender.remarks) : best.errors,
      gaps: lineEdits ? gapsOf(best) : undefined,
      round: this.revisions++,
      meant,
      rejected: this.seen && this.rejected,
    };
    const { proved, candidate, seen, isEdit } = await this.take({
      role,
      stage,
      kind: 'round',
      summary: `Revised by the ${role} in round ${round}`,
      revision,
    });
    if (proved) return true;
    const weighed = candidate && !seen && isEdit && task.settings.judge === 'hybrid' ? weigh(best, candidate) : undefined;
    if (candidate && weighed?.isClose) {
      // Mending one step often only lets Lean reach the next error, so a judge would be asked in most rounds.
      this.stagnation = weighed.winner === best ? this.stagnation + 1 : 0;
      this.decide(
        stage,
        'replace',
        { winner: candidate, by: 'compiler', reason: `An edit is taken unless it is clearly worse. ${weighed.reason}` },
        best,
      );
      return false;
    }
    const ruling: Ruling = !candidate
      ? { winner: best, by: 'default', reason: 'No revision came.' }
      : seen
        ? { winner: best, by: 'default', reason: 'The revision was seen before.' }
        : await judge(task, this.workingModels, stage, best, candidate);
    const kept = ruling.winner === best;
    this.stagnation = kept ? this.stagnation + 1 : 0;
    this.decide(stage, kept ? 'keep' : 'replace', ruling, kept ? candidate : best);
    return false;
  }

  private async take(turn: Turn): Promise<Drafted> {
    const { task, seen, facts, kept, mender } = this;
    // Automation may be at work beside this, and offers the lemmas that it proves as a draft.
    await kept?.add(task.offered?.() ?? '');
    const drafted = await this.workingModels.use(turn.role, turn.stage, () =>
      write(task, { ...turn, seen, facts, kept, refuted: mender.falseSteps.dropped }),
    );
    return drafted ? this.improve(drafted, turn.stage) : { proved: false };
  }

  private async improve(drafted: Drafted, stage: number): Promise<Drafted> {
    if (!drafted.candidate || drafted.seen) return drafted;
    const { proved, candidate } = await this.mender.mend(drafted.candidate, stage);
    if (candidate) await this.kept?.learn(candidate);
    return { ...drafted, proved, candidate };
  }

  private decide(stage: number, action: EventOf<'decision'>['action'], { winner, by, reason }: Ruling, loser?: Candidate): void {
    const { stagnation, patience } = this;
    this.task.trace.emit({ type: 'decision', stage, action, winner: winner.id, loser: loser?.id, by, reason, stagnation, patience });
    this.rejected = action === 'keep' && loser?.script !== winner.script ? loser : undefined;
    this.best = winner;
    if (action !== 'keep' && hasRun(winner)) this.task.offer(winner.script);
  }
}

/** Goes on while either drafting model works, and throws the generalist's `Problem` once neither does. */
export const refine = (task: Task, { startFrom, parent }: { startFrom?: string; parent?: number } = {}): Promise<boolean> =>
  withinBudget(task, new Refinement(task, parent).run(startFrom));
