// How far an unfinished proof has come: which of a search's to keep, and whether one is worth offering as a partial proof.
import { holdsSorry } from '../syntax/screen';
import { parseScript } from '../syntax/script';
import type { Block, Step } from '../syntax/steps';
import { slice } from '../text/text';
import type { Move } from './structured';

const SPLITS = /^(induction|fun_induction|cases|fun_cases|rcases|obtain|match|by_cases|split)$/;
const BRANCHES = /^([·.]|case|next)$/;
/** These only set the goal out. */
const PREPARES = /^(intros?|rintro|constructor|unfold|show|rename_i|funext|ext|skip|sorry|admit)$/;
/** A finished branch or `have` is enough by itself; other steps count one each. */
const ENOUGH = 2;

/**
 * The goals closed, for each one left and a little for each step. Among equals it prefers the goal that best shows what is missing:
 * one with an induction hypothesis, and one that has just been simplified.
 */
export function headwayOf(moves: readonly Move[], goalsLeft: number): number {
  const last = moves.at(-1);
  const simplified = last?.opened === 1 && /^simp/m.test(last.tactic) ? 1 : 0;
  const inducted = moves.some(({ tactic }) => /^(fun_)?induction /m.test(tactic)) ? 1 : 0;
  const closed = moves.filter(({ opened }) => opened === 0).length;
  return (closed / (goalsLeft + (moves.length - simplified) / 10)) * (1 + (2 * inducted + simplified) / 1000);
}

const headOf = ({ tokens }: Step): string => tokens[0]!.text;

/** Anyone can close the trivial case of a split, so that does not count. `isBaseCase` is asked about each finished case. */
export async function makesProgress(script: string, isBaseCase: (block: Block) => Promise<boolean>): Promise<boolean> {
  async function workIn({ steps }: Block): Promise<number> {
    let work = 0;
    let isSplit = false;
    for (const step of steps) {
      const head = headOf(step);
      const isBranch = BRANCHES.test(head);
      if (!isBranch) isSplit = SPLITS.test(head);
      if (!isBranch && !isSplit && !PREPARES.test(head) && !step.blocks.some(({ kind }) => kind === 'group')) work++;
      for (const block of step.blocks) {
        if (block.kind !== 'proof' || holdsSorry(slice(script, block))) work += await workIn(block);
        else if (!isSplit || !(await isBaseCase(block))) work += ENOUGH;
        if (work >= ENOUGH) return work;
      }
    }
    return work;
  }
  return (await workIn(parseScript(script))) >= ENOUGH;
}
