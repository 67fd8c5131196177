// Lean runs whatever it is given, so a script that we did not write is read here first.
import { nesting, scan, type Token } from './lexer';
import { DECLARATIONS, OTHER_COMMANDS } from './outline';

const RUNS_CODE =
  /^(run_tac|run_cmd|run_elab|run_meta|run_conv|by_elab|by_elabq|run_tacq|eval_expr|eval|include_str|include_bytes|unsafe|implemented_by|extern|polyrith|plausible|slim_check|sleep_heartbeats|dbg_trace)$/;
const ESCAPES = /^(unsafe(IO|BaseIO|EIO|Cast)|dbg(Trace\w*|Sleep))$/;
const TRUSTS_COMPILER = /^(native_decide|bv_decide\??|bv_check|ofReduceBool|ofReduceNat|reduceBool|reduceNat|trustCompiler|lcProof)$/;
const LEAVES_SORRY = /^(sorry|sorryAx|admit|stop)$/;
const HARMLESS_OPTION =
  /^(maxRecDepth|maxHeartbeats|synthInstance\.max\w+|exponentiation\.threshold|(pp|linter|backward|tactic|simprocs|smartUnfolding|grind)\b.*)$/;
/** These are commands too, but inside a proof they are tactics, or ordinary names without Mathlib. */
const ALSO_IN_PROOFS = new Set(['open', 'set_option', 'prefix', 'infix', 'postfix', 'seal', 'unseal']);
const COMMAND_STARTS =
  /^(mutual|deriving|noncomputable|private|protected|partial|nonrec|d?simproc_decl|builtin_(d?simproc\w*|initialize)|register_(option|simp_attr|label_attr|hint|linter_set)|declare_(simp_like_tactic|aesop_rule_sets|\w*config_elab)|binder_predicate|notation3)$/;
const MAX_SCRIPT_LENGTH = 200_000;

const touches = (left: Token | undefined, right: Token | undefined): boolean => left !== undefined && left.end === right?.start;

/** Whether a word that is also an ordinary name is used here as the tactic or option that it can be. */
function isMisused(tokens: Token[], index: number, word: string): boolean {
  const [previous, token, next] = [tokens[index - 1], tokens[index]!, tokens[index + 1]];
  if (word === 'native') return previous?.text === '+' || (next?.text === ':=' && !/^(have|let|obtain)$/.test(previous?.text ?? ''));
  if (word === 'sleep') return next?.kind === 'number';
  if (word === 'eval') return next?.text === '%' && touches(token, next);
  const headsStep =
    !previous ||
    (token.margin >= 0 && previous.text !== ',') ||
    /^(by|;|·|=>|<;>|try|all_goals|any_goals|focus|repeat)$/.test(previous.text);
  return headsStep && next?.kind !== 'symbol';
}

function nameOffence(tokens: Token[], index: number): string | undefined {
  const [previous, token, next] = [tokens[index - 1], tokens[index]!, tokens[index + 1]];
  const { text } = token;
  const word = text.replace(/[«»]/g, '');
  const last = word.split('.').at(-1)!;
  const isField = touches(previous, token) && /^(\.|\|>\.)$/.test(previous!.text);
  if (/^(native|sleep|eval|stop)$/.test(word) && (isField || !isMisused(tokens, index, word))) return undefined;
  if (last === 'sorryAx' || LEAVES_SORRY.test(text)) return `\`${text}\` leaves the goal unproved`;
  if (word === 'native' || TRUSTS_COMPILER.test(last)) return `\`${text}\` trusts the compiler instead of the kernel`;
  if (word === 'sleep' || RUNS_CODE.test(word) || ESCAPES.test(last) || /(^|\.)(IO|BaseIO|EIO)\.(FS|Process)\b/.test(word))
    return `\`${text}\` runs code`;
  if (text === 'set_option' && !HARMLESS_OPTION.test(next?.text ?? '')) return `the option \`${next?.text ?? ''}\` is not allowed`;
  // Even after a dot: past a syntax error, Lean takes up again at the next word that can start a command.
  const isCommand = DECLARATIONS.has(text) || OTHER_COMMANDS.has(text) || COMMAND_STARTS.test(text);
  return isCommand && !ALSO_IN_PROOFS.has(text) ? `\`${text}\` starts a command` : undefined;
}

