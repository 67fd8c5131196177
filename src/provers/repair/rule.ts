// What a rule sees, and what it gives back.
import { distance } from 'fastest-levenshtein';
import type { Check, Message } from '../../lean/types';
import type { Library } from '../../premises/library';
import { boundInProof, boundInStatement } from '../../syntax/binders';
import { lex, namesIn, type Token } from '../../syntax/lexer';
import { isKeyword } from '../../syntax/phrases';
import { tacticsIn } from '../../syntax/script';
import type { Goal, Hypothesis } from '../../terms/goal';
import { namesOf, readPrintedGoal } from '../../terms/printed-goal';
import { freeVariables } from '../../terms/term';
import { slice, type Span } from '../../text/text';
import { isUnknownMember, type ErrorClass } from './classify';
import type { Fault, Suspect } from './fault';
import type { Fix } from './fix';

/** The guess that one step is the cause of one error. Whatever asks Lean or the library is a function, so that only the rules that need it pay. */
export interface Diagnosis {
  text: string;
  fault: Fault;
  suspect: Suspect;
  /** All of the text's, the fault's among them. */
  errors: Message[];
  warnings: Message[];
  /** The goals before a step, by default the suspect's. */
  goals(of?: Suspect): Promise<string[]>;
  /** The first of them, with its terms and roles. Where there is none, it has no hypotheses. */
  goal(of?: Suspect): Promise<Goal>;
  /** Runs scripts in place of a step, by default the suspect's, without the steps after it. */
  probe(scripts: string[], of?: Suspect): Promise<Check[]>;
  /** The goal on which the red step fails. After a `<;>`, that is not the goal before the step. */
  stuckGoal(): Promise<string | undefined>;
  /** Those of the lemmas that `grind` takes. */
  grindHints(lemmas: string[]): Promise<string[]>;
  /** Those of the names that Lean knows above the declaration. */
  existing(names: string[]): Promise<string[]>;
  /** The full names of the constructors of those of the names that are types. */
  constructors(names: string[]): Promise<string[]>;
  library(): Promise<Library>;
}

export interface Rule {
  /** For the proof tree. */
  name: string;
  /** How likely its best fix is if the slip is at this suspect; 0 where it does not apply. */
  chance(diagnosis: Diagnosis): number;
  /** It reads the library, which may have to be indexed first, or runs a slow tactic. */
  needs?: 'library' | 'time';
  /** For a last resort: it runs once the error has stood this long, even if likelier fixes are still waiting. */
  overdueMs?: number;
  propose(diagnosis: Diagnosis): Fix[] | Promise<Fix[]>;
}

/** A chance that depends on the error's class where Lean stopped, and is `above` for the steps before. */
export const byClass =
  (red: Partial<Record<ErrorClass, number>>, otherwise: number, above = otherwise) =>
  ({ fault, suspect }: Diagnosis): number =>
    suspect.tokens.length === 0 ? 0 : suspect.red ? (red[fault.kind] ?? otherwise) : above;

export const touchesError = ({ fault: { error, kind }, suspect }: Diagnosis, span: { start: number; end: number }): boolean =>
  suspect.red && kind !== 'unsolved-goals' && span.start <= error.end && error.start <= span.end;

export const isSyntax = ({ fault, suspect }: Diagnosis): boolean => suspect.red && fault.kind === 'syntax';

export const firstPart = (name: string): string => name.split('.')[0]!;

