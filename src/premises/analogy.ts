// Learns how one theorem differs from another, by aligning their names and statements word by word.
import type { Binder } from '../syntax/binders';
import type { Token } from '../syntax/lexer';
import { mayBeAutoBound, type Statement } from './statement';
import { capitalise, lastPart, NOTATION, parentOf, syllablesOf, uncapitalise, wordsOf } from './words';

/** A replacement of one run of syllables by another, such as `min` by `max`. */
export interface Rule {
  from: string;
  to: string;
  /** Whether the alignment showed it, or it is only the reverse of a rule that was seen. */
  isSeen: boolean;
}

export interface Analogy {
  rules: Rule[];
  /** Replacements of whole tokens: numbers and operators. */
  symbols: Map<string, string>;
  variables: Map<string, string>;
}

export interface Side {
  name: string;
  statement: Statement;
}

interface Atom {
  text: string;
  kind: 'variable' | 'word' | 'number' | 'symbol';
}

const IGNORED = /^[(){}⦃⦄,.:]$/;
/** Set by hand: the time to align two statements grows with the product of their lengths. */
const MAX_ATOMS = 120;

function atomsOf(tokens: Token[], bound: ReadonlySet<string>): Atom[] {
  const atoms = tokens.flatMap(({ kind, text, start }, index): Atom[] => {
    if (kind !== 'name') return IGNORED.test(text) ? [] : [{ text, kind: kind === 'number' ? 'number' : 'symbol' }];
    const isField = tokens[index - 1]?.end === start && tokens[index - 1]!.text.endsWith('.');
    return text
      .split('.')
      .map((part, at) => ({ text: part, kind: at === 0 && !isField && (bound.has(part) || mayBeAutoBound(part)) ? 'variable' : 'word' }));
  });
  return atoms.slice(0, MAX_ATOMS);
}

const wordAtoms = (name: string): Atom[] => wordsOf(name).map((text) => ({ text, kind: 'word' }));

/**
 * Set by hand, not fitted, to give an order: the same text, then alike words, numbers or variables, then the rest. A variable never pairs
 * with a constant.
 */
function affinity(a: Atom, b: Atom): number {
  if (a.text === b.text) return a.kind === 'variable' ? 1.5 : 2;
  if (a.kind !== b.kind) return a.kind === 'variable' || b.kind === 'variable' ? -1 : 0.05;
  if (a.kind !== 'word') return a.kind === 'symbol' ? 0.3 : 1;
  const isAlike = a.text.slice(0, 3) === b.text.slice(0, 3) || a.text.slice(-3) === b.text.slice(-3);
  return (isAlike ? 1 : 0.3) + (a.text < 'a' === b.text < 'a' ? 0.2 : -0.2);
}

/** The order-keeping pairing with the greatest affinity (Needleman and Wunsch). */
function align(from: Atom[], to: Atom[]): [Atom, Atom][] {
  const width = to.length + 1;
  const best = new Float64Array((from.length + 1) * width);
  for (let i = from.length - 1; i >= 0; i--) {
    for (let j = to.length - 1; j >= 0; j--) {
      best[i * width + j] = Math.max(
        best[(i + 1) * width + j + 1]! + affinity(from[i]!, to[j]!),
        best[(i + 1) * width + j]!,
        best[i * width + j + 1]!,
      );
    }
  }
  const pairs: [Atom, Atom][] = [];
  for (let i = 0, j = 0; i < from.length && j < to.length;) {
    const here = best[i * width + j];
    if (here === best[(i + 1) * width + j + 1]! + affinity(from[i]!, to[j]!)) pairs.push([from[i++]!, to[j++]!]);
    else if (here === best[(i + 1) * width + j]) i++;
    else j++;
  }
  return pairs;
}

