// The gate for `--upgrade`, the one kind of change that may lie outside a proof.
import { askTypes } from '../lean/declarations';
import { groupByCommand, isError } from '../lean/errors';
import type { LeanFile } from '../lean/file';
import type { Message } from '../lean/types';
import { Problem } from '../problem';
import { publicName } from '../syntax/names';
import { commandAt, extentOf, THEOREMS, type Command } from '../syntax/outline';
import { printTerm } from '../terms/print';
import { headName, telescope } from '../terms/term';
import { applyEdits, placed, startsIn, unplace, type Edit } from '../text/text';
import { Environment } from './environment';
import { nameBelow, named } from './instrument';
import type { Change, Subject } from './verdict';

/** A mechanical change that Lean has asked for. */
export interface Upgrade {
  edit: Edit;
  /** In lower case, as part of a sentence. */
  summary: string;
  /** The message that it answers, which must be gone afterwards. */
  answers?: Message;
  /** For a deprecated constant: its full name, and that of its successor. */
  renames?: { from: string; to: string };
  /** A declaration that it removes, because an import now has the same one. */
  removes?: Command;
}

const OPTIONS = /^(set_option backward\.[\w.]+ (true|false) in\n *)+$/;

/** Whether the change only puts `backward.*` options on one declaration. */
export function setsOptions(text: string, { edit }: Change): boolean {
  const command = commandAt(text, edit.start);
  return edit.start === edit.end && command !== undefined && edit.start === command.start && !command.mutual && OPTIONS.test(edit.text);
}

/** Whether options have changed what a statement means. One that had an error meant nothing yet. */
export async function changesStatement({ file, original, changed, before, after, signal }: Subject): Promise<boolean> {
  const typeIn = async (text: string, command: Command): Promise<string | undefined> => {
    const environment = new Environment(file, applyEdits(text.slice(0, extentOf(command).end), named(command)), signal);
    const { said } = await environment.ask([`set_option pp.explicit true in #check @${nameBelow(command)}`]);
    return said[0]?.replace(/\s+/g, ' ');
  };
  const was = before.name && (await typeIn(original, before));
  return was !== undefined && !/\bsorry/.test(was) && was !== (await typeIn(changed, after));
}

/** Those of the renamings that keep the meaning: both names are proofs, or they are equal by definition and take their arguments alike, defaults included. */
async function keepingMeaning(file: LeanFile, text: string, upgrades: Upgrade[], signal: AbortSignal): Promise<Upgrade[]> {
  const renamings = upgrades.filter(({ renames }) => renames);
  if (renamings.length === 0) return upgrades;
  const offset = Math.max(...renamings.map(({ edit }) => edit.start));
  const pairs = [...new Map(renamings.map(({ renames }) => [renames!.from, renames!])).values()];
  const isProof = (name: string): string => `#check (fun (p : Prop) (_ : p) => p) _ @_root_.${name}`;
  const questions = pairs.flatMap(({ from, to }) => [
    `${isProof(from)} ${isProof(to)}`,
    ...['with_unfolding_all', 'with_reducible'].map((how) => `example : @_root_.${from} = @_root_.${to} := by ${how} rfl`),
  ]);
  const answers = await file.ask(text, offset, questions, signal);
  const types = await askTypes(
    { file, text, offset, signal },
    pairs.flatMap(({ from, to }) => [from, to]),
  );
  const calling = (at: number): string | undefined =>
    types[at] &&
    telescope(types[at])
      .binders.map(({ bracket, type }) => (/^(opt|auto)Param$/.test(headName(type)) ? printTerm(type) : bracket === '('))
      .join();
  // A type under another name may have instances of its own, unless Lean looks through the name.
  const isType = (at: number): boolean => types[at] !== undefined && /^(Type|Sort)/.test(printTerm(telescope(types[at]).conclusion));
  const isSame = (at: number): boolean =>
    answers[3 * at] !== undefined || (answers[3 * at + (isType(2 * at) ? 2 : 1)] !== undefined && calling(2 * at) === calling(2 * at + 1));
  return upgrades.filter(({ renames }) => !renames || isSame(pairs.findIndex(({ from }) => from === renames.from)));
}

