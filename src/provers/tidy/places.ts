// A script as the rules of tidying see it: each step with what surrounds it, and the parts of a `have`.
import { topLevel } from '../../syntax/binders';
import { lex, scan, type Token } from '../../syntax/lexer';
import { parseScript } from '../../syntax/script';
import type { Command } from '../../syntax/outline';
import { blocksIn, type Block, type Step } from '../../syntax/steps';
import { startsIn, type Span } from '../../text/text';

export interface Place {
  step: Step;
  block: Block;
  index: number;
  /** The step that holds the block. */
  parent?: Place;
}

/** Every rule reads every step, and a step may be hundreds of lines. */
function perStep<T>(read: (step: Step) => T): (step: Step) => T {
  const known = new WeakMap<Step, T>();
  return (step) => (known.has(step) ? known : known.set(step, read(step))).get(step) as T;
}

/** How long a proof is: its tokens, without comments. */
export const sizeOf = (text: string, span?: Span): number => lex(text, span).length;

export const commentsIn = (text: string, span?: Span): Token[] => scan(text, span).filter(({ kind }) => kind === 'comment');

export const headOf = ({ tokens }: Step): string => tokens[0]!.text;

/** The step and those after it in its block. */
export const restOf = ({ step, block }: Place): Span => ({ start: step.start, end: block.end });

export const tokensFrom = ({ block, index }: Place, skipped = 0): Token[] =>
  block.steps.slice(index + skipped).flatMap(({ tokens }) => tokens);

/** A step's tokens, less those of its blocks. */
export const ownTokens = perStep(({ tokens, blocks }): Token[] =>
  tokens.filter((token) => !blocks.some((block) => startsIn(block, token))),
);

/** The place and those around it, innermost first. */
export const lineage = (place: Place): Place[] => [place, ...(place.parent ? lineage(place.parent) : [])];

function placesWithin(block: Block, parent?: Place): Place[] {
  if (block.kind === 'conv') return [];
  return block.steps.flatMap((step, index) => {
    const place = { step, block, index, parent };
    return [place, ...step.blocks.flatMap((inner) => placesWithin(inner, place))];
  });
}

/** Every step outside `conv`, in the order of the text. */
export const placesIn = (script: string): Place[] => placesWithin(parseScript(script));

/** The same for a declaration, where it stands in its file. */
export const placesOf = (text: string, { body }: Command): Place[] =>
  body ? blocksIn(text, body).flatMap((block) => placesWithin(block)) : [];

/** `have name binders : type := value`, or the same after `obtain` and a pattern. */
export interface Claim {
  keyword: string;
  /** `this` where it has none; empty for a pattern. */
  name: string;
  binders: Token[];
  /** Empty where it is left to the value. */
  type: Token[];
  colon?: Token;
  assign: Token;
  value: Token[];
  /** The value, where that is `by` and tactics. */
  proof?: Block;
}

export const readClaim = perStep(({ tokens, blocks, end }): Claim | undefined => {
  const keyword = tokens[0]!.text;
  const assign = /^(have|obtain|replace)$/.test(keyword) ? topLevel(tokens, ':=') : -1;
  if (assign < 0 || assign === tokens.length - 1) return undefined;
  const colon = topLevel(tokens.slice(0, assign), ':');
  const header = tokens.slice(1, colon < 0 ? assign : colon);
  const isPattern = keyword === 'obtain' || header[0]?.text === '⟨';
  const isNamed = header[0]?.kind === 'name';
  const value = tokens.slice(assign + 1);
  return {
    keyword,
    name: isPattern ? '' : isNamed ? header[0]!.text : 'this',
    binders: isPattern ? [] : header.slice(isNamed ? 1 : 0),
    type: colon < 0 ? [] : tokens.slice(colon + 1, assign),
    colon: tokens[colon],
    assign: tokens[assign]!,
    value,
    proof: value[0]!.text === 'by' ? blocks.find((block) => block.start === value[1]?.start && block.end === end) : undefined,
  };
});

/** The tokens after a `have` that name it. An inner binder of the same name is taken for a use, which only costs a change. */
export function usesOf(place: Place, name: string): Token[] {
  const later = place.block.steps.slice(place.index + 1);
  const shadow = later.findIndex((step) => readClaim(step)?.name === name);
  const tokens = later.flatMap((step, index) =>
    shadow < 0 || index < shadow ? step.tokens : index === shadow ? step.tokens.slice(2) : [],
  );
  return tokens.filter(({ kind, text }) => kind === 'name' && text.split('.')[0] === name);
}
