// Proposes where a file's commands and declarations lie, without running Lean. Nothing is trusted to it alone:
// Lean confirms each hole, and the gate reads past the end of a declaration.
import { LRUCache } from 'lru-cache';
import { countBefore, type Span } from '../text/text';
import { closing, lex, nesting, outsideBrackets, type Token } from './lexer';

export interface Command extends Span {
  /** `theorem`, `def`, `open`, `#check`, or the first token of a command that we do not know. */
  keyword: string;
  /** Where the keyword stands, after any `… in`, docstring, attributes and modifiers. */
  keywordAt: number;
  /** The declared name as written. */
  name?: Span & { text: string };
  /** With its namespace. */
  fullName?: string;
  doc?: string;
  /** The text inside `@[…]`, or empty. */
  attributes: string;
  modifiers: string[];
  /** The proof or value, as far as the tokens tell: from after `:=`, or from the first `|` or `where`, to the end. `findBody` asks Lean. */
  body?: Span;
  /** The namespace that the command stands in. */
  namespace: string;
  /** The namespaces opened there, as written. */
  opens: readonly string[];
  /** The whole `mutual` block, if it is in one. */
  mutual?: Span;
  /** Its tokens, without comments. */
  tokens: Token[];
}

export interface Import {
  module: string;
  /** Whether a file that imports this one sees the import too. */
  isPublic: boolean;
  all: boolean;
}

export interface Outline {
  isModule: boolean;
  isPrelude: boolean;
  imports: Import[];
  /** Where the imports end. */
  headerEnd: number;
  commands: Command[];
}

const words = (list: string): Set<string> => new Set(list.split(' '));

export const THEOREMS = words('theorem lemma');
export const DECLARATIONS = words(
  'theorem lemma def abbrev instance example opaque axiom structure class inductive coinductive irreducible_def alias',
);
const MODIFIERS = words('private protected public noncomputable partial unsafe nonrec meta local scoped');
export const OTHER_COMMANDS = words(
  'namespace section end mutual variable universe open export attribute set_option include omit notation infix infixl infixr prefix postfix ' +
    'macro macro_rules syntax elab elab_rules declare_syntax_cat initialize builtin_initialize simproc dsimproc grind_pattern unif_hint seal unseal add_decl_doc import',
);
/** These also occur inside proofs and declarations, so only their column tells that they start a command. */
const AMBIGUOUS = words('open set_option unsafe lemma alias include omit prefix meta local scoped');
const CONTINUATIONS = words(
  '| where termination_by termination_by? decreasing_by deriving with partial_fixpoint inductive_fixpoint coinductive_fixpoint finally if by then else fun calc _',
);
const UNFINISHED = words(':= : => , ← = ↔ → ▸ <| <;> fun from where in do');

function header(tokens: Token[]): Omit<Outline, 'commands'> & { next: number } {
  let next = 0;
  const take = (word: string): boolean => tokens[next]?.text === word && ++next > 0;
  const isModule = take('module');
  const isPrelude = take('prelude');
  const imports: Import[] = [];
  for (;;) {
    const start = next;
    const isPublic = take('public') || !isModule;
    take('meta');
    if (!take('import')) return { isModule, isPrelude, imports, headerEnd: tokens[start - 1]?.end ?? 0, next: start };
    const all = take('all');
    imports.push({ module: tokens[next++]?.text ?? '', isPublic, all });
  }
}

