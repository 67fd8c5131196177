// What a new proof rests on, where its declaration's axioms do not settle that: beside other holes or errors,
// `#print axioms` says `sorryAx` either way. So we read the new text's own term, and follow its constants.
import { within } from '../lean/batch';
import { answers, isError, type LeanFile } from '../lean/file';
import { isAtLeast } from '../lean/toolchain';
import type { Message } from '../lean/types';
import { holesIn } from '../syntax/holes';
import { lex, namesIn } from '../syntax/lexer';
import { commandAt, THEOREMS, type Command } from '../syntax/outline';
import { splice } from '../syntax/splice';
import { applyEdits, columnAt, contains, placed, slice, type Edit, type Span } from '../text/text';
import type { GateOptions, Subject } from './gate';
import type { Verdict } from './verdict';

const STANDARD = new Set(['propext', 'Classical.choice', 'Quot.sound']);
/** Lean declares these itself, for trusting compiled code. */
const LEANS_OWN = /^(Lean\.(ofReduce\w+|trustCompiler)|lc[A-Z]\w*|Quot\.lcInv|isScalarObj)$/;
/** Stands for the user's own holes, so that any `sorry` left is ours. */
const OPEN_HOLE = 'ratchetOpenHole';
const UNNAMED = 'ratchetSubject';
const MAX_DEPTH = 64;

export const isStandard = (axiom: string, { allowedAxioms = [] }: GateOptions): boolean =>
  STANDARD.has(axiom) || allowedAxioms.includes(axiom);

/** Reads the answer to `#print axioms`. Undefined if it is not one. */
export function axiomsIn(answer = ''): string[] | undefined {
  const lists = [...answer.matchAll(/depends on axioms: \[([^\]]*)\]/g)].flatMap(([, list]) =>
    list!.split(',').map((name) => name.trim().replace(/\.\{.*|✝.*/, '')),
  );
  return lists.length > 0 || answer.includes('does not depend on any axioms') ? lists : undefined;
}

