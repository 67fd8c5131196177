// Proves the goal at one site: sets the task, and prepares what the provers find for the gate.
import { lex, type Token } from '../lean/lexer';
import { commandAt } from '../lean/outline';
import { splice } from '../lean/splice';
import { allBlocks, blocksIn, type Step } from '../lean/steps';
import { applyEdits, contains, hang } from '../lean/text';
import type { Site, Target } from '../lean/types';
import { closeQuickly } from './automation/automation';
import type { Referee } from './referee';
import type { Context, Found, Task } from './task';
import { expand, tidy } from './tidy';

const REST_LIMIT_MS = 10_000;

export interface SiteTask extends Task {
  /** The last unfinished script that a prover offered. */
  draft?: string;
}

function runsForEachGoal(text: string, site: Site): boolean {
  const body = commandAt(text, site.start)?.body;
  const around =
    body && site.mode === 'tactic'
      ? allBlocks(blocksIn(text, body)).flatMap(({ steps }) => steps.filter((step) => contains(step, site.start)))
      : [];
  const isOwn = (step: Step, { start }: Token): boolean => start < site.start && !step.blocks.some((block) => contains(block, start));
  return around.some((step) => step.tokens.some((token) => /^(<;>|all_goals)$/.test(token.text) && isOwn(step, token)));
}

const alternatives = (scripts: string[]): string =>
  scripts.some((script) => script.includes('\n'))
    ? `solve\n${scripts.map((script) => `| ${hang(script, 2)}`).join('\n')}`
    : `solve | ${scripts.join(' | ')}`;

/** A hole after `<;>` stands for several goals, and the checker sees the first. This covers those that the scripts so far do not. */
async function coverRest(
  task: Task,
  scripts: string[],
  finish: (scripts: string[]) => Promise<string | undefined>,
): Promise<string | undefined> {
  const edit = splice(task.text, task.site, alternatives([...scripts, 'sorry']));
  const text = applyEdits(task.text, [edit]);
  const { start, end } = lex(text, { start: edit.start, end: edit.start + edit.text.length }).findLast((token) => token.text === 'sorry')!;
  const site: Site = { start, end, mode: 'tactic' };
  const checker = task.file.checker(text, site);
  const goals = await checker.goals(task.signal);
  if (goals.length === 0) return finish(scripts);
  const rest: Task = {
    ...task,
    text,
    site,
    checker,
    goals,
    offer: () => undefined,
    submit: async ({ script }) => coverRest(task, [...scripts, await tidy(rest, script, task.signal)], finish),
  };
  return (await closeQuickly(rest, REST_LIMIT_MS)) ? undefined : 'It closes only the first of the goals that this hole stands for.';
}

/** `cancel` alone stops the tidying and the gate, so a proof found at the last moment is not lost. */
export async function taskAt(context: Context, site: Site, kind: Target['kind'], referee: Referee, cancel: AbortSignal): Promise<SiteTask> {
  const { file, text, trace } = context;
  const checker = file.checker(text, site);
  const goals = await checker.goals(context.signal);
  trace.emit({ type: 'goal', goals });
  const judge = (found: Found, proof: string): Promise<string | undefined> =>
    referee.judge({ ...found, kind, proof, edit: splice(text, site, proof) });
  const task: SiteTask = {
    ...context,
    site,
    goals,
    checker,
    offer: (script) => void (task.draft = script),
    async submit(found) {
      const expanded = await expand(checker, found.script, AbortSignal.any([cancel, AbortSignal.timeout(Math.ceil(referee.leftMs))]));
      if (expanded === undefined) return 'A search tactic in it gave no suggestion that works.';
      // Tidying is not spent on proofs that will most likely lean on the same unproved lemma.
      const tidied = referee.best ? expanded : await tidy(task, expanded, cancel);
      if (runsForEachGoal(text, site)) {
        return coverRest(task, [tidied], async (scripts) => (await judge(found, scripts.at(-1)!)) && judge(found, alternatives(scripts)));
      }
      const refusal = await judge(found, tidied);
      return refusal && tidied !== expanded ? judge(found, expanded) : refusal;
    },
  };
  return task;
}
