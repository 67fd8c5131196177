// The lemma list and the location of `rw`, `simp` and their like.
import { lex, type Token } from '../../../syntax/lexer';
import { callsIn, itemTexts, REWRITERS, spanOf, withItems, type RewriterCall } from '../../../syntax/phrases';
import { readPrintedGoal } from '../../../terms/printed-goal';
import { applyEdits, shift, slice, unhang } from '../../../text/text';
import { change, insert, quote, ranked, removeFrom, swap, type Fix } from '../fix';
import { lemmasFor, ownConstants } from '../hints';
import { byClass, hypotheses, isProof, stuckVariables, touchesError, type Diagnosis, type Rule } from '../rule';

const rewrites = ({ head }: RewriterCall): boolean => REWRITERS.has(head.text);
const isArrow = (token?: Token): boolean => token?.text === '←' || token?.text === '<-';
const calls = (diagnosis: Diagnosis): RewriterCall[] => callsIn(diagnosis.suspect.tokens);
const withCalls = (chance: (diagnosis: Diagnosis) => number) => (diagnosis: Diagnosis) => (calls(diagnosis).length ? chance(diagnosis) : 0);

/** A rewrite stops at its first failing rule, so those after it are not to blame. */
function blame(diagnosis: Diagnosis, call: RewriterCall, index: number): number {
  const touched = call.items.map((item) => touchesError(diagnosis, spanOf(item)));
  const red = touched.every(Boolean) && touched.length > 1 ? -1 : touched.indexOf(true);
  if (red < 0) return 1 / Math.sqrt(call.items.length);
  return index === red ? 1 : index < red && rewrites(call) ? 0.6 / (red - index) : 0.05;
}

const eachItem = (diagnosis: Diagnosis, propose: (call: RewriterCall, item: Token[], index: number) => Fix[]): Fix[] =>
  calls(diagnosis).flatMap((call) =>
    call.items.flatMap((item, index) =>
      propose(call, item, index).map((fix) => ({ ...fix, chance: fix.chance * blame(diagnosis, call, index) })),
    ),
  );

const flip: Rule = {
  name: 'the other direction',
  chance: withCalls(byClass({ rewrite: 1, 'unknown-name': 0 }, 0.7, 0.9)),
  propose: (diagnosis) =>
    eachItem(diagnosis, (call, item) => {
      const summary = `reversed the rewrite with ${quote(slice(diagnosis.text, spanOf(item)).replace(/^(←|<-)/, ''))}`;
      if (isArrow(item[0]) && item[1])
        return [change({ start: item[0]!.start, end: item[1].start }, '', summary, rewrites(call) ? 1 : 0.6)];
      return [insert(item[0]!.start, '← ', summary, rewrites(call) ? 1 : 0.15)];
    }),
};

export function dropItem(text: string, call: RewriterCall, index: number): Fix[] {
  const fix = removeFrom(text, call.items.map(spanOf), index);
  if (call.items.length > 1) return [fix];
  return rewrites(call) ? [] : [change(withItems(text, call, []), '', fix.summary)];
}

const surplus: Rule = {
  name: 'a lemma too many',
  chance: withCalls(byClass({ resources: 0.9, rewrite: 0.35, 'unknown-name': 0.09 }, 0.2)),
  propose: (diagnosis) => eachItem(diagnosis, (call, _, index) => dropItem(diagnosis.text, call, index)),
};

const order: Rule = {
  name: 'the order of rewrites',
  chance: withCalls(byClass({ rewrite: 0.3, 'unknown-name': 0 }, 0.25)),
  propose: (diagnosis) =>
    eachItem(diagnosis, (call, item, index) => {
      const next = call.items[index + 1];
      const written = slice(diagnosis.text, spanOf(item));
      return rewrites(call)
        ? [
            ...(next ? [swap(diagnosis.text, spanOf(item), spanOf(next), 0.6)] : []),
            insert(item.at(-1)!.end, `, ${written}`, `rewrote with ${quote(written)} again`),
          ]
        : [];
    }),
};

