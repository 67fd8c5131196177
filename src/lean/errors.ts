// Reads Lean's errors: how to tell one from another, and the command that each belongs to.
import { commandAt, type Command } from '../syntax/outline';
import type { Message } from './types';

export const isError = ({ severity }: Message): boolean => severity === 'error';

/** Enough to know an error again after an edit, which may change the terms in it. People are shown its `gist`. */
export const firstLine = ({ text }: Message): string =>
  text
    .trim()
    .split('\n')[0]!
    .replace(/[:,.]$/, '');

/** An error between two commands, as when a proof breaks off, belongs to the one before. So does a parse error on a command's first token. */
export function groupByCommand(text: string, errors: Message[]): Map<Command | undefined, Message[]> {
  const groups = new Map<Command | undefined, Message[]>();
  for (const error of errors) {
    const here = commandAt(text, error.start);
    const command =
      here?.start === error.start && /^unexpected .*expected (?!command)/.test(error.text)
        ? (commandAt(text, error.start - 1) ?? here)
        : here;
    if (!groups.get(command)?.push(error)) groups.set(command, [error]);
  }
  return groups;
}