/** Whether the import's declaration of that name is the same as this one, so that nothing is lost with it. */
async function isImported(file: LeanFile, text: string, command: Command, signal: AbortSignal): Promise<boolean> {
  const { name, fullName, body, keyword, start, end } = command;
  if (!name || !body) return false;
  const unproved = THEOREMS.has(keyword) ? [{ ...body, text: text.startsWith(':=', body.start - 2) ? ' sorry' : ':= sorry' }] : [];
  const twin = applyEdits(text.slice(0, end), [{ ...name, text: `${name.text}_twin` }, ...unproved]).slice(start);
  const question = `${twin}\nexample : @_root_.${fullName}_twin = @_root_.${fullName} := by with_unfolding_all rfl\n`;
  const messages = await file.below(text, start, signal, (run) => run(question, { signal }));
  return messages !== undefined && !messages.some((each) => isError(each) && each.start >= start);
}

/** What is against the upgrades when they are made together: those that are plainly at fault, and whether any command has turned red. */
async function trial(
  file: LeanFile,
  text: string,
  errors: Message[],
  upgrades: Upgrade[],
  signal: AbortSignal,
): Promise<{ faulty: Upgrade[]; isHarmful: boolean }> {
  const edits = upgrades.map(({ edit }) => edit);
  const changed = applyEdits(text, edits);
  const resolved = await file.resolve(changed, { signal }).catch((error: unknown) => {
    if (!(error instanceof Problem && error.kind === 'broken-import')) throw error;
  });
  if (!resolved) return { faulty: [], isHarmful: true };
  const back = unplace(edits);
  const messages = resolved.messages.map((each) => ({ ...each, start: back(each.start) }));
  const wasRed = groupByCommand(text, errors);
  const spoilt = [...groupByCommand(text, messages.filter(isError)).keys()].filter((command) => !wasRed.has(command));
  const spans = placed(edits);
  const faulty = upgrades.filter(({ edit, answers, renames }, index) => {
    const isMeant =
      !renames ||
      resolved.references.some(
        (each) => publicName(each.constant) === renames.to && startsIn(spans[index]!, { ...each, start: each.end - 1 }),
      );
    const stands = messages.some(
      ({ start, text: said }) => said === answers?.text && start === back(answers.start + spans[index]!.start - edit.start),
    );
    return !isMeant || stands || spoilt.includes(commandAt(text, edit.start));
  });
  return { faulty, isHarmful: spoilt.length > 0 };
}

/**
 * Those of the upgrades that can be made together. Each does what it is for, a new name means the same as the old, and no command
 * that was green turns red. They are in order and do not overlap, and `errors` are those of the text.
 */
export async function admitUpgrades(
  file: LeanFile,
  text: string,
  errors: Message[],
  upgrades: Upgrade[],
  signal: AbortSignal,
): Promise<Upgrade[]> {
  const inOrder = (some: Upgrade[]): Upgrade[] => upgrades.filter((each) => some.includes(each));
  async function grow(admitted: Upgrade[], waiting: Upgrade[]): Promise<Upgrade[]> {
    if (waiting.length === 0) return admitted;
    const { faulty, isHarmful } = await trial(file, text, errors, inOrder([...admitted, ...waiting]), signal);
    if (faulty.length === 0 && !isHarmful) return [...admitted, ...waiting];
    const others = waiting.filter((each) => !faulty.includes(each));
    if (others.length < waiting.length) return grow(admitted, others);
    // The harm shows in another command than its cause.
    const half = waiting.length >> 1;
    return half === 0 ? admitted : grow(await grow(admitted, waiting.slice(0, half)), waiting.slice(half));
  }
  const harmless: Upgrade[] = [];
  for (const upgrade of await keepingMeaning(file, text, upgrades, signal))
    if (!upgrade.removes || (await isImported(file, text, upgrade.removes, signal))) harmless.push(upgrade);
  return inOrder(await grow([], harmless));
}
