// Fewer and plainer steps: those that do nothing go, and neighbours become one.
import { nesting } from '../../../syntax/lexer';
import { callsIn, itemTexts } from '../../../syntax/phrases';
import type { Step } from '../../../syntax/steps';
import { columnAt, hang, slice, startsIn, unhang, type Edit } from '../../../text/text';
import { change, cut, list, removal, replace, type Change, type Rule } from '../change';
import { headOf, readClaim, tokensFrom, usesOf } from '../places';

/** These change how the goal looks and seldom what the next step can do. */
const COSMETIC = /^(clear|show|change|unfold|dsimp|exfalso|skip|done|subst|generalize|try)$/;

export const deadStep: Rule = (place, { script, vocabulary }) => {
  const { step, block, index } = place;
  const isLast = index === block.steps.length - 1;
  if (headOf(step) === '·' || block.steps.length === 1 || (isLast && !/^(done|skip|try|all_goals|any_goals)$/.test(headOf(step))))
    return [];
  // Without it, `omega` argues by contradiction.
  if (headOf(step) === 'exfalso' && !vocabulary.isClassical) return [];
  const name = readClaim(step)?.name;
  if (name && usesOf(place, name).length > 0) return [];
  const feedsAutomation = tokensFrom(place, 1).some(({ text }) => /^(grind|simp_all)$/.test(text));
  const chance = name ? 0.35 : COSMETIC.test(headOf(step)) || isLast ? 0.5 : feedsAutomation ? 0.25 : 0.05;
  return [{ ...change(chance, removal(script, place)), removes: readClaim(step) }];
};

/** `simp [a]` and then `simp [b]` often do as `simp [a, b]`, and so do `rw` and `unfold` before them. */
function merged(script: string, first: Step, second: Step): Edit[] {
  const isPlain = ({ tokens }: Step): boolean => !tokens.some(({ text }) => /^(at|<;>|only|using)$/.test(text));
  const itemsOf = (step: Step): string[] =>
    headOf(step) === 'unfold' ? step.tokens.slice(1).map(({ text }) => text) : itemTexts(script, callsIn(step.tokens)[0]?.items ?? []);
  const [one, two] = [headOf(first), headOf(second)];
  const joins = /^(simp|simp_all|rw|unfold)$/.test(one) && (/^(simp|simp_all|grind)$/.test(two) || (one === 'rw' && two === 'rw'));
  if (!joins || !isPlain(first) || !isPlain(second)) return [];
  const all = [...itemsOf(first), ...itemsOf(second)];
  const items = two === 'rw' ? all : [...new Set(all)].filter((item) => item !== '*' || two === 'simp');
  return [{ start: first.start, end: second.end, text: `${one === 'simp_all' && two === 'simp' ? one : two}${list(items)}` }];
}

/** `intro h` and then `obtain p := h` is `rintro p`. */
function destructured(script: string, first: Step, second: Step): Edit[] {
  const [, pattern, name] = /^obtain (⟨.*⟩) := (\S+)$/.exec(slice(script, second)) ?? [];
  const [tactic, ...names] = slice(script, first).split(' ');
  if (!pattern || !/^r?intro$/.test(tactic!) || !names.includes(name!)) return [];
  return [{ start: first.start, end: second.end, text: `rintro ${names.map((each) => (each === name ? pattern : each)).join(' ')}` }];
}

export const joinedSteps: Rule = ({ step, block, index }, { script }) => {
  const next = block.steps[index + 1];
  return next ? [merged, destructured].flatMap((join) => join(script, step, next).map((edit) => change(0.4, edit))) : [];
};

/** Pairs of steps for which Lean has one. */
const IDIOMS: [first: RegExp, second: RegExp, both: (first: string[], second: string[]) => string | false][] = [
  [/^intro (.+)$/, /^intro (.+)$/, ([, these], [, those]) => `intro ${these} ${those}`],
  [
    /^r?intro((?: \S+)*) (\S+)$/,
    /^rcases (\S+) with (.+)$/,
    ([, others, last], [, name, cases]) => last === name && `rintro${others} (${cases})`,
  ],
  [/^rw (\[[^]*\](?: at \S+)?)$/, /^(exact \S+|assumption)$/, ([, rules]) => `rwa ${rules}`],
  [
    /^simp( only)?( \[[^]*\])?(?: at \S+)?$/,
    /^exact (\S+)$/,
    ([, only = '', lemmas = ''], [, fact]) => `simpa${only}${lemmas} using ${fact}`,
  ],
  [/^rw \[(?:← )?([^\s,]+)\]$/, /^exact (.+)$/, ([, equation], [, fact]) => `exact ${equation} ▸ ${fact}`],
];

