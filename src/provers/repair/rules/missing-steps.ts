// A step that was left out.
import { stepsIn } from '../../../syntax/script';
import { usesSymbol } from '../../../terms/notation';
import { constantsIn, freeVariables, telescope } from '../../../terms/term';
import { slice, unhang } from '../../../text/text';
import { addStep, ranked, replaceStep, type Fix } from '../fix';
import { hypotheses, isProof, meantAs, namesBelow, unknownToken, type Diagnosis, type Rule } from '../rule';
import { unboundNames } from './arguments';
import { canClose, inTactics, isEnd, lineCount, MOST_LINES } from './steps';

const missingStep = (scale: number) =>
  inTactics((diagnosis) => {
    const unknown = unknownToken(diagnosis);
    if (diagnosis.fault.kind === 'no-goals' && diagnosis.suspect.red) return 0;
    return scale * (unknown ? (meantAs(diagnosis).local ? 0.5 : 0.02) : 1) * (diagnosis.suspect.red ? 1 : 0.7);
  });

const steps = ({ text, suspect }: Diagnosis, scripts: string[], scale = 1, decay = 0.3): Fix[] =>
  ranked(
    [...new Set(scripts)].map((script) => addStep(text, suspect, script)),
    scale,
    decay,
  );

function orders(names: string[]): string[][] {
  return names.length < 2
    ? [names]
    : names.flatMap((name) => orders(names.filter((other) => other !== name)).map((rest) => [name, ...rest]));
}

/** A step that binds the names which the steps below use. */
const missingBinder: Rule = {
  name: 'a missing binder',
  chance: inTactics((diagnosis) => (meantAs(diagnosis).local ? 0.5 : missingStep(0.2)(diagnosis))),
  async propose(diagnosis) {
    const { target } = await diagnosis.goal();
    const { binders } = telescope(target);
    const names = (await unboundNames(diagnosis)).slice(0, 3);
    if (names.length === 0)
      return binders.length > 0 || usesSymbol(target, '¬ ≠ ⊆') ? steps(diagnosis, ['intro _', 'intros', 'intro _ _']) : [];
    const stated = binders.flatMap(({ name }) => (name === '_' ? [] : name));
    const rows = [
      [names[0]!],
      ...orders(names),
      ...orders(names.slice(0, 2)),
      [...stated, ...names.filter((name) => !stated.includes(name))],
      ['_', ...names],
      [...names, '_'],
    ];
    const sources = (await hypotheses(diagnosis)).filter(({ type }) => usesSymbol(type, '∃ ∧ ∣ ↔')).slice(0, 3);
    const patterns = [
      ...orders(names),
      ...names.slice(0, 1).flatMap((name) => [
        [name, 'rfl'],
        ['_', name],
        [name, '_'],
      ]),
    ]
      .filter((row) => row.length > 1)
      .map((row) => `⟨${row.join(', ')}⟩`);
    return [
      ...steps(
        diagnosis,
        rows.map((row) => `intro ${row.join(' ')}`),
      ),
      ...steps(
        diagnosis,
        [`ext ${names[0]}`, `funext ${names[0]}`, `ext ${names.join(' ')}`, `by_contra ${names[0]}`, `split <;> rename_i ${names[0]}`],
        0.6,
      ),
      ...steps(
        diagnosis,
        [
          ...sources.flatMap(({ name }) => patterns.map((pattern) => `obtain ${pattern} := ${name}`)),
          ...patterns.map((pattern) => `rintro ${pattern}`),
        ],
        0.5,
        0.15,
      ),
    ];
  },
};

const PLAIN_STEPS = [
  'constructor',
  'simp only',
  'simp',
  'dsimp only',
  'split',
  'symm',
  'subst_vars',
  'ext',
  'congr 1',
  'exfalso',
  'left',
  'right',
  'simp at *',
  'simp_all',
  'push_cast',
  'norm_cast',
  'ring_nf',
  'classical',
];

