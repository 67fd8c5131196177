import type { Outcome } from '../provers/events';
import type { PassedOver } from '../syntax/target';
import { JOB_KINDS } from './job-kinds';
import type { BatchFile, Item } from './types';
import { count, counterexampleOf, endingOf, VERDICTS, type Ending } from './words';

export interface Tally extends Record<Outcome['verdict'], number>, Pick<Outcome, 'calls' | 'tokens'> {
  targets: number;
  /** Those of the failed that have a counterexample. */
  refuted: number;
  /** Those of the proved that tidying left alone; absent where there are none. */
  unchanged?: number;
  /** Targets whose edit is not in the result. */
  remaining: number;
  /** Files that could not be read, checked or written. */
  problems: number;
  /** Files whose targets are unknown, as the run stopped first. */
  unreached: number;
  /** What `prove` passed over: declarations with an error, and holes for values. */
  passedOver: Record<PassedOver['cause'], number>;
}

export function tally(files: readonly BatchFile[]): Tally {
  const sum: Tally = {
    targets: 0,
    proved: 0,
    conditional: 0,
    failed: 0,
    refuted: 0,
    unchecked: 0,
    cancelled: 0,
    remaining: 0,
    problems: 0,
    unreached: 0,
    passedOver: { error: 0, data: 0 },
    calls: 0,
    tokens: { prompt: 0, completion: 0 },
  };
  for (const { items, problem, unreached, passedOver = [] } of files) {
    for (const { cause } of passedOver) sum.passedOver[cause]++;
    if (unreached) sum.unreached++;
    if (problem) sum.problems++;
    for (const { outcome, accepted, target } of items) {
      sum.targets++;
      if (!accepted) sum.remaining++;
      if (!outcome) continue;
      sum[outcome.verdict]++;
      if (counterexampleOf(outcome)) sum.refuted++;
      if (endingOf(outcome, target.kind) === 'unchanged') sum.unchanged = (sum.unchanged ?? 0) + 1;
      sum.calls += outcome.calls;
      sum.tokens.prompt += outcome.tokens.prompt;
      sum.tokens.completion += outcome.tokens.completion;
    }
  }
  return sum;
}

export const verdictWord = (ending: Ending, kind: Item['target']['kind']): string =>
  ending === 'proved' ? JOB_KINDS[kind].done : VERDICTS[ending];

/** Such as "Proved 3 of 5 holes; 1 conditional, 1 failed." */
export function describeTally(sum: Tally, kind: Item['target']['kind']): string {
  const { target, sign, command, done, onlyTests } = JOB_KINDS[kind];
  const rest = [
    sum.unchanged && `${sum.unchanged} left alone`,
    sum.conditional && `${sum.conditional} conditional`,
    !onlyTests && sum.refuted && `${sum.refuted} refuted`,
    !onlyTests && sum.failed > sum.refuted && `${sum.failed - sum.refuted} failed`,
    sum.unchecked && `${sum.unchecked} could not be checked`,
    sum.cancelled && `${sum.cancelled} not finished`,
    sum.unreached && `${count(sum.unreached, 'file')} not reached`,
    sum.problems && `trouble with ${count(sum.problems, 'file')}`,
  ].filter(Boolean);
  const { error, data } = sum.passedOver;
  const passed = [error && `${count(error, 'declaration')} with an error`, data && `${count(data, 'hole')} for a value`].filter(Boolean);
  if (passed.length > 0) rest.push(`passed over ${passed.join(' and ')}`);
  const targets = count(sum.targets, target);
  const none = sum.unreached > 0 ? `Stopped before any ${sign} was found` : `Found no ${sign} to ${command}`;
  const head = sum.targets > 0 ? `${done} ${onlyTests ? sum.refuted : sum.proved - (sum.unchanged ?? 0)} of ${targets}` : none;
  return `${head}${rest.length > 0 ? `; ${rest.join(', ')}` : ''}.`;
}
