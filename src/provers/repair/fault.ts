// Finds the step that an error belongs to, and the steps above it that may be its cause.
import type { Message } from '../../lean/types';
import { lex, type Token } from '../../syntax/lexer';
import { blocksIn, type Block, type Step } from '../../syntax/steps';
import { contains, lineEnd, type Span } from '../../text/text';
import { classifyError, type ErrorClass } from './classify';

/** Steps that together close a goal. A term is a single step. A `whole` scope can be checked only with its declaration. */
export interface Scope extends Span {
  mode: 'tactic' | 'term' | 'whole';
  steps: Step[];
}

/** A step that may hold the slip. */
export interface Suspect {
  scope: Scope;
  /** One past the last step for the place where a scope stops early. */
  index: number;
  /** Empty at that place. */
  step: Span;
  /** The step's tokens, without those of the proofs nested in it. */
  tokens: Token[];
  /** Whether Lean stopped here. */
  red: boolean;
  /** How likely the slip is here, from 0 to 1. */
  weight: number;
}

export interface Fault {
  error: Message;
  kind: ErrorClass;
  /** All that may be edited. */
  editable: Scope;
  /** The first is where Lean stopped. */
  suspects: Suspect[];
  /** The scopes around the error, innermost first, each with the index of its step there. */
  path: { scope: Scope; index: number }[];
}

/** How likely the cause is each step further above the error. Set by hand, to fall off with the distance. */
const LOOK_BACK = [0.55, 0.35, 0.24, 0.18, 0.14, 0.11, 0.09, 0.07, 0.06, 0.05];

export const tacticScope = ({ start, end, steps }: Block): Scope => ({ mode: 'tactic', start, end, steps });

export const termScope = (text: string, { start, end }: Span, mode: Scope['mode'] = 'term'): Scope => ({
  mode,
  start,
  end,
  steps: [{ start, end, tokens: lex(text, { start, end }), blocks: blocksIn(text, { start, end }) }],
});

/** A proof after `<;>` may run many times, so it counts as part of its step, like the body of `all_goals`. */
function nestedProofs({ tokens, blocks }: Step): Block[] {
  const inBlock = ({ start }: Token): boolean => blocks.some((block) => block.start <= start && start < block.end);
  const repeated = tokens.find((token) => token.text === '<;>' && !inBlock(token))?.start ?? Infinity;
  return blocks.filter(({ kind, start }) => kind === 'proof' && start < repeated);
}

function ownTokens(step: Step): Token[] {
  const nested = nestedProofs(step);
  return step.tokens.filter(({ start }) => !nested.some((block) => block.start <= start && start < block.end));
}

/** Lean puts "unsolved goals" on what opens a block: `by`, a bullet, an arm. */
function unfinishedBlock(text: string, scope: Scope, error: Span): Block | undefined {
  const reach = Math.max(error.end, lineEnd(text, error.start));
  for (const step of scope.steps.filter(({ end }) => end > error.start)) {
    for (const block of nestedProofs(step)) {
      if (block.start > error.start)
        return step.start <= error.start && (block.start <= reach || !text.slice(reach, block.start).replace(/--.*/g, '').trim())
          ? block
          : undefined;
      if (block.end > error.start) return unfinishedBlock(text, tacticScope(block), error);
    }
  }
  return undefined;
}

/** Lean puts the kernel's complaints, and some of its own limits, on the declaration's name. Any step may be the cause. */
export const isOnWhole = (error: Message, proof: Span): boolean =>
  error.end < proof.start && (error.text.startsWith('(kernel)') || classifyError(error.text) === 'resources');

/** Where Lean got to before it reported the error. */
export function stoppedAt(text: string, editable: Scope, error: Message): number {
  if (isOnWhole(error, editable)) return editable.end;
  if (classifyError(error.text) !== 'unsolved-goals') return error.start;
  return error.start < editable.start ? editable.end : (unfinishedBlock(text, editable, error)?.end ?? error.start);
}

/** The scopes around an offset, innermost first, each with the index of its step there. */
function frames(scope: Scope, at: number, unfinished?: Span): Fault['path'] {
  if (unfinished?.start === scope.start && scope.mode === 'tactic') return [{ scope, index: scope.steps.length }];
  const index = Math.max(
    0,
    scope.steps.findLastIndex(({ start }) => start <= at),
  );
  const inner = scope.steps[index] && nestedProofs(scope.steps[index]).find((block) => contains(block, at));
  return [...(inner ? frames(tacticScope(inner), at, unfinished) : []), { scope, index }];
}

/** A finished branch changes nothing for the steps after it. */
export const isBranch = ({ tokens }: Step): boolean => /^(·|\.|case|next|\{)$/.test(tokens[0]!.text);

/** The hypotheses that a step changes or names, if it leaves the goal alone. */
function written(tokens: Token[]): string[] {
  const at = tokens.findLastIndex(({ text }) => text === 'at');
  if (at >= 0) return tokens.slice(at + 1).map(({ text }) => text);
  return /^(have|replace|specialize)$/.test(tokens[0]?.text ?? '') ? [tokens[1]?.kind === 'name' ? tokens[1].text : 'this'] : [];
}

export function suspectAt(scope: Scope, index: number, red = false, weight = 1): Suspect {
  const step = scope.steps[index];
  return { scope, index, step: step ?? { start: scope.end, end: scope.end }, tokens: step ? ownTokens(step) : [], red, weight };
}

export function locate(text: string, editable: Scope, error: Message, others: readonly Message[]): Fault {
  const kind = classifyError(error.text);
  const unfinished =
    kind !== 'unsolved-goals' ? undefined : error.start < editable.start ? editable : unfinishedBlock(text, editable, error);
  const suspects: Suspect[] = [];
  if (kind === 'termination')
    return {
      error,
      kind,
      editable,
      path: [{ scope: editable, index: 0 }],
      suspects: [{ scope: editable, index: 0, step: editable, tokens: editable.steps[0]!.tokens, red: true, weight: 1 }],
    };
  let distance = unfinished ? -1 : 0;
  const path = frames(editable, unfinished?.start ?? stoppedAt(text, editable, error), unfinished);
  for (const { scope, index: last } of path) {
    for (let index = last; index >= 0 && distance < LOOK_BACK.length; index--) {
      const step = scope.steps[index];
      const red = suspects.length === 0;
      const tokens = step ? ownTokens(step) : [];
      if (!red && ((isBranch(step!) && (index < last || tokens.length === 1)) || tokens.every((token) => token.text === 'by'))) continue;
      const used =
        !red &&
        written(tokens).some((name) =>
          suspects.slice(0, 2).some((later) => later.tokens.some((token) => token.text.split('.')[0] === name)),
        );
      // One slip above several errors is likelier than a slip for each.
      const explained = red ? 0 : others.filter(({ start }) => start >= step!.start && start <= scope.end).length;
      const usual = red ? 1 : (LOOK_BACK[distance++] ?? 0.9);
      const weight = Math.min(1, Math.max(usual, used ? 0.55 : 0) * (1 + explained));
      suspects.push(suspectAt(scope, index, red, weight));
    }
  }
  return { error, kind, editable, suspects, path };
}
