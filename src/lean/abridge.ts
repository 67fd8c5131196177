// A search needs the statements above its goal, not their proofs, and the proofs are most of the time to load.
import { outline, THEOREMS, type Command } from './outline';
import { applyEdits, type Edit } from './text';

/** Lean treats a lemma proved by `rfl` as a definitional one, and `where` and `let rec` declare further names. */
const mattersBelow = (words: string[]): boolean =>
  words.includes('where') || words.includes('rec') || /^(by )?(\( )?(Iff\.|\. )?rfl( \))?$/.test(words.join(' '));

function withoutProof(text: string, { keyword, body, tokens, mutual }: Command): Edit[] {
  if (!body || mutual || !(THEOREMS.has(keyword) || keyword === 'example')) return [];
  const proof = tokens.filter(({ start }) => start >= body.start);
  const filler = text.startsWith(':=', body.start - 2) ? ' sorry' : ':= sorry';
  if (body.end - body.start < filler.length || mattersBelow(proof.map((token) => token.text))) return [];
  return [{ ...body, text: filler.padEnd(body.end - body.start) }];
}

let last = { text: '', abridged: '' };

/** The text up to a command's start, with its theorems' proofs replaced by `sorry`. Every offset stays as it was. */
export function abridge(text: string, upTo: number): string {
  if (last.text.length < upTo || !last.text.startsWith(text.slice(0, upTo))) {
    const edits = outline(text).commands.flatMap((command) => (command.end <= upTo ? withoutProof(text, command) : []));
    last = { text: text.slice(0, upTo), abridged: applyEdits(text.slice(0, upTo), edits) };
  }
  return last.abridged.slice(0, upTo);
}