export const idioms: Rule = ({ step, block, index }, { script }) => {
  const next = block.steps[index + 1];
  return IDIOMS.flatMap(([first, second, both]) => {
    const [one, two] = [first.exec(slice(script, step)), next && second.exec(slice(script, next))];
    const text = one && two && both(one, two);
    return text ? [change(0.6, { start: step.start, end: next!.end, text })] : [];
  });
};

/** One branch of a `first` does the work, and a group in brackets can stand as steps of the block. */
export const liveBranch: Rule = ({ step, parent, block }, { script }) => {
  const groups = step.blocks.filter(({ kind, steps }) => kind === 'group' && steps.length > 0);
  const isWhole = /^(first|solve)$/.test(headOf(step)) || (headOf(step) === '(' && groups[0]?.end === step.tokens.at(-2)?.end);
  const isOperand = parent && block.kind === 'group' && block.steps.length === 1 && headOf(step) === '(';
  if (!isWhole || (isOperand && headOf(parent.step) === 'first')) return [];
  const bars = step.tokens.filter((token) => token.text === '|' && !groups.some((group) => startsIn(group, token)));
  return groups.flatMap((group, index): Change[] => {
    const alone = change(0.7, replace(step, hang(unhang(script, group), columnAt(script, step.start))));
    // Under `<;>` or `all_goals`, several branches may be live.
    const without = cut({ start: bars[index]?.start ?? 0, end: bars[index + 1]?.start ?? 0 });
    const last = cut({ start: groups[index - 1]?.end ?? 0, end: step.end });
    return groups.length > 2 ? [alone, change(0.4, bars[index + 1] ? without : last)] : [alone];
  });
};

export const plainerStep: Rule = ({ step, block: { steps }, index: at }, { script }) => {
  const { tokens } = step;
  const hasCases = steps[at + 1]?.tokens[0]!.text === '·';
  let depth = 0;
  return tokens.flatMap((token, index): Change[] => {
    if ((depth += nesting(token)) > 0 || step.blocks.some((block) => block.kind === 'proof' && startsIn(block, token))) return [];
    const rest = { start: tokens[index - 1]?.end ?? 0, end: step.end };
    const next = tokens[index + 1]?.start ?? step.end;
    if (token.text === '<;>')
      return [
        change(0.3, cut(rest)),
        change(0.1, cut({ start: step.start, end: next })),
        ...(hasCases ? [] : [change(0.1, { start: rest.start, end: next, text: `\n${' '.repeat(columnAt(script, step.start))}` })]),
      ];
    if (token.text === 'try' && tokens[index + 1]) return [change(0.5, cut({ start: token.start, end: next }))];
    if (token.text === 'using' && headOf(step) === 'simpa')
      return [
        change(0.15, replace(step, `simp${script.slice(tokens[0]!.end, rest.start)}`)),
        change(0.3, { start: step.start, end: token.end, text: 'exact' }),
      ];
    if (token.text === 'generalizing' && step.blocks.length === 0) {
      const end = tokens.find((_, later) => later > index && tokens[later + 1]?.text === '<;>')?.end ?? step.end;
      return [change(0.3, cut({ start: rest.start, end }))];
    }
    return [];
  });
};

/** Automation writes the tactic that is likeliest to work, where a person would write the weakest that does. */
export const weakerTactic: Rule = ({ step }, { isTouched }) => {
  const { tokens } = step;
  let depth = 0;
  const edits = tokens.flatMap((token, index): Edit[] => {
    if ((depth += nesting(token)) > 0 || step.blocks.some((block) => block.kind === 'proof' && startsIn(block, token))) return [];
    if (token.text === 'obtain' && index === 0 && tokens.at(-2)?.text === ':=') return [replace(step, `cases ${tokens.at(-1)!.text}`)];
    if (token.text === '@' && index === 1 && headOf(step) === 'exact') return [replace(step, `exact ${tokens[2]?.text}`)];
    if (token.text === 'omega' && tokens.length === 1) return [replace(token, 'assumption')];
    return token.text === 'simp_all' ? [replace(token, 'simp')] : [];
  });
  return edits.filter(isTouched).map((edit) => change(0.2, edit));
};

/** Steps for which Lean has a shorter word. */
const SHORTHANDS: [step: RegExp, shorter: string][] = [
  [/^refine (⟨\?_, \?_⟩|(And|Iff)\.intro \?_ \?_)$/, 'constructor'],
  [/^refine Or\.inl \?_$/, 'left'],
  [/^refine Or\.inr \?_$/, 'right'],
  [/^refine ([^?]+?)( _)*( \?_)+$/, 'apply $1'],
  [/^exact (Iff\.rfl|[\w.]+[._]refl _)$/, 'rfl'],
  [/^exact (by )(.*)$/, '$2'],
];

export const shorthand: Rule = ({ step }, { script }) =>
  SHORTHANDS.flatMap(([pattern, shorter]) =>
    pattern.test(slice(script, step)) ? [change(0.7, replace(step, slice(script, step).replace(pattern, shorter)))] : [],
  );
