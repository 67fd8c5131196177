// Lean runs whatever it is given, so a script that we did not write is read here first.
import { nesting, scan, type Token } from './lexer';
import { DECLARATIONS, OTHER_COMMANDS } from './outline';

const RUNS_CODE = /^(run_tac|run_cmd|run_elab|run_meta|run_conv|by_elab|by_elabq|run_tacq|eval_expr|eval|include_str|include_bytes|unsafe|unsafeIO|unsafeBaseIO|unsafeEIO|unsafeCast|implemented_by|extern|polyrith|plausible|slim_check|sleep|sleep_heartbeats|dbg_trace|dbgTrace|dbgSleep)$/;
const TRUSTS_COMPILER = /^(native_decide|native|bv_decide\??|bv_check|ofReduceBool|ofReduceNat|reduceBool|reduceNat|trustCompiler|lcProof)$/;
const LEAVES_SORRY = /^(sorry|sorryAx|admit|stop)$/;
const HARMLESS_OPTION = /^(maxRecDepth|maxHeartbeats|synthInstance\.max\w+|exponentiation\.threshold|(pp|linter|backward|tactic|simprocs|smartUnfolding|grind)\b.*)$/;
/** These are commands too, but inside a proof they are tactics, or ordinary names without Mathlib. */
const ALSO_IN_PROOFS = new Set(['open', 'set_option', 'prefix', 'infix', 'postfix', 'seal', 'unseal']);
const COMMAND_STARTS = /^(mutual|deriving|noncomputable|private|protected|partial|nonrec|simproc_decl|builtin_\w+|register_\w+|declare_\w+|binder_predicate|notation3)$/;
const MAX_SCRIPT_LENGTH = 200_000;

const touches = (left: Token | undefined, right: Token | undefined): boolean => left !== undefined && left.end === right?.start;

function nameOffence(tokens: Token[], index: number): string | undefined {
  const [previous, token, next] = [tokens[index - 1], tokens[index]!, tokens[index + 1]];
  const { text } = token;
  const last = text.replace(/[«»]/g, '').split('.').at(-1)!;
  const isField = touches(previous, token) && /^(\.|\|>\.)$/.test(previous!.text);
  if (/^(sorryAx|ofReduce\w+|trustCompiler|lcProof)$/.test(last) || (!isField && (LEAVES_SORRY.test(text) || TRUSTS_COMPILER.test(text)))) {
    // `stop` is also the usual name for the end of a range; only at the head of a step is it the tactic.
    const headsStep = !previous || token.margin >= 0 || /^(by|;|·|=>|<;>|try|all_goals|any_goals|focus|repeat)$/.test(previous.text);
    if (text === 'stop' && !(headsStep && next?.kind !== 'symbol')) return undefined;
    return LEAVES_SORRY.test(last) ? `\`${text}\` leaves the goal unproved` : `\`${text}\` trusts the compiler instead of the kernel`;
  }
  const isEscape = text === 'eval' ? next?.text === '%' && touches(token, next) : RUNS_CODE.test(text) || /^(unsafe[A-Z]\w*|dbg[A-Z]\w*)$/.test(last);
  if (isEscape && !(isField && text === last && !/^(unsafe|dbg)[A-Z]/.test(text))) return `\`${text}\` runs code`;
  if (/(^|\.)(IO|BaseIO|EIO)\.(FS|Process)\b/.test(text)) return `\`${text}\` runs code`;
  if (text === 'set_option' && !HARMLESS_OPTION.test(next?.text ?? '')) return `the option \`${next?.text ?? ''}\` is not allowed`;
  const isCommand = DECLARATIONS.has(text) || OTHER_COMMANDS.has(text) || COMMAND_STARTS.test(text);
  return isCommand && !isField && !ALSO_IN_PROOFS.has(text) ? `\`${text}\` starts a command` : undefined;
}

/** Mathlib writes `#s` for a set's size and core Lean `#v[…]` for a vector, so a command is told by its name. */
const HASH_COMMAND = /^(eval|exit|guard|print|check|reduce|synth|check|count|find|help|lint|time|where|version|import|min_|norm_|simp|conv|whnf|sample|test|html|widget|loogle|leansearch|moogle|search|statesearch|discr|dump|info|with_|long|explode|unfold|trans|instances|list_|redundant|defeq|adaptation|grind|push|pull|kerodon|stacks|leansearch)/;

function offenceAt(tokens: Token[], index: number): string | undefined {
  const token = tokens[index]!;
  const next = tokens[index + 1];
  if (token.kind === 'name') return nameOffence(tokens, index);
  if (token.text === '#' && touches(token, next) && HASH_COMMAND.test(next!.text)) return `\`#${next!.text}\` is a command`;
  if (token.text === '@[' || token.kind === 'doc') return 'an attribute or a docstring starts a command';
  // Whether a string is interpolated depends on what stands before it, so none may hold braces.
  if (token.kind === 'string' && /^r?#*".*\{/s.test(token.text) && /\{[^]*[a-z][^]*\}|\{[^}]*$/.test(token.text)) return 'an interpolated string may hide code';
  return undefined;
}

/** Words that must not reach Lean even where our reading of quotes and comments differs from its own. */
const NEVER = /#eval|#exit|#guard|run_tac|run_cmd|run_elab|run_meta|run_conv|by_elab|include_str|eval%/;

/** Everything in the text that may not be in a proof. */
export function offences(script: string): string[] {
  const tokens = scan(script).filter(({ kind }) => kind !== 'comment');
  const found = tokens.flatMap((_, index) => offenceAt(tokens, index) ?? []);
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

const SEARCH_TACTIC = /^(exact|apply|rw|rws|simp|simp_all|simpa|dsimp|grind|try|aesop|says|finish|by|have|observe|congr|gcongr|linarith|ring|ext|rintro)(\?|!\?|\?!)$|^(hint|show_term|library_search|says)$/;

/** Whether the script asks Lean for a suggestion. Such a step is run to be replaced, and is never written. */
export const asksForSuggestion = (script: string): boolean =>
  scan(script).some((token, index, tokens) => token.kind === 'name' && SEARCH_TACTIC.test(token.text) && (token.text !== 'hint' || index === 0 || token.margin >= 0));

export const holdsSorry = (script: string): boolean => scan(script).some(({ kind, text }) => kind === 'name' && (text === 'sorry' || text === 'admit'));
