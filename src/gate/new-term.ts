// Has Lean print the term that the new text makes in a hole, with the goal that it was given.
import { within } from '../lean/batch';
import { isError } from '../lean/errors';
import type { Reference } from '../lean/references';
import { holesIn } from '../syntax/holes';
import { lex } from '../syntax/lexer';
import { commandAt, extentOf } from '../syntax/outline';
import { applyEdits, columnAt, placed, shift, type Span } from '../text/text';
import { instrument } from './instrument';
import { mentionsIn, type Mentions } from './raw-terms';
import type { Subject } from './verdict';

/** A declaration as Lean elaborated it once it was instrumented. */
export interface Instrumented {
  /** The file, up to the declaration's end. */
  text: string;
  /** The names in the declaration, or in its `mutual` block. */
  references: Reference[];
  /** Where the new text lies. */
  span: Span;
}

export interface NewTerm extends Instrumented {
  /** What the goal and its hypotheses mention, and what the term does. There is one pair for each time that the text ran. */
  runs: { goal: Mentions; term: Mentions }[];
  /** Whether the term settles a metavariable of the goal, and so a value outside the hole. */
  settlesGoal: boolean;
}

const PRINT = '(set_option pp.raw true in trace_state)';
const DIVIDER = '"ratchet: term"';
/** It takes only a proposition. The second goal comes to hold whatever term closes the first. */
const PAIR = `refine (fun ratchetX _ => ratchetX : ∀ {ratchetP : Prop} (ratchetX : ratchetP), (ratchetP → ${DIVIDER} = "" → ratchetX = ratchetX) → ratchetP) ?_ ?_`;
/** With the hypotheses in the goal, the only variables left in the term are the declaration itself and its helpers. */
const SHOW = `(try ((repeat revert ‹_›); ${PRINT}; fail)); exact fun _ _ => rfl`;

/** Nothing if Lean does not get there, or if the new text is not by itself the proof of one proposition. */
export async function readNewTerm(subject: Subject, recurs: boolean): Promise<NewTerm | undefined> {
  const { file, changed, after, span, signal } = subject;
  const tokens = lex(changed, span);
  const own = { start: tokens[tokens[0]?.text === ';' ? 1 : 0]?.start ?? span.start, end: tokens.at(-1)?.end ?? span.end };
  const reopened = applyEdits(changed, [{ ...own, text: 'sorry' }]);
  const asTerm = holesIn(reopened, commandAt(reopened, own.start)!).some((site) => site.start === own.start && site.mode === 'term');
  const opening = `(${asTerm ? 'by ' : ''}focus (\n ${PRINT}\n ${PAIR}\n focus (\n  ${asTerm ? 'exact ' : ''}(\n${' '.repeat(columnAt(changed, own.start))}`;
  const wrapper = [
    { start: own.start, end: own.start, text: opening },
    { start: own.end, end: own.end, text: `\n  )\n  done)\n ${SHOW}))` },
  ];
  const edits = [...instrument(subject, recurs), ...wrapper].sort((a, b) => a.start - b.start);
  const [before, behind] = placed(edits).filter((_, index) => wrapper.includes(edits[index]!)) as [Span, Span];
  const text = applyEdits(changed.slice(0, extentOf(after).end), edits);
  const { messages, references } = await file.resolve(text, { signal });
  const wrapped = { start: before.start, end: behind.end };
  // Lean may join the messages that stand at one place.
  const goalsAt = (place: Span): string[] =>
    within(messages, place).flatMap((message) => (message.severity === 'information' ? (message.text.match(/^⊢ .*/gm) ?? []) : []));
  const printed = goalsAt(behind).map((goal) => goal.slice(2).split(DIVIDER));
  if (printed.length === 0 || printed.some((parts) => parts.length < 2) || within(messages, wrapped).some(isError)) return undefined;
  const runs = printed.map(([goal, ...term]) => {
    const mentions = mentionsIn([goal!, term.join(DIVIDER)], changed);
    return { goal: mentions[0]!, term: mentions[1]! };
  });
  const unsettled = runs.flatMap(({ goal }) => goal.metavariables);
  const wereUnsettled = mentionsIn(goalsAt(before), changed).flatMap(({ metavariables }) => metavariables);
  return {
    text,
    references: references.filter(({ start }) => start >= extentOf(after).start),
    span: wrapped,
    runs,
    settlesGoal: wereUnsettled.length > unsettled.length,
  };
}

/** The declaration with the new text left as it is. */
export async function readWhole(subject: Subject, recurs: boolean): Promise<Instrumented> {
  const { file, changed, after, span, signal } = subject;
  const edits = instrument(subject, recurs);
  const text = applyEdits(changed.slice(0, extentOf(after).end), edits);
  const { references } = await file.resolve(text, { signal });
  return { text, references: references.filter(({ start }) => start >= extentOf(after).start), span: shift(span, edits) };
}
