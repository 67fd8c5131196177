// Looks for a counterexample to a hole or a whole theorem, and tells which of the two is false.
import { findBody } from '../../lean/body';
import { lex } from '../../syntax/lexer';
import { commandAt } from '../../syntax/outline';
import { allBlocks, blocksIn } from '../../syntax/steps';
import type { Site } from '../../syntax/target';
import { applyEdits, contains, Lines, slice, startsIn } from '../../text/text';
import type { Counterexample } from '../events';
import { recursorsAt } from '../repair/measures';
import type { Context } from '../task';
import { testFully, testGoal } from './test-goal';
import type { TestResult } from './test-statement';

export type Tested = { testing: 'false'; counterexample: Counterexample } | Exclude<TestResult, { testing: 'false' }>;

/** How far back from a hole the step that went wrong is looked for. */
const MOST_STEPS = 12;
const MOST_GOALS = 6;

async function testAt({ file, signal }: Context, text: string, site: Site, budgetMs: number): Promise<TestResult> {
  const checker = file.checker(text, site);
  const [goal] = await checker.goals(signal);
  return goal ? testFully({ file, text, site, checker, signal }, goal, undefined, budgetMs) : { testing: 'untested' };
}

const scoped = (result: TestResult, scope: Counterexample['scope']): Tested =>
  result.testing === 'false' ? { testing: 'false', counterexample: { ...result.refutation, scope } } : result;

/** Tests the statement of the theorem at the offset, whatever its proof is like. */
export async function testTheorem(context: Context, offset: number, budgetMs: number): Promise<Tested> {
  const { file, text, signal } = context;
  const command = commandAt(text, offset);
  const body = command && (await findBody(file, text, command, signal));
  if (!body?.isProof || body.statementError) return { testing: 'untested' };
  const hole = text.startsWith(':=', body.start - 2) ? ' sorry' : ':= sorry';
  const end = body.start + hole.length;
  const bare = applyEdits(text, [{ start: body.start, end: body.end, text: hole }]);
  return scoped(await testAt(context, bare, { start: end - 'sorry'.length, end, mode: 'term' }, budgetMs), 'statement');
}

/** Goes back from a false hole to the last step before which every goal still seems to hold. */
async function wrongStep(context: Context, hole: Site): Promise<Counterexample['wrongStep']> {
  const { file, text, signal } = context;
  const body = commandAt(text, hole.start)?.body;
  const path = allBlocks(body ? blocksIn(text, body) : [])
    .filter((block) => block.kind !== 'conv' && contains(block, hole.start))
    .flatMap((block) =>
      block.steps
        .filter(({ start }) => start < hole.start)
        .map((step) => ({ step, site: { start: step.start, end: block.end, mode: 'tactic' as const } })),
    )
    .sort((a, b) => b.step.start - a.step.start);
  const known = new Map<string, TestResult['testing']>();
  for (const { step, site } of path.slice(0, MOST_STEPS)) {
    const checker = file.checker(text, site);
    const goals = await checker.goals(signal);
    const isFalse = (): boolean => goals.some((goal) => known.get(goal) === 'false');
    for (const [index, goal] of goals.slice(0, MOST_GOALS).entries())
      if (!known.has(goal) && !isFalse())
        known.set(goal, (await testGoal({ file, text, site, checker, signal }, goal, `rotate_left ${index}`)).testing);
    if (isFalse()) continue;
    const holds = goals.length > 0 && goals.every((goal) => known.get(goal) === 'holds');
    return holds ? { line: new Lines(text).positionAt(step.start).line + 1, text: slice(text, step).split('\n')[0]! } : undefined;
  }
  return undefined;
}

/** With no `termination_by`, the goals of `decreasing_by` are for a measure that Lean has only guessed. */
const hasGuessedGoal = (text: string, site: Site): boolean =>
  recursorsAt(text, site.start).some(({ proof, measure }) => startsIn(proof, site) && measure.start === measure.end);

export async function testHole(context: Context, site: Site, budgetMs: number): Promise<Tested> {
  const { text } = context;
  if (hasGuessedGoal(text, site)) return { testing: 'untested' };
  const body = commandAt(text, site.start)?.body;
  const before = body ? lex(text, { start: body.start, end: site.start }) : [];
  const isWhole = body !== undefined && body.start <= site.start && before.every((token) => token.text === 'by');
  const hole = await testAt(context, text, site, budgetMs);
  if (hole.testing === 'holds' || isWhole) return scoped(hole, 'statement');
  const theorem = await testTheorem(context, site.start, budgetMs);
  if (theorem.testing === 'false') return theorem;
  if (hole.testing !== 'false') return hole;
  return { testing: 'false', counterexample: { ...hole.refutation, scope: 'hole', wrongStep: await wrongStep(context, site) } };
}
