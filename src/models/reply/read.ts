// Reads a reply as tactic scripts for a hole. Only proofs are taken: never a statement, an import, an option or any other command.
import { lastPart } from '../../premises/words';
import { namesIn } from '../../syntax/lexer';
import { readOutline, THEOREMS, type Command } from '../../syntax/outline';
import { holdsSorry } from '../../syntax/screen';
import { layouts, scriptsOf, withoutComments } from '../../syntax/script';
import { localDeclarations } from '../../syntax/where';
import { hang } from '../../text/text';
import { findBullet, findFill, type Around } from './align';
import { rebound, renaming } from './binders';
import { codeBlocks, type BlockOptions } from './blocks';
import { asTermOrTactics } from './script';

export interface Expected extends BlockOptions {
  /** The name of the theorem that the prompt showed. */
  name?: string;
  /** Its statement, if the whole proof is wanted. */
  statement?: string;
  /** Names that the file already declares. A reply that repeats such a declaration is not offering a helper. */
  known?: ReadonlySet<string>;
  /** The namespaces that are open at the hole. */
  opens?: readonly string[];
  /** Nothing in the file shows that it has Mathlib's notation. */
  mayLackMathlib?: boolean;
  /** Given when the hole is only a part of the proof that the prompt showed. */
  around?: Around;
  /** A `sorry` is left to automation, which may need a helper that nothing cites. */
  isSketch?: boolean;
}

const MOST_READINGS = 4;
const MOST_BLOCKS = 12;
const MOST_HELPERS = 24;
/** No proof is this long; a model that repeats itself is. */
const MAX_CODE_CHARACTERS = 60_000;

const DECLARATION =
  /^ *(?:@\[[^\]\n]*\] *)?(?:(?:private|protected|public|noncomputable|nonrec) +)*(?:theorem|lemma|example|def|abbrev|instance|axiom)\b/m;
const HEADER =
  /^(?:(?:(?:public )?import|module|namespace|section|noncomputable section|variable|universe)\b.*|(?:open|set_option) (?!.*\bin\b).*)(?:\n|$)/gm;