/** Mathlib writes `#s` for a set's size and core Lean `#v[…]` for a vector, so a command is told by its name. */
const HASH_COMMAND =
  /^(eval|exit|guard|print|check|reduce|synth|count_heartbeats|find|help|lint|time|where|version|import|min_|norm_|simp|conv|whnf|sample|test|html|widget|loogle|leansearch|moogle|search|statesearch|discr|dump|info|with_|long|explode|unfold|trans|instances|list_|redundant|defeq|adaptation|grind|push|pull|kerodon|stacks)/;

function offenceAt(tokens: Token[], index: number): string | undefined {
  const token = tokens[index]!;
  const next = tokens[index + 1];
  if (token.kind === 'name') return nameOffence(tokens, index);
  if (token.text === '#' && touches(token, next) && HASH_COMMAND.test(next!.text)) return `\`#${next!.text}\` is a command`;
  if (token.text === '@[' || token.kind === 'doc') return 'an attribute or a docstring starts a command';
  // Whether a string is interpolated depends on what stands before it, so none may hold braces.
  if (token.kind !== 'string') return undefined;
  const holdsBraces = /^r?#*".*\{/s.test(token.text) && /\{[^]*[a-z][^]*\}|\{[^}]*$/.test(token.text);
  return holdsBraces || (next?.text === '{' && touches(token, next)) ? 'an interpolated string may hide code' : undefined;
}

/** Words that must not reach Lean even where our reading of quotes and comments differs from its own. */
const NEVER =
  /#eval|#exit|#guard|run_tac|run_cmd|run_elab|run_meta|run_conv|by_elab|include_str|eval%|\b(elab|macro|d?simproc)(_rules|_decl)?\b(?!\.)/;

/** Everything in the text that may not be in a proof. */
export function offences(script: string): string[] {
  const all = scan(script);
  const tokens = all.filter(({ kind }) => kind !== 'comment');
  const found = tokens.flatMap((_, index) => offenceAt(tokens, index) ?? []);
  // In `</-` or `+--`, an operator of the project's may take the comment's first character.
  const isDoubtful = (token: Token, index: number): boolean =>
    token.kind === 'comment' &&
    touches(all[index - 1], token) &&
    /[-+*/<>=|&^~!\\]$/.test(all[index - 1]!.text) &&
    all[index - 1]!.kind === 'symbol';
  if (all.some(isDoubtful)) found.push('a comment touches an operator');
  const hidden = NEVER.exec(script)?.[0];
  return hidden && !found.some((offence) => offence.includes(hidden)) ? [...found, `\`${hidden}\` runs code`] : found;
}

/** A script that is not closed off could swallow, or break out into, the text around it. */
function isSelfContained(script: string): boolean {
  const tokens = scan(`${script}\n.`);
  let depth = 0;
  return tokens.at(-1)?.text === '.' && tokens.every((token) => (depth += nesting(token)) >= 0) && depth === 0;
}

/** Why a script is refused, if it is. */
export function screen(script: string, { allowSorry = false }: { allowSorry?: boolean } = {}): string | undefined {
  if (script.length > MAX_SCRIPT_LENGTH) return `it is over the limit of ${MAX_SCRIPT_LENGTH} characters`;
  if (script.includes('\0') || !script.isWellFormed()) return 'it is not text';
  const offence = offences(script).find((each) => !(allowSorry && /^`(sorry|admit)`/.test(each)));
  return offence ?? (isSelfContained(script) ? undefined : 'a bracket, string or comment is not closed');
}

const SEARCH_TACTIC =
  /^(exact|apply|rw|rws|simp|simp_all|simpa|dsimp|grind|try|aesop|finish|by|have|observe|congr|gcongr|linarith|ring|ext|rintro)(\?|!\?|\?!)$|^(hint|show_term|library_search)$/;

/** Whether the script asks Lean for a suggestion. Such a step is run to be replaced, and is never written. */
export const asksForSuggestion = (script: string): boolean =>
  scan(script).some(
    (token, index) =>
      token.kind === 'name' && SEARCH_TACTIC.test(token.text) && (token.text !== 'hint' || index === 0 || token.margin >= 0),
  );

export const holdsSorry = (script: string): boolean =>
  scan(script).some(({ kind, text }) => kind === 'name' && (text === 'sorry' || text === 'admit'));
