// The names in a text, as Lean resolved them. A worker sends them as it finishes, in the format of an `.ilean` file.
import type { Lines, Span } from '../text/text';

/** A name in the text that stands for a constant. */
export interface Reference extends Span {
  constant: string;
  /** Whether the constant is declared here. */
  declares: boolean;
}

type Location = [line: number, character: number, endLine: number, endCharacter: number, ...parent: unknown[]];
export type ReferenceIndex = Record<string, { definition?: Location | null; usages: Location[] }>;

export function readReferences(index: ReferenceIndex, lines: Lines): Reference[] {
  return Object.entries(index).flatMap(([key, { definition, usages }]) => {
    // A variable's key has `f` in place of `c`.
    const constant = (JSON.parse(key) as { c?: { n: string } }).c?.n;
    if (constant === undefined) return [];
    const at = ([line, character, endLine, endCharacter]: Location, declares: boolean): Reference => ({
      constant,
      declares,
      start: lines.offsetAt({ line, character }),
      end: lines.offsetAt({ line: endLine, character: endCharacter }),
    });
    return [...(definition ? [at(definition, true)] : []), ...usages.map((usage) => at(usage, false))];
  });
}
