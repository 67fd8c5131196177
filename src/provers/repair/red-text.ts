// A text with some fixes made, its next fault, and whether a fix brought it any further.
import { goalsIn } from '../../lean/batch';
import { askInductiveTypes } from '../../lean/declarations';
import { isError } from '../../lean/errors';
import { askGoal } from '../../lean/typed-goal';
import type { Check, Message } from '../../lean/types';
import { lazy, memoised } from '../../premises/memo';
import { contains, lineEnd, lineStart, shift, unhang } from '../../text/text';
import type { Context } from '../task';
import { classifyError } from './classify';
import { locate, stoppedAt, type Fault, type Scope, type Suspect } from './fault';
import type { Fix } from './fix';
import { grindHints } from './hints';
import type { Diagnosis } from './rule';
import { scriptAt, TrialSites, type RepairHost } from './trial-sites';

export interface RedText {
  text: string;
  errors: Message[];
  warnings: Message[];
  fault: Fault;
  /** Where Lean got to before the fault. */
  stop: number;
  trialSites: TrialSites;
}

/** A syntax error hides what follows it, and a redundant arm tells of a wrong pattern above. A missing arm or termination argument often comes of another error. */
function urgency({ text }: Message): number {
  const kind = classifyError(text);
  return kind === 'syntax'
    ? 0
    : /^redundant alternative/i.test(text)
      ? 0.5
      : kind === 'termination' || /has not been provided/.test(text)
        ? 2
        : 1;
}

/** Undefined if no error lies in a proof. */
export async function readRedText(context: Context, host: RepairHost, text: string, messages: Message[]): Promise<RedText | undefined> {
  const errors = messages.filter(isError);
  const placed: { error: Message; editable: Scope; stop: number }[] = [];
  const unknown = errors.filter(({ text: message }) => classifyError(message) === 'unknown-name');
  // A term with an unknown name in it fails in other ways too.
  const causes = errors.filter(
    (error) =>
      unknown.includes(error) || urgency(error) === 0 || !unknown.some(({ start, end }) => error.start <= start && end <= error.end),
  );
  for (const error of causes) {
    const editable = await host.editableFor(text, error);
    if (editable) placed.push({ error, editable, stop: stoppedAt(text, editable, error) });
  }
  const [earliest] = placed.sort((a, b) => urgency(a.error) - urgency(b.error) || a.stop - b.stop);
  if (!earliest) return undefined;
  // So may what stands before it in the same step, such as the pattern that takes it apart.
  const { tokens } = locate(text, earliest.editable, earliest.error, []).suspects[0]!;
  const isCause = ({ error }: (typeof placed)[number]): boolean =>
    unknown.includes(error) && tokens.some((token) => contains(token, error.start));
  const first = (urgency(earliest.error) === 1 && placed.find(isCause)) || earliest;
  const others = placed.filter(({ error }) => error !== first.error && error.start >= first.editable.start).map(({ error }) => error);
  const warnings = messages.filter(({ severity }) => severity === 'warning');
  return {
    text,
    errors,
    warnings,
    fault: locate(text, first.editable, first.error, others),
    stop: first.stop,
    trialSites: new TrialSites(context.file, host, text),
  };
}

