// The one place that says "proved". It judges the exact text to be written, in the true file.
import { isTimeout, withTimeLimit } from '../clock';
import { within } from '../lean/batch';
import { isError, type LeanFile } from '../lean/file';
import { groupByCommand } from '../lean/targets';
import type { Message } from '../lean/types';
import { commandAt, DECLARATIONS, extentAt, OTHER_COMMANDS, outline, THEOREMS, type Command } from '../syntax/outline';
import { asksForSuggestion, holdsSorry, offences } from '../syntax/screen';
import { applyEdits, difference, placed, shift, slice, unplace, type Edit, type Span } from '../text/text';
import { axiomsIn, changesSignature, isStandard, judgeDependencies, nameBelow } from './leaning';
import type { Change, Verdict } from './verdict';

export interface GateOptions {
  signal: AbortSignal;
  allowedAxioms?: string[];
  /** For the theorems themselves, once the text above is loaded. A proof that the elaborator takes at once can keep the kernel for ever. */
  limitMs?: number;
}

/** One change, with its declaration before and after all the changes. */
export interface Subject {
  change: Change;
  before: Command;
  after: Command;
  /** The new text's place in the changed file. */
  span: Span;
}

const failed = (reason: string): Verdict => ({ verdict: 'failed', reason });
const firstLine = ({ text }: Message): string => text.split('\n')[0]!;
const isProof = ({ keyword }: Command): boolean => THEOREMS.has(keyword) || keyword === 'example';

function without<T>(items: T[], excused: T[], same: (a: T, b: T) => boolean = Object.is): T[] {
  const unused = [...excused];
  return items.filter((item) => {
    const at = unused.findIndex((other) => same(item, other));
    return at < 0 || unused.splice(at, 1).length === 0;
  });
}

/** What can be told from the text alone. It runs first, since Lean must not see what the screen refuses. */
function textualFault(text: string, { kind, edit }: Change): string | undefined {
  // Below, a `sorry` that the new text shares with the old would pass for the user's own.
  if (kind === 'hole' && holdsSorry(edit.text)) return 'Refused: `sorry` leaves the goal unproved.';
  const command = commandAt(text, edit.start);
  if (!command?.body) return 'The edit is not in a proof.';
  const { start, end, text: inserted } = difference(slice(text, edit), edit.text);
  if (edit.start + start < command.body.start) return 'The edit changes the statement.';
  const next = outline(text).commands.find((each) => each.start > command.start);
  if (next && edit.start + end > next.start) return 'The edit reaches past its declaration.';
  const old = text.slice(command.body.start, Math.max(command.end, edit.end));
  const from = edit.start + start - command.body.start;
  const changed = old.slice(0, from) + inserted + old.slice(from + end - start);
  const [offence] = without(
    offences(changed),
    offences(old.slice(0, from) + old.slice(from + (/^\s*(sorry|admit)$/.test(slice(text, edit)) ? end - start : 0))),
  );
  if (offence) return `Refused: ${offence}.`;
  return asksForSuggestion(edit.text) && !asksForSuggestion(slice(text, edit)) ? 'A search tactic is left unexpanded.' : undefined;
}

