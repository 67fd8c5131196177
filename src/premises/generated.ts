// Declarations that no `theorem` keyword shows: those that attributes such as `to_additive` generate, and those of command macros.
import { closing, lex, NAME } from '../syntax/lexer';
import { qualify, readOutline } from '../syntax/outline';
import { countBefore, Lines, unhang } from '../text/text';
import { readDeclared, type Declared, type Entry } from './entries';
import { lastPart, parentOf } from './words';

const ADDITIVE: Record<string, string> = { '*': '+', '/': '-', '1': '0', '∏': '∑', '⁻¹': ' neg', '^': '•' };
const DUAL: Record<string, string> = { '⊔': '⊓', '⊓': '⊔', '⊤': '⊥', '⊥': '⊤', '⨆': '⨅', '⨅': '⨆', min: 'max', max: 'min' };

/** The statement is the origin's with its notation swapped: good for ranking, and no more than a sketch for a reader. */
function twin(origin: Entry, name: string): Entry {
  const swaps = origin.attributes.includes('to_additive') ? ADDITIVE : origin.attributes.includes('to_dual') ? DUAL : undefined;
  if (!swaps)
    return { ...origin, name, kind: 'theorem', statement: '', proof: '', attributes: origin.attributes.replace(/\bsimps\b/, 'simp') };
  const statement = origin.statement.replace(
    /(?<!Type|Sort)\*|⁻¹|(?<![.\w])(?:1|min|max)\b|[/^∏⊔⊓⊤⊥⨆⨅]/g,
    (symbol) => swaps[symbol] ?? symbol,
  );
  return {
    ...origin,
    name,
    statement: statement.replace(/([\p{L}'₀-₉]+|\([^()]*\)) neg/gu, '-$1').replaceAll(' neg', ''),
    proof: '',
    target: undefined,
  };
}

const DEFINITION = /\\"n\\":\\"([^"\\]+)\\"\}\}":\{"definition":\[(\d+),(\d+),/g;

/** The names that Lean recorded in a module's `.ilean` file as defined inside a declaration's attributes. */
function recorded(text: string, declared: Declared[], ilean: string): Entry[] {
  const lines = new Lines(text);
  return [...ilean.matchAll(DEFINITION)].flatMap(([, name, line, character]) => {
    const offset = lines.offsetAt({ line: Number(line), character: Number(character) });
    const { command, entries } = declared[countBefore(declared, ({ command }) => command.start <= offset) - 1] ?? {};
    return command && entries?.[0] && offset < command.keywordAt && !name!.startsWith('_private') ? [twin(entries[0], name!)] : [];
  });
}

const NAMED_TWIN = new RegExp(`\\bto_(?:additive|dual) (?:\\( .*? \\) )*(?!existing|self|none)(${NAME})`, 'u');

/** A twin whose name the attribute gives. The name replaces as many parts of the origin's as it has. */
function namedTwin(origin: Entry): Entry[] {
  const written = NAMED_TWIN.exec(origin.attributes)?.[1];
  if (!written) return [];
  const namespace = written.split('.').reduce(parentOf, origin.name);
  return [twin(origin, qualify(namespace, written))];
}

/** Expands uses of the file's own command macros that only put their arguments into a quotation of declarations. */
function expanded(text: string, declared: Declared[]): Entry[] {
  return declared.flatMap(({ command: macro }) => {
    if (macro.keyword !== 'macro') return [];
    const head = /^macro "(\w+) ?"((?: +\w+:\S+)*) *: *command\b/.exec(text.slice(macro.keywordAt, macro.end));
    if (!head) return [];
    const parameters = [...head[2]!.matchAll(/ (\w+):/g)].map((match) => match[1]!);
    const tokens = lex(text, { start: macro.keywordAt, end: text.length });
    const open = tokens.findIndex((token) => token.text === '(' && text[token.start - 1] === '`');
    if (open < 0 || !tokens[open + 1]) return [];
    const template = unhang(text, { start: tokens[open + 1]!.start, end: tokens[closing(tokens, open)]!.start });
    return [...text.matchAll(new RegExp(`^${head[1]} +(.+)`, 'gm'))].flatMap((use) => {
      const values = use[1]!.trim().split(/ +/);
      const around = declared[countBefore(declared, ({ command }) => command.start <= use.index) - 1];
      if (values.length !== parameters.length || !around) return [];
      const body = template.replace(/\$(\w+)(?::\w+)?/g, (whole, name: string) => values[parameters.indexOf(name)] ?? whole);
      const source = `${around.command.namespace && `namespace ${around.command.namespace}`}\n${body}`;
      const entries = readDeclared(source, readOutline(source)).flatMap((inner) => inner.entries);
      return entries.map((entry) => ({ ...entry, isPrivate: entry.isPrivate || !around.around.isPublic }));
    });
  });
}

/** What the commands generate beyond their own entries. `ilean` is the text of the module's `.ilean` file, if it has been built. */
export function generatedEntries(text: string, declared: Declared[], ilean: string | undefined): Entry[] {
  const entries = declared.flatMap((each) => each.entries);
  const known = new Set(entries.map(({ name }) => name));
  const twins = ilean === undefined ? entries.flatMap(namedTwin) : recorded(text, declared, ilean);
  return [...twins, ...expanded(text, declared)].filter(({ name }) => lastPart(name) && !known.has(name) && known.add(name));
}
