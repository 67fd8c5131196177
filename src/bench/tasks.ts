// A task is a file's text that ends at one theorem, whose proof is `sorry`. It exists only in memory.
// Provers see that text and what it imports, so neither the proof, nor the rest of the file, nor an importer can reach them.
import { dirname, sep } from 'node:path';
import { findFiles } from '../engine/files';
import { digest } from '../engine/journal';
import { pathFrom } from '../engine/results';
import { findProject } from '../lean/project';
import { readSource } from '../lean/source';
import { Problem } from '../problem';
import { scan } from '../syntax/lexer';
import { commandAt, outline, THEOREMS, type Command } from '../syntax/outline';
import { applyEdits, indentAt, Lines, normalise } from '../text/text';

export interface BenchTask {
  /** The same on every machine. */
  id: string;
  /** Where Lean takes the text to be. The file need not exist. */
  path: string;
  /** An informal proof that the benchmark supplies. */
  hint?: string;
  /** Made on demand, since most tasks are not sampled. It throws a `Problem` if the theorem cannot be masked. */
  text(): Promise<string>;
}

/** The text up to the end of the command's statement, with `sorry` as the proof. */
export function mask(text: string, command: Command): string {
  if (command.mutual) throw new Problem('file', 'It is in a mutual block, which cannot be cut short.');
  const statement = command.tokens.filter(({ end }) => end <= (command.body?.start ?? command.end));
  const last = statement.findLast((token) => token.text !== ':=')!;
  return `${text.slice(0, last.end)} := by\n${' '.repeat(indentAt(text, command.keywordAt) + 2)}sorry\n`;
}

/** Masks the proof, and blanks the docstring and the comments just above, which often sketch it. Lines keep their numbers. */
export function maskWithComments(text: string, command: Command): string {
  const start = commandAt(text, command.start - 1)?.end ?? outline(text).headerEnd;
  const comments = scan(text, { start, end: command.keywordAt }).filter(({ kind }) => kind === 'comment' || kind === 'doc');
  return applyEdits(
    mask(text, command),
    comments.map((comment) => ({ ...comment, text: comment.text.replace(/[^\n]+/g, '') })),
  );
}

/** An unproved theorem may be false, and a deprecated one names the lemma that proves it. */
const isFair = ({ keyword, body, mutual, attributes, tokens }: Command): boolean =>
  THEOREMS.has(keyword) &&
  body !== undefined &&
  !mutual &&
  !/\bdeprecated\b/.test(attributes) &&
  !tokens.some(({ text }) => text === 'sorry' || text === 'admit');

/** A task for each proved theorem in the files and folders. */
export async function maskedTasks(paths: readonly string[]): Promise<BenchTask[]> {
  const files = await findFiles(paths);
  let { root } = findProject(files[0]!);
  while (dirname(root) !== root && !files.every((path) => path.startsWith(root + sep))) root = dirname(root);
  const tasks: BenchTask[] = [];
  for (const path of files) {
    const text = normalise(await readSource(path));
    const lines = new Lines(text);
    for (const { keywordAt, fullName } of outline(text).commands.filter(isFair)) {
      const id = `${pathFrom(root, path)}:${lines.positionAt(keywordAt).line + 1} ${fullName}`;
      tasks.push({ id, path, text: async () => maskWithComments(text, commandAt(text, keywordAt)!) });
    }
  }
  return tasks;
}

/** Each task once, shuffled by the seed. A larger sample begins with the smaller one, so a run can be extended. */
export function sample(tasks: readonly BenchTask[], seed: string, size?: number): BenchTask[] {
  const ranked = new Map(tasks.map((task) => [digest(seed, task.id), task]));
  return [...ranked.keys()]
    .sort()
    .slice(0, size)
    .map((rank) => ranked.get(rank)!);
}
