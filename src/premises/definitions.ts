// Finds the definitions that a goal's proof may have to unfold.
import type { Binder } from '../syntax/binders';
import { lex, namesIn, type Token } from '../syntax/lexer';
import type { Catalogue } from './catalogue';
import { wordFeature } from './features';
import { overlapsOf, queryOf, type Focus } from './focus';
import { memoised, once } from './memo';
import { Scope } from './scope';
import { kindIn } from './shard';
import { bestFirst, closeness, type Scored } from './similar';
import { mayBeAutoBound, readStatement } from './statement';
import { votesFor } from './votes';
import { DEFINITION, weigh, type Signals } from './weights';
import { lastPart, NOTATION, parentOf, uncapitalise, wordsOf } from './words';

export interface Reached {
  id: number;
  /** 0 for one that the goal names, 1 for one that such a definition names, and so on. */
  depth: number;
  isInConclusion: boolean;
}

/** Both set by hand, not fitted: each body costs time to read, and leads further from the goal. */
const MAX_EXPANDED = 8;
const MAX_INSTANCES = 3;
/** No proof unfolds these, however often it cites them. */
const PLUMBING = /^(inferInstance(As)?|absurd|rfl|Mathlib\.(Tactic|Meta)\..*)$/;

/** A class's method unfolds to what its instance says. */
export function isDefinition(catalogue: Catalogue, id: number): boolean {
  const parent = catalogue.kind(id) === 'other' ? catalogue.find(parentOf(catalogue.name(id))) : undefined;
  const isMethod = parent !== undefined && catalogue.kind(parent) === 'class' && catalogue.detail(id).statement !== '';
  return (isMethod || catalogue.kind(id) === 'def') && !catalogue.is(id, 'deprecated') && !PLUMBING.test(catalogue.name(id));
}

/** The full name at the head of a type. */
function typeName(catalogue: Catalogue, scope: Scope, type: Token[]): string | undefined {
  const id = scope.meaning(type.find(({ kind }) => kind === 'name')?.text ?? '')[0];
  return id === undefined ? undefined : catalogue.name(id);
}

/** The declarations that the tokens name. A field is looked up in its receiver's type where that is plain, else in any type that is around. */
function named(catalogue: Catalogue, scope: Scope, tokens: Token[], binders: Binder[], isAround: (namespace: string) => boolean): number[] {
  const types = new Map(binders.flatMap(({ names, type }) => names.map((name) => [name, typeName(catalogue, scope, type)] as const)));
  const anywhere = (field: string): number[] => catalogue.namesakes(field).filter((id) => isAround(parentOf(catalogue.name(id))));
  const resultOf = (id: number): string | undefined =>
    typeName(catalogue, new Scope(catalogue, catalogue.detail(id)), readStatement(catalogue.detail(id).statement).left);
  const found = tokens.flatMap(({ kind, text, start }, index) => {
    if (kind !== 'name') return kind === 'symbol' && NOTATION.has(text) ? anywhere(NOTATION.get(text)!) : [];
    const isField = tokens[index - 1]?.end === start && tokens[index - 1]!.text.endsWith('.');
    const head = text.split('.')[0]!;
    const isLocal = !isField && (types.has(head) || (mayBeAutoBound(head) && !scope.meaning(head).some((id) => catalogue.isOwn(id))));
    const { ids, fields } = isField
      ? { ids: [], fields: text }
      : isLocal
        ? { ids: [], fields: text.slice(head.length) }
        : scope.resolve(text);
    const reached = [...ids];
    let type = isLocal ? types.get(head) : undefined;
    for (const field of fields.split('.').filter(Boolean)) {
      const id = type === undefined ? undefined : catalogue.find(`${type}.${field}`);
      reached.push(...(id === undefined ? anywhere(field) : [id]));
      type = id === undefined ? undefined : resultOf(id);
    }
    return reached;
  });
  return [...new Set(found)];
}

/** For the instances about the goal's types, the methods that the goal uses, each with the instance that defines it. */
const methodsIn = once((focus: Focus): { method: number; instance: number }[] => {
  const { catalogue, features } = focus;
  const used = new Set([...features.left, ...features.right, ...features.given]);
  const instances = catalogue.search(queryOf(focus, { left: 1, right: 1, given: 1 }), 30, (flags) => kindIn(flags) === 'instance');
  const found = instances.flatMap((instance) => {
    const [head, ...types] = catalogue.features(instance).left;
    if (head === undefined || !types.length || !types.every((type) => used.has(type))) return [];
    const detail = catalogue.detail(instance);
    const className = typeName(catalogue, new Scope(catalogue, detail), readStatement(detail.statement).left);
    const fields = className
      ? [uncapitalise(lastPart(className)), lastPart(className).toLowerCase(), ...namesIn(detail.proof)].filter((field) =>
          used.has(wordFeature(field)),
        )
      : [];
    const methods = [...new Set(fields)].flatMap((field) => catalogue.find(`${className}.${field}`) ?? []);
    return methods.map((method) => ({ method, instance, score: overlapsOf(focus, instance).left.anywhere + closeness(focus, instance) }));
  });
  return bestFirst(found).slice(0, MAX_INSTANCES);
});

