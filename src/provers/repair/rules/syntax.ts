// Text that does not parse, and tactics that have been renamed.
import { distance } from 'fastest-levenshtein';
import { lex, namesIn, nesting, partnersOf, scan, type Token } from '../../../syntax/lexer';
import { applicationsIn, TACTICS } from '../../../syntax/phrases';
import { allBlocks, blocksIn } from '../../../syntax/steps';
import { columnAt, indentAt, lineEnd, lineStart, type Span } from '../../../text/text';
import { change, insert, quote, ranked, replace, together, type Fix } from '../fix';
import { closestTo, isSyntax, unaccountedNames, unknownToken, type Diagnosis, type Rule } from '../rule';
import { lean3 } from './lean3';

const KEYWORDS = 'with using only at generalizing fun from by'.split(' ');

const RENAMED: Record<string, string[]> = {
  refl: ['rfl'],
  reflexivity: ['rfl'],
  assume: ['intro'],
  existsi: ['exists', 'use'],
  use: ['exists'],
  symmetry: ['symm'],
  transitivity: ['trans'],
  apply_instance: ['infer_instance'],
  dec_trivial: ['decide'],
  ac_refl: ['ac_rfl'],
  by_contradiction: ['by_contra'],
  from: ['exact'],
  dunfold: ['unfold'],
  unfold_let: ['unfold'],
  substs: ['subst'],
  "congr'": ['congr'],
  "refine'": ['refine'],
  simp_rw: ['simp only'],
  split_ifs: ['split'],
  cc: ['grind'],
  finish: ['grind'],
  tidy: ['aesop'],
  lia: ['omega'],
  linarith: ['omega', 'grind'],
  nlinarith: ['grind'],
  ring: ['omega', 'ac_rfl', 'grind'],
  norm_num: ['simp', 'decide', 'omega'],
  tauto: ['simp_all', 'grind'],
  aesop: ['simp_all', 'grind'],
};

/** The tokens on the error's line and the one before them, since a parser often stumbles a little after the slip. */
function tokensNear({ text, fault: { editable, error } }: Diagnosis): Token[] {
  const tokens = lex(text, editable);
  const first = tokens.findIndex(({ start }) => start >= lineStart(text, error.start));
  return tokens
    .slice(Math.max(0, (first < 0 ? tokens.length : first) - 1))
    .filter(({ start }) => start <= lineEnd(text, Math.max(error.start, error.end)));
}

const misspelt: Rule = {
  name: 'a misspelt or renamed tactic',
  chance: (diagnosis) => (isSyntax(diagnosis) ? 0.95 : diagnosis.suspect.red ? 0.3 : 0),
  propose(diagnosis) {
    const { text, fault } = diagnosis;
    const unknown = unknownToken(diagnosis);
    const blamed = (token: Token): boolean => token.start <= fault.error.start && fault.error.start <= token.end;
    const tokens = isSyntax(diagnosis)
      ? tokensNear(diagnosis)
      : unknown && unknown.text.length > 3 && unknown.start === diagnosis.suspect.step.start
        ? [unknown]
        : [];
    return tokens.flatMap((token) => {
      if (token.kind !== 'name') return [];
      const renamed = blamed(token) && Object.hasOwn(RENAMED, token.text) ? RENAMED[token.text]! : [];
      const known = [...TACTICS, ...KEYWORDS];
      const limit = token.text.length > 3 || blamed(token) ? 2 : 0;
      const near = known.includes(token.text)
        ? []
        : closestTo(token.text, known)
            .filter((word) => distance(word, token.text.toLowerCase()) <= limit)
            .slice(0, 3);
      return ranked(
        [...renamed, ...near].map((word) => replace(text, token, word)),
        blamed(token) ? 1 : 0.4,
      );
    });
  },
};

const CLOSER_OF: Record<string, string> = { '(': ')', '[': ']', '{': '}', '⟨': '⟩', '⦃': '⦄', '‹': '›' };

