// The ranking figures of docs/library.md, taken from the library's own answers.
import { definitionsFor, isDefinition } from '../../src/premises/definitions';
import { lemmasFor } from '../../src/premises/premises';
import { isLemma, type Scored } from '../../src/premises/similar';
import { transfersTo } from '../../src/premises/transfer';
import type { Theorem } from './sample';
import { isAuthorsProof, unfoldedBy } from './truth';

/** Shares from 0 to 1. One is undefined where the proof cites nothing of its kind. */
export type Figures = Record<string, number | undefined>;

export function figuresFor(theorem: Theorem): Figures {
  const { focus, proof } = theorem;
  const lemmas = proof.cited.filter((id) => isLemma(focus.catalogue.flags(id)));
  const definitions = proof.cited.filter((id) => isDefinition(focus.catalogue, id));
  const recall = (cited: number[], ranked: Scored[], top: number): number | undefined =>
    cited.length ? ranked.slice(0, top).filter(({ id }) => cited.includes(id)).length / cited.length : undefined;
  const scripts = transfersTo(focus).map(({ script }) => script);
  const isAmong = (top: number): number => Number(scripts.slice(0, top).some(isAuthorsProof(theorem)));
  return {
    'Cited lemmas among the top 8': recall(lemmas, lemmasFor(focus), 8),
    'Cited lemmas among the top 32': recall(lemmas, lemmasFor(focus), 32),
    'Cited definitions among the top 4': recall(definitions, definitionsFor(focus), 4),
    'Unfolded definitions among the top 4': recall(unfoldedBy(theorem), definitionsFor(focus), 4),
    "The author's proof among the top 5 transfers": isAmong(5),
    "The author's proof among the top 30 transfers": isAmong(30),
  };
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (share: number): number => Number((100 * share).toFixed(1));

/** A row for each figure, in percent. Both lists are of the same theorems, so the error is that of the paired differences. */
export function comparison(shipped: Figures[], refitted: Figures[]): Record<string, Record<string, number>> {
  const rows = Object.keys(shipped[0] ?? {}).map((label) => {
    const [before, after] = [shipped, refitted].map((list) => list.flatMap((figures) => figures[label] ?? [])) as [number[], number[]];
    const change = mean(after) - mean(before);
    const variance = mean(after.map((value, at) => (value - before[at]! - change) ** 2));
    const row = {
      theorems: before.length,
      shipped: percent(mean(before)),
      refitted: percent(mean(after)),
      'standard error of the change': percent(Math.sqrt(variance / before.length)),
    };
    return [label, row] as const;
  });
  return Object.fromEntries(rows);
}
