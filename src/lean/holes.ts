// Has Lean confirm the holes that the tokens propose. Its own warnings then show any `sorry` that the tokens missed.
import { earlyStop, holesIn, nameOf, targetIn } from '../syntax/holes';
import { DECLARATIONS, extentAt, extentOf, isGuard, THEOREMS, type Command } from '../syntax/outline';
import type { PassedOver, Site, Survey, Target } from '../syntax/target';
import { applyEdits, columnAt, Lines, placed, shift, slice, startsIn, unplace, type Edit, type Span } from '../text/text';
import { isUnsolved, within } from './batch';
import { groupByCommand, isError } from './errors';
import type { LeanFile } from './file';
import { declareStandIn, IS_PROOF, isParseError, isSorryWarning, probeScript, readProbe, scriptAt, useStandIn } from './probe';
import { commandsIn, messagesFor, type FindOptions } from './scope';
import { isAtLeast } from './toolchain';
import type { Message } from './types';

interface Hole {
  command: Command;
  site: Site;
}

/** It closes the probed holes. Lean warns only where `sorry` itself stands, so the warnings that remain are of others. */
const STAND_IN = 'ratchetHole';

interface Probed {
  /** The messages on each hole's probe. */
  said: Message[][];
  /** All messages, at their places in the text as given. */
  messages: Message[];
}

/** Outside a body, `:= by sorry` is a default that runs wherever it is left out. It has to bring its warning there. */
function isDefault({ command: { body, tokens }, site }: Hole): boolean {
  const opener = tokens.findLastIndex(({ text, start }) => text === 'by' && start < site.start);
  return site.mode === 'tactic' && site.start < (body?.start ?? Infinity) && tokens[opener - 1]?.text === ':=';
}

/** The processes that check one declaration have Lean's warning of `sorry` off, and a file may switch it off too. */
function warningsOn(file: LeanFile, text: string, commands: Command[], options: FindOptions): Edit[] {
  const isOff = options.within && isAtLeast(file.toolchain, 22);
  const starts = new Set(commands.flatMap((command) => (isOff && DECLARATIONS.has(command.keyword) ? [extentOf(command).start] : [])));
  const switches = commands.flatMap(({ tokens }) =>
    tokens.filter((token, index) => token.text === 'false' && tokens[index - 1]?.text === 'warn.sorry'),
  );
  return [
    ...[...starts].map((start) => ({ start, end: start, text: `set_option warn.sorry true in\n${' '.repeat(columnAt(text, start))}` })),
    ...switches.map(({ start, end }) => ({ start, end, text: 'true ' })),
  ];
}

async function probe(file: LeanFile, text: string, commands: Command[], holes: Hole[], options: FindOptions): Promise<Probed> {
  const probes = holes.map((hole, index) => {
    const { site } = hole;
    const goals = site.start === site.end || slice(text, site) === 'stop' ? 'any' : 'first';
    return scriptAt(text, site, probeScript({ goals, closer: isDefault(hole) ? 'sorry' : `exact ${useStandIn(STAND_IN, index)}` }));
  });
  const declared = holes.slice(0, 1).map(({ command }) => declareStandIn(text, extentOf(command).start, STAND_IN, 'sorry'));
  const edits = [...declared, ...warningsOn(file, text, commands, options), ...probes].sort((a, b) => a.start - b.start);
  const spans = new Map(placed(edits).map((span, index) => [edits[index]!, span]));
  const back = unplace(edits);
  const probed = applyEdits(text, edits);
  const chosen = commands.map(({ keywordAt }) => extentAt(probed, shift({ start: keywordAt + 1, end: keywordAt + 1 }, edits).start));
  const ours = declared.map((edit) => spans.get(edit)!);
  const messages = (await messagesFor(file, probed, chosen, options)).filter((message) => !ours.some((span) => startsIn(span, message)));
  return {
    said: probes.map((edit) => within(messages, spans.get(edit)!)),
    messages: messages.map((message) => ({ ...message, start: back(message.start), end: back(message.end) })),
  };
}

