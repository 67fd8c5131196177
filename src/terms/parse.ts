// Reads a term that Lean printed without notation. It accepts any text: what it does not know becomes a `verbatim` term.
import { NAME } from '../syntax/lexer';
import { HIDDEN_MARK, stemOf } from './printed-goal';
import { apply, freshName, HOLE, type Binding, type Bracket, type Term } from './term';

const LITERAL = String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\(?:x..|u....|.))'|\d+(?:\.\d+)?(?:e-?\d+)?`;
/** Lean's generated names may have numbers among their parts, and levels are kept with their constant. */
const REFERENCE = String.raw`@?${NAME}(?:(?:\.\d+)+\.${NAME})*(?:${HIDDEN_MARK})?(?:\.\{[^}]*\})?`;
const TOKEN = new RegExp(String.raw`(${LITERAL})|(\?(?:${NAME}|\d+)(?:\.\d+)*(?:${HIDDEN_MARK})?|⋯)|(${REFERENCE})|\.\d+|:=|=>|\S`, 'gu');

interface Token {
  kind: 'literal' | 'hole' | 'name' | 'symbol';
  text: string;
  start: number;
}

const CLOSER: Record<string, string | undefined> = { '(': ')', '{': '}', '⦃': '⦄', '[': ']', '⟨': '⟩' };
const ENDS_TERM = new Set([...Object.values(CLOSER), ',', ':', ':=', '=>', '↦', ';']);
const LETS = new Set(['let', 'have', 'let_fun']);
const SORTS = new Set(['Prop', 'Type', 'Sort']);

class Parser {
  private readonly tokens: Token[];
  /** The variables in scope, innermost last: each as printed, and as named in the tree. */
  private readonly scope: [string, string][];
  private at = 0;

  constructor(
    private readonly text: string,
    variables: ReadonlyMap<string, string>,
  ) {
    this.scope = [...variables];
    this.tokens = [...text.matchAll(TOKEN)].map(({ 0: whole, 1: literal, 2: hole, 3: name, index }) => ({
      kind: literal ? 'literal' : hole ? 'hole' : name ? 'name' : 'symbol',
      text: whole,
      start: index,
    }));
  }

  private get next(): string {
    return this.tokens[this.at]?.text ?? '';
  }

  private take(...texts: string[]): boolean {
    return texts.includes(this.next) && ++this.at > 0;
  }

  /** Terms and the separators between them, up to the closing bracket, or to the end if there is none. */
  sequence(closer?: string): (string | Term)[] {
    const parts: (string | Term)[] = [];
    while (this.next && this.next !== closer) parts.push(ENDS_TERM.has(this.next) ? this.tokens[this.at++]!.text : this.term());
    return parts;
  }

  private term(): Term {
    if (this.take('∀')) return this.binding('forall', ',');
    if (this.take('fun')) return this.binding('fun', '=>', '↦');
    if (LETS.has(this.next)) return this.localDefinition();
    if (this.startsDependentArrow()) return this.binding('forall', '→');
    const parts: (string | Term)[] = [];
    while (this.next && this.next !== '→' && !ENDS_TERM.has(this.next))
      parts.push(this.startsArgument() ? this.application() : this.tokens[this.at++]!.text);
    const left = joined(parts);
    return this.take('→') ? { kind: 'forall', name: '_', bracket: '(', type: left, body: this.term() } : left;
  }

  private startsArgument(): boolean {
    return this.next !== '' && (this.tokens[this.at]!.kind !== 'symbol' || this.next === '∀' || CLOSER[this.next] !== undefined);
  }

  /** The index after the bracket that opens here. */
  private afterBracket(): number {
    const [opener, closer] = [this.next, CLOSER[this.next]];
    let [at, depth] = [this.at, 0];
    do depth += Number(this.tokens[at]!.text === opener) - Number(this.tokens[at]!.text === closer);
    while (++at < this.tokens.length && depth > 0);
    return at;
  }

  /** How many names stand between this index and a colon; none if no colon follows them. */
  private namesBeforeColon(from: number): number {
    let at = from;
    while (this.tokens[at]?.kind === 'name' && !LETS.has(this.tokens[at]!.text)) at++;
    return this.tokens[at]?.text === ':' ? at - from : 0;
  }

