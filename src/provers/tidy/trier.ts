// How tidying has Lean try its proposals. A short proof is simply run again whole for each; `metered.ts` is for long ones.
import type { Checker } from '../../lean/types';
import { buildsTerm } from '../../syntax/phrases';
import { applyEdits } from '../../text/text';
import { clash, type Proposal } from './proposals';

/** A proposal, as Lean would be given it. */
export interface Trial {
  proposal: Proposal;
  /** Trials of one change with the same text have the same result. */
  text: string;
  /** What share of a round it is likely to take. */
  effort: number;
}

export interface Trier<Own extends Trial = Trial> {
  /** How many heartbeats the script may still grow by. */
  readonly room: number;
  /** How many heartbeats more a token less is worth. */
  readonly price: number;
  /** Whether two changes are not worth checking together. */
  excludes(a: Proposal, b: Proposal): boolean;
  /** Nothing where there is no place to try it from. */
  trialOf(script: string, proposal: Proposal): Own | undefined;
  /** Tries each alone. Of those that work, it tells how many heartbeats more the script would take. */
  run(script: string, trials: Own[], onResult: (trial: Own, extra: number | undefined) => void, signal: AbortSignal): Promise<void>;
  /** Checks them together. For each error it gives those that may be its cause; with none, they are now part of the script. */
  adopt(script: string, trials: Own[], signal: AbortSignal): Promise<Own[][]>;
}

const MOST_IN_ROUND = 48;

export const editsOf = (trials: Trial[]): Proposal['edits'] =>
  trials.flatMap(({ proposal }) => proposal.edits).sort((a, b) => a.start - b.start);

export function plainTrier(checker: Checker, limitMs: number): Trier {
  const closes = async (script: string, texts: string[], signal: AbortSignal): Promise<boolean[]> =>
    (await checker.check(texts, { signal, quiet: !buildsTerm(script), limitMs })).map(({ status }) => status === 'closed');
  const passed = new Set<string>();
  return {
    room: Infinity,
    price: 1,
    excludes: clash,
    trialOf: (script, proposal) => ({ proposal, text: applyEdits(script, proposal.edits), effort: 1 / MOST_IN_ROUND }),
    async run(script, trials, onResult, signal) {
      const texts = trials.map(({ text }) => text);
      for (const [index, works] of (await closes(script, texts, signal)).entries()) {
        if (works) passed.add(texts[index]!);
        onResult(trials[index]!, works ? 0 : undefined);
      }
    },
    async adopt(script, trials, signal) {
      const text = applyEdits(script, editsOf(trials));
      return passed.has(text) || (await closes(script, [text], signal))[0] ? [] : [trials];
    },
  };
}
