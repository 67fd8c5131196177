// The cheap pass: every hole of a file gets the quick closers in one elaboration, and the gate sees the winners together.
import { isTimeout, superseded } from '../clock';
import { gate } from '../gate/gate';
import { veils } from '../lean/abridge';
import type { LeanFile } from '../lean/file';
import { WorkerDied } from '../lean/worker';
import type { Settings } from '../settings';
import { extentAt } from '../syntax/outline';
import { splice } from '../syntax/splice';
import type { Target } from '../syntax/target';
import { applyEdits, Lines } from '../text/text';
import { availableTactics } from './automation/tactics';
import type { Outcome, RunEvent } from './events';
import { startEvent } from './run';
import { Trace } from './trace';

export interface Sweep {
  file: LeanFile;
  text: string;
  targets: Target[];
  settings: Settings;
  signal: AbortSignal;
  emit(target: Target, event: RunEvent): void;
}

const CLOSERS = ['rfl', 'assumption', 'omega', 'simp', 'simp_all', 'grind'];
const HOLE_LIMIT_MS = 3000;
let sweeps = 0;

/** Tries the closers on the targets. It gives up on any that stalls, and resolves to those that it did not get to. */
async function pass({ file, text, signal }: Sweep, targets: Target[], closers: string[], won: Map<Target, string>): Promise<Target[]> {
  const prefix = `ratchet:sweep${++sweeps}:`;
  const edits = targets.map(({ site }, index) => {
    const mark = (what: number | string): string => `dbg_trace "${prefix}${index}:${what}"`;
    const tries = closers.map((closer, place) => `| (${closer}; done; ${mark(place)})`).join(' ');
    // The proof is dropped again, which spares the kernel and the linters until the gate.
    return splice(text, site, `((try focus (${mark('start')}; (first ${tries} | ${mark('none')}); fail)); sorry)`);
  });
  const { start } = extentAt(text, targets[0]!.site.start);
  const { end } = extentAt(text, targets.at(-1)!.site.start);
  const tail = (isVeiled: boolean): string =>
    applyEdits(text.slice(0, Math.max(end, edits.at(-1)!.end)), [...(isVeiled ? veils(text, { start, end }) : []), ...edits]).slice(start);
  const stalled = new AbortController();
  const begun = new Set<Target>();
  let running = 0;
  const timer = setTimeout(() => running > 0 && stalled.abort(superseded()), HOLE_LIMIT_MS);
  const onMark = (line: string): void => {
    const [index, what] = line.split(prefix)[1]?.trim().split(':') ?? [];
    const target = targets[Number(index)];
    if (!target) return;
    timer.refresh();
    running += what === 'start' ? 1 : -1;
    begun.add(target);
    if (closers[Number(what)]) won.set(target, closers[Number(what)]!);
  };
  try {
    await file.below(text, start, signal, (run, { isVeiled }) =>
      run(tail(isVeiled), { signal: AbortSignal.any([signal, stalled.signal]), onMark }),
    );
    return [];
  } catch (error) {
    if (signal.aborted || !(isTimeout(error) || error instanceof WorkerDied)) throw error;
    return begun.size > 0 ? targets.filter((target) => !begun.has(target)) : [];
  } finally {
    clearTimeout(timer);
  }
}

/** The outcomes of the targets that it proves. Their edits are disjoint, and all against the same text. */
export async function sweep(options: Sweep): Promise<Map<Target, Outcome>> {
  const { file, text, settings, signal } = options;
  const began = performance.now();
  const holes = options.targets.filter(({ kind, obstacle }) => kind === 'hole' && !obstacle).sort((a, b) => a.site.start - b.site.start);
  if (holes.length === 0) return new Map();
  const available = await availableTactics(file, text, holes[0]!.site.start, signal);
  const closers = CLOSERS.filter((closer) => available.has(closer) && (settings.automation === true || !/grind|simp_all/.test(closer)));
  const won = new Map<Target, string>();
  for (let left = holes; left.length > 0;) left = await pass(options, left, closers, won);
  const changes = [...won].map(([target, proof]) => ({ target, proof, kind: target.kind, edit: splice(text, target.site, proof) }));
  const verdicts = await gate(file, text, changes, {
    signal,
    allowedAxioms: settings.allowedAxioms,
    limitMs: 2 * HOLE_LIMIT_MS + 3 * (performance.now() - began),
  });
  const ms = Math.round((performance.now() - began) / holes.length);
  const lines = new Lines(text);
  const outcomes = new Map<Target, Outcome>();
  for (const { target, proof, edit } of changes.filter((_, index) => verdicts[index]!.verdict === 'proved')) {
    const outcome: Outcome = {
      verdict: 'proved',
      edit,
      proof,
      summary: 'Proved by automation',
      stage: 'automation',
      ms,
      calls: 0,
      tokens: { prompt: 0, completion: 0 },
    };
    const trace = new Trace((event) => options.emit(target, event));
    trace.emit(startEvent({ ...options, target }, lines));
    trace.attempt(
      { stage: trace.stage('automation', 'Automation'), author: 'closers', proof },
      { status: 'closed', goals: [], errors: [], suggestions: [], warnings: [], ms },
    );
    trace.emit({ type: 'end', outcome });
    outcomes.set(target, outcome);
  }
  return outcomes;
}
