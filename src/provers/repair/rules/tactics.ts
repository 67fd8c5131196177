// The wrong tactic of a family.
import { callsIn } from '../../../syntax/phrases';
import { slice } from '../../../text/text';
import { change, insert, quote, ranked, replace, replaceStep, together, type Fix } from '../fix';
import { byClass, type Diagnosis, type Rule } from '../rule';

/** Tactics that take the same arguments, the likeliest first. */
const FAMILIES: Record<string, string> = {
  exact: 'apply, refine, simpa using, exact_mod_cast',
  apply: 'exact, refine, simpa using',
  refine: "apply, exact, refine'",
  rw: 'simp only, rwa, simp, rewrite, erw, simpa',
  rwa: 'rw, simpa only, simpa, simp only',
  rewrite: 'rw, simp only',
  erw: 'rw, simp only',
  simp_rw: 'rw, simp only, simp',
  'simp only': 'rw, simp, simpa only, dsimp only, simp_all only, rwa, simp_all',
  simp: 'simpa, simp_all, simp only, rw, simp +arith, simp!, simp +contextual, simp +zetaDelta, norm_num, grind',
  'simpa only': 'simpa, simp only, rwa',
  simpa: 'simp, simp_all, simpa only, grind',
  'simp_all only': 'simp_all, simp only',
  simp_all: 'simp, simpa, simp_all only, simp_all +arith, grind',
  'dsimp only': 'simp only, dsimp, simp',
  dsimp: 'simp, dsimp only, simp only',
  simp_arith: 'simp +arith, simp +arith +decide',
  'simp_arith only': 'simp +arith only, simp +arith +decide only',
  'simp_arith!': 'simp! +arith, simp! +arith +decide',
  simp_all_arith: 'simp_all +arith, simp_all +arith +decide',
  'simp_all_arith!': 'simp_all! +arith, simp_all! +arith +decide',
  'grind only': 'grind',
  grind: 'simp_all, simp, grind (splits := 30), grind (ematch := 12) (gen := 12)',
  norm_num: 'simp, simp_all',
  linarith: 'nlinarith',
  intro: 'rintro, ext, funext',
  intros: 'intro',
  ext: 'funext, intro, ext1',
  funext: 'ext, intro',
  cases: 'induction, rcases, subst',
  induction: 'cases, fun_induction',
  rcases: 'cases',
  subst: 'cases',
  fun_cases: 'fun_induction',
  show: 'change',
  change: 'show',
  use: 'exists',
  unfold: 'delta',
  split: 'constructor, split_ifs',
  split_ifs: 'split',
  constructor: 'ext, split, left, right',
  congr: 'congr 1',
  ring_nf: 'ring',
  ring: 'ring_nf',
  all_goals: 'any_goals',
};

