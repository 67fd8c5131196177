// A probe takes the place of a term or of some steps, and has Lean say whether what belongs there is a proof.
import { splice } from '../syntax/splice';
import type { Site } from '../syntax/target';
import type { Edit } from '../text/text';
import type { Message } from './types';

/** A tactic that changes nothing, and fails unless the goal is a proposition. */
export const IS_PROOF = 'refine (fun {p : Prop} (x : p) => x) ?_';
const PROOF = 'ratchet: proof';
const REACHED = 'ratchet: reached';

interface ProbeOptions {
  /** Whether the probe stands for all the goals there, and not for the first alone. */
  allGoals: boolean;
  /** The tactic that then closes each of them. */
  closer?: string;
  /** Runs first, and leaves no trace but its messages. */
  prelude?: string;
}

export function probeScript({ allGoals, closer = 'sorry', prelude = 'skip' }: ProbeOptions): string {
  const each = allGoals ? 'all_goals ' : '';
  // Under `first`, Lean does not report after each step.
  return `(first | (try (${prelude}; (${each}(${IS_PROOF})); trace "${PROOF}"; fail)); trace "${REACHED}"; ${each}${closer})`;
}

/** Puts a script of one line at a site, with no regard to looks. */
export const scriptAt = (text: string, site: Site, script: string): Edit =>
  site.start === site.end ? splice(text, site, script) : { ...site, text: site.mode === 'term' ? `(by ${script})` : script };

/** Reads the messages on a probe. After `<;>` it runs once for each goal. */
export function readProbe(said: Message[]): 'proof' | 'data' | 'unreached' {
  const count = (mark: string): number => said.reduce((sum, { text }) => sum + text.split(mark).length - 1, 0);
  return count(REACHED) === 0 ? 'unreached' : count(PROOF) >= count(REACHED) ? 'proof' : 'data';
}

/** Lean marks its parser's errors by nothing but their words. */
export const isParseError = ({ severity, text }: Message): boolean =>
  severity === 'error' && /^(unexpected (token|identifier|end of input|syntax)|expected |unterminated |unknown tactic)/.test(text);

export const isSorryWarning = ({ severity, text }: Message): boolean => severity !== 'information' && /^declaration uses .sorry/.test(text);
