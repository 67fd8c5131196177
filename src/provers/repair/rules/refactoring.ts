// Carries a change in a definition through the proof's names, calls, arms and patterns.
import { lastPart } from '../../../premises/words';
import { lex, partnersOf, type Token } from '../../../syntax/lexer';
import { applicationsIn, spanOf, splitAtCommas } from '../../../syntax/phrases';
import { slice, type Edit, type Span } from '../../../text/text';
import { quote, ranked, together, type Fix } from '../fix';
import type { Diagnosis, Rule } from '../rule';
import type { Changes, Reshaping } from '../shapes';

/** What may stand for a new argument. A pattern takes the first. */
const FILLERS = ['_', '‹_›', 'rfl', 'trivial', '(by omega)', '(by simp)', '(by simp_all)', '(by grind)'];

/** One use of what changed: its parts, and where they go. */
interface Use {
  span: Span;
  isPattern: boolean;
  written(filler: string): string;
}

function renamings(text: string, tokens: Token[], [old, name]: [string, string]): Fix[] {
  const edits = tokens.flatMap((token) =>
    [...token.text.matchAll(/[^.]+/g)].flatMap(({ 0: part, index }) => {
      const start = token.start + index;
      return token.kind === 'name' && part === old ? [{ start, end: start + old.length, text: name }] : [];
    }),
  );
  const summary = `replaced ${quote(old)} with its new name ${quote(name)}`;
  if (edits.length === 0) return [];
  return [together(text, edits, summary), ...(edits.length > 1 ? edits.map((edit) => together(text, [edit], summary, 0.3)) : [])];
}

const arranged = (parts: string[], origins: (number | undefined)[], filler: string): string[] =>
  origins.map((from) => (from === undefined ? filler : (parts[from] ?? '_')));

function callsOf(text: string, tokens: Token[], { name, count, origins, hypotheses }: Reshaping): Use[] {
  return applicationsIn(tokens).flatMap(([head, ...parts]): Use[] => {
    if (lastPart(slice(text, head!)) !== name || (parts.length === 0 && count > 0)) return [];
    const given = parts.map((part) => slice(text, part));
    const span = { start: head!.end, end: (parts.at(-1) ?? head!).end };
    const spaced = (row: string[]): string => row.map((part) => ` ${part}`).join('');
    const opener = tokens.findLast(({ end }) => end <= head!.start)?.text ?? '';
    if (/^(\||case)$/.test(opener)) {
      const induction = given.length > count ? arranged(given.slice(count), hypotheses.origins, '_') : [];
      const row = [...arranged(given, origins, '_'), ...induction, ...given.slice(count + hypotheses.count)];
      return [{ span, isPattern: true, written: () => spaced(row) }];
    }
    // With dot notation, one of the arguments stands before the name.
    const selves = given.length === count - 1 && /^[^.].*\./.test(slice(text, head!)) ? origins.flatMap((from) => from ?? []) : [];
    const withSelf = (self: number) => (filler: string) => spaced(arranged(given.toSpliced(self, 0, ''), origins, filler).filter(Boolean));
    const plain = (filler: string): string => spaced([...arranged(given, origins, filler), ...given.slice(count)]);
    return [...selves.slice(0, 3).map(withSelf), plain].map((written) => ({ span, isPattern: false, written }));
  });
}

function tuplesOf(text: string, tokens: Token[], { count, origins, isTuple }: Reshaping): Use[] {
  return [...partnersOf(tokens)].flatMap(([open, close]): Use[] => {
    const parts = splitAtCommas(tokens.slice(open + 1, close)).map(spanOf);
    if (!isTuple || tokens[open]!.text !== '⟨' || parts.length !== count) return [];
    const given = parts.map((part) => slice(text, part));
    const isPattern = /^(with|obtain|rintro|intro|fun|have|let|\|)$/.test(tokens[open - 1]?.text ?? '');
    const written = (filler: string): string => arranged(given, origins, filler.replace(/^\((.*)\)$/, '$1')).join(', ');
    return [{ span: spanOf(parts), isPattern, written }];
  });
}

function rearrangings({ text, fault }: Diagnosis, tokens: Token[], change: Reshaping): Fix[] {
  const uses = [...callsOf(text, tokens, change), ...tuplesOf(text, tokens, change)];
  const isSuspect = ({ span }: Use): boolean => fault.suspects.some(({ step }) => step.start <= span.start && span.start <= step.end);
  // A use inside another waits for the next error.
  const apart = uses.filter((use, at) => !uses.slice(0, at).some(({ span }) => span.start <= use.span.end && use.span.start <= span.end));
  const sets = [apart, ...(uses.length > 1 ? [apart.filter(isSuspect), ...uses.filter(isSuspect).map((use) => [use])] : [])];
  const summary = `followed the new ${change.name === '∧' ? 'parts of a definition' : `arguments of ${quote(change.name)}`}`;
  return sets
    .filter((set) => set.length > 0)
    .flatMap((set, rank) => {
      const edits = (filler: string): Edit[] => set.map((use) => ({ ...use.span, text: use.written(use.isPattern ? '_' : filler) }));
      const fixes = FILLERS.map((filler) => together(text, edits(filler), summary));
      return ranked(fixes, rank === 0 ? 1 : 0.9, 0.05);
    });
}

export const followChanges = (changes: () => Promise<Changes>): Rule => ({
  name: 'a change since the last commit',
  chance: ({ suspect, fault }) => (suspect.red && fault.kind !== 'syntax' ? 1.1 : 0),
  async propose(diagnosis) {
    const { text, fault } = diagnosis;
    const { renames, reshapings } = await changes();
    const tokens = lex(text, fault.editable);
    return [
      ...renames.flatMap((rename) => renamings(text, tokens, rename)),
      ...reshapings.flatMap((change) => rearrangings(diagnosis, tokens, change)),
    ];
  },
});