/** `past`: Lean now gets beyond the fault. `changed`: the step now parses, or its name is known, but it still fails. */
export function progress(before: RedText, { edit, isProved }: Fix, after: RedText): 'past' | 'changed' | undefined {
  const [was, now] = [before.fault, after.fault];
  const stop = shift({ start: before.stop, end: before.stop }, [edit]).end;
  const fixed = Math.max(stop, was.kind === 'syntax' ? 0 : edit.start + edit.text.length);
  if (now.kind === 'syntax' && (was.kind !== 'syntax' || after.stop <= fixed)) return undefined;
  if (was.kind === 'syntax') {
    // Text can often be made to parse as nonsense.
    const [from, to] = [lineStart(after.text, edit.start), now.kind === 'syntax' ? after.stop : lineEnd(after.text, fixed)];
    return after.errors.some(({ start, text }) => from <= start && start < to && !/^(syntax|unsolved-goals)$/.test(classifyError(text)))
      ? 'changed'
      : 'past';
  }
  // What is left for last may stand above the fix.
  if (urgency(now.error) === 2 && urgency(was.error) < 2) return 'past';
  if (now.kind === 'termination' && was.kind !== 'termination') return 'past';
  if (was.kind === 'unsolved-goals' && now.kind === 'unsolved-goals' && goalsIn(now.error.text).length < goalsIn(was.error.text).length)
    return 'past';
  if (was.kind === 'case-names' && after.errors.length < before.errors.length) return 'past';
  if (after.stop > fixed || (isProved && after.stop >= edit.start + edit.text.length)) return 'past';
  return was.kind === 'unknown-name' && now.kind !== 'unknown-name' && after.stop >= was.suspects[0]!.step.start ? 'changed' : undefined;
}

const PROBE_LIMIT_MS = 6000;
const REMEMBERED_QUESTIONS = 8;

export function diagnosesOf(context: Context, host: RepairHost, { text, fault, errors, warnings, trialSites }: RedText): Diagnosis[] {
  const { signal } = context;
  const probeAt = async ({ scope, index, step }: Suspect, scripts: string[]): Promise<Check[]> => {
    const trialSite = trialSites.at(scope, index);
    if (!trialSite) return [];
    const before = scope.mode === 'tactic' ? scriptAt(text, trialSite, undefined, step.start) : '';
    return trialSite.checker.check(
      scripts.map((script) => (before ? `${before}\n${script}` : script)),
      { signal, limitMs: PROBE_LIMIT_MS, allowSorry: true },
    );
  };
  const goals = memoised(async (suspect: Suspect): Promise<string[]> => {
    const trialSite = trialSites.at(suspect.scope, suspect.index);
    return trialSite?.site.start === suspect.step.start
      ? trialSite.checker.goals(signal)
      : ((await probeAt(suspect, ['skip']))[0]?.goals ?? []);
  });
  const goal = memoised(async (suspect: Suspect) => {
    const [first] = await goals(suspect);
    return askGoal({ check: async (scripts) => (first ? probeAt(suspect, [...scripts]) : []) }, first ?? '', { signal });
  });
  const stuckGoal = lazy(async (): Promise<string | undefined> => {
    const red = fault.suspects[0]!;
    const chain = red.tokens.findLast((token) => token.text === '<;>' && token.end <= fault.error.start);
    const written = unhang(text, red.step);
    const at = chain && unhang(text, { start: red.step.start, end: chain.end }).length;
    const [check] = at ? await probeAt(red, [`${written.slice(0, at)} try (${written.slice(at).trim()})`]) : [];
    return check?.goals[0] ?? (await goals(red))[0];
  });
  const existing = memoised(
    async (names: string[]) => {
      const checks = names.map((name) => `#check @${name}`);
      const answers = names.length ? await context.file.ask(context.text, host.at, checks, signal) : [];
      return names.filter((_, index) => answers[index] !== undefined);
    },
    { limit: REMEMBERED_QUESTIONS, identify: (names: string[]) => names.join() },
  );
  return fault.suspects.map((suspect) => ({
    text,
    fault,
    suspect,
    errors,
    warnings,
    stuckGoal,
    grindHints: (lemmas) => grindHints(context, host.at, lemmas),
    goals: (of = suspect) => goals(of),
    goal: (of = suspect) => goal(of),
    probe: (scripts, of = suspect) => probeAt(of, scripts),
    existing,
    async constructors(names) {
      const types = await askInductiveTypes({ file: context.file, text: context.text, offset: host.at, signal }, names);
      return types.flatMap(({ constructors }) => constructors.map(({ name }) => name));
    },
    library: () => context.library(),
  }));
}
