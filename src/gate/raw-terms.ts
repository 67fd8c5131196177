// Reads terms as `pp.raw` prints them. That is Lean's plainest printer: it hides nothing, and it renames a bound variable
// whose scope uses a constant of the same name, so every word outside its binder's scope is a constant.
import { canonicalName } from '../syntax/names';

/** What a term refers to outside itself. */
export interface Mentions {
  constants: string[];
  variables: string[];
  metavariables: string[];
}

const WORD = /"(?:[^"\\]|\\.)*"|\[mdata(?: [^\s:]+:\S*)*|[()[\]{}⦃⦄,;]|(?:«[^»]*»|\.\{[^}]*\}|[^\s()[\]{}⦃⦄,;])+/g;
const SORT = /^(Prop|Type|Sort)(\.\{[^}]*\})?$/;
const GRAMMAR = /^(fun|forall|let|have|=>|->|,|:|"[^]*|\d+|#\d+|(\.\d+)+)$/;

/** The printer leaves out the `«»` of a name, so those that the source has are put back. */
function requote(printed: string, source: string): string {
  // Outside a project, a file's module is named after its URI.
  const raw = printed.replace(/(?<=\.)external:\S+?\.lean(?=\.(\d|_hyg))/g, '«$&»');
  const parts = new Set(Array.from(source.matchAll(/«([^«»\n]*[\s.()[\]{}⦃⦄,;"][^«»\n]*)»/g), ([, part]) => part!));
  if (parts.size === 0) return raw;
  const any = [...parts].sort((a, b) => b.length - a.length).map((part) => part.replace(/[^\p{L}\p{N}]/gu, '\\$&'));
  return raw.replace(new RegExp(`(?<![^\\s.([{⦃])(?:${any.join('|')})(?![^\\s.)\\]}⦄,;])`, 'g'), '«$&»');
}

/** A bracket, or the type or the value of a `let`. */
interface Frame {
  /** The names that come into scope when it ends. */
  binds?: string;
  /** The names that went into scope inside it. */
  bound: string[];
}

/** Each term may be written in the scope of the one before it. */
export function mentionsIn(terms: string[], source: string): Mentions[] {
  const frames: Frame[] = [{ bound: [] }];
  const inScope = new Map<string, number>();
  const adjust = (name: string, by: number): unknown => inScope.set(name, (inScope.get(name) ?? 0) + by);
  const close = (): Frame | undefined => {
    const frame = frames.length > 1 ? frames.pop() : undefined;
    for (const name of frame?.bound ?? []) adjust(name, -1);
    return frame;
  };
  const bind = (name?: string): unknown => name !== undefined && frames.at(-1)!.bound.push(name) && adjust(name, 1);
  // A projection is printed as `.1` after its term.
  const isBound = (word: string): boolean => Boolean(inScope.get(word)) || (/\.\d+$/.test(word) && isBound(word.replace(/\.\d+$/, '')));
  return terms.map((term) => {
    const words = requote(term, source).match(WORD) ?? [];
    const free = new Set<string>();
    for (const [index, word] of words.entries()) {
      if (/^[([{⦃]/.test(word)) frames.push({ bound: [] });
      else if (/^[)\]}⦄;]$/.test(word)) bind(close()?.binds);
      else if (word === ':=') frames.push({ binds: close()?.binds, bound: [] });
      else if (words[index + 1] === ':' && /^(let|have)$/.test(words[index - 1] ?? '')) frames.push({ binds: word, bound: [] });
      else if (words[index + 1] === ':') frames.at(-1)!.binds = word;
      else if (!GRAMMAR.test(word) && !SORT.test(word) && !isBound(word)) free.add(word.replace(/\.\{.*/, ''));
    }
    const names = [...free];
    return {
      constants: names
        .filter((name) => !/^\??_uniq\./.test(name))
        .map((name) => canonicalName(name.includes('._@.') ? name : name.replace(/(\.\d+)+$/, ''))),
      variables: names.filter((name) => name.startsWith('_uniq.')),
      metavariables: names.filter((name) => name.startsWith('?_uniq.')),
    };
  });
}
