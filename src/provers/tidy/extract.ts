// Lifts a `have`, or the goal at a step, into a theorem above the declaration.
import { within } from '../../lean/batch';
import { isError } from '../../lean/errors';
import { lex, namesIn } from '../../syntax/lexer';
import { commandAt, THEOREMS, type Command } from '../../syntax/outline';
import { spanOf } from '../../syntax/phrases';
import type { Target } from '../../syntax/target';
import { applyEdits, columnAt, contains, hang, indentAt, lineStart, slice, unhang, type Edit, type Span } from '../../text/text';
import type { Failure } from '../prove';
import type { Context } from '../task';
import { boundAtOnce } from './rules/statements';
import { NO_VOCABULARY } from './vocabulary';
import { removal, replace } from './change';
import { lemmaFor, type Stretch } from './lemma';
import { commentsIn, headOf, lineage, placesOf, readClaim, restOf, sizeOf, usesOf, type Place } from './places';

/** The file with lemmas lifted out. They stand from `start` on. */
export interface Extracted {
  text: string;
  start: number;
  names: string[];
}

/** `--extract` leaves a `have` whose proof has fewer tokens than this. */
const LONG_CLAIM = 30;

const isStated = ({ step }: Place): boolean => Boolean(readClaim(step)?.name && readClaim(step)!.type.length);

/** Above the comments that lead up to the declaration. */
function topOf(text: string, { start }: Command): number {
  let top = start;
  for (const comment of commentsIn(text, { start: commandAt(text, start - 1)?.end ?? 0, end: start }).reverse()) {
    const isAlone = text.slice(lineStart(text, comment.start), comment.start).trim() === '';
    if (!isAlone || /\n\s*\n/.test(text.slice(comment.end, top))) break;
    top = comment.start;
  }
  return top;
}

function freshName(text: string, { name }: Command, word: string): string {
  const taken = new Set(namesIn(text).flatMap((each) => each.split('.')));
  const stem = `${name?.text.replace(/[«»]/g, '').replace(/[^\p{L}\p{N}_'.!?]/gu, '_') ?? 'example'}_${word === 'this' ? 'aux' : word}`;
  let fresh = stem;
  for (let count = 2; taken.has(fresh.split('.').at(-1)!); count++) fresh = `${stem}${count}`;
  return fresh;
}

function stretchAt(text: string, place: Place, isClaim: boolean): Stretch {
  const site = { ...restOf(place), mode: 'tactic' as const };
  if (!isClaim) return { site, value: ` by\n  ${hang(unhang(text, site), 2)}` };
  const { binders, colon, assign, type } = readClaim(place.step)!;
  const column = columnAt(text, place.step.start);
  const moved = (start: number, end: number): string => text.slice(start, end).replace(new RegExp(`\\n {0,${column}}`, 'g'), '\n');
  const proof = readClaim(place.step)!.proof;
  // A block that starts beside its `by` has its later lines by that column, which is about to change.
  const isBeside = proof && proof.steps[0]!.tokens[0]!.margin < 0 && slice(text, proof).includes('\n');
  const value = isBeside ? ` by\n  ${hang(unhang(text, proof), 2)}` : moved(assign.end, place.step.end);
  return {
    site,
    value,
    binders: binders.length ? moved(binders[0]!.start, colon!.start).trim() : '',
    type: moved(type[0]!.start, spanOf(type).end),
  };
}