const bodyReader = once((catalogue: Catalogue) =>
  memoised((id: number): number[] => {
    const [detail, name] = [catalogue.detail(id), catalogue.name(id)];
    const [body, { binders }] = [lex(detail.proof), readStatement(`${detail.variables} ${detail.statement}`)];
    const helpers = body.flatMap(({ kind, text }) => (kind === 'name' ? (catalogue.find(`${name}.${text}`) ?? []) : []));
    const around = new Set([name, ...namesIn(`${detail.variables} ${detail.statement}`)].flatMap(wordsOf));
    return [...helpers, ...named(catalogue, new Scope(catalogue, detail), body, binders, (namespace) => around.has(lastPart(namespace)))];
  }),
);

/** The definitions that the goal names, then those behind them. */
export const definitionsIn = once((focus: Focus): Reached[] => {
  const { catalogue, scope, binders, sections } = focus;
  const namespaces = new Set([focus.name, ...binders.map(({ type }) => typeName(catalogue, scope, type) ?? '')].flatMap(wordsOf));
  const isAround = (namespace: string): boolean =>
    namespace !== '' && (namespaces.has(lastPart(namespace)) || sections.has(wordFeature(lastPart(namespace))));
  const reached = new Map<number, Reached>();
  const add = (ids: number[], depth: number, isInConclusion: boolean): void => {
    for (const id of ids) if (isDefinition(catalogue, id) && !reached.has(id)) reached.set(id, { id, depth, isInConclusion });
  };
  for (const { type } of focus.statements) add(named(catalogue, scope, type, binders, isAround), 0, true);
  for (const { type, bracket } of binders) if (bracket !== '[') add(named(catalogue, scope, type, binders, isAround), 0, false);
  const expand = (id: number, depth: number, isInConclusion: boolean): void => add(bodyReader(catalogue)(id), depth, isInConclusion);
  for (const { id, isInConclusion } of [...reached.values()].slice(0, MAX_EXPANDED)) expand(id, 1, isInConclusion);
  for (const { method, instance } of methodsIn(focus.outer ?? focus)) {
    add([method], 1, true);
    expand(instance, 1, true);
  }
  for (const { id, isInConclusion } of [...reached.values()].filter(({ depth }) => depth === 1).slice(0, MAX_EXPANDED / 2))
    expand(id, 2, isInConclusion);
  return [...reached.values()];
});

export function definitionSignals(focus: Focus): { id: number; signals: Signals<typeof DEFINITION> }[] {
  const { catalogue, scope, features } = focus;
  const { similar, carried, recent } = votesFor(focus);
  const reached = new Map(definitionsIn(focus).map((each) => [each.id, each]));
  const ids = [...new Set([...reached.keys(), ...carried.keys(), ...similar.keys(), ...recent.keys()])].filter((id) =>
    isDefinition(catalogue, id),
  );
  return ids.map((id) => {
    const { depth, isInConclusion } = reached.get(id) ?? {};
    const word = wordFeature(lastPart(catalogue.name(id)));
    const signals = {
      named: Number(depth === 0),
      behind: Number(depth === 1),
      farBehind: Number(depth === 2),
      inConclusion: Number(isInConclusion === true),
      inName: Number(features.words.includes(word)),
      rarity: catalogue.rarity(word),
      votes: Math.sqrt(similar.get(id) ?? 0),
      carried: Math.sqrt(carried.get(id) ?? 0),
      recent: Math.sqrt(recent.get(id) ?? 0),
      closeness: closeness(focus, id),
      near: Number(scope.isNear(id)),
      ownPopularity: Math.log1p(catalogue.citations(id).own),
      method: Number(catalogue.kind(id) !== 'def'),
    };
    return { id, signals };
  });
}

export const definitionsFor = once((focus: Focus): Scored[] =>
  bestFirst(definitionSignals(focus).map(({ id, signals }) => ({ id, score: weigh(DEFINITION, signals) }))),
);