/** The text up to the last place that the changes can affect. Below a theorem only its statement matters. */
function reach(changed: string, subjects: Subject[]): number {
  if (!subjects.every(({ after }) => isProof(after))) return changed.length;
  const last = subjects.at(-1)!.after;
  const { commands } = outline(changed);
  let end = (last.mutual ?? last).end;
  // What we take for an unknown command may be, for Lean, more of the proof.
  for (const next of commands.filter(({ start }) => start >= end)) {
    if (DECLARATIONS.has(next.keyword) || OTHER_COMMANDS.has(next.keyword) || /^(#|\/-!)/.test(next.keyword)) break;
    end = next.end;
  }
  return end;
}

/** Elaborates the changed text, with a question on each changed declaration's axioms after it. */
async function examine(
  file: LeanFile,
  changed: string,
  subjects: Subject[],
  signal: AbortSignal,
): Promise<{ errors: Message[]; axioms: Map<Command, string[] | undefined>; upTo: number }> {
  const upTo = reach(changed, subjects);
  const { commands } = outline(changed);
  const asked = [...new Set(subjects.map(({ after }) => after))].filter(nameBelow);
  const questions = asked.map((command): Edit => {
    const end = (command.mutual ?? command).end;
    const known = ({ keyword, start }: Command): boolean => start >= end && (DECLARATIONS.has(keyword) || OTHER_COMMANDS.has(keyword));
    const at = Math.min(commands.find(known)?.start ?? upTo, upTo);
    return { start: at, end: at, text: `\n#print axioms ${nameBelow(command)}\n` };
  });
  const spans = placed(questions);
  const messages = await file.messages(applyEdits(changed.slice(0, upTo), questions), { signal });
  const answers = spans.map((span) => within(messages, span));
  const isAnswer = new Set(answers.flat().filter((message) => !/^unexpected/.test(message.text)));
  const back = unplace(questions);
  return {
    errors: messages
      .filter((message) => isError(message) && !isAnswer.has(message))
      .map((error) => ({ ...error, start: back(error.start), end: back(error.end) })),
    axioms: new Map(
      asked.map((command, index) => [
        command,
        answers[index]!.some(isError) ? undefined : axiomsIn(answers[index]!.map(({ text }) => text).join('\n')),
      ]),
    ),
    upTo,
  };
}

async function judge(file: LeanFile, text: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const edits = changes.map(({ edit }) => edit);
  const changed = applyEdits(text, edits);
  const spans = placed(edits);
  const subjects = changes.map((change, index): Subject => ({
    change,
    span: spans[index]!,
    before: commandAt(text, change.edit.start)!,
    after: commandAt(changed, spans[index]!.start)!,
  }));
  const { errors, axioms, upTo } = await examine(file, changed, subjects, options.signal);
  const errorsIn = groupByCommand(changed, errors);
  const affects = ({ after }: Subject, error: Message): boolean =>
    (errorsIn.get(after) ?? []).includes(error) ||
    (error.start >= (after.mutual ?? after).start &&
      (!isProof(after) || error.start < (after.mutual ?? after).end || isUnknown(commandAt(changed, error.start), after, changed)));
  const relevant = errors.filter((error) => subjects.some((subject) => affects(subject, error)));
  const old = relevant.length
    ? (await file.messages(text, { signal: options.signal, upTo: text.length - (changed.length - upTo) })).filter(isError)
    : [];
  const fresh = without(relevant, old, (now, was) => shift(was, edits).start === now.start && firstLine(now) === firstLine(was));

  const verdicts: Verdict[] = [];
  for (const subject of subjects) {
    const { change, after, before, span } = subject;
    const own = errorsIn.get(after) ?? [];
    // An unfinished block keeps its error, at the same place, when the new text does not finish it.
    const standing = own.find(
      (error) =>
        change.kind === 'repair' ||
        (span.start <= error.start && error.start < span.end) ||
        (change.edit.start === change.edit.end && error.end === span.end),
    );
    const error = standing ?? fresh.find((each) => affects(subject, each));
    const used = axioms.get(after);
    if (after.start !== shift(before, edits).start) verdicts.push(failed('The edit starts a new command.'));
    else if (error) verdicts.push(failed(`Lean rejects it: ${firstLine(error)}`));
    else if (await changesSignature(file, text, changed, subject, options.signal))
      verdicts.push(failed('It uses a section variable, which would become a new argument of the declaration.'));
    else if (own.length === 0 && used?.every((axiom) => isStandard(axiom, options))) verdicts.push({ verdict: 'proved' });
    else verdicts.push(await judgeDependencies(file, text, changed, subject, own, options));
  }
  return verdicts;
}

/** Whether a command is an unknown one straight after the declaration, and so perhaps a part of it. */
function isUnknown(command: Command | undefined, declaration: Command, text: string): boolean {
  if (!command || DECLARATIONS.has(command.keyword) || OTHER_COMMANDS.has(command.keyword)) return false;
  return commandAt(text, command.start - 1) === declaration;
}

async function judgeInTime(file: LeanFile, text: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const { signal } = options;
  if (options.limitMs === undefined || !changes.every(({ edit }) => isProof(commandAt(text, edit.start)!)))
    return judge(file, text, changes, options);
  await file.load(text, extentAt(text, changes[0]!.edit.start).start, signal);
  // The text between several changes has to be elaborated again, however quick their own proofs are.
  const limitMs = options.limitMs + (changes.length > 1 ? 2 * file.longestMs : 0);
  try {
    return await judge(file, text, changes, { ...options, signal: withTimeLimit(signal, limitMs) });
  } catch (error) {
    if (signal.aborted || !isTimeout(error)) throw error;
    file.restartTruth();
    return changes.map(() => ({
      verdict: 'unchecked',
      reason: `Lean did not finish checking the proof in ${Math.round(limitMs / 1000)} s; allow more time.`,
    }));
  }
}

/** Judges the changes as made all together, and gives a verdict for each. They must not overlap. */
export async function gate(file: LeanFile, text: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const faults = changes.map((change) => textualFault(text, change));
  const sound = changes.filter((_, index) => !faults[index]).sort((a, b) => a.edit.start - b.edit.start);
  const verdicts = sound.length ? await judgeInTime(file, text, sound, options) : [];
  return changes.map((change, index) => (faults[index] ? failed(faults[index]) : verdicts[sound.indexOf(change)]!));
}
