// Shorter terms: what Lean can infer is left to it.
import { topLevel } from '../../../syntax/binders';
import { nesting, outsideBrackets, partnersOf, type Token } from '../../../syntax/lexer';
import { applicationsIn, callsIn, isTerm, spanOf } from '../../../syntax/phrases';
import type { Step } from '../../../syntax/steps';
import { slice, startsIn, type Edit, type Span } from '../../../text/text';
import { change, cut, replace, type Change, type Rule } from '../change';
import { headOf, ownTokens, readClaim } from '../places';
import { editedText } from '../proposals';

/** An edit for each typed binder, which takes its type away. The first `leading` tokens are binders with no quantifier before them. */
export function untypings(tokens: Token[], leading = 0): Edit[] {
  const partners = partnersOf(tokens);
  const namesOf = (names: Token[]): string | undefined =>
    names.length > 0 && names.every(({ kind }) => kind === 'name') ? names.map(({ text }) => text).join(' ') : undefined;
  const from = (first: number, last: number): Edit[] => {
    const edits: Edit[] = [];
    let at = first;
    for (; at < last && (isTerm(tokens[at]!) || tokens[at]!.text === '('); at = (partners.get(at) ?? at) + 1) {
      const inside = tokens.slice(at + 1, partners.get(at) ?? at);
      const names = namesOf(inside.slice(0, Math.max(0, topLevel(inside, ':'))));
      if (names) edits.push(replace(spanOf([tokens[at]!, tokens[partners.get(at)!]!]), names));
    }
    const length = at < last && tokens[at]!.text === ':' ? topLevel(tokens.slice(at), ',', '=>', '↦') : -1;
    return length > 0 ? [cut({ start: tokens[at - 1]!.end, end: tokens[at + length - 1]!.end })] : edits;
  };
  const quantified = tokens.flatMap(({ text }, index) => (/^(∀|∃|fun)$/.test(text) ? from(index + 1, tokens.length) : []));
  return [...from(0, leading), ...quantified].filter((edit, _, all) => !all.some((other) => other !== edit && startsIn(other, edit)));
}

/** The tokens of a step that are not in the statement of a `have`. */
const working = (step: Step): Token[] => readClaim(step)?.value ?? step.tokens;

const isOwn = ({ blocks }: Step, span: Span): boolean => !blocks.some((block) => startsIn(block, span));

export const untypedFunctions: Rule = ({ step }) => {
  const edits = untypings(working(step)).filter((edit) => isOwn(step, edit));
  return edits.length ? [change(0.6, ...edits), ...(edits.length > 1 ? edits.map((edit) => change(0.3, edit)) : [])] : [];
};

interface Part {
  span: Span;
  tokens: Token[];
  isArgument: boolean;
}

/** A quantifier's comma does not end a part. */
function components(tokens: Token[]): Token[][] {
  const parts: Token[][] = [];
  let [from, owed] = [0, 0];
  for (const [index, { text }] of outsideBrackets(tokens)) {
    if (/^[∀∃]$/.test(text)) owed++;
    if (text !== ',' || owed-- > 0) continue;
    parts.push(tokens.slice(from, index));
    [from, owed] = [index + 1, 0];
  }
  return [...parts, tokens.slice(from)].filter((part) => part.length > 0);
}

/** The arguments in brackets and the parts of tuples in a step. */
export function partsOf(step: Step): Part[] {
  const tokens = working(step);
  if (!readClaim(step) && !/^(exact|refine|apply|rw|rwa|rcases|simpa|specialize|generalize|show|change)$/.test(headOf(step))) return [];
  const end = tokens.findIndex((token) => token.text === 'with' && isOwn(step, token));
  return [...partnersOf(tokens.slice(0, end < 0 ? undefined : end))].flatMap(([open, close]): Part[] => {
    const [before, opening, after] = [tokens[open - 1], tokens[open]!, tokens[close + 1]];
    const inside = tokens.slice(open + 1, close);
    if (!isOwn(step, opening)) return [];
    if (opening.text === '⟨') return components(inside).map((part) => ({ span: spanOf(part), tokens: part, isArgument: false }));
    const follows = before && (isTerm(before) || before.kind === 'number' || /^[)⟩]$/.test(before.text));
    const isArgument = opening.text === '(' && follows && !(after?.text === '.' && after.start === tokens[close]!.end);
    return isArgument ? [{ span: spanOf([opening, tokens[close]!]), tokens: inside, isArgument }] : [];
  });
}

/** Passes if `ratchet_new` states what `ratchet_old` does. */
export const SAME_FACT = 'have : type_of% @ratchet_new = type_of% @ratchet_old := by with_reducible rfl';

