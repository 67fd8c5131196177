// Puts a repair's reasoning on the trace.
import { goalsIn } from '../../lean/batch';
import { gist } from '../../lean/gist';
import type { Message } from '../../lean/types';
import { Lines } from '../../text/text';
import type { Trace } from '../trace';
import type { RedText } from './red-text';

export function showAttempt(
  trace: Trace,
  fields: { stage: number; author: string; from?: number },
  text: string,
  errors: Message[],
  ms: number,
): number {
  const lines = new Lines(text);
  const located = errors.map(({ start, end, text: message }) => {
    const [from, to] = [start, end].map((offset) => lines.positionAt(Math.min(Math.max(offset, 0), text.length)));
    return { line: from!.line, column: from!.character, endLine: to!.line, endColumn: to!.character, message };
  });
  const goals = errors.flatMap((error) => goalsIn(error.text));
  return trace.attempt(
    { ...fields, proof: text },
    { status: errors.length ? 'error' : 'closed', errors: located, goals, suggestions: [], warnings: [], ms: Math.round(ms) },
  );
}

/** Opens a stage for a draft's fault. `shown` is the attempt that already shows the draft, if one does. */
export function showFault(
  trace: Trace,
  { text, errors, fault }: RedText,
  parent?: number,
  shown?: number,
): { stage: number; attempt: number } {
  const stage = trace.stage('repair', `Mend: ${gist(fault.error.text)}`, parent);
  return { stage, attempt: shown ?? showAttempt(trace, { stage, author: 'as written' }, text, errors, 0) };
}
