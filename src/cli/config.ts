// The config file. It is the one named by --config, else the user's own: never one found in a project, which could redirect keys and source text.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { readText } from '../engine/text-file';
import { Problem } from '../problem';
import { parseSettings, type Settings } from '../settings';
import { Lines } from '../text/text';

export const userConfigPath = (): string => join(envPaths('lean-ratchet', { suffix: '' }).config, 'config.json');

export const configPath = (named?: string): string | undefined => named ?? [userConfigPath()].find(existsSync);

/** JSON as editors save it: comments, trailing commas and a byte-order mark are fine. */
export async function readConfig(path: string): Promise<Settings> {
  const json = await readText(path, 'a JSON config file');
  const errors: ParseError[] = [];
  const values: unknown = parse(json, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const { line, character } = new Lines(json).positionAt(errors[0].offset);
    const fault = printParseErrorCode(errors[0].error)
      .replace(/(?<=.)[A-Z]/g, ' $&')
      .toLowerCase();
    throw new Problem(
      'setting',
      `The config file ${path} is not valid JSON (${fault} at line ${line + 1}, column ${character + 1}); correct it there.`,
    );
  }
  return parseSettings(values === undefined ? {} : values, path);
}
