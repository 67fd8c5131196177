// A name that is misspelt, renamed, stale, or the wrong one of a family.
import { distance } from 'fastest-levenshtein';
import type { Premise } from '../../../premises/library';
import { lastPart, parentOf } from '../../../premises/words';
import { lex, NAME, type Token } from '../../../syntax/lexer';
import { isTerm, TACTICS } from '../../../syntax/phrases';
import { hiddenNames } from '../../../terms/goal';
import { isSame } from '../../../terms/match';
import { addStep, quote, ranked, replace, together, type Fix } from '../fix';
import {
  boundWithin,
  byClass,
  closestTo,
  firstPart,
  hypotheses,
  isProof,
  localNames,
  meantAs,
  touchesError,
  unknownToken,
  type Diagnosis,
  type Rule,
} from '../rule';

const headOf = ({ start, text }: Token) => ({ start, end: start + firstPart(text).length });

const whereUnknown = (local: number, global: number) => (diagnosis: Diagnosis) => {
  const token = diagnosis.suspect.red ? unknownToken(diagnosis) : undefined;
  const meant = token && !TACTICS.includes(token.text) ? meantAs(diagnosis) : undefined;
  return Math.max(meant?.local ? local : 0, meant?.global ? global : 0);
};

/** Renames the name's first `length` characters here, and before that everywhere in the rest of the proof. */
function rename({ text, fault: { editable } }: Diagnosis, token: Token, length: number, by: string): Fix[] {
  const old = token.text.slice(0, length);
  const uses = lex(text, { start: token.start, end: editable.end }).filter(
    (other) => other.text === old || other.text.startsWith(`${old}.`),
  );
  const here = replace(text, { start: token.start, end: token.start + length }, by);
  if (uses.length < 2) return [here];
  const edits = uses.map(({ start }) => ({ start, end: start + length, text: by }));
  return [here, together(text, edits, `${here.summary} in ${uses.length} places`, 0.95)];
}

const renamings = (diagnosis: Diagnosis, token: Token, length: number, names: string[], decay = 0.5): Fix[] =>
  names.flatMap((name, rank) => rename(diagnosis, token, length, name).map((fix) => ({ ...fix, chance: fix.chance / (1 + rank * decay) })));

const ADVICE = new RegExp(`(?:[Uu]se|meant|mean|rewriting with|\\[apply\\]) [\`'](${NAME})[\`']`, 'gu');

/** Lean often names the cure: in a deprecation warning, or in a hint under the error. */
const hinted: Rule = {
  name: "Lean's hint",
  chance: byClass({}, 1),
  propose({ text, warnings, fault: { error }, suspect }) {
    const messages = [...warnings.filter((warning) => /deprecated/.test(warning.text)), ...(suspect.red ? [error] : [])];
    return messages.flatMap((message) => {
      const token = suspect.tokens.find((own) => own.kind === 'name' && own.end > message.start && own.start < message.end);
      return token ? [...message.text.matchAll(ADVICE)].map(([, name]) => replace(text, token, name!)) : [];
    });
  },
};

const staleHypothesis: Rule = {
  name: 'a hypothesis in scope',
  chance: whereUnknown(0.45, 0.03),
  async propose(diagnosis) {
    const token = unknownToken(diagnosis)!;
    const stale = firstPart(token.text);
    const names = [...boundWithin(diagnosis, token.start), ...(await hypotheses(diagnosis)).map(({ name }) => name)].slice(0, 20);
    const hidden = hiddenNames(await diagnosis.goal());
    const namings = hidden.map((_, later) => `rename_i ${stale}${' _'.repeat(later)}`);
    return [
      ...renamings(diagnosis, token, stale.length, [...new Set([...closestTo(stale, names).slice(0, 1), ...names])], 0.2),
      ...ranked(
        (diagnosis.suspect.scope.mode === 'tactic' ? namings.slice(0, 5) : []).map((step) =>
          addStep(diagnosis.text, diagnosis.suspect, step),
        ),
        0.5,
      ),
      ...renamings(diagnosis, token, stale.length, ['this', '‹_›']).map((fix) => ({ ...fix, chance: fix.chance * 0.3 })),
    ];
  },
};

