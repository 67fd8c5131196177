// Looks for a counterexample to a hole or a whole theorem, and tells which of the two is false.
import { findBody } from '../../lean/body';
import { lex } from '../../syntax/lexer';
import { commandAt } from '../../syntax/outline';
import { allBlocks, blocksIn } from '../../syntax/steps';
import type { Site } from '../../syntax/target';
import { applyEdits, contains, Lines, slice } from '../../text/text';
import type { Counterexample } from '../events';
import type { Context } from '../task';
import { BRIEF_MS, testFully } from './test-goal';
import type { TestResult } from './test-statement';

export type Tested = { testing: 'false'; counterexample: Counterexample } | Exclude<TestResult, { testing: 'false' }>;

/** How far back from a hole the step that went wrong is looked for. */
const MOST_STEPS = 12;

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

/** Goes back from a false hole to the last step before which the goal still seems to hold. */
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
  let after = await file.checker(text, hole).goals(signal);
  for (const { step, site } of path.slice(0, MOST_STEPS)) {
    const before = await file.checker(text, site).goals(signal);
    // A step that closes a goal worked on another one than the hole's.
    const isAside = before[0] === after[0] || (!contains(step, hole.start) && before.length > after.length);
    after = before;
    const { testing } = isAside ? { testing: 'false' } : await testAt(context, text, site, BRIEF_MS);
    if (testing === 'untested') return undefined;
    if (testing === 'holds') return { line: new Lines(text).positionAt(step.start).line + 1, text: slice(text, step).split('\n')[0]! };
  }
  return undefined;
}

export async function testHole(context: Context, site: Site, budgetMs: number): Promise<Tested> {
  const { text } = context;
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
