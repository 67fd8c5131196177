// A probe takes the place of a term or of some steps, and has Lean say whether what belongs there is a proof.
import { outline } from '../syntax/outline';
import { splice } from '../syntax/splice';
import type { Site } from '../syntax/target';
import type { Edit } from '../text/text';
import type { Message } from './types';

/** A tactic that changes nothing, and fails unless the goal is a proposition. */
export const IS_PROOF = 'refine (fun {ratchetP : Prop} (ratchetX : ratchetP) => ratchetX) ?_';
const PROOF = 'ratchet: proof';
const REACHED = 'ratchet: reached';

interface ProbeOptions {
  /** The goals that the probe stands for: the first alone; all, of which any may be a proposition; or all, of which every one must be. */
  goals: 'first' | 'any' | 'every';
  /** The tactic that then closes each of them. */
  closer?: string;
  /** Runs first, and leaves no trace but its messages. */
  prelude?: string;
}

const COMBINATORS = { first: '', any: 'any_goals ', every: 'all_goals ' };

export function probeScript({ goals, closer = 'sorry', prelude = 'skip' }: ProbeOptions): string {
  const close = goals === 'first' ? closer : `all_goals ${closer}`;
  // Under `first`, Lean does not report after each step.
  return `(first | (try (${prelude}; (${COMBINATORS[goals]}(${IS_PROOF})); trace "${PROOF}"; fail)); (${close}); trace "${REACHED}")`;
}

/** Puts a script of one line at a site, with no regard to looks. */
export const scriptAt = (text: string, site: Site, script: string): Edit =>
  site.start === site.end ? splice(text, site, script) : { ...site, text: site.mode === 'term' ? `(by ${script})` : script };

/** How often a probe ran, and how often it had a proposition. After `<;>` or `repeat` it runs once for each goal. */
export function readProbe(said: Message[]): { runs: number; proofs: number } {
  const count = (mark: string): number => said.reduce((sum, { text }) => sum + text.split(mark).length - 1, 0);
  return { runs: count(REACHED), proofs: count(PROOF) };
}

/**
 * Declares a constant that stands for holes. Each use is given a number, since two holes for values are not equal.
 * `value` makes it a definition; without one it is an axiom.
 */
export function declareStandIn(text: string, at: number, name: string, value?: string): Edit {
  const header = `_root_.${name}.{ratchetLevel} {RatchetType : Sort ratchetLevel} : _root_.Nat → RatchetType`;
  return {
    start: at,
    end: at,
    text: `${outline(text).isModule ? 'public ' : ''}${value ? `def ${header} := ${value}` : `axiom ${header}`}\n`,
  };
}

export const useStandIn = (name: string, index: number): string => `(${name} (nat_lit ${index}))`;

/** Lean marks its parser's errors by nothing but their words. */
export const isParseError = ({ severity, text }: Message): boolean =>
  severity === 'error' && /^(unexpected (token|identifier|end of input|syntax)|expected |unterminated |unknown tactic)/.test(text);

export const isSorryWarning = ({ severity, text }: Message): boolean => severity !== 'information' && /^declaration uses .sorry/.test(text);
