// Repairs a red declaration by the smallest change that turns it green.
import { findBody, type Body } from '../../lean/body';
import { groupByCommand, isError } from '../../lean/errors';
import { gist } from '../../lean/gist';
import { IS_PROOF, isParseError } from '../../lean/probe';
import type { Message } from '../../lean/types';
import { lazy } from '../../premises/memo';
import type { Problem } from '../../problem';
import { commandAt, extentAt, extentOf, type Command } from '../../syntax/outline';
import type { Site, Target } from '../../syntax/target';
import { applyEdits, columnAt, difference, lineEnd, Lines, lineStart, slice, type Edit, type Span } from '../../text/text';
import { WorkingModels } from '../consult';
import type { Cause } from '../events';
import type { Context } from '../task';
import { causeOf, cureOutside } from './causes';
import { classifyError } from './classify';
import { editableAround, scopesAround } from './editable';
import { modelRules, provingRules, type Pace } from './fallback';
import { termScope, type Scope } from './fault';
import { LARGER } from './fix';
import { findFixes, type FixOptions, type FixResult } from './fix-search';
import { recentChanges } from './history';
import { HoleProver, searchTime } from './holes';
import { Lessons } from './lessons';
import { readRedText } from './red-text';
import { rulesFor } from './rules';
import { allMissingArms, withArms } from './rules/cases';
import { followChanges } from './rules/refactoring';
import type { RepairHost } from './trial-sites';

interface Unrepaired {
  reason: string;
  cause?: Cause;
  /** The cure, where it lies outside the proof. */
  advice?: string;
}

export type Repaired =
  | { status: 'whole' }
  | (Unrepaired & {
      status: 'stuck';
      partial?: { edit: Edit; summary: string };
      /** Why the model could not be used. */ problem?: Problem;
    })
  | (Unrepaired & { status: 'not-a-proof' });

export interface RepairOptions extends Pick<Pace, 'onlySmall'>, Pick<RepairHost, 'upgrades'> {
  /** The gate: it resolves to nothing, or to why not, and the search then goes on. */
  accept(edit: Edit, summary: string): Promise<string | undefined>;
  /** About when the context's signal will fire. */
  limitMs: number;
  lessons?: Lessons;
}

const LEAST_LIMIT_MS = 5000;
/** A long time limit is for a model's sake. A larger change is looked for once an error has stood this long. */
const MOST_PATIENCE_MS = 25_000;

/** The declaration's own lines are the text being mended. */
function declarationHost(
  { file, text: whole, signal }: Context,
  command: Command,
  body: Body,
  extent: Span,
  options: RepairOptions,
): RepairHost {
  const { start: base } = extent;
  const inFile = (text: string): string => applyEdits(whole, [{ ...extent, text }]);
  const bodyOf = (text: string): Span => ({ start: body.start - base, end: text.length });
  const embed: RepairHost['embed'] = (text, site) => ({
    text: inFile(text),
    site: { ...site, start: site.start + base, end: site.end + base },
  });
  const isProof = async (text: string, { start, end, mode }: Scope): Promise<boolean> => {
    const embedded = embed(text, { start, end, mode } as Site);
    const checker = file.checker(embedded.text, embedded.site);
    // A goal whose type is not yet known would pass for a proposition.
    if ((await checker.goals(signal)).some((goal) => /⊢ \?\S+$/.test(goal))) return false;
    return (await checker.check([IS_PROOF], { signal, quiet: true }))[0]!.status === 'open';
  };
  const isWholeBlock = base < command.start - columnAt(whole, command.start);
  const inText = (text: string, messages: Message[]): Message[] => {
    const changed = inFile(text);
    const own =
      command.mutual && !isWholeBlock
        ? groupByCommand(changed, messages).get(commandAt(changed, command.start))
        : messages.filter(({ start }) => start >= base);
    return (own ?? []).map((message) => ({
      ...message,
      start: Math.min(message.start - base, text.length),
      end: Math.min(message.end - base, text.length),
    }));
  };
  let limitMs: number | undefined;
  return {
    at: command.start,
    upgrades: options.upgrades,
    embed,
    accept: (text, summaries) => options.accept(editTo(whole, inFile(text)), sentence(summaries)),
    async messages(text) {
      const began = performance.now();
      const messages = await file.declarationMessages(inFile(text), command.start, { signal, limitMs });
      limitMs ??= Math.max(LEAST_LIMIT_MS, 3 * (performance.now() - began));
      return messages && inText(text, messages);
    },
    async lints(text) {
      const changed = inFile(text);
      return inText(text, await file.messages(changed, { signal, upTo: extentAt(changed, command.start).end }));
    },
    async editableFor(text, error) {
      const kind = classifyError(error.text);
      if (body.isProof) return editableAround(text, bodyOf(text), error);
      if (kind === 'termination') return termScope(text, bodyOf(text), 'whole');
      for (const scope of scopesAround(text, bodyOf(text), error)) if (await isProof(text, scope)) return scope;
      return undefined;
    },
  };
}

