// The names that automation may be given in place of a stretch of proof. The text proposes them, and Lean says which `grind` takes.
import type { LeanFile } from '../../lean/file';
import { boundInProof, boundInStatement } from '../../syntax/binders';
import { lex, namesIn, type Token } from '../../syntax/lexer';
import { commandAt, extentAt, outline } from '../../syntax/outline';
import { callsIn, isTerm } from '../../syntax/phrases';
import { availableTactics } from '../available-tactics';
import { headOf, placesIn } from './places';

export interface Vocabulary {
  /** Whether the proof may rest on the axiom of choice. */
  isClassical: boolean;
  /** The tactics that may be brought in. */
  tactics: Set<string>;
  /** The project's definitions, each with those that its value names. */
  definitions: Map<string, string[]>;
  /** Those that may call themselves. */
  recursive: Set<string>;
  /** The lemmas and definitions that the proof cites, and that `grind` takes without a warning. */
  usable: Set<string>;
  /** For the text of a block, a step that closes it with a lemma of the library. It fills when the rules have run dry. */
  lemmas: Map<string, string>;
  /** The names that the statement or the proof binds. */
  locals: Set<string>;
  /** The statement that the script proves. */
  statement: Token[];
}

export const NO_VOCABULARY: Vocabulary = {
  isClassical: true,
  tactics: new Set(),
  definitions: new Map(),
  recursive: new Set(),
  usable: new Set(),
  lemmas: new Map(),
  locals: new Set(),
  statement: [],
};

const RESTS_ON: Record<string, string[]> = { grind: ['Classical.choice'], omega: ['propext'], simp: ['propext'], simp_all: ['propext'] };
const MOST_NAMES = 150;
/** Automation needs no telling of these. */
const LOGIC =
  /^(Or|And|Iff|Eq|Exists|Ne|Classical|Decidable)\.|^(d?if_(pos|neg)|rfl|absurd|congr\w*|(of_)?decide_\w+|id|Nat|Int|List|Array|Bool|Prop|True|False|true|false)$/;

/** The constant in `List.mem_cons.mp`, and the definition in `f.eq_def`. */
export const constantIn = (name: string): string => name.replace(/(\.(mp|mpr|symm|trans|elim|left|right|eq_def|eq_\d+))+$/, '');

/** Those of the names that `grind` takes. It warns of a lemma that it knows already. */
async function takenByGrind(file: LeanFile, text: string, offset: number, names: string[], signal: AbortSignal): Promise<string[]> {
  let { start } = extentAt(text, offset);
  const commands = names.map((name) => `example : True := by grind [${name}]\n`);
  const messages = (await file.below(text, start, signal, (run) => run(commands.join(''), { signal }))) ?? [];
  return names.filter((_, index) => {
    const from = start;
    start += commands[index]!.length;
    return !messages.some((message) => from <= message.start && message.start < start);
  });
}

/** `axioms` are all that the result may rest on, where that is fewer than Lean's usual three. */
export async function vocabularyFor(
  file: LeanFile,
  text: string,
  offset: number,
  script: string,
  axioms: string[] | undefined,
  signal: AbortSignal,
): Promise<Vocabulary> {
  const command = commandAt(text, offset);
  const statement = command?.tokens.filter(({ start }) => start > (command.name?.start ?? 0) && start < (command.body?.start ?? 0)) ?? [];
  const tokens = lex(script);
  const own = outline(text).commands.filter(({ keyword, name, end }) => /^(def|abbrev)$/.test(keyword) && name && end <= offset);
  const values = new Map(own.map((each) => [each.name!.text, namesIn(text, each.body ?? each)]));
  const named = [...new Set([...statement, ...tokens].filter(isTerm).map((token) => constantIn(token.text)))];
  // A definition of another file shows by being both unfolded and stated.
  const listed = new Set(callsIn(tokens).flatMap(({ items }) => items.map((item) => constantIn(item[0]!.text))));
  const unfolded = placesIn(script).flatMap(({ step }) =>
    /^(unfold|fun_induction|fun_cases)$/.test(headOf(step)) ? (step.tokens[1]?.text ?? []) : [],
  );
  const isDefinition = (name: string): boolean =>
    values.has(name) ||
    values.has(name.slice(0, name.lastIndexOf('.') >>> 0)) ||
    unfolded.includes(name) ||
    (listed.has(name) && statement.some((token) => token.text === name));
  const bound = new Set([...boundInStatement(statement), ...boundInProof(tokens).map(({ name }) => name)]);
  const inner = (name: string): string[] => [...new Set(values.get(name) ?? [])].filter((each) => each !== name && values.has(each));
  const definitions = named.filter(isDefinition).flatMap((name) => [name, ...inner(name)]);
  const lemmas = named.filter((name) => (listed.has(name) || name.includes('_')) && !bound.has(name.split('.')[0]!) && !LOGIC.test(name));
  const candidates = [...new Set([...definitions, ...lemmas])].filter((name) => name !== command?.name?.text).slice(0, MOST_NAMES);
  const isAllowed = (tactic: string): boolean => (RESTS_ON[tactic] ?? []).every((axiom) => axioms?.includes(axiom) ?? true);
  const tactics = new Set([...(await availableTactics(file, text, offset, signal))].filter(isAllowed));
  const usable = new Set(tactics.has('grind') ? await takenByGrind(file, text, offset, candidates, signal) : definitions);
  const recursive = new Set(definitions.filter((name) => values.get(name)?.includes(name) ?? true));
  return {
    isClassical: isAllowed('grind'),
    tactics,
    usable,
    lemmas: new Map(),
    locals: bound,
    recursive,
    statement,
    definitions: new Map(definitions.map((name) => [name, inner(name)])),
  };
}
