// Takes the universe variables out of exactly printed terms.
import { mapChildren, subterms, type Term } from './term';

const LEVEL_VARIABLE = /(?<![\p{L}\p{N}_])(?!(?:max|imax|Type|Sort|Prop)\b)\p{L}[\p{L}\p{N}_'✝]*/gu;

/** The instance of a statement in which every type variable ranges over `Type`. */
export function atLowestLevels(statement: Term): Term {
  const ofSorts = new Set(subterms(statement).flatMap((each) => (each.kind === 'sort' && /^Sort (\S+)$/.exec(each.text)?.[1]) || []));
  const lower = (text: string): string => text.replace(LEVEL_VARIABLE, (name) => (ofSorts.has(name) ? '1' : '0'));
  const visit = (term: Term): Term => {
    if (term.kind === 'sort') return { ...term, text: lower(term.text) };
    return term.kind === 'constant' && term.levels ? { ...term, levels: lower(term.levels) } : mapChildren(term, visit);
  };
  return visit(statement);
}

/**
 * Leaves the levels to Lean, so that a term may be used at any types; nothing would fix those of a unit, so they are the lowest.
 * Each constant has its plain full name, also where a namespace made Lean print `_root_`.
 */
export function withoutLevels(term: Term): Term {
  if (term.kind === 'sort') return { ...term, text: term.text.replace(/ .*\p{L}.*/u, ' _') };
  if (term.kind !== 'constant') return mapChildren(term, withoutLevels);
  const { levels = '', ...bare } = { ...term, name: term.name.replace(/^_root_\./, '') };
  return /^P(Unit|Empty)(\.unit)?$/.test(bare.name) ? { ...bare, levels: levels.replace(/\{.*\p{L}.*/u, '{1}') } : bare;
}
