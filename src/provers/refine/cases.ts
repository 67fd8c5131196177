// Takes a step that treats all its cases alike apart, so that each case can be closed, or sent back, alone.
import { topLevel } from '../../syntax/binders';
import { parseScript } from '../../syntax/script';
import { splice } from '../../syntax/splice';
import { allBlocks, type Block } from '../../syntax/steps';
import type { Site } from '../../syntax/target';
import { applyEdits, columnAt, indent, unhang, type Edit, type Span } from '../../text/text';

/** The end of a block whose last step is `… <;> tactic` or `all_goals tactic`. */
export interface Ending {
  block: Block;
  /** Where the `<;>` or `all_goals` starts. */
  cut: number;
  tactic: Site;
}

function endingOf(block: Block): Ending | undefined {
  const { tokens = [], blocks = [] } = block.steps.at(-1) ?? {};
  let at = tokens[0]?.text === 'all_goals' ? 0 : -1;
  for (let next; (next = topLevel(tokens.slice(at + 1), '<;>')) >= 0;) at += next + 1;
  const [lead, first] = [tokens[at], tokens[at + 1]];
  // In `have h : p := by a <;> b`, it is the inner block that ends so.
  if (!lead || !first || blocks.some(({ start, end }) => start < lead.start && lead.start < end)) return undefined;
  return { block, cut: lead.start, tactic: { start: first.start, end: block.end, mode: 'tactic' } };
}

/** Those whose tactic is wanted, in order. None lies in the tactic of another. */
export function endingsIn(script: string, isWanted: (tactic: Span) => boolean): Ending[] {
  const endings = allBlocks([parseScript(script)])
    .flatMap((block) => (block.kind === 'proof' && endingOf(block)) || [])
    .filter(({ tactic }) => isWanted(tactic));
  return endings.filter(({ cut }) => !endings.some(({ tactic }) => tactic.start <= cut && cut < tactic.end)).sort((a, b) => a.cut - b.cut);
}

/** Puts a `sorry` for each of an ending's goals in place of its tactic. One with no goals stays. */
export function withCases(script: string, endings: Ending[], counts: number[]): string {
  const edits = endings.flatMap(({ block, cut }, index): Edit[] => {
    const count = counts[index]!;
    if (count === 0) return [];
    const holes = Array<string>(count)
      .fill(count > 1 ? '· sorry' : 'sorry')
      .join('\n');
    const before = unhang(script, { start: block.start, end: cut }).replace(/[\s;]+$/, '');
    // A block that begins in mid-line may have to move to a line of its own.
    if (!before.includes('\n')) return [splice(script, { ...block, mode: 'tactic' }, before ? `${before}\n${holes}` : holes)];
    return [
      {
        start: script.slice(0, cut).replace(/[\s;]+$/, '').length,
        end: block.end,
        text: `\n${indent(holes, columnAt(script, block.start))}`,
      },
    ];
  });
  return applyEdits(
    script,
    edits.filter((edit, index) => index === 0 || edits[index - 1]!.end <= edit.start),
  );
}
