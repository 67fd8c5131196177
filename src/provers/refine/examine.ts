// Checks what a model or a repair made of a proof, and submits it if it closes the goal.
import type { Check, ScriptError } from '../../lean/types';
import { lex } from '../../syntax/lexer';
import { Lines } from '../../text/text';
import type { EventOf } from '../events';
import type { Found, Task } from '../task';
import type { Candidate } from './judge';

type Origin = Pick<EventOf<'attempt'>, 'stage' | 'author' | 'model' | 'tokens' | 'from'>;

/** If it is not proved and has no candidate, the reply held no proof. */
export interface Drafted {
  /** It was submitted and accepted. */
  proved: boolean;
  candidate?: Candidate;
  /** The script was checked before. */
  seen?: boolean;
  /** The reply changed only some lines of the attempt that it revises. */
  isEdit?: boolean;
}

/** The paper's limit for one check. */
export const CHECK_LIMIT_MS = 120_000;

/** Lean ran it to the end, so it can be worked on. One that does not finish would only cost its time again. */
export const hasRun = ({ check: { status } }: Candidate): boolean => status === 'open' || status === 'error';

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
export async function examine(task: Task, scripts: string[], origin: Origin, found: Omit<Found, 'script'>): Promise<Drafted> {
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
