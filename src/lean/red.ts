// Asks Lean which declarations have an error.
import { targetIn } from '../syntax/holes';
import { extentAt } from '../syntax/outline';
import type { Survey } from '../syntax/target';
import { groupByCommand, isError } from './errors';
import type { LeanFile } from './file';
import { commandsIn, messagesFor, type FindOptions } from './scope';

export async function surveyErrors(file: LeanFile, text: string, options: FindOptions): Promise<Survey> {
  const commands = commandsIn(text, options);
  if (commands.length === 0) return { targets: [], passedOver: [] };
  if (!options.within) file.warm(text, extentAt(text, commands.at(-1)!.start).start, options.signal, 1);
  const errorsIn = groupByCommand(text, (await messagesFor(file, text, commands, options)).filter(isError));
  const targets = commands.flatMap((command) => {
    const first = errorsIn.get(command)?.toSorted((a, b) => a.start - b.start)[0];
    return first ? [targetIn(command, 'repair', { start: first.start, end: first.end, mode: 'tactic' })] : [];
  });
  return { targets, passedOver: [] };
}
