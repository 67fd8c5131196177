// Makes a found proof fit to keep: search tactics give way to what they found, and unused lemmas and steps go.
import { isTimeout, withTimeLimit } from '../../clock';
import type { Checker } from '../../lean/types';
import { lex, namesIn, nesting, type Token } from '../../syntax/lexer';
import { outline } from '../../syntax/outline';
import { buildsTerm, callsIn, itemTexts, REWRITERS, withItems, type RewriterCall } from '../../syntax/phrases';
import { parseScript, tacticsIn } from '../../syntax/script';
import { allBlocks, type Block, type Step } from '../../syntax/steps';
import { applyEdits, columnAt, hang, indent, slice, unhang, type Edit, type Span } from '../../text/text';
import type { Task } from '../task';
import { expand } from './expand';

const TIDY_LIMIT_MS = 4000;
/** A long list is slow to check, and the least fit to keep. */
const LONG_LIST_LIMIT_MS = 15_000;
const MOST_CANDIDATES = 48;

const cut = ({ start, end }: Span): Edit => ({ start, end, text: '' });
const blocksOf = (script: string): Block[] => allBlocks([parseScript(script)]).filter(({ kind }) => kind !== 'conv');

const lemmaLists = (tokens: Token[]): RewriterCall[] => callsIn(tokens).filter(({ items }) => items.length > 0);

/** Asks each `simp` or `grind` with a long list which lemmas it used, which is far quicker than dropping them by turns. */
async function unusedLemmas(checker: Checker, script: string, signal: AbortSignal): Promise<Edit[]> {
  const long = lemmaLists(lex(script)).filter(({ head, items }) => items.length > 3 && /^(simp|simp_all|grind)$/.test(head.text));
  if (long.length === 0) return [];
  const asking = applyEdits(
    script,
    long.map(({ head }) => ({ start: head.end, end: head.end, text: '?' })),
  );
  const [check] = await checker.check([asking], { signal });
  const parts = (text: string): string[] => namesIn(text).map((name) => name.split('.').at(-1)!);
  const used = new Set(check!.suggestions.flatMap(parts));
  const isUsed = (item: string): boolean => item === '*' || parts(item).some((part) => used.has(part));
  return long.map((call) => withItems(script, call, itemTexts(script, call.items).filter(isUsed)));
}

function fewerLemmas(script: string, call: RewriterCall): Edit[] {
  const items = itemTexts(script, call.items);
  const keep = (test: (index: number) => boolean): string[] => items.filter((_, index) => test(index));
  // A long list is cut by parts first, since most of it is unused.
  const parts = Math.min(items.length, 8);
  const part = (index: number): number => Math.floor((index * parts) / items.length);
  const halves = items.length > 3 ? [keep((index) => index < items.length / 2), keep((index) => index >= items.length / 2)] : [];
  const others = Array.from({ length: parts }, (_, dropped) => keep((index) => part(index) !== dropped));
  return [[], ...halves, ...others].flatMap((kept) => (kept.length || !REWRITERS.has(call.head.text) ? withItems(script, call, kept) : []));
}

/** `simp [a]` and then `simp [b]` often do as `simp [a, b]`, and so do `rw` and `unfold` before them. */
function merged(script: string, first: Step, second: Step): Edit[] {
  const isPlain = ({ tokens }: Step): boolean => !tokens.some(({ text }) => /^(at|<;>|only|using)$/.test(text));
  const itemsOf = (step: Step): string[] =>
    step.tokens[0]!.text === 'unfold'
      ? step.tokens.slice(1).map(({ text }) => text)
      : itemTexts(script, lemmaLists(step.tokens)[0]?.items ?? []);
  const [one, two] = [first.tokens[0]!.text, second.tokens[0]!.text];
  if (
    !isPlain(first) ||
    !isPlain(second) ||
    !/^(simp|simp_all|rw|unfold)$/.test(one) ||
    !(/^(simp|simp_all|grind)$/.test(two) || (one === 'rw' && two === 'rw'))
  )
    return [];
  const all = [...itemsOf(first), ...itemsOf(second)];
  const items = two === 'rw' ? all : [...new Set(all)].filter((item) => item !== '*' || two === 'simp');
  return [
    {
      start: first.start,
      end: second.end,
      text: `${one === 'simp_all' && two === 'simp' ? one : two}${items.length ? ` [${items.join(', ')}]` : ''}`,
    },
  ];
}

