// The parts of a draft that refinement works on: its `have`s, and the steps that are still to be done.
import { isUnsolved } from '../../lean/batch';
import type { ScriptError } from '../../lean/types';
import { boundInProof, topLevel } from '../../syntax/binders';
import { lex, type Token } from '../../syntax/lexer';
import { parseScript, stepsIn } from '../../syntax/script';
import { allBlocks, type Step } from '../../syntax/steps';
import type { Site } from '../../syntax/target';
import { applyEdits, contains, Lines, startsIn, type Span } from '../../text/text';
import { holesOf } from '../repair/salvage';
import type { Candidate } from './judge';

/** A `have` that states its type. */
export interface Claim extends Span {
  name: string;
  /** Its name, binders and type, on one line. */
  statement: string;
  proof: Span;
}

/** The `:=` that starts the proof. Each `let` in the statement takes one first. */
function assignment(tokens: Token[]): number {
  let owed = 0;
  for (let at = 1; at < tokens.length; at++) {
    const next = topLevel(tokens.slice(at), ':=', 'let', 'have');
    if (next < 0) break;
    at += next;
    if (tokens[at]!.text !== ':=') owed++;
    else if (owed-- === 0) return at;
  }
  return -1;
}

export function claimsAmong(script: string, steps: readonly Step[]): Claim[] {
  return steps.flatMap(({ start, end, tokens }) => {
    const at = tokens[0]!.text === 'have' ? assignment(tokens) : -1;
    if (at < 0 || !tokens[at + 1] || topLevel(tokens.slice(0, at), ':') < 0) return [];
    const statement = script.slice(tokens[1]!.start, tokens[at - 1]!.end).replace(/\s+/g, ' ');
    return {
      start,
      end,
      name: tokens[1]!.kind === 'name' ? tokens[1]!.text : 'this',
      statement,
      proof: { start: tokens[at + 1]!.start, end },
    };
  });
}

/** The `have`s that are in scope at an offset, but for those whose name is used again on the way, perhaps for something else. */
export function claimsInScope(script: string, at: number): Claim[] {
  const steps = allBlocks([parseScript(script)]).flatMap((block) =>
    contains(block, at) ? block.steps.filter(({ end }) => end <= at) : [],
  );
  const isRebound = ({ name, end }: Claim): boolean =>
    boundInProof(lex(script, { start: end, end: at })).some((bound) => bound.name === name);
  return claimsAmong(script, steps).filter((claim) => !isRebound(claim));
}

export const offsetOf = (script: string, { line, column }: ScriptError): number => new Lines(script).offsetAt({ line, character: column });

export const holdsError = (script: string, errors: readonly ScriptError[], span: Span): boolean =>
  errors.some((error) => contains(span, offsetOf(script, error)));

/** Takes steps out, with the `;` or the margin that leads to the step after each. */
export const withoutSteps = (script: string, steps: readonly Span[]): string =>
  applyEdits(
    script,
    steps.map(({ start, end }) => ({ start, end: end + /^[\s;]*/.exec(script.slice(end))![0].length, text: '' })),
  ).trimEnd();

/** Each `sorry`, and the innermost step at each of Lean's errors unless that holds another of these. They are in order. */
export function gapsOf({ script, check }: Candidate): Site[] {
  const steps = stepsIn(script);
  // Goals that are left over are no fault of the step that holds their block.
  const failing = check.errors
    .filter(({ message }) => !isUnsolved(message))
    .flatMap((error) => steps.findLast((step) => startsIn(step, { start: offsetOf(script, error), end: 0 })) ?? []);
  const all = [...holesOf(script), ...failing.map(({ start, end }): Site => ({ start, end, mode: 'tactic' }))];
  const isWithin = (inner: Span, outer: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;
  return all
    .filter(
      (gap, index) => !all.some((other, place) => place !== index && isWithin(other, gap) && (place < index || !isWithin(gap, other))),
    )
    .sort((a, b) => a.start - b.start);
}
