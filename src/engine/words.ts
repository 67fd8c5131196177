// How figures, verdicts and decisions are put into words, for the tree and the transcript alike.
import type { EventOf, Outcome } from '../provers/events';

export const number = (value: number): string => value.toLocaleString('en-US', { maximumFractionDigits: 3 });

export const count = (amount: number, one: string, many = `${one}s`): string => `${number(amount)} ${amount === 1 ? one : many}`;

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export const tokenCount = ({ prompt, completion }: Outcome['tokens']): string => `${number(prompt)} + ${count(completion, 'token')}`;

export const cost = ({ ms, calls, tokens }: Outcome): string[] => [
  duration(ms),
  ...(calls ? [count(calls, 'model call'), tokenCount(tokens)] : []),
];

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** On one line, and cut to a number of characters. */
export function shortened(text: string, length: number): string {
  const characters = [...oneLine(text)];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

export const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

export const VERDICTS: Record<Outcome['verdict'], string> = {
  proved: 'Proved',
  conditional: 'Conditional',
  failed: 'Failed',
  unchecked: 'Could not check',
  cancelled: 'Cancelled',
};

export const JUDGES: Record<EventOf<'decision'>['by'], string> = {
  model: 'the judge model',
  compiler: 'Lean’s evidence',
  default: 'default',
};

/** Lean's answer to an attempt, in a word or two. */
export function standing({ status, errors, goals }: EventOf<'attempt'>): string {
  switch (status) {
    case 'closed':
      return 'no goals';
    case 'open':
      return goals.length ? `${count(goals.length, 'goal')} left` : 'uses sorry';
    case 'error':
      return count(Math.max(errors.length, 1), 'error');
    case 'timeout':
      return 'timed out';
    case 'refused':
      return 'refused';
  }
}

/** The one line that explains an outcome. */
export function explanation(outcome: Outcome): string {
  if (outcome.verdict === 'cancelled') return '';
  if (outcome.verdict === 'conditional') return `Leans on unproved ${outcome.leansOn.join(', ')}. ${outcome.summary}`;
  return outcome.verdict === 'proved' ? outcome.summary : outcome.reason;
}
