// Says where a failed run is stuck: the goals that its best attempt leaves, and that attempt if it is real progress.
import { inTime } from '../clock';
import { lex } from '../syntax/lexer';
import { splice } from '../syntax/splice';
import type { Site } from '../syntax/target';
import { namesOf, readPrintedGoal } from '../terms/printed-goal';
import type { Outcome, StuckGoal } from './events';
import { movedTo } from './goal-task';
import { makesProgress } from './progress';
import { testGoal } from './refute/test-goal';
import { embedded, holesOf, partialProof } from './repair/salvage';
import type { Task } from './task';

/** For finding the goals, and again for testing them. Each usually takes a second or less. */
const LIMIT_MS = 10_000;
const MOST_TESTED = 4;

type Stuck = Pick<Extract<Outcome, { verdict: 'failed' }>, 'stuck' | 'partial'>;

/** One of a task's goals. */
interface OpenGoal {
  task: Task;
  index: number;
  goal: string;
}

interface Attempt {
  /** It has no error, and `sorry` for each of the goals. */
  script: string;
  open: OpenGoal[];
  isProgress: boolean;
}

const goalsOf = (task: Task): OpenGoal[] => task.goals.map((goal, index) => ({ task, index, goal }));
const hypothesesIn = (goal: string): number => namesOf(readPrintedGoal(goal)).length;

function isSameGoal(a: string, b: string): boolean {
  const [first, second] = [a, b].map((goal) => JSON.stringify({ ...readPrintedGoal(goal), tag: undefined }));
  return first === second;
}

async function goalsAt(task: Task, script: string, part: Site): Promise<OpenGoal[]> {
  const { text, site } = embedded(task, script, part);
  return goalsOf(await movedTo(task, text, site));
}

async function readAttempt(task: Task, draft: string): Promise<Attempt | undefined> {
  const script = await partialProof(task, draft);
  if (script === undefined) return undefined;
  const open: OpenGoal[] = [];
  for (const hole of holesOf(script)) {
    // Under `all_goals`, one `sorry` stands for them all.
    const lead = lex(script, { start: 0, end: hole.start }).at(-1);
    open.push(...(await goalsAt(task, script, lead?.text === 'all_goals' ? { ...hole, start: lead.start } : hole)));
  }
  const fewest = Math.min(...open.map(({ goal }) => hypothesesIn(goal)));
  const isProgress =
    open.length > 0 &&
    !task.goals.every((first) => open.some(({ goal }) => isSameGoal(goal, first))) &&
    // A base case has no induction hypothesis and no smaller value, so it is shorter than those left open.
    (await makesProgress(script, async ({ start, end }) => {
      const [closed] = await goalsAt(task, script, { start, end, mode: 'tactic' });
      return !closed || hypothesesIn(closed.goal) < fewest;
    }));
  return { script, open, isProgress };
}

async function tested(open: OpenGoal[], cancel: AbortSignal): Promise<StuckGoal[]> {
  const stuck = open.map(({ goal }): StuckGoal => ({ goal, testing: 'untested' }));
  await inTime(cancel, LIMIT_MS, async (signal) => {
    for (const [place, { task, index, goal }] of open.slice(0, MOST_TESTED).entries()) {
      const skipEarlier = Array<string>(index).fill('sorry').join('\n') || undefined;
      stuck[place] = { goal, ...(await testGoal({ ...task, signal }, goal, skipEarlier)) };
    }
  });
  return stuck;
}

const readInTime = (task: Task, draft: string, cancel: AbortSignal): Promise<Attempt | undefined> =>
  inTime(cancel, LIMIT_MS, (signal) => readAttempt({ ...task, signal }, draft));

/** The goals at the steps of a script that fail or are left open. It runs after the deadline, so only `cancel` stops it. */
export async function goalsLeftBy(task: Task, script: string, cancel: AbortSignal): Promise<Stuck['stuck']> {
  const attempt = await readInTime(task, script, cancel);
  return attempt?.open.length ? tested(attempt.open, cancel) : undefined;
}

/** With no draft that stands, the run is stuck at the goals that it was given. */
export async function whereStuck(task: Task, draft: string | undefined, cancel: AbortSignal): Promise<Stuck> {
  const attempt = draft === undefined ? undefined : await readInTime(task, draft, cancel);
  const stuck = await tested(attempt?.open.length ? attempt.open : goalsOf(task), cancel);
  if (!attempt?.isProgress || stuck.some(({ testing }) => testing === 'false')) return { stuck };
  const summary = `A partial proof with ${stuck.length === 1 ? 'one goal' : `${stuck.length} goals`} left`;
  return { stuck, partial: { edit: splice(task.text, task.site, attempt.script), proof: attempt.script, summary } };
}
