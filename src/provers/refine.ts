// Refinement of one current best proof, after Liu, Yu and He (arXiv 2608.18084): two models draft, one revises on Lean's errors,
// a judge keeps or replaces, and stagnation brings fresh drafts.
import type { Check, ScriptError } from '../lean/types';
import { exercise, type Revision } from '../models/prompts/proof';
import { lex } from '../syntax/lexer';
import { Lines } from '../text/text';
import { fullBrief, meantBy } from './briefing';
import { consult, modelFor, withinBudget, WorkingModels } from './consult';
import type { EventOf, StageKind } from './events';
import { judge, weigh, type Candidate, type Ruling } from './judge';
import { salvage } from './repair/salvage';
import type { Found, Task } from './task';

type Drafter = 'generalist' | 'specialist';
type Origin = Pick<EventOf<'attempt'>, 'stage' | 'author' | 'model' | 'tokens' | 'from'>;

/** If it is not proved and has no candidate, the reply held no proof. */
export interface Drafted {
  /** It was submitted and accepted. */
  proved: boolean;
  candidate?: Candidate;
  /** The script was checked before. */
  seen?: boolean;
}

/** The paper's limit for one check. */
const CHECK_LIMIT_MS = 120_000;
/** Models that have written no proof at all in this many turns are wrongly set up, and more turns would only cost money. */
const BLANK_TURNS = 3;

/** Everything that keeps a script from being a proof, as errors on its lines. */
function faultsOf(script: string, { status, errors, goals }: Check, refusal?: string): ScriptError[] {
  const lines = new Lines(script);
  const at = (start: number, end: number, message: string): ScriptError => {
    const [from, to] = [lines.positionAt(start), lines.positionAt(end)];
    return { line: from.line, column: from.character, endLine: to.line, endColumn: to.character, message };
  };
  const last = script.lastIndexOf('\n') + 1;
  const left = refusal ?? (status === 'open' && goals.length > 0 ? `unsolved goals\n${goals.join('\n\n')}` : undefined);
  const sorries = lex(script).filter(({ text }) => text === 'sorry' || text === 'admit');
  return [
    ...errors,
    ...sorries.map(({ start, end, text }) => at(start, end, `This step is left unproved by \`${text}\`.`)),
    ...(left ? [at(last, script.length, left)] : []),
  ];
}

/** Checks the readings of one reply as a batch. The attempt is the one that closes the goal, else the likeliest. */
async function examine(task: Task, scripts: string[], origin: Origin, found: Omit<Found, 'script'>): Promise<Drafted> {
  const { checker, trace, signal } = task;
  const checks = await checker.check(scripts, {
    signal,
    allowSorry: true,
    limitMs: CHECK_LIMIT_MS,
    until: ({ status }) => status === 'closed',
  });
  const index = Math.max(
    0,
    checks.findIndex(({ status }) => status === 'closed'),
  );
  const [script, check] = [scripts[index]!, checks[index]!];
  const id = trace.attempt({ ...origin, proof: script }, check);
  const refusal = check.status === 'closed' ? await task.submit({ ...found, script }) : undefined;
  if (check.status === 'closed' && refusal === undefined) return { proved: true };
  if (refusal) trace.note(refusal, 'info', origin.stage);
  return { proved: false, candidate: { id, script, check, errors: faultsOf(script, check, refusal) } };
}

interface Turn {
  role: Drafter;
  stage: number;
  kind: StageKind;
  summary: string;
  revision?: Revision & { id: number };
  /** Scripts that need no second check. */
  seen?: Map<string, Candidate>;
}

async function write(task: Task, { role, stage, kind, summary, revision, seen }: Turn): Promise<Drafted> {
  const model = modelFor(task, role);
  const { prompt, read } = exercise(model.format, await fullBrief(task));
  const { choices, tokens } = await consult(task, role, stage, { prompt: (room) => prompt(room, revision) });
  const choice = choices[0]!;
  const scripts = read(choice);
  const origin = { stage, author: role, model: model.name, tokens, from: revision?.id };
  // A reply may quote the old attempt beside the new one.
  const fresh = scripts.filter((script) => !seen?.has(script));
  const before = seen?.get(scripts[0] ?? '');
  if (before && fresh.length === 0) {
    return {
      proved: false,
      seen: true,
      candidate: { ...before, id: task.trace.attempt({ ...origin, proof: before.script }, { ...before.check, ms: 0 }) },
    };
  }
  const drafted: Drafted = fresh.length > 0 ? await examine(task, fresh, origin, { stage: kind, summary }) : { proved: false };
  if (drafted.proved) return drafted;
  if (drafted.candidate && !choice.cutOff) {
    for (const script of fresh) seen?.set(script, drafted.candidate);
    return drafted;
  }
  // What a cut-off reply holds may be only a sketch, which is not held against the model as a wrong proof.
  task.trace.note(`The ${role}'s reply ${choice.cutOff ? 'was cut off before a whole proof' : 'holds no proof'}.`, 'info', stage);
  return { proved: false };
}

