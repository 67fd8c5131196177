// States a stretch of proof as a theorem of its own, with only the hypotheses that it needs. Lean checks each way of stating it.
import { firstLine, isError } from '../../lean/errors';
import { askGoal } from '../../lean/typed-goal';
import type { Checker, Message } from '../../lean/types';
import { lex, namesIn } from '../../syntax/lexer';
import { extentAt } from '../../syntax/outline';
import type { Site } from '../../syntax/target';
import type { Hypothesis } from '../../terms/goal';
import { HIDDEN_NAMES, isHidden, readPrintedGoal, stemOf } from '../../terms/printed-goal';
import { applyEdits, hang } from '../../text/text';
import type { Failure } from '../prove';
import type { Context } from '../task';
import { cut, removal } from './change';
import { headOf, placesIn } from './places';
import { WIDTH } from './shorten';

export interface Stretch {
  /** The steps before which its context is read. */
  site: Site;
  /** What follows `:=`, as if the declaration began in column 0. */
  value: string;
  /** A `have` has its own, as the user wrote them. A goal's type is printed by Lean. */
  binders?: string;
  type?: string;
}

interface Local {
  name: string;
  type: string;
  role: Hypothesis['role'];
  /** What to pass for it. */
  argument: string;
}

/** From what reads best to what surely means the same. */
const PRINTINGS = [[], ['funBinderTypes', 'numericTypes', 'coercions.types', 'proofs'], ['analyze', 'proofs'], ['explicit', 'proofs']];

const mentions = (text: string): Set<string> => new Set(namesIn(text).map((name) => name.split('.')[0]!));

async function contextAt(
  checker: Checker,
  printing: string[],
  roles: Hypothesis[],
  taken: Set<string>,
  signal: AbortSignal,
): Promise<{ locals: Local[]; target: string } | undefined> {
  const [check] = await checker.check([`${printing.map((option) => `set_option pp.${option} true in `).join('')}done`], { signal });
  const shown = check!.goals[0];
  if (!shown) return undefined;
  const given = new Map<string, string>();
  const named = (hidden: string): string => {
    let name = stemOf(hidden);
    while (
      !given.has(hidden) &&
      (taken.has(name) || mentions(shown.replace(HIDDEN_NAMES, '')).has(name) || [...given.values()].includes(name))
    )
      name += "'";
    return given.get(hidden) ?? given.set(hidden, name).get(hidden)!;
  };
  // A level that Lean named cannot be written.
  const written = (text: string): string =>
    text
      .replace(HIDDEN_NAMES, named)
      .replace(/\bu_\d+\b/g, '_')
      .replace(/\s*\n\s*/g, ' ');
  const { groups, target } = readPrintedGoal(shown);
  const all = groups.flatMap(({ names, type }) => names.map((name) => ({ name, type })));
  const locals = all.map(({ name, type }, index): Local => {
    const role = roles[index]?.role ?? 'data';
    return { name: written(name), type: written(type), role, argument: !isHidden(name) ? name : role === 'proof' ? '‹_›' : '_' };
  });
  return { locals, target: written(target) };
}

/** Those of the locals that are wanted, and those that their types name. */
function closure(locals: Local[], wanted: (local: Local) => boolean): Local[] {
  const named = new Set<string>();
  const isKept = (local: Local): boolean =>
    (wanted(local) || named.has(local.name)) && (mentions(local.type).forEach((name) => named.add(name)), true);
  return locals.toReversed().filter(isKept).reverse();
}

function bindersOf(locals: Local[]): string[] {
  return locals.flatMap(({ type, role }, index) => {
    if (role === 'instance') return `[${type}]`;
    const isAlike = (other?: Local): boolean => other?.type === type && other.role === role;
    if (isAlike(locals[index - 1])) return [];
    const end = locals.findIndex((other, at) => at > index && !isAlike(other));
    const names = locals
      .slice(index, end < 0 ? undefined : end)
      .map(({ name }) => name)
      .join(' ');
    return role === 'type' ? `{${names} : ${type}}` : `(${names} : ${type})`;
  });
}

