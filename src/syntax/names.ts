// The names of constants, as Lean prints them.
import { NAME } from './lexer';

const PLAIN_PART = new RegExp(`^(${NAME}|\\d+|_@)$`, 'u');

/** The components, without their `«»`. */
export const partsOfName = (name: string): string[] => (name.match(/«[^»]*»|[^.]+/g) ?? []).map((part) => part.replace(/^«|»$/g, ''));

const joined = (parts: string[]): string =>
  parts.map((part) => (PLAIN_PART.test(part) && !part.includes('.') ? part : `«${part}»`)).join('.');

/** One spelling for each name: Lean's printers differ in where they put `«»`. */
export const canonicalName = (name: string): string => (/^[\w.]*$/.test(name) ? name : joined(partsOfName(name)));

/** The name without the prefix that makes it private. */
export function publicName(name: string): string {
  const parts = partsOfName(name);
  return parts[0] === '_private' ? joined(parts.slice(parts.indexOf('0') + 1)) : name;
}

/** The declaration that the user wrote, for a constant that Lean made from it, such as `t._proof_1` or `t.match_1`. */
export function sourceName(name: string): string {
  const parts = partsOfName(publicName(name));
  const made = parts.findIndex((part, index) => index > 0 && /^(_|(match|proof)_\d)/.test(part));
  return joined(parts.slice(0, made < 0 ? undefined : made));
}

export const isGenerated = (name: string): boolean => sourceName(name) !== publicName(name);
