// Arms that are misnamed, missing or surplus.
import type { Message } from '../../../lean/types';
import { lastPart } from '../../../premises/words';
import { boundInProof } from '../../../syntax/binders';
import { namesIn, type Token } from '../../../syntax/lexer';
import { spanOf } from '../../../syntax/phrases';
import { readPrintedGoal } from '../../../terms/printed-goal';
import { columnAt, indent, indentAt, lineEnd, slice, unhang } from '../../../text/text';
import { insert, quote, ranked, removeFrom, replace, type Fix } from '../fix';
import { closestTo, firstPart, type Diagnosis, type Rule } from '../rule';

const ARM_CLOSERS = ['rfl', 'simp', 'omega', 'simp_all', 'contradiction', 'grind'];

const barsOf = ({ text, suspect }: Pick<Diagnosis, 'text' | 'suspect'>): Token[] =>
  suspect.tokens.filter((token) => token.text === '|' && /\s/.test(text[token.end] ?? ''));

async function renamed(diagnosis: Diagnosis): Promise<Fix[]> {
  const {
    text,
    fault: { error },
    suspect,
  } = diagnosis;
  const [wrong = '', ...offered] = [...error.text.matchAll(/[`']([^\s`']+)[`']/g)].map((match) => match[1]!);
  const token = suspect.tokens.find(
    (own) => own.end > error.start && (own.text === wrong || (!wrong && own.kind === 'name' && own.text !== 'case')),
  );
  if (!token) return [];
  const tags = offered.length ? offered : (await diagnosis.goals()).flatMap((goal) => readPrintedGoal(goal).tag?.split('.').at(-1) ?? []);
  return [
    ...ranked(
      closestTo(token.text, tags)
        .slice(0, 8)
        .map((tag) => replace(text, token, tag)),
    ),
    replace(text, token, '_', 0.05),
  ];
}

