// Slips in `⟨…⟩`, as a term or as a pattern, and in the witness for `∃`.
import { partnersOf } from '../../../syntax/lexer';
import { spanOf, splitAtCommas } from '../../../syntax/phrases';
import { slice, type Span } from '../../../text/text';
import { insert, quote, ranked, removeFrom, replace, swap, type Fix } from '../fix';
import { byClass, hypotheses, isProof, unknownToken, type Diagnosis, type Rule } from '../rule';

interface Tuple extends Span {
  parts: Span[];
}

const tuplesIn = ({ suspect: { tokens } }: Diagnosis): Tuple[] =>
  [...partnersOf(tokens)].flatMap(([open, close]) => {
    const parts = tokens[open]!.text === '⟨' ? splitAtCommas(tokens.slice(open + 1, close)).map(spanOf) : [];
    return parts.length ? [{ start: tokens[open]!.start, end: tokens[close]!.end, parts }] : [];
  });

const tacticOf = ({ suspect }: Diagnosis): string => suspect.tokens[0]?.text ?? '';

const wrongParts: Rule = {
  name: 'the parts of a tuple',
  chance: (diagnosis) =>
    tuplesIn(diagnosis).length ? byClass({ arguments: 0.5, 'type-mismatch': 0.5, 'unknown-name': 0 }, 0.2, 0.3)(diagnosis) : 0,
  async propose(diagnosis) {
    const { text, suspect } = diagnosis;
    const unknown = unknownToken(diagnosis)?.text.split('.')[0];
    const known = suspect.red ? (await hypotheses(diagnosis)).slice(0, 6).map(({ name }) => name) : [];
    const fillers = [...(unknown ? [unknown] : []), '_', 'rfl', ...known];
    return tuplesIn(diagnosis).flatMap((tuple) => {
      const { parts } = tuple;
      const add = (filler: string): Fix[] => {
        const summary = `added ${quote(filler)} to ${quote(slice(text, tuple))}`;
        return [...parts.map(({ start }) => insert(start, `${filler}, `, summary)), insert(tuple.end - 1, `, ${filler}`, summary)];
      };
      const alternatives = parts.map((part) => slice(text, part)).join(' | ');
      const isPattern = /^(rcases|obtain|rintro)$/.test(tacticOf(diagnosis)) && parts.length > 1;
      return [
        ...(isPattern ? [replace(text, tuple, tacticOf(diagnosis) === 'rintro' ? `(${alternatives})` : alternatives)] : []),
        ...parts.slice(1).map((part, index) => swap(text, parts[index]!, part)),
        ...fillers.flatMap((filler, rank) => ranked(add(filler), 0.8 / (1 + rank * 0.5), 0)),
        ...(parts.length > 1 ? parts.map((_, index) => ({ ...removeFrom(text, parts, index), chance: 0.6 })) : []),
      ];
    });
  },
};

function witnessesIn(diagnosis: Diagnosis): Span[] {
  if (/^(use|exists)$/.test(tacticOf(diagnosis))) return splitAtCommas(diagnosis.suspect.tokens.slice(1)).map(spanOf);
  return /^(rcases|obtain|rintro|intro)$/.test(tacticOf(diagnosis)) ? [] : tuplesIn(diagnosis).flatMap(({ parts }) => parts.slice(0, -1));
}

/** One more and one less, written as a person would. */
function neighbours(witness: string): string[] {
  const [, base, sign = '+', count = '0'] = /^(.*?)(?:(?:^| ([+-]) )(\d+))?$/s.exec(witness)!;
  const offsets = [1, -1, 2].map((by) => Number(sign + count) + by);
  return offsets.map((offset) => (!base ? `${offset}` : offset === 0 ? base : `${base} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}`));
}

const wrongWitness: Rule = {
  name: 'a wrong witness',
  chance: (diagnosis) => (witnessesIn(diagnosis).length ? byClass({ 'type-mismatch': 0.2, 'unknown-name': 0 }, 0.15, 0.35)(diagnosis) : 0),
  async propose(diagnosis) {
    const values = (await hypotheses(diagnosis))
      .filter((each) => !isProof(each))
      .slice(0, 6)
      .map(({ name }) => name);
    return witnessesIn(diagnosis).flatMap((witness) => {
      const written = slice(diagnosis.text, witness);
      const others = [...neighbours(written), ...values].filter((other) => other !== written);
      return others.map((other, rank) => replace(diagnosis.text, witness, other, 1 / (1 + rank * 0.4)));
    });
  },
};

export const tupleRules = [wrongParts, wrongWitness];
