// Proposes what may get smaller in a recursive function. Lean shows no goal here, so the text is all there is to go by.
import { readBinders, splitAt, topLevel, type Binder } from '../../syntax/binders';
import { terminationClauses } from '../../syntax/body';
import { closing, type Token } from '../../syntax/lexer';
import { commandAt, outline, type Command } from '../../syntax/outline';
import { applicationsIn, spanOf } from '../../syntax/phrases';
import { localDeclarations, pieces } from '../../syntax/where';
import { freshName } from '../../terms/term';
import { columnAt, indentAt, slice, startsIn, type Span } from '../../text/text';

interface Parameter {
  name: string;
  type: Token[];
}

/** A declaration, a `where` helper or a `let rec` function. */
export interface Recursor {
  name: string;
  /** Those before the colon, and those after it, which `termination_by` has to bind. */
  named: Parameter[];
  extra: Parameter[];
  body: Token[];
  /** The column of its clauses. */
  column: number;
  /** Its clauses, with their keywords. Where one is missing, the empty span where it would go. */
  measure: Span;
  proof: Span;
}

const NO_SIZE = 'Type Sort Prop → -> ∀ ∃ ¬ = ≠ ≤ < ≥ > ∈ ∧ ∨ ↔'.split(' ');
const MOST_MEASURES = 28;

const unbracketed = (type: Token[]): Token[] => (type[0]?.text === '(' && closing(type, 0) === type.length - 1 ? type.slice(1, -1) : type);
const parametersIn = (binders: Binder[]): Parameter[] =>
  binders.flatMap(({ names, type, bracket }) => (bracket === '[' ? [] : names.map((name) => ({ name, type }))));
const usualName = (type: Token[]): string =>
  topLevel(type, '×') >= 0 ? 'p' : ({ List: 'xs', Array: 'xs', Nat: 'n', String: 's' }[type[0]?.text ?? ''] ?? 'x');

function recursor(text: string, name: string, statement: Token[], tokens: Token[], column: number): Recursor {
  const [binders, after] = readBinders(statement.slice(statement[0]?.text === '.' ? closing(statement, 1) + 1 : 0));
  const named = parametersIn(binders);
  const taken = new Set(named.map((each) => each.name));
  const extra = splitAt(statement.slice(after + 1), '→', '->')
    .slice(0, -1)
    .flatMap((part) => {
      const [own, length] = readBinders(part);
      const type = unbracketed(part);
      return length === part.length && topLevel(type, ':') > 0 ? parametersIn(own) : [{ name: freshName(usualName(type), taken), type }];
    });
  const clauses = terminationClauses(text, spanOf(tokens)).filter(({ start }) => indentAt(text, start) <= column + 2);
  const [measure, proof] = ['termination_by', 'decreasing_by'].map((word) => clauses.findLast(({ start }) => text.startsWith(word, start)));
  const body = tokens.filter((token) => ![measure, proof].some((clause) => clause && startsIn(clause, token)));
  const at = (offset: number): Span => ({ start: offset, end: offset });
  const end = body.at(-1)?.end ?? tokens[0]!.start;
  return { name, named, extra, body, column, measure: measure ?? at(end), proof: proof ?? at(measure?.end ?? end) };
}

/** A `let rec` runs on to the next line that is no further right than its `let`, its clauses aside. */
function localRecursors(text: string, tokens: Token[]): Recursor[] {
  return tokens.flatMap((token, index) => {
    if (token.text !== 'rec' || tokens[index - 1]?.text !== 'let') return [];
    const column = columnAt(text, tokens[index - 1]!.start);
    const rest = tokens.slice(index + 1);
    const end = rest.findIndex(({ margin, text: word }) => margin >= 0 && margin <= column && !/^(\||termination_by|decreasing_by)$/.test(word));
    const [name, ...own] = rest.slice(0, end < 0 ? undefined : end);
    const opens = topLevel(own, ':=', '|');
    return name && opens >= 0 ? [recursor(text, name.text, own.slice(0, opens), own.slice(opens), column)] : [];
  });
}

