// One HTML file that needs nothing else: the proof tree's own bundle, with the runs inside it.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Plot, Table } from '../bench/figures';
import type { RunEvent } from '../provers/events';
import { escapeHtml } from '../webview/page';
import type { ReportData } from '../webview/report/data';

export interface Report {
  title: string;
  summary: string;
  runs: { events: RunEvent[] }[];
  tables?: Table[];
  plots?: Plot[];
}

function pack({ events }: Report['runs'][number]): ReportData['runs'][number] {
  // Prompts are most of a run's size, and hold much of the project's source.
  const kept = events.map((event) => (event.type === 'call' ? { ...event, messages: [] } : event));
  return {
    outline: events.filter(({ type }) => type === 'start' || type === 'end'),
    packed: gzipSync(JSON.stringify(kept)).toString('base64'),
  };
}

const hash = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** `assetsDir` holds webview.js and webview.css. */
export async function renderReport({ title, summary, runs, tables = [], plots = [] }: Report, assetsDir: string): Promise<string> {
  const read = (name: string): Promise<string> => readFile(join(assetsDir, name), 'utf8');
  const [script, style] = await Promise.all([read('webview.js'), read('webview.css')]);
  const data: ReportData = { title, summary, tables, plots, runs: runs.map(pack) };
  return `<!doctype html>
<html lang="en" class="report">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; font-src data:; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript><h1>${escapeHtml(title)}</h1><p class="prose">${escapeHtml(summary)}</p><p>The rest of this report needs JavaScript.</p></noscript>
<script id="report" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
