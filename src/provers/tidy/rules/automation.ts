// Automation in place of a stretch of proof. It is given what the stretch itself unfolds and cites.
import { boundInProof } from '../../../syntax/binders';
import type { Token } from '../../../syntax/lexer';
import { callsIn, spanOf } from '../../../syntax/phrases';
import { slice, type Edit } from '../../../text/text';
import { change, list, replace, type Change, type Draft, type Rule } from '../change';
import { headOf, lineage, readClaim, restOf, tokensFrom, type Place } from '../places';
import { constantIn } from '../vocabulary';
import { onAllCases, readSplit } from './arms';
import { leadingBinders } from './statements';
import { partsOf } from './terms';

const MOST_LEMMAS = 6;
/** Automation is about half as likely to do the work of this many tokens as of a few. */
const HALF_CHANCE_SIZE = 60;

const namesOf = (tokens: Token[]): string[] => [
  ...new Set(tokens.flatMap(({ kind, text }) => (kind === 'name' ? [constantIn(text)] : []))),
];

/** The statements that the place helps to prove, innermost first. */
const statementsAround = ({ parent }: Place, { vocabulary }: Draft): Token[][] => [
  ...(parent ? lineage(parent) : []).flatMap(({ step }) => [readClaim(step)?.type ?? []]).filter((type) => type.length > 0),
  vocabulary.statement,
];

/** Tactics that may do the work of `stretch` towards `statement`, each with its chance. */
function closers(stretch: Token[], statement: Token[], { vocabulary }: Draft): [tactic: string, chance: number][] {
  const { definitions, usable, tactics, locals } = vocabulary;
  const cited = namesOf(stretch);
  const some = (names: string[]): string => list([...new Set(names)].slice(0, MOST_LEMMAS));
  const unfolded = namesOf([...statement, ...stretch]).filter((name) => definitions.has(name));
  const lemmas = cited.filter((name) => usable.has(name) && !definitions.has(name));
  const forGrind = (names: string[]): string => `grind${some(names.filter((name) => usable.has(name)))}`;
  // A hypothesis that the stretch itself brings in has no name before it, but `*` finds it.
  const inner = new Set(boundInProof(stretch).map(({ name }) => name));
  const rules = callsIn(stretch).flatMap(({ items }) => items.flatMap(([first]) => (first!.kind === 'name' ? [first!.text] : [])));
  const outer = rules.filter((name) => !inner.has(name.split('.')[0]!) && !/^d?if_/.test(name));
  const rewrites = [...(outer.length ? outer : unfolded), ...(outer.length < rules.length ? ['*'] : [])];
  const global = [...unfolded, ...outer.filter((name) => !locals.has(name))];
  const isShort = stretch.length < 30;
  const finish = cited.includes('omega') ? ' <;> omega' : '';
  const isArithmetic = cited.some((name) => /^(omega|(Nat|Int)\.\w+)$/.test(name));
  const all: [string, number][] = [
    [forGrind(unfolded), 0.3],
    [forGrind([...unfolded, ...lemmas]), 0.2],
    ['grind', 0.2],
    ['omega', isArithmetic && isShort && rules.length === 0 ? 0.25 : 0.02],
    [`simp${some(rewrites)}${finish}`, rules.length ? 0.3 : 0.08],
    [`simp only${some(rewrites)}${finish}`, finish && outer.length ? 0.2 : 0],
    [`simp${some([...global, '*'])}${finish}`, 0.12],
    [`simp_all${some(global)}${finish}`, 0.15],
    ['simp_all', 0.08],
    ['simp', isShort ? 0.08 : 0.02],
  ];
  const odds = 1 / (1 + (stretch.length / HALF_CHANCE_SIZE) ** 2);
  return all
    .filter(([tactic], index) => tactics.has(tactic.split(' ')[0]!) && all.findIndex(([other]) => other === tactic) === index)
    .map(([tactic, chance]) => [tactic, chance * odds]);
}

const searching = (tactic: string, chance: number, edit: Edit): Change => ({ edits: [edit], chance, searches: tactic.split(' ')[0] });
const needsInduction = (tokens: Token[]): boolean => tokens.some(({ text }) => /^(fun_)?induction$/.test(text));

