// A goal as one closed proposition, which is what is tested and what a disproof denies.
import { printing } from '../../lean/printing';
import type { Goal } from '../../terms/goal';
import { atLowestLevels, withoutLevels } from '../../terms/levels';
import { parseTerm } from '../../terms/parse';
import { printTerm } from '../../terms/print';
import { readPrintedGoal } from '../../terms/printed-goal';
import { argumentsOf, constant, constantsIn, headName, HOLE, mapChildren, source, subterms, type Term } from '../../terms/term';
import type { Conversation } from '../../lean/conversation';

/** The goal must be in exact printing. There is no statement while a part of it is still to be found. */
export function statementOf({ hypotheses, target }: Goal): Term | undefined {
  const statement = hypotheses.reduceRight<Term>(
    (body, { name, role, type, value }) =>
      value
        ? { kind: 'let', keyword: 'let', name, type, value, body }
        : { kind: 'forall', name, bracket: role === 'instance' ? '[' : '(', type, body },
    target,
  );
  return subterms(statement).some((each) => each.kind === 'hole' && each.text !== '_') ? undefined : atLowestLevels(statement);
}

/** A tactic in a statement, as in `a[i - 1]`, leaves its proof in a constant that does not exist above the theorem. Any other proof will do. */
const withProofs = (term: Term, proof: (args: Term[]) => Term): Term =>
  /\._proof_\d/.test(headName(term)) ? proof(argumentsOf(term)) : mapChildren(term, (child) => withProofs(child, proof));

/** The statement as Lean can read it above the theorem. */
export const exactSource = (statement: Term): string =>
  printTerm(withProofs(statement, () => source('(by first | omega | get_elem_tactic)')));

/** A proof that is taken on trust. It still names what it rested on, so that those hypotheses are tested before it. */
const trusted = (args: Term[]): Term =>
  args
    .filter(({ kind }) => kind === 'variable')
    .reduce<Term>((body, value) => ({ kind: 'let', keyword: 'have', name: '_', type: HOLE, value, body }), constant('lcProof'));

async function printed(lean: Conversation, code: string, show: string): Promise<string | undefined> {
  const answer = await lean.ask(`example : ${code} := by (${show}); sorry`);
  return answer && readPrintedGoal(answer).target.replace(/\n +/g, '\n    ');
}

/** Ordinary printing can lose a type, and then says something else. So each is checked to be the statement. */
const STYLES = [[], ['funBinderTypes', 'numericTypes', 'coercions.types'], ['analyze', 'proofs']];

/** The statement as a person would write it, or as near as Lean can read back. */
export async function sourceOf(lean: Conversation, statement: Term): Promise<string> {
  const exact = exactSource(statement);
  for (const options of STYLES) {
    const shown = await printed(lean, exact, `${options.map((name) => `set_option pp.${name} true in `).join('')}trace_state`);
    const isSame =
      shown &&
      (await lean.ask(`set_option autoImplicit false in example : (${shown}) = (${exact}) := by with_reducible_and_instances rfl`));
    if (isSame === '') return shown!;
  }
  return exact;
}

/** What is run in place of the statement. Real numbers cannot be computed with, so they are taken at rational points. */
export async function computable(lean: Conversation, statement: Term): Promise<Term | undefined> {
  if (!constantsIn(statement).includes('Real')) return withoutLevels(withProofs(statement, trusted));
  const rational = (await sourceOf(lean, statement)).replace(/ℝ|(?<![\w.])Real(?![\w.])/g, 'Rat');
  const exact = await printed(lean, rational, printing('exact', 'trace_state'));
  return exact ? withoutLevels(parseTerm(exact)) : undefined;
}