const missingPlain: Rule = {
  name: 'a missing step',
  chance: missingStep(0.2),
  async propose(diagnosis) {
    const known = await hypotheses(diagnosis);
    const below = namesBelow(diagnosis);
    const proofs = known.filter(isProof).slice(0, 8);
    const equations = proofs.filter(({ type }) => usesSymbol(type, '= ↔'));
    const target = freeVariables((await diagnosis.goal()).target);
    const data = known.filter((each) => !isProof(each) && target.has(each.name)).slice(0, 3);
    const own = stepsIn(diagnosis.text, diagnosis.fault.editable).flatMap((step) =>
      step.blocks.length ? [] : unhang(diagnosis.text, step),
    );
    const each = (list: { name: string }[], ...forms: string[]): string[] =>
      list.flatMap(({ name }) => forms.map((form) => form.replace('$', name)));
    return [
      ...steps(diagnosis, PLAIN_STEPS, 1, 0.15),
      ...steps(diagnosis, each(equations, 'subst $', 'rw [$]', 'simp only [$]', 'rw [← $]'), 1, 0.15),
      ...steps(diagnosis, each(proofs, 'apply $', 'simp [$]', 'cases $'), 0.6, 0.15),
      ...steps(
        diagnosis,
        each(
          proofs.toSorted((a, b) => Number(below.includes(b.name)) - Number(below.includes(a.name))),
          'simp at $',
          'simp only at $',
        ),
        0.6,
      ),
      ...steps(diagnosis, each(data, 'cases $', 'induction $'), 0.3),
      ...steps(diagnosis, own.slice(0, 20), 0.5, 0.1),
    ];
  },
};

const missingFromLibrary: Rule = {
  name: 'a missing step from the library',
  chance: missingStep(0.15),
  needs: 'library',
  async propose(diagnosis) {
    const library = await diagnosis.library();
    const goals = (await diagnosis.goals()).slice(0, 1);
    const definitions = library.definitions({ goals }, 6);
    const lemmas = library.lemmas({ goals }, 16).map(({ written }) => written);
    const context = (await hypotheses(diagnosis)).filter(isProof);
    const unfoldAt = definitions.flatMap(({ name, written }) =>
      context
        .filter(({ type }) => constantsIn(type).includes(name))
        .slice(0, 2)
        .map((own) => `simp only [${written}] at ${own.name}`),
    );
    const present = new Set(stepsIn(diagnosis.text, diagnosis.fault.editable).map((step) => slice(diagnosis.text, step)));
    const borrowed = library
      .transfers({ goals }, 8)
      .flatMap(({ script }) => stepsIn(script).map((step) => unhang(script, step)))
      .filter((step) => !present.has(step) && lineCount(step) <= MOST_LINES && !/^[·.]/.test(step));
    const replacing =
      canClose(diagnosis) && !isEnd(diagnosis)
        ? ranked(
            borrowed.slice(0, 16).map((step) => replaceStep(diagnosis.text, diagnosis.suspect, step)),
            0.2,
            0.2,
          )
        : [];
    return [
      ...steps(
        diagnosis,
        definitions.flatMap(({ written }) => [`unfold ${written}`, `${isEnd(diagnosis) ? 'simp' : 'simp only'} [${written}]`]),
      ),
      ...steps(diagnosis, borrowed.slice(0, 30), 0.9, 0.15),
      ...steps(
        diagnosis,
        lemmas.flatMap((name) => [
          `rw [${name}]`,
          `apply ${name}`,
          `${isEnd(diagnosis) ? 'simp' : 'simp only'} [${name}]`,
          `rw [← ${name}]`,
        ]),
        0.5,
        0.12,
      ),
      ...steps(diagnosis, unfoldAt, 0.5),
      ...replacing,
    ];
  },
};

export const missingStepRules = [missingBinder, missingPlain, missingFromLibrary];
