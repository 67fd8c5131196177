// Resolves names as Lean's `resolveGlobalName` does, and finds the shortest spelling of a declaration.
import type { Catalogue } from './catalogue';
import type { Open } from './surroundings';
import { enclosing, parentOf } from './words';

const ROOT = '_root_.';
/** A declaration may have one of these as its last part, but that alone cannot be written. */
const RESERVED = new Set(
  'at by do else end from fun have if in let match open show then where with exists forall calc using instance prefix infix postfix local universe'.split(
    ' ',
  ),
);

export interface Resolved {
  ids: number[];
  /** What is left of the name, such as `.symm`; it starts with a dot or is empty. */
  fields: string;
}

export class Scope {
  private readonly namespaces: string[];
  /** With full names. */
  private readonly opens: Open[] = [];
  private readonly meanings = new Map<string, number[]>();

  constructor(
    private readonly catalogue: Catalogue,
    { namespace, opens }: { namespace: string; opens: Open[] },
    /** The full name of the declaration that is being written. */
    private readonly self = '',
  ) {
    this.namespaces = enclosing(namespace);
    for (const open of opens) {
      const within = (outer: string): string => `${outer}.${open.name}`;
      const inScope = [...enclosing(open.within).map(within), open.name.replace(ROOT, '')].find((name) => catalogue.isNamespace(name));
      const throughOpens = this.opens.flatMap(({ name, only }) => (!only && catalogue.isNamespace(within(name)) ? [within(name)] : []));
      for (const name of new Set([inScope ?? [], throughOpens].flat())) this.opens.push({ ...open, name });
    }
  }

  private within(namespace: string, name: string): number[] {
    const full = namespace ? `${namespace}.${name}` : name;
    const [id, exported] = [this.catalogue.find(full), this.catalogue.exported(full)];
    const isReachable = (each: number): boolean => name.includes('.') || !this.catalogue.is(each, 'protected');
    return [...(id !== undefined && (!namespace || isReachable(id)) ? [id] : []), ...exported.filter(isReachable)];
  }

  private lookUp(name: string): number[] {
    for (const namespace of this.namespaces) {
      const ids = this.within(namespace, name);
      if (ids.length) return ids;
    }
    const exact = name.includes('.') ? this.catalogue.find(name.startsWith(ROOT) ? name.slice(ROOT.length) : name) : undefined;
    if (exact !== undefined) return [exact];
    const opened = this.opens.flatMap(({ name: namespace, only, hiding }) => {
      if (only) return only.includes(name.split('.')[0]!) ? (this.catalogue.find(`${namespace}.${name}`) ?? []) : [];
      return hiding?.includes(name) ? [] : this.within(namespace, name);
    });
    return [...new Set([...this.within('', name), ...opened])];
  }

  /** The declarations that the whole name may mean; with several, it is overloaded. */
  meaning(name: string): number[] {
    const ids = this.meanings.get(name) ?? this.lookUp(name);
    this.meanings.set(name, ids);
    return ids;
  }

  /** The meaning of the longest prefix that has one. */
  resolve(name: string): Resolved {
    for (let prefix = name; prefix; prefix = parentOf(prefix)) {
      const ids = this.meaning(prefix);
      if (ids.length) return { ids, fields: name.slice(prefix.length) };
    }
    return { ids: [], fields: '' };
  }

  /** Whether a local takes the name first. Inside a declaration, each tail of its own name is a recursive call. */
  isHidden(name: string, locals: ReadonlySet<string>): boolean {
    return locals.has(name.split('.')[0]!) || `.${this.self}`.endsWith(`.${name}`);
  }

  /** The shortest name that means this declaration alone and that nothing hides. */
  spell(id: number, locals: ReadonlySet<string>): string {
    const full = this.catalogue.name(id);
    const parts = full.match(/«[^»]*»|[^.]+/g) ?? [];
    const suffixes = parts.map((_, index) => parts.slice(-1 - index).join('.'));
    const isExact = (name: string): boolean => this.meaning(name).length === 1 && this.meaning(name)[0] === id;
    return suffixes.find((name) => isExact(name) && !RESERVED.has(name) && !this.isHidden(name, locals)) ?? ROOT + full;
  }

  /** Whether the declaration's namespace is current or open here. */
  isNear(id: number): boolean {
    const namespace = parentOf(this.catalogue.name(id));
    return !namespace || this.namespaces.includes(namespace) || this.opens.some(({ name }) => name === namespace);
  }
}
