// The one bundle serves both pages: a report carries its data with it, and a webview asks its host.
import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import { App, eachFrame } from './app';
import type { HostMessage, PageMessage } from './protocol';
import { showReport } from './report/report';
import { Store, type View } from './store';
import './styles/base.css';
import './styles/details.css';
import './styles/report.css';
import './styles/tree.css';

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void; getState(): View | undefined; setState(view: View): void };

function showRuns(root: HTMLElement): void {
  const vscode = acquireVsCodeApi();
  const store = new Store('log', vscode.getState());
  const host = { store, inEditor: true, send: (message: PageMessage) => vscode.postMessage(message) };
  let saved = '';
  store.onChange = eachFrame(() => {
    render(<App host={host} />, root);
    const view = JSON.stringify(store.view);
    if (view !== saved) vscode.setState(store.view);
    saved = view;
  });
  addEventListener('message', ({ data }: MessageEvent<HostMessage>) => store.receive(data));
  host.send({ type: 'ready' });
}

const root = document.body.appendChild(document.createElement('main'));
const report = document.getElementById('report');
if (report) showReport(root, JSON.parse(report.textContent));
else showRuns(root);
