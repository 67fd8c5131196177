// Makes a carried-over script less particular about its goal.
import { topLevel } from '../syntax/binders';
import { lex, type Token } from '../syntax/lexer';
import { callsIn, itemTexts, withItems, type RewriterCall } from '../syntax/phrases';
import { applyEdits, type Edit } from '../text/text';

const SIMPLIFIER = /^(simp|simp_all|simpa)!?$/;
const EMPTY_REWRITE = /^rw \[\]( at .*)?$/;
/** A whole step, with no arms to follow. */
const ON_ONE_NAME = /^(subst|cases|rcases|unfold) [^;|]*(?<! with)$/;
/** After these, a placeholder will not do. */
const NEEDS_NAME = /^(at|exact|apply|using|induction|cases|rcases|generalizing|unfold|subst|\[)$/;

/** A call inside another's list goes with that list. */
const outermost = (calls: RewriterCall[]): RewriterCall[] =>
  calls.filter(({ head: tactic }) => !calls.some(({ list }) => list.start < tactic.start && tactic.start < list.end));

/** The script with no use of the names: list items that hold one go, and elsewhere a plain one is left to Lean to find. Empty if that cannot be done. */
export function without(script: string, names: string[], assumptions: string[] = []): string {
  if (!names.length) return script;
  const isUse = ({ kind, text }: Token): boolean => kind === 'name' && names.some((name) => text === name || text.startsWith(`${name}.`));
  const lists = outermost(callsIn(lex(script))).flatMap((call): Edit[] => {
    const { items } = call;
    const kept = items.filter((item) => !item.slice(0, item[0]!.kind === 'name' ? 1 : 2).some(isUse));
    return kept.length === items.length ? [] : [withItems(script, call, itemTexts(script, kept))];
  });
  const isIdle = (line: string): boolean => EMPTY_REWRITE.test(line) || (ON_ONE_NAME.test(line) && lex(line).slice(1, 2).some(isUse));
  const pruned = applyEdits(script, lists)
    .split('\n')
    .filter((line) => !isIdle(line))
    .join('\n');
  const tokens = lex(pruned);
  const uses = tokens.filter(isUse);
  const isArgument = (use: Token): boolean => !use.text.includes('.') && !NEEDS_NAME.test(tokens[tokens.indexOf(use) - 1]?.text ?? '');
  return uses.every(isArgument)
    ? applyEdits(
        pruned,
        uses.map(({ start, end, text }) => ({ start, end, text: assumptions.includes(text) ? '‹_›' : '_' })),
      )
    : '';
}

/** Where the script ends in `exact f a b`, the same with the arguments left to unification and the hypotheses. Else empty. */
export function applied(script: string): string {
  const start = script.lastIndexOf('\n') + 1;
  const [exact, head, ...rest] = lex(script, { start, end: script.length });
  if (
    exact?.text !== 'exact' ||
    exact.margin !== 0 ||
    head?.kind !== 'name' ||
    head.text === 'rfl' ||
    rest[0]?.start === head.end ||
    topLevel([head, ...rest], 'fun', 'by', 'match', '▸') >= 0
  )
    return '';
  return `${script.slice(0, start)}apply ${head.text} <;> assumption`;
}

/** The script with more lemmas for each call of `simp` on the goal. If its last tactic is `simp only` or `rw`, that becomes a full `simp`. */
export function widened(script: string, extra: string[]): string {
  const tokens = lex(script);
  const edits = outermost(callsIn(tokens)).flatMap((call): Edit[] => {
    const { head: tactic, only, list, items } = call;
    const next = tokens.find(({ start }) => start >= list.end);
    const [isLast, isRewrite] = [!next || next.text === 'using', tactic.text === 'rw'];
    if (next?.text === 'at' || !(SIMPLIFIER.test(tactic.text) || (isRewrite && !next))) return [];
    const added = extra.filter((item) => item !== '*' || tactic.text === 'simp' || isRewrite);
    const known = itemTexts(script, items);
    const all = [...new Set([...known, ...added.filter((item) => !known.some((other) => other.replace(/^[←-] */, '') === item))])];
    const head = isRewrite
      ? [{ start: tactic.start, end: tactic.end, text: 'simp' }]
      : only && isLast
        ? [{ start: only.start - 1, end: only.end, text: '' }]
        : [];
    return [...head, withItems(script, call, all)];
  });
  return applyEdits(script, edits);
}
