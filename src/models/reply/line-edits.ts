// Reads a reply that changes some lines of an attempt and leaves the rest.
import { layouts, withoutComments } from '../../syntax/script';
import { splice } from '../../syntax/splice';
import type { Site } from '../../syntax/target';
import { applyEdits, indent, indentAt, lineEnd, Lines, type Edit } from '../../text/text';
import { codeBlocks, type BlockOptions } from './blocks';

/** A script, with the place of each `sorry` and failing step in it. */
export interface Editable {
  script: string;
  gaps: Site[];
}

interface Change {
  verb: string;
  /** Both count from 0. */
  first: number;
  last: number;
  code: string;
}

const HEADER = /^ *-- *(fill|replace|insert)(?: before| at)?(?: lines?)? +(\d+)(?: *(?:[-–]|to|\.\.) *(\d+))?[.:]? *$/gim;
const MOST_CHANGES = 100;

function changesIn(block: string): Change[] {
  const headers = [...block.matchAll(HEADER)].slice(0, MOST_CHANGES);
  return headers.map(({ 0: header, 1: verb, 2: first, 3: last = first, index }, place) => ({
    verb: verb!.toLowerCase(),
    first: Number(first) - 1,
    last: Number(last) - 1,
    code: withoutComments(block.slice(index + header.length, headers[place + 1]?.index).replace(/^\d+ \| ?/gm, '')).replace(
      /^( *)(?:theorem|lemma) /gm,
      '$1have ',
    ),
  }));
}

const inColumnZero = (code: string): string => code && layouts(code, code.search(/\S/), code.length)[0]!;

/** Undefined if the script has no such lines. With `aligned`, new lines start where the old did, however the model indented them. */
function editFor({ script, gaps }: Editable, { verb, first, last, code }: Change, aligned: boolean): Edit | undefined {
  const lines = new Lines(script);
  const count = script.split('\n').length;
  if (first < 0 || last < first || last >= count + Number(verb === 'insert')) return undefined;
  const gap = verb === 'fill' && code ? gaps.find(({ start }) => lines.positionAt(start).line === first) : undefined;
  if (gap) return splice(script, gap, inColumnZero(code.replace(/^ *by\b */, '')));
  const start = lines.offsetAt({ line: first, character: 0 });
  const text = aligned && code ? indent(inColumnZero(code), first < count ? indentAt(script, start) : 0) : code;
  if (verb === 'insert') return { start, end: start, text: `\n${text}\n` };
  return { start, end: lineEnd(script, lines.offsetAt({ line: last, character: 0 })), text };
}

function edited(attempt: Editable, changes: Change[], aligned: (change: Change) => boolean): string[] {
  const edits = changes
    .flatMap((change) => editFor(attempt, change, aligned(change)) ?? [])
    .sort((a, b) => a.start - b.start || a.end - b.end);
  if (edits.length < changes.length || edits.some(({ start }, index) => index > 0 && start < edits[index - 1]!.end)) return [];
  return [
    applyEdits(attempt.script, edits)
      .replace(/\n\s*\n/g, '\n')
      .replace(/^\n|\s+$/g, ''),
  ];
}

/**
 * The scripts that the changes may make, the likeliest first. None if they overlap or name a line that is not there,
 * and undefined if the reply is not made of changes. The scripts are not screened here.
 */
export function readLineEdits(reply: string, attempt: Editable, options: BlockOptions = {}): string[] | undefined {
  const changes = codeBlocks(reply, options).flatMap(changesIn);
  if (changes.length === 0) return undefined;
  // Lines that start in column 0 have more likely lost their margin than been moved there.
  const readings = [({ code }: Change): boolean => !code.startsWith(' '), (): boolean => false, (): boolean => true];
  return [...new Set(readings.flatMap((aligned) => edited(attempt, changes, aligned)))];
}

/** A short answer with no line number may be meant for the first gap. */
export const asFirstFill = ({ script, gaps: [gap] }: Editable, answer: string | undefined): string[] =>
  gap && answer && answer.length < script.length ? [applyEdits(script, [splice(script, gap, answer)])] : [];
