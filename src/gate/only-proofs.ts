// Makes sure that an edit changes only proofs and termination clauses. The tokens propose where the proofs are, and Lean confirms each.
import { diffArrays } from 'diff';
import { within } from '../lean/batch';
import { findBody } from '../lean/body';
import { isError } from '../lean/errors';
import { probeScript, readProbe, scriptAt } from '../lean/probe';
import type { Message } from '../lean/types';
import { helpersStart, possibleProofs, terminationClauses } from '../syntax/body';
import { holesIn } from '../syntax/holes';
import type { Token } from '../syntax/lexer';
import { commandAt, extentOf, THEOREMS, type Command } from '../syntax/outline';
import type { Site } from '../syntax/target';
import { applyEdits, difference, placed, slice, startsIn, type Span } from '../text/text';
import type { Subject } from './verdict';

/** Each costs a question to Lean. */
const MOST_PROBES = 200;

/** The part of the old text that the edit really changes. */
function changedPart({ original, change: { edit } }: Subject): Span {
  const { start, end } = difference(slice(original, edit), edit.text);
  return { start: edit.start + start, end: edit.start + end };
}

/** By Lean's grammar every body opens with one of these. */
const OPENS_BODY = /^(:=|\||where)$/;

/** The body of a theorem that Lean accepts opens before an edit that no opener follows. This spares most edits a question to Lean. */
export function isPlainlyInProof({ before, after, change: { edit }, span, errors }: Subject): boolean {
  const opensFrom = ({ tokens }: Command, offset: number): boolean => tokens.some(({ text, end }) => end > offset && OPENS_BODY.test(text));
  const hasHelpers = after.tokens.some(({ text }) => text === 'where');
  const isStatementKept = before.body !== undefined && !opensFrom(before, edit.start) && !opensFrom(after, span.start);
  return THEOREMS.has(after.keyword) && errors.length === 0 && !hasHelpers && isStatementKept;
}

/** Where an edit lies: in the body of a proposition, apart from any helpers; in a declaration whose statement has an error; or elsewhere. */
export async function placeOfEdit(subject: Subject): Promise<'whole-proof' | 'broken-statement' | 'elsewhere'> {
  if (isPlainlyInProof(subject)) return 'whole-proof';
  const { file, original, before, signal } = subject;
  const { start, end } = changedPart(subject);
  const body = await findBody(file, original, before, signal);
  if (!body) return 'elsewhere';
  // An empty `by` in a statement is an error that filling it removes.
  if (body.statementError) return body.start <= start ? 'broken-statement' : 'elsewhere';
  return body.isProof && body.start <= start && end <= (helpersStart(original, body) ?? Infinity) ? 'whole-proof' : 'elsewhere';
}

const STRICT_PROBE = probeScript({ goals: 'every', prelude: '(set_option pp.raw true in trace_state)' });

/** Whether what the strict probe said shows a place that takes a proof, where nothing else depends on which. */
function showsProof(said: Message[]): boolean {
  const { runs, proofs } = readProbe(said);
  const isUnsettled = said.some(({ text }) => text.replace(/\.\{[^}]*\}/g, '').includes('?_uniq'));
  return runs > 0 && proofs >= runs && !isUnsettled && !said.some(isError);
}

async function takesProof({ file, signal }: Subject, text: string, site: Site): Promise<boolean> {
  const edit = scriptAt(text, site, STRICT_PROBE);
  const messages = (await file.declarationMessages(applyEdits(text, [edit]), site.start, { signal })) ?? [];
  return showsProof(within(messages, placed([edit])[0]!));
}