/** The name that Lean does not know. */
export function unknownToken({ fault: { kind, error, suspects } }: Diagnosis): Token | undefined {
  if (kind !== 'unknown-name') return undefined;
  const named = /[`']([^\s`]+)[`']/.exec(error.text)?.[1]?.replace(/✝.*/, '').split('.').at(-1);
  const names = suspects[0]!.tokens.filter((token) => token.kind === 'name' && token.end > error.start);
  return names.find(({ text }) => named && text.split('.').includes(named)) ?? names[0];
}

/** What the unknown name may have been meant as. One that this text binds elsewhere, or all but does, is no lemma. */
export function meantAs(diagnosis: Diagnosis): { local: boolean; global: boolean } {
  const token = unknownToken(diagnosis);
  if (!token || isUnknownMember(diagnosis.fault.error.text)) return { local: false, global: token !== undefined };
  const tokens = lex(diagnosis.text);
  const bound = [...boundInStatement(tokens), ...boundInProof(tokens).map(({ name }) => name)];
  return { local: true, global: !bound.some((name) => distance(name, firstPart(token.text)) <= 1) };
}

export const isProof = ({ role }: Hypothesis): boolean => role === 'proof';

/** Those that can be named, types and instances aside. Proofs come before data, then those that the proof never uses, then the newest. */
export async function hypotheses(diagnosis: Diagnosis): Promise<Hypothesis[]> {
  const isType = ({ type }: Hypothesis): boolean => type.kind === 'sort' && type.text !== 'Prop';
  const named = (await diagnosis.goal()).hypotheses.filter((each) => !each.isHidden && each.role !== 'instance' && !isType(each));
  const uses = namesIn(diagnosis.text).map(firstPart);
  const rank = (each: Hypothesis): number => (isProof(each) ? 0 : 2) + (uses.filter((use) => use === each.name).length > 1 ? 1 : 0);
  return named.toReversed().sort((a, b) => rank(a) - rank(b));
}

/** The names that the step itself binds before the offset, with `fun`, newest first. Lean's goal does not show them. */
export function boundWithin({ text, suspect: { step } }: Diagnosis, offset = step.end): string[] {
  const bound = boundInProof(lex(text, { start: step.start, end: offset })).filter(({ by }) => by === 'fun' || by === 'λ');
  return [...new Set(bound.map(({ name }) => name).reverse())];
}

/** Every name that stands for a hypothesis or a variable in the suspect's step. */
export const localNames = async (diagnosis: Diagnosis, suspect = diagnosis.suspect): Promise<string[]> => [
  ...namesOf(readPrintedGoal((await diagnosis.goals(suspect))[0] ?? '')),
  ...boundWithin({ ...diagnosis, suspect }),
];

/** The names in the span that nothing accounts for: not the span itself, not `known`, and no declaration. In order of use. */
export async function unaccountedNames(diagnosis: Diagnosis, span: Span, known: string[]): Promise<string[]> {
  const tokens = lex(diagnosis.text, span);
  const tactics = tacticsIn(slice(diagnosis.text, span)).map(({ text }) => text);
  const accounted = new Set([...known, ...tactics, ...boundInProof(tokens).map(({ name }) => name), '_', 'this']);
  const used = tokens.filter(({ kind, start }) => kind === 'name' && !/[.?+]/.test(diagnosis.text[start - 1] ?? ''));
  const open = [...new Set(used.map(({ text }) => text))].filter((name) => !accounted.has(firstPart(name)) && !isKeyword(name));
  const existing = await diagnosis.existing([...new Set([...open, ...open.map(firstPart)])]);
  return [...new Set(open.filter((name) => !existing.includes(name)).map(firstPart))].filter((name) => !existing.includes(name));
}

/** The variables in the target that Lean was stuck on. */
export const stuckVariables = async (diagnosis: Diagnosis): Promise<Set<string>> =>
  freeVariables((await diagnosis.goal(diagnosis.fault.suspects[0])).target);

/** The names that the proof uses from the suspect's step to the end of its scope, without their fields. */
export const namesBelow = ({ text, suspect: { step, scope } }: Diagnosis): string[] => [
  ...new Set(namesIn(slice(text, { start: step.start, end: scope.end })).map((name) => name.split('.')[0]!)),
];

export const closestTo = (word: string, words: Iterable<string>): string[] =>
  [...new Set(words)].filter((other) => other !== word).toSorted((a, b) => distance(a, word) - distance(b, word));
