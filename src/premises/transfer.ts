// Carries the proofs of similar theorems over to a goal.
import { applyEdits } from '../text/text';
import { staleness } from './counterpart';
import { definitionsFor } from './definitions';
import { ratio, type Focus } from './focus';
import { applied, widened, without } from './loosen';
import { once } from './memo';
import { lemmasFor } from './premises';
import { bestFirst, neighboursOf, type Scored } from './similar';
import { carry, type Carried, type Option } from './slots';
import { assumptionsOf, type Statement } from './statement';
import { TRANSFER, weigh, type Signals } from './weights';
import { lastPart } from './words';

export interface Transfer {
  script: string;
  source: number;
  /** An estimate of the chance that it is, token for token, the proof that the author would have written. */
  score: number;
}

/** These three are set by hand, not fitted, to bound the work. A search has hundreds of inner goals, so those get fewer neighbours. */
const NEIGHBOURS = 32;
const INNER_NEIGHBOURS = 8;
const VARIANTS = 6;
/** The logarithm of the rank of a declaration that the goal does not lead to. Set by hand: about the 150th place. */
const UNRANKED = 5;
/** How many neighbours also give looser scripts. Set by hand, as each script costs a run of Lean. */
const ADAPTED = 10;
/** The rarity of a word that marks a lemma as being about the neighbour. Set by hand: a word that under one entry in 12 has. */
const STALE = 2.5;

interface Choice {
  options: Option[];
  score: number;
}

/** The likeliest ways to fill all the slots, and the way that changes least. */
function choicesOf({ slots, proof }: Carried): Choice[] {
  let beam: Choice[] = [{ options: [], score: 0 }];
  for (const slot of slots) {
    beam = bestFirst(
      beam.flatMap(({ options, score }) => slot.options.map((option) => ({ options: [...options, option], score: score + option.score }))),
    ).slice(0, VARIANTS);
  }
  const cited = new Set(proof.cited);
  const unchanged = slots.map(
    ({ original, options }) => options.find(({ text, id }) => (id === undefined ? text === original : cited.has(id))) ?? options[0]!,
  );
  const isNew = !beam.some(({ options }) => options.every((option, index) => option === unchanged[index]));
  return isNew ? [...beam, { options: unchanged, score: unchanged.reduce((sum, { score }) => sum + score, 0) }] : beam;
}

function filled({ proof, slots }: Carried, options: Option[]): string {
  const edits = slots.flatMap(({ spans }, index) => spans.map((span) => ({ ...span, text: options[index]!.text })));
  return applyEdits(proof.script, edits);
}

const hypotheses = (statement: Pick<Statement, 'binders' | 'type'>): number => Math.min(3, assumptionsOf(statement).length);
const hypothesesOf = once(({ binders, statements }: Focus) => hypotheses({ binders, type: statements.flatMap(({ type }) => type) }));

interface Variant {
  script: string;
  source: number;
  /** The options that it is made of. */
  options: Option[];
  signals: Signals<typeof TRANSFER>;
}

export function transferSignals(focus: Focus): Variant[] {
  const { catalogue } = focus;
  const ranks = new Map([lemmasFor(focus), definitionsFor(focus)].flatMap((list) => list.map(({ id }, rank) => [id, Math.log(1 + rank)])));
  const neighbours = neighboursOf(focus, focus.outer ? INNER_NEIGHBOURS : NEIGHBOURS);
  return neighbours.flatMap(({ id: source, score: similarity }: Scored) => {
    const carried = carry(focus, source);
    if (!carried) return [];
    const { pairing, proof } = carried;
    return choicesOf(carried).map(({ options, score }) => {
      const ids = options.flatMap(({ id }) => id ?? []);
      const words = [...new Set(ids.flatMap((id) => catalogue.features(id).words))];
      const script = filled(carried, options);
      const doubts = ids.map((id) => ranks.get(id) ?? UNRANKED);
      const signals = {
        bias: 1,
        similarity,
        behindBest: similarity - neighbours[0]!.score,
        likelihood: score,
        unknown: Math.sqrt(options.filter(({ flaw }) => flaw === 'unknown').length),
        unbound: Math.sqrt(options.filter(({ flaw }) => flaw === 'unbound').length),
        stale: Math.sqrt(ids.reduce((sum, id) => sum + staleness(pairing, id), 0)),
        own: Number(catalogue.isOwn(source)),
        namesake: Number(lastPart(catalogue.name(source)) === lastPart(focus.name)),
        citesNamesake: Number(ids.some((id) => lastPart(catalogue.name(id)) === lastPart(focus.name))),
        unusedHypotheses: Math.abs(hypothesesOf(focus) - hypotheses(proof.statement)),
        meanRank: ratio(
          doubts.reduce((sum, doubt) => sum + doubt, 0),
          doubts.length,
        ),
        worstRank: Math.max(0, ...doubts),
        citesNothing: Number(!ids.length),
        verbatim: Number(script === proof.script),
        term: Number(script.startsWith('exact')),
        foreign: Math.sqrt(catalogue.mass(words, (word) => !pairing.ours.has(word))),
        covered: Math.min(
          1,
          ratio(
            catalogue.mass(words, (word) => focus.features.words.includes(word)),
            focus.mass.words,
          ),
        ),
      };
      return { script, source, options, signals };
    });
  });
}

