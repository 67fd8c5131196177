import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Table } from '../../bench/figures';
import { number } from '../../engine/words';
import type { RunEvent } from '../../provers/events';
import type { Host } from '../actions';
import { App, eachFrame } from '../app';
import { Store } from '../store';
import { Icon } from '../widgets';
import type { ReportData } from './data';
import { PlotFigure } from './plot';

type Cell = Table['rows'][number][number];

const collator = new Intl.Collator('en', { numeric: true });
const compare = (a: Cell = '', b: Cell = ''): number =>
  typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b));

function SortableTable({ title, note, columns, rows }: Table): VNode {
  const [sort, setSort] = useState<{ column: number; sign: number }>();
  const sorted = sort ? rows.toSorted((a, b) => sort.sign * compare(a[sort.column], b[sort.column])) : rows;
  const classes = columns.map((_, column) =>
    rows.every((row) => /^(?:[-+−]?\d.{0,30}|[-–—]?)$/.test(String(row[column] ?? ''))) ? 'numeric' : '',
  );
  return (
    <section>
      <h2>{title}</h2>
      <p class="prose note">{note}</p>
      <div class="table" tabIndex={0} role="group" aria-label={title}>
        <table>
          <thead>
            <tr>
              {columns.map((name, column) => {
                const sign = sort?.column === column ? sort.sign : 0;
                return (
                  <th scope="col" class={classes[column]} aria-sort={sign ? (sign > 0 ? 'ascending' : 'descending') : undefined}>
                    <button type="button" onClick={() => setSort({ column, sign: -sign || 1 })}>
                      {name}
                      {sign !== 0 && <Icon name={sign > 0 ? 'chevron-up' : 'chevron-down'} />}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {sorted.map((row) => (
              <tr>
                {row.map((cell, column) => (
                  <td class={String(cell).includes('\n') ? 'lean' : classes[column]}>{typeof cell === 'number' ? number(cell) : cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function unpack(packed: string): Promise<RunEvent[]> {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

function showTrees(root: HTMLElement, runs: ReportData['runs']): void {
  const store = new Store('list');
  const host: Host = {
    store,
    inEditor: false,
    send: (message) => message.type === 'copy' && void navigator.clipboard.writeText(message.text),
  };
  const data = (id: string, events: RunEvent[]) => ({ id, events, attached: false, applied: false });
  const unopened = new Map(runs.map(({ packed }, index) => [String(index), packed]));
  store.onChange = eachFrame(() => {
    render(<App host={host} />, root);
    const { rows, selection } = store;
    rows.forEach(({ node: { key }, open }, index) => {
      const packed = unopened.get(key);
      if (!packed || !(open || index === selection)) return;
      unopened.delete(key);
      void unpack(packed).then((events) => store.receive({ type: 'add', run: data(key, events) }));
    });
  });
  store.receive({ type: 'reset', runs: runs.map(({ outline }, index) => data(String(index), outline)) });
}

export function showReport(root: HTMLElement, { title, summary, tables, plots, runs }: ReportData): void {
  render(
    <>
      <h1>{title}</h1>
      <p class="prose">{summary}</p>
      <div class="plots">
        {plots.map((plot) => (
          <PlotFigure {...plot} />
        ))}
      </div>
      {tables.map((table) => (
        <SortableTable {...table} />
      ))}
      {runs.length > 0 && (
        <section>
          <h2>Targets</h2>
          <div id="runs" />
        </section>
      )}
    </>,
    root,
  );
  if (runs.length) showTrees(document.getElementById('runs')!, runs);
}
