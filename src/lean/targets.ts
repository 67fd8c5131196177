// Asks Lean which of the proposed holes are real, and which declarations are red.
import { earlyStop, holesIn, targetIn } from '../syntax/holes';
import { commandAt, extentAt, outline, THEOREMS, type Command } from '../syntax/outline';
import { splice } from '../syntax/splice';
import type { Site, Target } from '../syntax/target';
import { applyEdits, placed, unplace, type Span } from '../text/text';
import { isUnsolved, within } from './batch';
import { isError, type LeanFile } from './file';
import type { Message } from './types';

export interface FindOptions {
  signal: AbortSignal;
  /** Only the declarations that touch this. */
  within?: Span;
}

const IS_PROOF = 'try (refine (fun {p : Prop} (x : p) => x) ?_; trace "ratchet: proof"; fail)';
/** Under `first`, Lean does not report after each step. */
const PROBE = `(first | (${IS_PROOF}); trace "ratchet: reached"; `;

interface Hole {
  command: Command;
  site: Site;
}

/** A few declarations are quickest checked alone. A whole file's are checked on its true text, which the gate needs next. */
async function elaborate(file: LeanFile, text: string, chosen: Span[], { signal, within: part }: FindOptions): Promise<Message[]> {
  if (part && chosen.length === 1) return (await file.declarationMessages(text, chosen[0]!.start, { signal })) ?? [];
  return file.messages(text, { signal, upTo: part && chosen.at(-1)?.end });
}

const touching = (text: string, part?: Span): Command[] =>
  outline(text).commands.filter(({ start, end }) => !part || (start <= part.end && part.start <= end));

/** Elaborates the text with a probe in each hole. The errors come back at their places in the text as given. */
async function probe(
  file: LeanFile,
  text: string,
  commands: Command[],
  holes: Hole[],
  options: FindOptions,
): Promise<{ said: Message[][]; errors: Message[] }> {
  const edits = holes.map(({ site }) => {
    const script = `${PROBE}${site.start === site.end ? 'all_goals ' : ''}sorry)`;
    return site.start === site.end ? splice(text, site, script) : { ...site, text: site.mode === 'term' ? `(by ${script})` : script };
  });
  const spans = placed(edits);
  const back = unplace(edits);
  const probed = applyEdits(text, edits);
  const messages = await elaborate(
    file,
    probed,
    commands.map(({ start }) => extentAt(probed, start)),
    options,
  );
  const errors = messages.filter(isError).map((error) => ({ ...error, start: back(error.start), end: back(error.end) }));
  return { said: spans.map((span) => within(messages, span)), errors };
}

/** Blocks that stop early at the same place are one hole, since their continuations have to go in as one edit. */
function onePerPlace(holes: Hole[]): Hole[] {
  const places = new Map<number, Hole[]>();
  for (const hole of holes) places.set(hole.site.start, [...(places.get(hole.site.start) ?? []), hole]);
  return [...places.values()].map((here) => {
    const [column, ...outer] = [...new Set(here.map(({ site }) => site.column!))].sort((a, b) => b - a);
    return { command: here[0]!.command, site: { ...here[0]!.site, column, ...(outer.length ? { outer } : {}) } };
  });
}

/** A probe in a block that only looks empty would take the place of its steps. A block that is empty always has an error. */
async function withoutLookalikes(file: LeanFile, text: string, holes: Hole[], { signal }: FindOptions): Promise<Hole[]> {
  const isSure = ({ site, command }: Hole): boolean => site.start < site.end || site.end === command.end;
  const red = new Set<Command>();
  for (const command of new Set(holes.filter((hole) => !isSure(hole)).map((hole) => hole.command)))
    if ((await file.declarationMessages(text, command.start, { signal }))?.some(isError)) red.add(command);
  return holes.filter((hole) => isSure(hole) || red.has(hole.command));
}