const chance = (signals: Signals<typeof TRANSFER>): number => 1 / (1 + Math.exp(-weigh(TRANSFER, signals)));

/** Looser forms of a neighbour's best variant. They are seldom what an author writes, but close goals that the exact forms just miss. */
function adaptations(focus: Focus, { script, source, options, signals }: Variant): Transfer[] {
  const { pairing, slots, proof } = carry(focus, source)!;
  const written = (id: number): string => focus.scope.spell(id, focus.locals);
  const flawed = options.flatMap(({ text, flaw }) => (flaw ? [text] : []));
  const stale = options.flatMap(({ text, id }) => (id !== undefined && staleness(pairing, id) > STALE ? [text] : []));
  const sound = without(script, flawed, assumptionsOf(proof.statement));
  const definitions = definitionsFor(focus)
    .slice(0, 2)
    .filter(
      ({ id }) =>
        focus.catalogue.isOwn(id) || options.some((option) => option.id !== undefined && focus.catalogue.kind(option.id) === 'def'),
    );
  const runnersUp = slots
    .flatMap((slot) => slot.options.slice(1, 2))
    .flatMap(({ id, score }) => (id !== undefined && score > -3 ? [written(id)] : []));
  const facts = hypothesesOf(focus) > 0 ? ['*'] : [];
  const lemmas = lemmasFor(focus)
    .filter(
      ({ id }) => !focus.catalogue.is(id, 'simp') && !focus.catalogue.is(id, 'unproved') && !options.some((option) => option.id === id),
    )
    .slice(0, 3)
    .map(({ id }) => written(id));
  // Each form's share of the chance is set by hand, broadly lower the more it changes. Only Lean could tell which ones close a goal, so
  // they cannot be fitted to authors' proofs.
  const forms: [string, number][] = [
    [sound, 0.7],
    [applied(script), 0.5],
    [without(sound, stale), 0.35],
    [widened(sound, [...definitions.slice(0, 1).map(({ id }) => written(id)), ...facts]), 0.5],
    [widened(sound, [...runnersUp, ...lemmas.slice(0, 1), ...facts]), 0.4],
    [widened(without(sound, stale), [...definitions.map(({ id }) => written(id)), ...lemmas, ...facts]), 0.3],
    [widened(sound, [...lemmas.slice(1, 2), ...facts]), 0.15],
  ];
  const base = chance({ ...signals, unknown: 0, unbound: 0 });
  return forms.flatMap(([form, share]) => (form && form !== script ? [{ script: form, source, score: share * base }] : []));
}

/** Best first. A script that several neighbours lead to is the likelier for it. */
export const transfersTo = once((focus: Focus): Transfer[] => {
  const variants = bestFirst(transferSignals(focus).map((variant) => ({ ...variant, score: chance(variant.signals) })));
  const leading = variants
    .filter(({ source }, index) => variants.findIndex((other) => other.source === source) === index)
    .slice(0, focus.outer ? 2 : ADAPTED);
  const merged = new Map<string, Transfer>();
  for (const { script, source, score } of bestFirst([...variants, ...leading.flatMap((variant) => adaptations(focus, variant))])) {
    const key = script.replace(/(?<=\S) +|(?<=,)\n */g, ' ');
    const first = merged.get(key);
    // Neighbours are not independent evidence, so a further one counts half: set by hand.
    if (first) first.score += ((1 - first.score) * score) / 2;
    else merged.set(key, { script, source, score });
  }
  return bestFirst([...merged.values()]);
});