/** Bullets that are each one step can often all be the longest of them, after `<;>`. */
function collapsed(script: string, steps: Step[]): Edit[] {
  const first = steps.findLastIndex(({ tokens }) => tokens[0]!.text !== '·') + 1;
  const bodies = steps.slice(first).map(({ blocks }) => blocks[0]);
  if (first === 0 || bodies.length < 2 || bodies.some((body) => body?.steps.length !== 1 || slice(script, body).includes('\n'))) return [];
  const longest = bodies.map((body) => slice(script, body!)).reduce((a, b) => (b.length > a.length ? b : a));
  return [{ start: steps[first - 1]!.end, end: steps.at(-1)!.end, text: ` <;> ${longest}` }];
}

/** `intro h` and then `obtain p := h` is `rintro p`. */
function destructured(script: string, first: Step, second: Step): Edit[] {
  const [, pattern, name] = /^obtain (⟨.*⟩) := (\S+)$/.exec(slice(script, second)) ?? [];
  const [tactic, ...names] = slice(script, first).split(' ');
  if (!pattern || !/^r?intro$/.test(tactic!) || !names.includes(name!)) return [];
  return [{ start: first.start, end: second.end, text: `rintro ${names.map((each) => (each === name ? pattern : each)).join(' ')}` }];
}

/** A carried-over term keeps its lines where its blocks may need them, which is often too low or too far right. */
function outdented(script: string, step: Step): Edit[] {
  const [exact, first] = step.tokens;
  const written = slice(script, step);
  const margins = [...written.matchAll(/\n( *)/g)].map((match) => match[1]!.length);
  if (exact!.text !== 'exact' || !first || margins.length === 0) return [];
  if (first.margin >= 0) return [{ start: exact!.end, end: first.start, text: ' ' }];
  const spare = Math.max(0, Math.min(...margins) - columnAt(script, step.start) - 2);
  return [{ ...step, text: written.replaceAll(`\n${' '.repeat(spare)}`, '\n').replace(/^exact calc\b/, 'calc') }];
}

/** An arm that has come down to one line goes beside its arrow. */
function inlined(script: string, step: Step): Edit[] {
  return step.blocks.flatMap((block) => {
    const gap = /=>(\n *)$/.exec(script.slice(step.start, block.start))?.[1];
    return gap && !slice(script, block).includes('\n') ? [{ start: block.start - gap.length, end: block.start, text: ' ' }] : [];
  });
}

function simpler(script: string, step: Step): Edit[] {
  const { tokens } = step;
  let depth = 0;
  return tokens.flatMap((token, index): Edit[] => {
    if (
      (depth += nesting(token)) > 0 ||
      step.blocks.some(({ kind, start, end }) => kind === 'proof' && start <= token.start && token.start < end)
    )
      return [];
    const rest = { start: tokens[index - 1]?.end ?? 0, end: step.end };
    if (token.text === '<;>')
      return [
        cut(rest),
        cut({ start: step.start, end: tokens[index + 1]?.start ?? step.end }),
        { start: rest.start, end: tokens[index + 1]?.start ?? step.end, text: hang('\n.', columnAt(script, step.start)).slice(0, -1) },
      ];
    if (token.text === 'try' && tokens[index + 1]) return [cut({ start: token.start, end: tokens[index + 1]!.start })];
    if (token.text === 'obtain' && index === 0 && tokens.at(-2)?.text === ':=') return [{ ...step, text: `cases ${tokens.at(-1)!.text}` }];
    if (token.text === '@' && index === 1 && tokens[0]!.text === 'exact') return [{ ...step, text: `exact ${tokens[2]?.text}` }];
    if (token.text === 'omega' && tokens.length === 1) return [{ ...token, text: 'assumption' }];
    if (token.text === 'simp_all') return [{ ...token, text: 'simp' }];
    if (token.text === 'using' && tokens[0]!.text === 'simpa')
      return [
        { ...step, text: `simp${script.slice(tokens[0]!.end, rest.start)}` },
        { start: step.start, end: token.end, text: 'exact' },
      ];
    if (token.text === 'generalizing' && step.blocks.length === 0)
      return [cut({ start: rest.start, end: tokens.find((_, at) => at > index && tokens[at + 1]?.text === '<;>')?.end ?? step.end })];
    return [];
  });
}

