import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configuration } from '../../src/editor/schema';

const root = join(__dirname, '..', '..');
const read = (...path: string[]): string => readFileSync(join(root, ...path), 'utf8');
const manifest = JSON.parse(read('package.json'));
const { contributes } = manifest;
const commands: string[] = contributes.commands.map(({ command }) => command);
const found = (text: string, pattern: RegExp): string[] => [...new Set([...text.matchAll(pattern)].map(([, name]) => name))].sort();

describe('package.json', () => {
  it('lists the settings as the schemas have them (else run `npm run manifest`)', () => {
    assert.deepEqual(contributes.configuration, JSON.parse(JSON.stringify(configuration())));
  });

  it("keeps every setting that holds an address out of a repository's reach, and the extension out of untrusted workspaces", () => {
    const addresses = Object.entries<{ scope: string }>(contributes.configuration.properties).filter(([, schema]) =>
      JSON.stringify(schema).includes('"format":"uri"'),
    );
    assert.deepEqual(
      addresses.map(([name, { scope }]) => [name, scope]),
      [['ratchet.models', 'machine']],
    );
    assert.equal(manifest.capabilities.untrustedWorkspaces.supported, false);
  });

  it('has exactly the commands that the code handles, and names no other', () => {
    assert.deepEqual(found(read('src', 'editor', 'commands.ts'), /^ {2}'(ratchet\.\w+)':/gm), commands.toSorted());
    const code = readdirSync(join(root, 'src', 'editor'))
      .map((name) => read('src', 'editor', name))
      .join();
    const named = found(JSON.stringify(contributes) + code, /(?:command\(|command"?: ?|Command:)['"]?(ratchet\.\w+)(?![\w.])/g);
    assert.deepEqual(
      named.filter((name) => !commands.includes(name)),
      [],
    );
  });

  it('documents every command of the palette', () => {
    const hidden = contributes.menus.commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
    const manual = read('docs', 'editor.md');
    assert.deepEqual(
      contributes.commands.filter(({ command, title }) => !hidden.includes(command) && !manual.includes(title.replace('...', ''))),
      [],
    );
  });

  it('names only files that exist', () => {
    assert.deepEqual(
      found(JSON.stringify(manifest), /"(?:\.\/)?((?:media|syntaxes)\/[^"]+)"/g).filter((path) => !existsSync(join(root, path))),
      [],
    );
  });
});
