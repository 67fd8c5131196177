// Makes a repair fit for review: it leaves no warning on the lines that it changed, and no `have` that it made idle.
import { diffLines } from 'diff';
import { isError } from '../../lean/errors';
import type { Message } from '../../lean/types';
import { lex, namesIn } from '../../syntax/lexer';
import { callsIn, spanOf } from '../../syntax/phrases';
import { allBlocks, blocksIn } from '../../syntax/steps';
import { applyEdits, contains, type Span } from '../../text/text';
import { successorIn } from '../upgrade/deprecations';
import { removeFrom, replace, type Fix } from './fix';
import type { RedText } from './red-text';
import { dropItem } from './rules/lists';
import type { RepairHost } from './trial-sites';

export interface Polished {
  text: string;
  /** What was done besides the repair's own fixes. */
  summaries: string[];
  /** Whether a warning is left that the repair may have caused. */
  warns: boolean;
}

const MOST_TRIES = 16;

/** The lines of the new text that the old one lacks. */
function changedLines(before: string, after: string): Span[] {
  let end = 0;
  return diffLines(`${before}\n`, `${after}\n`).flatMap(({ added, removed, value }) => {
    if (!removed) end += value.length;
    return added ? [{ start: end - value.length, end: end - 1 }] : [];
  });
}

function cures(text: string, warning: Message): Fix[] {
  const tokens = lex(text);
  const token = tokens.find(({ kind, end }) => kind === 'name' && end > warning.start);
  if (/^This simp argument is unused/.test(warning.text))
    return callsIn(tokens).flatMap((call) => {
      const index = call.items.findIndex((item) => contains(spanOf(item), warning.start));
      return index < 0 ? [] : dropItem(text, call, index);
    });
  if (/^try .simp. instead of .simpa./i.test(warning.text) && token?.text === 'simpa') return [replace(text, token, 'simp')];
  const successor = successorIn(warning.text);
  if (!successor || !token) return [];
  const asField = token.text.replace(/[^.]+$/, successor.split('.').at(-1)!);
  return [...new Set([asField, successor])].map((name) => replace(text, token, name));
}

/** The steps that name a fact which the old text used and the new one never mentions. The last comes first. */
function idleSteps(before: string, after: string): Fix[] {
  const uses = (text: string, name: string): number => namesIn(text).filter((each) => each.split('.')[0] === name).length;
  return allBlocks(blocksIn(after, { start: 0, end: after.length }))
    .flatMap(({ steps }) =>
      steps.slice(0, -1).flatMap(({ tokens: [head, name] }, index) => {
        const isIdle =
          /^(have|let)$/.test(head!.text) && name?.kind === 'name' && uses(after, name.text) === 1 && uses(before, name.text) > 1;
        return isIdle ? [{ ...removeFrom(after, steps, index), summary: `removed \`${name.text}\`, which is no longer needed` }] : [];
      }),
    )
    .sort((a, b) => b.edit.start - a.edit.start);
}

/** A warning that the old text had too is the user's, unless it is in a call that the repair changed. */
function isInherited(warning: Message, text: string, original: Pick<RedText, 'text' | 'warnings'>): boolean {
  const call = callsIn(lex(text)).findLast(({ head, list }) => contains({ start: head.start, end: list.end }, warning.start));
  const isKept = !call || original.text.includes(text.slice(call.head.start, call.list.end));
  return isKept && original.warnings.some((old) => old.text === warning.text);
}

/** `text` is `first` repaired. Undefined if it has an error after all. */
export async function polish(host: RepairHost, first: RedText, text: string): Promise<Polished | undefined> {
  const original = first.text;
  const warningsIn = async (candidate: string): Promise<Message[] | undefined> => {
    const messages = await (host.lints ?? host.messages)(candidate);
    if (!messages || messages.some(isError)) return undefined;
    const changed = changedLines(original, candidate);
    const isOurs = (warning: Message): boolean =>
      (changed.some((line) => contains(line, warning.start)) && !isInherited(warning, candidate, first)) ||
      (host.upgrades === true && successorIn(warning.text) !== undefined);
    return messages.filter((each) => each.severity === 'warning' && !/declaration uses .sorry/.test(each.text) && isOurs(each));
  };
  let warnings = await warningsIn(text);
  if (!warnings) return undefined;
  const summaries: string[] = [];
  const tried = new Set<string>();
  while (tried.size < MOST_TRIES) {
    const fixes = [...idleSteps(original, text), ...warnings.toReversed().flatMap((warning) => cures(text, warning))];
    const fix = fixes.find(({ summary }) => !tried.has(summary));
    if (!fix) break;
    tried.add(fix.summary);
    const next = applyEdits(text, [fix.edit]);
    const left = await warningsIn(next);
    if (!left || left.length > warnings.length) continue;
    [text, warnings] = [next, left];
    summaries.push(fix.summary);
  }
  return { text, summaries, warns: warnings.length > 0 };
}
