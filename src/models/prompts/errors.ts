// Lean's errors beside the lines that they are about, in the style that each model was trained on.
import type { ScriptError } from '../../lean/types';
import { indent } from '../../text/text';
import { clip } from '../tokens';

/** A failed script and what Lean said of it. */
export interface Failure {
  script: string;
  errors: ScriptError[];
}

const MOST_ERRORS = 8;
const LEAST_MESSAGE = 40;
const LONGEST_LINE = 120;

/** As many errors as leave each a message worth reading. */
function shared(errors: ScriptError[], most: number, room: number): ScriptError[] {
  const shown = errors.slice(0, Math.max(1, Math.min(most, Math.floor(room / 200))));
  return shown.map((error) => ({ ...error, message: clip(error.message, Math.max(LEAST_MESSAGE, room / shown.length / 2)) }));
}

/** The first paper's report: each error with its line, and one line on either side. */
export function alignedErrors({ script, errors }: Failure, room: number): string {
  const lines = script.split('\n');
  const shown = shared(errors, MOST_ERRORS, room);
  const reports = shown.map(({ line, message }) => {
    const near = [line - 1, line, line + 1].filter((at) => lines[at] !== undefined);
    return [
      `Error at line ${line + 1}:`,
      ...near.map((at) => `${at === line ? '>' : ' '} ${at + 1} | ${clip(lines[at]!, LONGEST_LINE)}`),
      message,
    ].join('\n');
  });
  return clip(
    [...reports, ...(errors.length > shown.length ? [`${errors.length - shown.length} more errors follow.`] : [])].join('\n\n'),
    room,
  );
}

/** The script's errors as they lie in `head`, a line break, and the script indented by two. */
function inTheorem(head: string, { script, errors }: Failure): { lines: string[]; errors: ScriptError[] } {
  const above = head.split('\n').length;
  return {
    lines: `${head}\n${indent(script, 2)}`.split('\n'),
    errors: errors.map((error) => ({
      ...error,
      line: error.line + above,
      endLine: error.endLine + above,
      column: error.column + 2,
      endColumn: error.endColumn + 2,
    })),
  };
}

export function goedelErrors(head: string, failure: Failure, room: number): string {
  const { lines, errors } = inTheorem(head, failure);
  const shown = shared(errors, MOST_ERRORS, room);
  const reports = shown.map(({ line, column, endLine, endColumn, message }, index) => {
    const span = lines.slice(line, endLine + 1);
    const last = span.length - 1;
    const end = endLine === line && endColumn <= column ? Infinity : endColumn;
    const closed = span.map((text, at) => (at === last ? `${text.slice(0, end)}</error>${text.slice(end)}` : text));
    const marked = closed.map((text, at) => (at === 0 ? `${text.slice(0, column)}<error>${text.slice(column)}` : text));
    const cut = marked.length > 7 ? [...marked.slice(0, 6), '... --[Truncated]-- ...', marked.at(-1)!] : marked;
    const snippet = [...lines.slice(Math.max(0, line - 4), line), ...cut, ...lines.slice(endLine + 1, endLine + 2)]
      .map((text) => `${text}\n`)
      .join('');
    return `\nError ${index + 1}:\n\nCorresponding Code:\n\`\`\`lean4\n${snippet}\n\`\`\`\n\nError Message: ${message}\n`;
  });
  return clip(
    reports.join('') + (errors.length > shown.length ? `\n... [Omitted ${errors.length - shown.length} more errors] ...\n` : ''),
    room,
  );
}

/** The goals before an error are not known to us, and the format leaves them out then. */
export function kiminaErrors(head: string, failure: Failure, room: number): string {
  const { lines, errors } = inTheorem(head, failure);
  const reports = shared(errors, 3, room).map(({ line, message }, index) => {
    const near = [-2, -1, 0, 1, 2].map((offset) => line + offset).filter((at) => lines[at] !== undefined);
    const snippet = near.map((at) => `${String(at + 1).padStart(3, '0')} ${at === line ? '>' : ' '}| ${lines[at]}\n`).join('');
    return `# Error ${index + 1}:\nError message: \n${message}\n\nLean 4 code snippet with error:\n\`\`\`lean4\n${snippet}\`\`\`\n`;
  });
  return clip(reports.join('\n'), room);
}
