// What a prompt can tell a model about a goal, and how much of it fits.
import { lastPart } from '../../premises/words';
import { namesIn } from '../../syntax/lexer';
import { DECLARATIONS, outline, type Command } from '../../syntax/outline';
import { lineStart, slice } from '../../text/text';
import { estimate, fitting } from '../tokens';
import type { Environment } from './asking';

export interface Lemma {
  /** In full. */
  name: string;
  /** As it is written here, with its binders and type. */
  signature: string;
  /** Binders and type, as in its source. */
  statement: string;
}

export interface Brief {
  /** The file's text, of which only what precedes `at` is shown. */
  text: string;
  /** Where the declaration starts. */
  at: number;
  name?: string;
  /** The declaration from its keyword to where its proof starts, without `:=`. */
  statement: string;
  /** The declaration on both sides of the hole, when the hole is only a part of its proof. */
  part?: { before: string; after: string; mode: 'tactic' | 'term' };
  goals: string[];
  /** Whether the goals are shown even where the statement tells them. */
  showGoals: boolean;
  hint?: string;
  /** Best first, as are the next two. */
  lemmas: Lemma[];
  /** Whole definitions from other files. */
  definitions: string[];
  /** Whole theorems with their proofs. */
  similar: string[];
  environment?: Environment;
  /** As Lean gives them: the signatures of `let rec` and `where` functions, and the inductions that follow a recursion. */
  signatures?: string[];
  /** How far automation came, and the goals at its `sorry`s. */
  stuck?: { script: string; goals: string[] };
}

/** About 40,000 characters. Liu et al. find that longer contexts mostly go unsolved. */
const MOST_CONTEXT = 13_000;
const GAP = '-- …';

export const fence = (code: string, language = 'lean4'): string => `\`\`\`${language}\n${code}\n\`\`\``;

/** Text as a Lean comment, whatever comment marks it holds. */
export const comment = (text: string, opening = '/-'): string =>
  `${opening} ${text.replace(/\/-|-\//g, (mark) => `${mark[0]} ${mark[1]}`)} -/`;

/** The `namespace`, `open`, `variable` and the like that still hold after the last of the commands. */
function inForce(commands: Command[]): Command[] {
  const scopes: Command[][] = [[]];
  for (const command of commands) {
    if (/^(namespace|section|mutual)$/.test(command.keyword)) scopes.push([command]);
    else if (command.keyword === 'end' && scopes.length > 1) scopes.pop();
    else if (/^(open|variable|universe|include|omit|notation|infix[lr]?|prefix|postfix)$/.test(command.keyword))
      scopes.at(-1)!.push(command);
  }
  return scopes.flat();
}

/** The file above the declaration. Where it is too long: its imports and scopes, the declarations that the goal names, then the nearest. */
export function fileContext({ text, at, statement, goals }: Pick<Brief, 'text' | 'at' | 'statement' | 'goals'>, room: number): string {
  const limit = Math.min(room, MOST_CONTEXT);
  const whole = text.slice(0, at).trim();
  if (whole.length < limit * 8 && estimate(whole) <= limit) return whole;
  const { imports, commands } = outline(text);
  const above = commands.filter(({ end }) => end <= at);
  const named = new Set(namesIn([statement, ...goals].join('\n')).flatMap((name) => name.split('.')));
  const mentioned = above.filter(({ name, keyword }) => name && DECLARATIONS.has(keyword) && named.has(lastPart(name.text))).reverse();
  const source = (command: Command): string =>
    slice(text, { start: command.tokens[0]!.margin > 0 ? lineStart(text, command.start) : command.start, end: command.end });
  const header = fitting(
    imports.map(({ module }) => `import ${module}`),
    limit / 5,
  ).join('\n');
  let left = limit - estimate(header) - estimate(GAP) - 1;
  const kept = new Set<Command>();
  const keep = (command: Command): boolean => {
    const cost = kept.has(command) ? 0 : estimate(source(command)) + estimate(GAP) + 2;
    if (cost > left) return false;
    left -= cost;
    kept.add(command);
    return true;
  };
  [...inForce(above), ...mentioned].forEach(keep);
  // One long proof should not hide all that is above it.
  for (let index = above.length - 1, misses = 0; index >= 0 && misses < 4; index--) if (!keep(above[index]!)) misses++;
  const pieces = above.flatMap((command, index) =>
    kept.has(command) ? source(command) : index === 0 || kept.has(above[index - 1]!) ? GAP : [],
  );
  return left < 0 ? '' : [header, ...pieces].filter(Boolean).join('\n\n');
}

/** The declaration up to where the hole's tactics start. */
export const opening = ({ statement, part }: Brief): string =>
  part ? part.before.trimEnd() + (part.mode === 'term' ? ' by' : '') : `${statement} := by`;

export interface Background {
  context: string;
  lemmas: string[];
  definitions: string[];
  similar: string[];
}

/** Shares the room: premises take up to two fifths, and the file the rest. */
export function background(brief: Brief, room: number): Background {
  const lemmas = fitting(
    brief.lemmas.map(({ signature }) => signature),
    room * 0.2,
  );
  const definitions = fitting(brief.definitions, room * 0.1);
  const similar = fitting(brief.similar, room * 0.1);
  const context = fileContext(brief, room - estimate([...lemmas, ...definitions, ...similar].join('\n\n')));
  return {
    context,
    lemmas,
    definitions,
    similar: similar.filter((theorem) => !context.includes(theorem.slice(theorem.indexOf('\n') + 1))),
  };
}
