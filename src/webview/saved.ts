import { z } from 'zod';
import { Problem } from '../problem';
import { eventSchema, type RunEvent } from '../provers/events';

const FORMAT = 'lean-ratchet-run';
const VERSION = 1;

const header = z.object({ format: z.literal(FORMAT), version: z.int().positive() });
const body = z.object({ events: z.array(eventSchema).refine(([first]) => first?.type === 'start', 'a run begins with a start event') });

/** JSON with one event on each line, so that it can be searched and diffed. */
export const serialiseRun = (events: readonly RunEvent[]): string =>
  `{"format":"${FORMAT}","version":${VERSION},"events":[\n${events.map((event) => JSON.stringify(event)).join(',\n')}\n]}\n`;

export function parseRun(text: string): RunEvent[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Problem(
      'file',
      'This file is not a saved run, or it was cut short: it is not valid JSON. Choose a file written by Save Run.',
    );
  }
  const version = header.safeParse(json).data?.version;
  if (!version) throw new Problem('file', 'This file is not a saved run. Choose a file written by Save Run.');
  if (version > VERSION) {
    throw new Problem(
      'file',
      `This run was saved in format ${version}, and this Lean Ratchet reads up to ${VERSION}. Update Lean Ratchet to open it.`,
    );
  }
  const { data, error } = body.safeParse(json);
  if (data) return data.events;
  const { path, message } = error.issues[0]!;
  throw new Problem('file', `This saved run is damaged at ${z.core.toDotPath(path)} (${message}). Save the run again.`);
}
