// The goal that a lookup is about, and how much of it an entry shares.
import type { Binder } from '../syntax/binders';
import type { Catalogue } from './catalogue';
import { featuresOf, SECTIONS, type Described, type Features, type Section } from './features';
import { memoised, once } from './memo';
import type { Scope } from './scope';
import { goalAsStatement, localsOf, readStatement, type Statement } from './statement';
import { parentOf } from './words';

export interface Focus {
  /** The theorem's full name. */
  name: string;
  /** Set for a goal from inside a proof. A search asks about hundreds of those, so they reuse what was found for the theorem. */
  outer?: Focus;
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
  statements: Statement[];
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
/**
 * The share of their symbols that a theorem's conclusion and its own goal have in common, at least. Set by hand, well below 1, because
 * Lean prints a statement otherwise than it was written.
 */
const SAME_GOAL = 0.6;

export const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

const union = (...lists: Iterable<number>[]): number[] => [...new Set(lists.flatMap((list) => [...list]))];

const printedAs = (goal: string): Described => ({ name: '', statement: goalAsStatement(goal), variables: '', proof: '' });

/** Whether a goal is still the theorem's own, and not one from further inside its proof. */
export function isOwnGoal(catalogue: Catalogue, declared: Described, goal: string): boolean {
  const [ours, theirs] = [declared, printedAs(goal)].map(featuresOf).map(({ left, right }) => union(left, right)) as [number[], number[]];
  return 2 * catalogue.mass(ours, (feature) => theirs.includes(feature)) >= SAME_GOAL * catalogue.mass([...ours, ...theirs]);
}

/** Source text compares best with source text, so a theorem's statement leads, and its goals as printed add to it. */
export function focusOn(catalogue: Catalogue, scope: Scope, declared: Described, goals: string[], outer?: Focus): Focus {
  const sources = [declared, ...goals.map(printedAs)];
  const each = sources.map(featuresOf);
  const merged = (section: Section): number[] => union(...each.map((features) => features[section]));
  const given = union(merged('given'), outer?.features.left ?? [], outer?.features.right ?? []);
  const features = { ...each[0]!, left: merged('left'), right: merged('right'), given, cites: [] };
  const sections = new Map<number, number>();
  for (const section of COMPARED)
    for (const feature of features[section]) sections.set(feature, (sections.get(feature) ?? 0) | bit(section));
  const mass = Object.fromEntries(SECTIONS.map((section) => [section, catalogue.mass(features[section])])) as Focus['mass'];
  const statements = sources.map(({ variables, statement }) => readStatement(`${variables} ${statement}`));
  const [stated, shown] = statements as [Statement, Statement?];
  const locals = shown ? new Set(shown.binders.flatMap(({ names }) => names)) : localsOf(stated);
  const kept = stated.binders.filter(({ names }) => names.every((name) => locals.has(name)));
  const binders = [
    ...kept,
    ...(shown?.binders ?? []).filter(({ names }) => !kept.some((binder) => names.some((name) => binder.names.includes(name)))),
  ];
  return { name: declared.name, catalogue, scope, outer, features, sections, mass, statements, binders, locals };
}

/** Goals from inside the proof of `outer`. They have no name of their own, only its namespace. */
export function focusWithin(outer: Focus, goals: string[]): Focus {
  return focusOn(outer.catalogue, outer.scope, { ...printedAs(goals[0]!), name: `${parentOf(outer.name)}.` }, goals, outer);
}

function compare({ catalogue, sections }: Focus, id: number): Record<Section, Overlap> {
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

const comparer = once((focus: Focus) => memoised((id: number) => compare(focus, id)));

export const overlapsOf = (focus: Focus, id: number): Record<Section, Overlap> => comparer(focus)(id);

/** The focus as a query for `Catalogue.search`, with a factor for each section. */
export function queryOf({ catalogue, features }: Focus, factors: Partial<Record<Section, number>>): Map<number, number> {
  const query = new Map<number, number>();
  for (const section of COMPARED) {
    for (const feature of factors[section] ? features[section] : [])
      query.set(feature, Math.max(query.get(feature) ?? 0, factors[section]! * catalogue.rarity(feature)));
  }
  return query;
}
