import type { Table } from './figures';

type Cell = Table['rows'][number][number];

/** A spreadsheet runs text that begins like a formula, even in quotes, unless an apostrophe comes first. */
const csvCell = (cell: Cell): string =>
  typeof cell === 'number' ? String(cell) : `"${cell.replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'").replaceAll('"', '""')}"`;

/** RFC 4180, with the byte-order mark without which Excel garbles Lean's symbols. */
export const toCsv = ({ columns, rows }: Table): string =>
  `\uFEFF${[columns, ...rows].map((row) => `${row.map(csvCell).join(',')}\r\n`).join('')}`;

/** For a terminal: names on the left; figures on the right, with their points in line. */
export function toText({ columns, rows }: Table): string {
  const laidOut = columns.map((title, index) => {
    const cells = rows.map((row) => row[index]!);
    const places = Math.max(0, ...cells.map((cell) => (typeof cell === 'number' ? (String(cell).split('.')[1]?.length ?? 0) : 0)));
    const texts = [title, ...cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(places) : cell))];
    const width = Math.max(...texts.map(({ length }) => length));
    const isFigure = cells.every((cell) => !Number.isNaN(Number(cell)));
    return texts.map((text) => (isFigure ? text.padStart(width) : text.padEnd(width)));
  });
  return [columns, ...rows]
    .map(
      (_, line) =>
        `${laidOut
          .map((column) => column[line])
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}