const brackets: Rule = {
  name: 'a bracket with no partner',
  chance: (diagnosis) => (isSyntax(diagnosis) ? 1 : 0),
  propose({ text, fault: { editable, error } }) {
    const tokens = lex(text, editable);
    const paired = new Set([...partnersOf(tokens)].flat());
    const lone = tokens.filter((token, index) => nesting(token) !== 0 && !paired.has(index));
    return lone.slice(0, 3).flatMap((token) => {
      const line = tokens.filter(({ start }) => lineStart(text, start) === lineStart(text, token.start));
      const dropped = change(token, '', `removed a stray ${quote(token.text)}`, nesting(token) < 0 ? 1 : 0.3);
      if (nesting(token) < 0) {
        const opener = Object.keys(CLOSER_OF).find((key) => CLOSER_OF[key] === token.text) ?? '(';
        const places = line.filter(({ start, kind }) => start < token.start && kind === 'name').slice(1);
        return [
          dropped,
          ...ranked(
            places.map(({ start }) => insert(start, opener, `added a missing ${quote(opener)}`)),
            0.7,
            0.2,
          ),
        ];
      }
      const closer = CLOSER_OF[token.text] ?? ')';
      const after = tokens.filter(({ start }) => start > token.start && start <= Math.max(error.start, lineEnd(text, token.start)));
      const next = (own: Token): Token | undefined => tokens[tokens.indexOf(own) + 1];
      const endsPhrase = (own: Token): boolean =>
        own.text !== ',' &&
        (!next(own) || next(own)!.margin >= 0 || /^(at|using|with|:=|<;>|;)$/.test(next(own)!.text) || nesting(next(own)!) < 0);
      const places = [...after.filter(endsPhrase), ...after.filter((own) => !endsPhrase(own) && next(own)?.start !== own.end)].slice(0, 10);
      const wrong = lone.filter((other) => nesting(other) < 0 && other.start > token.start).slice(0, 1);
      return [
        ...wrong.map((other) => replace(text, other, closer)),
        ...ranked(
          places.map(({ end }) => insert(end, closer, `added a missing ${quote(closer)}`)),
          0.95,
          0.2,
        ),
        dropped,
      ];
    });
  },
};

const MISTAKEN: Record<string, string[]> = {
  ',': ['=>', ';'],
  '=': [':=', '=>'],
  ':=': ['=>', ':'],
  '=>': [':='],
  '->': ['=>'],
  '→': ['=>'],
  ':': [':=', '=>'],
  ';': [','],
  '-': ['·'],
  '*': ['·'],
  '•': ['·'],
};

/** The parser says what it expected. */
const expected: Rule = {
  name: 'a missing or stray token',
  chance: (diagnosis) => (isSyntax(diagnosis) ? 0.7 : 0),
  async propose(diagnosis) {
    const {
      text,
      fault: { error },
    } = diagnosis;
    const tokens = tokensNear(diagnosis);
    const wanted = [...(/\bexpected (.*)/.exec(error.text)?.[1] ?? '').matchAll(/'([^' ]+)'/g)]
      .map((match) => match[1]!)
      .filter((word) => !/^[()[\]{}⟨⟩↦]$/.test(word));
    const at = tokens.find(({ start }) => start >= error.start) ?? tokens.at(-1);
    const before = tokens.findLast(({ end }) => end <= error.start);
    const add = (after: Span, word: string, chance: number): Fix =>
      insert(after.end, word === ',' ? word : ` ${word}`, `added a missing ${quote(word)}`, chance);
    const drop = (token: Token): Fix =>
      change(
        { start: token.start, end: token.end + (text[token.start - 1] === ' ' && text[token.end] === ' ' ? 1 : 0) },
        '',
        `removed a stray ${quote(token.text)}`,
        token === at ? 0.6 : 0.3,
      );
    const line = tokens.filter(({ start }) => start < error.start);
    const rest = { start: Math.max(0, error.start), end: diagnosis.suspect.scope.end };
    const lacksName = before !== undefined && /^(fun|λ)$/.test(before.text);
    const unseen = lacksName ? await unaccountedNames(diagnosis, rest, namesIn(text, { start: 0, end: error.start })) : [];
    // The terms on either side of a missing token were read as one application.
    const above = lex(text, { start: Math.min(diagnosis.suspect.step.start, line[0]?.start ?? Infinity), end: error.start });
    const gaps = applicationsIn(above.slice(-40)).flatMap((parts) => parts.slice(0, -1));
    return [
      ...(at && Object.hasOwn(MISTAKEN, at.text)
        ? MISTAKEN[at.text]!.map((word) => replace(text, at, word, wanted.includes(word) ? 1 : 0.5))
        : []),
      ...(before
        ? [
            ...wanted.slice(0, 3).map((word) => add(before, word, 0.9)),
            ...['with', 'by', ':= by', '=>'].map((word) => add(before, word, 0.3)),
          ]
        : []),
      ...[at, before].flatMap((token) => (token && (token.kind === 'symbol' || KEYWORDS.includes(token.text)) ? [drop(token)] : [])),
      ...(lacksName ? ranked([...unseen.slice(0, 3), '_'].map((name) => add(before, name, 1))) : []),
      ...line.flatMap((token) => (token.text === '=' ? [replace(text, token, ':=', 0.2)] : [])),
      ...ranked(
        gaps.slice(0, 10).flatMap((part) => wanted.slice(0, 1).map((word) => add(part, word, 1))),
        0.4,
        0.1,
      ),
    ];
  },
};

