// After an upgrade the same error comes back in many places. A fix that mended it once is tried first on the others.
import { diffArrays } from 'diff';
import { firstLine } from '../../lean/errors';
import { lex, type Token } from '../../syntax/lexer';
import { spanOf } from '../../syntax/phrases';
import { applyEdits, slice } from '../../text/text';
import type { Fault, Suspect } from './fault';
import { addStep, change, quote, replace, type Fix } from './fix';
import type { Diagnosis, Rule } from './rule';

/** Repeats a fix on another step, if the step has what it changed. */
type Lesson = (diagnosis: Diagnosis) => Fix[];

/** The most that are kept for one error, since the likes of "unsolved goals" have many cures. */
const MOST_LESSONS = 12;

const keyOf = ({ kind, error }: Fault): string => `${kind} ${firstLine(error)}`;
const texts = (tokens: Token[]): string[] => tokens.map(({ text }) => text);

/** Every run of the tokens that reads as the pattern does. */
const occurrences = (tokens: Token[], pattern: string[]): Token[][] =>
  tokens.map((_, at) => tokens.slice(at, at + pattern.length)).filter((run) => texts(run).join(' ') === pattern.join(' '));

/** The fix as a lesson, with a text that tells it from others. There is none if it changes several places or lines. */
function lessonOf(text: string, suspect: Suspect, { edit, script }: Fix): [string, Lesson] | undefined {
  const head = (of: Suspect): string | undefined => (of.tokens[0] ?? of.scope.steps.at(-1)?.tokens[0])?.text;
  if (script && edit.start === edit.end) {
    const beside = head(suspect);
    return [`${beside} ${script}`, (next) => (head(next.suspect) === beside ? [addStep(next.text, next.suspect, script)] : [])];
  }
  const changed = applyEdits(text, [edit]);
  const [old, fresh] = [lex(text), lex(changed)];
  const parts = diffArrays(texts(old), texts(fresh));
  const [lead, trail] = [parts[0], parts.at(-1)].map((part) => (part && !part.added && !part.removed ? part.count : 0)) as [number, number];
  const [removed, added] = [old.slice(lead, old.length - trail), fresh.slice(lead, fresh.length - trail)];
  const written = added.length ? slice(changed, spanOf(added)) : '';
  if (parts.length === 1 || written.includes('\n') || lead === 0) return undefined;
  if (removed.length > 0) {
    const repeat: Lesson = (next) =>
      occurrences(next.suspect.tokens, texts(removed)).map((run) =>
        written ? replace(next.text, spanOf(run), written) : change(spanOf(run), '', `removed ${quote(slice(next.text, spanOf(run)))}`),
      );
    return [`${texts(removed).join(' ')} ${written}`, repeat];
  }
  // An insertion is known by its neighbour: the bracket that closes a list, else the word before it.
  const isItem = old[lead]?.text === ']';
  const anchor = old[isItem ? lead : lead - 1]!.text;
  const inserted = changed.slice(fresh[lead - 1]!.end, added.at(-1)!.end);
  const repeat: Lesson = (next) =>
    occurrences(next.suspect.tokens, [anchor]).map(([token]) => {
      const at = isItem ? token!.start : token!.end;
      return change({ start: at, end: at }, inserted, `added ${quote(written.replace(/^, /, ''))}`);
    });
  return [`${anchor} ${written}`, repeat];
}

/** What one run has learnt. */
export class Lessons {
  /** The `backward.*` options that have cured a declaration. */
  readonly options = new Set<string>();
  private readonly byError = new Map<string, Map<string, Lesson>>();

  /** Call it for a fix that is known to have mended the diagnosis's error. */
  learn({ text, fault, suspect }: Diagnosis, fix: Fix): void {
    const [name, lesson] = (!fix.isLarge && lessonOf(text, suspect, fix)) || [];
    if (name === undefined) return;
    const others = [...(this.byError.get(keyOf(fault)) ?? [])].filter(([each]) => each !== name);
    this.byError.set(keyOf(fault), new Map([[name, lesson!] as const, ...others].slice(0, MOST_LESSONS)));
  }

  readonly rule: Rule = {
    name: 'a fix that worked elsewhere',
    chance: ({ fault }) => (this.byError.has(keyOf(fault)) ? 1.2 : 0),
    propose: (diagnosis) => [...this.byError.get(keyOf(diagnosis.fault))!.values()].flatMap((lesson) => lesson(diagnosis)),
  };
}
