// A step too many, a step too few, or steps in the wrong order.
import { namesIn } from '../../../lean/lexer';
import { allBlocks, parseBlock } from '../../../lean/steps';
import { slice, unhang } from '../../../lean/text';
import { addStep, insert, quote, ranked, removeFrom, replace, replaceStep, swap, type Fix } from '../fix';
import { byClass, contextOf, hypotheses, namesBelow, redGoals, targetOf, unknownToken, type Rule, type Scene } from '../scene';
import { unboundNames } from './arguments';
import { looksLocal } from './names';

const lineCount = (text: string): number => text.split('\n').length;
const isEnd = ({ suspect }: Scene): boolean => suspect.index >= suspect.scope.steps.length;
const inTactics = (chance: (scene: Scene) => number) => (scene: Scene) => (scene.suspect.scope.mode === 'tactic' ? chance(scene) : 0);

/** A repair may drop or replace this many of the user's lines at one place; more would be a rewrite. */
export const MOST_LINES = 2;

const surplus: Rule = {
  name: 'a step too many',
  chance: inTactics(byClass({ 'no-goals': 1, 'no-progress': 0.75, 'tactic-failed': 0.5, rewrite: 0.3, 'unknown-name': 0.04 }, 0.2, 0.3)),
  propose({ text, suspect: { scope, index, red }, fault }) {
    const { steps } = scope;
    const small = (to: number): boolean => lineCount(text.slice(steps[index]!.start, steps[to]!.end)) <= MOST_LINES;
    const last = steps.length - 1;
    const spare = red && fault.kind === 'no-goals';
    const fixes = steps.length > 1 && (small(index) || spare) ? [{ ...removeFrom(text, steps, index), chance: small(index) ? 1 : 0.1 }] : [];
    // Steps that have no goal left are dead, however many; but a slip above is likelier the more there are.
    if (spare && index > 0 && index < last) fixes.push({ ...removeFrom(text, steps, index, last), chance: small(last) ? 0.6 : 0.02 });
    const tail = steps[index]!.tokens.findLast((token) => token.text === '<;>');
    if (tail) fixes.push(removeFrom(text, [{ start: steps[index]!.start, end: text.slice(0, tail.start).trimEnd().length }, { start: tail.start, end: steps[index]!.end }], 1));
    return fixes;
  },
};

const order: Rule = {
  name: 'the order of steps',
  chance: inTactics(byClass({}, 0.15, 0.1)),
  propose({ text, suspect: { scope, index } }) {
    const [step, next] = scope.steps.slice(index);
    if (!next) return [];
    const branches = step!.tokens[0]!.text === '·' && next.tokens[0]!.text === '·';
    return [{ ...swap(text, step!, next), ...(branches ? { summary: 'swapped two branches', chance: 2 } : {}) }];
  },
};

const CLOSERS = ['rfl', 'assumption', 'omega', 'simp', 'simp_all', 'contradiction', 'decide', 'trivial', 'linarith', 'ring', 'norm_num', 'positivity', 'ac_rfl', 'grind'];

/** Whether a tactic that closes the goal could stand for the suspect's step. */
export function canClose({ text, suspect: { scope, step, red } }: Scene): boolean {
  return red && scope.mode !== 'whole' && lineCount(slice(text, step)) <= MOST_LINES;
}

const closer: Rule = {
  name: 'a closing tactic',
  chance(scene) {
    const { suspect, fault } = scene;
    if (!canClose(scene)) return 0;
    if (isEnd(scene)) return 0.6;
    const isLast = suspect.index === suspect.scope.steps.length - 1;
    // A bare closing tactic holds nothing of the user's that another would lose.
    return suspect.tokens.length === 1 && suspect.scope.mode === 'tactic' ? 0.6 : (isLast ? 0.07 : 0.02) * (fault.kind === 'unknown-name' ? 0.4 : 1);
  },
  async propose(scene) {
    const { text, suspect } = scene;
    const goals = isEnd(scene) ? await scene.goals() : [];
    const proofs = isEnd(scene) ? (await hypotheses(scene)).filter(({ type }) => type === targetOf(goals[0])) : [];
    const scripts = [...proofs.map(({ name }) => `exact ${name}`), ...CLOSERS];
    const fixes = scripts.map((script) => replaceStep(text, suspect, script, script === 'grind' ? 0.4 : 1));
    return [...ranked(fixes, 1, 0.15), ...(goals.length > 1 ? ranked(CLOSERS.map((script) => addStep(text, suspect, `all_goals ${script}`)), 0.9, 0.15) : [])];
  },
};

