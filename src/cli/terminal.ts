// Results go to standard output, and everything else to standard error.
import { constants } from 'node:os';
import { createColors } from 'picocolors';

export const isTerminal = (stream: NodeJS.WriteStream): boolean => Boolean(stream.isTTY) && process.env.TERM !== 'dumb';

export const colours = (stream: NodeJS.WriteStream): ReturnType<typeof createColors> =>
  createColors(isTerminal(stream) && stream.hasColors());

/** Text from a file, from Lean or from a model, with nothing left in it that a terminal would obey. */
export const plain = (text: string): string =>
  text.replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function print(text: string): void {
  process.stdout.write(text);
}

let printedJson = false;

/** A reader expects one value, so trouble after the results is told only on standard error. */
export function printJson(value: unknown): void {
  if (printedJson) return;
  printedJson = true;
  // `plain` writes the characters that JSON leaves raw as JSON's own escapes, so the value is unchanged.
  print(`${plain(JSON.stringify(value, undefined, 2))}\n`);
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const GRACE_MS = 4000;

/** Fires on Ctrl-C or a request to end. The process then ends as shells expect: on a second signal, or if winding up takes too long, at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of SIGNALS) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit();
      process.on('exit', () => (process.exitCode = 128 + constants.signals[name]));
      setTimeout(() => process.exit(), GRACE_MS).unref();
      controller.abort();
    });
  }
  return controller.signal;
}

/** Ends the process once its output has gone out, whatever sockets or timers are still open. */
export async function exit(): Promise<never> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))));
  process.exit();
}