function recursorsOf(text: string, command: Command): Recursor[] {
  const { name, body, tokens } = command;
  if (!name || !body) return [];
  const helpers = localDeclarations(text, command).filter((helper) => helper.body.length > 0);
  const end = helpers[0] ? tokens.findLast((token) => token.text === 'where' && token.start < helpers[0]!.name.start)!.start : body.end;
  const statement = tokens.filter((token) => token.start >= name.end && token.end <= body.start && token.text !== ':=');
  const own = tokens.filter(({ start }) => start >= body.start && start < end);
  const clausesEnd = (index: number): number => helpers[index + 1]?.name.start ?? body.end;
  return [
    ...(own.length ? [recursor(text, name.text, statement, own, indentAt(text, command.keywordAt))] : []),
    ...helpers.map((helper, index) => {
      const rest = tokens.filter(({ start, kind }) => helper.body[0]!.start <= start && start < clausesEnd(index) && kind !== 'doc');
      return recursor(text, helper.name.text, helper.statement, rest, columnAt(text, helper.name.start));
    }),
    ...localRecursors(text, own),
  ];
}

const calls = ({ body }: Recursor, { name }: Recursor): boolean =>
  body.some(({ text }) => text.split('.').at(-1) === name.split('.').at(-1));

/** The functions that need a measure together: all of a `mutual` block, or the innermost one around the offset that calls itself. */
export function recursorsAt(text: string, offset: number): Recursor[] {
  const command = commandAt(text, offset);
  if (!command) return [];
  const block = command.mutual ? outline(text).commands.filter(({ mutual }) => mutual === command.mutual) : [];
  if (block.length > 0) return block.flatMap((each) => recursorsOf(text, each).slice(0, 1));
  const recursive = recursorsOf(text, command).filter((each) => calls(each, each));
  const around = recursive.findLast(({ body, proof }) => body[0]!.start <= offset && offset <= proof.end);
  // Lean may put the error on the function's name.
  const chosen = around ?? recursive.find(({ proof }) => offset <= proof.end);
  return chosen ? [chosen] : [];
}

/** The numbers that tell how large a value of the type is. */
function sizesOf(term: string, given: Token[]): { size: string; isCounter?: boolean }[] {
  const type = unbracketed(given);
  if (type.length === 0 || topLevel(type, ...NO_SIZE) >= 0 || /^(Bool|Char)$/.test(type[0]!.text)) return [];
  const times = topLevel(type, '×');
  if (times > 0) return [...sizesOf(`${term}.1`, type.slice(0, times)), ...sizesOf(`${term}.2`, type.slice(times + 1))];
  const { text: head } = type[0]!;
  if (/^(Nat|ℕ)$/.test(head)) return [{ size: term, isCounter: true }];
  if (head === 'Fin') return [{ size: `${term}.val`, isCounter: true }];
  if (/^(Int|ℤ)$/.test(head)) return [{ size: `${term}.toNat` }, { size: `${term}.natAbs` }];
  if (/^(UInt\d+|USize|BitVec)$/.test(head)) return [{ size: `${term}.toNat`, isCounter: true }];
  if (/^(List|String)$/.test(head)) return [{ size: `${term}.length` }];
  return [{ size: /Array$|Hash(Map|Set)$/.test(head) ? `${term}.size` : `sizeOf ${term}` }];
}

const sizesIn = ({ named, extra }: Recursor): ReturnType<typeof sizesOf> =>
  [...named, ...extra].flatMap(({ name, type }) => sizesOf(name, type));