/** One checked draft, submitted if it closes the goal. Throws `Problem` and `BudgetSpent`. */
export const draft = (task: Task, role: Drafter, stage: number): Promise<Drafted> =>
  write(task, { role, stage, kind: 'draft', summary: `Drafted by the ${role}` });

class Refinement {
  private readonly workingModels: WorkingModels;
  private readonly seen?: Map<string, Candidate>;
  private readonly patience: number;
  private best?: Candidate;
  private rejected?: Candidate;
  private stagnation = 0;
  private revisions = 0;

  constructor(
    private readonly task: Task,
    private readonly parent?: number,
  ) {
    const { patience, rounds, skipSeen } = task.settings;
    this.workingModels = new WorkingModels(task);
    this.seen = skipSeen ? new Map() : undefined;
    this.patience = patience ?? Math.max(1, Math.floor(rounds / 4));
  }

  async run(startFrom?: string): Promise<boolean> {
    if (await (startFrom?.trim() ? this.begin(startFrom) : this.sample('draft', 'Draft'))) return true;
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
        await (best && this.stagnation < this.patience ? this.revise(best, round) : this.sample('resample', `Round ${round}: draft afresh`))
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

  private async sample(kind: 'draft' | 'resample', title: string): Promise<boolean> {
    const { task } = this;
    const stage = task.trace.stage(kind, title, this.parent);
    const drafts: Drafted[] = [];
    for (const role of ['generalist', 'specialist'] as const) {
      const drafted = await this.take({ role, stage, kind, summary: `Drafted${kind === 'resample' ? ' afresh' : ''} by the ${role}` });
      if (drafted.proved) return true;
      if (drafted.candidate) drafts.push(drafted);
      // The run may end before there is a second draft.
      if (drafted.candidate && !this.best && drafts.length === 1) task.offer(drafted.candidate.script);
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

  private async revise(best: Candidate, round: number): Promise<boolean> {
    const { task } = this;
    const stage = task.trace.stage('round', `Round ${round}`, this.parent);
    const role = this.workingModels.has('generalist') ? 'generalist' : 'specialist';
    const meant = await meantBy(
      task,
      best.errors.map(({ message }) => message),
    );
    const revision = { ...best, round: this.revisions++, meant, rejected: this.seen && this.rejected };
    const { proved, candidate, seen } = await this.take({
      role,
      stage,
      kind: 'round',
      summary: `Revised by the ${role} in round ${round}`,
      revision,
    });
    if (proved) return true;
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
    const drafted = await this.workingModels.use(turn.role, turn.stage, () => write(this.task, { ...turn, seen: this.seen }));
    return drafted ? this.improve(drafted, turn.stage) : { proved: false };
  }

  /** Gives a new draft to repair and automation, and goes on with what they make of it unless that is worse. */
  private async improve(drafted: Drafted, stage: number): Promise<Drafted> {
    const { task } = this;
    const { candidate } = drafted;
    if (!candidate || drafted.seen) return drafted;
    // A script that does not finish would only cost its time again.
    if (!task.settings.salvage || !/^(open|error)$/.test(candidate.check.status)) return drafted;
    let mended: string | undefined;
    if (await salvage({ ...task, offer: (script) => (mended = script) }, candidate.script, stage)) return { proved: true };
    if (mended === undefined || mended === candidate.script) return drafted;
    const result = await examine(
      task,
      [mended],
      { stage, author: 'salvage', from: candidate.id },
      { stage: 'salvage', summary: "Mended a model's draft" },
    );
    // Cutting a step out trades Lean's error for a `sorry`, which tells the model less. So only a real gain counts.
    return result.proved || result.candidate!.errors.length < candidate.errors.length ? result : drafted;
  }

  private decide(stage: number, action: EventOf<'decision'>['action'], { winner, by, reason }: Ruling, loser?: Candidate): void {
    const { stagnation, patience } = this;
    this.task.trace.emit({ type: 'decision', stage, action, winner: winner.id, loser: loser?.id, by, reason, stagnation, patience });
    this.rejected = action === 'keep' && loser?.script !== winner.script ? loser : undefined;
    this.best = winner;
    if (action !== 'keep' && /^(open|error)$/.test(winner.check.status)) this.task.offer(winner.script);
  }
}

/** Goes on while either drafting model works, and throws the generalist's `Problem` once neither does. */
export const refine = (task: Task, { startFrom, parent }: { startFrom?: string; parent?: number } = {}): Promise<boolean> =>
  withinBudget(task, new Refinement(task, parent).run(startFrom));
