// What the author's proof says the right answers were.
import { isDefinition } from '../../src/premises/definitions';
import { ratio } from '../../src/premises/focus';
import { lastPart } from '../../src/premises/words';
import { lex } from '../../src/syntax/lexer';
import { callsIn } from '../../src/syntax/phrases';
import type { Theorem } from './sample';

/** Names are cut into words, so that `min_comm` is half of `max_comm`. Adjacent pairs stand for the order. */
function phrasesIn(proof: string): Set<string> {
  const words = proof.replace(/--.*/g, '').match(/[^\s._,()[\]]+/g) ?? [];
  return new Set([...words, ...words.slice(1).map((word, index) => `${words[index]} ${word}`)]);
}

/** From 0 to 1: how much an entry's proof reads like the author's. It owes nothing to any weights. */
export function likenessTo({ focus, proofText }: Theorem): (id: number) => number {
  const ours = phrasesIn(proofText);
  return (id) => {
    const theirs = [...phrasesIn(focus.catalogue.detail(id).proof)];
    return ratio(2 * theirs.filter((phrase) => ours.has(phrase)).length, ours.size + theirs.length);
  };
}

/** The definitions that stand alone in a list for `simp` or `rw`, or after `unfold`; not those that the proof only applies. */
export function unfoldedBy({ focus: { catalogue }, proof }: Theorem): number[] {
  const listed = callsIn(proof.tokens).flatMap(({ items }) =>
    items.flatMap(([first, ...rest]) => (first && !rest.length ? first.text : [])),
  );
  const unfolded = [...proof.script.matchAll(/\b(?:unfold|delta) ([^\n;<)]+)/g)].flatMap(([, names]) => names!.split(' '));
  const lasts = new Set([...listed, ...unfolded].map(lastPart));
  return proof.cited.filter((id) => isDefinition(catalogue, id) && lasts.has(lastPart(catalogue.name(id))));
}

/** Whether a script has the tokens of the author's proof once names are resolved, in any order. */
export function isAuthorsProof({ focus: { scope, locals }, proof }: Theorem): (script: string) => boolean {
  const resolved = (name: string): string => {
    const { ids, fields } = scope.resolve(name);
    return ids.length && !locals.has(name.split('.')[0]!) ? `#${ids[0]}${fields}` : name;
  };
  const canonical = (script: string): string =>
    lex(script)
      .map(({ kind, text }) => (kind === 'name' ? resolved(text) : text))
      .sort()
      .join(' ');
  const authors = canonical(proof.script);
  return (script) => canonical(script) === authors;
}
