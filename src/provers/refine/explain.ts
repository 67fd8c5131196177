// Adds to an attempt's errors what Lean's messages leave out: the goal at each, and the steps that it kept Lean from.
import type { ScriptError } from '../../lean/types';
import { parseScript } from '../../syntax/script';
import { allBlocks } from '../../syntax/steps';
import { Lines, slice, startsIn, type Span } from '../../text/text';
import type { Task } from '../task';
import { hasRun } from './examine';
import { goalsAtSites } from './inner-goals';
import type { Candidate } from './judge';
import { gapsOf, holdsError, offsetOf } from './parts';

const SHORT = 40;

/** `grind` follows its goal with pages on its own state. */
export const withoutDiagnostics = (message: string): string => message.replace(/\n\[grind\] [^]*/, '');

/** A draft's lemmas stand in most of its goals, and are spelt out only in the first. `shown` holds the hypotheses so far. */
const abridged = (goal: string, shown: Set<string>): string =>
  goal
    .split(/\n(?=\S)/)
    .map((entry) => {
      const isRepeated = entry.length > SHORT && shown.has(entry) && !entry.startsWith('⊢');
      shown.add(entry);
      return isRepeated ? `${entry.split(' :', 1)[0]} : (as above)` : entry;
    })
    .join('\n');

function unchecked({ script, check }: Candidate, gap: Span): string | undefined {
  const block = allBlocks([parseScript(script)]).findLast(({ steps }) => steps.some(({ start }) => start === gap.start));
  const next = block?.steps.find(({ start }) => start >= gap.end);
  if (!block || !next || holdsError(script, check.errors, { start: next.start, end: block.end })) return undefined;
  const lines = new Lines(script);
  return `The steps after it, to line ${lines.positionAt(block.end).line + 1}, may not have been run.`;
}

/** In the order of the script. `remarks` says what is known of a goal, by its text. */
export async function explained(task: Task, candidate: Candidate, remarks: ReadonlyMap<string, string>): Promise<ScriptError[]> {
  const { script, errors } = candidate;
  if (!hasRun(candidate)) return errors;
  const gaps = gapsOf(candidate);
  const gapOf = (error: ScriptError): Span | undefined => gaps.find((gap) => startsIn(gap, { start: offsetOf(script, error), end: 0 }));
  const lackGoal = gaps.filter((gap) => !errors.some((error) => gapOf(error) === gap && error.message.includes('⊢')));
  const goals = await goalsAtSites(task, script, lackGoal);
  const shown = new Set<string>();
  const told = new Set<Span>();
  return errors
    .toSorted((a, b) => a.line - b.line)
    .map((error) => {
      const gap = gapOf(error);
      const said = [withoutDiagnostics(error.message)];
      if (gap && !told.has(gap)) {
        told.add(gap);
        const own = goals[lackGoal.findIndex((each) => each === gap)] ?? [];
        const remark = slice(script, gap) === 'sorry' ? remarks.get(own[0] ?? '') : unchecked(candidate, gap);
        said.push(
          ...(own.length ? [`The goal there:\n${own.map((goal) => abridged(goal, shown)).join('\n\n')}`] : []),
          ...(remark ? [remark] : []),
        );
      }
      return { ...error, message: said.join('\n') };
    });
}
