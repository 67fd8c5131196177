// What new text rests on that was not in play before it, judged on the constants that Lean resolved.
import type { Reference } from '../lean/references';
import { namesIn } from '../syntax/lexer';
import { publicName, sourceName } from '../syntax/names';
import { extentOf } from '../syntax/outline';
import { applyEdits, difference, slice, startsIn } from '../text/text';
import { Environment, SORRY } from './environment';
import { named, OPEN_HOLE } from './instrument';
import { readWhole, type Instrumented, type NewTerm } from './new-term';
import { failed, unchecked, type GateOptions, type Subject, type Verdict } from './verdict';

const STANDARD = new Set(['propext', 'Classical.choice', 'Quot.sound']);
/** Lean declares these itself, for trusting compiled code. */
const LEANS_OWN = /^(Lean\.(ofReduce\w+|trustCompiler)|lc[A-Z]\w*|Quot\.lcInv|isScalarObj)$/;
const LEAVES_SORRY = 'It leaves a `sorry` in the proof, or in the proof that its recursion ends.';
const CIRCULAR = 'It uses the theorem itself, and Lean has not shown that the recursion ends.';

export const isStandard = (axiom: string, { allowedAxioms = [] }: GateOptions): boolean =>
  STANDARD.has(axiom) || allowedAxioms.includes(axiom);

const constantsOf = (references: Reference[]): string[] => [...new Set(references.map(({ constant }) => constant))];
export const declaredBy = (references: Reference[]): string[] =>
  constantsOf(references.filter(({ declares, constant }) => declares && constant !== OPEN_HOLE));

/** The uses, in the new text, of the declaration itself, of its helpers and of the rest of its `mutual` block. */
export function innerUses({ references, span }: Pick<Instrumented, 'references' | 'span'>): Reference[] {
  const declared = declaredBy(references);
  return references.filter((each) => !each.declares && startsIn(span, each) && declared.includes(each.constant));
}

/** The helpers and `mutual` siblings with a hole that these uses lead to. The holes of the one that holds the new text do not count. */
function openHelpers({ references }: Instrumented, uses: Reference[]): string[] {
  const usedBy = (parent: string): string[] => constantsOf(references.filter((each) => each.parent === parent && !each.declares));
  const declared = declaredBy(references);
  const holders = uses.map(({ parent }) => parent);
  const reached = new Set(constantsOf(uses).filter((name) => !holders.includes(name)));
  for (const name of reached) for (const used of usedBy(name)) if (declared.includes(used) && !holders.includes(used)) reached.add(used);
  return [...reached].filter((name) => usedBy(name).includes(OPEN_HOLE));
}

interface Reading {
  environment: Environment;
  /** The constants of the new text, and those that were in play before it. */
  own: string[];
  given: string[];
  declared: string[];
}

/** The first axiom that is neither standard, nor allowed, nor in play already, nor declared above by the project. */
async function intruderAmong(subject: Subject, axioms: string[]): Promise<string | undefined> {
  const { file, original, before, change, signal } = subject;
  const above = new Environment(file, original.slice(0, extentOf(before).start), signal);
  const exist = await above.axiomsOf(axioms);
  // Each use of `native_decide` has an axiom of its own, and the user's may lie past the error that was repaired.
  const wasNative = change.kind !== 'hole' && namesIn(original, before).some((name) => /^(native(_decide)?|bv_decide)$/.test(name));
  return axioms.find((name, index) => (LEANS_OWN.test(name) || !exist[index]) && !(wasNative && /native|Lean\./.test(name)));
}

/** A verdict against the reading, or else the unproved lemmas that it newly leans on. */
async function weigh(subject: Subject, { environment, own, given, declared }: Reading): Promise<Verdict | string[]> {
  if (own.includes(SORRY)) return failed(LEAVES_SORRY);
  const fresh = own.filter((name) => !given.includes(name));
  const [control, ...axioms] = await environment.axiomsOf([SORRY, ...fresh]);
  if (!control?.includes(SORRY)) return unchecked('`#print axioms` does not work here, so Lean cannot show what the proof rests on.');
  const lost = fresh.find((_, index) => !axioms[index]);
  const cure = subject.errors.length ? '; mend the other error in this declaration first' : '';
  if (lost) return unchecked(`Lean could not show what \`${lost}\` rests on${cure}.`);
  const unusual = [...new Set(axioms.flat() as string[])].filter((name) => name !== OPEN_HOLE && !isStandard(name, subject));
  if (unusual.length === 0) return [];

  const givenAxioms = new Set((await environment.axiomsOf(given)).flat());
  const foreign = unusual.filter((name) => name !== SORRY && !givenAxioms.has(name));
  const open = unusual.includes(SORRY) ? await environment.openLemmas(fresh, await environment.inPlay(given)) : [];
  const isOwn = (name: string): boolean => declared.some((each) => sourceName(each) === sourceName(name));
  if (open.some(isOwn)) return failed(LEAVES_SORRY);
  const intruder = await intruderAmong(subject, foreign);
  // A theorem that the kernel rejects is kept as an axiom, so that the file can go on.
  return intruder ? failed(`It brings in the axiom \`${intruder}\`.`) : [...open, ...foreign.filter(subject.isRed)];
}