/** A `clear` of what the lemma does not have would fail. */
function withoutClears(value: string, gone: Set<string>): string {
  const edits = placesIn(value).flatMap((place) => {
    const names = headOf(place.step) === 'clear' ? place.step.tokens.slice(1) : [];
    const idle = names.filter(({ text }) => gone.has(text));
    return idle.length > 0 && idle.length === names.length
      ? [removal(value, place)]
      : idle.map((name) => cut({ ...name, start: name.start - 1 }));
  });
  return applyEdits(value, edits);
}

function laidOut(head: string, binders: string[], type: string, value: string): string {
  const lines = [head];
  const fits = (word: string): boolean => !word.includes('\n') && [...`${lines.at(-1)!.split('\n').at(-1)} ${word}`].length <= WIDTH;
  const append = (word: string): unknown => (fits(word) ? (lines[lines.length - 1] += ` ${word}`) : lines.push(`    ${word}`));
  binders.forEach(append);
  lines[lines.length - 1] += ' :';
  const [first, ...rest] = value.split('\n');
  append(`${hang(type.replace(/\n {0,4}/g, '\n'), 4)} :=${first}`);
  return [...lines, ...rest].join('\n');
}

/** A least part of `items` with which the test still passes, given that it passes with all of them and `kept`. */
async function least<T>(items: T[], kept: T[], passes: (some: T[]) => Promise<boolean>): Promise<T[]> {
  if (items.length === 0 || (await passes(kept))) return [];
  if (items.length === 1) return items;
  const [first, second] = [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
  const later = await least(second, [...kept, ...first], passes);
  return [...(await least(first, [...kept, ...later], passes)), ...later];
}

/** `head` runs up to the lemma's name. */
export async function lemmaFor(
  { file, text, signal }: Context,
  head: string,
  stretch: Stretch,
): Promise<{ text: string; arguments: string[] } | Failure> {
  const { site, value, binders = '' } = stretch;
  const checker = file.checker(text, site);
  const goals = await checker.goals(signal);
  if (goals.length === 0 || (goals.length > 1 && !stretch.type))
    return { reason: 'Several goals or none are open here; put the cursor in the proof of one.' };
  const { hypotheses } = await askGoal(checker, goals[0]!, { signal });
  const { start } = extentAt(text, site.start);
  const errorIn = async (lemma: string): Promise<Message | undefined> =>
    (await file.below(text, start, signal, (run) => run(`set_option autoImplicit false in\n${lemma}`, { signal })))?.find(
      (each) => each.start >= start && isError(each),
    );
  let error: Message | undefined;
  for (const printing of PRINTINGS) {
    const context = await contextAt(checker, printing, hypotheses, mentions(value), signal);
    if (!context) continue;
    const { locals, target } = context;
    const type = stretch.type ?? target;
    // The `have`'s own binders may hide a name.
    const own = new Set(
      lex(binders).map((token, index, all) =>
        all.slice(index).some(({ text }) => text === ':') || !binders.includes(':') ? token.text : '',
      ),
    );
    const stated = mentions(`${binders} ${type}`);
    const isRequired = ({ name }: Local): boolean => stated.has(name) && !(own.has(name) && !binders.includes(`: ${name}`));
    const withLocals = (chosen: Local[]): { text: string; arguments: string[] } => {
      const kept = closure(locals, (local) => isRequired(local) || chosen.includes(local));
      const gone = new Set(locals.filter((local) => !kept.includes(local)).map(({ name }) => name));
      return {
        text: laidOut(head, [...bindersOf(kept), ...(binders ? [binders] : [])], type, withoutClears(value, gone)),
        arguments: kept.flatMap(({ role, argument }) => (role === 'instance' || role === 'type' ? [] : argument)),
      };
    };
    const passes = async (chosen: Local[]): Promise<boolean> => (error = await errorIn(withLocals(chosen).text)) === undefined;
    const optional = locals.filter((local) => !isRequired(local));
    const used = mentions(withoutClears(value, new Set(locals.map(({ name }) => name))));
    const likely = optional.filter(({ name, role }) => used.has(name) || role === 'instance');
    if (await passes(likely)) return withLocals(await least(likely, [], passes));
    const others = optional.filter((local) => !likely.includes(local));
    if (others.length > 0 && (await passes(optional))) return withLocals(await least([...likely, ...others], [], passes));
  }
  return {
    reason: `It does not stand as a theorem of its own${error ? ` (${firstLine(error)})` : ''}; it may rest on a \`let\`, or call the theorem itself.`,
  };
}
