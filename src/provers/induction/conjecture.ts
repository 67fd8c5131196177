// A statement that might help: how it is tested, and how it is written.
import { lastPart } from '../../premises/words';
import { printTerm } from '../../terms/print';
import { readPrintedGoal } from '../../terms/printed-goal';
import { substitute } from '../../terms/substitute';
import { freshName, headName, telescope, variable, type Term } from '../../terms/term';
import { Hunt } from '../refute/hunt';
import { universal } from '../refute/logic/quantifiers';
import type { Theory, Typed } from './theory';

export interface Conjecture {
  /** The name that it would like. */
  wish: string;
  variables: Typed[];
  premises: Term[];
  conclusion: Term;
  /** The function of the project's that it says is one of Lean's, or a simpler one. */
  replaces?: string;
}

/** A conjecture as source. */
export interface Stated {
  /** Each in its brackets. */
  binders: string[];
  names: string[];
  conclusion: string;
}

/** A conjecture that has passed its tests. */
export interface Candidate extends Conjecture {
  stated: Stated;
  isProved?: boolean;
  /** How hard it was last tried, and with how many lemmas. */
  tried?: { depth: number; lemmas: number };
}

const BUDGET_MS = 100;
const LETTERS = new Map(
  Object.entries({ Nat: 'n m k j', Int: 'i j k', List: 'xs ys zs ws', Array: 'as bs cs', Bool: 'b c', String: 's t' }),
);

function lettersFor(type: Term): string[] {
  if (type.kind === 'forall') return /^(Prop|Bool)$/.test(printTerm(telescope(type).conclusion)) ? ['p', 'q'] : ['f', 'g'];
  if (type.kind === 'variable') return ['x', 'y', 'z'];
  return (LETTERS.get(headName(type)) ?? /^[a-z]/.exec(lastPart(headName(type)).toLowerCase())?.[0] ?? 'v').split(' ');
}

/** With the usual letters for its variables, so that two conjectures that say the same look the same. */
export function renamed({ fixed }: Theory, conjecture: Conjecture): Conjecture {
  const taken = new Set(fixed.map(({ name }) => name));
  const names = new Map<string, Term>();
  const variables = conjecture.variables.map(({ name: old, type }) => {
    const letters = lettersFor(type);
    const typed = { name: freshName(letters.find((letter) => !taken.has(letter)) ?? letters[0]!, taken), type: substitute(type, names) };
    names.set(old, variable(typed.name));
    return typed;
  });
  return {
    ...conjecture,
    variables,
    premises: conjecture.premises.map((each) => substitute(each, names)),
    conclusion: substitute(conjecture.conclusion, names),
  };
}

export const closed = ({ variables, premises, conclusion }: Pick<Conjecture, 'variables' | 'premises' | 'conclusion'>): Term =>
  [...variables, ...premises.map((type) => ({ name: '_', type }))].reduceRight<Term>(
    (body, binder) => ({ kind: 'forall', bracket: '(', ...binder, body }),
    conclusion,
  );

/** What running it suggests. The kernel is not asked: a conjecture that is wrongly dropped is only a chance missed. */
export async function test(theory: Theory, conjecture: Conjecture): Promise<'holds' | 'false' | 'untested'> {
  const claim = await universal(theory.rig, theory.concrete(closed(conjecture)), { isOutermost: true });
  const hunt = claim && new Hunt(theory.rig, claim);
  for await (const [first] of hunt?.failures(BUDGET_MS) ?? []) if (first!.finding.isSure) return 'false';
  return hunt?.passed ? 'holds' : 'untested';
}

/** As Lean prints it. */
export async function state({ rig, fixed }: Theory, { variables, premises, conclusion }: Conjecture): Promise<Stated | undefined> {
  const taken = new Set([...fixed, ...variables].map(({ name }) => name));
  const own = [...variables, ...premises.map((type) => ({ name: freshName('h', taken), type }))];
  const binders = [...fixed, ...own].map(({ name, type }) => `(${name} : ${printTerm(type)})`).join(' ');
  const answer = await rig.scope.lean.ask(`example ${binders} : ${printTerm(conclusion)} := by trace_state; sorry`);
  if (!answer) return undefined;
  const { groups, target } = readPrintedGoal(answer);
  const names = own.map(({ name }) => name);
  const oneLine = (text: string): string => text.replace(/\s+/g, ' ');
  const shown = groups.flatMap((group) => {
    const chosen = group.names.filter((name) => names.includes(name));
    return chosen.length ? `(${chosen.join(' ')} : ${oneLine(group.type)})` : [];
  });
  return { binders: shown, names, conclusion: oneLine(target) };
}
