// What a rule sees, and what it gives back.
import { distance } from 'fastest-levenshtein';
import type { Check, Message } from '../../lean/types';
import type { Library } from '../../premises/library';
import { namesIn, type Token } from '../../syntax/lexer';
import { slice } from '../../text/text';
import { readGoal } from '../automation/goal';
import type { ErrorClass } from './classify';
import type { Fault, Suspect } from './fault';
import type { Fix } from './fix';

/** One suspect of one fault. Whatever asks Lean or the library is a function, so that only the rules that need it pay. */
export interface Scene {
  text: string;
  fault: Fault;
  suspect: Suspect;
  warnings: Message[];
  /** The goals before a step, by default the suspect's. */
  goals(of?: Suspect): Promise<string[]>;
  /** Runs scripts in place of the suspect's step, without the steps after it. */
  probe(scripts: string[]): Promise<Check[]>;
  /** Those of the names that Lean knows above the declaration. */
  existing(names: string[]): Promise<string[]>;
  library(): Promise<Library>;
}

export interface Rule {
  /** For the proof tree. */
  name: string;
  /** How likely its best fix is if the slip is at this suspect; 0 where it does not apply. */
  chance(scene: Scene): number;
  /** It reads the library, which may have to be indexed first, or runs a slow tactic. */
  needs?: 'library' | 'time';
  /** A fallback runs this long after its fault was found, even if likelier fixes are still waiting. */
  dueMs?: number;
  propose(scene: Scene): Fix[] | Promise<Fix[]>;
}

/** A chance that depends on the error's class where Lean stopped, and is `above` for the steps before. */
export const byClass =
  (red: Partial<Record<ErrorClass, number>>, otherwise: number, above = otherwise) =>
  ({ fault, suspect }: Scene): number =>
    suspect.tokens.length === 0 ? 0 : suspect.red ? (red[fault.kind] ?? otherwise) : above;

export const touchesError = ({ fault: { error, kind }, suspect }: Scene, span: { start: number; end: number }): boolean =>
  suspect.red && kind !== 'unsolved-goals' && span.start <= error.end && error.start <= span.end;

export const isSyntax = ({ fault, suspect }: Scene): boolean => suspect.red && fault.kind === 'syntax';

export const firstPart = (name: string): string => name.split('.')[0]!;

/** Short names without words are the user's own; the rest are the library's. */
export const looksLocal = (name: string): boolean =>
  /^(h|ih|this)|^[^_A-Z]{1,4}$|^.$/u.test(firstPart(name)) && firstPart(name).length < 12;

/** The name that Lean does not know. */
export function unknownToken({ fault: { kind, error, suspects } }: Scene): Token | undefined {
  if (kind !== 'unknown-name') return undefined;
  const named = /[`']([^\s`]+)[`']/.exec(error.text)?.[1]?.replace(/✝.*/, '').split('.').at(-1);
  const names = suspects[0]!.tokens.filter((token) => token.kind === 'name' && token.end > error.start);
  return names.find(({ text }) => named && text.split('.').includes(named)) ?? names[0];
}

export interface Hypothesis {
  name: string;
  type: string;
  isProof: boolean;
  /** Bound by `let`. */
  hasValue: boolean;
}

/** The hypotheses that can be named, newest first. */
export function contextOf(printed = '⊢'): Hypothesis[] {
  const { locals, naming } = readGoal(printed);
  const propositions = locals.filter(({ type }) => type === 'Prop').map(({ name }) => name);
  return locals.toReversed().flatMap(({ name, type, role }) => {
    const hasValue = /^[^(]*:=/.test(type.replace(/\([^()]*\)/g, '')) && !/^(let|have|∀)/.test(type);
    const isProof = !hasValue && (role === 'fact' || propositions.includes(type.split(' ').at(-1)!));
    return naming(name) === name && role !== 'instance' && !/^(Type|Sort)\b/.test(type) ? [{ name, type, isProof, hasValue }] : [];
  });
}

export const targetOf = (printed = '⊢'): string => readGoal(printed).target;

/** Proofs before data, and those that the proof never uses first. */
export async function hypotheses(scene: Scene, of?: Suspect): Promise<Hypothesis[]> {
  const named = contextOf((await scene.goals(of))[0]);
  const uses = namesIn(scene.text).map((name) => name.split('.')[0]);
  const rank = ({ name, isProof }: Hypothesis): number => (isProof ? 0 : 2) + (uses.filter((use) => use === name).length > 1 ? 1 : 0);
  return named.toSorted((a, b) => rank(a) - rank(b));
}

/** The names that the step itself binds before the offset, with `fun`. Lean's goal does not show them. */
export function boundWithin({ text, suspect: { step } }: Scene, offset = step.end): string[] {
  const patterns = [...text.slice(step.start, offset).matchAll(/(?:\bfun|λ)([^=↦]*)(?:=>|↦)/g)];
  return [...new Set(patterns.flatMap(([, pattern]) => namesIn(pattern!.replace(/:[^)]*/g, ''))).reverse())].filter(
    (name) => name !== '_' && name !== 'rfl',
  );
}

/** The goal that Lean was stuck on. */
export const redGoals = async (scene: Scene): Promise<string[]> => (await scene.goals(scene.fault.suspects[0])).slice(0, 1);

/** The names that the proof uses from the suspect's step to the end of its scope, without their fields. */
export const namesBelow = ({ text, suspect: { step, scope } }: Scene): string[] => [
  ...new Set(namesIn(slice(text, { start: step.start, end: scope.end })).map((name) => name.split('.')[0]!)),
];

export const closestTo = (word: string, words: Iterable<string>): string[] =>
  [...new Set(words)].filter((other) => other !== word).toSorted((a, b) => distance(a, word) - distance(b, word));
