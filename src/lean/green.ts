// Asks Lean which declarations hold a finished proof.
import { targetIn } from '../syntax/holes';
import { THEOREMS, type Command } from '../syntax/outline';
import type { PassedOver, Survey } from '../syntax/target';
import { Lines } from '../text/text';
import { groupByCommand, isError } from './errors';
import type { LeanFile } from './file';
import { isSorryWarning } from './probe';
import { commandsIn, messagesFor, type FindOptions } from './scope';

/** A shorter body leaves too little to gain. */
const LEAST_TOKENS = 5;

function mayHoldProof({ keyword, body, tokens }: Command): boolean {
  const own = body ? tokens.filter(({ start }) => start >= body.start) : [];
  return own.length >= LEAST_TOKENS && (THEOREMS.has(keyword) || own.some(({ text }) => text === 'by' || text === 'decreasing_by'));
}

export async function surveyProofs(file: LeanFile, text: string, options: FindOptions): Promise<Survey> {
  const commands = commandsIn(text, options).filter(mayHoldProof);
  if (commands.length === 0) return { targets: [], passedOver: [] };
  file.warm(text, commands[0]!.start, options.signal);
  const messages = await messagesFor(file, text, commands, options);
  const [errorsIn, holesIn] = [isError, isSorryWarning].map((test) => groupByCommand(text, messages.filter(test)));
  const isOpen = (command: Command): boolean => holesIn!.has(command) || command.tokens.some((token) => /^(sorry|admit)$/.test(token.text));
  const targetOf = (command: Command): Survey['targets'][number] => targetIn(command, 'tidy', { ...command.body!, mode: 'term' });
  const lines = new Lines(text);
  const passed = (command: Command): PassedOver => ({
    cause: 'error',
    name: targetOf(command).name,
    line: lines.positionAt(command.keywordAt).line + 1,
  });
  return {
    targets: commands.filter((command) => !errorsIn!.has(command) && !isOpen(command)).map(targetOf),
    passedOver: commands.filter((command) => errorsIn!.has(command)).map(passed),
  };
}
