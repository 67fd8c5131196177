// The lemma list and the location of `rw`, `simp` and their like.
import { lex, type Token } from '../../../syntax/lexer';
import { callsIn, itemTexts, REWRITERS, spanOf, withItems, type Call } from '../../../syntax/phrases';
import { readPrintedGoal } from '../../../terms/printed-goal';
import { slice } from '../../../text/text';
import { change, insert, quote, ranked, removeFrom, swap, type Fix } from '../fix';
import { byClass, hypotheses, isProof, redGoals, stuckVariables, touchesError, type Rule, type Scene } from '../scene';

const rewrites = ({ head }: Call): boolean => REWRITERS.has(head.text);
const isArrow = (token?: Token): boolean => token?.text === '←' || token?.text === '<-';
const calls = (scene: Scene): Call[] => callsIn(scene.suspect.tokens);
const withCalls = (chance: (scene: Scene) => number) => (scene: Scene) => (calls(scene).length ? chance(scene) : 0);

/** A rewrite stops at its first failing rule, so those after it are not to blame. */
function blame(scene: Scene, call: Call, index: number): number {
  const touched = call.items.map((item) => touchesError(scene, spanOf(item)));
  const red = touched.every(Boolean) && touched.length > 1 ? -1 : touched.indexOf(true);
  if (red < 0) return 1 / Math.sqrt(call.items.length);
  return index === red ? 1 : index < red && rewrites(call) ? 0.6 / (red - index) : 0.05;
}

const eachItem = (scene: Scene, propose: (call: Call, item: Token[], index: number) => Fix[]): Fix[] =>
  calls(scene).flatMap((call) =>
    call.items.flatMap((item, index) =>
      propose(call, item, index).map((fix) => ({ ...fix, chance: fix.chance * blame(scene, call, index) })),
    ),
  );

const flip: Rule = {
  name: 'the other direction',
  chance: withCalls(byClass({ rewrite: 1, 'unknown-name': 0 }, 0.7, 0.9)),
  propose: (scene) =>
    eachItem(scene, (call, item) => {
      const summary = `reversed the rewrite with ${quote(slice(scene.text, spanOf(item)).replace(/^(←|<-)/, ''))}`;
      if (isArrow(item[0]) && item[1])
        return [change({ start: item[0]!.start, end: item[1].start }, '', summary, rewrites(call) ? 1 : 0.6)];
      return [insert(item[0]!.start, '← ', summary, rewrites(call) ? 1 : 0.15)];
    }),
};

export function dropItem(text: string, call: Call, index: number): Fix[] {
  const fix = removeFrom(text, call.items.map(spanOf), index);
  if (call.items.length > 1) return [fix];
  return rewrites(call) ? [] : [change(withItems(text, call, []), '', fix.summary)];
}

const surplus: Rule = {
  name: 'a lemma too many',
  chance: withCalls(byClass({ resources: 0.9, rewrite: 0.35, 'unknown-name': 0.09 }, 0.2)),
  propose: (scene) => eachItem(scene, (call, _, index) => dropItem(scene.text, call, index)),
};

const order: Rule = {
  name: 'the order of rewrites',
  chance: withCalls(byClass({ rewrite: 0.3, 'unknown-name': 0 }, 0.25)),
  propose: (scene) =>
    eachItem(scene, (call, item, index) => {
      const next = call.items[index + 1];
      const written = slice(scene.text, spanOf(item));
      return rewrites(call)
        ? [
            ...(next ? [swap(scene.text, spanOf(item), spanOf(next), 0.6)] : []),
            insert(item.at(-1)!.end, `, ${written}`, `rewrote with ${quote(written)} again`),
          ]
        : [];
    }),
};

/** For a rewrite, the lemmas go before the rule that fails. */
function addLemmas(scene: Scene, call: Call, lemmas: string[], chance = 1): Fix {
  const added = lemmas.join(', ');
  const summary = `added ${quote(added)} to ${quote(call.head.text)}`;
  const red = rewrites(call) ? call.items.find((item) => touchesError(scene, spanOf(item))) : undefined;
  if (red) return insert(red[0]!.start, `${added}, `, summary, chance);
  if (call.items.length) return insert(call.items.at(-1)!.at(-1)!.end, `, ${added}`, summary, chance);
  return change(call.list, `${call.list.start === call.list.end ? ' ' : ''}[${added}]`, summary, chance);
}

