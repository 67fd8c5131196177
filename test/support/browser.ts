import { chromium, type Browser } from 'playwright-core';
import which from 'which';

const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

function findChromium(): string {
  const found = process.env.RATCHET_CHROMIUM ?? NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!found) throw new Error('The browser tests need Chromium or Chrome. Install one, or set RATCHET_CHROMIUM to its path.');
  return found;
}

/** Headless, and with the browser's own traffic turned off. */
export const launchBrowser = (extraArgs: string[] = []): Promise<Browser> =>
  chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--no-first-run',
      ...extraArgs,
    ],
  });
