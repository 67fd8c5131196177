// Makes a carried-over script less particular about its goal.
import { closing, lex, type Token } from '../lean/lexer';
import { applyEdits, slice, type Edit, type Span } from '../lean/text';
import { splitAtCommas, topLevel } from './statement';

/** A call of a tactic that takes lemmas in square brackets. With no list, `list` is the empty span where one would go. */
interface Call {
  tactic: Token;
  only?: Token;
  list: Span;
  items: Token[][];
}

const SIMPLIFIER = /^(simp|simp_all|simpa)!?$/;
const REWRITER = /^(rw|rwa|erw|simp_rw)$/;
const EMPTY_REWRITE = /^rw \[\]( at .*)?$/;
/** A whole step, with no arms to follow. */
const ON_ONE_NAME = /^(subst|cases|rcases|unfold) [^;|]*(?<! with)$/;
/** After these, a placeholder will not do. */
const NEEDS_NAME = /^(at|exact|apply|using|induction|cases|rcases|generalizing|unfold|subst|\[)$/;

function callsOf(tokens: Token[]): Call[] {
  return tokens.flatMap((tactic, index): Call[] => {
    if (![SIMPLIFIER, REWRITER, /^(dsimp|grind|norm_num)$/].some((pattern) => pattern.test(tactic.text))) return [];
    let at = index + 1;
    // Past options such as `+arith` and `(config := …)`.
    while (tokens[at]?.margin === -1 && /^[-+(]$/.test(tokens[at]!.text)) at = Math.min(tokens[at]!.text === '(' ? closing(tokens, at) + 1 : at + 2, tokens.length);
    const only = tokens[at]?.text === 'only' ? tokens[at++] : undefined;
    const start = tokens[at - 1]!.end;
    if (tokens[at]?.text !== '[') return [{ tactic, only, list: { start, end: start }, items: [] }];
    const end = closing(tokens, at);
    return [{ tactic, only, list: { start, end: tokens[end]!.end }, items: splitAtCommas(tokens.slice(at + 1, end)).filter(({ length }) => length) }];
  });
}

/** A call inside another's list goes with that list. */
const outermost = (calls: Call[]): Call[] => calls.filter(({ tactic }) => !calls.some(({ list }) => list.start < tactic.start && tactic.start < list.end));

const textsOf = (script: string, items: Token[][]): string[] => items.map((item) => slice(script, { start: item[0]!.start, end: item.at(-1)!.end }));

const listed = (items: string[]): string => (items.length ? ` [${items.join(', ')}]` : '');

/** The script with no use of the names: list items that hold one go, and elsewhere a plain one becomes `_`. Empty if that cannot be done. */
export function without(script: string, names: string[]): string {
  if (!names.length) return script;
  const isUse = ({ kind, text }: Token): boolean => kind === 'name' && names.some((name) => text === name || text.startsWith(`${name}.`));
  const lists = outermost(callsOf(lex(script))).flatMap(({ tactic, list, items }): Edit[] => {
    const kept = items.filter((item) => !item.slice(0, item[0]!.kind === 'name' ? 1 : 2).some(isUse));
    if (kept.length === items.length) return [];
    // `rw []` parses, and `rw` alone does not.
    return [{ ...list, text: listed(textsOf(script, kept)) || (REWRITER.test(tactic.text) ? ' []' : '') }];
  });
  const isIdle = (line: string): boolean => EMPTY_REWRITE.test(line) || (ON_ONE_NAME.test(line) && lex(line).slice(1, 2).some(isUse));
  const pruned = applyEdits(script, lists).split('\n').filter((line) => !isIdle(line)).join('\n');
  const tokens = lex(pruned);
  const uses = tokens.filter(isUse);
  const isArgument = (use: Token): boolean => !use.text.includes('.') && !NEEDS_NAME.test(tokens[tokens.indexOf(use) - 1]?.text ?? '');
  return uses.every(isArgument) ? applyEdits(pruned, uses.map(({ start, end, text }) => ({ start, end, text: text.startsWith('h') ? '‹_›' : '_' }))) : '';
}

/** Where the script ends in `exact f a b`, the same with the arguments left to unification and the hypotheses. Else empty. */
export function applied(script: string): string {
  const start = script.lastIndexOf('\n') + 1;
  const [exact, head, ...rest] = lex(script, { start, end: script.length });
  if (exact?.text !== 'exact' || exact.margin !== 0 || head?.kind !== 'name' || head.text === 'rfl' || rest[0]?.start === head.end || topLevel([head, ...rest], 'fun', 'by', 'match', '▸') >= 0) return '';
  return `${script.slice(0, start)}apply ${head.text} <;> assumption`;
}

/** The script with more lemmas for each call of `simp` on the goal. If its last tactic is `simp only` or `rw`, that becomes a full `simp`. */
export function widened(script: string, extra: string[]): string {
  const tokens = lex(script);
  const edits = outermost(callsOf(tokens)).flatMap(({ tactic, only, list, items }): Edit[] => {
    const next = tokens.find(({ start }) => start >= list.end);
    const [isLast, isRewrite] = [!next || next.text === 'using', tactic.text === 'rw'];
    if (next?.text === 'at' || !(SIMPLIFIER.test(tactic.text) || (isRewrite && !next))) return [];
    const added = extra.filter((item) => item !== '*' || tactic.text === 'simp' || isRewrite);
    const known = textsOf(script, items);
    const all = [...new Set([...known, ...added.filter((item) => !known.some((other) => other.replace(/^[←-] */, '') === item))])];
    const head = isRewrite ? [{ start: tactic.start, end: tactic.end, text: 'simp' }] : only && isLast ? [{ start: only.start - 1, end: only.end, text: '' }] : [];
    return [...head, { ...list, text: listed(all) }];
  });
  return applyEdits(script, edits);
}
