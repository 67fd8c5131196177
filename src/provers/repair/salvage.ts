// Keeps what is good in a failed draft: its failing steps are mended by rule, or cut out and left to automation.
import { withTimeLimit } from '../../clock';
import { goalsIn } from '../../lean/batch';
import { isError } from '../../lean/errors';
import type { Message, ScriptError } from '../../lean/types';
import { lex } from '../../syntax/lexer';
import { holdsSorry, screen } from '../../syntax/screen';
import { parseScript, tacticsIn } from '../../syntax/script';
import { splice } from '../../syntax/splice';
import type { Site } from '../../syntax/target';
import { applyEdits, Lines } from '../../text/text';
import type { Task } from '../task';
import { fillSorry } from './holes';
import { tacticScope, type Scope } from './fault';
import { addStep, replaceStep } from './fix';
import { findFixes } from './fix-search';
import { readRedText } from './red-text';
import { rulesFor } from './rules';
import type { RepairHost } from './trial-sites';

const FIX_MS = 2500;
const FILL_MS = 4000;
const CHECK_LIMIT_MS = 20_000;
const MOST_CUTS = 24;
const MARK = 'ratchet_part';

const editableFor = (script: string): Scope => tacticScope(parseScript(script));

/** The file with the script at the task's site, and where a site of the script lies there. */
export function embedded({ text: whole, site: outer }: Task, script: string, site: Site): { text: string; site: Site } {
  const isSorry = script.slice(site.start, site.end) === 'sorry';
  const marked = applyEdits(script, [site.start === site.end ? splice(script, site, MARK) : { ...site, text: MARK }]);
  const [before, after] = applyEdits(whole, [splice(whole, outer, marked)]).split(MARK) as [string, string];
  // The checker gives a `sorry` the first goal only, and any other site all of them.
  const filler = isSorry ? 'sorry' : 'skip';
  return { text: before + filler + after, site: { mode: site.mode, start: before.length, end: before.length + filler.length } };
}

/** The script is the text being mended. */
function scriptHost(task: Task, accept: RepairHost['accept']): RepairHost {
  const { site: outer, checker, signal } = task;
  return {
    at: outer.start,
    accept,
    editableFor: (script) => Promise.resolve(editableFor(script)),
    async messages(script) {
      const [check] = await checker.check([script], { signal, allowSorry: true, limitMs: CHECK_LIMIT_MS });
      if (!/^(closed|open|error)$/.test(check!.status)) return undefined;
      const lines = new Lines(script);
      const message =
        (severity: Message['severity']) =>
        ({ line, column, endLine, endColumn, message: text }: ScriptError): Message => ({
          severity,
          text,
          start: lines.offsetAt({ line, character: column }),
          end: lines.offsetAt({ line: endLine, character: endColumn }),
        });
      // As Lean would, on the `by` before the script.
      const unsolved: Message = { severity: 'error', text: `unsolved goals\n${check!.goals.join('\n\n')}`, start: -1, end: script.length };
      return [
        ...check!.errors.map(message('error')),
        ...check!.warnings.map(message('warning')),
        ...(check!.status === 'open' && check!.goals.length ? [unsolved] : []),
      ];
    },
    embed: (script, site) => embedded(task, script, site),
  };
}

/** Puts `sorry` in place of each step that fails and the rest of its block, until Lean finds no error. */
async function cut(task: Task, host: RepairHost, script: string): Promise<string | undefined> {
  for (let cuts = 0; cuts < MOST_CUTS; cuts++) {
    const messages = await host.messages(script);
    if (!messages?.some(isError)) return messages && script;
    const { fault, trialSites } = (await readRedText(task, host, script, messages))!;
    // A `sorry` that is itself red is no cure; the cut then moves up.
    const suspect = fault.suspects.find(({ tokens }) => !tokens.some(({ text }) => text === 'sorry') || tokens.length > 2);
    if (!suspect) return undefined;
    const { scope, index, step } = suspect;
    const left = suspect.red ? goalsIn(fault.error.text).length : 0;
    const trialSite = trialSites.at(scope, index);
    const goals = left || (trialSite?.site.start === step.start ? (await trialSite.checker.goals(task.signal)).length : 1);
    const { edit } =
      fault.kind === 'no-goals' && suspect.red && index > 0
        ? { edit: { start: scope.steps[index - 1]!.end, end: scope.end, text: '' } }
        : index < scope.steps.length
          ? replaceStep(script, suspect, sorries(goals), 1, scope.end)
          : addStep(script, suspect, sorries(goals));
    script = applyEdits(script, [edit]);
  }
  return undefined;
}

const sorries = (goals: number): string => (goals > 1 ? Array<string>(goals).fill('· sorry').join('\n') : 'sorry');
const standsFor = (script: string): boolean => lex(script).some(({ text }) => !/^(sorry|admit|·|all_goals)$/.test(text));

/** The script with `sorry` at exactly the steps that remain, and no error. Undefined if it cannot be cut to that. */
export function partialProof(task: Task, script: string): Promise<string | undefined> {
  const host = scriptHost(task, () => Promise.resolve(undefined));
  return cut(task, host, script);
}

export function holesOf(script: string): Site[] {
  const tactics = tacticsIn(script);
  return lex(script).flatMap(({ start, end, text }): Site[] =>
    text === 'sorry' ? [{ start, end, mode: tactics.some((tactic) => tactic.start === start) ? 'tactic' : 'term' }] : [],
  );
}

/** Resolves to whether the draft became a proof that was accepted. Otherwise what was gained is offered to the task. */
export async function salvage(task: Task, script: string, parent: number): Promise<boolean> {
  if (!task.settings.automation || screen(script, { allowSorry: true })) return false;
  const stage = task.trace.stage('salvage', 'Mend the steps that fail', parent);
  const submit = (text: string, summary: string): Promise<string | undefined> =>
    task.submit({ script: text, stage: 'salvage', summary: `A model's draft, mended: ${summary}.` });
  const host = scriptHost(task, (text, summaries) => (holdsSorry(text) ? Promise.resolve(undefined) : submit(text, summaries.join('; '))));
  const messages = await host.messages(script);
  if (!messages) return false;

  const hurried = { ...task, signal: withTimeLimit(task.signal, FIX_MS) };
  const redText = await readRedText(hurried, host, script, messages);
  const fixed = redText && (await findFixes(hurried, redText, { host, rulesFor, parent: stage }));
  task.signal.throwIfAborted();
  if (fixed?.whole && !holdsSorry(fixed.text)) return true;

  let current = await cut(task, host, fixed?.text ?? script);
  // Automation has had the whole goal already.
  if (current === undefined || !standsFor(current)) return false;
  const holes = holesOf(current).reverse();
  const deadline = performance.now() + FILL_MS;
  for (const [done, hole] of holes.entries()) {
    const share = (deadline - performance.now()) / Math.min(2, holes.length - done);
    const found: string | undefined = share > 0 ? await fillSorry(task, host, current, hole, share, stage) : undefined;
    if (found) current = applyEdits(current, [splice(current, hole, found)]);
  }
  const summaries = [
    ...(fixed?.summaries ?? []),
    ...(holes.length
      ? [`automation closed ${holes.length === 1 ? 'one step' : `${holes.length} steps`}`]
      : ['removed steps that had no goal']),
  ];
  if (!holdsSorry(current) && current !== script && !(await submit(current, summaries.join('; ')))) return true;
  task.offer(current);
  return false;
}
