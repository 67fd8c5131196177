// The tidy job: shortens the proofs of one green declaration, and lifts lemmas out of it on request.
import { superseded, withTimeLimit } from '../../clock';
import { named } from '../../gate/instrument';
import { Meter } from '../../lean/meter';
import { commandAt, extentOf, outline } from '../../syntax/outline';
import { applyEdits, difference, slice, startsIn, type Span } from '../../text/text';
import type { Measures } from '../events';
import type { Work } from '../prove';
import { timeoutOf, type Run } from '../run';
import type { Context } from '../task';
import { extractAt, extractLongClaims } from './extract';
import { messagesOn, shownAxioms } from './faultless';
import { allowance, tidyLongProof } from './long-proof';
import { sizeOf } from './places';
import { proofsOf } from './proofs';

/** A smaller gain is not worth a reviewer's time. */
const LEAST_GAIN = { tokens: 3, share: 0.05 };
/** The kernel's share of the cost shows only at the end, so the last word on it is a little wider. */
const KERNEL_MARGIN = 1.25;
/** After a stop, what was gained has this long to get through the gate. */
const AFTER_STOP_MS = 10_000;

/** The declaration and the lemmas lifted from it, in a text that differs from the run's only there. */
const regionIn = (changed: string, { text }: Run, { start, end }: Span): Span => ({ start, end: end + changed.length - text.length });

function lingering(signal: AbortSignal): AbortSignal {
  const late = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => late.abort(signal.reason ?? superseded()), AFTER_STOP_MS).unref(), {
    once: true,
  });
  return late.signal;
}

/** Tidies each proof in the region, with a share of the time by its length. Undefined if Lean could measure none. */
async function tidyRegion(run: Run, context: Context, given: string, region: Span, signal: AbortSignal): Promise<string | undefined> {
  const { file, trace } = context;
  const { keywordAt, name } = commandAt(given, region.end - 1)!;
  const axioms = name && shownAxioms(await messagesOn(file, given, keywordAt, run.signal));
  const stage = trace.stage('tidy', 'Tidy the proof');
  const endsAt = timeoutOf(run.settings, undefined, run.target) * 1000;
  // From the last to the first, so that no edit moves the proofs still to come.
  const proofs = outline(given)
    .commands.flatMap((command) => (startsIn(region, command) ? proofsOf(given, command) : []))
    .reverse();
  let [text, isMeasured] = [given, proofs.length === 0];
  for (const [index, { site, script, write }] of proofs.entries()) {
    if (context.signal.aborted) return text;
    const share = sizeOf(script) / proofs.slice(index).reduce((sum, each) => sum + sizeOf(each.script), 0);
    const deadline = share === 1 ? context.signal : withTimeLimit(context.signal, share * (endsAt - trace.elapsedMs));
    const tidied = await tidyLongProof({
      file,
      text,
      site,
      script,
      write,
      axioms,
      settings: run.settings,
      trace,
      stage,
      deadline,
      signal,
      isNew: false,
    });
    isMeasured ||= tidied !== undefined;
    if (tidied === undefined || tidied === script) continue;
    const edit = write(tidied);
    text = text.slice(0, edit.start) + edit.text + text.slice(edit.end);
  }
  return isMeasured ? text : undefined;
}

/** Lean can be asked for an instance's axioms only by its name, so one that has none is given one meanwhile. */
async function tidyNamed(run: Run, context: Context, text: string, region: Span, signal: AbortSignal): Promise<string | undefined> {
  const command = commandAt(text, region.end - 1)!;
  const [naming] = command.keyword === 'instance' ? named(command) : [];
  if (!naming) return tidyRegion(run, context, text, region, signal);
  const tidied = await tidyRegion(run, context, applyEdits(text, [naming]), { ...region, end: region.end + naming.text.length }, signal);
  return tidied?.replace(naming.text, '');
}

async function measure({ file }: Run, text: string, region: Span, signal: AbortSignal): Promise<Measures['before']> {
  const commands = outline(text).commands.filter((command) => startsIn(region, command));
  const pieces = [...new Set(commands.map(extentOf))];
  const counts: (number | undefined)[] = [];
  for (const piece of pieces) counts.push(await new Meter(file, text, piece.start).weigh(slice(text, piece), signal));
  const heartbeats = counts.includes(undefined) ? undefined : counts.reduce((sum, count) => sum! + count!, 0);
  const whole = { start: commands[0]!.start, end: region.end };
  return { tokens: sizeOf(text, whole), lines: slice(text, whole).split('\n').length, heartbeats };
}

function describe({ before, after }: Measures): string {
  const figure = (value: number): string => value.toLocaleString('en-US');
  const units = (['tokens', 'lines', 'heartbeats'] as const).filter((unit) => before[unit] !== undefined && after[unit] !== undefined);
  return units.map((unit) => `${figure(before[unit]!)} → ${figure(after[unit]!)} ${unit}`).join(', ');
}

export const tidyDeclaration: Work = async (run, context, submissions) => {
  const { text, target, extract } = run;
  const signal = lingering(run.signal);
  const leave = (summary: string): { reason: string } => (submissions.leaveAlone(summary), { reason: '' });
  const extracted =
    typeof extract === 'number' ? await extractAt(context, extract) : extract ? await extractLongClaims(context, target) : undefined;
  if (extracted && 'reason' in extracted) return extracted;
  const { names = [], text: lifted = text, start = target.declaration.start } = extracted ?? {};
  const region = { start, end: target.declaration.end };
  const tidied = typeof extract === 'number' ? lifted : await tidyNamed(run, context, lifted, regionIn(lifted, run, region), signal);
  if (tidied === undefined)
    return { verdict: 'unchecked', reason: 'Lean could not count what this proof costs, which takes Lean 4.19 or later.' };
  const [size, gain] = [sizeOf(text, target.site), sizeOf(text, region) - sizeOf(tidied, regionIn(tidied, run, region))];
  if (names.length === 0 && gain < Math.max(LEAST_GAIN.tokens, LEAST_GAIN.share * size)) {
    run.signal.throwIfAborted();
    return leave(
      gain > 0 ? `Only ${gain} of its ${size} tokens could go.` : `Nothing shorter was found${submissions.isLate ? ' in the time' : ''}.`,
    );
  }
  const [before, after] = await Promise.all([
    measure(run, text, region, signal),
    measure(run, tidied, regionIn(tidied, run, region), signal),
  ]);
  const measures = { before, after };
  if (names.length === 0 && after.heartbeats! > KERNEL_MARGIN * allowance(before.heartbeats!, run.settings))
    return leave(`The shorter proof is slower to check: ${describe(measures)}.`);
  const { end } = difference(text, tidied);
  // Whole lines read better in a review, and the gate finds new theorems by where the edit starts.
  const from = names.length ? start : Math.max(target.site.start, text.lastIndexOf('\n', difference(text, tidied).start) + 1);
  const to = Math.min(region.end, Math.max(end, text.indexOf('\n', end) >>> 0));
  const edit = { start: from, end: to, text: tidied.slice(from, to + tidied.length - text.length) };
  const summary = `${names.length ? `Extracted ${names.join(', ')}: ` : ''}${describe(measures)}`;
  const refusal = await submissions.judge({ kind: 'tidy', edit, proof: edit.text, summary, stage: 'tidy', measures }, signal);
  return { reason: refusal ?? '' };
};
