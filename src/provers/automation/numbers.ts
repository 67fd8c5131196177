// The usual moves in elementary number theory and algebra.
import { namesIn } from '../../syntax/lexer';
import type { Step } from '../search';
import type { Goal, Local } from './goal';
import { closer, list, step } from './moves';

const NATURAL = /^(Nat|ℕ)$/;
const INTEGER = /^(Int|ℤ)$/;
const MOST_CASES = 32;

export const isNatural = ({ type }: Local): boolean => NATURAL.test(type);

const LAST_TERMS = [
  [/∑ [^,]*\brange\b/, 'Finset.sum_range_succ'],
  [/∏ [^,]*\brange\b/, 'Finset.prod_range_succ'],
  [/∑ [^,]*\bIcc\b/, 'Finset.sum_Icc_succ_top'],
  [/∏ [^,]*\bIcc\b/, 'Finset.prod_Icc_succ_top'],
] as const;

/** A sum up to `n` goes by induction, with its last term split off. */
export function sums(goal: Goal): Step[] {
  const lemmas = LAST_TERMS.flatMap(([pattern, lemma]) => (pattern.test(goal.target) ? [lemma] : []));
  if (lemmas.length === 0) return [];
  const [ih] = goal.fresh('ih');
  const splits = [`rw${list(lemmas)}`, `simp only${list([...lemmas, '*'])}`];
  const induction = (name: string, split: string): string =>
    `induction ${name} with\n| zero => simp\n| succ ${name} ${ih} =>\n  ${split}\n  grind`;
  return [
    ...goal.values
      .filter(isNatural)
      .slice(0, 2)
      .flatMap(({ name }) => [...splits.map((split) => closer(induction(name, split))), step(`induction ${name}`, -0.3)]),
    ...splits.map((split) => step(split, 0)),
  ];
}

/** A claim about a polynomial's remainder follows from trying every remainder of its variables. */
export function remainders(goal: Goal): Step[] {
  const modulus = Number(/(?<=% )\d+|\d+(?= ∣)/.exec(goal.target)?.[0]);
  const values = goal.values.filter(({ name, type }) => (NATURAL.test(type) || INTEGER.test(type)) && namesIn(goal.target).includes(name));
  if (!(modulus > 1) || values.length === 0 || modulus ** values.length > MOST_CASES || !/\^|[^\d ] \* [^\d]/.test(goal.target)) return [];
  const facts = goal.fresh(...values.map(({ name }) => `h${name}`));
  const splits = values.map(({ name }, index) => {
    const cases = Array.from({ length: modulus }, (_, remainder) => `${name} % ${modulus} = ${remainder}`);
    return `obtain ${cases.map(() => facts[index]).join(' | ')} : ${cases.join(' ∨ ')} := by omega`;
  });
  const lemmas = isNatural(values[0]!)
    ? ['Nat.dvd_iff_mod_eq_zero', 'Nat.add_mod', 'Nat.mul_mod', 'Nat.pow_mod']
    : ['Int.dvd_iff_emod_eq_zero', 'Int.add_emod', 'Int.sub_emod', 'Int.mul_emod', 'Int.pow_succ'];
  return [closer([...splits, `simp${list([...lemmas, ...facts])}`].join('\nall_goals '))];
}

/** From a lower bound an induction can start; under an upper bound the values can be listed. */
export function bounds(goal: Goal): Step[] {
  return goal.facts.flatMap(({ name: fact, type }) => {
    const [, left = '', relation, right = ''] = /^(\S+) ([≤<≥>]) (\S+)$/.exec(type) ?? [];
    const [low, high] = /[≥>]/.test(relation ?? '') ? [right, left] : [left, right];
    const isWhole = (name: string): boolean => goal.values.some((value) => value.name === name && isNatural(value));
    return [
      ...(isWhole(high) ? [step(`induction ${high}, ${fact} using Nat.le_induction`, -0.7)] : []),
      ...(isWhole(low) && Number(high) <= MOST_CASES ? [step(`interval_cases ${low} <;> simp_all`, -0.5)] : []),
    ];
  });
}