/** Whether a `sorry` is a term or a tactic was a guess, and a wrong one does not parse. */
async function probeBothWays(
  file: LeanFile,
  text: string,
  commands: Command[],
  holes: Hole[],
  options: FindOptions,
): Promise<Probed & { holes: Hole[] }> {
  const first = await probe(file, text, commands, holes, options);
  const isMisread = ({ site }: Hole, index: number): boolean => site.start < site.end && first.said[index]!.some(isParseError);
  if (!holes.some(isMisread)) return { ...first, holes };
  const turned = holes.map((hole, index): Hole =>
    isMisread(hole, index) ? { ...hole, site: { ...hole.site, mode: hole.site.mode === 'term' ? 'tactic' : 'term' } } : hole,
  );
  return { ...(await probe(file, text, commands, turned, options)), holes: turned };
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

/** The blocks that stop before their goal is closed, where that goal is a proposition. */
async function earlyStops(file: LeanFile, text: string, errorsIn: Map<Command, Message[]>, { signal }: FindOptions): Promise<Hole[]> {
  const unfinished = [...errorsIn].flatMap(([command, errors]) =>
    errors.flatMap((error): Hole[] => {
      const site = isUnsolved(error.text) ? earlyStop(text, command, error) : undefined;
      // After a red step Lean may report the block's goal as unsolved too, but nothing written at its end would run.
      const isRed = errors.some((other) => !isUnsolved(other.text) && startsIn(error, other));
      return site && !isRed ? [{ command, site }] : [];
    }),
  );
  const proofs: Hole[] = [];
  for (const hole of onePerPlace(unfinished)) {
    const isProof =
      THEOREMS.has(hole.command.keyword) ||
      (await file.checker(text, hole.site).check([IS_PROOF], { signal, quiet: true }))[0]!.status === 'open';
    if (isProof) proofs.push(hole);
  }
  return proofs;
}

/** Most holes are all of a theorem's proof, and those need no confirming. */
function isWholeProof(text: string, { command: { keyword, body, end }, site }: Hole): boolean {
  if (!THEOREMS.has(keyword) || !body || site.start < body.start || site.end !== end) return false;
  return site.start < site.end && /^\s*(by\s*)?$/.test(text.slice(body.start, site.start));
}

/** A `sorry` that Lean warns of, and that is none of the holes. */
function hiddenSorry(command: Command, warning: Message): Target {
  const stop = command.tokens.find(({ text }) => text === 'stop');
  const { start, end } = stop ?? warning;
  const obstacle = stop
    ? '`stop` leaves the rest of this proof to `sorry`; remove it, and repair the steps after it.'
    : 'Lean reports a `sorry` here that is not written out as a hole; look for a tactic, a notation or a default value that supplies it.';
  return { ...targetIn(command, 'hole', { start, end, mode: 'tactic' }), obstacle };
}

export async function surveyHoles(file: LeanFile, text: string, options: FindOptions): Promise<Survey> {
  const commands = commandsIn(text, options);
  const proposed = commands.flatMap((command) => holesIn(text, command).map((site): Hole => ({ command, site })));
  if (proposed[0] && !options.within) file.warm(text, extentAt(text, proposed[0].site.start).start, options.signal, 1);
  const toTarget = ({ command, site }: Hole): Target => targetIn(command, 'hole', site);
  const whole = proposed.filter((hole) => isWholeProof(text, hole));
  const doubtful = await withoutLookalikes(
    file,
    text,
    proposed.filter((hole) => !isWholeProof(text, hole)),
    options,
  );
  if (options.within && whole.length === commands.length && doubtful.length === 0) return { targets: whole.map(toTarget), passedOver: [] };

  const { holes, said, messages } = await probeBothWays(file, text, commands, doubtful, options);
  const asked = new Set<Command | undefined>(commands);
  const byCommand = (some: Message[]): Map<Command, Message[]> =>
    new Map([...groupByCommand(text, some)].filter((entry): entry is [Command, Message[]] => asked.has(entry[0])));
  const errorsIn = byCommand(messages.filter(isError));
  const readings = said.map(readProbe);
  // A hole that an error hides from Lean is still work to do. In a theorem, so is one whose type the probe could not settle.
  const confirmed = new Set(
    holes.filter(
      ({ command }, index) =>
        readings[index]!.proofs > 0 || (errorsIn.has(command) && (readings[index]!.runs === 0 || THEOREMS.has(command.keyword))),
    ),
  );
  const forValues = holes.filter((hole, index) => readings[index]!.runs > 0 && !confirmed.has(hole));
  const found = [...whole, ...confirmed, ...(await earlyStops(file, text, errorsIn, options))];
  const keptAsSorry = [...whole, ...holes.filter((hole, index) => isDefault(hole) && readings[index]!.runs > 0)];
  const explained = new Set(keptAsSorry.map(({ command }) => command));
  const hidden = [...byCommand(messages.filter(isSorryWarning))].flatMap(([command, [warning]]) =>
    explained.has(command) ? [] : [hiddenSorry(command, warning!)],
  );

  const lines = new Lines(text);
  const passed = (cause: PassedOver['cause'], command: Command, { start }: Span): PassedOver => ({
    cause,
    name: nameOf(command),
    line: lines.positionAt(start).line + 1,
  });
  // An error beside a probe may be the probe's, and its declaration is named anyway.
  const named = new Set([...found, ...forValues].map(({ command }) => command));
  return {
    targets: [...found.map(toTarget), ...hidden].sort((a, b) => a.site.start - b.site.start),
    passedOver: [
      ...forValues.map(({ command, site }) => passed('data', command, site)),
      ...[...errorsIn].flatMap(([command, [error]]) =>
        DECLARATIONS.has(command.keyword) && !named.has(command) && !isGuard(command) ? [passed('error', command, error!)] : [],
      ),
    ].sort((a, b) => a.line - b.line),
  };
}
