// Candidates for goals about the project's own recursive definitions and inductive predicates: an induction, and one tactic for all its cases.
import type { Library, Premise } from '../../premises/library';
import { lastPart } from '../../premises/words';
import { lex, namesIn } from '../../syntax/lexer';
import type { Step } from '../search';
import { headOf, outermost, shapeOf, type Goal, type Local } from './goal';
import { byRank, closer, generalising, list, splittable, step } from './moves';
import { isNatural } from './numbers';

interface Predicate {
  name: string;
  constructors: string[];
}

/** What a goal is about, each as it is written here. */
export interface Subject {
  definitions: string[];
  /** Those of the definitions that call themselves. */
  recursive: string[];
  predicates: Predicate[];
  /** The hypotheses that state one of the predicates. */
  derivations: Local[];
}

const MOST_DEFINITIONS = 5;

/** Libraries come with lemmas that make unfolding needless. */
export const isOwn = ({ module }: Premise): boolean => !/^(Init|Std|Lean|Batteries|Mathlib)\b/.test(module);

/** Whether a relation in the goal is written with a symbol that we do not know, as `e ⟶ v` is. */
export const hasNotation = ({ target, locals }: Goal): boolean =>
  [target, ...locals.map(({ type }) => type)].some(
    (type) => shapeOf(type) === '' && outermost(lex(type)).some(({ kind, text }) => kind === 'symbol' && !/^[.)\]}⟩×⊕]/.test(text)),
  );

/** `spelt` is the goal printed without notation. */
export function subjectOf(spelt: Goal, ranked: Premise[], library: Library): Subject {
  const names = [...new Set([spelt.target, ...spelt.locals.map(({ type }) => type)].flatMap((type) => namesIn(type)))];
  const words = new Set(names.flatMap((name) => name.split('.')));
  const named = ranked.filter((each) => isOwn(each) && each.kind === 'def' && words.has(lastPart(each.name))).slice(0, MOST_DEFINITIONS);
  const callsItself = ({ name, proof }: Premise): boolean => namesIn(proof).some((each) => lastPart(each) === lastPart(name));
  const predicates = names
    .flatMap((name) => library.resolve(name))
    .filter((each) => isOwn(each) && each.kind === 'inductive' && /\bProp$/.test(each.statement))
    .map(({ name, written }) => ({
      name: written,
      constructors: library.constructors(name).map((each) => `${written}.${lastPart(each)}`),
    }));
  return {
    definitions: named.map(({ written }) => written),
    recursive: named.filter(callsItself).map(({ written }) => written),
    predicates,
    derivations: spelt.locals.filter(({ type }) => predicates.some(({ name }) => lastPart(name) === lastPart(headOf(type)))),
  };
}

export const isInductive = ({ recursive, predicates }: Subject): boolean => recursive.length + predicates.length > 0;

/** Given a predicate, `grind` both applies its rules and splits on them; given the rules alone, it is spared the splits. */
export function grinds({ definitions, predicates }: Subject, lemmas: string[]): string[] {
  const rules = predicates.flatMap(({ constructors }) => constructors);
  const sets = [
    [...definitions, ...predicates.map(({ name }) => name)],
    ...(lemmas.length ? [[...definitions, ...new Set([...rules, ...lemmas])]] : []),
  ];
  return sets.map((set) => `grind${list(set)}`);
}

/** The ways to set an induction up, likeliest first. */
function skeletons(goal: Goal, { recursive, derivations }: Subject): string[] {
  const values = splittable(goal);
  const onValue = ({ name }: Local): string => `induction ${name}${generalising(values, [name])}`;
  const pairs = <T>(items: T[]): [T, T][] => items.flatMap((a) => items.flatMap((b): [T, T][] => (a === b ? [] : [[a, b]])));
  const indices = new Set(derivations.flatMap(({ type }) => namesIn(type)));
  const variables = goal.locals.filter((local) => local.role === 'value' && (values.includes(local) || indices.has(local.name)));
  const onDerivation = ({ name, type }: Local): string => `induction ${name}${generalising(variables, namesIn(type))}`;
  const alike = pairs(values).find(([a, b]) => a.type === b.type);
  return [
    ...derivations.slice(0, 2).map(onDerivation),
    ...recursive.slice(0, 2).map((name) => `fun_induction ${name}`),
    ...pairs(derivations.slice(0, 2)).map(([a, b]) => `${onDerivation(a)} <;> cases ${b.name}`),
    ...values.slice(0, 3).map(onValue),
    ...(alike ? [`${onValue(alike[0])} <;> cases ${alike[1].name}`] : []),
  ];
}

