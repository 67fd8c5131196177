// What the ranking knows of a statement: hashed symbols, name words and shapes, in sections.
import { namesIn, nesting, type Token } from '../syntax/lexer';
import { mayBeAutoBound, readStatement } from './statement';
import { lastPart, NOTATION, parentOf, syllablesOf, uncapitalise, wordsOf } from './words';

/**
 * `left`, `right` and `given` hold the symbols of the conclusion's sides and of the hypotheses. Symbols and `words` share
 * one vocabulary, so the `++` of a goal meets the `append` of a name. `cites` is what the proof mentions.
 */
export const SECTIONS = ['left', 'right', 'given', 'words', 'name', 'shape', 'cites'] as const;

export type Section = (typeof SECTIONS)[number];
export type Features = Record<Section, number[]>;

/** FNV-1a, cut to the 30 bits that V8 stores without boxing. */
export function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return (value ^ (value >>> 15)) & 0x3fffffff;
}

const hashes = (texts: string[]): number[] => [...new Set(texts.map(hash))];

export const wordFeature = (word: string): number => hash(uncapitalise(word.replace(/'+$/, '')));

export const lastPartFeature = (name: string): number => hash(`last ${lastPart(name)}`);

/** Citations are counted unresolved: by the name's last part, and by that with the namespace that it was likely taken from. */
export const citationFeatures = (name: string): [number, number] => [
  hash(`cite ${lastPart(name)}`),
  hash(`cite ${lastPart(parentOf(name))} ${lastPart(name)}`),
];

const SILENT = new Set("( ) { } ⦃ ⦄ ] ]' ⟩ , : := => ↦ . |>. <| |> @ fun λ by then else Type Sort Prop".split(' '));

/** The tokens as a run of symbols: `_` for each variable, a dotted name by its parts, an operator by its word. */
function symbolsOf(tokens: readonly Token[], bound: ReadonlySet<string>): string[] {
  const symbols: string[] = [];
  for (const [at, token] of tokens.entries()) {
    const previous = tokens[at - 1];
    const attached = previous?.end === token.start;
    const { text } = token;
    if (SILENT.has(text) || token.kind === 'string') continue;
    if (token.kind === 'name') {
      if (previous?.text === '(' && tokens[at + 1]?.text === ':=') continue;
      for (const [index, part] of text.split('.').entries()) {
        const isVariable = index === 0 && !(attached && previous.text.endsWith('.')) && (bound.has(part) || mayBeAutoBound(part));
        symbols.push(isVariable ? '_' : (NOTATION.get(part) ?? part));
      }
    } else if (text === '[' && attached && (previous.kind === 'name' || nesting(previous) < 0)) symbols.push('getElem');
    else if (attached && /^[?!]$/.test(text) && previous.text === ']') symbols.push(`getElem${text}`);
    else if (text === '[' && tokens[at + 1]?.text === ']') symbols.push('nil');
    else symbols.push(text === '-' && tokens[at + 1]?.start === token.end ? 'neg' : (NOTATION.get(text) ?? text));
  }
  return symbols;
}

const vocabulary = (symbols: string[]): number[] => [...new Set(symbols.filter((symbol) => symbol !== '_').map(wordFeature))];

const pairs = (items: string[], tag: string): string[] => items.slice(1).map((item, index) => `${tag} ${items[index]} ${item}`);

export interface Described {
  name: string;
  statement: string;
  /** The binders of the section variables that the statement uses. */
  variables: string;
  proof: string;
}

export function featuresOf({ name, statement, variables, proof }: Described): Features {
  const { binders, premises, left, right, bound } = readStatement(`${variables} ${statement}`);
  const [leftSymbols, rightSymbols] = [symbolsOf(left, bound), symbolsOf(right, bound)];
  const hypotheses = [...binders.map(({ type }) => type), premises].map((tokens) => symbolsOf(tokens, bound));
  const words = wordsOf(lastPart(name));
  const namespace = parentOf(name);
  const syllables = words.flatMap(syllablesOf).map((syllable) => `syllable ${syllable.toLowerCase()}`);
  const places = wordsOf(namespace).map((part) => `in ${part}`);
  const cited = namesIn(proof).filter((written) => written.length > 2);
  return {
    left: vocabulary(leftSymbols),
    right: vocabulary(rightSymbols),
    given: vocabulary(hypotheses.flat()),
    words: vocabulary(words),
    name: name ? [lastPartFeature(name), ...hashes([...syllables, ...places, ...pairs(['^', ...words, '$'], 'words')])] : [],
    shape: hashes(pairs(['^', ...leftSymbols, ...rightSymbols, '$'], 'shape')),
    cites: [...new Set(cited.flatMap((written) => citationFeatures(written.includes('.') ? written : `${namespace}.${written}`)))],
  };
}
