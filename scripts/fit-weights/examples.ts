// Sets the signals that the library computes for a theorem against the truth, for each table of weights.
import { counterpartSignals } from '../../src/premises/counterpart';
import { definitionSignals } from '../../src/premises/definitions';
import { lemmaSignals } from '../../src/premises/premises';
import { neighboursOf, similaritySignals } from '../../src/premises/similar';
import { carry } from '../../src/premises/slots';
import { transferSignals } from '../../src/premises/transfer';
import { COUNTERPART, DEFINITION, LEMMA, MATCH, SIMILAR, TRANSFER } from '../../src/premises/weights';
import { exampleOf, type Example, type Weights } from './regression';
import type { Theorem } from './sample';
import { isAuthorsProof, likenessTo, unfoldedBy } from './truth';

/** The very objects that the library ranks by. */
export const TABLES = { SIMILAR, LEMMA, MATCH, COUNTERPART, DEFINITION, TRANSFER } satisfies Record<string, Weights>;
export type Table = keyof typeof TABLES;

/** Raising likeness to this power leaves nearly all of the truth with the few proofs that are most alike. */
const SHARPNESS = 8;
/** A neighbour teaches what replaces what only if its proof is at least this much like the author's. */
const LEAST_LIKENESS = 0.4;
const TEACHING_NEIGHBOURS = 8;

export function examplesFrom(theorem: Theorem): Record<Table, Example[]> {
  const { focus, proof } = theorem;
  const [likeness, isAuthors] = [likenessTo(theorem), isAuthorsProof(theorem)];

  /** A ranking with no right answer among its candidates teaches nothing. */
  const ranking = (table: Weights, candidates: { signals: Weights }[], truths: number[], weight = 1): Example[] => {
    const total = truths.reduce((sum, truth) => sum + truth, 0);
    const rows = candidates.map(({ signals }, index) => ({ signals, truth: (weight * truths[index]!) / total }));
    return total > 0 && rows.length > 1 ? [exampleOf('ranking', Object.keys(table), rows)] : [];
  };
  const byCitation = (table: Weights, candidates: { id: number; signals: Weights }[], cited = proof.cited): Example[] =>
    ranking(
      table,
      candidates,
      candidates.map(({ id }) => Number(cited.includes(id))),
    );

  const neighbours = neighboursOf(focus, Infinity).map(({ id }) => ({ id, signals: similaritySignals(focus, id), alike: likeness(id) }));
  const counterparts = neighbours
    .slice(0, TEACHING_NEIGHBOURS)
    .flatMap(({ id, alike }) => (alike >= LEAST_LIKENESS && carry(focus, id)) || [])
    .flatMap(({ pairing, proof: { mentions } }) => {
      const cited = new Map(mentions.flatMap(({ role, head, id }) => (role === 'global' ? [[id!, head]] : [])));
      return [...cited].flatMap(([id, written]) => byCitation(COUNTERPART, counterpartSignals(pairing, id, written)));
    });
  const lemmas = lemmaSignals(focus);
  const scripts = transferSignals(focus).map(({ script, signals }) => ({ signals, truth: Number(isAuthors(script)) }));
  return {
    // Where no proof is much like the author's, it matters little which is the most so.
    SIMILAR: ranking(
      SIMILAR,
      neighbours,
      neighbours.map(({ alike }) => alike ** SHARPNESS),
      Math.max(...neighbours.map(({ alike }) => alike)),
    ),
    LEMMA: byCitation(LEMMA, lemmas),
    MATCH: byCitation(MATCH, lemmas),
    COUNTERPART: counterparts,
    DEFINITION: byCitation(DEFINITION, definitionSignals(focus), unfoldedBy(theorem)),
    TRANSFER: [exampleOf('odds', Object.keys(TRANSFER), scripts)],
  };
}