/** The names in a term printed with `pp.raw`. Some are bound variables. */
function constantsIn(raw: string): string[] {
  const bare = raw.replace(/"(?:[^"\\]|\\.)*"|\.\{[^}]*\}|\[mdata(?: \S+:\S+)*/g, ' ');
  const bound = new Set([...bare.matchAll(/(\S+) :[ \n]/g)].map(([, name]) => name!.replace(/^[([{⦃]+/, '')));
  const words = (bare.match(/(?:«[^»]*»|[^\s()[\]{}⦃⦄,;])+/g) ?? []).map((word) =>
    word.replace(/(\.\d+)+$/, (digits) => (word.includes('._@.') ? digits : '')),
  );
  const isName = (word: string): boolean =>
    /^[\p{L}_«]/u.test(word) && !word.startsWith('_uniq') && !(word.includes('.') && bound.has(word));
  return [...new Set(words.filter(isName).map((word) => word.replace(/^_private\..*?\.0\./, '')))];
}

/** Puts questions to Lean on the line after a declaration. */
class Inquiry {
  private readonly axioms = new Map<string, string[] | undefined>();

  constructor(
    private readonly file: LeanFile,
    private readonly text: string,
    private readonly signal: AbortSignal,
  ) {}

  async ask(commands: string[]): Promise<(string | undefined)[]> {
    if (commands.length === 0) return [];
    const messages = await this.file.messages(`${this.text}\n${commands.join('\n')}\n`, { signal: this.signal });
    return answers(messages, this.text.length + 1, commands);
  }

  /** Undefined for a name that Lean does not know here. */
  async axiomsOf(names: string[]): Promise<(string[] | undefined)[]> {
    const fresh = names.filter((name) => !this.axioms.has(name));
    (await this.ask(fresh.map((name) => `#print axioms _root_.${name}`))).forEach((answer, index) =>
      this.axioms.set(fresh[index]!, axiomsIn(answer)),
    );
    return names.map((name) => this.axioms.get(name));
  }

  private async tainted(names: string[]): Promise<string[]> {
    const axioms = await this.axiomsOf(names);
    return names.filter((name, index) => name !== 'sorryAx' && axioms[index]?.includes('sorryAx'));
  }

  /** The constants, among these or behind them, that hold a `sorry` themselves. The search does not go through `excused`. */
  async unproved(names: string[], excused: string[] = []): Promise<string[]> {
    const roots: string[] = [];
    const seen = new Set(excused);
    let level = await this.tainted(names);
    for (let depth = 0; (level = level.filter((name) => !seen.has(name) && seen.add(name))).length > 0; depth++) {
      const printed = await this.ask(level.map((name) => `set_option pp.raw true in #print _root_.${name}`));
      const parts = printed.map((raw, index) => constantsIn(raw ?? '').filter((name) => name !== level[index]));
      const next = await this.tainted([...new Set(parts.flat())]);
      // Across modules a theorem's proof is hidden, and then the trail ends at the theorem.
      const isRoot = (index: number): boolean =>
        depth === MAX_DEPTH ||
        parts[index]!.includes('sorryAx') ||
        !/:=|constructors?:|fields:/.test(printed[index] ?? '') ||
        !parts[index]!.some((name) => next.includes(name));
      roots.push(...level.filter((_, index) => isRoot(index)));
      level = depth === MAX_DEPTH ? [] : next;
    }
    return roots;
  }
}

interface Reading {
  inquiry: Inquiry;
  /** The constants of the new proof. */
  own: string[];
  /** The constants that were in play before it. */
  given: string[];
}

/** A name for the declaration that is sure to mean it on the line after it. */
export const nameBelow = ({ name, fullName, modifiers }: Command): string | undefined =>
  name && modifiers.includes('protected') ? `_root_.${fullName}` : name?.text;

/** An `example` or an instance with no name leaves nothing to ask about, so it gets one. */
function named({ keyword, keywordAt, name, tokens }: Command): Edit[] {
  if (keyword === 'example') return [{ start: keywordAt, end: keywordAt + keyword.length, text: `def ${UNNAMED}` }];
  const after = tokens.filter(({ start }) => start >= keywordAt);
  const at = (after[2]?.text === 'priority' ? after.find(({ text }) => text === ')') : after[0])!.end;
  return keyword === 'instance' && !name ? [{ start: at, end: at, text: ` ${UNNAMED}` }] : [];
}

/** Names the declaration, and sets the user's own holes apart. */
function prepared(text: string, command: Command): Edit[] {
  const { start } = command.mutual ?? command;
  const holes = holesIn(text, command).map((site) =>
    site.mode === 'term' ? { ...site, text: OPEN_HOLE } : splice(text, site, `exact ${OPEN_HOLE}`),
  );
  const axiom = { start, end: start, text: `axiom _root_.${OPEN_HOLE}.{ratchetLevel} {RatchetType : Sort ratchetLevel} : RatchetType\n` };
  return [...(holes.length ? [axiom] : []), ...named(command), ...holes];
}

/** Prints the goal before the new text runs, and the term that it made after. */
async function readHole(file: LeanFile, changed: string, { after, span }: Subject, signal: AbortSignal): Promise<Reading | undefined> {
  const tokens = lex(changed, span);
  const lead = tokens[0]?.text === ';' ? 1 : 0;
  const own = { start: tokens[lead]?.start ?? span.start, end: tokens.at(-1)?.end ?? span.end };
  const reopened = applyEdits(changed, [{ ...own, text: 'sorry' }]);
  const asTerm = holesIn(reopened, commandAt(reopened, own.start)!).some((site) => site.start === own.start && site.mode === 'term');
  const print = '(set_option pp.raw true in trace_state)';
  // The second goal, `x = x`, comes to hold whatever term closes the first.
  const pair = 'refine (fun x _ => x : ∀ {p : Prop} (x : p), x = x → p) ?_ ?_';
  const opening = `(${asTerm ? 'by ' : ''}focus (\n ${print}\n ${pair}\n focus (\n  ${asTerm ? 'exact ' : ''}(\n${' '.repeat(columnAt(changed, own.start))}`;
  const closing = `\n  )\n  done)\n ${print}\n exact rfl))`;
  const wrapper = [
    { start: own.start, end: own.start, text: opening },
    { start: own.end, end: own.end, text: closing },
  ];
  const edits = [...prepared(changed, after), ...wrapper].sort((a, b) => a.start - b.start);
  const [before, behind] = placed(edits).filter((_, index) => wrapper.includes(edits[index]!));
  const text = applyEdits(changed.slice(0, (after.mutual ?? after).end), edits);
  const messages = await file.messages(text, { signal });
  const printed = (place: typeof before): string =>
    within(messages, place!)
      .filter(({ severity }) => severity === 'information')
      .map((message) => message.text)
      .join('\n');
  const terms = printed(behind).split('⊢').slice(1).join(' ');
  if (!terms || within(messages, { start: before!.start, end: behind!.end }).some(isError)) return undefined;
  return { inquiry: new Inquiry(file, text, signal), own: constantsIn(terms), given: constantsIn(printed(before)) };
}

/** Prints the whole declaration. What the old text named is not new. */
async function readDeclaration(
  file: LeanFile,
  original: string,
  changed: string,
  { before, after }: Subject,
  signal: AbortSignal,
): Promise<Reading | undefined> {
  const inquiry = new Inquiry(file, applyEdits(changed.slice(0, (after.mutual ?? after).end), prepared(changed, after)), signal);
  const name = nameBelow(after) ?? UNNAMED;
  const [whole, statement] = await inquiry.ask([`set_option pp.raw true in #print ${name}`, `set_option pp.raw true in #check @${name}`]);
  if (!whole?.includes(':=') || !statement) return undefined;
  const isSelf = (constant: string): boolean => constant === after.fullName || constant.endsWith(UNNAMED);
  const own = constantsIn(whole).filter((constant) => !isSelf(constant));
  const written = namesIn(original, before);
  const wasNamed = (constant: string): boolean => written.some((word) => `.${constant}`.endsWith(`.${word}`));
  return { inquiry, own, given: [...constantsIn(statement).filter((constant) => !isSelf(constant)), ...own.filter(wasNamed)] };
}

const lastPart = (name: string): string => name.replace(/[«»]/g, '').split('.').at(-1)!;

/** The helpers that `where` and `let rec` declare. In the declaration they are variables, so no term shows what they rest on. */
function helpersOf(text: string, { tokens, keyword, body, end }: Command): (Span & { name: string })[] {
  const clause = tokens.findIndex((token) => token.text === 'where' && token.start !== body?.start && keyword !== 'instance');
  const column = tokens[clause + 1] && columnAt(text, tokens[clause + 1]!.start);
  const names = tokens.filter(
    (token, index) =>
      token.kind === 'name' &&
      (tokens[index - 1]?.text === 'rec' || (clause >= 0 && index > clause && (index === clause + 1 || token.margin === column))),
  );
  return names.map(({ text: name, start }, index) => ({ name, start, end: names[index + 1]?.start ?? end }));
}

/** The helpers with a hole in them, if the new text names any helper at all. */
function openHelpers(changed: string, { after, span }: Subject): string[] {
  const helpers = helpersOf(changed, after);
  const used = namesIn(changed, span).flatMap((name) => name.replace(/[«»]/g, '').split('.'));
  const holes = holesIn(changed, after);
  return helpers.some(({ name }) => used.includes(name))
    ? helpers
        .filter((helper) => holes.some(({ start }) => contains(helper, start)))
        .map(({ name }) => `${after.fullName ?? after.keyword}.${name}`)
    : [];
}

/** Lean accepts a theorem's use of itself only once the recursion is shown to end, which an error or a hole can put off. */
function mayBeCircular(changed: string, { after, span }: Subject, errors: Message[]): boolean {
  const isPutOff = after.tokens.some(({ text }) => text === 'decreasing_by') && holesIn(changed, after).length > 0;
  const isUnchecked = errors.length > 0 || after.mutual !== undefined || /\b(partial|unsafe)\b/.test(after.modifiers.join(' ')) || isPutOff;
  const siblings = after.mutual
    ? namesIn(changed, after.mutual).filter((_, index, all) => /^(theorem|lemma|def)$/.test(all[index - 1] ?? ''))
    : [];
  const selves = [after.name?.text ?? '', ...siblings, ...helpersOf(changed, after).map(({ name }) => name)].map(lastPart);
  const isElsewhere = (name: string): boolean =>
    /^[A-Z].*\./.test(name) && !`.${after.fullName}`.endsWith(`.${name}`) && !siblings.includes(name);
  const isSelf = (name: string): boolean =>
    name
      .replace(/[«»]/g, '')
      .split('.')
      .some((part, index, parts) => selves.includes(part) && !isElsewhere(parts.slice(0, index + 1).join('.')));
  return isUnchecked && namesIn(changed, span).some(isSelf);
}

/**
 * A definition takes as arguments the section variables that its body uses, so filling a hole can change its type.
 * So does a theorem before Lean 4.11, or under `deprecated.oldSectionVars`, and there a repair too can change the statement.
 */
export async function changesSignature(
  file: LeanFile,
  original: string,
  changed: string,
  { change, before, after }: Subject,
  signal: AbortSignal,
): Promise<boolean> {
  const takesVariables = THEOREMS.has(after.keyword)
    ? !isAtLeast(file.toolchain, 11) || original.includes('deprecated.oldSectionVars')
    : after.keyword !== 'example' && change.kind === 'hole';
  if (!takesVariables || !namesIn(original, { start: 0, end: before.keywordAt }).includes('variable')) return false;
  const signatureIn = async (text: string, command: Command): Promise<string | undefined> => {
    const inquiry = new Inquiry(file, applyEdits(text.slice(0, (command.mutual ?? command).end), named(command)), signal);
    return (await inquiry.ask([`#check @${nameBelow(command) ?? UNNAMED}`]))[0]?.replace(/\bu_\d+/g, 'u');
  };
  const was = await signatureIn(original, before);
  return was !== undefined && was !== (await signatureIn(changed, after));
}

const unchecked = (reason: string): Verdict => ({ verdict: 'unchecked', reason });

/** The verdict on a change that brought no new error. `errors` are those that its declaration still has. */
export async function judgeDependencies(
  file: LeanFile,
  original: string,
  changed: string,
  subject: Subject,
  errors: Message[],
  options: GateOptions,
): Promise<Verdict> {
  const { signal } = options;
  const { change, after, before } = subject;
  if (errors.some(({ start }) => start > after.keywordAt && start >= (after.name?.end ?? 0) && start < after.body!.start - 2))
    return unchecked('The statement has an error; correct that first.');
  if (mayBeCircular(changed, subject, errors))
    return { verdict: 'failed', reason: 'It uses the theorem itself, and Lean has not shown that the recursion ends.' };
  const hole = change.kind === 'hole' ? await readHole(file, changed, subject, signal) : undefined;
  const reading = hole ?? (errors.length === 0 ? await readDeclaration(file, original, changed, subject, signal) : undefined);
  if (!reading)
    return unchecked(
      errors.length
        ? 'An error elsewhere in this declaration keeps Lean from confirming the step; mend that first.'
        : 'Lean could not show what the proof rests on.',
    );
  const { inquiry, own, given } = reading;
  if (own.includes('sorryAx')) return { verdict: 'failed', reason: 'It leaves a `sorry` in the proof.' };
  // A name with no answer is taken below for a bound variable, which is sound only where Lean answers at all.
  const [control, ...axioms] = await inquiry.axiomsOf(['sorryAx', ...own]);
  if (!control?.includes('sorryAx')) return unchecked('`#print axioms` does not work here, so Lean cannot show what the proof rests on.');
  const lost = own.find((name, index) => name.includes('.') && !axioms[index] && !given.includes(name));
  if (lost)
    return unchecked(
      `Lean could not show what \`${lost}\` rests on${errors.length ? '; mend the other error in this declaration first' : ''}.`,
    );

  const inPlay = new Set((await inquiry.axiomsOf(given)).flat());
  const wasNative = change.kind === 'repair' && /native|bv_decide/.test(slice(original, before));
  const foreign = [...new Set(axioms.flat())].filter(
    (name): name is string => !!name && name !== 'sorryAx' && name !== OPEN_HOLE && !isStandard(name, options) && !inPlay.has(name),
  );
  const declared = await new Inquiry(file, original.slice(0, (before.mutual ?? before).start), signal).axiomsOf(foreign);
  const intruder = foreign.find((name, index) => (LEANS_OWN.test(name) || !declared[index]) && !(wasNative && /native|Lean\./.test(name)));
  if (intruder) return { verdict: 'failed', reason: `It brings in the axiom \`${intruder}\`.` };

  const excused = await inquiry.unproved(given);
  const leansOn = [...(change.kind === 'hole' ? openHelpers(changed, subject) : []), ...(await inquiry.unproved(own, excused))].map(
    (name) => name.replace(/\._(proof|simp|aux)\w*$/, ''),
  );
  if (leansOn.some((name) => name === after.fullName || name.endsWith(UNNAMED)))
    return { verdict: 'failed', reason: 'It leaves a `sorry` in the proof.' };
  return leansOn.length > 0 ? { verdict: 'conditional', leansOn: [...new Set(leansOn)] } : { verdict: 'proved' };
}