const suggested: Rule = {
  name: '`exact?`',
  chance: (scene) => (canClose(scene) ? (isEnd(scene) ? 0.3 : 0.1) : 0),
  needs: 'time',
  async propose(scene) {
    const [check] = await scene.probe(['exact?']);
    return (check?.suggestions ?? []).slice(0, 1).map((script) => replaceStep(scene.text, scene.suspect, script));
  },
};

const missingStep = (scale: number) =>
  inTactics((scene) => {
    const unknown = unknownToken(scene);
    if (scene.fault.kind === 'no-goals' && scene.suspect.red) return 0;
    return scale * (unknown ? (looksLocal(unknown.text) ? 0.5 : 0.02) : 1) * (scene.suspect.red ? 1 : 0.7);
  });

const steps = ({ text, suspect }: Scene, scripts: string[], scale = 1, decay = 0.3): Fix[] => ranked([...new Set(scripts)].map((script) => addStep(text, suspect, script)), scale, decay);

function orders(names: string[]): string[][] {
  return names.length < 2 ? [names] : names.flatMap((name) => orders(names.filter((other) => other !== name)).map((rest) => [name, ...rest]));
}

/** A step that binds the names which the steps below use. */
const missingBinder: Rule = {
  name: 'a missing binder',
  chance: inTactics((scene) => (looksLocal(unknownToken(scene)?.text ?? 'Unknown') ? 0.5 : missingStep(0.2)(scene))),
  async propose(scene) {
    const [goal] = await scene.goals();
    const names = (await unboundNames(scene)).slice(0, 3);
    if (names.length === 0) return /∀|→|¬|≠|⊆/.test(targetOf(goal)) ? steps(scene, ['intro _', 'intros', 'intro _ _']) : [];
    const stated = namesIn(/^∀ (.*?),/s.exec(targetOf(goal))?.[1]?.replace(/:[^)}⦄]*/g, '') ?? '');
    const rows = [[names[0]!], ...orders(names), ...orders(names.slice(0, 2)), [...stated, ...names.filter((name) => !stated.includes(name))], ['_', ...names], [...names, '_']];
    const sources = (await hypotheses(scene)).filter(({ type }) => /∃|∧|∣|↔/.test(type)).slice(0, 3);
    const patterns = [...orders(names), ...names.slice(0, 1).flatMap((name) => [[name, 'rfl'], ['_', name], [name, '_']])].filter((row) => row.length > 1).map((row) => `⟨${row.join(', ')}⟩`);
    return [
      ...steps(scene, rows.map((row) => `intro ${row.join(' ')}`)),
      ...steps(scene, [`ext ${names[0]}`, `funext ${names[0]}`, `ext ${names.join(' ')}`, `by_contra ${names[0]}`], 0.6),
      ...steps(scene, [...sources.flatMap(({ name }) => patterns.map((pattern) => `obtain ${pattern} := ${name}`)), ...patterns.map((pattern) => `rintro ${pattern}`)], 0.5, 0.15),
    ];
  },
};

const PLAIN_STEPS = ['constructor', 'simp only', 'simp', 'dsimp only', 'split', 'symm', 'subst_vars', 'ext', 'congr 1', 'exfalso', 'left', 'right', 'simp at *', 'simp_all', 'push_cast', 'norm_cast', 'ring_nf', 'classical'];

const missingPlain: Rule = {
  name: 'a missing step',
  chance: missingStep(0.2),
  async propose(scene) {
    const known = await hypotheses(scene);
    const below = namesBelow(scene);
    const proofs = known.filter(({ isProof }) => isProof).slice(0, 8);
    const equations = proofs.filter(({ type }) => /[=↔]/.test(type));
    const target = namesIn(targetOf((await scene.goals())[0])).map((name) => name.split('.')[0]);
    const data = known.filter(({ name, isProof }) => !isProof && target.includes(name)).slice(0, 3);
    const root = parseBlock(scene.text, scene.fault.root);
    const own = allBlocks([root]).flatMap((block) => block.steps.filter((step) => step.blocks.length === 0).map((step) => unhang(scene.text, step)));
    const each = (list: { name: string }[], ...forms: string[]): string[] => list.flatMap(({ name }) => forms.map((form) => form.replace('$', name)));
    return [
      ...steps(scene, PLAIN_STEPS, 1, 0.15),
      ...steps(scene, each(equations, 'subst $', 'rw [$]', 'simp only [$]', 'rw [← $]'), 1, 0.15),
      ...steps(scene, each(proofs, 'apply $', 'simp [$]', 'cases $'), 0.6, 0.15),
      ...steps(scene, each(proofs.toSorted((a, b) => Number(below.includes(b.name)) - Number(below.includes(a.name))), 'simp at $', 'simp only at $'), 0.6),
      ...steps(scene, each(data, 'cases $', 'induction $'), 0.3),
      ...steps(scene, own.slice(0, 20), 0.5, 0.1),
    ];
  },
};

