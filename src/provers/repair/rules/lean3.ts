// The spellings of Lean 3.
import { lex, nesting } from '../../../syntax/lexer';
import { TACTICS } from '../../../syntax/phrases';
import { applyEdits, difference, lineEnd, lineStart, slice, type Edit } from '../../../text/text';
import { change, ranked, replace } from '../fix';
import { isSyntax, unknownToken, type Rule } from '../rule';

/** Each rewrites one Lean 3 form, and is harmless on a line of Lean 4. */
const LEAN_3: [RegExp, string | ((...groups: string[]) => string)][] = [
  [/\b(?:λ|fun) ([^,=↦\n]+),|λ ?([^,=↦\n]+),/g, (_, a, b) => `fun ${a ?? b} =>`],
  [/\bassume ([^,\n]+),(?= *\S)/g, 'fun $1 =>'],
  [
    /\b(rwa?|erw|simp only) +((?:(?:←|<-) *)?[^\s[(,←](?:[^,;\n}]*?))(?= at |[,;}]| *$| <;>| --)/gm,
    (whole, head, rule) => (/^at\b/.test(rule!) ? whole! : `${head} [${rule}]`),
  ],
  [/\b(rwa?|erw) +((?:← *)?\(.*\))(?= at |[,;}]| *$)/gm, '$1 [$2]'],
  [/\b(have [^\n]*?), *from /g, '$1 := '],
  [/\b(have [^\n]*?), *by /g, '$1 := by '],
  [/\b(show [^\n]*?), *(from|by) /g, '$1 $2 '],
  [/(?<![.\w])(refl|reflexivity)\b(?!\.)/g, 'rfl'],
  [
    /\b(nat|int|list|eq|or|and|iff|exists|finset|set|real|function|classical|bool|option|fin|false|true)\.(?=[a-z])/g,
    (whole) => whole![0]!.toUpperCase() + whole!.slice(1),
  ],
];

/** The commas that end Lean 3's tactics: outside all brackets but braces, at the end of a line or before a tactic. */
function tacticCommas(text: string): Edit[] {
  let depth = 0;
  let binders = 0;
  return lex(text).flatMap((token, index, tokens) => {
    if (!'{}'.includes(token.text)) depth += nesting(token);
    if (depth === 0 && /^[∀∃∑∏]$/.test(token.text)) binders++;
    if (token.text !== ',' || depth !== 0 || (binders > 0 && binders--)) return [];
    const next = tokens[index + 1];
    if (!next || next.margin >= 0 || next.text === '}' || next.text === 'end') return [{ ...token, text: '' }];
    return TACTICS.includes(next.text) ? [{ ...token, text: ';' }] : [];
  });
}

/** Changes code only, and leaves comments as they are. */
function fromLean3(text: string): string {
  const pieces = text.split(/(--.*|\/-[^]*?-\/)/);
  const code = pieces
    .map((piece, index) => (index % 2 ? piece : LEAN_3.reduce((done, [pattern, by]) => done.replace(pattern, by as string), piece)))
    .join('');
  return applyEdits(code, tacticCommas(code)).replace(/^\s*begin\b([^]*?)\s*\bend\s*$/, ' by$1');
}

export const lean3: Rule = {
  name: 'Lean 3 spelling',
  chance: (diagnosis) =>
    isSyntax(diagnosis) || (diagnosis.suspect.red && /^(begin|assume|[a-z]+\..*)$/.test(unknownToken(diagnosis)?.text ?? '')) ? 1 : 0,
  propose({ text, fault: { editable, error }, suspect: { step } }) {
    const line = { start: Math.max(editable.start, lineStart(text, error.start)), end: Math.min(editable.end, lineEnd(text, error.start)) };
    const body = { start: text.slice(0, editable.start).trimEnd().length, end: editable.end };
    const translated = [body, line].map((span) => {
      const edit = difference(slice(text, span), fromLean3(slice(text, span)));
      return change({ start: span.start + edit.start, end: span.start + edit.end }, edit.text, 'rewrote Lean 3 syntax for Lean 4');
    });
    const [, head, subject, names] = /^(cases|induction)'? (.+) with ([^|\n,]+)/.exec(text.slice(step.start, line.end)) ?? [];
    if (!names) return ranked(translated, 1, 0.1);
    const row = names.trim().split(/ +/);
    const span = { start: step.start, end: text.indexOf(names, text.indexOf(' with ', step.start)) + names.trimEnd().length };
    const patterns = [`⟨${row.join(', ')}⟩`, row.join(' | '), `_ | ${row.length > 1 ? `⟨${row.join(', ')}⟩` : row[0]}`];
    const scripts =
      head === 'cases'
        ? patterns.map((pattern) => `rcases ${subject} with ${pattern}`)
        : [`induction' ${subject} with ${row.join(' ')}`, `induction ${subject}`];
    return [
      ...ranked(
        scripts.map((script) => replace(text, span, script)),
        1,
        0.1,
      ),
      ...ranked(translated, 0.9, 0.1),
    ];
  },
};
