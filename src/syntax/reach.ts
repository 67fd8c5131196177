// How far below a declaration a change to it can matter. The gate checks that far, and the editor watches that far for typing.
import { countBefore } from '../text/text';
import { DECLARATIONS, extentOf, isGuard, OTHER_COMMANDS, outline, THEOREMS, type Command } from './outline';

const isKnown = ({ keyword }: Command): boolean => DECLARATIONS.has(keyword) || OTHER_COMMANDS.has(keyword);

/** Whether the text below sees only its statement. Helpers are declarations of their own, and a proof by `rfl` is used to compute. */
export function isSealed({ keyword, tokens }: Command): boolean {
  const isDefinitional = tokens.at(-1)!.text === 'rfl' && /^(:=|=>)$/.test(tokens.at(-2)!.text);
  return (
    keyword === 'example' || (THEOREMS.has(keyword) && !isDefinitional && !tokens.some(({ text }) => text === 'where' || text === 'rec'))
  );
}

/** Where a declaration ends for sure. What we take for an unknown command may be, for Lean, more of its proof. */
export function sureEnd(text: string, command: Command): number {
  const { commands } = outline(text);
  let { end } = extentOf(command);
  for (let next = countBefore(commands, ({ start }) => start < end); next < commands.length; next++) {
    if (isKnown(commands[next]!) || /^(#|\/-!)/.test(commands[next]!.keyword)) break;
    end = commands[next]!.end;
  }
  return end;
}

/** How much of the text these declarations can affect. A `#guard_msgs` may print a proof, or the axioms under it. */
export function reachOf(text: string, declarations: Command[]): number {
  if (!declarations.every(isSealed)) return text.length;
  return Math.max(sureEnd(text, declarations.at(-1)!), outline(text).commands.findLast(isGuard)?.end ?? 0);
}