const TRAILER = /^(?:#[a-z]|end(?: [\w.]+)?$|(?:open|set_option) .* in$(?![^])|@\[)/m;
/** Models write Mathlib's notation wherever they are. */
const CORE_NAMES = new Map([
  ['ℕ', 'Nat'],
  ['ℤ', 'Int'],
  ['ℚ', 'Rat'],
]);
/** A goal or a signature, shown to explain the proof. */
const DISPLAY = /(?:^|\n) *⊢|^ *(?!have|let|obtain|replace|suffices)[^\s(⟨]+ : /;

interface Declared {
  code: string;
  command: Command;
}

const nameOf = ({ command }: Declared): string => lastPart(command.name?.text ?? '');

function dedent(code: string): string {
  const margin = code.split('\n').reduce((least, line) => Math.min(least, line.search(/[^ ]|$/)), Infinity);
  return code.replace(new RegExp(`^ {${margin}}`, 'gm'), '');
}

const declaredIn = (code: string): Declared[] => readOutline(code).commands.flatMap((command) => (command.body ? { code, command } : []));

/** The lemmas in a theorem's `where` clause, as theorems of their own. */
const localsOf = ({ code, command }: Declared): Declared[] =>
  (THEOREMS.has(command.keyword) ? localDeclarations(code, command) : []).flatMap(({ name, body }) =>
    declaredIn(`theorem ${layouts(code, name.start, body.at(-1)?.end ?? name.end)[0]}`),
  );

/** A block as the namespaces that it opens, the bare proof that it starts with, and the declarations after that. */
function parse(block: string): { opened: string[]; bare: string; declared: Declared[] } {
  const clean = withoutComments(block);
  const first = DECLARATION.exec(clean)?.index ?? clean.length;
  const code = dedent(clean.slice(first));
  const lead = clean.slice(0, first).replace(HEADER, '').trimEnd();
  const bare = /^\s*begin\b/.test(lead) ? lead : lead.split(TRAILER, 1)[0]!;
  const lean3 = code.replace(/:=\s*begin\n([^]*?)\nend$/gm, (_, steps: string) => `:= by\n${steps.replace(/,$/gm, '')}`);
  const opened = [...clean.slice(0, first).matchAll(/^open (?!scoped )([\w. ]+)$/gm)]
    .flatMap((match) => match[1]!.split(' '))
    .filter((word) => /^[A-Z]/.test(word));
  return { opened, bare, declared: declaredIn(lean3).flatMap((each) => [...localsOf(each), each]) };
}

/** A helper lemma becomes a `have`, and a helper definition a `let`. Neither can have a dotted name. */
function asStep({ code, command }: Declared): string {
  const { name, body, keyword } = command;
  const recursive = namesIn(code, body!).includes(name!.text);
  const head = `${recursive ? 'let rec' : THEOREMS.has(keyword) ? 'have' : 'let'} ${name!.text}`;
  const [first, ...rest] = code.slice(name!.end, body!.end).split('\n');
  const flush = rest.some((line) => !line.startsWith(' '));
  return head + hang([first, ...rest].join('\n'), flush ? 2 : 0);
}

function withHelpers(script: string, helpers: ReadonlyMap<string, Declared>, takesAll: boolean): string {
  const used = new Map<string, string>();
  const helperIn = (name: string): string | undefined => [...helpers.keys()].find((each) => name === each || name.startsWith(`${each}.`));
  const seen = new Set<string>();
  const visit = (text: string): void => {
    for (const name of namesIn(text).flatMap((each) => helperIn(each) ?? [])) {
      if (seen.has(name)) continue;
      seen.add(name);
      const step = asStep(helpers.get(name)!);
      visit(step);
      used.set(name, step);
    }
  };
  if (takesAll) visit([...helpers.keys()].join(' '));
  visit(script);
  return renaming([...used.values(), script].join('\n'), (name) => {
    const helper = helperIn(name) ?? '';
    return helper.replaceAll('.', '_') + name.slice(helper.length);
  });
}

function readingsOf(code: string, start: number, end: number, as: 'term' | 'either', around: Around | undefined): string[] {
  const fill = around && findFill(code, { start, end }, around);
  return [
    ...(fill ? scriptsOf(code, fill, asTermOrTactics) : []),
    ...scriptsOf(code, { start, end }, as === 'either' ? asTermOrTactics : undefined),
  ];
}

/** The readings of a declaration's proof, then what they become if the model went its own way with the statement or the other steps. */
function proofsIn({ code, command }: Declared, { around, statement }: Expected): string[] {
  const { start, end } = command.body!;
  const scripts = readingsOf(code, start, end, 'term', around);
  const bullet = around && findBullet(code, { start, end }, around);
  if (bullet) return [...scripts, ...scriptsOf(code, bullet, asTermOrTactics)];
  return statement && scripts[0] ? [...scripts, rebound(scripts[0], code.slice(command.keywordAt, start), statement)] : scripts;
}

/**
 * What a reply may mean, the likeliest first: a reply can hold several proofs, and layout can be ambiguous, so Lean settles it.
 * Empty if it holds no code. The scripts are not screened here.
 */
export function readScripts(reply: string, expected: Expected = {}): string[] {
  const { name = '', known, opens = [], around } = expected;
  const blocks = codeBlocks(reply, expected)
    .slice(-MOST_BLOCKS)
    .filter((block) => block.length <= MAX_CODE_CHARACTERS)
    .map(parse);
  const isNamed = (each: Declared): boolean => name !== '' && nameOf(each) === lastPart(name);
  const isNew = (each: Declared): boolean => !isNamed(each) && !known?.has(nameOf(each));
  // An instance answers only for a declaration that has no name either, and an exercise that is left open for none.
  const mayAnswer = ({ code, command: { keyword, body } }: Declared): boolean =>
    (THEOREMS.has(keyword) || keyword === 'example' || (keyword === 'instance' && name === '')) &&
    !/^(by\s+)?sorry$/.test(code.slice(body!.start, body!.end).trim());
  const all = blocks.flatMap(({ declared }) => declared);
  const someNamed = all.some(isNamed);

  const found = blocks.flatMap(({ opened, bare, declared }, position) => {
    // Failing the name that was asked for, the last theorem is the answer. A continuation's own theorems are the next exercises.
    const theorems = declared.filter((each) => isNew(each) && mayAnswer(each));
    const target = declared.findLast(isNamed) ?? (bare.trim() && expected.continues ? undefined : theorems.at(-1));
    const helpers = all.filter((each) => each !== target && isNew(each) && each.command.name && each.command.keyword !== 'instance');
    const byName = new Map(helpers.slice(-MOST_HELPERS).map((each) => [each.command.name!.text, each]));
    const proofs = [
      ...(target ? [{ weight: isNamed(target) ? 2 : someNamed ? 0 : 1, scripts: proofsIn(target, expected) }] : []),
      { weight: target || DISPLAY.test(bare) ? 0 : 1, scripts: readingsOf(bare, 0, bare.length, 'either', around) },
    ];
    return proofs.flatMap(({ weight, scripts }) => {
      const whole = scripts.map((script) => withHelpers(script, byName, expected.isSketch === true && holdsSorry(script)));
      // A restated problem says nothing, and a sketch gives way to the proof that completes it.
      const rank = scripts[0] === 'sorry' ? -1 : weight * 2 + (holdsSorry(whole[0] ?? '') ? 0 : 1);
      // The proof may lean on what the reply's header opens, which can be opened for it alone.
      const more = opened.filter((namespace) => !opens.includes(namespace)).join(' ');
      const within = more && whole[0] && !whole[0].startsWith('open ') ? [`open ${more} in\n${whole[0]}`] : [];
      const inCore = expected.mayLackMathlib
        ? whole.slice(0, 1).map((script) => renaming(script, (each) => CORE_NAMES.get(each) ?? each))
        : [];
      return [...whole, ...inCore, ...within].map((script) => ({ script, rank, position }));
    });
  });
  const ranked = found.sort((a, b) => b.rank - a.rank || b.position - a.position);
  // An explanation quotes the proof step by step, and its quotations must not crowd the proof out.
  const isQuotation = ({ script, position }: (typeof found)[number]): boolean =>
    found.some((other) => other.position < position && other.script !== script && other.script.includes(script));
  const ordered = [...ranked.slice(0, 1), ...ranked.filter((each) => !isQuotation(each)), ...ranked];
  return [...new Set(ordered.map(({ script }) => script))].slice(0, MOST_READINGS);
}

/** A step model's whole output is the tactic, but for an echoed state, its closing tag and ReProver's marks around premises. */
export function readTactic(reply: string): string | undefined {
  const code = withoutComments(
    reply
      .split(':::')
      .at(-1)!
      .split('[/TAC]', 1)[0]!
      .replace(/<\/?a>/g, '')
      .replace(/\r\n?/g, '\n'),
  );
  return code && code.length <= MAX_CODE_CHARACTERS ? layouts(code, code.search(/\S/), code.length)[0] : undefined;
}
