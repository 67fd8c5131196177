// Finds the names that someone may have meant by one that does not exist.
import { distance } from 'fastest-levenshtein';
import { NAME } from '../syntax/lexer';
import type { Catalogue } from './catalogue';
import { featuresOf } from './features';
import { overlapsOf, ratio, type Focus } from './focus';
import { Scope } from './scope';
import { FLAGS } from './shard';
import { bestFirst, type Scored } from './similar';
import { lastPart, parentOf, syllablesOf, wordsOf } from './words';

/** Set by hand, to bound the edit distances that are computed. */
const CANDIDATES = 200;
/** Any small number would do: it only ends a cycle of deprecations. */
const MAX_RENAMINGS = 5;
const REPLACEMENT = new RegExp(`\\bdeprecated (${NAME})`, 'u');
/** Words that Lean 3, or an earlier Lean 4, spelled otherwise. */
const FORMER: Record<string, string> = {
  nth: 'getElem',
  get: 'getElem',
  coe: 'cast',
  bind: 'flatMap',
  join: 'flatten',
  repeat: 'replicate',
  ff: 'false',
  tt: 'true',
  supr: 'iSup',
  infi: 'iInf',
};

/** What a deprecated declaration points to, through any further deprecations. */
function replacementOf(catalogue: Catalogue, id: number): number | undefined {
  let current: number | undefined = id;
  for (let count = 0; current !== undefined && catalogue.is(current, 'deprecated'); count++) {
    const detail = catalogue.deprecation(current);
    const written: string | undefined = REPLACEMENT.exec(detail.attributes)?.[1] ?? catalogue.detail(current).target;
    current =
      written && count < MAX_RENAMINGS ? new Scope(catalogue, detail).resolve(written).ids.find((each) => each !== current) : undefined;
  }
  return current;
}

/** Case and underscores aside, so that Lean 3's `nat.to_digits` meets `Nat.toDigits`. */
const flattened = (name: string): string => name.replaceAll('_', '').toLowerCase();

const syllables = (name: string): string[] =>
  wordsOf(name)
    .flatMap(syllablesOf)
    .map((syllable) => syllable.toLowerCase());

/** From 0 to 1: how well each item of either list is matched in the other, a misspelt one counting for less. */
function sharing(a: string[], b: string[]): number {
  const unused = [...b];
  let shared = 0;
  for (const item of a) {
    const exact = unused.indexOf(item);
    const at =
      exact >= 0
        ? exact
        : unused.findIndex((other) => item.length > 2 && !a.includes(other) && distance(item, other) <= (item.length > 4 ? 2 : 1));
    if (at >= 0) shared += unused.splice(at, 1)[0] === item ? 1 : 0.6;
  }
  return ratio(2 * shared, a.length + b.length);
}

/** Every string one slip away. */
function slips(word: string): string[] {
  const letters = [...'abcdefghijklmnopqrstuvwxyz_', ''];
  return [...word, ''].flatMap((_, at) => {
    const [before, after] = [word.slice(0, at), word.slice(at)];
    return [
      before + after.charAt(1) + after.charAt(0) + after.slice(2),
      ...letters.flatMap((letter) => [before + letter + after, before + letter + after.slice(1)]),
    ];
  });
}

/**
 * `focus` is the declaration in which the name stands; it breaks ties. The scores here and in `sharing` are set by hand, as sources hold
 * no wrong names to fit them on: a deprecation outweighs spelling, spelling the namespace, and that the goal.
 */
export function nearestTo(focus: Focus, wrong: string): Scored[] {
  const { catalogue, scope } = focus;
  const last = lastPart(wrong);
  const spellings = [...new Set([last, last.replace(/[A-Za-z]+/g, (word) => (Object.hasOwn(FORMER, word) ? FORMER[word]! : word))])];
  const query = new Map<number, number>();
  for (const spelling of spellings) {
    const { words, name } = featuresOf({
      name: `${parentOf(wrong) || parentOf(focus.name)}.${spelling}`,
      statement: '',
      variables: '',
      proof: '',
    });
    for (const feature of [...words, ...name]) query.set(feature, catalogue.rarity(feature));
  }
  const exact = scope.meaning(wrong);
  const found = catalogue.search(query, CANDIDATES, (flags) => !(flags & FLAGS.unproved));
  const candidates = new Set([
    ...exact,
    ...found,
    ...[...spellings, ...slips(last.slice(0, 80))].flatMap((each) => catalogue.namesakes(each)),
    ...catalogue.latest(200),
  ]);
  const qualifier = flattened(parentOf(wrong));
  const best = new Map<number, number>();
  for (const candidate of candidates) {
    const id = replacementOf(catalogue, candidate);
    if (id === undefined || exact.includes(id)) continue;
    const [other, namespace] = [lastPart(catalogue.name(candidate)), flattened(parentOf(catalogue.name(candidate)))];
    const likeness = spellings.map((spelling) => {
      const letters = 1 - distance(flattened(spelling), flattened(other)) / Math.max(spelling.length, other.length);
      const words = sharing(syllables(spelling), syllables(other));
      return 0.7 * Math.max(letters, words) + 0.3 * Math.min(letters, words) - (spelling === last ? 0 : 0.05);
    });
    const isPlaced = qualifier ? `.${namespace}`.endsWith(`.${qualifier}`) : scope.isNear(candidate);
    const { left, right } = overlapsOf(focus, id);
    const relevance = ratio(left.anywhere + right.anywhere, left.all + right.all) + Math.log1p(catalogue.citations(id).all) / 8;
    const score =
      Math.max(...likeness) +
      (isPlaced ? 0.2 : scope.isNear(candidate) ? 0.08 : 0) +
      0.08 * relevance +
      (exact.includes(candidate) ? 1 : 0);
    if (Math.max(...likeness) >= 0.4) best.set(id, Math.max(score, best.get(id) ?? 0));
  }
  return bestFirst([...best].map(([id, score]) => ({ id, score })));
}
