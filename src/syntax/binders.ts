// Reads the names that source text binds. It tells where a name is bound; only Lean can tell what it stands for.
import { closing, nesting, type Token } from './lexer';
import type { Command } from './outline';

export interface Binder {
  names: string[];
  /** `(`, `{`, `⦃` or `[`. */
  bracket: string;
  type: Token[];
}

export const QUANTIFIERS = new Set('∀ ∃ fun λ Σ ∑ ∏ ⨆ ⨅ ⋃ ⋂ ∫ let have'.split(' '));
const BRACKETS = new Set(['(', '{', '⦃', '[']);

/** The index of the first token outside brackets that is one of `texts`, or -1. */
export function topLevel(tokens: readonly Token[], ...texts: string[]): number {
  let depth = 0;
  return tokens.findIndex((token) => (depth += nesting(token)) === 0 && texts.includes(token.text));
}

/** The parts between the separators that stand outside brackets. */
export function splitAt(tokens: Token[], ...separators: string[]): Token[][] {
  const at = topLevel(tokens, ...separators);
  return at < 0 ? [tokens] : [tokens.slice(0, at), ...splitAt(tokens.slice(at + 1), ...separators)];
}

/** The bracketed binders at the front, and the index after them. */
export function readBinders(tokens: Token[]): [Binder[], number] {
  const binders: Binder[] = [];
  let at = 0;
  while (BRACKETS.has(tokens[at]?.text ?? '')) {
    const end = closing(tokens, at);
    const bracket = tokens[at]!.text;
    const inside = tokens.slice(at + 1, end);
    const colon = topLevel(inside, ':');
    const named = colon >= 0 ? colon : bracket === '[' ? 0 : inside.length;
    const names = inside.slice(0, named).flatMap(({ kind, text }) => (kind === 'name' ? [text] : []));
    binders.push({ names, bracket, type: inside.slice(colon >= 0 ? colon + 1 : named) });
    at = end + 1;
  }
  return [binders, at];
}

/** The binders before a declaration's colon, instances aside. */
export function parametersOf(command: Command | undefined): Binder[] {
  const tokens = command?.tokens.filter(({ start }) => start > (command.name?.start ?? command.keywordAt)) ?? [];
  const afterLevels = tokens[0]?.text === '.' ? closing(tokens, 1) + 1 : 0;
  return readBinders(tokens.slice(afterLevels))[0].filter(({ bracket }) => bracket !== '[');
}

/** The names that a statement's quantifiers, `fun`s and bracketed binders introduce. */
export function boundInStatement(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ text }, index) => {
    if (!QUANTIFIERS.has(text) && !BRACKETS.has(text)) return [];
    let end = index + 1;
    while (tokens[end]?.kind === 'name' && !tokens[end]!.text.includes('.')) end++;
    return QUANTIFIERS.has(text) || tokens[end]?.text === ':' ? tokens.slice(index + 1, end).map((token) => token.text) : [];
  });
}

const INTRODUCERS = new Set([...QUANTIFIERS, ...'intro intros rintro obtain rename_i ext funext next case with'.split(' ')]);
/** These bind only if their names end so: `| succ n =>` does, and `first | exact h` does not. */
const ENDING = new Map(Object.entries({ '|': '=>', by_cases: ':', generalize: ':', suffices: ':' }));

/** The names that a proof binds and the labels of its cases, in order, each with the word that introduces it. */
export function boundInProof(tokens: readonly Token[]): { name: string; by: string }[] {
  return tokens.flatMap(({ text: by }, index) => {
    if (!INTRODUCERS.has(by) && !ENDING.has(by)) return [];
    const names: string[] = [];
    let at = index + 1;
    for (let depth = 0; at < tokens.length && (depth += nesting(tokens[at]!)) >= 0; at++) {
      const { kind, text, margin } = tokens[at]!;
      // The type in `(x : T)` binds nothing, and more names may follow it.
      if (text === ':' && depth > 0) at += Math.max(0, closing([{ ...tokens[at]!, text: '(' }, ...tokens.slice(at + 1)], 0) - 1);
      else if (margin >= 0 || /^(:|:=|=>|↦|;|<;>|\[|∈)$/.test(text) || (text === ',' && depth === 0 && by !== '|')) break;
      else if (kind === 'name' && !/\.|^(_|rfl)$/.test(text)) names.push(text);
    }
    return ENDING.has(by) && ENDING.get(by) !== tokens[at]?.text ? [] : names.map((name) => ({ name, by }));
  });
}
