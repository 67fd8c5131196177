// Below `decreasing_by sorry`, Lean takes the first measure that it thinks of, and the hole's goal may then be false.
import { isTimeout } from '../../clock';
import type { Site } from '../../syntax/target';
import { slice, startsIn } from '../../text/text';
import { timeoutOf } from '../run';
import type { Context } from '../task';
import type { Fix } from './fix';
import { HoleProver, searchTime } from './holes';
import { recursorsAt } from './measures';
import { choicesFor, proveMeasure } from './rules/termination';

/** Where the hole is all of a `decreasing_by` that has no `termination_by`, and its goal is not easy: a measure with its proof. */
export async function measureForHole(context: Context, site: Site): Promise<Fix | undefined> {
  const { text, settings, signal, trace } = context;
  const recursors = recursorsAt(text, site.start);
  const [only, ...others] = recursors;
  const isOpen = only && startsIn(only.proof, site) && /^decreasing_by\s+(all_goals\s+)?sorry$/.test(slice(text, only.proof));
  if (!isOpen || others.length > 0 || only.measure.start < only.measure.end || settings.automation !== true) return undefined;
  const stage = trace.stage('automation', 'Look for a measure');
  const prover = new HoleProver(context, { at: site.start, embed: (whole, place) => ({ text: whole, site: place }) });
  try {
    if (await prover.prove({ text, site }, 'closers', stage)) return undefined;
    for (const effort of ['closers', searchTime(1000 * timeoutOf(settings))] as const) {
      const [fix] = await proveMeasure(text, recursors, choicesFor(text, recursors), prover, effort, stage);
      if (fix) return fix;
    }
  } catch (error) {
    if (!isTimeout(signal.reason)) throw error;
  }
  return undefined;
}
