// What is tried when no rule helps: the repair model, and new proofs for the goals at and above the error.
import { BudgetSpent } from '../../models/budget';
import { screen } from '../../syntax/screen';
import { slice, unhang } from '../../text/text';
import type { WorkingModels } from '../consult';
import { reviseWithModel } from '../model-search';
import type { Context } from '../task';
import type { Suspect } from './fault';
import { addStep, replaceStep, type Fix } from './fix';
import type { Effort, HoleProver } from './holes';
import type { Diagnosis, Rule } from './rule';
import { allMissingArms, namedArms, withArms } from './rules/cases';
import { MOST_LINES } from './rules/steps';
import { provedMeasures } from './rules/termination';
import { fromStep, fromSubterm, holeIn, startsOf } from './stretch';

/** How much of the time that is left goes to bettering the reserve. */
const RESERVE_SHARE = 0.8;
/** Each call after the first mends the one before. */
const MODEL_CALLS = 3;

export interface Pace {
  /** How long the rules have an error to themselves, before a larger change is looked for. */
  patienceMs: number;
  /** The time for one search. */
  searchMs: number;
  /** The time that is left for the whole repair. */
  leftMs: () => number;
  /** A longer run follows if this one fails, so only small changes are taken. */
  onlySmall?: boolean;
}

async function firstFix<T>(places: T[], find: (place: T) => Promise<Fix | undefined>): Promise<Fix[]> {
  for (const place of places) {
    const fix = await find(place);
    if (fix) return [fix];
  }
  return [];
}

/** In the order in which they come due. Their chances put them in the same order where the rules run out sooner. */
export function provingRules(prover: HoleProver, stage: number, { patienceMs, searchMs, leftMs, onlySmall }: Pace): Rule[] {
  const rule = (name: string, chance: number, due: number, applies: (diagnosis: Diagnosis) => boolean, propose: Rule['propose']): Rule => ({
    name,
    chance: (diagnosis) => (diagnosis.suspect.red && applies(diagnosis) ? chance : 0),
    overdueMs: due * patienceMs,
    propose,
  });
  const lacksArms = (diagnosis: Diagnosis): boolean => allMissingArms(diagnosis).length > 0;
  const inProof = ({ fault }: Diagnosis): boolean => fault.kind !== 'syntax' && fault.kind !== 'termination';
  const inStep = (diagnosis: Diagnosis): boolean => inProof(diagnosis) && !lacksArms(diagnosis) && diagnosis.fault.kind !== 'no-goals';
  const mayGrow = (diagnosis: Diagnosis): boolean => inProof(diagnosis) && !onlySmall;
  const ends = ({ fault }: Diagnosis): boolean => fault.kind === 'termination';
  const stretch =
    (effort: Effort, pick: (starts: Suspect[]) => Suspect[], isSmall = false): Rule['propose'] =>
    (diagnosis) =>
      firstFix(pick(startsOf(diagnosis)), (start) => fromStep(diagnosis, prover, start, { effort, stage, onlySmall: isSmall }));
  const arms =
    (effort: Effort): Rule['propose'] =>
    async (diagnosis) => {
      for (const pattern of allMissingArms(diagnosis)) {
        const hole = holeIn(diagnosis.text, (script) => withArms(diagnosis, [pattern], script));
        const script = await prover.prove(hole, effort, stage);
        if (script) return namedArms(diagnosis, pattern, script);
      }
      return [];
    };
  // Mending errors one by one may use up the time, so a new proof of the whole is looked for early, and kept in reserve.
  const reserve: Rule['propose'] = async (diagnosis) => {
    const fixes = await stretch('closers', (starts) => starts.slice(-1))(diagnosis);
    return fixes.map((fix) => (fix.isLarge ? { ...fix, waitsMs: RESERVE_SHARE * leftMs() } : fix));
  };
  const nearest = (starts: Suspect[]): Suspect[] => starts.slice(0, 1);
  const blockStarts = (starts: Suspect[]): Suspect[] => starts.filter(({ index }) => index === 0);
  const [step, larger, arm] = ['a proof of this goal', 'a larger change', 'a proof of the missing case'];
  return [
    rule(arm, 0.03, 0.2, lacksArms, arms('closers')),
    rule(arm, 0.02, 0.3, (diagnosis) => lacksArms(diagnosis) && !onlySmall, arms(searchMs)),
    rule('a measure and its proof', 0.05, 0.4, ends, (diagnosis) => provedMeasures(diagnosis, prover, 'closers', stage)),
    rule('a measure and its proof', 0.01, 1, ends, (diagnosis) => provedMeasures(diagnosis, prover, searchMs, stage)),
    rule(step, 0.008, 0.3, inStep, stretch('closers', nearest, true)),
    rule('a proof of this part', 0.005, 0.6, inStep, (diagnosis) => fromSubterm(diagnosis, prover, stage)),
    rule(larger, 0.0014, 0.9, (diagnosis) => mayGrow(diagnosis) && diagnosis.errors.length > 1, reserve),
    rule(
      larger,
      0.0012,
      1,
      mayGrow,
      stretch('closers', (starts) => starts),
    ),
    rule(step, 0.001, 1.1, inStep, stretch(searchMs, nearest, onlySmall)),
    rule(
      larger,
      0.0008,
      1.8,
      mayGrow,
      stretch(searchMs, (starts) => blockStarts(starts).slice(0, 1)),
    ),
    rule(
      larger,
      0.0006,
      2.4,
      mayGrow,
      stretch(searchMs, (starts) => blockStarts(starts).slice(1).slice(-2).reverse()),
    ),
  ];
}