const missingFromLibrary: Rule = {
  name: 'a missing step from the library',
  chance: missingStep(0.15),
  needs: 'library',
  async propose(scene) {
    const library = await scene.library();
    const goals = (await scene.goals()).slice(0, 1);
    const definitions = library.definitions({ goals }, 6).map(({ written }) => written);
    const lemmas = library.lemmas({ goals }, 16).map(({ written }) => written);
    const context = contextOf(goals[0]).filter(({ isProof }) => isProof);
    const unfoldAt = definitions.flatMap((name) => context.filter(({ type }) => type.includes(name.split('.').at(-1)!)).slice(0, 2).map((own) => `simp only [${name}] at ${own.name}`));
    const present = new Set(allBlocks([parseBlock(scene.text, scene.fault.root)]).flatMap((block) => block.steps.map((step) => slice(scene.text, step))));
    const borrowed = library
      .transfers({ goals }, 8)
      .flatMap(({ script }) => allBlocks([parseBlock(script, { start: 0, end: script.length })]).flatMap((block) => block.steps.map((step) => unhang(script, step))))
      .filter((step) => !present.has(step) && lineCount(step) <= MOST_LINES && !/^[·.]/.test(step));
    const replacing = canClose(scene) && !isEnd(scene) ? ranked(borrowed.slice(0, 16).map((step) => replaceStep(scene.text, scene.suspect, step)), 0.2, 0.2) : [];
    return [
      ...steps(scene, definitions.flatMap((name) => [`unfold ${name}`, `${isEnd(scene) ? 'simp' : 'simp only'} [${name}]`])),
      ...steps(scene, borrowed.slice(0, 30), 0.9, 0.15),
      ...steps(scene, lemmas.flatMap((name) => [`rw [${name}]`, `apply ${name}`, `${isEnd(scene) ? 'simp' : 'simp only'} [${name}]`, `rw [← ${name}]`]), 0.5, 0.12),
      ...steps(scene, unfoldAt, 0.5),
      ...replacing,
    ];
  },
};

/** An induction hypothesis that is too special. */
const generalising: Rule = {
  name: 'a variable to generalise',
  chance: ({ suspect }) => (suspect.tokens[0]?.text === 'induction' && !suspect.red ? 0.6 : 0),
  async propose(scene) {
    const { text, suspect: { tokens } } = scene;
    const end = tokens.findIndex((token) => token.text === 'with' || token.text === '<;>');
    const last = tokens[(end < 0 ? tokens.length : end) - 1]!;
    const word = tokens.some((token) => token.text === 'generalizing') ? '' : ' generalizing';
    const stuck = namesIn(targetOf((await redGoals(scene))[0]));
    const data = (await hypotheses(scene)).filter(({ name, isProof }) => !isProof && stuck.includes(name) && !namesIn(text.slice(tokens[0]!.start, last.end)).includes(name));
    const choices = [...data.map(({ name }) => name), ...(data.length > 1 ? [data.map(({ name }) => name).reverse().join(' ')] : [])];
    return ranked(choices.map((names) => insert(last.end, `${word} ${names}`, `generalised ${quote(names)} in the induction`)));
  },
};

/** A witness or an index that is off by one. */
const offByOne: Rule = {
  name: 'a number off by one',
  chance: byClass({ 'unknown-name': 0 }, 0.08, 0.15),
  propose: ({ text, suspect }) =>
    ranked(suspect.tokens.filter((token) => /^\d{1,6}$/.test(token.text) && text[token.start - 1] !== '.').flatMap((token) => [1, -1].map((by) => replace(text, token, String(Math.abs(Number(token.text) + by)))))),
};

export const stepRules = [surplus, order, closer, suggested, missingBinder, missingPlain, missingFromLibrary, generalising, offByOne];
