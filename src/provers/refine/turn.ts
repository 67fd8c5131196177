// One turn of a drafting model: the prompt, any tool calls, and the check of what it wrote.
import type { Brief } from '../../models/prompts/brief';
import { exercise, type Revision } from '../../models/prompts/proof';
import { fullBrief } from '../briefing';
import { modelFor } from '../consult';
import type { StageKind } from '../events';
import type { Drafter } from '../run';
import type { Task } from '../task';
import { closesHoles } from './close-holes';
import { examine, hasRun, type Drafted } from './examine';
import type { Candidate } from './judge';
import type { KeptLemmas } from './kept-lemmas';
import { converse } from './tool-loop';

export interface Turn {
  role: Drafter;
  stage: number;
  kind: StageKind;
  summary: string;
  revision?: Revision & Candidate;
  /** Scripts that need no second check. */
  seen?: Map<string, Candidate>;
  facts?: Partial<Brief>;
  kept?: KeptLemmas;
  refuted?: string[];
}

/** A prover model was trained to write whole proofs. */
export const sketches = (task: Task, role: Drafter): boolean => closesHoles(task) && modelFor(task, role).traits.kind === 'chat';

export async function write(task: Task, { role, stage, kind, summary, revision, seen, facts, kept, refuted }: Turn): Promise<Drafted> {
  const model = modelFor(task, role);
  const asking = { sketch: sketches(task, role), proved: kept?.statements, refuted };
  const { prompt, read } = exercise(model.format, { ...(await fullBrief(task)), ...facts }, asking);
  const attempt = revision && hasRun(revision) ? revision : undefined;
  const answer = await converse({ task, stage, attempt, kept }, role, (room) => prompt(room, revision));
  if (answer.isProved) return { proved: true };
  const { choice, tokens } = answer;
  const { scripts: written, isEdit } = read(choice, revision);
  const scripts = [...new Set(written.flatMap((script) => (kept ? [kept.restore(script), script] : script)))];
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
    return { ...drafted, isEdit };
  }
  // What a cut-off reply holds may be only a sketch, which is not held against the model as a wrong proof.
  const fault = choice.cutOff
    ? 'was cut off before a whole proof'
    : isEdit
      ? 'changes lines that overlap or are not there'
      : 'holds no proof';
  task.trace.note(`The ${role}'s reply ${fault}.`, 'info', stage);
  return { proved: false };
}
