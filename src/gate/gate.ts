// The one place that says "proved". It judges the exact text to be written, in the true file.
import { inTime } from '../clock';
import type { LeanFile } from '../lean/file';
import { commandAt, extentAt, OTHER_COMMANDS, outline } from '../syntax/outline';
import { reachOf, sureEnd } from '../syntax/reach';
import { asksForSuggestion, holdsSorry, offences } from '../syntax/screen';
import { applyEdits, difference, slice } from '../text/text';
import { vetToolchain } from './canaries';
import { without } from './examine';
import { judge } from './judge';
import { withLemmasStated } from './lemmas';
import { byDeclaration, worstOf } from './mutual';
import { setsOptions } from './upgrade';
import { failed, unchecked, type Change, type GateOptions, type Verdict } from './verdict';

const QUESTIONS_MS = 250;

/** What can be told from the text alone. It runs first, since Lean must not see what the screen refuses. */
function textualFault(text: string, { kind, edit }: Change): string | undefined {
  // Below, a `sorry` that the new text shares with the old would pass for the user's own.
  if (kind !== 'repair' && holdsSorry(edit.text)) return 'Refused: `sorry` leaves the goal unproved.';
  const command = commandAt(text, edit.start);
  const { start, end, text: inserted } = difference(slice(text, edit), edit.text);
  if (!command || OTHER_COMMANDS.has(command.keyword) || edit.start + start <= command.keywordAt) return 'The edit is not in a proof.';
  const next = outline(text).commands.find((each) => each.start > command.start);
  if (next && edit.start + end > next.start) return 'The edit reaches past its declaration.';
  const old = text.slice(command.keywordAt, Math.max(command.end, edit.end));
  const [from, to] = [edit.start + start - command.keywordAt, edit.start + end - command.keywordAt];
  const [offence] = without(offences(applyEdits(old, [{ start: from, end: to, text: inserted }])), offences(old));
  if (offence) return `Refused: ${offence}.`;
  return asksForSuggestion(edit.text) && !asksForSuggestion(slice(text, edit)) ? 'A search tactic is left unexpanded.' : undefined;
}

async function judgeInTime(file: LeanFile, text: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const { signal } = options;
  const declarations = changes.map(({ edit }) => commandAt(text, edit.start)!);
  // The limit is for the new text, and says nothing of how long the text below it takes.
  const checksBelow = text.slice(sureEnd(text, declarations.at(-1)!), reachOf(text, declarations)).trim() !== '';
  if (options.limitMs === undefined || checksBelow) return judge(file, text, changes, options);
  await file.load(text, extentAt(text, changes[0]!.edit.start).start, signal);
  // The text between several changes has to be elaborated again, however quick their own proofs are, and each may need questions of its own.
  const limitMs = options.limitMs + (changes.length > 1 ? 3 * file.longestMs + changes.length * QUESTIONS_MS : 0);
  const verdicts = await inTime(signal, limitMs, (limited) => judge(file, text, changes, { ...options, signal: limited }));
  if (verdicts) return verdicts;
  file.restartTruth();
  return changes.map(() => unchecked(`Lean did not finish checking the proof in ${Math.round(limitMs / 1000)} s; allow more time.`));
}

async function judgeEach(file: LeanFile, text: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const faults = changes.map((change) => (options.upgrade && setsOptions(text, change) ? undefined : textualFault(text, change)));
  const sound = changes.filter((_, index) => !faults[index]).sort((a, b) => a.edit.start - b.edit.start);
  if (sound.length > 0) await vetToolchain(file.toolchain, options.signal);
  const verdicts = sound.length ? await judgeInTime(file, text, sound, options) : [];
  return changes.map((change, index) => (faults[index] ? failed(faults[index]) : verdicts[sound.indexOf(change)]!));
}

/** Judges the changes as made all together, and gives a verdict for each. They must not overlap. */
export async function gate(file: LeanFile, text: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const stated = withLemmasStated(text, changes);
  const parts = stated.parts.map((each) => each.flatMap((change) => byDeclaration(stated.text, change)));
  const verdicts = await judgeEach(file, stated.text, parts.flat(), options);
  return parts.map(({ length }) => worstOf(verdicts.splice(0, length)));
}