/** The difference, widened to whole words so that it reads well. */
function editTo(before: string, after: string): Edit {
  const { start, end, text } = difference(before, after);
  const lead = /[^\s[(⟨,=]*$/.exec(before.slice(lineStart(before, start), start))![0];
  const trail = /^[^\s\])⟩,]*/.exec(before.slice(end, end + 200))![0];
  return { start: start - lead.length, end: end + trail.length, text: lead + text + trail };
}

function sentence(summaries: string[]): string {
  const counted = [...new Set(summaries)].map((summary) => {
    const { length } = summaries.filter((each) => each === summary);
    return length > 1 ? `${summary} (${length} times)` : summary;
  });
  const shown = counted.length > 4 ? [...counted.slice(0, 3), `made ${counted.length - 3} more changes`] : counted;
  // A larger change is always told of.
  const label = counted.some((each) => each.endsWith(LARGER) && !shown.includes(each)) ? ` ${LARGER}` : '';
  return `${shown.join('; ').replace(/^./, (letter) => letter.toUpperCase())}${label}.`;
}

/** The lines that a repair may change. The measures of a `mutual` block go together, so a lack of them opens the whole block. */
async function extentFor({ file, text, signal }: Context, command: Command): Promise<Span> {
  const inBlock = command.mutual && (await file.declarationMessages(text, command.start, { signal }));
  const errors = inBlock?.filter(isError) ?? [];
  const { start, end } =
    errors.length > 0 && errors.every((error) => classifyError(error.text) === 'termination') ? extentOf(command) : command;
  return { start: lineStart(text, start), end: end + /^( *--.*)?/.exec(text.slice(end, lineEnd(text, end)))![0].length };
}

/** Where only arms are missing, the user is best served by having them all, with `sorry` in those that resisted. */
function withOpenArms({ text, summaries, left }: FixResult): Pick<FixResult, 'text' | 'summaries'> {
  const patterns = left ? allMissingArms(left) : [];
  if (patterns.length === 0 || summaries.length === 0) return { text, summaries };
  const { edit, summary } = withArms({ text, suspect: left!.fault.suspects[0]! }, patterns, 'sorry');
  return { text: applyEdits(text, [edit]), summaries: [...summaries, summary] };
}

function rulesOf(context: Context, host: RepairHost, options: RepairOptions, workingModels: WorkingModels): FixOptions['rulesFor'] {
  const { file, text, settings, signal } = context;
  const deadline = performance.now() + options.limitMs;
  const leftMs = (): number => Math.max(1, deadline - performance.now());
  const prover = new HoleProver(context, host);
  const known = [(options.lessons ??= new Lessons()).rule, followChanges(lazy(() => recentChanges(file, text, signal)))];
  return (diagnosis, stage) => {
    // Each error gets its share of the time that is left, and the rules get the first part of that.
    const patienceMs = Math.min(context.models ? MOST_PATIENCE_MS : Infinity, leftMs() / (1 + 3 * diagnosis.errors.length));
    const pace = { patienceMs, searchMs: searchTime(options.limitMs), leftMs, onlySmall: options.onlySmall };
    return [
      ...(settings.automation ? [...known, ...rulesFor(diagnosis), ...provingRules(prover, stage, pace)] : []),
      ...(workingModels.has('repairer') ? modelRules(context, workingModels, stage) : []),
    ];
  };
}