function additions(scene: Scene, lemmas: string[], scale = 1, decay = 0.4): Fix[] {
  return calls(scene).flatMap((call, _, all) => {
    const present = itemTexts(scene.text, call.items);
    const fresh = [...new Set(lemmas)].filter(
      (lemma) => !present.includes(lemma) && !(lemma === '*' && (rewrites(call) || !call.head.text.startsWith('simp'))),
    );
    const forwards = ranked(
      fresh.map((lemma) => addLemmas(scene, call, [lemma])),
      (scale * (rewrites(call) ? 0.5 : 1)) / all.length,
      decay,
    );
    const backwards = fresh.filter((lemma) => !/^(\*|←)/.test(lemma)).map((lemma) => addLemmas(scene, call, [`← ${lemma}`]));
    // A rewrite that passes may lack a rule at its start as well as at its end.
    const first =
      rewrites(call) && call.items[0] && !call.items.some((item) => touchesError(scene, spanOf(item))) ? call.items[0][0] : undefined;
    const leading = first
      ? fresh.map((lemma) => ({ ...addLemmas(scene, call, [lemma]), edit: { start: first.start, end: first.start, text: `${lemma}, ` } }))
      : [];
    return [
      ...forwards,
      ...ranked(leading, (scale * 0.4) / all.length, decay),
      ...ranked(backwards, scale * (rewrites(call) ? 0.2 : 0.05), decay),
    ];
  });
}

const missingLemma = (scale: number) =>
  withCalls((scene) => scale * byClass({ 'unknown-name': 0, 'no-goals': 0, resources: 0, arguments: 0.3 }, 1)(scene));

const missingLocal: Rule = {
  name: 'a missing hypothesis',
  chance: missingLemma(0.4),
  async propose(scene) {
    const mentioned = await stuckVariables(scene);
    const locals = (await hypotheses(scene)).filter((each) => isProof(each) || (each.value && mentioned.has(each.name)));
    const elsewhere = callsIn(lex(scene.text, scene.fault.root)).flatMap((call) => itemTexts(scene.text, call.items));
    const names = locals.toSorted((a, b) => Number(isProof(a)) - Number(isProof(b))).map(({ name }) => name);
    return [...additions(scene, [...names.slice(0, 10), '*']), ...additions(scene, elsewhere.slice(0, 16), 0.3, 0.2)];
  },
};

/** `simp?` knows which of the default lemmas a `simp only` lacks. */
const missingDefault: Rule = {
  name: 'what `simp?` uses',
  chance: (scene) => (calls(scene).some((call) => call.only || rewrites(call)) ? missingLemma(0.45)(scene) : 0),
  async propose(scene) {
    const { text } = scene;
    const call = calls(scene).find((each) => each.only || rewrites(each))!;
    const location = call.location.length ? ` ${slice(text, spanOf(call.location))}` : '';
    const before = text.slice(scene.suspect.step.start, call.head.start);
    const lead = /<;>\s*$/.test(before) ? before : '';
    const own = `${call.head.text} ${call.only ? 'only ' : ''}${slice(text, call.list)}${location}`;
    const checks = await scene.probe([`${lead}simp? ${slice(text, call.list)}${location}`, `${lead}(${own}; simp?${location})`]);
    const present = itemTexts(text, call.items).map((item) => item.split('.').at(-1));
    return checks.flatMap(({ suggestions }) => {
      const used = suggestions.flatMap((suggestion) => callsIn(lex(suggestion)).flatMap((found) => itemTexts(suggestion, found.items)));
      const extra = [...new Set(used)].filter((lemma) => !lemma.includes('✝') && !present.includes(lemma.split('.').at(-1)));
      const prefixes = extra.slice(1, 6).map((_, index) => addLemmas(scene, call, extra.slice(0, index + 2), 0.2));
      return [...additions(scene, extra, 1, 0.15), ...ranked(prefixes, 1, 0.1)];
    });
  },
};

const missingFromLibrary: Rule = {
  name: 'a missing lemma',
  chance: missingLemma(0.4),
  needs: 'library',
  async propose(scene) {
    const library = await scene.library();
    const at = calls(scene).flatMap(({ location }) => location.slice(1).map(({ text }) => text));
    const [stuck = ''] = await redGoals(scene);
    // With `at h`, it is `h` that the lemma must match.
    const hypothesis = readPrintedGoal(stuck).groups.find(({ names }) => names.some((name) => at.includes(name)));
    const goals = [hypothesis ? `⊢ ${hypothesis.type}` : stuck];
    const borrowed = library
      .transfers({ goals }, 6)
      .flatMap(({ script }) => callsIn(lex(script)).flatMap((call) => itemTexts(script, call.items)));
    const written = (premises: { written: string }[]): string[] => premises.map((premise) => premise.written);
    return [
      ...additions(scene, written(library.definitions({ goals }, 6)), 0.9),
      ...additions(scene, written(library.lemmas({ goals }, 40)), 1, 0.3),
      ...additions(scene, borrowed.slice(0, 24), 0.5, 0.2),
    ];
  },
};

const location: Rule = {
  name: 'the wrong place',
  chance: withCalls(byClass({ 'no-progress': 0.35, rewrite: 0.3, 'unknown-name': 0.02 }, 0.1, 0.25)),
  async propose(scene) {
    const proofs = (await hypotheses(scene))
      .filter(isProof)
      .map(({ name }) => name)
      .slice(0, 6);
    return calls(scene).flatMap(({ head, list, location: own }) => {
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

export const listRules = [flip, surplus, order, missingLocal, missingDefault, missingFromLibrary, location];
