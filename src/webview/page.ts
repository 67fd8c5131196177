import { randomBytes } from 'node:crypto';

export const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** The document that hosts the tree in a webview. `script` and `style` are the addresses of webview.js and webview.css. */
export function webviewPage({ script, style, cspSource }: { script: string; style: string; cspSource: string }): string {
  const nonce = randomBytes(18).toString('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${cspSource}; font-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Proof Tree</title>
<link rel="stylesheet" href="${escapeHtml(style)}">
</head>
<body><script nonce="${nonce}" src="${escapeHtml(script)}"></script></body>
</html>`;
}
