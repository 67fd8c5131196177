// A `have` says the same in fewer words.
import { readBinders, topLevel } from '../../../syntax/binders';
import { partnersOf, type Token } from '../../../syntax/lexer';
import { applicationsIn, spanOf } from '../../../syntax/phrases';
import { slice, type Edit } from '../../../text/text';
import { change, cut, removal, replace, type Rule } from '../change';
import { headOf, readClaim, usesOf } from '../places';
import { editedText, overlap } from '../proposals';
import { SAME_FACT, sections, untypings } from './terms';

/** The binders of a leading `∀`, each group as it would be written before the colon. */
export function leadingBinders(
  script: string,
  type: Token[],
): { groups: { names: string[]; text: string; start: number }[]; body?: Token } {
  const comma = topLevel(type, ',');
  if (type[0]?.text !== '∀' || comma < 0) return { groups: [] };
  const tokens = type.slice(1, comma);
  const body = type[comma + 1];
  const colon = topLevel(tokens, ':');
  if (colon > 0) {
    const names = tokens.slice(0, colon).map(({ text }) => text);
    return { groups: [{ names, text: `(${slice(script, spanOf(tokens))})`, start: tokens[0]!.start }], body };
  }
  const groups = [];
  for (let at = 0; at < tokens.length;) {
    const { kind, text, start } = tokens[at]!;
    if (kind !== 'name' && text !== '(') return { groups: [] };
    const length = kind === 'name' ? 1 : topLevel(tokens.slice(at), ')') + 1;
    const own = tokens.slice(at, (at += Math.max(length, 1)));
    groups.push({ names: kind === 'name' ? [text] : readBinders(own)[0][0]!.names, text: slice(script, spanOf(own)), start });
  }
  return { groups, body };
}

/** `have h : ∀ x, p x := by intro x` is `have h x : p x := by`. */
export const boundAtOnce: Rule = ({ step }, { script }) => {
  const claim = readClaim(step);
  if (!claim?.name || claim.name === 'this') return [];
  const { type, value, proof } = claim;
  const intro = proof && proof.steps.length > 1 && headOf(proof.steps[0]!) === 'intro' ? proof.steps[0]!.tokens : undefined;
  const arrow = topLevel(value, '=>', '↦');
  const given = (intro ?? (value[0]!.text === 'fun' ? value.slice(0, arrow) : [])).slice(1);
  const { groups, body } = leadingBinders(script, type);
  let count = 0;
  const isGiven = ({ names }: { names: string[] }): boolean =>
    names.every((name, at) => [name, '_'].includes(given[count + at]?.text ?? '')) && (count += names.length) > 0;
  const kept = groups.findIndex((group) => !isGiven(group));
  if (count === 0 || !body) return [];
  const moved = groups.slice(0, kept < 0 ? undefined : kept).map(({ text }) => text);
  const header = { start: claim.colon!.start, end: kept < 0 ? body.start : groups[kept]!.start };
  const gap = kept < 0 ? /\s*$/.exec(slice(script, header))![0] : ' ∀ ';
  const whole = intro
    ? removal(script, { step: proof!.steps[0]!, block: proof!, index: 0 })
    : cut({ start: value[0]!.start, end: value[arrow + 1]?.start ?? step.end });
  const names = count < given.length ? cut({ start: given[0]!.start, end: given[count]!.start }) : whole;
  return [change(0.95, replace(header, `${moved.join(' ')} :${gap}`), names)];
};

/** A `Bool` stands for the proposition that it is true. */
const impliedTruths = (tokens: Token[]): Edit[] =>
  tokens.flatMap((token, index) => {
    const before = tokens[index - 2];
    return token.text === 'true' && tokens[index - 1]?.text === '=' && before ? [cut({ start: before.end, end: token.end })] : [];
  });

/** `∀ x, x ∈ l → p` is `∀ x ∈ l, p`, and `∃` goes with `∧` in the same way. */
const boundedBinders = (script: string, tokens: Token[]): Edit[] =>
  tokens.flatMap(({ text }, index) => {
    const [name, comma, again, relation] = tokens.slice(index + 1);
    if (!/^[∀∃]$/.test(text) || comma?.text !== ',' || again?.text !== name!.text || !/^[∈<≤>≥≠]$/.test(relation?.text ?? '')) return [];
    const at = index + 4 + topLevel(tokens.slice(index + 4), '→', '∧', '∨', '↔', ',');
    const joins = tokens[at]!.text === (text === '∀' ? '→' : '∧');
    return joins ? [{ start: name!.end, end: tokens[at]!.end, text: `${script.slice(again.end, tokens[at - 1]!.end)},` }] : [];
  });

/** Brackets around an application that is no argument. */
const idleBrackets = (script: string, tokens: Token[]): Edit[] =>
  [...partnersOf(tokens)].flatMap(([open, close]) => {
    const inside = tokens.slice(open + 1, close);
    const [run = []] = applicationsIn(inside);
    const isApplication =
      tokens[open]!.text === '(' && run[0]?.start === inside[0]?.start && run.at(-1)?.end === inside.at(-1)?.end && run.length > 0;
    const isOperator = (token?: Token): boolean => !token || (token.kind === 'symbol' && !/^[.()[\]⟨⟩_·¬-]$/.test(token.text));
    const isIdle = inside.length === 1 || (isOperator(tokens[open - 1]) && isOperator(tokens[close + 1]));
    return isApplication && isIdle ? [replace(spanOf([tokens[open]!, tokens[close]!]), slice(script, spanOf(inside)))] : [];
  });

/** What Lean can tell from the rest of a statement is left out. The test is that it is still the same statement. */
export const terserStatement: Rule = ({ step }, { script }) => {
  const claim = readClaim(step);
  if (!claim?.type.length) return [];
  const { binders, type, colon, assign } = claim;
  const header = { start: (binders[0] ?? colon!).start, end: assign.start };
  const stated = (name: string, edits: Edit[]): string =>
    `have ${name} ${editedText(script, header, edits).replace(/\n */g, ' ')} := sorry`;
  const all = [
    ...untypings([...binders, ...type], binders.length),
    ...sections(script, type),
    ...impliedTruths(type),
    ...boundedBinders(script, type),
    ...idleBrackets(script, type),
  ].filter((edit, index, edits) => !edits.slice(0, index).some((other) => overlap(edit, other)));
  const allButOne = all.length > 1 ? all.map((kept) => all.filter((edit) => edit !== kept)) : [];
  const sets: [Edit[][], number][] = [
    [all.length ? [all] : [], 0.7],
    [allButOne, 0.3],
    [all.length > 2 ? all.map((edit) => [edit]) : [], 0.5],
  ];
  return sets.flatMap(([each, chance]) =>
    each.map((edits) => ({
      ...change(chance, ...edits),
      test: [stated('ratchet_old', []), stated('ratchet_new', edits), SAME_FACT].join('\n'),
    })),
  );
};

/** A fact that only automation uses needs no name. */
export const unnamedFact: Rule = (place) => {
  const { step, block, index } = place;
  const claim = readClaim(step);
  const usesThis = block.steps.slice(index + 1).some(({ tokens }) => tokens.some(({ text }) => /^this\b/.test(text)));
  const isFact = claim?.keyword === 'have' && claim.name && claim.name !== 'this' && claim.type.length + claim.binders.length === 0;
  return isFact && !usesThis && usesOf(place, claim.name).length === 0
    ? [change(0.95, cut({ start: step.tokens[0]!.end, end: step.tokens[1]!.end }))]
    : [];
};
