// Asks Lean where a declaration's statement ends. A statement is whole exactly where `:= sorry` can follow it.
import { LRUCache } from 'lru-cache';
import { canHaveBody, extentOf, possibleBodyStarts, type Command } from '../syntax/outline';
import { applyEdits, type Span } from '../text/text';
import { within } from './batch';
import { firstLine, isError } from './errors';
import type { LeanFile } from './file';
import { isParseError, probeScript, readProbe } from './probe';
import type { Message } from './types';

export interface Body extends Span {
  /** Whether the statement is a proposition. */
  isProof: boolean;
  /** An error that the statement has whatever its body. */
  statementError?: Message;
}

/** Each place costs a question to Lean. */
const MOST_PLACES = 64;

async function tryStart(file: LeanFile, text: string, command: Command, start: number, signal: AbortSignal): Promise<Body> {
  const standIn = `${text.startsWith(':=', start - 2) ? '' : ':='} by ${probeScript({ goals: 'first' })}`;
  const own = { start: command.start, end: start + standIn.length + 1 };
  const probed = applyEdits(text.slice(0, extentOf(command).end), [{ start, end: command.end, text: standIn }]);
  const messages = (await file.declarationMessages(probed, command.start, { signal })) ?? [];
  const errors = within(messages, own).filter(isError);
  const body = { start, end: command.end, isProof: errors.length === 0 && readProbe(within(messages, own)).proofs > 0 };
  if (errors.length === 0 || errors.some(isParseError)) return { ...body, statementError: errors.find(isParseError) };
  // A definition may leave its type for its value to decide, and then only the stand-in fails.
  const real = (await file.declarationMessages(text, command.start, { signal })) ?? [];
  return {
    ...body,
    statementError: errors.find((error) =>
      real.some((each) => isError(each) && each.start === error.start && firstLine(each) === firstLine(error)),
    ),
  };
}

async function search(file: LeanFile, text: string, command: Command, signal: AbortSignal): Promise<Body | undefined> {
  if (!canHaveBody(command.keyword)) return undefined;
  const proposed = command.body && (await tryStart(file, text, command, command.body.start, signal));
  if (proposed && !proposed.statementError) return proposed;
  for (const start of possibleBodyStarts(command).slice(0, MOST_PLACES)) {
    const body = start === proposed?.start ? proposed : await tryStart(file, text, command, start, signal);
    if (!body.statementError || !isParseError(body.statementError)) return body;
  }
  return proposed;
}

/** A repair asks when it starts, and the gate again for each fix. */
const confirmed = new WeakMap<LeanFile, LRUCache<string, Body>>();

/** The declaration's proof or value; nothing if it has none. */
export async function findBody(file: LeanFile, text: string, command: Command, signal: AbortSignal): Promise<Body | undefined> {
  const known = confirmed.get(file) ?? new LRUCache({ max: 4 });
  confirmed.set(file, known);
  const key = `${file.generation} ${command.start} ${text.slice(0, extentOf(command).end)}`;
  const body = known.get(key) ?? (await search(file, text, command, signal));
  known.set(key, body);
  return body;
}