/** `finishers` are tried on all the cases at once. Where none does for all, the search takes the cases one by one. */
export function inductions(goal: Goal, subject: Subject, finishers: string[]): Step[] {
  const { definitions } = subject;
  return skeletons(goal, subject).flatMap((skeleton, rank) => [
    step(skeleton, -0.9 + byRank(rank)),
    ...(definitions.length ? [step(`${skeleton} <;> simp_all${list(definitions)}`, -0.7 + byRank(rank))] : []),
    ...finishers.map((finisher) => closer(`${skeleton} <;> ${finisher}`)),
  ]);
}

/** Uses of a predicate's rules, and an induction on a number for rules that step by more than one. */
export function ruleUses(goal: Goal, { predicates }: Subject): Step[] {
  const rules = predicates.flatMap(({ constructors }) => constructors);
  const facts = goal.facts.slice(-2).map(({ name }) => ` ${name}`);
  const [ih] = goal.fresh('ih');
  const numbers = predicates.length ? goal.values.filter(isNatural).slice(0, 1) : [];
  return [
    ...(goal.shape === '∃' ? rules.flatMap((rule) => ['', ...facts].map((fact) => closer(`exact ⟨_, ${rule}${fact}⟩`))) : []),
    ...numbers.map(({ name }) =>
      step(`induction ${name} using Nat.strongRecOn\nrename_i ${name} ${ih}\nrcases ${name} with _ | _ | ${name}`, -1.5),
    ),
  ];
}

/** Where an accumulator starts, and the operators for which that is the unit. */
const STARTS = new Map([
  ['[]', '++'],
  ['#[]', '++'],
  ['""', '++'],
  ['0', '+'],
  ['1', '*'],
]);

/** An equation about `f xs []` is no use as its own induction hypothesis; the same about `f xs acc` is. */
export function generalisations(goal: Goal, { recursive }: Subject): Step[] {
  const { target } = goal;
  const equals = outermost(lex(target)).find(({ text }) => text === '=');
  if (goal.shape !== '=' || !equals) return [];
  const [acc] = goal.fresh('acc');
  const sides = [target.slice(0, equals.start).trim(), target.slice(equals.end).trim()];
  return sides.flatMap((call, index) => {
    const other = /[^\p{L}\p{N}_.' ]/u.test(sides[1 - index]!) ? `(${sides[1 - index]})` : sides[1 - index]!;
    if (!recursive.some((name) => lastPart(name) === lastPart(headOf(call)))) return [];
    return [...call.matchAll(/(?<= )\S+/g)].flatMap(({ 0: start, index: at }) => {
      const operator = STARTS.get(start);
      if (!operator) return [];
      const general = call.slice(0, at) + acc + call.slice(at + start.length);
      const results = [`${other} ${operator} ${acc}`, ...(operator === '++' ? [`${acc} ${operator} ${other}`] : [])];
      return results.map((result) => step(`suffices ∀ ${acc}, ${general} = ${result} by simp [this]`, 0.6));
    });
  });
}

const OPERATORS = [
  ['+', 'HAdd.hAdd', 'Add.add'],
  ['-', 'HSub.hSub', 'Sub.sub'],
  ['*', 'HMul.hMul', 'Mul.mul'],
  ['++', 'HAppend.hAppend', 'Append.append'],
  ['==', 'BEq.beq'],
  ['≤', 'LE.le'],
  ['<', 'LT.lt'],
  ['∈', 'Membership.mem'],
] as const;

/** Spells an operator as the function that an instance gives for it, where the likeliest definition is the project's and is not in sight. */
export function operators(goal: Goal, [best]: Premise[], { definitions }: Subject): Step[] {
  if (!best || !isOwn(best) || definitions.includes(best.written)) return [];
  return OPERATORS.filter(([symbol]) => goal.target.includes(` ${symbol} `)).map(([, ...methods]) =>
    step(`simp only${list(methods)}`, -0.6),
  );
}
