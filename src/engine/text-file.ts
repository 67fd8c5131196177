import { readFile } from 'node:fs/promises';
import { messageOf, Problem } from '../problem';

/** A file of data that the user names, less any byte-order mark. `wanted` says what it should have been. */
export async function readText(path: string, wanted: string): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
  } catch (error) {
    throw new Problem('file', `${path} cannot be read (${messageOf(error)}); name ${wanted}, saved as UTF-8.`);
  }
}
