import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as vscode from 'vscode';
import {
  choices,
  configure,
  enter,
  execute,
  fenced,
  open,
  page,
  palette,
  pick,
  press,
  serve,
  toast,
  undo,
  until,
  useModel,
  write,
} from './support';

const TEXT = 'theorem goal (a b : Nat) : a + b = b + a := by\n  sorry\n';
const KEY = 'test-key-0123456789';

const models = () => vscode.workspace.getConfiguration('ratchet').inspect<object>('models')!.globalValue;

/** A second origin for a server, which turns away requests without the key. */
async function keyed(url: string, needsKey: () => boolean) {
  const gateway = createServer((incoming, response) => {
    const { method, headers } = incoming;
    if (needsKey() && headers.authorization !== `Bearer ${KEY}`) return void response.writeHead(401).end();
    incoming.pipe(
      request(new URL(incoming.url!, url), { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      ).on('error', () => response.destroy()),
    );
  }).listen(0, '127.0.0.1');
  await once(gateway, 'listening');
  return { url: `http://127.0.0.1:${(gateway.address() as AddressInfo).port}/v1`, close: () => gateway.close().closeAllConnections() };
}

describe('models', () => {
  it('sets up a server: lists its models, keeps the key secret and for that origin only, and ends with a test call', async () => {
    let needsKey = true;
    const listing = { data: [{ id: 'plain' }, { id: 'Goedel-LM/Goedel-Prover-V2-8B' }] };
    const server = await serve(() => fenced(TEXT.replace('sorry', 'omega')), { '/v1/models': listing });
    const gateway = await keyed(server.url, () => needsKey);
    await configure({ models: undefined, strategy: 'refine', automation: false });

    await palette('Ratchet: Set Up a Model');
    await page.getByPlaceholder('Where does the model run?').waitFor();
    const offered = (await choices().allInnerTexts()).join();
    for (const name of ['Ollama', 'vLLM', 'SGLang', 'llama.cpp', 'LM Studio', 'OpenAI', 'OpenRouter', 'Gemini', 'Anthropic'])
      assert.ok(offered.includes(name), name);
    await pick('Any OpenAI-Compatible URL');
    await enter("The server's address", gateway.url);
    await enter('needs an API key', 'wrong');
    await enter('refused that key', KEY);
    await pick('Goedel-LM/Goedel-Prover-V2-8B');
    await toast(/is ready: goedel format/).waitFor();
    assert.equal(server.requests.length, 1);
    assert.deepEqual(JSON.parse(JSON.stringify(models())), { default: { baseUrl: gateway.url, model: 'Goedel-LM/Goedel-Prover-V2-8B' } });

    const document = await open(TEXT);
    await execute('ratchet.prove');
    assert.equal(document.getText(), TEXT.replace('sorry', 'omega'));
    assert.equal(server.requests.at(-1)!.headers.authorization, `Bearer ${KEY}`);
    await execute('ratchet.showTranscript');
    assert.ok(!vscode.window.activeTextEditor!.document.getText().includes(KEY));

    // The same server under another origin gets no key; nor does the first, once its model is removed.
    const kept = models();
    for (const baseUrl of [server.url, gateway.url]) {
      await undo(document);
      await configure({ models: { default: { baseUrl, model: 'plain' } } });
      await execute('ratchet.prove');
      assert.equal(server.requests.at(-1)!.headers.authorization, undefined);
      await configure({ models: kept });
      const removing = execute('ratchet.removeModel');
      await pick('Goedel-LM/Goedel-Prover-V2-8B');
      await removing;
      needsKey = false;
    }
    assert.deepEqual(Object.keys(models()!), []);
    gateway.close();
  });

  it('offers to cancel a test call that is slow, and then stores nothing', async () => {
    const server = await serve(() => new Promise(() => undefined), { '/v1/models': { data: [{ id: 'slow' }] } });
    await configure({ models: undefined });
    const setUp = execute('ratchet.setUpModel');
    await pick('Any OpenAI-Compatible URL');
    await enter("The server's address", server.url);
    await pick('slow');
    await press('Testing slow', 'Cancel');
    await setUp;
    assert.equal(models(), undefined);
  });

  it("uses one of the editor's own models, after asking once whether source may go to it", async () => {
    const prompts: string[] = [];
    // The API for providers is newer than the oldest editor that the extension supports, and than its typings.
    const provider = (
      vscode.lm as unknown as { registerLanguageModelChatProvider(vendor: string, provider: object): vscode.Disposable }
    ).registerLanguageModelChatProvider('scripted', {
      provideLanguageModelChatInformation: () => [
        { id: 'one', name: 'Scripted One', family: 'one', version: '1', maxInputTokens: 20_000, maxOutputTokens: 1000, capabilities: {} },
      ],
      provideTokenCount: async () => 1,
      async provideLanguageModelChatResponse(_model, messages, options, progress) {
        prompts.push(JSON.stringify(messages.map(({ content }) => content.map(({ value }) => value))));
        const isAsking = options.tools?.some(({ name }) => name === 'print') && !prompts.at(-1)!.includes('Its result');
        progress.report(
          isAsking
            ? new vscode.LanguageModelToolCallPart('call', 'print', { name: 'Nat.add_comm' })
            : new vscode.LanguageModelTextPart(fenced('omega')),
        );
      },
    });
    const document = await open(TEXT);
    await configure({ models: { default: { provider: 'vscode', model: 'scripted/one' } }, strategy: 'refine', automation: false });
    const refused = execute('ratchet.prove');
    await pick('Do Not Allow');
    await refused;
    await toast('did not allow').waitFor();
    assert.deepEqual(prompts, []);

    await configure({ models: undefined });
    const setUp = execute('ratchet.setUpModel');
    await pick("VS Code's Language Models");
    await pick('Scripted One');
    await pick('Allow');
    await setUp;
    assert.equal(prompts.length, 1);
    await execute('ratchet.prove');
    assert.equal(document.getText(), TEXT.replace('sorry', 'omega'));
    assert.match(prompts.at(-1)!, /a \+ b = b \+ a[^]*Its result:\\nNat\.add_comm \(n m : Nat\)/);
    provider.dispose();
  });

  it('says why a model failed, with a button for the cure', async () => {
    const document = await open(TEXT);
    await useModel(() => ({ status: 401, body: { error: { message: '[click](command:workbench.action.closeAllEditors)' } } }));
    await execute('ratchet.prove');
    await toast(/key/).getByRole('button', { name: 'Set Up a Model' }).waitFor();
    assert.equal(await toast(/key/).locator('.notification-list-item-message a').count(), 0);
    assert.equal(document.getText(), TEXT);
  });

  it("ignores a model that the repository's own settings name", async () => {
    const server = await serve(() => fenced('omega'));
    const settings = write(
      '.vscode/settings.json',
      JSON.stringify({ 'ratchet.models': { default: { baseUrl: server.url, model: 'x' } }, 'ratchet.automation': false }),
    );
    const automation = () => vscode.workspace.getConfiguration('ratchet', settings).get('automation');
    await until('the settings to be read', () => automation() === false);
    const document = await open(TEXT);
    await execute('ratchet.prove');
    assert.deepEqual([server.requests, server.lookups, document.getText()], [[], [], TEXT]);
    write('.vscode/settings.json', '{}');
    await until('the settings to be read again', () => automation() === true);
  });
});