/** `obtain` and `rcases` put off a `_` that nothing fills, and beside a `sorry` Lean never reports it. A `have` does so at once. */
function holesFilled(script: string, step: Step, edits: Edit[]): string | undefined {
  if (!/^(obtain|rcases)$/.test(headOf(step))) return undefined;
  const { type = [], value = step.tokens.slice(1, topLevel(step.tokens, 'with') >>> 0) } = readClaim(step) ?? {};
  const stated = (name: string, made: Edit[]): string =>
    `have ${name}${type.length ? ` : ${slice(script, spanOf(type))}` : ''} := ${editedText(script, spanOf(value), made)}`.replace(
      /\n */g,
      ' ',
    );
  return [stated('ratchet_old', []), stated('ratchet_new', edits), SAME_FACT].join('\n');
}

/** Data that the goal determines becomes `_`. */
export const inferredArguments: Rule = ({ step }, { script }) => {
  const edits = partsOf(step).flatMap(({ span, tokens }) => {
    const isProof = tokens.some(({ text }) => /^(by|rfl|\?|:=)$|\.(mp|mpr|symm|trans|inl|inr|rfl)$/.test(text));
    return tokens.length > 1 && !isProof ? [replace(span, '_')] : [];
  });
  const outermost = edits.filter((edit) => !edits.some((other) => other !== edit && startsIn(other, edit)));
  const blanking = (chance: number, made: Edit[]): Change => ({ ...change(chance, ...made), test: holesFilled(script, step, made) });
  return [...(outermost.length > 1 ? [blanking(0.25, outermost)] : []), ...edits.map((edit) => blanking(0.4, [edit]))];
};

/** `rw` and `apply` find a lemma's arguments by themselves. */
export const fewerArguments: Rule = ({ step }, { script }) => {
  const items = callsIn(step.tokens).flatMap(({ head, items }) => (isOwn(step, head) ? items : []));
  const bare = items.flatMap((item): Change[] => {
    const [run = []] = applicationsIn(item);
    return run.length > 1 && !/^d?if_/.test(slice(script, run[0]!))
      ? [change(0.25, cut({ start: run[0]!.end, end: run.at(-1)!.end }))]
      : [];
  });
  const [run = []] = headOf(step) === 'exact' ? applicationsIn(step.tokens.slice(1)) : [];
  if (run.length < 2 || run[0]!.start !== step.tokens[1]!.start || run.at(-1)!.end !== step.end) return bare;
  const applied = `apply ${slice(script, run[0]!)}`;
  const closers = new Set(step.blocks.flatMap((block) => (block.steps.length === 1 ? [slice(script, block)] : [])));
  const onlyHoles = run.slice(1).every((argument) => slice(script, argument) === '_');
  const scripts = closers.size === 1 ? [`${applied} <;> ${[...closers][0]}`] : closers.size === 0 ? [applied] : [];
  return [...bare, ...scripts.map((text) => change(onlyHoles ? 0.9 : closers.size ? 0.3 : 0.1, replace(step, text)))];
};

/** A `fun` that is the last argument needs no brackets. */
export const trailingFunction: Rule = ({ step }) =>
  partsOf(step).flatMap(({ span, tokens, isArgument }) => {
    const after = ownTokens(step).find(({ start }) => start >= span.end);
    const isLast = isArgument && tokens[0]?.text === 'fun' && (!after || /^[)⟩]$/.test(after.text));
    return isLast
      ? [change(0.9, cut({ start: span.start, end: tokens[0]!.start }), cut({ start: tokens.at(-1)!.end, end: span.end }))]
      : [];
  });

/** `(fun x => a :: x)` is `(a :: ·)`, and `(fun x => f x)` is `f`. */
export function sections(script: string, tokens: Token[]): Edit[] {
  return [...partnersOf(tokens)].flatMap(([open, close]) => {
    const [keyword, name, arrow, ...body] = tokens.slice(open + 1, close);
    if (tokens[open]!.text !== '(' || keyword?.text !== 'fun' || arrow?.text !== '=>' || body.length < 2 || body.length > 6) return [];
    const [use, ...others] = body.filter(({ text }) => text.split('.')[0] === name!.text);
    if (use?.text !== name!.text || others.length > 0 || body.some((token) => nesting(token) !== 0 || /^(by|fun|·)$/.test(token.text)))
      return [];
    const whole = spanOf([tokens[open]!, tokens[close]!]);
    return [
      replace(whole, body.length === 2 && use === body[1] ? body[0]!.text : `(${editedText(script, spanOf(body), [replace(use, '·')])})`),
    ];
  });
}

export const shortFunctions: Rule = ({ step }, { script }) =>
  sections(script, working(step)).flatMap((edit) => (isOwn(step, edit) ? [change(0.7, edit)] : []));