/** The index after the last token of the command whose keyword is at `keyword`. */
function commandEnd(tokens: Token[], keyword: number, margin: number): number {
  let depth = 0;
  /** Tactics may stand at the margin if their block began there. */
  let blockAtMargin = false;
  const isDeclaration = DECLARATIONS.has(tokens[keyword]!.text);
  for (let index = keyword + 1; index < tokens.length; index++) {
    const token = tokens[index]!;
    const previous = tokens[index - 1]!.text;
    // A Lean 3 proof, which repair can translate.
    if (token.text === 'begin' && previous === ':=') {
      const end = tokens.findIndex(
        (each, at) => at > index && (DECLARATIONS.has(each.text) || (each.text === 'end' && each.margin <= Math.max(token.margin, margin))),
      );
      if (tokens[end]?.text === 'end') return end + 1;
    }
    const atMargin = token.margin >= 0 && token.margin <= margin;
    const reserved = DECLARATIONS.has(token.text) || OTHER_COMMANDS.has(token.text) || MODIFIERS.has(token.text);
    const opensCommand =
      reserved || token.kind === 'doc' || token.text === '@[' || (token.text === '#' && tokens[index + 1]?.kind === 'name');
    if (atMargin && opensCommand) return index;
    if (
      depth <= 0 &&
      reserved &&
      !AMBIGUOUS.has(token.text) &&
      !MODIFIERS.has(token.text) &&
      !/^(deriving|class|\.|`|\|>\.)$/.test(previous)
    )
      return leadIn(tokens, index, keyword);
    if (atMargin && depth <= 0 && isDeclaration && previous === 'by') blockAtMargin = true;
    const continues = CONTINUATIONS.has(token.text) && tokens[index + 1]?.text !== 'instance';
    if (atMargin && depth <= 0 && !blockAtMargin && token.kind === 'name' && !continues && !UNFINISHED.has(previous)) return index;
    if (!isDeclaration && depth <= 0 && token.text === 'in' && AMBIGUOUS.has(tokens[keyword]!.text)) return index + 1;
    depth += nesting(token);
  }
  return tokens.length;
}

/** Steps back from a keyword over the modifiers, attributes and docstring that belong to it. */
function leadIn(tokens: Token[], index: number, floor: number): number {
  let start = index;
  while (start - 1 > floor && MODIFIERS.has(tokens[start - 1]!.text)) start--;
  const attribute = tokens[start - 1]?.text === ']' ? tokens.slice(floor, start).findLastIndex(({ text }) => text === '@[') + floor : floor;
  if (attribute > floor && closing(tokens, attribute) === start - 1) start = attribute;
  return start - 1 > floor && tokens[start - 1]!.kind === 'doc' ? start - 1 : start;
}

/** Tells the bar of an alternative from that of `|x|`: it has space on both sides, or its `=>` comes before any other bar. */
export function opensArm(tokens: readonly Token[], index: number): boolean {
  const token = tokens[index]!;
  if (token.text !== '|' || (tokens[index - 1]?.end ?? 0) === token.start) return false;
  if (tokens[index + 1]?.start !== token.end) return true;
  let next = index + 1;
  while (next < tokens.length && !/^(\||=>|:=|fun)$/.test(tokens[next]!.text)) next++;
  return tokens[next]?.text === '=>';
}

const BINDS = words('let have letI haveI let_fun obtain');

/** A file may make the bar an operator. It then stands inside a line, and the statement's `:=` comes before any `=>`. */
function isOperator(tokens: Token[], bar: number): boolean {
  if (tokens[bar]!.margin >= 0) return false;
  let depth = 0;
  return tokens.slice(bar).find((token) => (depth += nesting(token)) === 0 && /^(=>|:=)$/.test(token.text))?.text === ':=';
}

/** A statement may hold `:=` and `|` of its own, in `let`, `match` and `fun`, or as an absolute value. */
function bodyStart(tokens: Token[]): number | undefined {
  let bindings = 0;
  let inMatch = false;
  for (const [index, token] of outsideBrackets(tokens)) {
    if (BINDS.has(token.text)) bindings++;
    else if (token.text === '←' || token.text === '<-') bindings = Math.max(0, bindings - 1);
    else if (token.text === ':=' && bindings-- === 0) return token.end;
    else if (token.text === 'where') return token.start;
    else if (token.text === 'match' || (token.text === 'fun' && tokens[index + 1]?.text === '|')) inMatch = true;
    else if (!inMatch && opensArm(tokens, index) && !isOperator(tokens, index)) return token.start;
  }
  return undefined;
}

export const canHaveBody = (keyword: string): boolean => !OTHER_COMMANDS.has(keyword) && !/^(inductive|structure|class|#)/.test(keyword);

/** Every place where a declaration's body could start, in order. By Lean's grammar it starts at one of them. */
export function possibleBodyStarts({ tokens, keywordAt }: Command): number[] {
  return outsideBrackets(tokens).flatMap(([index, { text, start, end }]) =>
    start < keywordAt ? [] : text === ':=' ? [end] : text === 'where' || opensArm(tokens, index) ? [start] : [],
  );
}

function declaredName(tokens: Token[]): Token | undefined {
  if (!DECLARATIONS.has(tokens[0]!.text) || tokens[0]!.text === 'example') return undefined;
  const skipped = tokens[2]?.text === 'priority' ? closing(tokens, 1) : /^(inductive|abbrev)$/.test(tokens[1]?.text ?? '') ? 1 : 0;
  const name = tokens[skipped + 1];
  return name?.kind === 'name' ? name : undefined;
}

interface Scope {
  namespace: string;
  opens: string[];
  mutual?: Span;
}

export const qualify = (namespace: string, name: string): string =>
  name.startsWith('_root_.') ? name.slice('_root_.'.length) : namespace ? `${namespace}.${name}` : name;

function openedBy(tokens: Token[]): string[] {
  if (tokens[0]?.text !== 'open' || tokens[1]?.text === 'scoped' || tokens.some(({ text }) => text === '(' || text === 'renaming'))
    return [];
  const end = tokens.findIndex(({ text }) => text === 'in' || text === 'hiding');
  return tokens.slice(1, end < 0 ? undefined : end).map(({ text }) => text);
}

function enter(scopes: Scope[], { keyword, start, end }: Command, own: Token[]): void {
  const current = scopes.at(-1)!;
  const parts = own[1]?.text.split('.') ?? [''];
  if (keyword === 'namespace')
    for (const part of parts) scopes.push({ ...scopes.at(-1)!, namespace: qualify(scopes.at(-1)!.namespace, part) });
  if (keyword === 'section') scopes.push(...parts.map(() => ({ ...current })));
  if (keyword === 'mutual') scopes.push({ ...current, mutual: { start, end } });
  if (keyword === 'open') current.opens = [...current.opens, ...openedBy(own)];
  if (current.mutual) current.mutual.end = end;
  if (keyword === 'end') scopes.length = Math.max(1, scopes.length - parts.length);
}

/** Reads the command that starts at `first`, and gives the index after it. */
function readCommand(tokens: Token[], first: number, scopes: Scope[]): [Command, number] {
  const { namespace, mutual, opens } = scopes.at(-1)!;
  const margin = Math.max(tokens[first]!.margin, 0);
  const lead = { attributes: '', modifiers: [] as string[], doc: undefined as string | undefined, opens };
  let index = first;
  let next: number;
  for (;;) {
    const token = tokens[index]!;
    next = index + 1;
    if (token.text.startsWith('/-!')) break;
    if (token.kind === 'doc') lead.doc = token.text.slice(3, -2).trim();
    else if (MODIFIERS.has(token.text)) lead.modifiers.push(token.text);
    else if (token.text === '@[') {
      next = closing(tokens, index) + 1;
      lead.attributes += tokens
        .slice(index + 1, next - 1)
        .map(({ text }) => text)
        .join(' ');
    } else {
      next = commandEnd(tokens, index, margin);
      if (tokens[next - 1]!.text !== 'in') break;
      lead.opens = [...lead.opens, ...openedBy(tokens.slice(index, next))];
    }
    if (next >= tokens.length) break;
    index = next;
  }
  const own = tokens.slice(index, next);
  const keyword = own[0]!.text === '#' ? `#${own[1]?.text ?? ''}` : own[0]!.kind === 'doc' ? '/-!' : own[0]!.text;
  const name = declaredName(own);
  const end = own.at(-1)!.end;
  const body = canHaveBody(keyword) ? bodyStart(own) : undefined;
  const command: Command = {
    ...lead,
    start: tokens[first]!.start,
    end,
    keyword,
    keywordAt: own[0]!.start,
    name,
    fullName: name && qualify(namespace, name.text),
    body: body === undefined ? undefined : { start: body, end },
    namespace,
    mutual,
    tokens: tokens.slice(first, next),
  };
  enter(scopes, command, own);
  return [command, next];
}

export function readOutline(text: string): Outline {
  const tokens = lex(text);
  const { next: first, ...head } = header(tokens);
  const scopes: Scope[] = [{ namespace: '', opens: [] }];
  const commands: Command[] = [];
  for (let index = first; index < tokens.length;) {
    const [command, next] = readCommand(tokens, index, scopes);
    commands.push(command);
    index = next;
  }
  return { ...head, commands };
}

const recent = new LRUCache<string, Outline>({ max: 4, memoMethod: readOutline });

/** `readOutline`, remembered for the few texts that a run keeps coming back to. */
export const outline = (text: string): Outline => recent.memo(text);

/** The last command that starts at or before the offset. */
export function commandAt(text: string, offset: number): Command | undefined {
  const { commands } = outline(text);
  return commands[countBefore(commands, ({ start }) => start <= offset) - 1];
}

/** Whether it stands under `#guard_msgs`, which compares what Lean says of it with its docstring. */
export const isGuard = ({ tokens }: Command): boolean => tokens.some(({ text }) => text === 'guard_msgs');

/** What Lean elaborates as one piece with the command: its `mutual` block, or itself. */
export const extentOf = (command: Command): Span => command.mutual ?? command;

/** What Lean elaborates as one piece at the offset: a command, or its whole `mutual` block. */
export function extentAt(text: string, offset: number): Span {
  const command = commandAt(text, offset);
  const { headerEnd } = outline(text);
  const { start, end } = command?.mutual ?? command ?? { start: headerEnd, end: headerEnd };
  return { start, end: Math.max(end, offset) };
}
