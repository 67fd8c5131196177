// What a counterexample says of a place in a text, and whether it still does after the user has typed.
import type { Counterexample } from '../provers/events';
import { commandAt, extentAt, outline, THEOREMS } from '../syntax/outline';
import type { Target } from '../syntax/target';
import { columnAt, lineEnd, Lines, type Edit, type Span } from '../text/text';

export interface Refuted {
  /** What is false: the statement, or the step that leads to the false goal. */
  marked: Span;
  /** The part of the declaration that the counterexample depends on. */
  basis: Span;
}

export function refutedIn(text: string, { site, declaration }: Target, { scope, wrongStep }: Counterexample): Refuted {
  const { keywordAt, name, body, tokens } = commandAt(text, declaration.start)!;
  if (scope === 'statement') {
    const end = body?.start ?? site.start;
    const words = tokens.filter((token) => token.start > (name?.start ?? keywordAt) && token.end <= end);
    const last = words.at(words.at(-1)?.text === ':=' ? -2 : -1);
    return { marked: { start: words[0]?.start ?? keywordAt, end: last?.end ?? end }, basis: { start: keywordAt, end } };
  }
  const basis = { start: keywordAt, end: site.end };
  if (!wrongStep) return { marked: site, basis };
  const line = new Lines(text).offsetAt({ line: wrongStep.line - 1, character: 0 });
  const source = text.slice(line, lineEnd(text, line));
  const step = wrongStep.text.split('\n')[0]!;
  const start = line + source.indexOf(step);
  return { marked: start < line ? site : { start, end: start + step.length }, basis };
}

/** The code above an offset that gives a statement there its meaning. Theorems and comments do not. */
export const definitionsAbove = (text: string, offset: number): string =>
  outline(text)
    .commands.filter(({ keyword, end }) => end <= offset && !THEOREMS.has(keyword) && keyword !== 'example' && !keyword.startsWith('#'))
    .flatMap(({ tokens }) => tokens.map((token) => token.text))
    .join(' ');

/** Puts the disproof above the declaration, its docstring and any `mutual` block around it. */
export function disproofEdit(text: string, offset: number, { disproof }: Counterexample): Edit {
  const { start } = extentAt(text, offset);
  const margin = ' '.repeat(columnAt(text, start));
  return { start, end: start, text: `${disproof.trimEnd().replaceAll('\n', `\n${margin}`)}\n\n${margin}` };
}