/** What cannot follow a tactic. A fix that does not parse spoils its batch. */
const CLASHES: [RegExp, RegExp][] = [
  [/^(e?rw|simp_rw|rewrite)/, /^(?!\[ [^\]])|[[,] [-*↓]/],
  [/^(simpa|simp_all|grind)/, /(^| )at /],
  [/^(simp_all|grind)/, /[[,] [-*↓]|^[-+(]/],
  [/^(?!simpa|exact|apply|refine|cases|induction)/, /(^| )using /],
  [/^(subst|rcases|fun_induction)/, /(^| )(with|generalizing) |:/],
  [/^cases/, /(^| )generalizing |with [^|]/],
  [/^(ext1|left|right|split_ifs|constructor|congr|ring$)/, /./],
];

/** A tactic starts a step, or follows a combinator. */
const AFTER = /(^|[;(|·>]|\b(try|all_goals|any_goals|repeat|by|first))\s*$/;

const family: Rule = {
  name: 'another tactic of the family',
  chance: byClass({ 'unknown-name': 0.02 }, 0.65, 0.7),
  propose: ({ text, suspect: { tokens, step, scope } }) =>
    tokens.flatMap((token, index) => {
      if (!(token.margin >= 0 || AFTER.test(text.slice(step.start, token.start))) || (scope.mode !== 'tactic' && index === 0)) return [];
      const span = { start: token.start, end: tokens[index + 1]?.text === 'only' ? tokens[index + 1]!.end : token.end };
      const others = Object.hasOwn(FAMILIES, slice(text, span)) ? FAMILIES[slice(text, span)]!.split(', ') : [];
      const rest = tokens
        .slice(index + 1)
        .filter(({ start }) => start >= span.end)
        .map((own) => own.text)
        .join(' ')
        .split('<;>')[0]!;
      const choices = rest.includes('? _') && others.includes('refine') ? ['refine'] : others;
      return ranked(
        choices
          .filter((other) => !CLASHES.some(([tactic, after]) => tactic.test(other) && after.test(rest)))
          .map((other) => replace(text, span, other)),
        1,
        0.9,
      );
    }),
};

/** Tactics that take the same lemma in another form. */
function reshaped({ text, suspect }: Diagnosis): Fix[] {
  const { tokens, step } = suspect;
  const written = slice(text, step);
  const as = (scripts: string[], scale = 1): Fix[] =>
    ranked(
      scripts.map((script) => replaceStep(text, suspect, script)),
      scale,
    );
  if (suspect.scope.mode !== 'tactic')
    return written.includes('\n') ? [] : as([`apply ${written} <;> assumption`, `simpa using ${written}`, `exact_mod_cast ${written}`]);
  if (written.includes('\n') || tokens.some((token) => token.text === '<;>')) return [];
  const [, head, rest = '', at = ''] = /^(\S+) (.*?)( at .*)?$/.exec(written) ?? [];
  if (head === 'exact' || head === 'apply')
    return as([`apply ${rest} <;> assumption`, `rw [${rest}]`, `simp [${rest}]`, `simp only [${rest}]`, `rw [← ${rest}]`]);
  if (head === 'unfold') return as([`simp only [${rest.split(' ').join(', ')}]${at}`, `rw [${rest.split(' ').join(', ')}]${at}`]);
  if (head === 'subst') return as([`rw [${rest}]`, 'subst_vars', `simp only [${rest}] at *`]);
  if (head === 'simpa' && rest.includes('using ')) return as([`exact ${rest.replace(/.*?using /, '')}`]);
  const [item, ...more] = callsIn(tokens)[0]?.items ?? [];
  const lemma = item && text.slice(item[0]!.start, item.at(-1)!.end);
  return lemma && more.length === 0 ? as([`unfold ${lemma}${at}`, ...(at ? [] : [`exact ${lemma}`, `apply ${lemma}`])]) : [];
}

const form: Rule = { name: 'the same lemma in another tactic', chance: byClass({ 'unknown-name': 0 }, 0.1, 0.08), propose: reshaped };

/** `;` runs the next step on the first goal only, and `<;>` on all of them. */
const reach: Rule = {
  name: 'one goal or all',
  chance: byClass({ 'unknown-name': 0 }, 0.25, 0.3),
  propose({ text, suspect: { scope, step, index, tokens }, fault }) {
    if (scope.mode !== 'tactic') return [];
    const previous = scope.steps[index - 1];
    const gap = previous && { start: previous.end, end: step.start };
    const name = quote(slice(text, step));
    const chained = tokens.filter((token) => token.text === '<;>');
    const spread =
      gap && slice(text, gap).trim() === ';'
        ? change(gap, ' <;> ', `ran ${name} on every goal`)
        : insert(step.start, 'all_goals ', `ran ${name} on every goal`, 0.8);
    const generalised = tokens[0]!.text === 'induction' && !tokens.some((token) => token.text === 'generalizing');
    return [
      ...(fault.kind === 'unsolved-goals' && !generalised && !slice(text, step).includes('\n') ? [spread] : []),
      ...chained.map((token) => insert(token.end, ' try', `let the step after \`<;>\` fail on some goals`, 0.2)),
      ...chained.map((token) =>
        together(text, [{ start: text.slice(0, token.start).trimEnd().length, end: token.end, text: ';' }], 'replaced `<;>` with `;`', 0.5),
      ),
    ];
  },
};

export const tacticRules = [family, form, reach];
