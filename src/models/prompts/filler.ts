// Tells the premises that would only take up room in a prompt.
import type { Premise } from '../../premises/library';
import { lex, namesIn } from '../../syntax/lexer';
import type { Brief } from './brief';

/** Lean repeats most of its lemmas about numbers for each of these. */
const SIZED = /^(U?Int(8|16|32|64)|[UI]Size|BitVec|Float(32)?)$/;
const NUMBERS = /^(Nat|Int)$/;
/** All that a fact of linear arithmetic is written with, variables aside. */
const LINEAR = /^([-+<>≤≥=≠↔→∧∨¬(){}:,↑∀]|\d+|Nat|Int|max|min|succ|[a-z][₁-₉']?)$/u;

/** What the file itself declares or cites is no filler, but for the most basic definitions. */
export function fillerFor({
  text,
  at,
  statement,
  goals,
}: Brief): (premise: Pick<Premise, 'name' | 'statement'> & Partial<Premise>) => boolean {
  const mentioned = new Set(namesIn([text.slice(0, at), statement, ...goals].join('\n')).flatMap((name) => name.split('.')));
  return ({ name, statement: said, kind = 'theorem', module = '' }) => {
    const parts = name.split('.');
    if (parts.some((part) => SIZED.test(part) && !mentioned.has(part))) return true;
    if (mentioned.has(parts.at(-1)!) && !module.startsWith('Init.')) return false;
    if (kind !== 'theorem') return /^Init\.(Prelude|Core)$/.test(module) || (module.startsWith('Init.') && NUMBERS.test(parts[0]!));
    // `omega` knows these.
    return NUMBERS.test(parts[0]!) && lex(said).every((token) => LINEAR.test(token.text));
  };
}