/** For a rewrite, the lemma goes before the rule that fails. */
function addLemma(diagnosis: Diagnosis, call: RewriterCall, added: string): Fix {
  const summary = `added ${quote(added)} to ${quote(call.head.text)}`;
  const red = rewrites(call) ? call.items.find((item) => touchesError(diagnosis, spanOf(item))) : undefined;
  if (red) return insert(red[0]!.start, `${added}, `, summary);
  if (call.items.length) return insert(call.items.at(-1)!.at(-1)!.end, `, ${added}`, summary);
  return change(call.list, `${call.list.start === call.list.end ? ' ' : ''}[${added}]`, summary);
}

function additions(diagnosis: Diagnosis, lemmas: string[], scale = 1, decay = 0.4): Fix[] {
  return calls(diagnosis).flatMap((call, _, all) => {
    const present = itemTexts(diagnosis.text, call.items);
    const fresh = [...new Set(lemmas)].filter(
      (lemma) => !present.includes(lemma) && !(lemma === '*' && (rewrites(call) || !call.head.text.startsWith('simp'))),
    );
    const forwards = ranked(
      fresh.map((lemma) => addLemma(diagnosis, call, lemma)),
      (scale * (rewrites(call) ? 0.5 : 1)) / all.length,
      decay,
    );
    const backwards = fresh.filter((lemma) => !/^(\*|←)/.test(lemma)).map((lemma) => addLemma(diagnosis, call, `← ${lemma}`));
    // A rewrite that passes may lack a rule at its start as well as at its end.
    const first =
      rewrites(call) && call.items[0] && !call.items.some((item) => touchesError(diagnosis, spanOf(item))) ? call.items[0][0] : undefined;
    const leading = first
      ? fresh.map((lemma) => ({
          ...addLemma(diagnosis, call, lemma),
          edit: { start: first.start, end: first.start, text: `${lemma}, ` },
        }))
      : [];
    return [
      ...forwards,
      ...ranked(leading, (scale * 0.4) / all.length, decay),
      ...ranked(backwards, scale * (rewrites(call) ? 0.2 : 0.05), decay),
    ];
  });
}

const missingLemma = (scale: number) =>
  withCalls((diagnosis) => scale * byClass({ 'unknown-name': 0, 'no-goals': 0, resources: 0, arguments: 0.3 }, 1)(diagnosis));

const missingLocal: Rule = {
  name: 'a missing hypothesis',
  chance: missingLemma(0.4),
  async propose(diagnosis) {
    const mentioned = await stuckVariables(diagnosis);
    const locals = (await hypotheses(diagnosis)).filter((each) => isProof(each) || (each.value && mentioned.has(each.name)));
    const elsewhere = callsIn(lex(diagnosis.text, diagnosis.fault.editable)).flatMap((call) => itemTexts(diagnosis.text, call.items));
    const names = locals.toSorted((a, b) => Number(isProof(a)) - Number(isProof(b))).map(({ name }) => name);
    return [...additions(diagnosis, [...names.slice(0, 10), '*']), ...additions(diagnosis, elsewhere.slice(0, 16), 0.3, 0.2)];
  },
};

const missingFromLibrary: Rule = {
  name: 'a missing lemma',
  chance: missingLemma(0.4),
  needs: 'library',
  async propose(diagnosis) {
    const library = await diagnosis.library();
    const at = calls(diagnosis).flatMap(({ location }) => location.slice(1).map(({ text }) => text));
    const stuck = (await diagnosis.stuckGoal()) ?? '';
    // With `at h`, it is `h` that the lemma must match.
    const hypothesis = readPrintedGoal(stuck).groups.find(({ names }) => names.some((name) => at.includes(name)));
    const goals = [hypothesis ? `⊢ ${hypothesis.type}` : stuck];
    const borrowed = library
      .transfers({ goals }, 6)
      .flatMap(({ script }) => callsIn(lex(script)).flatMap((call) => itemTexts(script, call.items)));
    const written = (premises: { written: string }[]): string[] => premises.map((premise) => premise.written);
    return [
      ...additions(diagnosis, written(library.definitions({ goals }, 6)), 0.9),
      ...additions(diagnosis, written(library.lemmas({ goals }, 40)), 1, 0.3),
      ...additions(diagnosis, borrowed.slice(0, 24), 0.5, 0.2),
    ];
  },
};

