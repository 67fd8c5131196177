// The text above a goal, made quick to load and quick to edit below. Only searches see it.
import { DECLARATIONS, outline, THEOREMS, type Command } from './outline';
import { applyEdits, columnAt, unplace, type Edit } from './text';

/** Lean treats a lemma proved by `rfl` as a definitional one, and `where` and `let rec` declare further names. */
const mattersBelow = (words: string[]): boolean =>
  words.includes('where') || words.includes('rec') || /^(by )?(\( )?(Iff\.|\. )?rfl( \))?$/.test(words.join(' '));

/** A search needs the statements above its goal, not their proofs, and the proofs are most of the time to load. */
function withoutProof(text: string, { keyword, body, tokens, mutual }: Command): Edit[] {
  if (!body || mutual || !(THEOREMS.has(keyword) || keyword === 'example')) return [];
  if (mattersBelow(tokens.filter(({ start }) => start >= body.start).map((token) => token.text))) return [];
  return [{ ...body, text: text.startsWith(':=', body.start - 2) ? ' sorry' : ':= sorry' }];
}

/**
 * After each edit Lean indexes the references in every command above, which in a long file takes seconds. Of a list of commands
 * (a node of kind `null`) it indexes only the first. So each declaration is made the second of a list whose first does nothing.
 */
const VEIL = '#ratchet';
const VEIL_SYNTAX = `syntax ratchetVeil := "${VEIL}"
syntax (name := null) ratchetVeil command : command
macro_rules | \`(ratchetVeil| ${VEIL}) => pure Lean.mkNullNode
`;
/** With fewer declarations, the syntax costs more than it saves. */
const WORTH_VEILING = 10;

function veils(text: string, commands: Command[]): Edit[] {
  const declarations = commands.filter(({ keyword, mutual }) => DECLARATIONS.has(keyword) && !mutual);
  // The syntax declares the name `null`, which a file may mean something else by.
  if (declarations.length < WORTH_VEILING || /\bnull\b/.test(text)) return [];
  const before = ({ start }: Command, lines: string): Edit => ({ start, end: start, text: lines + ' '.repeat(columnAt(text, start)) });
  // In a `module` the kind of a private syntax would have another name.
  const syntax = outline(text).isModule ? `public section\n${VEIL_SYNTAX}end\n` : VEIL_SYNTAX;
  return [before(commands[0]!, syntax), ...declarations.map((command) => before(command, `${VEIL}\n`))];
}

/** What may be done to the text. Each is the next to try where the one before breaks something. */
export const CUTS = ['veiled', 'proofs', 'none'] as const;
export type Cut = (typeof CUTS)[number];

export interface Abridged {
  text: string;
  /** Where an offset in it, or in what is put after it, lies in the true text. */
  back(offset: number): number;
}

let last: { above: string; cut: Cut; abridged: Abridged } | undefined;

/** The text up to a command's start. */
export function abridge(text: string, upTo: number, cut: Cut): Abridged {
  const above = text.slice(0, upTo);
  if (last?.cut !== cut || last.above !== above) {
    const commands = cut === 'none' ? [] : outline(text).commands.filter(({ end }) => end <= upTo);
    const edits = [...(cut === 'veiled' ? veils(text, commands) : []), ...commands.flatMap((command) => withoutProof(text, command))].sort(
      (a, b) => a.start - b.start,
    );
    last = { above, cut, abridged: { text: applyEdits(above, edits), back: unplace(edits) } };
  }
  return last.abridged;
}
