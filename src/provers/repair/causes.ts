// Says why a declaration is still red: a tag to group it by, and the cure where that lies outside the proof.
import type { Message } from '../../lean/types';
import { readBinders } from '../../syntax/binders';
import { namesIn } from '../../syntax/lexer';
import { outline, type Command } from '../../syntax/outline';
import type { Cause } from '../events';
import { classifyError, type ErrorClass } from './classify';
import { callsFromArgument, recursorsAt } from './measures';

const CAUSES: Partial<Record<ErrorClass, Cause>> = {
  syntax: 'syntax',
  termination: 'termination',
  resources: 'resources',
  'unknown-name': 'unknown-name',
  'case-names': 'cases',
  instance: 'instance',
  'unsolved-goals': 'open-goal',
  'not-closed': 'open-goal',
};

export function causeOf(error: Message, command: Command): Cause {
  const hasOwnSorry = command.tokens.some(({ text }) => text === 'sorry');
  // Lean puts `sorry` for what it could not make of a definition above.
  if (!hasOwnSorry && /^⊢[^]*\bsorry\b/m.test(error.text)) return 'red-above';
  return CAUSES[classifyError(error.text)] ?? 'step';
}

/** The hypotheses among the section variables above the command. A theorem's proof sees only those that its statement uses. */
function variablesAbove(text: string, command: Command): string[] {
  const declared = outline(text).commands.filter(({ keyword, start }) => keyword === 'variable' && start < command.start);
  return declared.flatMap(({ tokens }) => readBinders(tokens.slice(1))[0].flatMap(({ names }) => names));
}

/** The two types of a mismatch, if they have one head and differ only in its arguments. */
function differsInIndex({ text }: Message): boolean {
  const [, found, wanted] = /has type\s+(\S+) [^]*?expected to have type\s+(\S+) /.exec(text) ?? [];
  return found !== undefined && found === wanted && /^[A-Z]/.test(found) && !/^(List|Array|Option)$/.test(found);
}

/** `at` is where the error lies in the file's text. */
export function cureOutside(text: string, command: Command, error: Message, at: number, isInProof: boolean): string | undefined {
  const kind = classifyError(error.text);
  const unknown = kind === 'unknown-name' && namesIn(/[`'](\S+)[`']/.exec(error.text)?.[1] ?? '')[0]?.split('.')[0];
  if (unknown && variablesAbove(text, command).includes(unknown))
    return `The statement does not use the variable \`${unknown}\`, so the proof cannot; put \`include ${unknown} in\` before the theorem.`;
  if (kind === 'termination')
    return recursorsAt(text, at).some((each) => callsFromArgument(text, each))
      ? 'The recursive call does not know that its argument comes from the collection; go over `xs.attach` in place of `xs`, with the pattern `⟨x, _⟩`.'
      : 'If it ends for a reason that no measure shows, give it an argument for fuel; if no proof needs to unfold it, mark it `partial`.';
  if (!isInProof && /type mismatch/i.test(error.text) && differsInIndex(error))
    return 'The two types differ in an index. If those are equal, move the value with a cast: `h ▸ x` or `cast`, where `h` proves it.';
  if (/consider marking (it|definition) as .noncomputable/.test(error.text)) return 'Mark it `noncomputable`; --upgrade does so.';
  return undefined;
}
