// The changes that Lean's deprecation warnings ask for: of constants, named arguments, keywords and imports.
import type { Upgrade } from '../../gate/upgrade';
import type { Reference } from '../../lean/references';
import type { Message } from '../../lean/types';
import { lex } from '../../syntax/lexer';
import { publicName } from '../../syntax/names';
import { commandAt, outline } from '../../syntax/outline';
import { lineEnd, lineStart, slice } from '../../text/text';
import { retiredIn, successorIn } from './deprecations';

const replaced = (old: string, by: string): string => `replaced \`${old}\` with \`${by}\``;

/** The ways to write a deprecated constant's successor where the old name stands, the closest to the user's first. */
export function renamings(text: string, warning: Message, references: Reference[]): Upgrade[] {
  const [from, to] = [retiredIn(warning.text), successorIn(warning.text)];
  if (!from || !to) return [];
  const use = references.find(
    ({ constant, declares, start, end }) => !declares && publicName(constant) === from && warning.start <= start && end <= warning.end,
  );
  if (!use) return keywords(text, warning, from, to);
  const written = slice(text, use);
  if (!`.${from}`.endsWith(`.${written.replace(/^(_root_)?\./, '')}`)) return [];
  const dot = written.startsWith('.') ? '.' : '';
  const isField = dot !== '' || text[use.start - 1] === '.';
  const parts = to.split('.');
  const shortest = Math.min(parts.length, written.slice(dot.length).split('.').length);
  const spellings = isField
    ? [dot + parts.at(-1)!]
    : [...parts.slice(shortest - 1).map((_, more) => parts.slice(-shortest - more).join('.')), `_root_.${to}`];
  // Where the namespace was left out, the new one may not be open.
  const likely = written === from && !isField ? [to, `_root_.${to}`] : spellings;
  return likely.map((name) => ({
    edit: { start: use.start, end: use.end, text: name },
    summary: replaced(written, name),
    answers: warning,
    renames: { from, to },
  }));
}

/** A deprecated word that is no constant: a keyword, a tactic or an argument's name. An option's successor may mean the opposite. */
function keywords(text: string, warning: Message, from: string, to: string): Upgrade[] {
  const tokens = lex(text, warning);
  const token = tokens.find((each) => each.text === from);
  if (!token || from.includes('.') || text.slice(0, token.start).trimEnd().endsWith('set_option') || !commandAt(text, token.start))
    return [];
  const isArgument = warning.text.startsWith('parameter');
  return isArgument || /^(let_fun|cutsat)$/.test(from)
    ? [{ edit: { start: token.start, end: token.end, text: to }, summary: replaced(from, to), answers: warning }]
    : [];
}

/** A deprecated module names the imports that take its place. */
export function replacedImports(text: string, warning: Message): Upgrade[] {
  const [, old, listed] = /'(\S+)' has been deprecated: please replace this import by\n([^]*)/.exec(warning.text) ?? [];
  const { headerEnd, imports } = outline(text);
  const token = lex(text, { start: 0, end: headerEnd }).find((each) => each.text === old);
  if (!token) return [];
  const named = [...listed!.matchAll(/^import (\S+)/gm)].map(([, module]) => module!);
  const modules = [...new Set(named)].filter((module) => !imports.some((each) => each.module === module));
  const start = lineStart(text, token.start);
  const lead = text.slice(start, token.start);
  if (modules.length === 0) {
    const isAlone = /^(\w+ )+$/.test(lead) && lineEnd(text, token.end) === token.end;
    return isAlone
      ? [{ edit: { start, end: Math.min(text.length, token.end + 1), text: '' }, summary: `removed the deprecated import \`${old}\`` }]
      : [];
  }
  const summary = `replaced the import \`${old}\` with ${modules.map((module) => `\`${module}\``).join(', ')}`;
  return [{ edit: { start: token.start, end: token.end, text: modules.join(`\n${lead}`) }, summary }];
}
