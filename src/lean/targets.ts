// Asks Lean what there is to do in a file: the holes to fill, or the declarations that are red.
import { targetIn } from '../syntax/holes';
import { extentAt } from '../syntax/outline';
import type { Survey, Target } from '../syntax/target';
import { groupByCommand } from './errors';
import { isError, type LeanFile } from './file';
import { surveyHoles } from './holes';
import { commandsIn, messagesFor, type FindOptions } from './scope';

async function findRed(file: LeanFile, text: string, options: FindOptions): Promise<Target[]> {
  const commands = commandsIn(text, options);
  if (commands.length === 0) return [];
  if (!options.within) file.warm(text, extentAt(text, commands.at(-1)!.start).start, options.signal, 1);
  const errorsIn = groupByCommand(text, (await messagesFor(file, text, commands, options)).filter(isError));
  return commands.flatMap((command) => {
    const first = errorsIn.get(command)?.toSorted((a, b) => a.start - b.start)[0];
    return first ? [targetIn(command, 'repair', { start: first.start, end: first.end, mode: 'tactic' })] : [];
  });
}

/** The targets in file order, and what else is unfinished. */
export const survey = async (file: LeanFile, text: string, kind: Target['kind'], options: FindOptions): Promise<Survey> =>
  kind === 'hole' ? surveyHoles(file, text, options) : { targets: await findRed(file, text, options), passedOver: [] };

export const findTargets = async (...question: Parameters<typeof survey>): Promise<Target[]> => (await survey(...question)).targets;