async function findHoles(file: LeanFile, text: string, options: FindOptions): Promise<Target[]> {
  const commands = touching(text, options.within);
  const proposed = commands.flatMap((command) => holesIn(text, command).map((site): Hole => ({ command, site })));
  if (proposed[0] && !options.within) file.warm(text, extentAt(text, proposed[0].site.start).start, options.signal, 1);
  // Most holes are all of a theorem's proof, and those need no confirming.
  const isPlain = ({ command, site }: Hole): boolean =>
    THEOREMS.has(command.keyword) &&
    site.start < site.end &&
    site.end === command.end &&
    /^\s*(by\s*)?$/.test(text.slice(command.body!.start, site.start));
  const plain = proposed.filter(isPlain);
  let holes = await withoutLookalikes(
    file,
    text,
    proposed.filter((hole) => !isPlain(hole)),
    options,
  );
  if (options.within && plain.length === commands.length) return plain.map(({ command, site }) => targetIn(command, 'hole', site));
  let { said, errors } = await probe(file, text, commands, holes, options);
  // Whether a `sorry` is a term or a tactic was a guess; a wrong one does not parse.
  const misread = (index: number): boolean => said[index]!.some((message) => isError(message) && /unexpected|expected/.test(message.text));
  if (holes.some((_, index) => misread(index))) {
    holes = holes.map(({ command, site }, index) => ({
      command,
      site: misread(index) && site.start < site.end ? { ...site, mode: site.mode === 'term' ? 'tactic' : 'term' } : site,
    }));
    ({ said, errors } = await probe(file, text, commands, holes, options));
  }
  const errorsIn = groupByCommand(text, errors);
  const confirmed = holes.filter(({ command }, index) => {
    const heard = (word: string): boolean => said[index]!.some((message) => message.text.includes(`ratchet: ${word}`));
    // A hole in a theorem that an error hides from Lean is still work to do.
    return (
      heard('proof') || (!heard('reached') && errorsIn.has(command) && (THEOREMS.has(command.keyword) || command.keyword === 'example'))
    );
  });
  const unfinished = commands.flatMap((command) =>
    (errorsIn.get(command) ?? []).flatMap((error): Hole[] => {
      const site = isUnsolved(error.text) ? earlyStop(text, command, error) : undefined;
      // After a red step Lean may report the block's goal as unsolved too, but nothing written at its end would run.
      const isRed = errorsIn
        .get(command)!
        .some((other) => !isUnsolved(other.text) && error.start <= other.start && other.start < error.end);
      return site && !isRed ? [{ command, site }] : [];
    }),
  );
  const proofs: Hole[] = [];
  for (const hole of onePerPlace(unfinished)) {
    const isProof =
      THEOREMS.has(hole.command.keyword) ||
      (await file.checker(text, hole.site).check(['refine (fun {p : Prop} (x : p) => x) ?_'], { ...options, quiet: true }))[0]!.status ===
        'open';
    if (isProof) proofs.push(hole);
  }
  return [...plain, ...confirmed, ...proofs]
    .sort((a, b) => a.site.start - b.site.start)
    .map(({ command, site }) => targetIn(command, 'hole', site));
}

/** An error between two commands, as when a proof breaks off, belongs to the one before. So does a parse error on a command's first token. */
export function groupByCommand(text: string, errors: Message[]): Map<Command | undefined, Message[]> {
  const groups = new Map<Command | undefined, Message[]>();
  for (const error of errors) {
    const here = commandAt(text, error.start);
    const command =
      here?.start === error.start && /^unexpected .*expected (?!command)/.test(error.text)
        ? (commandAt(text, error.start - 1) ?? here)
        : here;
    groups.set(command, [...(groups.get(command) ?? []), error]);
  }
  return groups;
}

async function findRed(file: LeanFile, text: string, options: FindOptions): Promise<Target[]> {
  const commands = touching(text, options.within);
  if (commands.length === 0) return [];
  if (!options.within) file.warm(text, extentAt(text, commands.at(-1)!.start).start, options.signal, 1);
  const errorsIn = groupByCommand(text, (await elaborate(file, text, commands, options)).filter(isError));
  return commands.flatMap((command) => {
    const first = errorsIn.get(command)?.toSorted((a, b) => a.start - b.start)[0];
    return first ? [targetIn(command, 'repair', { start: first.start, end: first.end, mode: 'tactic' })] : [];
  });
}

/** The targets in file order. Holes for data are left out. */
export const findTargets = (file: LeanFile, text: string, kind: Target['kind'], options: FindOptions): Promise<Target[]> =>
  (kind === 'hole' ? findHoles : findRed)(file, text, options);