/** What `grind` or `simp` was not told. Often it needs several things at once, and those that it did not need are then left out again. */
const missingHints: Rule = {
  name: 'a missing hint',
  chance: (diagnosis) => (diagnosis.suspect.red && calls(diagnosis).some((call) => !rewrites(call)) ? missingLemma(0.5)(diagnosis) : 0),
  needs: 'library',
  async propose(diagnosis) {
    const { text, suspect } = diagnosis;
    const call = calls(diagnosis).findLast((each) => !rewrites(each) && each.head.start <= diagnosis.fault.error.start);
    const goal = await diagnosis.stuckGoal();
    if (!call || !goal) return [];
    const library = await diagnosis.library();
    const { definitions, predicates } = ownConstants(library, goal);
    const isGrind = call.head.text === 'grind';
    const present = itemTexts(text, call.items);
    const fresh = (hints: string[]): string[] => hints.filter((hint) => !present.includes(hint));
    const own = fresh([...(isGrind ? predicates : []), ...definitions]);
    const singly = ranked(
      own.map((hint) => addLemma(diagnosis, call, hint)),
      1,
      0.1,
    );
    if (!isGrind) return [...singly, ...(own.length > 1 ? [addLemma(diagnosis, call, own.join(', '))] : [])];
    const lemmas = await diagnosis.grindHints(fresh(lemmasFor(library, goal)));
    const withHints = (hints: string[]): Fix => addLemma(diagnosis, call, hints.join(', '));
    const passing = async (sets: string[][]): Promise<string[] | undefined> => {
      const steps = sets.map((hints) => {
        const { edit } = withHints(hints);
        return unhang(applyEdits(text, [edit]), shift(suspect.step, [edit]));
      });
      return sets[(await diagnosis.probe(steps)).findIndex(({ status }) => status === 'closed' || status === 'open')];
    };
    let hints = await passing([own, [...own, ...lemmas], lemmas].filter((set) => set.length > 0));
    if (!hints) return singly;
    for (let fewer: string[] | undefined = hints; fewer; fewer = hints.length > 1 ? await passing(partsOf(hints)) : undefined)
      hints = fewer;
    return [withHints(hints)];
  },
};

/** Smaller lists, the smallest first. A long list is only halved, as each try costs a run of `grind`. */
function partsOf(hints: string[]): string[][] {
  const half = Math.ceil(hints.length / 2);
  const without = (from: number, count: number): string[] => hints.toSpliced(from, count);
  const step = Math.ceil(hints.length / 5);
  const pieces = Array.from({ length: Math.ceil(hints.length / step) }, (_, index) => without(index * step, step));
  return hints.length === 2 ? pieces : [without(half, Infinity), without(0, half), ...pieces];
}

const location: Rule = {
  name: 'the wrong place',
  chance: withCalls(byClass({ 'no-progress': 0.35, rewrite: 0.3, 'unknown-name': 0.02 }, 0.1, 0.25)),
  async propose(diagnosis) {
    const proofs = (await hypotheses(diagnosis))
      .filter(isProof)
      .map(({ name }) => name)
      .slice(0, 6);
    return calls(diagnosis).flatMap(({ head, list, location: own }) => {
      const old = { start: list.end, end: own.at(-1)?.end ?? list.end };
      const present = own.slice(1).map(({ text }) => text);
      const others = proofs.filter((name) => !present.includes(name));
      const places = present.length
        ? ['', ...(present.includes('⊢') ? [] : [`${present.join(' ')} ⊢`]), ...others.map((name) => [name, ...present].join(' ')), '*']
        : [...others, ...others.map((name) => `${name} ⊢`), '*'];
      return ranked(
        places.map((place) =>
          change(old, place && ` at ${place}`, `applied ${quote(head.text)} ${place ? quote(`at ${place}`) : 'to the goal'}`),
        ),
        1,
        0.3,
      );
    });
  },
};

export const listRules = [flip, surplus, order, missingLocal, missingHints, missingFromLibrary, location];