/** What is left of two lists without their common start and end. Where one would be empty, both keep an item of context. */
function differing(a: string[], b: string[]): [string[], string[]] {
  let [start, tail] = [0, 0];
  const shorter = Math.min(a.length, b.length);
  while (start < shorter && a[start] === b[start]) start++;
  while (start + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  if (start + tail === shorter) [start, tail] = start > 0 ? [start - 1, tail] : [start, Math.max(tail - 1, 0)];
  return [a.slice(start, a.length - tail), b.slice(start, b.length - tail)];
}

/** For each item, the counterpart that it was paired with most; ties go to the first. */
function mostPaired(pairs: [string, string][]): Map<string, string> {
  const counts = new Map<string, number>();
  const best = new Map<string, string>();
  for (const [from, to] of pairs) counts.set(`${from} ${to}`, (counts.get(`${from} ${to}`) ?? 0) + 1);
  for (const [from, to] of pairs) if (counts.get(`${from} ${to}`)! > (counts.get(`${from} ${best.get(from)}`) ?? 0)) best.set(from, to);
  return best;
}

function rulesFrom(source: string, target: string, pairs: [string, string][]): Rule[] {
  const changed = pairs.filter(([from, to]) => from !== to);
  const parts = changed.flatMap(([from, to]) => {
    const [a, b] = differing(syllablesOf(from), syllablesOf(to));
    // `UInt8.ofInt16` against `UInt32.ofInt64` differs twice within one word.
    const piecewise = a.length === b.length ? a.map((syllable, index): [string, string] => [syllable, b[index]!]) : [];
    return [[a.join(''), b.join('')] as [string, string], ...piecewise];
  });
  const phrase = differing(lastPart(source).split('_'), lastPart(target).split('_')).map((words) => words.join('_'));
  const seen = [
    [lastPart(source), lastPart(target)],
    phrase,
    ...mostPaired(changed),
    ...mostPaired(parts.filter(([from, to]) => from !== to)),
  ];
  const rules = new Map<string, Rule>();
  const add = (from = '', to = '', isSeen: boolean): unknown =>
    from && to && from !== to && !rules.has(`${from} ${to}`) && rules.set(`${from} ${to}`, { from, to, isSeen });
  for (const [from, to] of seen) add(from, to, true);
  for (const [from, to] of seen) add(to, from, false);
  return [...rules.values()];
}

/**
 * Pairs each of the source's hypotheses with the unclaimed one of the target that is most like it. The scores are set by hand: the type
 * leads, and the same name is just enough by itself.
 */
function pairBinders(source: Side, target: Side, binders: Binder[], variables: Map<string, string>): void {
  const named = (list: Binder[], { statement }: Side): { name: string; atoms: Atom[] }[] =>
    list.flatMap(({ names, type }) => names.map((name) => ({ name, atoms: atomsOf(type, statement.bound) })));
  const claimed = new Set(variables.values());
  const theirs = named(source.statement.binders, source).filter(({ name }) => !variables.has(name));
  const ours = named(binders, target).filter(({ name }) => !claimed.has(name) && name !== '_');
  const scored = theirs.flatMap((from) =>
    ours.map((to) => {
      const mapped = from.atoms.map((atom) => ({ ...atom, text: variables.get(atom.text) ?? atom.text }));
      const shared =
        align(mapped, to.atoms).reduce((sum, [a, b]) => sum + affinity(a, b), 0) / Math.max(from.atoms.length + to.atoms.length, 1);
      return { from: from.name, to: to.name, score: shared + (from.name === to.name ? 0.3 : from.name[0] === to.name[0] ? 0.2 : 0) };
    }),
  );
  for (const { from, to, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score < 0.3 || variables.has(from) || claimed.has(to)) continue;
    variables.set(from, to);
    claimed.add(to);
  }
}

/** Where a width changes, so do the numbers that follow from it. */
function withPowers(symbols: Map<string, string>, rules: Rule[]): Map<string, string> {
  const widths = rules.filter(({ from, to, isSeen }) => isSeen && [from, to].every((width) => /^(8|16|32|64|128)$/.test(width)));
  const derived = [
    (n: bigint) => n,
    (n: bigint) => n - 1n,
    (n: bigint) => 2n ** n,
    (n: bigint) => 2n ** n - 1n,
    (n: bigint) => 2n ** (n - 1n),
  ];
  return new Map([
    ...widths.flatMap(({ from, to }) => derived.map((of): [string, string] => [`${of(BigInt(from))}`, `${of(BigInt(to))}`])),
    ...symbols,
  ]);
}

/** `binders` are the target's, as its goal has them. */
export function analogyOf(source: Side, target: Side, binders: Binder[]): Analogy {
  const aligned = (part: (statement: Statement) => Token[]): [Atom, Atom][] =>
    align(atomsOf(part(source.statement), source.statement.bound), atomsOf(part(target.statement), target.statement.bound));
  const concluded = aligned(({ type }) => type);
  const pairs = [
    ...align(wordAtoms(lastPart(source.name)), wordAtoms(lastPart(target.name))),
    ...align(wordAtoms(parentOf(source.name)), wordAtoms(parentOf(target.name))),
    ...concluded,
    ...aligned((statement) => statement.binders.flatMap(({ type }) => type)),
  ];
  const texts = (list: [Atom, Atom][], ...kinds: Atom['kind'][]): [string, string][] =>
    list.flatMap(([a, b]): [string, string][] => (kinds.includes(a.kind) && kinds.includes(b.kind) ? [[a.text, b.text]] : []));
  const spelled = texts(pairs, 'word', 'symbol', 'number').map(
    (pair) => pair.map((text) => NOTATION.get(text) ?? text) as [string, string],
  );
  const rules = rulesFrom(
    source.name,
    target.name,
    spelled.filter((pair) => pair.every((text) => /^\w/.test(text))),
  );
  const variables = mostPaired(texts(concluded, 'variable'));
  pairBinders(source, target, binders, variables);
  for (const [from, to] of mostPaired(texts(pairs, 'variable'))) if (!variables.has(from)) variables.set(from, to);
  const operators = texts(pairs, 'symbol').filter((pair) => pair.every((text) => NOTATION.has(text)));
  return { rules, variables, symbols: withPowers(mostPaired([...texts(pairs, 'number'), ...operators]), rules) };
}

const isBoundary = (name: string, at: number): boolean =>
  !/^(?:[A-Za-z][a-z]|[A-Z][A-Z]|\d\d)$/.test(name.slice(Math.max(at - 1, 0), at + 1));

/** What the rule puts at this place of a name, if it applies there. Its first letter follows the name's. */
function replacementAt(name: string, at: number, { from, to }: Rule): string | undefined {
  if (
    name[at]!.toLowerCase() !== from[0]!.toLowerCase() ||
    !name.startsWith(from.slice(1), at + 1) ||
    !isBoundary(name, at) ||
    !isBoundary(name, at + from.length)
  )
    return undefined;
  return name[at] === from[0] ? to : name[at]! < 'a' ? capitalise(to) : uncapitalise(to);
}

export function applies(rule: Rule, name: string): boolean {
  if (!name.includes(rule.from.slice(1))) return false;
  for (let at = 0; at < name.length; at++) if (replacementAt(name, at, rule)) return true;
  return false;
}

/** Applies the rules all at once, so that two of them can swap words. At each place the first that fits is taken. */
export function rewrite(name: string, rules: Rule[]): string {
  let result = '';
  for (let at = 0; at < name.length;) {
    const rule = rules.find((each) => replacementAt(name, at, each));
    result += rule ? replacementAt(name, at, rule) : name[at];
    at += rule?.from.length ?? 1;
  }
  return result;
}

/** Set by hand: each further rule doubles the names to look up. */
const MAX_RULES = 5;

/** The name under each choice among the rules that apply to it, itself included. */
export function rewrites(name: string, rules: Rule[]): Set<string> {
  const usable = rules.filter((rule) => applies(rule, name)).slice(0, MAX_RULES);
  return new Set(
    Array.from({ length: 2 ** usable.length }, (_, choice) =>
      rewrite(
        name,
        usable.filter((_, index) => choice & (1 << index)),
      ),
    ),
  );
}