function patternsMissedBy({ text }: Message): string[] {
  if (!/^missing cases/i.test(text)) return /^alternative [`'](\S+)[`'] has not/i.exec(text)?.slice(1) ?? [];
  const [, ...lines] = text.split('\n').filter(Boolean);
  return lines.map((pattern) => pattern.replace(/^\(([^()]*)\)$/, '$1'));
}

/** The patterns of the arms that the error says are missing. */
const missingArms = ({ fault, suspect }: Diagnosis): string[] => (suspect.red ? patternsMissedBy(fault.error) : []);

/** Those of the step's other errors too. */
export const allMissingArms = ({ fault, errors }: Pick<Diagnosis, 'fault' | 'errors'>): string[] =>
  patternsMissedBy(fault.error).length ? errors.filter(({ start }) => start === fault.error.start).flatMap(patternsMissedBy) : [];

/** A script that starts by naming the arm's variables reads better with the names in the arm. How many precede them, Lean will tell. */
export async function namedArms(diagnosis: Diagnosis, pattern: string, script: string): Promise<Fix[]> {
  const [, names, rest] = /^rename_i (.*)\n([^]*)/.exec(script) ?? [];
  const asFound = withArms(diagnosis, [pattern], script);
  if (!names || pattern.includes(' ')) return [{ ...asFound, isProved: true }];
  const row = names.split(' ');
  const rows = [0, 1, 2, 3, 4, 5].map((blanks) => [...Array<string>(blanks).fill('_'), ...row]);
  const named = rows.map((each) => withArms(diagnosis, [[pattern, ...each].join(' ').replace(/( _)+$/, '')], rest!));
  return [{ ...((await firstToPass(diagnosis, [pattern], named)) ?? asFound), isProved: true }];
}

/** The first of the fixes, which add these arms, with which the step passes. The other missing arms are left open meanwhile. */
async function firstToPass(diagnosis: Diagnosis, patterns: string[], fixes: Fix[]): Promise<Fix | undefined> {
  const { text, suspect } = diagnosis;
  if (suspect.scope.mode !== 'tactic') return undefined;
  const others = allMissingArms(diagnosis).filter((pattern) => !patterns.includes(pattern));
  const open = withArms(diagnosis, others, 'sorry').edit.text;
  const steps = fixes.map(({ edit }) => {
    const written = text.slice(0, edit.start) + edit.text + open;
    return unhang(written, { start: suspect.step.start, end: written.length });
  });
  return fixes[(await diagnosis.probe(steps)).findIndex(({ status }) => status === 'closed' || status === 'open')];
}

/** Adds an arm for each pattern after the step's last, all with the same script. */
export function withArms(diagnosis: Pick<Diagnosis, 'text' | 'suspect'>, patterns: string[], script: string): Fix {
  const {
    text,
    suspect: { step, scope },
  } = diagnosis;
  const bar = barsOf(diagnosis).findLast(({ start }, _, [first]) => first!.margin < 0 || columnAt(text, start) === first!.margin);
  const column = bar && bar.margin >= 0 ? bar.margin : indentAt(text, step.start);
  const margin = bar && bar.margin < 0 ? ' ' : `\n${' '.repeat(column)}`;
  const at = margin === ' ' || !/^\s*(--.*)?$/.test(text.slice(step.end, lineEnd(text, step.end))) ? step.end : lineEnd(text, step.end);
  const body = (scope.mode === 'tactic' ? '' : ' by') + (script.includes('\n') ? `\n${indent(script, column + 2)}` : ` ${script}`);
  const summary = `added the ${patterns.length > 1 ? 'cases' : 'case'} ${patterns.map(quote).join(', ')} with ${quote(script)}`;
  return insert(at, patterns.map((pattern) => `${margin}| ${pattern} =>${body}`).join(''), summary);
}

/** A new constructor often goes as one of the old ones does, under the same names. */
function likeSiblings(diagnosis: Diagnosis, [pattern, ...others]: string[]): Fix[] {
  const {
    text,
    suspect: { step, scope, index },
  } = diagnosis;
  if (others.length > 0 || pattern!.includes(' ')) return [];
  return (scope.steps[index]?.blocks ?? []).toReversed().flatMap((block) => {
    const [, tag, names] = /\| (\S+)((?: [^\s|]+)*) =>\s*$/.exec(text.slice(step.start, block.start)) ?? [];
    if (tag === undefined) return [];
    const script = unhang(text, block);
    // The lemmas and constructors that an arm uses are often named after its case.
    const own = new RegExp(`(?<=[._])${tag.replace(/\W/g, '')}(?![^\\W_])`, 'g');
    return [...new Set([script.replace(own, pattern!), script])].map((each) => withArms(diagnosis, [pattern + names!], each));
  });
}

async function added(diagnosis: Diagnosis, patterns: string[]): Promise<Fix[]> {
  const lists = slice(diagnosis.text, diagnosis.suspect.step).match(/\[[^\]]*\]/g) ?? [];
  const ofOtherArms = boundInProof(diagnosis.suspect.tokens).map(({ name }) => name);
  const lemmas = [...new Set(namesIn(lists.join('')))].filter((name) => !ofOtherArms.includes(firstPart(name)));
  const closers = [...ARM_CLOSERS, ...(lemmas.length ? ['simp', 'simp_all', 'grind'].map((name) => `${name} [${lemmas.join(', ')}]`) : [])];
  const fixes = closers.map((closer) => withArms(diagnosis, patterns, closer));
  const all = ranked(fixes.toSpliced(2, 0, ...likeSiblings(diagnosis, patterns)), 1, 0.1);
  if (allMissingArms(diagnosis).length === patterns.length) return all;
  // While another arm is missing, no fix can be seen to close the step.
  const found = await firstToPass(diagnosis, patterns, all);
  return found ? [{ ...found, isProved: true }] : [];
}

function removed(diagnosis: Diagnosis): Fix[] {
  const {
    text,
    fault: { error },
    suspect: { step },
  } = diagnosis;
  const bars = barsOf(diagnosis);
  const arms = bars.map(({ start }, index) => ({ start, end: text.slice(0, bars[index + 1]?.start ?? step.end).trimEnd().length }));
  const index = arms.findLastIndex(({ start }) => start <= error.start);
  return index < 0 || arms.length < 2 ? [] : [removeFrom(text, arms, index)];
}