function verdictOn(open: string[]): Verdict {
  return open.length > 0 ? { verdict: 'conditional', leansOn: [...new Set(open.map(sourceName))] } : { verdict: 'proved' };
}

/** Whether Lean leaves unchecked that the declaration's recursion ends. */
const mayNotEnd = ({ changed, after, errors }: Subject): boolean =>
  errors.length > 0 || namesIn(changed, extentOf(after)).some((name) => /^(partial|unsafe|partial_fixpoint)$/.test(name));

/** The verdict on a filled hole, from its own term. Whatever else the declaration holds neither blocks nor excuses it. */
export async function judgeTerm(subject: Subject, read: NewTerm): Promise<Verdict> {
  const environment = new Environment(subject.file, read.text, subject.signal);
  const declared = declaredBy(read.references);
  const uses = innerUses(read);
  const introduced = declaredBy(read.references.filter((each) => startsIn(read.span, each)));
  const open = openHelpers(read, uses);
  for (const { goal, term } of read.runs) {
    // While Lean elaborates, the declaration and its helpers are variables, and a new `let rec` is a metavariable.
    const recurs = term.variables.some((name) => !goal.variables.includes(name));
    const defers = term.metavariables.some((name) => !goal.metavariables.includes(name));
    if (recurs && mayNotEnd(subject)) return failed(CIRCULAR);
    const isAccountedFor = (!recurs || uses.length > 0) && (!defers || introduced.length > 0);
    if (!isAccountedFor && declared.length === 0) return unchecked('Lean could not show what the proof rests on.');
    const own = [...term.constants, ...introduced, ...(isAccountedFor ? constantsOf(uses) : declared)];
    const weighed = await weigh(subject, { environment, own, given: goal.constants, declared });
    if (!Array.isArray(weighed)) return weighed;
    open.push(...weighed);
  }
  return verdictOn(open);
}

/** The constants named by the user's text that the edit keeps. A name that the edit also removes may have meant a variable before. */
function keptNames({ original, change: { edit }, span, references }: Subject): string[] {
  const { start, end, text } = difference(slice(original, edit), edit.text);
  const [from, to] = [span.start + start, span.start + start + text.length];
  const removed = namesIn(original, { start: edit.start, end: edit.start + end });
  const isRemoved = (constant: string): boolean => removed.some((word) => `.${publicName(constant)}`.endsWith(`.${word}`));
  return constantsOf(references.filter((each) => !each.declares && (each.end < from || to < each.start) && !isRemoved(each.constant)));
}

/** The verdict on a declaration with no error, from all its terms. What the old text named or used is not new. */
export async function judgeDeclaration(subject: Subject, recurs: boolean): Promise<Verdict> {
  const { file, original, before, signal } = subject;
  const read = await readWhole(subject, recurs);
  const declared = declaredBy(read.references);
  if (declared.length === 0) return unchecked('Lean could not show what the proof rests on.');
  const environment = new Environment(file, read.text, signal);
  const axioms = await environment.axiomsOf(declared);
  const uses = innerUses(read);
  const isClean = axioms.every((each) => each?.every((name) => name === OPEN_HOLE || isStandard(name, subject)));
  if (isClean && openHelpers(read, uses).length === 0) return { verdict: 'proved' };

  const inStatements = (await environment.definitionsOf(declared)).flatMap(({ inType }) => inType);
  const given = [...inStatements, ...keptNames(subject)].filter((name) => !declared.includes(name) && name !== SORRY);
  const weighed = await weigh(subject, { environment, own: declared, given, declared });
  if (!Array.isArray(weighed)) return weighed;
  const open = [...weighed, ...openHelpers(read, uses)];
  if (open.length === 0) return { verdict: 'proved' };

  const oldText = applyEdits(original.slice(0, extentOf(before).end), named(before));
  const { references } = await file.resolve(oldText, { signal });
  const oldNames = references.filter(({ start }) => start >= extentOf(before).start);
  const reached = await new Environment(file, oldText, signal).inPlay(constantsOf(oldNames));
  const wasUsed = (name: string): boolean =>
    declared.includes(name) ? oldNames.some((each) => !each.declares && each.constant === name) : reached.has(name);
  return verdictOn(open.filter((name) => !wasUsed(name)));
}
