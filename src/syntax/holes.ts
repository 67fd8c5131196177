// Proposes a text's holes without Lean. `lean/holes.ts` has Lean confirm them.
import { columnAt, type Span } from '../text/text';
import { isGuard, OTHER_COMMANDS, outline, type Command } from './outline';
import { allBlocks, blocksIn } from './steps';
import type { Site, Target } from './target';

export const nameOf = ({ name, keyword }: Command): string => name?.text ?? keyword;

export const targetIn = (command: Command, kind: Target['kind'], site: Site): Target => ({
  kind,
  site,
  name: nameOf(command),
  declaration: { start: command.start, end: command.end },
});

/** The holes of a declaration, those in its statement too. */
export function holesIn(text: string, command: Command): Site[] {
  const { tokens, keyword, keywordAt, end, doc } = command;
  const isExpected = /\bsorry\b/.test(doc ?? '') && isGuard(command);
  if (OTHER_COMMANDS.has(keyword) || keyword.startsWith('#') || isExpected) return [];
  const isHole = (word: string, index: number): boolean =>
    (word === 'sorry' || word === 'admit') && !(/^[.`]$/.test(tokens[index - 1]!.text) && tokens[index - 1]!.end === tokens[index]!.start);
  const written = tokens.flatMap((token, index) =>
    token.start > keywordAt && isHole(token.text, index) ? [{ token, before: tokens[index - 1]!.text }] : [],
  );
  if (written.length === 0 && !tokens.some((token) => token.text === 'by')) return [];
  const blocks = allBlocks(blocksIn(text, { start: keywordAt, end }));
  const stepStarts = new Map(blocks.flatMap((block) => block.steps.map((step) => [step.start, block.kind] as const)));
  const sorries = written.flatMap(({ token: { start, end, text: word }, before }): Site[] => {
    if (stepStarts.get(start) === 'conv') return [];
    return [{ start, end, mode: word === 'admit' || before === '<;>' || stepStarts.has(start) ? 'tactic' : 'term' }];
  });
  const empty = blocks
    .filter(({ steps, kind, start }) => steps.length === 0 && kind === 'proof' && !/^ +_/.test(text.slice(start, start + 8)))
    .map(({ start }): Site => ({ start, end: start, mode: 'tactic' }));
  // `stop` with steps after it is a draft set aside, which is not ours to replace.
  const stops = blocks
    .flatMap(({ steps, kind }) => (kind === 'proof' ? steps.slice(-1) : []))
    .filter((step) => step.tokens.length === 1 && step.tokens[0]!.text === 'stop')
    .map(({ start, end }): Site => ({ start, end, mode: 'tactic' }));
  return [...sorries, ...empty, ...stops].sort((a, b) => a.start - b.start);
}

/** Each `sorry`, `admit` and empty block in a declaration. Some may stand for data. */
export const proposeHoles = (text: string): Target[] =>
  outline(text).commands.flatMap((command) => holesIn(text, command).map((site) => targetIn(command, 'hole', site)));

/** The end of the block that an "unsolved goals" error covers. */
export function earlyStop(text: string, command: Command, error: Span): Site | undefined {
  const blocks = allBlocks(blocksIn(text, { start: command.keywordAt, end: command.end }));
  for (const { kind, start, end, steps } of blocks) {
    const last = steps.at(-1);
    if (kind !== 'proof' || !last) continue;
    const isOnDone = last.start === error.start && last.tokens[0]!.text === 'done';
    const at = isOnDone
      ? steps.at(-2)?.end
      : start > error.start && end <= error.end && /^\s*;?$/.test(text.slice(end, error.end))
        ? error.end
        : undefined;
    if (at !== undefined) return { start: at, end: at, mode: 'tactic', column: columnAt(text, start) };
  }
  return undefined;
}