/** How the user would write the premise where `written` stands: with the same qualifier, if that can be right. */
function spellings(written: string, { name, written: shortest }: Premise, locals: string[]): string[] {
  const qualifier = written.slice(0, written.length - lastPart(written).length);
  const alike = qualifier + lastPart(name);
  if (qualifier && `.${name}`.endsWith(`.${alike}`)) return [alike];
  return locals.includes(firstPart(qualifier)) ? [alike, shortest] : [shortest];
}

/** The unknown name as written, without the fields after it, and the full name that Lean looked for. */
function wrongName(diagnosis: Diagnosis): { token: Token; written: string; qualifier: string; sought: string; isField: boolean } {
  const {
    text,
    fault: { error },
  } = diagnosis;
  const token = unknownToken(diagnosis)!;
  const missing = /(?:does not contain|unknown constant) [`']([^\s`]+)[`']/i.exec(error.text)?.[1];
  const parts = token.text.split('.');
  const last = missing ? parts.lastIndexOf(lastPart(missing)) : parts.findLastIndex((part) => !/^(symm|mpr?|trans|le|ne|elim)$/.test(part));
  const written = parts.slice(0, last < 0 ? undefined : last + 1).join('.');
  const isField = /^invalid (field|dotted)/i.test(error.text) || text[token.start - 1] === '.';
  return { token, written, qualifier: written.slice(0, written.length - lastPart(written).length), sought: missing ?? written, isField };
}

const COMMON_WORDS = (
  'add sub mul div mod pow neg comm assoc zero one two succ pred left right self cancel trans symm refl antisymm distrib ' +
  'length size append reverse cons nil map filter mem iff not eq ne le lt of pos'
).split(' ');

/** Guesses that Lean can confirm at once, so that a plain typo need not wait for the library's index. */
const spelling: Rule = {
  name: 'a misspelt name',
  chance: whereUnknown(0, 1),
  async propose(diagnosis) {
    const { token, written, qualifier, sought } = wrongName(diagnosis);
    const words = wordsOf(written);
    const guesses = [
      ...words.flatMap((word, index) =>
        COMMON_WORDS.includes(word)
          ? []
          : COMMON_WORDS.filter((other) => distance(word, other) === 1).map((other) => words.with(index, other)),
      ),
      ...words.slice(1).map((word, index) => words.with(index, word).with(index + 1, words[index]!)),
      ...(words.length > 2 ? words.map((_, index) => words.toSpliced(index, 1)).reverse() : []),
    ];
    const namespace = sought.slice(0, sought.length - lastPart(sought).length);
    const names = [...new Set(guesses.map((guess) => namespace + guess.join('_')))].filter((name) =>
      new RegExp(`^${NAME}$`, 'u').test(name),
    );
    const found = names.length ? await diagnosis.existing(names) : [];
    return renamings(
      diagnosis,
      token,
      written.length,
      found.map((name) => qualifier + lastPart(name)),
      0.2,
    );
  },
};

const nearestName: Rule = {
  name: 'nearest existing name',
  chance: whereUnknown(0.1, 1),
  needs: 'library',
  async propose(diagnosis) {
    const { token, written, qualifier, sought, isField } = wrongName(diagnosis);
    const near = (await diagnosis.library()).nearest(sought, 24);
    const locals = qualifier ? await localNames(diagnosis) : [];
    const names = near.flatMap((premise) => (isField ? [qualifier + lastPart(premise.name)] : spellings(written, premise, locals)));
    return renamings(
      diagnosis,
      token,
      written.length,
      [...new Set(names)].filter((name) => name !== written),
    );
  },
};

const wordsOf = (name: string): string[] => lastPart(name).split('_');

const sibling: Rule = {
  name: 'a sibling lemma',
  chance: byClass({ 'type-mismatch': 0.5, rewrite: 0.4, arguments: 0.4, 'unknown-name': 0.15, 'no-goals': 0.05 }, 0.3, 0.35),
  needs: 'library',
  async propose(diagnosis) {
    const library = await diagnosis.library();
    const unknown = unknownToken(diagnosis);
    const used = diagnosis.suspect.tokens.filter(
      (token) => token === unknown || (isTerm(token) && library.resolve(token.text).some(({ kind }) => kind === 'theorem')),
    );
    if (used.length === 0) return [];
    const goals = (await diagnosis.goals()).slice(0, 1);
    const locals = await localNames(diagnosis);
    const relevant = library.lemmas({ goals }, 200);
    const idle = (token: Token): boolean =>
      diagnosis.warnings.some((warning) => /is unused/.test(warning.text) && warning.start <= token.start && token.end <= warning.end);
    const blamed = used.filter((token) => touchesError(diagnosis, token) || idle(token));
    return used.flatMap((token) => {
      const own = wordsOf(token.text);
      const shared = ({ name }: Premise): number =>
        wordsOf(name).filter((word) => own.includes(word)).length / Math.max(own.length, wordsOf(name).length);
      const fits = ({ name }: Premise): boolean => relevant.some((premise) => premise.name === name);
      const near = library.nearest(library.resolve(token.text)[0]?.name ?? token.text, 30).filter(({ kind }) => kind === 'theorem');
      const akin = relevant.filter((premise) => shared(premise) >= 0.5).slice(0, 8);
      const proposals = (premises: Premise[], scale: number, decay: number): Fix[] =>
        ranked(
          premises
            .flatMap((premise) => spellings(token.text, premise, locals).slice(0, 1))
            .filter((name) => name !== token.text)
            .map((name) => replace(diagnosis.text, token, name, parentOf(name) === parentOf(token.text) ? 1 : 0.3)),
          scale,
          decay,
        );
      const share = blamed.length ? (blamed.includes(token) ? 1 : 0.15) / Math.sqrt(blamed.length) : 1 / Math.sqrt(used.length);
      return [
        ...proposals(near.filter(fits), share, 0.7),
        ...proposals(near, share * 0.7, 0.5),
        ...proposals(akin, share * 0.5, 0.5),
        ...proposals(relevant.slice(0, 6), share * 0.1, 0.5),
      ];
    });
  },
};

const otherHypothesis: Rule = {
  name: 'another hypothesis',
  chance: byClass({ 'type-mismatch': 0.35, arguments: 0.4, rewrite: 0.25, 'unknown-name': 0 }, 0.15),
  async propose(diagnosis) {
    const known = await hypotheses(diagnosis);
    const used = diagnosis.suspect.tokens.filter(
      ({ kind, text, start }) =>
        kind === 'name' && [...known.map(({ name }) => name), ...boundWithin(diagnosis, start)].includes(firstPart(text)),
    );
    return used.flatMap((token) => {
      const name = firstPart(token.text);
      const own = known.find((each) => each.name === name);
      const alike = known
        .filter((other) => !own || (isProof(own) ? isProof(other) : isSame(other.type, own.type)))
        .map((other) => other.name);
      const others = [...new Set([...boundWithin(diagnosis, token.start).slice(0, 4), ...alike])]
        .filter((other) => other !== name)
        .slice(0, 10);
      return ranked(
        others.map((other) => replace(diagnosis.text, headOf(token), other)),
        touchesError(diagnosis, token) ? 1 : 0.6 / Math.sqrt(used.length),
        0.3,
      );
    });
  },
};

const OPPOSITES = [
  'mp mpr',
  'left right',
  'inl inr',
  '1 2',
  'fst snd',
  'lhs rhs',
  'conv_lhs conv_rhs',
  'pos neg',
  'true false',
  'le lt',
].map((pair) => pair.split(' '));

const opposite: Rule = {
  name: 'the other side',
  chance: byClass({ 'type-mismatch': 0.6, arguments: 0.6, 'unknown-name': 0.15 }, 0.3, 0.5),
  propose: ({ text, suspect }) =>
    suspect.tokens.flatMap((token) => {
      if (token.kind !== 'name' && !(token.kind === 'number' && text[token.start - 1] === '.')) return [];
      return [...token.text.matchAll(/[^.]+/g)].flatMap(({ 0: part, index }) => {
        const other = OPPOSITES.find((pair) => pair.includes(part))?.find((word) => word !== part);
        const span = { start: token.start + index, end: token.start + index + part.length };
        return other
          ? [
              {
                ...replace(text, span, other),
                summary: `replaced ${quote(part)} with ${quote(other)}${part === token.text ? '' : ` in ${quote(token.text)}`}`,
              },
            ]
          : [];
      });
    }),
};

export const nameRules = [hinted, staleHypothesis, spelling, nearestName, sibling, otherHypothesis, opposite];
