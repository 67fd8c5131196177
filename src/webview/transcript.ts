// A run as plain text. The grammar in syntaxes/ relies on this layout: a heading or a `label:` starts in column 0,
// and whatever Lean, a model or the user wrote is indented beneath it, so it can never pass for structure.
import { JOB_KINDS } from '../engine/job-kinds';
import {
  assignment,
  capitalised,
  cost,
  count,
  duration,
  endingOf,
  evaluation,
  explanation,
  JUDGES,
  oneLine,
  standing,
  testingOf,
  tokenCount,
  VERDICTS,
} from '../engine/words';
import type { Counterexample, Outcome, RunEvent } from '../provers/events';
import type { Target } from '../syntax/target';

const heading = (level: number, ...parts: (string | false | undefined)[]): string =>
  `\n${'#'.repeat(level)} ${oneLine(parts.filter(Boolean).join(' · '))}`;

const block = (label: string, text: string | undefined): string[] =>
  text === undefined ? [] : [`${label}:`, ...text.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => line && `    ${line}`)];

const goalBlocks = (goals: string[]): string[] => goals.flatMap((goal) => block('goal', goal));

const counterexampleBlocks = ({ values, sides, disproof }: Counterexample): string[] => [
  ...block('counterexample', values.map(assignment).join('\n') || undefined),
  ...block('with these values', sides.map(evaluation).join('\n') || undefined),
  ...block('disproof', disproof.trimEnd()),
];

function ending(outcome: Outcome, kind?: Target['kind']): string[] {
  const lines = [heading(2, VERDICTS[endingOf(outcome, kind)], ...cost(outcome)), ...block('reason', explanation(outcome) || undefined)];
  if ('proof' in outcome) return [...lines, ...block('proof', outcome.proof)];
  if (outcome.verdict !== 'failed') return lines;
  const { partial, advice, problem, counterexample, stuck = [] } = outcome;
  return [
    ...lines,
    ...block('warning', problem?.message),
    ...(counterexample ? counterexampleBlocks(counterexample) : []),
    ...stuck.flatMap((each) => [...block('stuck at', each.goal), ...block('testing', testingOf(each))]),
    ...block('partial proof', partial?.proof ?? partial?.edit.text),
    ...block('advice', advice),
  ];
}

function describe(event: RunEvent, kind?: Target['kind']): string[] {
  const at = `at ${duration(event.at)}`;
  switch (event.type) {
    case 'start':
      return [
        heading(
          1,
          `${capitalised(JOB_KINDS[event.kind].command)} ${event.name}`,
          `${event.file}:${event.line}`,
          `strategy ${event.strategy}`,
        ),
      ];
    case 'goal':
      return goalBlocks(event.goals);
    case 'stage':
      return [heading(2, event.title, at)];
    case 'tries':
      return [
        heading(3, `Tried ${count(event.count, 'candidate')}`, duration(event.ms)),
        ...event.examples.flatMap((script) => block('proof', script)),
      ];
    case 'call':
      return [
        heading(3, `Call #${event.id}`, event.role, event.model, tokenCount(event.tokens), duration(event.ms), at),
        ...event.messages.flatMap(({ role, content }) => block(`prompt (${role.replace(/\W/g, '')})`, content)),
        ...event.replies.flatMap((reply) => block('reply', reply)),
        ...block('error', event.error),
      ];
    case 'attempt': {
      const origin = [event.state !== undefined && `on state #${event.state}`, event.from !== undefined && `from #${event.from}`];
      return [
        heading(3, `Attempt #${event.id}`, event.author, event.model, ...origin, standing(event), duration(event.ms)),
        ...block('proof', event.proof),
        ...event.errors.flatMap(({ line, column, message }) => block(`error (${line + 1}:${column + 1})`, message)),
        ...goalBlocks(event.goals),
      ];
    }
    case 'decision': {
      const { action, winner, loser, by, reason, stagnation, patience } = event;
      const choice = `#${winner}${loser === undefined ? '' : ` over #${loser}`}`;
      return [
        heading(3, `Decision: ${action}`, choice, `by ${JUDGES[by]}`, `stagnation ${stagnation}/${patience}`),
        ...block('reason', reason),
      ];
    }
    case 'state':
      return [
        heading(3, `State #${event.id}`, event.via !== undefined && `by #${event.via}`, `score ${event.score.toFixed(2)}`),
        ...goalBlocks(event.goals),
      ];
    case 'path':
      return [heading(3, 'Winning path', event.attempts.map((id) => `#${id}`).join(' → '))];
    case 'note':
      return block(event.level === 'warning' ? 'warning' : 'note', event.text);
    case 'end':
      return ending(event.outcome, kind);
  }
}

/** Every prompt, reply and Lean message of a run, in order. */
export function transcript(events: readonly RunEvent[]): string {
  const kind = events.find((event) => event.type === 'start')?.kind;
  const lines = events.flatMap((event) => describe(event, kind));
  return `${lines.join('\n').trimStart()}\n`;
}
