// The goal that a lookup is about, and how much of it an entry shares.
import type { Catalogue } from './catalogue';
import { featuresOf, SECTIONS, type Described, type Features, type Section } from './features';
import type { Scope } from './scope';
import { goalAsStatement, readStatement, type Binder, type Statement } from './statement';

export interface Focus extends Described {
  catalogue: Catalogue;
  scope: Scope;
  features: Features;
  /** For each feature, a bit for each section that holds it. */
  sections: Map<number, number>;
  /** The summed rarity of each section. */
  mass: Record<Section, number>;
  /** The hypotheses and variables that a proof can name. */
  binders: Binder[];
  locals: Set<string>;
  /** The goal as stated and as printed. */
  conclusions: Statement[];
}

/** The summed rarity of one section of an entry: all of it, and the parts in the focus's same section, in its conclusion, and anywhere in it. */
export interface Overlap {
  all: number;
  same: number;
  concluded: number;
  anywhere: number;
}

const bit = (section: Section): number => 1 << SECTIONS.indexOf(section);
const CONCLUSION = bit('left') | bit('right');
const COMPARED = SECTIONS.filter((section) => section !== 'cites');
/** A goal that shares less than this with its theorem's conclusion comes from further inside the proof. */
const SAME_GOAL = 0.6;

export const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

const union = (...lists: Iterable<number>[]): number[] => [...new Set(lists.flatMap((list) => [...list]))];

function massOf(catalogue: Catalogue, features: Iterable<number>): number {
  let mass = 0;
  for (const feature of features) mass += catalogue.rarity(feature);
  return mass;
}

function agreement(catalogue: Catalogue, a: Features, b: Features): number {
  const [ours, theirs] = [union(a.left, a.right), union(b.left, b.right)];
  const shared = ours.filter((feature) => theirs.includes(feature));
  return ours.length + theirs.length ? ratio(2 * massOf(catalogue, shared), massOf(catalogue, [...ours, ...theirs])) : 1;
}

/** Source text compares best with source text, so the statement leads as long as the goal is still the theorem's own. */
export function focusOn(catalogue: Catalogue, scope: Scope, declared: Described, goals: string[]): Focus {
  const printed = goals.map((goal) => ({ name: '', statement: goalAsStatement(goal), variables: '', proof: '' }));
  const [stated, shown] = [featuresOf(declared), printed.map(featuresOf)];
  const isOwnGoal = !shown[0] || agreement(catalogue, stated, shown[0]) >= SAME_GOAL;
  const sources = isOwnGoal ? [stated, ...shown] : shown;
  const merged = (section: Section): number[] => union(...sources.map((features) => features[section]));
  const given = union(merged('given'), isOwnGoal ? [] : union(stated.given, stated.left, stated.right));
  const features = { ...stated, left: merged('left'), right: merged('right'), given, shape: sources[0]!.shape, cites: [] };
  const sections = new Map<number, number>();
  for (const section of COMPARED) for (const feature of features[section]) sections.set(feature, (sections.get(feature) ?? 0) | bit(section));
  const mass = Object.fromEntries(SECTIONS.map((section) => [section, massOf(catalogue, features[section])])) as Focus['mass'];
  const statedBinders = readStatement(`${declared.variables} ${declared.statement}`).binders;
  const shownBinders = printed[0] ? readStatement(printed[0].statement).binders : statedBinders;
  const locals = new Set(shownBinders.flatMap(({ names }) => names));
  const kept = isOwnGoal ? statedBinders.filter(({ names }) => names.every((name) => locals.has(name))) : [];
  const binders = [...kept, ...shownBinders.filter(({ names }) => !kept.some((binder) => names.some((name) => binder.names.includes(name))))];
  const text = isOwnGoal ? declared : { ...printed[0]!, name: declared.name };
  const conclusions = [...(isOwnGoal ? [declared] : []), ...printed].map(({ statement }) => readStatement(statement));
  return { ...text, catalogue, scope, features, sections, mass, binders, locals, conclusions };
}

export function overlapsOf({ catalogue, sections }: Focus, id: number): Record<Section, Overlap> {
  const features = catalogue.features(id);
  const overlaps = {} as Record<Section, Overlap>;
  for (const section of COMPARED) {
    const overlap = (overlaps[section] = { all: 0, same: 0, concluded: 0, anywhere: 0 });
    const [list, own] = [features[section], bit(section)];
    for (let at = 0; at < list.length; at++) {
      const [rarity, held] = [catalogue.rarity(list[at]!), sections.get(list[at]!) ?? 0];
      overlap.all += rarity;
      if (held & own) overlap.same += rarity;
      if (held & CONCLUSION) overlap.concluded += rarity;
      if (held) overlap.anywhere += rarity;
    }
  }
  return overlaps;
}

/** The focus as a query for `Catalogue.search`, with a factor for each section. */
export function queryOf({ catalogue, features }: Focus, factors: Partial<Record<Section, number>>): Map<number, number> {
  const query = new Map<number, number>();
  for (const section of COMPARED) {
    for (const feature of factors[section] ? features[section] : []) query.set(feature, Math.max(query.get(feature) ?? 0, factors[section]! * catalogue.rarity(feature)));
  }
  return query;
}

/** Computes a value once for each focus. */
export function perFocus<T>(compute: (focus: Focus) => T): (focus: Focus) => T {
  const values = new WeakMap<Focus, T>();
  return (focus) => values.get(focus) ?? values.set(focus, compute(focus)).get(focus)!;
}