  private startsDependentArrow(): boolean {
    const mayBind = this.next === '[' || (/^[({⦃]$/.test(this.next) && this.namesBeforeColon(this.at + 1) > 0);
    return mayBind && this.tokens[this.afterBracket()]?.text === '→';
  }

  /** Brings a variable into scope. One that Lean marks as hidden gets a name that can be written. */
  private bind(printed: string): string {
    const taken = (): Set<string> => new Set([...this.tokens.map(({ text }) => text.replace(/^@|\..*/g, '')), ...this.scope.flat()]);
    const isClashing = this.scope.some(([outer, name]) => name === printed && outer !== printed);
    const name = stemOf(printed) === printed && !isClashing ? printed : freshName(stemOf(printed), taken());
    this.scope.push([printed, name]);
    return name;
  }

  private binding(kind: Binding['kind'], ...separators: string[]): Term {
    const depth = this.scope.length;
    const binders: Omit<Binding, 'body'>[] = [];
    while (/^[({⦃[]$/.test(this.next) || this.tokens[this.at]?.kind === 'name') {
      if (!CLOSER[this.next]) {
        binders.push({ kind, name: this.bind(this.tokens[this.at++]!.text), bracket: '(', type: HOLE });
        continue;
      }
      const bracket = this.tokens[this.at++]!.text as Bracket;
      const names = this.tokens.slice(this.at, (this.at += this.namesBeforeColon(this.at))).map(({ text }) => text);
      this.take(':');
      const type = joined(this.sequence(CLOSER[bracket]));
      this.at++;
      for (const name of names.length ? names : ['_']) binders.push({ kind, name: this.bind(name), bracket, type });
    }
    this.take(...separators);
    const body = this.term();
    this.scope.length = depth;
    return binders.reduceRight<Term>((inner, binder) => ({ ...binder, body: inner }), body);
  }

  private localDefinition(): Term {
    const [keyword, printed] = [this.next, this.tokens[this.at + 1]?.text ?? '_'];
    this.at += 2;
    const type = this.take(':') ? this.term() : HOLE;
    const value = this.take(':=') ? this.term() : HOLE;
    this.take(';');
    const name = this.bind(printed);
    const body = this.term();
    this.scope.pop();
    return { kind: 'let', keyword, name, type, value, body };
  }

  private application(): Term {
    if (SORTS.has(this.next)) return this.sort();
    const head = this.argument();
    const args: Term[] = [];
    while (this.startsArgument()) args.push(this.argument());
    // Where Lean spells coercions out, it spells numerals out too.
    const isNumeral = head.kind === 'constant' && head.name === 'OfNat.ofNat' && args.length === 1 && args[0]!.kind === 'literal';
    return isNumeral ? args[0]! : apply(head, ...args);
  }

  /** Only at the head of a term does a sort take a level: in `@Eq Type a b`, `a` is an argument. */
  private sort(): Term {
    const { start, text } = this.tokens[this.at++]!;
    if (text !== 'Prop' && this.startsArgument()) this.at = this.next === '(' ? this.afterBracket() : this.at + 1;
    return { kind: 'sort', text: this.text.slice(start, this.tokens[this.at]?.start).replace(/\s+/g, ' ').trim() };
  }

  private argument(): Term {
    if (this.next === '∀' || this.next === 'fun' || LETS.has(this.next)) return this.term();
    let term = this.atom();
    while (/^\.\d/.test(this.next)) term = { kind: 'field', of: term, index: Number(this.tokens[this.at++]!.text.slice(1)) };
    return term;
  }

  private atom(): Term {
    const { kind, text } = this.tokens[this.at++]!;
    if (kind === 'literal') return { kind, text };
    if (kind === 'hole' || text === '_') return text === '⋯' ? HOLE : { kind: 'hole', text };
    if (SORTS.has(text)) return { kind: 'sort', text };
    if (kind === 'name') return this.reference(text);
    // The name in `(name := value)` is a parameter's, and means nothing here.
    const label = this.tokens[this.at + 1]?.text === ':=' ? [this.tokens[this.at++]!.text] : [];
    const parts = [...label, ...this.sequence(CLOSER[text])];
    this.at++;
    return text === '(' && parts.length === 1 ? joined(parts) : { kind: 'verbatim', parts: [text, ...parts, CLOSER[text]!] };
  }

  private reference(text: string): Term {
    const [, at, printed, levels] = /^(@?)([^]*?)(\.\{[^}]*\})?$/.exec(text)!;
    const local = this.scope.findLast(([each]) => each === printed)?.[1];
    return {
      kind: local ? 'variable' : 'constant',
      name: local ?? printed!,
      ...(at && { isExplicit: true }),
      ...(levels && { levels: levels.replace(/\s+/g, ' ') }),
    };
  }
}

function joined(parts: (string | Term)[]): Term {
  const [only = HOLE] = parts;
  return parts.length <= 1 && typeof only !== 'string' ? only : { kind: 'verbatim', parts };
}

/** `variables` maps each free variable, as printed, to its name in the tree. Every other free name is a constant. */
export const parseTerm = (text: string, variables: ReadonlyMap<string, string> = new Map()): Term =>
  joined(new Parser(text, variables).sequence());

/** What follows the colon of a hypothesis: its type, and its value if `let` bound it. */
export function parseTypeAndValue(text: string, variables: ReadonlyMap<string, string>): { type: Term; value?: Term } {
  const parts = new Parser(text, variables).sequence();
  const split = parts.indexOf(':=');
  return split < 0 ? { type: joined(parts) } : { type: joined(parts.slice(0, split)), value: joined(parts.slice(split + 1)) };
}
