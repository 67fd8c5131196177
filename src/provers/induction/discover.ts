// Proves a goal about the project's own recursive definitions by inventing the lemmas that it needs.
import { Conversation } from '../../lean/conversation';
import { Problem } from '../../problem';
import type { Goal } from '../../terms/goal';
import { constantsIn, freshName, telescope, type Term } from '../../terms/term';
import { grindFilter, isNewToGrind } from '../automation/grind';
import { list } from '../automation/moves';
import { isOwn } from '../automation/recursion';
import { availableTactics } from '../available-tactics';
import { canRun } from '../refute/effects';
import { rigOn } from '../refute/rig';
import type { Prover, Task } from '../task';
import { goalAfter, type Reached } from './attempt';
import { Discovery } from './discovery';
import { relevantFacts } from './generalise';
import { Theory } from './theory';
import { inFull, writeUp } from './write-up';

const MOST_THEOREMS = 6;

/** The goal after one more step, if that leaves exactly one. */
async function further(task: Task, reached: Reached, step: string): Promise<Reached> {
  const [check] = step ? await task.checker.check([step], { signal: task.signal, after: reached.after, quiet: true }) : [];
  return check?.goals.length === 1 && check.status === 'open'
    ? goalAfter(task, `${reached.after}\n${step}`.trim(), check.goals[0]!)
    : reached;
}

/** Where definitions that do not recur hide all that an induction could go along, they are unfolded first. */
function unfolding({ constants }: Theory, terms: Term[]): string {
  const visible = constantsIn(...terms).flatMap((name) => constants.get(name) ?? []);
  if (visible.some(({ kind }) => kind !== 'plain')) return '';
  const plain = [...constants.values()].filter(({ kind }) => kind === 'plain').map(({ written }) => written);
  return `simp only${list(plain)}${terms.length > 1 ? ' at *' : ''}`;
}

/** Names the goal's own binders, so that an induction can go along them. */
function introducing({ target, hypotheses }: Goal): string {
  const taken = new Set(hypotheses.map(({ name }) => name));
  const names = telescope(target).binders.map(({ name, bracket }) => (bracket === '[' ? '_' : freshName(name === '_' ? 'h' : name, taken)));
  return names.length ? `intro ${names.join(' ')}` : '';
}

async function invent(task: Task): Promise<boolean> {
  const { file, text, site, signal, checker, trace } = task;
  const place = { file, text, offset: site.start, signal };
  if (task.goals.length !== 1) return false;
  const [library, tactics, first] = await Promise.all([
    task.library(),
    availableTactics(file, text, site.start, signal),
    goalAfter(task, '', task.goals[0]!),
  ]);
  const introduced = await further(task, first, introducing(first.goal));
  const { goal } = introduced;
  const lean = new Conversation(place);
  const theory = new Theory(rigOn(lean), library, goal);
  const terms = [goal.target, ...relevantFacts(goal, theory)];
  if (!constantsIn(...terms).some((name) => library.resolve(name).some(isOwn))) return false;
  await lean.during(async () => (await canRun(lean)) && theory.learn(terms));
  if (theory.constants.size === 0) return false;
  const own = library.lemmas({ goals: task.goals }, 32).filter((lemma) => isOwn(lemma) && isNewToGrind(lemma));
  const theorems = tactics.has('grind')
    ? (await grindFilter(task)(own.slice(0, MOST_THEOREMS), signal)).map(({ written }) => written)
    : undefined;
  const stage = trace.stage('automation', 'Lemmas');
  const unfolded = await further(task, introduced, unfolding(theory, terms));
  const start = await further(task, unfolded, introducing(unfolded.goal));
  const proved = await new Discovery(task, theory, stage, theorems).run(start.goal, start.after);
  if (!proved) return false;
  for (const steps of [await writeUp(task, proved), inFull(proved)]) {
    const script = steps.join('\n');
    const count = steps.filter((step) => step.startsWith('have ')).length;
    const summary = count === 0 ? 'Proved by automation' : `Proved with ${count === 1 ? 'one new lemma' : `${count} new lemmas`}`;
    const [check] = await checker.check([script], { signal });
    if (check!.status === 'closed' && !(await task.submit({ script, stage: 'automation', summary }))) return true;
  }
  return false;
}

export const discover: Prover = (task) =>
  invent(task).catch((error: unknown) => {
    // A definition that recurs or grows without end can take Lean down when it is run. The search beside this goes on.
    if (error instanceof Problem && error.kind === 'lean-failed') return false;
    throw error;
  });
