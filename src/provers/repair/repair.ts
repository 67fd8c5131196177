// Repairs a red declaration by the smallest change that turns it green.
import { findBody, type Body } from '../../lean/body';
import { groupByCommand, isError } from '../../lean/errors';
import { gist } from '../../lean/gist';
import { IS_PROOF } from '../../lean/probe';
import type { Message } from '../../lean/types';
import type { Problem } from '../../problem';
import { commandAt, type Command } from '../../syntax/outline';
import type { Site, Target } from '../../syntax/target';
import { applyEdits, difference, lineEnd, Lines, lineStart, type Edit, type Span } from '../../text/text';
import { WorkingModels } from '../consult';
import type { Context } from '../task';
import { classifyError } from './classify';
import { editableAround, scopesAround } from './editable';
import { modelRules, searchRules } from './fallback';
import { termScope, type Scope } from './fault';
import { findFixes, type FixOptions, type FixResult } from './fix-search';
import { readRedText } from './red-text';
import { rulesFor } from './rules';
import type { RepairHost } from './trial-sites';

export type Repaired =
  | { status: 'whole' }
  | {
      status: 'stuck';
      reason: string;
      partial?: { edit: Edit; summary: string };
      /** Why the model could not be used. */ problem?: Problem;
    }
  | { status: 'not-a-proof'; reason: string };

type Accept = (edit: Edit, summary: string) => Promise<string | undefined>;

const LEAST_LIMIT_MS = 5000;

/** The declaration's own lines are the text being mended. */
function declarationHost({ file, text: whole, signal }: Context, command: Command, body: Body, extent: Span, accept: Accept): RepairHost {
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
  let limitMs: number | undefined;
  return {
    at: command.start,
    embed,
    accept: (text, summaries) => accept(editTo(whole, inFile(text)), sentence(summaries)),
    async messages(text) {
      const changed = inFile(text);
      const began = performance.now();
      const messages = await file.declarationMessages(changed, command.start, { signal, limitMs });
      limitMs ??= Math.max(LEAST_LIMIT_MS, 3 * (performance.now() - began));
      const own = command.mutual ? messages && (groupByCommand(changed, messages).get(commandAt(changed, command.start)) ?? []) : messages;
      return own?.map((message) => ({
        ...message,
        start: Math.min(message.start - base, text.length),
        end: Math.min(message.end - base, text.length),
      }));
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
  const shown = summaries.length > 4 ? [...summaries.slice(0, 3), `made ${summaries.length - 3} more changes`] : summaries;
  return `${shown.join('; ').replace(/^./, (letter) => letter.toUpperCase())}.`;
}

async function repairCommand(context: Context, command: Command, accept: Accept): Promise<Repaired> {
  const { text: whole, settings, models } = context;
  const extent = {
    start: lineStart(whole, command.start),
    end: command.end + /^( *--.*)?/.exec(whole.slice(command.end, lineEnd(whole, command.end)))![0].length,
  };
  const text = whole.slice(extent.start, extent.end);
  const body = await findBody(context.file, whole, command, context.signal);
  if (!body)
    return { status: 'not-a-proof', reason: `The error is not in a proof: this \`${command.keyword}\` has none that Lean can read.` };
  const host = declarationHost(context, command, body, extent, accept);
  const at = (error: Message): string =>
    `line ${new Lines(whole).positionAt(extent.start + Math.max(0, error.start)).line + 1}: ${gist(error.text)}`;
  const messages = (await host.messages(text)) ?? [];
  const errors = messages.filter(isError);
  if (!errors[0]) return { status: 'stuck', reason: 'Lean reports no error in this declaration when it is checked alone.' };
  if (body.statementError) {
    const error = { ...body.statementError, start: Math.min(body.statementError.start, body.start) - extent.start };
    return { status: 'not-a-proof', reason: `The error is in the statement, which is never edited (${at(error)}).` };
  }
  const redText = await readRedText(context, host, text, messages);
  if (!redText) return { status: 'not-a-proof', reason: `The error is not in a proof (${at(errors[0])}).` };

  const workingModels = new WorkingModels(context);
  const rules: FixOptions['rulesFor'] = (diagnosis, stage) => [
    ...(settings.automation ? [...rulesFor(diagnosis), ...searchRules(context, host, stage)] : []),
    ...(workingModels.has('repairer') ? modelRules(context, workingModels, stage) : []),
  ];
  const fixed: FixResult = await findFixes(context, redText, { host, rulesFor: rules });
  if (fixed.whole) return { status: 'whole' };
  const made = fixed.summaries.length
    ? { edit: editTo(whole, applyEdits(whole, [{ ...extent, text: fixed.text }])), summary: sentence(fixed.summaries) }
    : undefined;
  const reason =
    settings.automation || models
      ? `No small change mends the error on ${at(fixed.error!)}.`
      : 'Automation is off and no model is set up, so there is nothing to try.';
  return { status: 'stuck', reason, partial: made, problem: models?.has('repairer') ? workingModels.problem('repairer') : undefined };
}

/** `accept` is the gate: it resolves to nothing, or to why not, and the search then goes on. */
export async function repair(context: Context, target: Target, accept: Accept): Promise<Repaired> {
  const command = commandAt(context.text, target.declaration.start);
  if (!command) return { status: 'not-a-proof', reason: 'The error is not in a proof.' };
  try {
    return await repairCommand(context, command, accept);
  } catch (error) {
    if (!context.signal.aborted) throw error;
    return { status: 'stuck', reason: 'Time ran out before a repair could be tried.' };
  }
}
