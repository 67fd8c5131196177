// Tidies a proof by stretches, with every rule, and with a count of what each change costs.
import { frameAt, Meter } from '../../lean/meter';
import type { Settings } from '../../settings';
import { commandAt } from '../../syntax/outline';
import type { Site } from '../../syntax/target';
import { indentAt } from '../../text/text';
import type { Trace } from '../trace';
import { axiomsQuestion, faultless, shownAxioms, type Subject } from './faultless';
import { librarySearch } from './library';
import { MeteredTrier, type Limits } from './metered';
import { ALL_RULES } from './rules';
import { shorten, WIDTH } from './shorten';
import { vocabularyFor } from './vocabulary';

/** The most heartbeats that a proof of this many may come to. The second term is about a twentieth of a second. */
export const allowance = (cost: number, { tidySlowdown }: Settings): number => cost * tidySlowdown + 250;

/** How many heartbeats more a token less is worth, where a proof may not get slower. */
const PRICE = 10;

export interface LongProof extends Subject {
  site: Site;
  script: string;
  /** Whether the script is a prover's, and not the user's. */
  isNew: boolean;
  settings: Settings;
  trace: Trace;
  stage: number;
  /** Ends the search for changes. What was gained is then checked, until `signal` fires. */
  deadline: AbortSignal;
  signal: AbortSignal;
}

/** The tidied script, which may be the given one. Undefined if Lean could not measure it. */
export async function tidyLongProof(proof: LongProof): Promise<string | undefined> {
  const { file, text, site, script, axioms, isNew, settings, trace, stage, deadline, signal } = proof;
  const meter = new Meter(file, text, site.start);
  const { head, tail } = frameAt(text, site);
  const frame = { head, tail: axioms ? tail + axiomsQuestion(commandAt(text, site.start)!) : tail };
  const limits: Limits = {
    allowance: (cost) => allowance(cost, settings),
    price: PRICE * settings.tidySlowdown,
    hasNewAxiom: (messages) => shownAxioms(messages).some((axiom) => axioms?.includes(axiom) === false),
  };
  const versions = [script];
  const search = async (): Promise<boolean> => {
    meter.warm(deadline);
    const [trier, vocabulary] = await Promise.all([
      MeteredTrier.open(meter, frame, script, limits, deadline),
      vocabularyFor(file, text, site.start, script, axioms, deadline),
    ]);
    if (!trier) return false;
    await shorten(script, {
      ...{ trier, vocabulary, isNew, deadline, signal },
      rules: ALL_RULES,
      width: WIDTH - Math.max(2, indentAt(text, site.start)),
      learnMore: librarySearch(meter, frame, vocabulary, deadline),
      onRound: (trials, ms) => trace.tries(stage, trials, ms),
      onScript: (version) => versions.push(version),
    });
    return true;
  };
  const isMeasured = await search().catch((error: unknown) => {
    if (signal.aborted || !deadline.aborted) throw error;
    return true;
  });
  return isMeasured ? faultless(proof, versions, signal) : undefined;
}