/** The ways to use the lemma in place of the stretch, the plainest first. */
function usages(text: string, place: Place, isClaim: boolean, call: string): Edit[][] {
  if (!isClaim) return [[replace(restOf(place), `exact ${call}`)]];
  const { keyword, name, assign, binders } = readClaim(place.step)!;
  const uses = usesOf(place, name);
  const inPlace = uses.map((use) => {
    const opensTerm =
      use.text === name && /(:=|[,([⟨←]|\b(exact|apply|refine|using))\s*$/.test(text.slice(lineStart(text, use.start), use.start));
    return replace({ start: use.start, end: use.start + name.length }, call.includes(' ') && !opensTerm ? `(${call})` : call);
  });
  const isDirect = place.index + 1 < place.block.steps.length && (uses.length === 1 || !call.includes(' '));
  const bound = lex(text, binders.length ? spanOf(binders) : { start: 0, end: 0 }).length > 0 ? ' ..' : '';
  return [
    ...(isDirect ? [[removal(text, place), ...inPlace]] : []),
    [replace(place.step, `${keyword}${name === 'this' ? '' : ` ${name}`} := ${call}`)],
    [replace({ start: assign.end, end: place.step.end }, ` ${call}${bound}`)],
  ];
}

/** A theorem has its variables before the colon. */
function withVariablesBound(text: string, place: Place): [string, Place] {
  const [bound] = boundAtOnce(place, { script: text, places: [], vocabulary: NO_VOCABULARY, isTouched: () => false });
  const changed = applyEdits(text, bound?.edits ?? []);
  const isFaithful =
    commentsIn(changed, commandAt(changed, place.step.start)).length === commentsIn(text, commandAt(text, place.step.start)).length;
  return isFaithful
    ? [changed, placesOf(changed, commandAt(changed, place.step.start)!).find(({ step }) => step.start === place.step.start)!]
    : [text, place];
}

async function lift(context: Context, given: string, chosen: Place, isClaim: boolean): Promise<Extracted | Failure> {
  const { file, signal } = context;
  const [text, place] = isClaim ? withVariablesBound(given, chosen) : [given, chosen];
  const command = commandAt(text, place.step.start)!;
  if (command.mutual) return { reason: 'A lemma cannot be lifted out of a `mutual` block.' };
  const name = freshName(text, command, isClaim ? readClaim(place.step)!.name : 'aux');
  // `open … in` and `set_option … in` hold for the lemma too.
  const scopes = command.tokens.filter((token) => token.text === 'in' && token.start < command.keywordAt).at(-1);
  const opening = `${scopes ? `${unhang(text, { start: command.start, end: scopes.end })}\n` : ''}${command.modifiers.includes('private') ? 'private ' : ''}`;
  const lemma = await lemmaFor({ ...context, text }, `${opening}theorem ${name}`, stretchAt(text, place, isClaim));
  if ('reason' in lemma) return lemma;
  const start = topOf(text, command);
  const margin = indentAt(text, start);
  // Moving a comment changes its indentation.
  const commentsOf = (source: string, span: Span): string[] =>
    commentsIn(source, span).map((comment) => comment.text.replace(/\n */g, '\n'));
  for (const edits of usages(text, place, isClaim, [name, ...lemma.arguments].join(' '))) {
    // The statement is written afresh, so the comments that stood inside it go above the lemma.
    const kept = commentsOf(lemma.text, { start: 0, end: lemma.text.length });
    const lost = edits.flatMap((edit) => commentsOf(text, edit)).filter((comment) => !kept.includes(comment));
    const stated = { start, end: start, text: `${hang([...lost, lemma.text].join('\n'), margin)}\n\n${' '.repeat(margin)}` };
    const changed = applyEdits(text, [stated, ...edits]);
    const own = commandAt(changed, command.keywordAt + stated.text.length)!;
    const messages = await file.declarationMessages(changed, own.start, { signal });
    if (messages && !within(messages, { start: own.start, end: Infinity }).some(isError)) return { text: changed, start, names: [name] };
  }
  return { reason: 'The rest of the proof does not go through with the lemma in its place.' };
}

/** The `have` on whose statement or first step the cursor is, else the goal of the step there. */
export async function extractAt(context: Context, offset: number): Promise<Extracted | Failure> {
  const { text, trace } = context;
  trace.stage('tidy', 'Extract a lemma');
  const at = Math.max(offset, lineStart(text, offset) + indentAt(text, offset));
  const under = placesOf(text, commandAt(text, at)!).findLast(({ step }) => contains(step, at));
  const inBullet =
    under && headOf(under.step) === '·'
      ? placesOf(text, commandAt(text, at)!).find(({ parent }) => parent?.step.start === under.step.start)
      : under;
  const place = inBullet && lineage(inBullet).find(({ block }) => block.kind === 'proof');
  if (!place) return { reason: 'There is no step here; put the cursor on a `have`, or on the step whose goal is to become a lemma.' };
  if (isStated(place)) return lift(context, text, place, true);
  const { parent, index, block } = place;
  const opensClaim = parent && index === 0 && isStated(parent) && readClaim(parent.step)!.proof === block;
  return opensClaim ? lift(context, text, parent, true) : lift(context, text, place, false);
}

/** Each long `have` that can be lifted, from the top down, so that a later lemma can cite an earlier one. */
export async function extractLongClaims(context: Context, { declaration }: Target): Promise<Extracted | undefined> {
  const { trace, signal } = context;
  if (!THEOREMS.has(commandAt(context.text, declaration.start)!.keyword)) return undefined;
  trace.stage('tidy', 'Extract lemmas');
  let done: Extracted | undefined;
  // Counted from the end of the file, which no lifting moves.
  let left = Infinity;
  try {
    for (;;) {
      const text = done?.text ?? context.text;
      const command = commandAt(text, declaration.end - 1 + text.length - context.text.length)!;
      const isLong = (each: Place): boolean => isStated(each) && sizeOf(text, spanOf(readClaim(each.step)!.value)) >= LONG_CLAIM;
      const place = placesOf(text, command).find(
        (each) => text.length - each.step.start < left && each.block.kind === 'proof' && isLong(each),
      );
      if (!place) return done;
      const lifted = await lift(context, text, place, true);
      if ('reason' in lifted) left = text.length - place.step.start;
      else done = { text: lifted.text, start: done?.start ?? lifted.start, names: [...(done?.names ?? []), ...lifted.names] };
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    return done;
  }
}