/** How far each comparison that the function tests is from turning: `b - a` for `if a < b`. */
function distances(text: string, { body, named, extra }: Recursor): string[] {
  const isInteger = (side: string): boolean => [...named, ...extra].some(({ name, type }) => name === side && /^(Int|ℤ)$/.test(type[0]?.text ?? ''));
  const tests = body.flatMap((token, index) => {
    const end = body.findIndex((other, at) => at > index && other.text === 'then');
    return token.text === 'if' && end > 0 ? splitAt(body.slice(index + (body[index + 2]?.text === ':' ? 3 : 1), end), '∧', '∨', '&', '||') : [];
  });
  return tests.flatMap((test) => {
    const at = topLevel(test, '<', '≤', '>', '≥');
    const after = at + (test[at + 1]?.text === '=' ? 2 : 1);
    if (at <= 0 || after >= test.length) return [];
    const sides = [test.slice(0, at), test.slice(after)].map((side) => ({ side: slice(text, spanOf(side)), isSum: topLevel(side, '+', '-') >= 0 }));
    // Which way the recursion goes depends on the branch that it is in.
    return [sides, sides.toReversed()].flatMap(([from, to]) => {
      const taken = from!.isSum ? `(${from!.side})` : from!.side;
      const gaps = to!.side === '0' || from!.side === '0' ? [] : [`${to!.side} - ${taken}`, `${to!.side} + 1 - ${taken}`];
      return sides.some(({ side }) => isInteger(side)) ? gaps.map((gap) => `(${gap}).toNat`) : gaps;
    });
  });
}

/** The likeliest first: sizes, distances to a bound, sums, and pairs in dictionary order. */
export function measuresOf(text: string, recursor: Recursor): string[] {
  const all = sizesIn(recursor);
  const sizes = all.map(({ size }) => size);
  const pairs = sizes.flatMap((a, index) => sizes.slice(index + 1).map((b) => [a, b]));
  const gaps = all.flatMap(({ size: counter, isCounter }) =>
    isCounter ? sizes.filter((size) => size !== counter).flatMap((size) => [`${size} - ${counter}`, `${size} + 1 - ${counter}`]) : [],
  );
  const measures = [
    ...sizes,
    ...distances(text, recursor),
    ...pairs.slice(0, 4).map((pair) => pair.join(' + ')),
    ...pairs.slice(0, 3).flatMap((pair) => [pair, pair.toReversed()].map((each) => `(${each.join(', ')})`)),
    ...gaps,
  ];
  return [...new Set(measures)].slice(0, MOST_MEASURES);
}

/** A measure for each function of a `mutual` block. Where one calls another on the same argument, a rank breaks the tie. */
export function mutualMeasures(block: Recursor[]): string[][] {
  const choices = block
    .map((each) => sizesIn(each).map(({ size }) => size))
    .reduce<string[][]>((rows, sizes) => rows.flatMap((row) => sizes.slice(0, 3).map((size) => [...row, size])), [[]])
    .slice(0, 9);
  const rankings = block.flatMap((_, first) => [1, -1].map((way) => block.map((__, at) => (way * (at - first) + block.length) % block.length)));
  const distinct = [...new Map(rankings.map((ranks) => [ranks.join(), ranks])).values()];
  return choices.flatMap((sizes) => [sizes, ...distinct.map((ranks) => sizes.map((size, at) => `(${size}, ${ranks[at]})`))]);
}

/** The clause for a measure. It binds the parameters after the colon as far as the last that the measure uses. */
export function clauseFor({ extra }: Recursor, measure: string): string {
  const uses = ({ name }: Parameter): boolean => measure.split(/[^\p{L}\p{N}_']+/u).includes(name);
  const bound = extra.slice(0, extra.findLastIndex(uses) + 1).map((each) => (uses(each) ? each.name : '_'));
  return `termination_by ${bound.length ? `${bound.join(' ')} => ` : ''}${measure.replace(/^sizeOf (\S+)$/, '$1')}`;
}

/** Whether a recursive call stands in a function that is handed to another, as in `xs.map (fun x => f x)` or `xs.map f`. */
export function callsFromArgument(text: string, recursor: Recursor): boolean {
  const own = new RegExp(`(^|[\\s.(])${recursor.name.split('.').at(-1)!.replace(/\W/g, '.')}($|[\\s)])`);
  return (
    applicationsIn(recursor.body).some(
      ([head, ...rest]) => /\.(map|flatMap|foldl|foldr|all|any|filter|filterMap)M?$/.test(slice(text, head!)) && rest.some((part) => own.test(slice(text, part))),
    ) || pieces(recursor.body, ({ text: word }) => word === 'for').some((loop) => own.test(slice(text, spanOf(loop))))
  );
}
