// The loop of tidying: propose, try the most promising, keep the best that fit together, and go round again.
import { applyEdits, placed, shift, unplace, type Span } from '../../text/text';
import type { Rule } from './change';
import { placesIn } from './places';
import { isSure, LEAST_CHANCE, mayInterfere, overlap, proposalsFor, type Proposal } from './proposals';
import { editsOf, type Trial, type Trier } from './trier';
import type { Vocabulary } from './vocabulary';

export interface Means<Own extends Trial> {
  trier: Trier<Own>;
  rules: Record<string, Rule>;
  vocabulary: Vocabulary;
  /** How long a line may grow. */
  width: number;
  /** Whether the layout is ours to change throughout. */
  isNew: boolean;
  /** Ends the trials. What has worked by then is still put together, until `signal` fires. */
  deadline: AbortSignal;
  signal: AbortSignal;
  onRound?(changes: string[], ms: number): void;
  /** Called when nothing is left to try. Resolves to whether the vocabulary has grown. */
  learnMore?(script: string): Promise<boolean>;
  /** Each script is simpler than the one before, and has passed Lean. */
  onScript?(script: string): void;
}

/** Mathlib's limit on a line. */
export const WIDTH = 100;
/** A change that has failed is this much less likely to work once the text around it is different. */
const AFTER_FAILURE = 0.25;

const familyOf = ({ rule, searches }: Proposal): string => searches ?? rule;

interface Odds<Own> {
  trial: Own;
  /** The change, wherever it has moved to, and the change with all that it was tried on. */
  name: string;
  key: string;
  chance: number;
}

/** A round's worth of trials, by what they may save for their effort. One that a likelier one would make needless waits. */
function mostPromising<Own extends Trial>(all: Odds<Own>[]): Odds<Own>[] {
  const promise = ({ chance, trial }: Odds<Own>): number => (chance * (trial.proposal.saving + 0.2)) / trial.effort;
  const chosen: Odds<Own>[] = [];
  let effort = 0;
  const total = all.reduce((sum, { trial }) => sum + trial.effort, 0);
  for (const each of all.toSorted((a, b) => promise(b) - promise(a))) {
    const { proposal } = each.trial;
    const rivals = chosen.filter(({ trial }) => trial.proposal.saving >= proposal.saving - 3 && mayInterfere(trial.proposal, proposal));
    if (total > 1 && rivals.reduce((needed, { chance }) => needed * (1 - chance), 1) < 0.5) continue;
    chosen.push(each);
    if ((effort += each.trial.effort) >= 1) break;
  }
  return chosen;
}

export async function shorten<Own extends Trial>(given: string, means: Means<Own>): Promise<string> {
  const { trier, rules, vocabulary, width, isNew, deadline, signal } = means;
  let script = given;
  let origin = (offset: number): number => offset;
  let touched: Span[] = [];
  /** How each kind of change has fared in this proof. `grind` that is smothered by hypotheses in one place will be in the next. */
  const record = new Map<string, { expected: number; worked: number }>();
  const failures = new Map<string, number>();
  /** The heartbeats that each trial added, or nothing where it failed. */
  const results = new Map<string, number | undefined>();
  const worth = ({ trial, key }: Odds<Own>): number =>
    trial.proposal.saving - Math.max((results.get(key) ?? 0) - 4, Math.min(results.get(key) ?? 0, 0)) / trier.price;
  const fail = ({ name, key }: Odds<Own>): void => {
    results.set(key, undefined);
    failures.set(name, (failures.get(name) ?? 0) + 1);
  };

  function oddsOf(proposal: Proposal): Odds<Own>[] {
    const name = JSON.stringify([
      proposal.rule,
      origin(proposal.span.start),
      proposal.edits.map(({ text }) => text),
      proposal.searches || origin(proposal.span.end),
    ]);
    const { expected = 0, worked = 0 } = record.get(familyOf(proposal)) ?? {};
    const chance = Math.min(0.9, (proposal.chance * (worked + 1)) / (expected + 1)) * AFTER_FAILURE ** (failures.get(name) ?? 0);
    const trial = chance >= LEAST_CHANCE && trier.trialOf(script, proposal);
    return trial ? [{ trial, name, key: name + trial.text, chance }] : [];
  }

  /** The worthiest that do not clash and that the proof has room for. */
  function bestOf(working: Odds<Own>[]): Odds<Own>[] {
    let { room } = trier;
    const kept: Odds<Own>[] = [];
    for (const each of working.filter((odds) => worth(odds) > -0.1).sort((a, b) => worth(b) - worth(a))) {
      const extra = results.get(each.key) ?? 0;
      if (extra > Math.max(room, 0) || kept.some(({ trial }) => trier.excludes(trial.proposal, each.trial.proposal))) continue;
      room -= extra;
      kept.push(each);
    }
    return kept;
  }

  /** Changes that each work alone may not together. At each error, the less worthy half of its possible causes is left out. */
  async function adopt(best: Odds<Own>[]): Promise<void> {
    for (let kept = best; kept.length > 0;) {
      const trials = kept.map(({ trial }) => trial);
      const errors = await trier.adopt(script, trials, signal);
      if (errors.length === 0) {
        const edits = editsOf(trials);
        const [earlier, back] = [origin, unplace(edits)];
        origin = (offset) => earlier(back(offset));
        touched = [...touched.map((span) => shift(span, edits)), ...placed(edits)];
        script = applyEdits(script, edits);
        return means.onScript?.(script);
      }
      const dropped = new Set<Own>();
      for (const causes of errors.toSorted((a, b) => a.length - b.length))
        if (!causes.some((trial) => dropped.has(trial))) for (const trial of causes.slice(causes.length >> 1)) dropped.add(trial);
      for (const each of kept.filter(({ trial }) => dropped.has(trial))) {
        if (errors.some((causes) => causes.length === 1 && causes[0] === each.trial)) fail(each);
        else results.delete(each.key);
      }
      kept = kept.filter(({ trial }) => !dropped.has(trial));
    }
  }

  while (!deadline.aborted) {
    const isTouched = (span: Span): boolean => isNew || touched.some(({ start, end }) => overlap(span, { start: start - 1, end: end + 1 }));
    const all = proposalsFor({ script, places: placesIn(script), vocabulary, isTouched }, rules, width).flatMap(oddsOf);
    const needsTrial = ({ key, trial }: Odds<Own>): boolean => !results.has(key) && !isSure(trial.proposal);
    const round = mostPromising(all.filter(needsTrial));
    const began = performance.now();
    const onResult = (trial: Own, extra: number | undefined): void => {
      const odds = round.find((each) => each.trial === trial)!;
      const { expected = 0, worked = 0 } = record.get(familyOf(trial.proposal)) ?? {};
      record.set(familyOf(trial.proposal), { expected: expected + trial.proposal.chance, worked: worked + (extra === undefined ? 0 : 1) });
      if (extra === undefined) fail(odds);
      else results.set(odds.key, extra);
    };
    try {
      if (round.length > 0)
        await trier.run(
          script,
          round.map(({ trial }) => trial),
          onResult,
          deadline,
        );
    } catch (error) {
      if (signal.aborted || !deadline.aborted) throw error;
    }
    if (round.length > 0)
      means.onRound?.(
        round.map(({ trial }) => trial.text.trim().split('\n')[0]!),
        performance.now() - began,
      );
    const best = bestOf(all.filter((odds) => (results.has(odds.key) ? results.get(odds.key) !== undefined : !needsTrial(odds))));
    if (best.length + round.length === 0 && !(await means.learnMore?.(script))) break;
    await adopt(best);
  }
  return script;
}
