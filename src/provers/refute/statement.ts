// A goal as one closed proposition, which is what is tested and what a disproof denies.
import { printing } from '../../lean/printing';
import type { Goal } from '../../terms/goal';
import { atLowestLevels, withoutLevels } from '../../terms/levels';
import { parseTerm } from '../../terms/parse';
import { printTerm } from '../../terms/print';
import { readPrintedGoal } from '../../terms/printed-goal';
import { constantsIn, subterms, type Term } from '../../terms/term';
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

async function printed(lean: Conversation, source: string, show: string): Promise<string | undefined> {
  const answer = await lean.ask(`example : ${source} := by (${show}); sorry`);
  return answer && readPrintedGoal(answer).target.replace(/\n +/g, '\n    ');
}

/** Ordinary printing can lose a type, and then says something else. So each is checked to be the statement. */
const STYLES = [[], ['funBinderTypes', 'numericTypes', 'coercions.types'], ['analyze', 'proofs']];

/** The statement as a person would write it, or as near as Lean can read back. */
export async function sourceOf(lean: Conversation, statement: Term): Promise<string> {
  const exact = printTerm(statement);
  for (const options of STYLES) {
    const source = await printed(lean, exact, `${options.map((name) => `set_option pp.${name} true in `).join('')}trace_state`);
    const isSame =
      source &&
      (await lean.ask(`set_option autoImplicit false in example : (${source}) = (${exact}) := by with_reducible_and_instances rfl`));
    if (isSame === '') return source!;
  }
  return exact;
}

/** What is run in place of the statement. Real numbers cannot be computed with, so they are taken at rational points. */
export async function computable(lean: Conversation, statement: Term): Promise<Term | undefined> {
  if (!constantsIn(statement).includes('Real')) return withoutLevels(statement);
  const rational = (await sourceOf(lean, statement)).replace(/ℝ|(?<![\w.])Real(?![\w.])/g, 'Rat');
  const exact = await printed(lean, rational, printing('exact', 'trace_state'));
  return exact ? withoutLevels(parseTerm(exact)) : undefined;
}