/** A model may answer with the one step, with a step to go before it, or with all that is left of the block. */
function readings({ text, suspect }: Diagnosis, script: string): Fix[] {
  const { scope } = suspect;
  const rest = replaceStep(text, suspect, script, 0.8, scope.end);
  const lost = text
    .slice(suspect.step.start, scope.end)
    .split('\n')
    .filter((line) => !script.includes(line.trim()));
  return [
    replaceStep(text, suspect, script),
    ...(scope.mode === 'tactic' ? [addStep(text, suspect, script, 0.5)] : []),
    ...(lost.length <= MOST_LINES ? [rest] : []),
  ];
}

export function modelRules(context: Context, workingModels: WorkingModels, stage: number): Rule[] {
  let last: { tactic: string; error: string } | undefined;
  let spent = false;
  const propose = async (diagnosis: Diagnosis): Promise<Fix[]> => {
    const { text, suspect, fault } = diagnosis;
    if (spent) return [];
    // Where a proof stops early, the model is shown a step that does nothing.
    const input = last ?? { tactic: unhang(text, suspect.step) || 'skip', error: fault.error.text };
    const state = (await diagnosis.goals()).join('\n\n');
    const ask = (): Promise<string | undefined> =>
      reviseWithModel(context, stage, { ...input, state, proof: slice(text, { start: 0, end: fault.editable.end }) });
    const script = await workingModels.use('repairer', stage, ask).catch((error: unknown) => {
      if (!(error instanceof BudgetSpent)) throw error;
    });
    // The model is greedy, so the same question would get the same answer.
    spent = !script || script === input.tactic;
    if (!script || spent) return [];
    const refusal = screen(script);
    const [check] = refusal ? [] : await diagnosis.probe([script]);
    last = { tactic: script, error: refusal ?? check?.errors[0]?.message ?? `unsolved goals\n${check?.goals.join('\n\n') ?? ''}` };
    return refusal ? [] : readings(diagnosis, script);
  };
  const chance =
    (call: number) =>
    ({ suspect }: Diagnosis) =>
      suspect.red && suspect.scope.mode !== 'whole' ? 0.015 - call * 0.002 : 0;
  return Array.from({ length: MODEL_CALLS }, (_, call) => ({ name: 'repairer', chance: chance(call), overdueMs: 3000, propose }));
}
