// Asks Lean's own search whether the library already has what a block proves.
import { suggestionsIn, within } from '../../lean/batch';
import { Marks, type Frame, type Meter } from '../../lean/meter';
import type { Token } from '../../syntax/lexer';
import type { Block } from '../../syntax/steps';
import { applyEdits, placed, slice, startsIn } from '../../text/text';
import { placesIn, readClaim, sizeOf } from './places';
import { leftOut } from './view';
import { constantIn, type Vocabulary } from './vocabulary';

const LEAST_SIZE = 6;
const MOST_BLOCKS = 8;
const SEARCH = '(first | exact? | sorry)';

/** Makes the function that adds what the search finds to the vocabulary, and says whether there was any. Each block is searched for once. */
export function librarySearch(
  meter: Meter,
  frame: Frame,
  vocabulary: Vocabulary,
  signal: AbortSignal,
): (script: string) => Promise<boolean> {
  const asked = new Set<string>();
  const isAboutLibrary = (statement: Token[]): boolean =>
    statement.length > 0 && !statement.some(({ text }) => vocabulary.definitions.has(constantIn(text)));
  return async (script) => {
    const places = placesIn(script);
    const claims = places.flatMap(({ step }) => readClaim(step) ?? []);
    const stated: [Token[], Block | undefined][] = [
      [vocabulary.statement, places[0]?.block],
      ...claims.map(({ type, proof }): [Token[], Block | undefined] => [type, proof]),
    ];
    const keyOf = (statement: Token[]): string => statement.map(({ text }) => text).join(' ');
    const blocks: Block[] = [];
    for (const [statement, block] of stated) {
      const isWorthIt = block && sizeOf(script, block) >= LEAST_SIZE && isAboutLibrary(statement) && !asked.has(keyOf(statement));
      if (!isWorthIt || blocks.length === MOST_BLOCKS || blocks.some((outer) => startsIn(outer, block))) continue;
      asked.add(keyOf(statement));
      blocks.push(block);
    }
    if (blocks.length === 0 || !vocabulary.tactics.has('exact?')) return false;
    const searches = blocks.map(({ start, end }) => ({ start, end, text: SEARCH }));
    const others = leftOut(places, blocks, () => true).filter((edit) => !blocks.some((block) => startsIn(block, edit)));
    const edits = [...searches, ...others].sort((a, b) => a.start - b.start);
    const messages = (await meter.run(frame, applyEdits(script, edits), { signal, marks: new Marks(), onMark: () => undefined })) ?? [];
    const spans = placed(edits);
    for (const search of searches) {
      const [found] = within(messages, spans[edits.indexOf(search)]!).flatMap(({ text }) => suggestionsIn(text));
      if (found?.startsWith('exact ') && !found.includes('✝')) vocabulary.lemmas.set(slice(script, search), found.replace(/\s+/g, ' '));
    }
    return true;
  };
}
