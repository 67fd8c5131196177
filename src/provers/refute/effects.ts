// Testing runs the user's definitions. Where one that claims to be pure might act, nothing is run.
import { readFile } from 'node:fs/promises';
import type { Conversation } from '../../lean/conversation';
import { namesIn } from '../../syntax/lexer';
import { outline } from '../../syntax/outline';

const ESCAPE = /(^|[^\w'])(unsafe(IO|BaseIO|EIO)|extern)(?![\w'])/;

const mayAct = (source: string): boolean => ESCAPE.test(source) && namesIn(source).some((name) => ESCAPE.test(name));

/** Looks at the text above the goal and at the project's own imports. */
export async function canRun(lean: Conversation): Promise<boolean> {
  const { file, text, offset } = lean.place;
  if (mayAct(text.slice(0, offset))) return false;
  // Only an edit that Lean sees through to its end waits for the list of imports.
  if (outline(text).imports.length > 0 && (await lean.ask('')) === undefined) return false;
  // An import with no source is as unknown as a library's.
  for (const path of file.ownImports) if (mayAct(await readFile(path, 'utf8').catch(() => ''))) return false;
  return true;
}
