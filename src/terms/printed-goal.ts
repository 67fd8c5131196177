// Takes a goal as Lean prints it apart, in whatever style its terms are printed. It says nothing of what a hypothesis is.
import { NAME, namesIn } from '../syntax/lexer';

export interface PrintedGoal {
  /** What follows `case`. */
  tag?: string;
  /** Lean prints neighbours of one type together. The type of a `let` is followed by `:=` and its value. */
  groups: { names: string[]; type: string }[];
  /** Empty if the text is no goal. */
  target: string;
}

/** The source of a pattern for what Lean appends to a name that cannot be written, as in `x✝¹`. */
export const HIDDEN_MARK = '✝[⁰¹²³⁴-⁹]*';
export const HIDDEN_NAMES = new RegExp(`${NAME}${HIDDEN_MARK}`, 'gu');

export const isHidden = (name: string): boolean => name.includes('✝');
export const stemOf = (name: string): string => name.replace(/✝.*/, '');

export function readPrintedGoal(printed: string): PrintedGoal {
  const goal: PrintedGoal = { groups: [], target: '' };
  for (const entry of printed.split(/\n(?=\S)/)) {
    const [, names, type] = /^((?:«[^»]*»|[^:«])+?)\s:\s([^]*)$/.exec(entry) ?? [];
    if (entry.startsWith('⊢')) return { ...goal, target: entry.slice(1).trim() };
    if (names) goal.groups.push({ names: names.match(/(?:«[^»]*»|\S)+/g) ?? [], type: type! });
    else if (entry.startsWith('case ')) goal.tag = entry.slice('case '.length);
  }
  return goal;
}

/** The names of the hypotheses, in order and as printed. */
export const namesOf = ({ groups }: PrintedGoal): string[] => groups.flatMap(({ names }) => names);

/** Puts `rename_i` before a script that uses any of `given`: the names chosen for a goal's hidden hypotheses, in order. */
export function withRenaming(given: readonly string[], script: string): string {
  const used = new Set(given.length ? namesIn(script).map((name) => name.split('.')[0]) : []);
  const names = given.map((name) => (used.has(name) ? name : '_'));
  const first = names.findIndex((name) => name !== '_');
  return first < 0 ? script : `rename_i ${names.slice(first).join(' ')}\n${script}`;
}