/** Those of the changes whose `sorry` stood for a proof, by one question for them all. They are of one file, and in order. */
export async function fillingProofs(subjects: Subject[]): Promise<Set<Subject>> {
  const probed = subjects.flatMap((subject) => {
    const { original, before, change } = subject;
    const site = holesIn(original, before).find((hole) => hole.start < hole.end && hole.end === change.edit.end);
    return site ? [{ subject, edit: scriptAt(original, site, STRICT_PROBE) }] : [];
  });
  if (probed.length === 0) return new Set();
  const { file, original, before, signal } = probed.at(-1)!.subject;
  const edits = probed.map(({ edit }) => edit);
  const messages = await file.messages(applyEdits(original.slice(0, extentOf(before).end), edits), { signal });
  const spans = placed(edits);
  return new Set(probed.flatMap(({ subject }, index) => (showsProof(within(messages, spans[index]!)) ? [subject] : [])));
}

/** How many goals the holes of a declaration close. */
async function goalsLeftToHoles({ file, signal }: Subject, text: string, command: Command): Promise<number> {
  const edits = holesIn(text, command).map((site) => scriptAt(text, site, probeScript({ goals: 'first' })));
  return readProbe((await file.declarationMessages(applyEdits(text, edits), command.start, { signal })) ?? []).runs;
}

/** Under `all_goals` or `<;>`, a `sorry` of the user's would take over the goal of a step that a repair removed. */
export async function widensHole(subject: Subject): Promise<boolean> {
  const { original, changed, before, after } = subject;
  const holes = holesIn(changed, after).length;
  const goals = holes && (await goalsLeftToHoles(subject, changed, after));
  return goals > holes && goals > (await goalsLeftToHoles(subject, original, before));
}

/** The tokens of a declaration, less its termination clauses. */
function withoutTermination(text: string, command: Command): Token[] {
  const clauses = terminationClauses(text, command);
  return command.tokens.filter((token) => !clauses.some((clause) => startsIn(clause, token)));
}

/** The declaration's tokens and their indentation, with one mark for each proof that holds a difference. */
async function skeleton(subject: Subject, text: string, command: Command, tokens: Token[], differences: Span[]): Promise<string> {
  // A repair never edits a statement, not even the proofs in it.
  const body = await findBody(subject.file, text, command, subject.signal);
  const candidates = (body ? possibleProofs(text, body) : []).filter((site) =>
    differences.some(({ start, end }) => site.start <= end && start <= site.end),
  );
  const proofs: Site[] = [];
  let probes = 0;
  for (const site of candidates)
    if (!proofs.some((proof) => startsIn(proof, site)) && probes++ < MOST_PROBES && (await takesProof(subject, text, site)))
      proofs.push(site);
  return JSON.stringify(
    tokens.flatMap((token) => {
      const proof = proofs.find((each) => startsIn(each, token));
      return !proof ? [`${token.margin} ${token.text}`] : proof.start === token.start ? ['proof'] : [];
    }),
  );
}

/** Where two lists of tokens differ, on each side. What one side lacks is the gap between its neighbours there. */
function differencesOf(old: Token[], fresh: Token[]): [Span[], Span[]] {
  const sides = [old, fresh].map((tokens) => ({ tokens, at: 0, spans: [] as Span[] }));
  for (const { added, removed, count } of diffArrays(old, fresh, { comparator: (a, b) => a.text === b.text && a.margin === b.margin })) {
    for (const [index, side] of sides.entries()) {
      const from = side.at;
      if (index === 0 ? !added : !removed) side.at += count;
      if (added || removed) side.spans.push({ start: side.tokens[from - 1]?.end ?? 0, end: side.tokens[side.at]?.start ?? Infinity });
    }
  }
  return [sides[0]!.spans, sides[1]!.spans];
}

/** For an edit that is not within one whole proof: apart from proofs, the old text and the new must be the same. */
export async function changesMoreThanProofs(subject: Subject): Promise<boolean> {
  const { original, before, change } = subject;
  const edited = applyEdits(original, [change.edit]);
  const after = commandAt(edited, before.start)!;
  const [old, fresh] = [withoutTermination(original, before), withoutTermination(edited, after)];
  const [removed, added] = differencesOf(old, fresh);
  return (await skeleton(subject, original, before, old, removed)) !== (await skeleton(subject, edited, after, fresh, added));
}
