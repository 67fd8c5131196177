// Chooses between two failed proofs, by Lean's evidence or by asking a model.
import { createHash } from 'node:crypto';
import type { Check } from '../../lean/types';
import { comparePrompt, readVerdict } from '../../models/prompts/compare';
import type { Failure } from '../../models/prompts/errors';
import { lex } from '../../syntax/lexer';
import { stepsIn } from '../../syntax/script';
import { parseBlock, type Block } from '../../syntax/steps';
import { Lines } from '../../text/text';
import { plainBrief } from '../briefing';
import { consult, type WorkingModels } from '../consult';
import type { EventOf } from '../events';
import type { Task } from '../task';

/** A script that was checked and is not a proof. Its errors include each `sorry`, goals left open, and the gate's refusal. */
export interface Candidate extends Failure {
  /** Its attempt in the trace. */
  id: number;
  check: Check;
}

export interface Ruling extends Pick<EventOf<'decision'>, 'by' | 'reason'> {
  winner: Candidate;
}

interface Evidence {
  /** Why nothing can be built on it, if so. */
  useless?: string;
  faults: number;
  /** The steps that Lean accepted. */
  steps: number;
}

/** One fault fewer is worth this many steps more. A smaller lead in steps alone is a close call. */
const STEPS_A_FAULT = 2;

const isSorry = (text: string): boolean => text === 'sorry' || text === 'admit';

function evidenceOf({ script, errors, check }: Candidate): Evidence {
  const lines = new Lines(script);
  const red = check.errors.map(({ line, column }) => lines.offsetAt({ line, character: column }));
  const accepted = ({ steps }: Block): number => {
    let count = 0;
    for (const step of steps) {
      const failed = red.some((at) => step.start <= at && at < step.end);
      count += step.blocks.reduce((sum, block) => sum + accepted(block), failed || isSorry(step.tokens[0]!.text) ? 0 : 1);
      // Lean goes on past an inner block that fails, but not past a step.
      if (failed && step.blocks.length === 0) break;
    }
    return count;
  };
  const empty = lex(script).every(({ text }) => isSorry(text) || text === '·');
  const useless =
    check.status === 'refused'
      ? 'was not fit to run'
      : check.status === 'timeout'
        ? 'did not finish'
        : check.status === 'closed'
          ? 'is not a proof that may be kept'
          : empty
            ? 'is only `sorry`'
            : undefined;
  return { useless, faults: errors.length, steps: accepted(parseBlock(script, { start: 0, end: script.length })) };
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
const described = ({ faults, steps }: Evidence): string => `${counted(faults, 'fault')} and ${counted(steps, 'accepted step')}`;

/**
 * Whether a draft is worth revising before another is asked for. From the same model a second draft would answer the same prompt,
 * so there it is enough that not every step fails.
 */
export function isNearMiss(candidate: Candidate, isSameModel: boolean): boolean {
  const { useless, faults, steps } = evidenceOf(candidate);
  return !useless && (isSameModel ? stepsIn(candidate.script).length > faults : steps >= faults * STEPS_A_FAULT);
}

/** A tie goes to the holder. */
export function weigh(holder: Candidate, challenger: Candidate): Ruling & { isClose: boolean } {
  const [old, fresh] = [evidenceOf(holder), evidenceOf(challenger)];
  if (old.useless || fresh.useless)
    return {
      winner: fresh.useless ? holder : challenger,
      by: 'compiler',
      reason: `#${(fresh.useless ? challenger : holder).id} ${fresh.useless ?? old.useless}.`,
      isClose: false,
    };
  const [fewer, further] = [old.faults - fresh.faults, fresh.steps - old.steps];
  const lead = fewer * STEPS_A_FAULT + further;
  const sides = [`#${holder.id} has ${described(old)}`, `#${challenger.id} has ${described(fresh)}`];
  const reason = fewer === 0 && further === 0 ? `Both have ${described(old)}.` : `${(lead > 0 ? sides.reverse() : sides).join('; ')}.`;
  return { winner: lead > 0 ? challenger : holder, by: 'compiler', reason, isClose: fewer * further < 0 || Math.abs(lead) < STEPS_A_FAULT };
}

/** `holder` is the current best, or the first of two fresh drafts. With no judge to ask, Lean's evidence decides. */
export async function judge(
  task: Task,
  workingModels: WorkingModels,
  stage: number,
  holder: Candidate,
  challenger: Candidate,
): Promise<Ruling> {
  const mode = task.settings.judge;
  if (mode === 'none') return { winner: challenger, by: 'default', reason: 'With no judge, the newest is taken.' };
  const { isClose, ...weighed } = weigh(holder, challenger);
  if (mode === 'compiler' || (mode === 'hybrid' && !isClose)) return weighed;
  // Models favour one position. A hash shuffles as well as a coin does, and a run can be repeated.
  const swapped = createHash('sha256').update(`${holder.script}\0${challenger.script}`).digest()[0]! % 2 === 1;
  const [a, b] = swapped ? [challenger, holder] : [holder, challenger];
  const brief = plainBrief(task);
  const answer = await workingModels.use('judge', stage, () =>
    consult(task, 'judge', stage, { prompt: (room) => comparePrompt(brief, a, b, room), brief: true }),
  );
  if (!answer) return weighed;
  const verdict = readVerdict(answer.choices[0]!.text);
  if (!verdict) return { winner: holder, by: 'default', reason: "The judge's answer named neither proof, so the earlier one stays." };
  return {
    winner: verdict.choice === 'A' ? a : b,
    by: 'model',
    reason: verdict.reason ? `${verdict.reason} (A was #${a.id}.)` : 'The judge gave no reason.',
  };
}