/** Every way to make the script a little simpler. */
function simplifications(script: string): Edit[] {
  const blocks = blocksOf(script);
  const dropped = blocks.flatMap(({ steps }) =>
    steps
      .slice(0, -1)
      .flatMap((step, index) => (step.tokens[0]!.text === '·' ? [] : [cut({ start: step.start, end: steps[index + 1]!.start })])),
  );
  const joined = blocks.flatMap(({ steps }) => [
    ...steps.slice(1).flatMap((step, index) => [merged, destructured].flatMap((join) => join(script, steps[index]!, step))),
    ...collapsed(script, steps),
  ]);
  return [
    ...dropped,
    ...joined,
    ...lemmaLists(lex(script)).flatMap((list) => fewerLemmas(script, list)),
    ...blocks.flatMap(({ steps }) =>
      steps.flatMap((step) => [...simpler(script, step), ...outdented(script, step), ...inlined(script, step)]),
    ),
  ];
}

/** Mathlib's linter objects to a bare `simp` that later steps depend on; `simp?` names the lemmas that it used. */
function squeezable(script: string): Edit[] {
  const isFlexible = ({ tokens }: Step): boolean =>
    /^(simp|simp_all)$/.test(tokens[0]!.text) && tokens[1]?.text !== 'only' && !tokens.some(({ text }) => text === '<;>');
  const isRigid = (step: Step): boolean =>
    !/^(simp|simp_all|simpa|grind|omega|rfl|aesop|norm_num|ring|linarith|tauto)\b/.test(unhang(script, step));
  const steps = blocksOf(script).flatMap(({ steps: all }) =>
    all.filter((step, index) => isFlexible(step) && all.slice(index + 1).some(isRigid)),
  );
  return steps.map(({ tokens }) => ({ start: tokens[0]!.end, end: tokens[0]!.end, text: '?' }));
}

/** A proof with no branches that only applies lemmas to hypotheses reads better as the term that it builds, if that is about as short. */
async function asTerm(checker: Checker, script: string, signal: AbortSignal): Promise<string | undefined> {
  const tactics = tacticsIn(script).flatMap(({ text }) => (text === 'try' ? [] : text));
  const onlyApplies = tactics.every((name) =>
    /^(apply|exact|refine|intro|assumption|constructor|left|right|rfl|solve_by_elim)$/.test(name),
  );
  if (!onlyApplies || (tactics.length === 1 && !/^(apply|solve_by_elim)$/.test(tactics[0]!))) return undefined;
  const [shown] = await checker.check([`show_term\n${indent(script, 2)}`], { signal });
  const term = shown!.suggestions[0]?.replace(/\s+/g, ' ');
  if (!term?.startsWith('exact ') || term.length > Math.min(script.length + 20, 80) || /[✝⋯⦃{]|\b_?proof_/.test(term)) return undefined;
  const [check] = await checker.check([term], { signal });
  return check!.status === 'closed' ? term : undefined;
}

/** The simplest script found that still closes the goal. */
export async function tidy(task: Task, found: string, outer: AbortSignal): Promise<string> {
  const limitMs = lemmaLists(lex(found)).some(({ items }) => items.length > 6) ? LONG_LIST_LIMIT_MS : TIDY_LIMIT_MS;
  const signal = withTimeLimit(outer, limitMs);
  const tried = new Set([found]);
  let script = found;
  const working = async (candidates: Edit[][]): Promise<Edit[][]> => {
    const fresh = candidates
      .map((edits) => ({ edits, text: applyEdits(script, edits) }))
      .filter(({ text }) => !tried.has(text) && tried.add(text))
      .slice(0, MOST_CANDIDATES);
    const checks = await task.checker.check(
      fresh.map(({ text }) => text),
      { signal, quiet: !buildsTerm(script), limitMs: limitMs / 3 },
    );
    return fresh.filter((_, index) => checks[index]!.status === 'closed').map(({ edits }) => edits);
  };
  try {
    script = applyEdits(script, (await working([await unusedLemmas(task.checker, script, signal)]))[0] ?? []);
    for (;;) {
      const saving = ({ start, end, text }: Edit): number => end - start - text.length;
      const good = (await working(simplifications(script).map((edit) => [edit]))).flat().sort((a, b) => saving(b) - saving(a));
      if (good.length === 0) break;
      const apart = good.reduce<Edit[]>(
        (kept, edit) => (kept.every(({ start, end }) => end <= edit.start || edit.end <= start) ? [...kept, edit] : kept),
        [],
      );
      script = applyEdits(script, (apart.length > 1 && (await working([apart]))[0]) || [good[0]!]);
    }
    script = (await asTerm(task.checker, script, signal)) ?? script;
    const usesMathlib = outline(task.text).imports.some(({ module }) => !/^(Init|Std|Lean|Batteries)\b/.test(module));
    if (usesMathlib) script = (await expand(task.checker, applyEdits(script, squeezable(script)), signal)) ?? script;
  } catch (error) {
    if (outer.aborted || !isTimeout(error)) throw error;
  }
  return script;
}
