// Reads the published benchmarks in their own formats. Each schema names only the fields that are used, so no reference proof gets past it.
import { join, resolve, sep } from 'node:path';
import { z } from 'zod';
import { readText } from '../engine/text-file';
import { readSource } from '../lean/source';
import { lastPart } from '../premises/words';
import { messageOf, Problem } from '../problem';
import { DECLARATIONS, outline, type Command } from '../syntax/outline';
import { Lines, normalise } from '../text/text';
import { mask, maskWithComments, type BenchTask } from './tasks';

export interface DatasetOptions {
  /** The built Lake project that the benchmark was taken from. */
  project: string;
  /** What stands above a Lean Workbook statement. */
  header?: string;
}

/** Lean Workbook's own header opens these, and imports a list of modules of which many have since been renamed. */
const WORKBOOK_HEADER = 'import Mathlib\nopen BigOperators Nat Real Rat';

const position = z.tuple([z.int(), z.int()]);
const miniCtxRow = z.object({ srcContext: z.string(), theoremStatement: z.string(), theoremName: z.string().nullish(), file: z.string() });
const leanDojoRow = z.object({ file_path: z.string(), full_name: z.string(), start: position });
const workbookRow = z.object({ formal_statement: z.string() });
const rlmEvalRow = z.object({
  label: z.string().nullable(),
  proof: z.object({ text: z.string().optional() }).optional(),
  lean_declarations: z
    .array(
      z.object({ full_name: z.string(), file: z.string().optional(), start: position.optional(), theorem_info: z.object({}).optional() }),
    )
    .default([]),
});

function inProject(project: string, file: string): string {
  const path = resolve(project, file);
  if (path.startsWith(resolve(project) + sep)) return path;
  throw new Problem('file', `The benchmark names ${file}, which is outside the project; make its paths relative to the project.`);
}

/** Masks the declaration that the text ends with, whether it has a proof or not. */
function maskLast(saved: string): string {
  const text = normalise(saved);
  const command = outline(text).commands.at(-1);
  if (!command || !DECLARATIONS.has(command.keyword)) throw new Problem('file', 'Its statement is not a declaration.');
  return mask(text, command);
}

/** Found by its line, else by its full name, so that a project at a nearby commit still serves. */
function tracedTask(project: string, file: string, name: string, line: number, cut: (text: string, command: Command) => string): BenchTask {
  const path = inProject(project, file);
  const text = async (): Promise<string> => {
    const source = normalise(await readSource(path));
    const lines = new Lines(source);
    const named = outline(source).commands.filter(({ fullName }) => fullName !== undefined && lastPart(fullName) === lastPart(name));
    const command =
      named.find(({ start, end }) => lines.positionAt(start).line < line && line <= lines.positionAt(end).line + 1) ??
      named.find(({ fullName }) => fullName === name);
    if (!command) throw new Problem('file', `${name} is not in ${path}; check out the commit that the benchmark names.`);
    return cut(source, command);
  };
  return { id: `${file}:${line} ${name}`, path, text };
}

function miniCtx(row: unknown, { project }: DatasetOptions): BenchTask[] {
  const { srcContext, theoremStatement, theoremName, file } = miniCtxRow.parse(row);
  // The path begins with the project's own folder. The two texts can meet in the middle of a token.
  const path = inProject(project, file.replace(/^[^/]+\//, ''));
  return [
    {
      id: `${file}:${srcContext.split('\n').length} ${theoremName ?? ''}`.trim(),
      path,
      text: async () => maskLast(srcContext + theoremStatement),
    },
  ];
}

function leanDojo(row: unknown, { project }: DatasetOptions): BenchTask[] {
  const { file_path: file, full_name: name, start } = leanDojoRow.parse(row);
  return [tracedTask(project, file, name, start[0], maskWithComments)];
}

/** As in RLMEval's own evaluation, a blueprint node counts if it has a label, an informal proof and exactly one Lean theorem. */
function rlmEval(row: unknown, { project }: DatasetOptions): BenchTask[] {
  const { label, proof, lean_declarations: declarations } = rlmEvalRow.parse(row);
  const [theorem, another] = declarations.filter(({ file, theorem_info: info }) => file && info);
  if (!label || proof?.text === undefined || !theorem || another) return [];
  return [{ ...tracedTask(project, theorem.file!, theorem.full_name, theorem.start?.[0] ?? 0, mask), hint: proof.text }];
}

function workbook(row: unknown, { project, header = WORKBOOK_HEADER }: DatasetOptions, index: number): BenchTask[] {
  const { formal_statement: statement } = workbookRow.parse(row);
  // One path for all, so that Lean loads the header once.
  const path = join(resolve(project), 'LeanWorkbook.lean');
  return [
    {
      id: /^\s*(?:theorem|lemma)\s+([^\s:({[]+)/m.exec(statement)?.[1] ?? `row ${index + 1}`,
      path,
      text: async () => maskLast(`${header.trimEnd()}\n\n${statement}`),
    },
  ];
}

const FORMATS = [
  { name: 'miniCTX', field: 'srcContext', read: miniCtx },
  { name: 'RLMEval', field: 'stmt_type', read: rlmEval },
  { name: 'LeanDojo', field: 'file_path', read: leanDojo },
  { name: 'Lean Workbook', field: 'formal_statement', read: workbook },
];

async function readRows(path: string): Promise<unknown[]> {
  const text = await readText(path, 'a JSON or JSON Lines file under 500 MB');
  try {
    return /^\s*\[/.test(text) ? JSON.parse(text) : text.split('\n').flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));
  } catch (error) {
    throw new Problem('file', `${path} cannot be read (${messageOf(error)}); name a JSON list or a JSON Lines file.`);
  }
}

/** The format is told by the first row's fields. */
export async function datasetTasks(path: string, options: DatasetOptions): Promise<BenchTask[]> {
  const rows = await readRows(path);
  const format = FORMATS.find(({ field }) => field in Object(rows[0]));
  if (!format)
    throw new Problem(
      'file',
      `${path} is not a benchmark that can be read; its rows need the field ${FORMATS.map(({ name, field }) => `${field} (${name})`).join(' or ')}.`,
    );
  return rows.flatMap((row, index) => {
    try {
      return format.read(row, options, index);
    } catch (error) {
      if (!(error instanceof z.ZodError)) throw error;
      const { path: field, message } = error.issues[0]!;
      throw new Problem(
        'file',
        `Row ${index + 1} of ${path} is not in ${format.name}'s format (${field.join('.') || 'the row'}: ${message}); correct or remove it.`,
      );
    }
  });
}
