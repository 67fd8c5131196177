// Finds the definitions that a goal's proof may have to unfold.
import { lex, type Token } from '../lean/lexer';
import type { Catalogue } from './catalogue';
import { hash } from './features';
import { perFocus, type Focus } from './focus';
import { Scope } from './scope';
import { bestFirst, type Scored } from './similar';
import { looksLocal, readStatement, type Binder } from './statement';
import { votesFor } from './votes';
import { lastPart, NOTATION, parentOf, uncapitalise, wordsOf } from './words';

export interface Reached {
  id: number;
  /** 0 for one that the goal names, 1 for one that such a definition names, and so on. */
  depth: number;
  isInConclusion: boolean;
}

const MAX_DEPTH = 2;
const MAX_EXPANDED = 12;

const isDefinition = (catalogue: Catalogue, id: number): boolean => catalogue.kind(id) === 'def' && !catalogue.is(id, 'deprecated');

/** The full name at the head of a type. */
function typeName(catalogue: Catalogue, scope: Scope, type: Token[]): string | undefined {
  const id = scope.meaning(type.find(({ kind }) => kind === 'name')?.text ?? '')[0];
  return id === undefined ? undefined : catalogue.name(id);
}

/** The declarations that the tokens name. A field is looked up in its receiver's type where that is plain, else in any type that is around. */
function named(catalogue: Catalogue, scope: Scope, tokens: Token[], binders: Binder[], isAround: (namespace: string) => boolean): number[] {
  const types = new Map(binders.flatMap(({ names, type }) => names.map((name) => [name, typeName(catalogue, scope, type)] as const)));
  const anywhere = (field: string): number[] => catalogue.namesakes(field).filter((id) => isAround(parentOf(catalogue.name(id))));
  const resultOf = (id: number): string | undefined => typeName(catalogue, new Scope(catalogue, catalogue.detail(id)), readStatement(catalogue.detail(id).statement).left);
  const found = tokens.flatMap(({ kind, text, start }, index) => {
    if (kind !== 'name') return kind === 'symbol' && NOTATION.has(text) ? anywhere(NOTATION.get(text)!) : [];
    const isField = tokens[index - 1]?.end === start && tokens[index - 1]!.text.endsWith('.');
    const head = text.split('.')[0]!;
    const isLocal = !isField && (types.has(head) || looksLocal(head));
    const { ids, fields } = isField ? { ids: [], fields: text } : isLocal ? { ids: [], fields: text.slice(head.length) } : scope.resolve(text);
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

/** The definitions that the goal names, then those behind them. */
export const definitionsIn = perFocus((focus): Reached[] => {
  const { catalogue, scope, binders, sections } = focus;
  const namespaces = new Set([focus.name, ...binders.map(({ type }) => typeName(catalogue, scope, type) ?? '')].flatMap(wordsOf));
  const isAround = (namespace: string): boolean => namespace !== '' && (namespaces.has(lastPart(namespace)) || sections.has(hash(uncapitalise(lastPart(namespace)))));
  const reached = new Map<number, Reached>();
  const add = (ids: number[], depth: number, isInConclusion: boolean): void => {
    for (const id of ids) if (isDefinition(catalogue, id) && !reached.has(id)) reached.set(id, { id, depth, isInConclusion });
  };
  for (const { type } of focus.conclusions) add(named(catalogue, scope, type, binders, isAround), 0, true);
  for (const { type, bracket } of binders) if (bracket !== '[') add(named(catalogue, scope, type, binders, isAround), 0, false);
  // Entries added while iterating are visited too, nearest first.
  let expanded = 0;
  for (const { id, depth, isInConclusion } of reached.values()) {
    if (depth >= MAX_DEPTH || expanded++ >= MAX_EXPANDED) break;
    const [detail, name] = [catalogue.detail(id), catalogue.name(id)];
    const own = readStatement(`${detail.variables} ${detail.statement}`).binders;
    const helpers = lex(detail.proof).flatMap(({ text }) => catalogue.find(`${name}.${text}`) ?? []);
    const isNearby = (namespace: string): boolean => namespace === parentOf(name) || isAround(namespace);
    add([...helpers, ...named(catalogue, new Scope(catalogue, detail), lex(detail.proof), own, isNearby)], depth + 1, isInConclusion);
  }
  return [...reached.values()];
});

export const definitionsFor = perFocus((focus: Focus): Scored[] => {
  const { catalogue } = focus;
  const { similar, carried, recent } = votesFor(focus);
  const reached = new Map(definitionsIn(focus).map((each) => [each.id, each]));
  const ids = [...new Set([...reached.keys(), ...carried.keys(), ...similar.keys(), ...recent.keys()])].filter((id) => isDefinition(catalogue, id));
  const score = (id: number): number => {
    const { depth = 4, isInConclusion = false } = reached.get(id) ?? {};
    const votes = 3 * Math.sqrt(carried.get(id) ?? 0) + Math.sqrt(similar.get(id) ?? 0) + Math.sqrt(recent.get(id) ?? 0);
    return 4 - depth + Number(isInConclusion) + Number(catalogue.isOwn(id)) + votes;
  };
  return bestFirst(ids.map((id) => ({ id, score: score(id) })));
});
