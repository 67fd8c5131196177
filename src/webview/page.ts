import { randomBytes } from 'node:crypto';

/** The document that hosts the tree in a webview. `script` and `style` are the addresses of webview.js and webview.css. */
export function webviewPage({ script, style, cspSource }: { script: string; style: string; cspSource: string }): string {
  const nonce = randomBytes(18).toString('base64');
  const quoted = (address: string): string => `"${address.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}"`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${cspSource}; font-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Proof Tree</title>
<link rel="stylesheet" href=${quoted(style)}>
</head>
<body><script nonce="${nonce}" src=${quoted(script)}></script></body>
</html>`;
}
