// Generated Lean code stands in the user's namespace, where `List`, `or` or `value` may be theirs. So it names nothing that they could have taken.
import { printTerm } from '../../../terms/print';
import { mapChildren, type Term } from '../../../terms/term';

const GLOBAL = /(?<![\w.])(?!Sort\b|Type\b|Prop\b)(?:[A-Z]\w*|cond|lcProof|unsafeCast|mkRat)\b/g;
const LOCAL = /(?<![\w.])(cell|place|out|value|inner|given|entry)\b/g;

/** Lean code in which the library's names are full ones and the variables are our own. What is put into it stays as it is. */
export const hygienic = (parts: TemplateStringsArray, ...values: (string | number | bigint)[]): string =>
  String.raw({ raw: parts.map((part) => part.replace(GLOBAL, '_root_.$&').replace(LOCAL, 'ratchet_$1')) }, ...values);

const rooted = (term: Term): Term =>
  term.kind === 'constant' && term.name !== 'nat_lit' ? { ...term, name: `_root_.${term.name}` } : mapChildren(term, rooted);

export const codeOf = (term: Term): string => printTerm(rooted(term));
