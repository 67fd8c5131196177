// Lean's part of the gate: no new error, only proofs changed, and nothing new under them.
import { within } from '../lean/batch';
import { groupByCommand } from '../lean/errors';
import type { LeanFile } from '../lean/file';
import { gist } from '../lean/gist';
import type { Message } from '../lean/types';
import { publicName } from '../syntax/names';
import { commandAt, extentOf, isGuard } from '../syntax/outline';
import { isSealed, reachOf, sureEnd } from '../syntax/reach';
import { applyEdits, Lines, placed, shift, slice, unplace } from '../text/text';
import { declaredBy, innerUses, isStandard, judgeDeclaration, judgeTerm } from './dependencies';
import { examine, newAmong, type Examined } from './examine';
import { readNewTerm } from './new-term';
import { changesMoreThanProofs, fillingProofs, isPlainlyInProof, placeOfEdit, widensHole } from './only-proofs';
import { changesSignature } from './signature';
import { changesStatement, setsOptions } from './upgrade';
import { failed, unchecked, type Change, type GateOptions, type Subject, type Verdict } from './verdict';

/** Whether the edit puts text in a hole and takes nothing else away. */
const fillsHole = ({ change: { kind, edit }, original }: Subject): boolean =>
  kind === 'hole' && /^\s*(sorry|admit|stop)?$/.test(slice(original, edit));

/** Most changes complete a theorem that then rests on nothing unusual, which one answer from Lean shows. */
function isPlainlyClean(subject: Subject, { answers }: Examined): boolean {
  const { axioms, constant } = answers.get(subject.after) ?? {};
  const [declared, ...others] = declaredBy(subject.references);
  const isSole = declared !== undefined && declared === constant && others.length === 0;
  return subject.errors.length === 0 && isSole && axioms !== undefined && axioms.every((axiom) => isStandard(axiom, subject));
}

/** The verdict on a change that brings no new error. `fillsProof`: it is already known to fill a hole for a proof. */
async function judgeAccepted(subject: Subject, isClean: boolean, fillsProof: boolean): Promise<Verdict> {
  if (setsOptions(subject.original, subject.change)) {
    if (await changesStatement(subject)) return failed('The options change what the statement means.');
    return isClean ? { verdict: 'proved' } : judgeDeclaration(subject, false);
  }
  if (await changesSignature(subject)) return failed('It changes which section variables the declaration takes as arguments.');
  if (fillsProof && isClean) return { verdict: 'proved' };
  const place = await placeOfEdit(subject);
  if (place === 'broken-statement') return unchecked('The statement has an error; correct that first.');
  const isWholeProof = place === 'whole-proof';
  if (isWholeProof && isClean) return { verdict: 'proved' };

  const recurs = innerUses(subject).length > 0;
  const term = fillsHole(subject) ? await readNewTerm(subject, recurs) : undefined;
  if (term?.settlesGoal && !isWholeProof) return failed('It would decide a value outside the proof; write that value out first.');
  if (term) return isClean ? { verdict: 'proved' } : judgeTerm(subject, term);
  if (subject.errors.length > 0)
    return unchecked('An error elsewhere in this declaration keeps Lean from confirming the step; mend that first.');
  if (!isWholeProof && (await changesMoreThanProofs(subject)))
    return failed('The edit changes a statement or a value, and not only proofs.');
  if (isClean) return { verdict: 'proved' };
  return (await widensHole(subject)) ? failed('It leaves more goals to a `sorry` than before.') : judgeDeclaration(subject, recurs);
}

/** An error that the change was meant to remove. An unfinished block keeps its error when the new text does not finish it. */
const standingError = ({ change: { kind, edit }, span, errors }: Subject): Message | undefined =>
  errors.find(
    (error) =>
      kind === 'repair' ||
      kind === 'tidy' ||
      (span.start <= error.start && error.start < span.end) ||
      (edit.start === edit.end && error.end === span.end),
  );

/** Whether the change can be the cause of an error. */
function canCause({ changed, after, errors }: Subject, error: Message): boolean {
  if (errors.includes(error)) return true;
  if (error.start < extentOf(after).start) return false;
  return !isSealed(after) || error.start <= sureEnd(changed, after) || isGuard(commandAt(changed, error.start)!);
}

/** What Lean has said of all the changes together. */
interface Findings {
  examined: Examined;
  newErrors: Message[];
  fillProofs: Set<Subject>;
  /** An error's line in the original text. */
  lineOf(error: Message): number;
}

async function verdictOn(subject: Subject, { examined, newErrors, fillProofs, lineOf }: Findings): Promise<Verdict> {
  const { changed, after } = subject;
  const caused = newErrors.filter((error) => canCause(subject, error));
  const inGuards = caused.filter((error) => error.start >= extentOf(after).end && isGuard(commandAt(changed, error.start)!));
  const error = standingError(subject) ?? caused.find((each) => !inGuards.includes(each));
  if (error) return failed(`Lean rejects it: ${gist(error.text)}`);
  const verdict = await judgeAccepted(subject, isPlainlyClean(subject, examined), fillProofs.has(subject));
  if (!inGuards[0] || 'reason' in verdict) return verdict;
  const reason = `It would turn the \`#guard_msgs\` on line ${lineOf(inGuards[0])} red, which expects what Lean says now`;
  return verdict.verdict === 'proved'
    ? { verdict: 'failed', reason: `${reason}; insert the proof, and update what that expects.`, breaksGuard: true }
    : failed(`${reason}.`);
}

/** The changes are in order, and do not overlap. */
export async function judge(file: LeanFile, original: string, changes: Change[], options: GateOptions): Promise<Verdict[]> {
  const edits = changes.map(({ edit }) => edit);
  const changed = applyEdits(original, edits);
  const spans = placed(edits);
  const declarations = spans.map(({ start }) => commandAt(changed, start)!);
  const upTo = reachOf(changed, declarations);
  const examined = await examine(file, changed, declarations, upTo, options.signal);
  const errorsIn = groupByCommand(changed, examined.errors);
  const isRed = (axiom: string): boolean =>
    examined.references.some(
      (each) => each.declares && publicName(each.constant) === publicName(axiom) && errorsIn.has(commandAt(changed, each.start)),
    );
  const subjects = changes.map((change, index): Subject => {
    const after = declarations[index]!;
    const references = within(examined.references, extentOf(after));
    const before = commandAt(original, change.edit.start)!;
    return {
      ...options,
      file,
      change,
      original,
      changed,
      before,
      after,
      span: spans[index]!,
      errors: errorsIn.get(after) ?? [],
      references,
      isRed,
    };
  });
  const suspect = examined.errors.filter((error) => subjects.some((subject) => canCause(subject, error)));
  const newErrors = await newAmong(suspect, file, original, edits, original.length - (changed.length - upTo), options.signal);
  const lineOf = ({ start }: Message): number => new Lines(original).positionAt(unplace(edits)(start)).line + 1;
  const fillProofs = await fillingProofs(
    subjects.filter((each) => fillsHole(each) && !isPlainlyInProof(each) && isPlainlyClean(each, examined)),
  );
  const verdicts: Verdict[] = [];
  for (const subject of subjects) {
    const isSameCommand = subject.after.start === shift(subject.before, edits).start;
    verdicts.push(
      isSameCommand ? await verdictOn(subject, { examined, newErrors, fillProofs, lineOf }) : failed('The edit starts a new command.'),
    );
  }
  return verdicts;
}
