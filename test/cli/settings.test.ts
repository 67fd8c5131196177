import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { keyFor, loadSettings } from '../../src/cli/options';
import { endpointSchema } from '../../src/models/settings';
import { parseSettings, settingsSchema } from '../../src/settings';
import { scratchFile } from '../support/lean';
import { read, ROOT } from './harness';

function config(content: string | Buffer) {
  const path = scratchFile('', 'my config é.json');
  writeFileSync(path, content);
  return path;
}

describe('the config file', () => {
  it('is read as editors save it', async () => {
    for (const text of ['{"rounds":3}', '\uFEFF{\r\n\t"rounds": 3,\r\n}\r\n', '// mine\r{ /* e\u0301 */\r\n"rounds": 3 }\n\n']) {
      assert.equal((await loadSettings({ config: config(text) })).rounds, 3);
    }
    assert.deepEqual(await loadSettings({ config: config('\n') }), parseSettings({}));
  });

  it('is refused with the cause', async () => {
    const cases: [string | Buffer, RegExp][] = [
      ['{\n"rounds": 3\n"samples": 2}', /comma expected at line 3, column 1/],
      ['{"round": 3}', /Unrecognized key: "round"/],
      ['{"rounds": "3"}', /rounds: .*expected number/],
      ['{"models": {"default": {"model": "m", "apiKey": "k"}}}', /put it in an environment variable and name that in keyEnv/],
      ['null', /expected object/],
      [Buffer.from('\uFEFF{"rounds":3}', 'utf16le'), /saved as UTF-8/],
      [Buffer.from('{"allowedAxioms":["é"]}', 'latin1'), /saved as UTF-8/],
    ];
    for (const [content, cause] of cases) await assert.rejects(loadSettings({ config: config(content) }), cause);
    await assert.rejects(loadSettings({ config: `${config('')}.missing` }), /cannot be read/);
  });

  it('gives way to flags, and its key stays with its server', async () => {
    const mine = { baseUrl: 'http://127.0.0.1:1/v1', model: 'big', keyEnv: 'MY_KEY', format: 'kimina' };
    const path = config(JSON.stringify({ timeout: 5, automation: 'autosolve', rounds: 2, models: { default: mine, judge: mine } }));
    const settings = await loadSettings({
      config: path,
      timeout: 9,
      automation: true,
      set: { rounds: 7 },
      baseUrl: 'http://127.0.0.1:2/v1',
      model: 'small',
    });
    assert.deepEqual([settings.timeout, settings.automation, settings.rounds], [9, 'autosolve', 7]);
    assert.deepEqual(settings.models, { default: { baseUrl: 'http://127.0.0.1:2/v1', model: 'small' } });
    const { default: other } = (await loadSettings({ config: path, model: 'small' })).models;
    assert.deepEqual([other?.baseUrl, other?.keyEnv, other?.format], [mine.baseUrl, 'MY_KEY', undefined]);
  });

  it('keeps its other roles when a flag names only a key or a format', async () => {
    const [usual, judge] = ['big', 'small'].map((model) => ({ baseUrl: 'http://127.0.0.1:1/v1', model }));
    const path = config(JSON.stringify({ models: { default: usual, judge } }));
    assert.deepEqual((await loadSettings({ config: path, keyEnv: 'MY_KEY' })).models, { default: { ...usual, keyEnv: 'MY_KEY' }, judge });
  });

  it('never echoes a key that was put in place of its variable', async () => {
    await assert.rejects(
      keyFor({ model: 'm', keyEnv: 'sk-secret' }),
      (error: Error) => /not set/.test(error.message) && !error.message.includes('secret'),
    );
  });
});

describe('docs/settings.md', () => {
  const rows = (heading: string) =>
    read(ROOT, 'docs/settings.md')
      .split(/^## /m)
      .find((section) => section.startsWith(heading))!
      .split('\n')
      .filter((line) => line.startsWith('| `'))
      .map((line) => line.slice(2, -2).split(' | '));

  it('has each setting with its default and its description', () => {
    const described = Object.entries(z.toJSONSchema(settingsSchema).properties!).map(([name, schema]) => {
      const { default: usual, description } = schema as { default?: unknown; description: string };
      return [`\`${name}\``, usual === undefined ? 'unset' : `\`${JSON.stringify(usual)}\``, description];
    });
    assert.deepEqual(rows('Names and defaults'), described);
  });

  it("has each of an endpoint's fields", () => {
    assert.deepEqual(
      rows('Endpoints').map(([name]) => name),
      Object.keys(endpointSchema.shape).map((name) => `\`${name}\``),
    );
  });
});