async function repairCommand(context: Context, command: Command, options: RepairOptions): Promise<Repaired> {
  const { text: whole, settings, models } = context;
  const body = await findBody(context.file, whole, command, context.signal);
  if (!body) {
    const reason = `The error is not in a proof: this \`${command.keyword}\` has none that Lean can read.`;
    return { status: 'not-a-proof', reason, cause: 'not-a-proof' };
  }
  const extent = await extentFor(context, command);
  const text = slice(whole, extent);
  const host = declarationHost(context, command, body, extent, options);
  const at = (error: Message, within = text): string => {
    const { line } = new Lines(whole.slice(0, extent.start) + within).positionAt(extent.start + Math.max(0, error.start));
    return `line ${line + 1}: ${gist(error.text)}`;
  };
  const cure = (error: Message, isInProof: boolean): string | undefined =>
    cureOutside(whole, command, error, extent.start + error.start, isInProof);
  const messages = (await host.messages(text)) ?? [];
  const [error] = messages.filter(isError);
  if (!error) return { status: 'stuck', reason: 'Lean reports no error in this declaration when it is checked alone.' };
  // Where a command takes no proof, as `alias` does not, only the question about its body fails to parse.
  if (body.statementError && isParseError(body.statementError) && !messages.some(isParseError))
    return { status: 'not-a-proof', reason: `The error is not in a proof (${at(error)}).`, cause: 'not-a-proof' };
  if (body.statementError) {
    const shown = { ...body.statementError, start: Math.min(body.statementError.start, body.start) - extent.start };
    return { status: 'not-a-proof', reason: `The error is in the statement, which is never edited (${at(shown)}).`, cause: 'statement' };
  }
  const redText = await readRedText(context, host, text, messages);
  if (!redText)
    return {
      status: 'not-a-proof',
      reason: `The error is not in a proof (${at(error)}).`,
      cause: 'not-a-proof',
      advice: cure(error, false),
    };

  const workingModels = new WorkingModels(context);
  const rules = rulesOf(context, host, options, workingModels);
  const fixed = await findFixes(context, redText, { host, rulesFor: rules, lessons: options.lessons });
  if (fixed.whole) return { status: 'whole' };
  const made = withOpenArms(fixed);
  const left = fixed.left!.fault.error;
  return {
    status: 'stuck',
    reason:
      settings.automation || models
        ? `No small change mends the error on ${at(left, fixed.text)}.`
        : 'Automation is off and no model is set up, so there is nothing to try.',
    cause: causeOf(left, command),
    advice: cure(left, true) ?? cure(redText.fault.error, true),
    partial: made.summaries.length
      ? { edit: editTo(whole, applyEdits(whole, [{ ...extent, text: made.text }])), summary: sentence(made.summaries) }
      : undefined,
    problem: models?.has('repairer') ? workingModels.problem('repairer') : undefined,
  };
}

export async function repair(context: Context, target: Target, options: RepairOptions): Promise<Repaired> {
  const command = commandAt(context.text, target.declaration.start);
  if (!command) return { status: 'not-a-proof', reason: 'The error is not in a proof.', cause: 'not-a-proof' };
  try {
    return await repairCommand(context, command, options);
  } catch (error) {
    if (!context.signal.aborted) throw error;
    return { status: 'stuck', reason: 'Time ran out before a repair could be tried.', cause: 'resources' };
  }
}
