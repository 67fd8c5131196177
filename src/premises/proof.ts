// Reads a library proof: as a tactic script, and by what each name in it stands for.
import { lex, scan, type Token } from '../syntax/lexer';
import { splitAtCommas } from '../syntax/phrases';
import { allBlocks, parseBlock } from '../syntax/steps';
import { columnAt, indent, unhang } from '../text/text';
import type { Catalogue } from './catalogue';
import { memoised, once } from './memo';
import { Scope } from './scope';
import type { Detail } from './shard';
import { localsOf, readStatement, topLevel, type Statement } from './statement';
import { lastPart } from './words';

function withoutComments(text: string): string {
  const comments = scan(text).filter(({ kind }) => kind === 'comment');
  const blanked = comments.reduceRight(
    (rest, { start, end, text: comment }) => rest.slice(0, start) + comment.replace(/[^\n]/gu, ' ') + rest.slice(end),
    text,
  );
  return blanked.replace(/ +$/gm, '').replace(/\n+/g, '\n');
}

/** A term after `lead`. Its later lines move with its first where they can, as blocks inside it may be aligned to that. */
function after(lead: string, term: string, column: number): string {
  const margin = Math.min(...[...term.matchAll(/\n( *)/g)].map((match) => match[1]!.length));
  const shift = Math.max(lead.length - column, 2 - margin);
  return lead + term.replace(/\n( *)/g, (_, spaces: string) => `\n${' '.repeat(spaces.length + shift)}`);
}

/** The body as tactics that start in column 0; nothing if it needs a `where` clause. */
function asScript({ proof, column }: Pick<Detail, 'proof' | 'column'>): string | undefined {
  const whole = withoutComments(' '.repeat(column) + proof);
  const all = lex(whole);
  const suffix = topLevel(all, 'termination_by', 'decreasing_by');
  const tokens = all.slice(0, suffix < 0 ? undefined : suffix);
  const [first, second] = tokens;
  if (!first || topLevel(all, 'where') >= 0) return undefined;
  const { end } = tokens.at(-1)!;
  if (first.text === 'by') return second && unhang(whole, { start: second.start, end });
  if (first.text !== '|') return after('exact ', whole.slice(first.start, end), columnAt(whole, first.start));
  const names = splitAtCommas(tokens.slice(1, topLevel(tokens, '=>'))).map((_, index) => `x${index + 1}`);
  return `intro ${names.join(' ')}\nexact match ${names.join(', ')} with\n${indent(unhang(whole, { start: first.start, end }), 2)}`;
}

export interface Mention {
  token: Token;
  /**
   * `global`: a declaration. `self`: the theorem itself. `variable`: bound by the statement. `field`: after a dot, or the name of an argument.
   * `other`: bound in the proof, or unknown to us.
   */
  role: 'global' | 'self' | 'variable' | 'field' | 'other';
  /** The part of the token that the role is about; the rest is a chain of fields. */
  head: string;
  id?: number;
}

export interface Proof {
  script: string;
  statement: Statement;
  tokens: Token[];
  /** Every name but those of tactics and keywords. */
  mentions: Mention[];
  /** The declarations that it names, with a guess at those reached by a dot. */
  cited: number[];
}

const KEYWORDS = new Set(
  'by at with only using fun then else if have show from this generalizing in let match calc do rfl _ suffices obtain Type Sort Prop lhs rhs config'.split(
    ' ',
  ),
);
const BEFORE_TACTIC = new Set(['<;>', 'try', 'all_goals', 'any_goals', 'repeat', 'case', 'by']);
const INTRODUCERS = new Set(
  'intro intros rintro fun λ obtain have let rename_i ext funext next case with | ∀ ∃ by_cases generalize'.split(' '),
);

/** The names that the proof itself binds, and the labels of its cases. */
function introduced(tokens: Token[]): Set<string> {
  const names = new Set<string>();
  let binding = false;
  for (const token of tokens) {
    if (token.margin >= 0 || /^(:|:=|=>|↦|;|<;>|\[)$/.test(token.text)) binding = false;
    if (binding && token.kind === 'name' && !token.text.includes('.') && !/[a-z]_[a-z]{2}/.test(token.text.replace(/^h\w?_/, '')))
      names.add(token.text);
    if (INTRODUCERS.has(token.text)) binding = true;
  }
  return names;
}

function readProof(catalogue: Catalogue, id: number, detail: Detail): Proof | undefined {
  const script = asScript(detail);
  if (!script) return undefined;
  const [tokens, statement, scope] = [lex(script), readStatement(`${detail.variables} ${detail.statement}`), new Scope(catalogue, detail)];
  const tactics = new Set(
    allBlocks([parseBlock(script, { start: 0, end: script.length })]).flatMap(({ steps }) => steps.map(({ start }) => start)),
  );
  const inner = introduced(tokens);
  const outer = localsOf(statement);
  const mentions = tokens.flatMap((token, index): Mention[] => {
    const previous = tokens[index - 1];
    const head = token.text.split('.')[0]!;
    const isAttached = previous?.end === token.start;
    if (token.kind !== 'name' || KEYWORDS.has(token.text) || (isAttached && /^[+?]$/.test(previous.text))) return [];
    if ((isAttached && previous.text.endsWith('.')) || (previous?.text === '(' && tokens[index + 1]?.text === ':='))
      return [{ token, role: 'field', head: '' }];
    if (tactics.has(token.start) || BEFORE_TACTIC.has(previous?.text ?? '')) return [];
    if (outer.has(head)) return [{ token, role: 'variable', head }];
    const { ids, fields } = inner.has(head) ? { ids: [], fields: '' } : scope.resolve(token.text);
    // The file's later declarations are in the catalogue too, and were not in scope there.
    const meant = ids.find((each) => each <= id) ?? ids[0];
    if (meant === undefined) return [{ token, role: 'other', head }];
    return [{ token, role: meant === id ? 'self' : 'global', head: token.text.slice(0, token.text.length - fields.length), id: meant }];
  });
  const cited = mentions.flatMap(({ token, role, head, id: meant }) => {
    const field = head === token.text ? [] : catalogue.namesakes(token.text);
    const guessed = field.length > 1 ? scope.meaning(lastPart(token.text)) : field;
    return role === 'global' ? [meant!, ...(catalogue.kind(meant!) === 'theorem' ? guessed : [])] : guessed;
  });
  return { script, statement, tokens, mentions, cited: [...new Set(cited)] };
}

const reader = once((catalogue: Catalogue) => memoised((id: number) => readProof(catalogue, id, catalogue.detail(id))));

export const proofOf = (catalogue: Catalogue, id: number): Proof | undefined => reader(catalogue)(id);