/** A tactic where a term belongs, or a term where a tactic does. */
const mode: Rule = {
  name: 'a missing or surplus `by`',
  chance: (diagnosis) =>
    diagnosis.suspect.red ? (isSyntax(diagnosis) ? 0.8 : TACTICS.includes(unknownToken(diagnosis)?.text ?? '') ? 1 : 0) : 0,
  propose(diagnosis) {
    const {
      text,
      fault: { editable, error },
    } = diagnosis;
    const tokens = lex(text, editable);
    const missing = tokens.flatMap((token, index) => {
      const previous = tokens[index - 1];
      if (!TACTICS.includes(token.text) || token.start > error.end || !/^(:=|=>|\(|⟨|,|from|)$/.test(previous?.text ?? '')) return [];
      const after = previous?.end ?? text.slice(0, token.start).trimEnd().length;
      const added = token.margin >= 0 ? insert(after, ' by', 'added a missing `by`') : insert(token.start, 'by ', 'added a missing `by`');
      return token.text === 'exact'
        ? [change({ start: token.start, end: tokens[index + 1]?.start ?? token.end }, '', 'removed `exact`'), added]
        : [added];
    });
    const steps = allBlocks(blocksIn(text, editable)).flatMap((block) => block.steps);
    const step = steps.findLast(({ start }) => start <= error.end);
    const head = step?.tokens[0];
    const surplus =
      head?.text === 'by' && step!.tokens[1]
        ? [change({ start: head.start, end: step!.tokens[1].start }, '', 'removed a surplus `by`')]
        : [];
    const bare =
      head && !TACTICS.includes(head.text) && head.text !== 'by'
        ? [insert(head.start, 'exact ', 'added a missing `exact`', 0.6), insert(head.start, 'apply ', 'added a missing `apply`', 0.3)]
        : [];
    return [...ranked(missing.reverse().slice(0, 4)), ...surplus, ...bare];
  },
};

const indentation: Rule = {
  name: 'indentation',
  chance: (diagnosis) => (isSyntax(diagnosis) ? 0.6 : diagnosis.suspect.red ? 0.25 : 0),
  propose({ text, fault: { editable, error, kind }, suspect }) {
    const tokens = lex(text, editable);
    const heads = tokens.filter((token) => token.margin >= 0 && (kind === 'syntax' || TACTICS.includes(token.text)));
    const near = heads
      .filter(({ start }) => start <= lineEnd(text, Math.max(error.end, error.start)) + (kind === 'syntax' ? 0 : 80))
      .slice(-2)
      .reverse();
    const blocks = allBlocks(blocksIn(text, { start: 0, end: editable.end }));
    return near.flatMap((token, rank) => {
      const columns = blocks
        .filter(({ start }) => start < token.start)
        .map(({ start }) => columnAt(text, start))
        .reverse();
      const below = heads.find(({ start }) => start > token.start);
      // Without a syntax error, only a line that was read as part of the step above is suspect.
      if (kind !== 'syntax' && !suspect.tokens.slice(1).includes(suspect.tokens.find(({ start }) => start === token.start)!)) return [];
      const choices = [...new Set([...columns, ...(below ? [below.margin] : [])])].filter((column) => column !== token.margin);
      const reindent = (column: number): Fix =>
        together(
          text,
          [
            {
              start: lineStart(text, token.start),
              end: lineStart(text, token.start) + indentAt(text, token.start),
              text: ' '.repeat(column),
            },
          ],
          `corrected the indentation of ${quote(text.slice(token.start, lineEnd(text, token.start)))}`,
          column === below?.margin ? 1 : 0.6,
        );
      return ranked(
        choices
          .toSorted((a, b) => Math.abs(a - token.margin) - Math.abs(b - token.margin))
          .slice(0, 3)
          .map(reindent),
        rank ? 0.8 : 1,
      );
    });
  },
};

const tabs: Rule = {
  name: 'tabs',
  chance: (diagnosis) => (isSyntax(diagnosis) && /^tabs/.test(diagnosis.fault.error.text) ? 1 : 0),
  propose({ text }) {
    const tokens = scan(text);
    const edits = [...text.matchAll(/\t/g)].flatMap(({ index }) =>
      tokens.some(({ start, end }) => start <= index && index < end) ? [] : [{ start: index, end: index + 1, text: '  ' }],
    );
    return edits.length ? [together(text, edits, 'replaced tabs with spaces')] : [];
  },
};

/** Each word, with the tactics that do not take it and the one of their family that does. */
const TAKEN_BY: Record<string, [RegExp, string]> = { using: [/^simp(_all)?$/, 'simpa'], generalizing: [/^cases$/, 'induction'] };

/** Lean may give the word to a tactic further up, so the error can be of any class. */
const strayKeyword: Rule = {
  name: 'a word that the tactic does not take',
  chance: ({ suspect }) => (suspect.red ? 1 : 0),
  propose({ text, fault: { editable } }) {
    const tokens = lex(text, editable);
    return tokens.flatMap((token, index) => {
      const word = token.text.replace(/!$/, '');
      if (!Object.hasOwn(TAKEN_BY, word)) return [];
      const [wrong, right] = TAKEN_BY[word]!;
      const tactic = tokens.slice(0, index).findLast((each) => TACTICS.includes(each.text));
      return tactic && wrong.test(tactic.text) ? [replace(text, tactic, right)] : [];
    });
  },
};

export const syntaxRules = [tabs, strayKeyword, lean3, misspelt, brackets, expected, mode, indentation];
