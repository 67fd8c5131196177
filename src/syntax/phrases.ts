// Reads the parts of one tactic step: its lemma lists, its locations and its applications.
import { slice, type Edit, type Span } from '../text/text';
import { nesting, partnersOf, type Token } from './lexer';

const words = (list: string): Set<string> => new Set(list.split(' '));

export const REWRITERS = words('rw rwa erw rewrite simp_rw nth_rewrite nth_rw rw_mod_cast grw');
const SIMPLIFIERS = words(
  'simp simp! simpa simp_all dsimp simp_arith norm_num field_simp push_cast grind linarith nlinarith solve_by_elim',
);
export const TACTICS = (
  'exact apply refine intro intros rintro rw rwa simp simpa simp_all dsimp omega decide rfl constructor cases rcases obtain induction have show unfold subst assumption ' +
  'contradiction trivial exfalso left right split ext funext congr calc conv specialize exists use grind by_cases by_contra symm change generalize suffices all_goals ' +
  'infer_instance norm_num norm_cast push_cast linarith nlinarith positivity ring ring_nf field_simp aesop tauto gcongr simp_rw exact_mod_cast'
).split(' ');
const KEYWORDS = words(
  'by at with using from fun λ have show let in if then else match calc only generalizing exact refine apply intro intros rintro obtain rcases cases induction ' +
    'specialize replace suffices exists use unfold subst ext funext case next exact_mod_cast try all_goals any_goals repeat first conv by_cases change injection ' +
    'fun_induction fun_cases rename_i generalize clear revert termination_by decreasing_by',
);

export const isKeyword = (word: string): boolean => KEYWORDS.has(word) || TACTICS.includes(word);

export const isTerm = ({ kind, text }: Token): boolean =>
  kind === 'name' && !KEYWORDS.has(text) && !REWRITERS.has(text) && !SIMPLIFIERS.has(text);

export const spanOf = (parts: readonly Span[]): Span => ({ start: parts[0]!.start, end: parts.at(-1)!.end });

/** The runs of tokens between the commas that stand outside every bracket. */
export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (token.text === ',' && depth === 0) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts.filter((part) => part.length);
}

/** A use of `rw`, `simp` or their like. */
export interface RewriterCall {
  head: Token;
  only?: Token;
  /** With its square brackets. Where there are none, the empty span where they would go. */
  list: Span;
  items: Token[][];
  /** `at` and what follows it. */
  location: Token[];
}

export function callsIn(tokens: readonly Token[]): RewriterCall[] {
  const partners = partnersOf(tokens);
  return tokens.flatMap((head, index) => {
    if (!REWRITERS.has(head.text) && !SIMPLIFIERS.has(head.text)) return [];
    let next = index + 1;
    const here = (): string =>
      tokens[next] && (tokens[next]!.margin < 0 || /^(\[|only|at)$/.test(tokens[next]!.text)) ? tokens[next]!.text : '';
    while (/^([-+(]|\d+)$/.test(here())) next = here() === '(' ? (partners.get(next) ?? next) + 1 : next + (/\d/.test(here()) ? 1 : 2);
    const only = here() === 'only' ? tokens[next++] : undefined;
    const close = here() === '[' ? partners.get(next) : undefined;
    const { end } = tokens[Math.min(next, tokens.length) - 1]!;
    const list = close === undefined ? { start: end, end } : spanOf([tokens[next]!, tokens[close]!]);
    const items = close === undefined ? [] : splitAtCommas(tokens.slice(next + 1, close));
    next = close === undefined ? next : close + 1;
    const location = here() === 'at' ? [tokens[next++]!] : [];
    while (location.length && here() && (isTerm(tokens[next]!) || /^[*⊢]$/.test(here()))) location.push(tokens[next++]!);
    return [{ head, only, list, items, location }];
  });
}

export const itemTexts = (text: string, items: Token[][]): string[] => items.map((item) => slice(text, spanOf(item)));

/** Replaces a call's list. With no items it goes, except after `rw`, which does not parse without one. */
export function withItems(text: string, { head, list }: RewriterCall, items: string[]): Edit {
  const written = items.length || REWRITERS.has(head.text) ? ` [${items.join(', ')}]` : '';
  return { start: text.slice(0, list.start).trimEnd().length, end: list.end, text: written };
}

/** Lean may put off a part of such a script, and then logs that part's error without failing. A `quiet` check misses it. */
export const buildsTerm = (script: string): boolean =>
  /[(⟨▸]|\b(exact|refine|using|fun|match|solve_by_elim)\b|(\[|,|apply) *(← )?[^\s,\]]+ [^\s<]/.test(script);

/** Every run of juxtaposed terms, such as `f x (g y).1`, and then those inside brackets. */
export function applicationsIn(tokens: readonly Token[]): Span[][] {
  const partners = partnersOf(tokens);
  const runs: Span[][] = [[]];
  const inner: Span[][] = [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index]!;
    const close = partners.get(index) ?? index;
    if (close > index) inner.push(...applicationsIn(tokens.slice(index + 1, close)));
    const run = runs.at(-1)!;
    const attached = run.at(-1)?.end === token.start;
    const isPrefix = /^[.@?]$/.test(token.text) && tokens[index + 1]?.start === token.end;
    const isAtom =
      isTerm(token) || token.kind === 'number' || isPrefix || token.text === '..' || (close > index && (token.text !== '[' || attached));
    if (!isAtom) runs.push([]);
    else if (attached) run.at(-1)!.end = tokens[close]!.end;
    else run.push({ start: token.start, end: tokens[close]!.end });
    index = close;
  }
  return [...runs.filter((run) => run.length), ...inner];
}
