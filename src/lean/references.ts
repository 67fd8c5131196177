// The names in a text, as Lean resolved them. A worker sends them as it finishes, in the format of an `.ilean` file.
import { canonicalName } from '../syntax/names';
import type { Lines, Span } from '../text/text';

/** A name in the text that stands for a constant. */
export interface Reference extends Span {
  constant: string;
  /** Whether the constant is declared here. */
  declares: boolean;
  /** The declaration, or the helper of one, that uses the name. */
  parent?: string;
}

type Location = [line: number, character: number, endLine: number, endCharacter: number, parent?: string];
export type ReferenceIndex = Record<string, { definition?: Location | null; usages: Location[] }>;

export function readReferences(index: ReferenceIndex, lines: Lines): Reference[] {
  return Object.entries(index).flatMap(([key, { definition, usages }]) => {
    // A variable's key has `f` in place of `c`.
    const name = (JSON.parse(key) as { c?: { n: string } }).c?.n;
    if (name === undefined) return [];
    const constant = canonicalName(name);
    const at = ([line, character, endLine, endCharacter, parent]: Location, declares: boolean): Reference => ({
      constant,
      declares,
      parent: parent && canonicalName(parent),
      start: lines.offsetAt({ line, character }),
      end: lines.offsetAt({ line: endLine, character: endCharacter }),
    });
    return [...(definition ? [at(definition, true)] : []), ...usages.map((usage) => at(usage, false))];
  });
}
