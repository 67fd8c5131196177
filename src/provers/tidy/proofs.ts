// The proofs in a declaration, each as a script, and how a script goes back in its place.
import { topLevel } from '../../syntax/binders';
import { THEOREMS, type Command } from '../../syntax/outline';
import { spanOf } from '../../syntax/phrases';
import { exactlyAt, parseScript } from '../../syntax/script';
import { splice } from '../../syntax/splice';
import { blocksIn, type Block } from '../../syntax/steps';
import type { Site } from '../../syntax/target';
import { columnAt, hang, slice, unhang, type Edit } from '../../text/text';
import { headOf, sizeOf } from './places';

export interface Proof {
  site: Site;
  script: string;
  write(script: string): Edit;
}

/** With fewer tokens, nothing can go that would be worth a run. */
const LEAST_SIZE = 4;

function blockProof(text: string, block: Block): Proof {
  const { start, end } = block;
  const [script, column] = [unhang(text, block), columnAt(text, start)];
  // The lines of a comment may stand left of the block.
  const lines = slice(text, block).split('\n');
  const original = new Map(
    hang(script, column)
      .split('\n')
      .map((line, index) => [line, lines[index]!]),
  );
  const write = (tidied: string): Edit => ({
    start,
    end,
    text: hang(tidied, column)
      .split('\n')
      .map((line) => original.get(line) ?? line)
      .join('\n'),
  });
  return { site: { start, end, mode: 'tactic' }, script, write };
}

function termProof(text: string, site: Site): Proof {
  const write = (tidied: string): Edit => {
    const [step, next] = parseScript(tidied).steps;
    if (next || headOf(step!) !== 'exact') {
      // A `by` goes beside the `:=`.
      const start = /:=\s*$/.test(text.slice(0, site.start)) ? text.slice(0, site.start).trimEnd().length : site.start;
      const joined = `${text.slice(0, start)} ${text.slice(site.start)}`;
      return {
        start,
        end: site.end,
        text: ` ${splice(joined, { ...site, start: start + 1, end: start + 1 + site.end - site.start }, tidied).text}`,
      };
    }
    return { start: site.start, end: site.end, text: tidied.slice(step!.tokens[1]!.start).replaceAll('\n  ', '\n') };
  };
  return { site, script: exactlyAt(slice(text, site), columnAt(text, site.start)), write };
}

/** A theorem's term is one proof. Elsewhere each outermost `by` may be one; Lean says which of its goals are propositions. */
export function proofsOf(text: string, { keyword, body, tokens }: Command): Proof[] {
  if (!body) return [];
  const own = tokens.filter(({ start }) => start >= body.start);
  const isTerm =
    THEOREMS.has(keyword) &&
    text.startsWith(':=', body.start - 2) &&
    own[0]?.text !== 'by' &&
    topLevel(own, 'where', 'termination_by', 'decreasing_by') < 0;
  const proofs = isTerm
    ? [termProof(text, { ...spanOf(own), mode: 'term' })]
    : blocksIn(text, body).map((block) => blockProof(text, block));
  return proofs.filter(({ script }) => sizeOf(script) >= LEAST_SIZE);
}
