// Reads a library proof: as a tactic script, and by what each name in it stands for.
import { boundInProof, topLevel } from '../syntax/binders';
import { lex, type Token } from '../syntax/lexer';
import { scriptsOf, tacticsIn, withoutComments } from '../syntax/script';
import type { Catalogue } from './catalogue';
import { memoised, once } from './memo';
import { Scope } from './scope';
import type { Detail } from './shard';
import { localsOf, readStatement, type Statement } from './statement';
import { lastPart } from './words';

export interface Mention {
  token: Token;
  /**
   * `global`: a declaration. `self`: the theorem itself. `variable`: bound by the statement. `field`: after a dot, or the name of an argument.
   * `bound`: bound in the proof. `other`: unknown to us.
   */
  role: 'global' | 'self' | 'variable' | 'field' | 'bound' | 'other';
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

export function readProof(catalogue: Catalogue, id: number, detail: Detail): Proof | undefined {
  const code = withoutComments(' '.repeat(detail.column) + detail.proof);
  const [script] = scriptsOf(code, { start: 0, end: code.length });
  // Without its `where` clause, a proof is of no use.
  if (!script || topLevel(lex(code), 'where') >= 0) return undefined;
  const [tokens, statement, scope] = [lex(script), readStatement(`${detail.variables} ${detail.statement}`), new Scope(catalogue, detail)];
  const tactics = new Set(tacticsIn(script).map(({ start }) => start));
  const inner = new Set(boundInProof(tokens).map(({ name }) => name));
  const outer = localsOf(statement);
  const mentions = tokens.flatMap((token, index): Mention[] => {
    const previous = tokens[index - 1];
    const head = token.text.split('.')[0]!;
    const isAttached = previous?.end === token.start;
    if (token.kind !== 'name' || KEYWORDS.has(token.text) || (isAttached && /^[+?]$/.test(previous.text))) return [];
    if ((isAttached && previous.text.endsWith('.')) || (previous?.text === '(' && tokens[index + 1]?.text === ':='))
      return [{ token, role: 'field', head: '' }];
    if (tactics.has(token.start) || previous?.text === 'case') return [];
    if (outer.has(head)) return [{ token, role: 'variable', head }];
    if (inner.has(head)) return [{ token, role: 'bound', head }];
    const { ids, fields } = scope.resolve(token.text);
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
