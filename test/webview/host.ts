// Stands in for VS Code: serves the real bundle under the real policy, and records what the page asks for.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import type { RunEvent } from '../../src/provers/events';
import { webviewPage } from '../../src/webview/page';
import type { HostMessage, PageMessage, RunData } from '../../src/webview/protocol';

// Playwright answers for this address itself, so nothing listens there.
const ORIGIN = 'http://localhost';

let built: string | undefined;

/** A temporary folder with webview.js and webview.css. */
export function assets(): string {
  if (built) return built;
  const folder = mkdtempSync(join(tmpdir(), 'ratchet-webview-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, ['esbuild.mjs', '--only', 'webview', '--outdir', folder]);
  return (built = folder);
}

/** Exceptions and breaches of the content security policy. */
export function faultsOf(page: Page): string[] {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  return faults;
}

export const drawn = (page: Page): Promise<unknown> =>
  page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');

export const run = (id: string, events: RunEvent[], attached = true): RunData => ({ id, events, attached, applied: false });

export async function openView(browser: Browser, viewport = { width: 900, height: 900 }) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(20_000);
  const faults = faultsOf(page);
  await page.route('**/*', (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname.startsWith('/webview.'))
      return route.fulfill({
        body: readFileSync(join(assets(), pathname)),
        contentType: pathname.endsWith('css') ? 'text/css' : 'text/javascript',
      });
    return route.fulfill({
      contentType: 'text/html',
      body: webviewPage({ script: '/webview.js', style: '/webview.css', cspSource: ORIGIN }),
    });
  });
  await page.addInitScript(`
    window.sent = [];
    window.acquireVsCodeApi = () => ({
      postMessage: (message) => sent.push(message),
      getState: () => JSON.parse(sessionStorage.view ?? 'null') ?? undefined,
      setState: (view) => (sessionStorage.view = JSON.stringify(view)),
    });`);
  await page.goto(ORIGIN);
  return {
    page,
    faults,
    async post(message: HostMessage): Promise<void> {
      await page.evaluate((json) => dispatchEvent(new MessageEvent('message', { data: JSON.parse(json) })), JSON.stringify(message));
      await drawn(page);
    },
    /** What the page has sent since the last call. */
    sent: async (): Promise<PageMessage[]> => JSON.parse(await page.evaluate('JSON.stringify(sent.splice(0))')),
  };
}