/** One tactic for all that is left of a block. */
export const closedAtOnce: Rule = (place, draft) => {
  const previous = place.block.steps[place.index - 1];
  const stretch = tokensFrom(place);
  if (place.block.kind !== 'proof' || /^(·|case|next)$/.test(headOf(place.step))) return [];
  // `grind` and `simp_all` introduce what they need, so the place before an `intro` is as good as the one after.
  const odds = (needsInduction(stretch) ? 0.15 : 1) * (previous && /^r?intros?$/.test(headOf(previous)) ? 0.15 : 1);
  return closers(stretch, statementsAround(place, draft)[0]!, draft).map(([tactic, chance]) =>
    searching(tactic, chance * odds, replace(restOf(place), tactic)),
  );
};

/** The induction or the cases stay, and one tactic closes them all. */
export const closedByCases: Rule = (place, draft) => {
  const split = readSplit(place);
  if (!split) return [];
  const stretch = tokensFrom(place).filter(({ start }) => start >= split.head.end && start < split.end);
  const odds = needsInduction(stretch) ? 0.1 : needsInduction([place.step.tokens[0]!]) ? 1 : 0.2;
  // Each case is a stretch of its own, and the longest is the hardest.
  const share = Math.min(4, 1 + (stretch.length / HALF_CHANCE_SIZE) ** 2);
  return closers(stretch, statementsAround(place, draft)[0]!, draft).map(([tactic, chance]) =>
    searching(tactic, Math.min(0.6, chance * odds * share), onAllCases(split, tactic)),
  );
};

/** An induction that follows a definition's own recursion leaves cases that automation can close. */
export const closedByRecursion: Rule = (place, draft) => {
  const { script, vocabulary } = draft;
  const stretch = tokensFrom(place);
  const claim = place.parent && readClaim(place.parent.step);
  const isWholeProof = place.index === 0 && (!place.parent || claim?.proof === place.block);
  if (!isWholeProof || !needsInduction(stretch) || !vocabulary.tactics.has('fun_induction')) return [];
  const statement = statementsAround(place, draft)[0]!;
  const variables = claim ? leadingBinders(script, claim.type).groups.flatMap(({ names }) => names) : [];
  const margin = `\n${' '.repeat(Math.max(0, place.step.tokens[0]!.margin))}`;
  const intro = variables.length ? `intro ${variables.join(' ')}${place.step.tokens[0]!.margin < 0 ? '; ' : margin}` : '';
  const recursive = namesOf(statement).filter((name) => vocabulary.recursive.has(name));
  const finishers = closers(stretch, statement, draft).filter(([tactic]) => tactic.includes('['));
  return recursive
    .slice(0, 2)
    .flatMap((name) =>
      finishers.map(([tactic]) => searching(tactic, 0.1, replace(restOf(place), `${intro}fun_induction ${name} <;> ${tactic}`))),
    );
};

const LEAST_TERM = 6;

/** A long proof term, whole or in part, becomes `by` and one tactic. */
export const closedTerms: Rule = (place, draft) => {
  const claim = readClaim(place.step);
  const statement = statementsAround(place, draft)[0]!;
  const whole = claim?.type.length && !claim.proof ? [{ span: { start: claim.assign.end, end: place.step.end }, tokens: claim.value }] : [];
  return [
    ...whole.flatMap(({ span, tokens }) =>
      closers(tokens, claim!.type, draft).map(([tactic, chance]) => searching(tactic, chance, replace(span, ` by ${tactic}`))),
    ),
    ...partsOf(place.step).flatMap(({ span, tokens, isArgument }) => {
      if (tokens.length < LEAST_TERM || tokens[0]!.text === 'by' || slice(draft.script, spanOf(tokens)).includes('?_')) return [];
      return closers(tokens, statement, draft).map(([tactic, chance]) =>
        searching(tactic, chance / 2, replace(span, isArgument ? `(by ${tactic})` : `by ${tactic}`)),
      );
    }),
  ];
};

/** `omega` reads every hypothesis, so where a plainer tactic does, the proof is quicker to check. */
export const quickerTactic: Rule = ({ step, block }) =>
  step.tokens.length === 1 && headOf(step) === 'omega' && block.kind === 'proof'
    ? ['assumption', 'decide', 'simp'].map((tactic) => change(0.08, replace(step, tactic)))
    : [];

/** The lemma that Lean's own search found for what a block proves. */
export const libraryLemma: Rule = (place, { script, vocabulary }) => {
  const found = place.index === 0 ? vocabulary.lemmas.get(slice(script, place.block)) : undefined;
  return found ? [change(0.8, replace(place.block, found))] : [];
};