/** A pattern with a wrong constructor is read as a variable, which matches everything. */
async function constructors(diagnosis: Diagnosis): Promise<Fix[]> {
  const {
    text,
    fault: { editable, error },
    suspect: { tokens },
  } = diagnosis;
  const bare = tokens.filter(
    (token, index) =>
      token.kind === 'name' &&
      token.start < error.start &&
      /^[|,]$/.test(tokens[index - 1]?.text ?? '') &&
      /^(=>|,)$/.test(tokens[index + 1]?.text ?? ''),
  );
  if (bare.length === 0) return [];
  const library = await diagnosis.library();
  const mentioned = namesIn(text.slice(0, editable.start)).flatMap((written) => library.resolve(written));
  const types = mentioned.flatMap(({ kind, name }) => (kind === 'inductive' || kind === 'structure' ? name : []));
  const names = (await diagnosis.constructors([...new Set(types)])).map(lastPart);
  return bare.flatMap((token) =>
    ranked(
      closestTo(token.text, names)
        .slice(0, 6)
        .map((name) => replace(text, token, `.${name}`)),
      1,
      0.02,
    ),
  );
}

/** Every way to deal the names out, in their order, over a row of that length. */
function spacings(names: string[], length: number): string[][] {
  if (names.length === 0 || names.length >= length) return [names.length ? names : Array<string>(length).fill('_')];
  const [first, ...rest] = names;
  return [...spacings(rest, length - 1).map((row) => [first!, ...row]), ...spacings(names, length - 1).map((row) => ['_', ...row])];
}

const MOST_SPACINGS = 60;

/** A constructor whose arguments have been reordered or added to leaves an arm's names on the wrong ones. */
const misplacedNames: Rule = {
  name: 'the places of the names in an arm',
  chance: ({ suspect }) => (!suspect.red && /^(induction|cases|fun_induction|case|next)$/.test(suspect.tokens[0]!.text) ? 0.5 : 0),
  propose({ text, suspect: { tokens }, fault: { error } }) {
    const arrow = tokens.findLastIndex((token) => token.text === '=>' && token.start <= error.start + 1);
    const opener = tokens.slice(0, Math.max(arrow, 0)).findLastIndex((token) => /^(\||case|next|@)$/.test(token.text));
    const row = tokens.slice(opener + (tokens[opener]?.text === 'next' ? 1 : 2), Math.max(arrow, 0));
    if (opener < 0 || row.length < 2 || row.length > 9 || row.some(({ kind }) => kind !== 'name')) return [];
    const written = row.map((token) => token.text);
    const names = written.filter((name) => name !== '_');
    const moved = (other: string[]): number => other.filter((name, at) => name !== written[at]).length;
    const swaps = written.flatMap((a, i) => written.slice(0, i).map((b, j) => written.with(i, b).with(j, a)));
    const moves = written.flatMap((name, from) => written.map((_, to) => written.toSpliced(from, 1).toSpliced(to, 0, name)));
    const rows = [
      ...spacings(names, row.length),
      ...swaps,
      ...moves,
      ...spacings(names, row.length + 1),
      ...spacings(names, row.length + 2),
    ];
    const distinct = new Set(rows.sort((a, b) => a.length - b.length || moved(a) - moved(b)).map((each) => each.join(' ')));
    return ranked(
      [...distinct].slice(0, MOST_SPACINGS).map((each) => replace(text, spanOf(row), each)),
      1,
      0.05,
    );
  },
};

const arms: Rule = {
  name: 'the names of the cases',
  chance: ({ fault, suspect }) => (fault.kind === 'case-names' && suspect.red ? 1 : 0),
  async propose(diagnosis) {
    const message = diagnosis.fault.error.text;
    const missing = missingArms(diagnosis);
    if (missing.length > 0) return added(diagnosis, missing);
    if (/^too many/i.test(message)) return [];
    return [
      ...(/^unused/i.test(message) ? [] : /^redundant/i.test(message) ? await constructors(diagnosis) : await renamed(diagnosis)),
      ...ranked(removed(diagnosis), /^invalid/i.test(message) ? 0.04 : 0.7),
    ];
  },
};

export const caseRules = [arms, misplacedNames];
