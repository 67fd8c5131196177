// A step too many or out of order, one that cannot close its goal, or one that claims the wrong thing.
import { topLevel } from '../../../syntax/binders';
import { namesIn } from '../../../syntax/lexer';
import { spanOf } from '../../../syntax/phrases';
import { pieces } from '../../../syntax/where';
import { isSame } from '../../../terms/match';
import { slice } from '../../../text/text';
import { ALL_CLOSERS } from '../../closers';
import { addStep, insert, quote, ranked, removeFrom, replace, replaceStep, swap, together } from '../fix';
import { byClass, hypotheses, isProof, stuckVariables, type Diagnosis, type Rule } from '../rule';

export const lineCount = (text: string): number => text.split('\n').length;
export const isEnd = ({ suspect }: Diagnosis): boolean => suspect.index >= suspect.scope.steps.length;
export const inTactics = (chance: (diagnosis: Diagnosis) => number) => (diagnosis: Diagnosis) =>
  diagnosis.suspect.scope.mode === 'tactic' ? chance(diagnosis) : 0;

/** A rule drops or replaces at most this many of the user's lines at one place. More is a larger change, which comes last. */
export const MOST_LINES = 2;

const surplus: Rule = {
  name: 'a step too many',
  chance: inTactics(byClass({ 'no-goals': 1, 'no-progress': 0.75, 'tactic-failed': 0.5, rewrite: 0.3, 'unknown-name': 0.04 }, 0.2, 0.3)),
  propose({ text, suspect: { scope, index, red }, fault }) {
    const { steps } = scope;
    const small = (to: number): boolean => lineCount(text.slice(steps[index]!.start, steps[to]!.end)) <= MOST_LINES;
    const last = steps.length - 1;
    const spare = red && fault.kind === 'no-goals';
    const fixes =
      steps.length > 1 && (small(index) || spare) ? [{ ...removeFrom(text, steps, index), chance: small(index) ? 1 : 0.1 }] : [];
    // Steps that have no goal left are dead, however many; but a slip above is likelier the more there are.
    if (spare && index > 0 && index < last) fixes.push({ ...removeFrom(text, steps, index, last), chance: small(last) ? 0.6 : 0.02 });
    const tail = steps[index]!.tokens.findLast((token) => token.text === '<;>');
    if (tail)
      fixes.push(
        removeFrom(
          text,
          [
            { start: steps[index]!.start, end: text.slice(0, tail.start).trimEnd().length },
            { start: tail.start, end: steps[index]!.end },
          ],
          1,
        ),
      );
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

/** Whether a tactic that closes the goal could stand for the suspect's step. */
export function canClose({ text, suspect: { scope, step, red } }: Diagnosis): boolean {
  return red && scope.mode !== 'whole' && lineCount(slice(text, step)) <= MOST_LINES;
}

const closer: Rule = {
  name: 'a closing tactic',
  chance(diagnosis) {
    const { suspect, fault } = diagnosis;
    if (!canClose(diagnosis)) return 0;
    if (isEnd(diagnosis)) return 0.6;
    const isLast = suspect.index === suspect.scope.steps.length - 1;
    // A bare closing tactic holds nothing of the user's that another would lose.
    return suspect.tokens.length === 1 && suspect.scope.mode === 'tactic'
      ? 0.6
      : (isLast ? 0.07 : 0.02) * (fault.kind === 'unknown-name' ? 0.4 : 1);
  },
  async propose(diagnosis) {
    const { text, suspect } = diagnosis;
    const goals = isEnd(diagnosis) ? await diagnosis.goals() : [];
    const target = isEnd(diagnosis) ? (await diagnosis.goal()).target : undefined;
    const proofs = target ? (await hypotheses(diagnosis)).filter(({ type }) => isSame(type, target)) : [];
    const scripts = [...proofs.map(({ name }) => `exact ${name}`), ...ALL_CLOSERS];
    const fixes = scripts.map((script) => replaceStep(text, suspect, script, script === 'grind' ? 0.4 : 1));
    return [
      ...ranked(fixes, 1, 0.15),
      ...(goals.length > 1
        ? ranked(
            ALL_CLOSERS.map((script) => addStep(text, suspect, `all_goals ${script}`)),
            0.9,
            0.15,
          )
        : []),
    ];
  },
};

const suggested: Rule = {
  name: '`exact?`',
  chance: (diagnosis) => (canClose(diagnosis) ? (isEnd(diagnosis) ? 0.3 : 0.1) : 0),
  needs: 'time',
  async propose(diagnosis) {
    const [check] = await diagnosis.probe(['exact?']);
    return (check?.suggestions ?? []).slice(0, 1).map((script) => replaceStep(diagnosis.text, diagnosis.suspect, script));
  },
};

/** An induction hypothesis that is too special. */
const generalising: Rule = {
  name: 'a variable to generalise',
  chance: ({ suspect }) => (suspect.tokens[0]?.text === 'induction' && !suspect.red ? 0.6 : 0),
  async propose(diagnosis) {
    const {
      text,
      suspect: { tokens },
    } = diagnosis;
    const end = tokens.findIndex((token) => token.text === 'with' || token.text === '<;>');
    const last = tokens[(end < 0 ? tokens.length : end) - 1]!;
    const word = tokens.some((token) => token.text === 'generalizing') ? '' : ' generalizing';
    const stuck = await stuckVariables(diagnosis);
    const data = (await hypotheses(diagnosis)).filter(
      (each) => !isProof(each) && stuck.has(each.name) && !namesIn(text.slice(tokens[0]!.start, last.end)).includes(each.name),
    );
    const choices = [
      ...data.map(({ name }) => name),
      ...(data.length > 1
        ? [
            data
              .map(({ name }) => name)
              .reverse()
              .join(' '),
          ]
        : []),
    ];
    return ranked(choices.map((names) => insert(last.end, `${word} ${names}`, `generalised ${quote(names)} in the induction`)));
  },
};

/** A witness or an index that is off by one. */
const offByOne: Rule = {
  name: 'a number off by one',
  chance: byClass({ 'unknown-name': 0 }, 0.08, 0.15),
  propose: ({ text, suspect }) =>
    ranked(
      suspect.tokens
        .filter((token) => /^\d{1,6}$/.test(token.text) && text[token.start - 1] !== '.')
        .flatMap((token) => [1, -1].map((by) => replace(text, token, String(Math.abs(Number(token.text) + by))))),
    ),
};

const RELATIONS: Record<string, string[]> = {
  '=': ['≤', '<', '↔'],
  '≤': ['<', '=', '≥'],
  '<': ['≤', '>'],
  '≥': ['≤', '>'],
  '>': ['≥', '<'],
  '↔': ['='],
};

/** A step of `calc`, or a `have`, that claims more or less than its proof shows. */
const relation: Rule = {
  name: 'the relation that a step claims',
  chance: (diagnosis) =>
    diagnosis.suspect.tokens.some(({ text }) => /^(calc|have|show|suffices)$/.test(text))
      ? byClass({ 'type-mismatch': 0.3, 'unknown-name': 0 }, 0.1, 0.2)(diagnosis)
      : 0,
  propose({ text, suspect, fault }) {
    const nearest = suspect.tokens
      .filter((token) => token.kind === 'symbol' && RELATIONS[token.text])
      .sort((a, b) => Math.abs(a.start - fault.error.start) - Math.abs(b.start - fault.error.start));
    return ranked(nearest.slice(0, 3).flatMap((token) => RELATIONS[token.text]!.map((other) => replace(text, token, other))));
  },
};

/** Each step of a `calc` starts where the one before it ended, which `_` stands for. */
const calcSides: Rule = {
  name: 'the left sides of a `calc`',
  chance: ({ suspect }) => (suspect.red && suspect.tokens.some(({ text }) => text === 'calc') ? 0.7 : 0),
  propose({ text, suspect: { tokens }, fault: { error } }) {
    const rows = tokens.slice(tokens.findLastIndex((token) => token.text === 'calc' && token.start <= error.start) + 2);
    const margin = Math.min(...rows.flatMap((token) => (token.margin < 0 ? [] : token.margin)));
    const sides = pieces(rows, (token) => token.margin === margin).flatMap((row) => {
      const length = topLevel(row, ...Object.keys(RELATIONS));
      return length > 0 && row[0]!.text !== '_' ? [spanOf(row.slice(0, length))] : [];
    });
    const all = sides.map((side) => ({ ...side, text: '_' }));
    return [
      ...(all.length > 1 ? [together(text, all, 'started each step of the `calc` from `_`')] : []),
      ...sides.map((side) => replace(text, side, '_', 0.5)),
    ];
  },
};

/** Goals that are left after a `<;>`, or that its last tactic is too weak for, often give way to a second tactic after it. */
const finisher: Rule = {
  name: 'a second tactic for every case',
  chance: ({ suspect, fault }) =>
    suspect.red && suspect.tokens.some(({ text, end }) => text === '<;>' && end <= fault.error.start) && fault.kind === 'not-closed' ? 0.15 : 0,
  propose({ text, suspect: { tokens, step }, fault: { error } }) {
    const last = tokens.find(({ start }) => start > tokens.findLast((token) => token.text === '<;>' && token.end <= error.start)!.start)!;
    const list = /\[.*\]/.exec(text.slice(last.start, step.end))?.[0];
    const before = ['simp_all', ...(list ? [`simp_all ${list}`] : []), 'intros', 'split', 'constructor'];
    return ranked(before.map((script) => insert(last.start, `${script} <;> `, `added ${quote(script)} before ${quote(last.text)}`)));
  },
};

export const stepRules = [calcSides, finisher, relation, surplus, order, closer, suggested, generalising, offByOne];
