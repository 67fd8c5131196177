import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { readConfig } from '../../src/cli/config';
import { Budget, BudgetSpent } from '../../src/models/budget';
import { createModels, formatFor, listModels } from '../../src/models/models';
import { ROLES } from '../../src/models/settings';
import { sse } from '../support/endpoint';
import { closeAll, inTurn, modelOn, never, refusal, serve } from './support';

const KEY = 'secret-key-0123456789';
const keyless = { keyFor: async () => undefined };
const hello = { prompt: () => ({ messages: [{ role: 'user', content: 'Hello' }] }), signal: never };

async function withEnv(variables: Record<string, string>, work: () => Promise<void>) {
  const saved = { ...process.env };
  Object.assign(process.env, variables);
  try {
    await work();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, saved);
  }
}

describe('models', () => {
  afterEach(closeAll);

  describe('keys', () => {
    const foreign = {
      OPENAI_API_KEY: 'foreign',
      OPENAI_ORG_ID: 'foreign',
      OPENAI_PROJECT_ID: 'foreign',
      OPENAI_ADMIN_KEY: 'foreign',
      OPENAI_CUSTOM_HEADERS: 'Authorization: Bearer foreign\nX-Other: foreign',
    };
    for (const key of [undefined, KEY]) {
      it(`sends nothing from the environment ${key ? 'beside a key' : 'to a keyless server'}`, () =>
        withEnv(foreign, async () => {
          const { ask, requests, lookups } = await modelOn(() => 'rfl', { key });
          await ask();
          for (const { headers } of [...requests, ...lookups]) {
            assert.equal(headers.authorization, key && `Bearer ${key}`);
            assert.doesNotMatch(JSON.stringify(headers), /foreign/);
          }
        }));
    }

    it('keeps an echoed key out of errors, replies and calls', async () => {
      const { ask, texts, calls } = await modelOn(
        inTurn(
          `Your key is ${KEY}`,
          refusal(500, `Bad ${KEY}`, {}, { 'retry-after': '0' }),
          refusal(401, `Incorrect API key provided: ${KEY}`),
        ),
        { key: KEY },
      );
      assert.deepEqual(await texts(), ['Your key is [key]']);
      const error = await ask().catch((failure) => failure);
      assert.match(error.message, /refused the key/);
      assert.doesNotMatch(inspect([error, calls], { depth: null }), /0123456789/);
    });

    it('does not quote a malformed key or a password in the address', async () => {
      const { url } = await serve(() => 'rfl');
      await assert.rejects(listModels(url, 'secret\nkey', never), ({ kind, message }) => kind === 'key' && !message.includes('secret'));
      await assert.rejects(
        listModels(url.replace('//', '//me:secret@'), undefined, never),
        ({ kind, message }) => kind === 'setting' && !message.includes('secret'),
      );
    });

    it('follows a redirect within the origin, and none to another', async () => {
      const other = await serve(() => 'rfl');
      const moved = (location: string) => ({ status: 307, body: '', headers: { location } });
      const { texts, ask } = await modelOn(inTurn(moved('/v2/chat/completions'), 'rfl', moved(`${other.url}/chat/completions`)), {
        key: KEY,
      });
      assert.deepEqual(await texts(), ['rfl']);
      await assert.rejects(ask(), { kind: 'endpoint', message: /redirects to/ });
      assert.deepEqual([other.requests, other.lookups], [[], []]);
    });

    it('reaches an https endpoint through HTTPS_PROXY', async () => {
      const { url } = await serve(() => 'rfl');
      const tunnels = [];
      const proxy = createServer().on('connect', (request, socket) => {
        tunnels.push(request.url);
        socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      });
      await new Promise((listening) => proxy.listen(0, '127.0.0.1', listening));
      const address = `http://127.0.0.1:${proxy.address().port}`;
      await withEnv({ HTTPS_PROXY: address, https_proxy: address, NO_PROXY: '', no_proxy: '' }, () =>
        assert.rejects(listModels(url.replace('http', 'https'), KEY, never), { kind: 'endpoint' }),
      );
      proxy.close();
      assert.deepEqual(tunnels, [new URL(url).host]);
    });

    it('names a malformed HTTPS_PROXY, and does not quote it', async () => {
      const { url } = await serve(() => 'rfl');
      const address = 'me:secret@127.0.0.1:1';
      await withEnv({ HTTPS_PROXY: address, https_proxy: address }, () =>
        assert.rejects(
          listModels(url.replace('http', 'https'), KEY, never),
          ({ message }) => message.includes('HTTPS_PROXY') && !message.includes('secret'),
        ),
      );
    });

    it('sends nothing that `beforeSend` forbids', async () => {
      const { url, requests, lookups } = await serve(() => 'rfl');
      const models = createModels(
        { models: { default: { baseUrl: url, model: 'm' } } },
        { ...keyless, beforeSend: () => Promise.reject(new Error('Declined')) },
      );
      await assert.rejects(models.get('judge').ask(hello), /Declined/);
      assert.deepEqual([requests, lookups], [[], []]);
    });
  });

  describe('cancelling', () => {
    const stalls = {
      'before the headers': () => () => undefined,
      'in mid-stream': () => (response) =>
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse({ choices: [{ delta: { content: 'si' } }] })),
    };
    for (const [when, stall] of Object.entries(stalls)) {
      it(`closes the connection ${when}`, async () => {
        const controller = new AbortController();
        const { ask, requests, calls } = await modelOn(() => (setTimeout(() => controller.abort('stop'), 30), stall()));
        await assert.rejects(ask({ signal: controller.signal }), (reason) => reason === 'stop');
        assert.deepEqual([await requests[0].dropped, calls.length], [true, 1]);
      });
    }

    it('ends the wait for a rate limit, and the wait in the queue', async () => {
      const controller = new AbortController();
      const { ask, requests, texts } = await modelOn(inTurn(refusal(429, 'Slow down', {}, { 'retry-after': '200' }), 'rfl'), {
        endpoint: { concurrency: 1 },
      });
      const question = { signal: controller.signal, onCall: () => setTimeout(() => controller.abort('stop'), 10) };
      assert.deepEqual(
        (await Promise.allSettled([ask(question), ask(question)])).map(({ reason }) => reason),
        ['stop', 'stop'],
      );
      assert.equal(requests.length, 1);
      assert.deepEqual(await texts(), ['rfl']);
    });
  });

  it("keeps to a server's concurrency across roles and runs", async () => {
    const held = [];
    let most = 0;
    const { url } = await serve(
      () =>
        new Promise((resolve) => {
          most = Math.max(most, held.push(resolve));
          if (held.length === 3) setTimeout(() => held.splice(0).forEach((release) => release('rfl')), 30);
        }),
    );
    const run = () =>
      createModels({ models: { generalist: { baseUrl: url, model: 'a', concurrency: 3 }, judge: { baseUrl: url, model: 'b' } } }, keyless);
    await Promise.all([run(), run(), run()].flatMap((models) => ['generalist', 'judge'].map((role) => models.get(role).ask(hello))));
    assert.equal(most, 3);
  });

  describe('budgets', () => {
    it('makes exactly the calls allowed, and keeps the samples that they gave', async () => {
      const { texts, ask, requests } = await modelOn(() => 'rfl', { limits: { maxCalls: 3 } });
      assert.equal((await texts({ samples: 8 })).length, 3);
      await assert.rejects(ask(), BudgetSpent);
      assert.equal(requests.length, 3);
    });

    it('lets requests at once overspend no more than one would', async () => {
      const greedy = ({ body }) => ({
        status: 200,
        body: { choices: [{ text: 'a' }], usage: { prompt_tokens: 10, completion_tokens: body.max_tokens } },
      });
      const { ask, models, requests } = await modelOn(greedy, { limits: { maxTokens: 1000 }, endpoint: { maxOutput: 400 } });
      await Promise.allSettled(Array.from({ length: 6 }, () => ask()));
      const { prompt, completion } = models.budget.tokens;
      assert.deepEqual(
        requests.map(({ body }) => body.max_tokens),
        [400, 400, 169],
      );
      assert.equal(prompt + completion, 999);
    });

    it('is shared by the runs that are given it', async () => {
      const { url } = await serve(() => 'rfl');
      const budget = new Budget({ maxCalls: 1 });
      const ask = () =>
        createModels({ models: { default: { baseUrl: url, model: 'm' } } }, { ...keyless, budget })
          .get('judge')
          .ask(hello);
      await ask();
      await assert.rejects(ask(), BudgetSpent);
    });
  });

  describe('roles', () => {
    const cast = (named: Record<string, string>) => {
      const models = createModels(
        { models: Object.fromEntries(Object.entries(named).map(([role, model]) => [role, { baseUrl: 'http://127.0.0.1/v1', model }])) },
        keyless,
      );
      return models && ROLES.map((role) => (models.has(role) ? models.get(role).name : '-')).join(' ');
    };

    it('lends a model to the roles that it suits', () => {
      assert.equal(cast({}), undefined);
      assert.equal(cast({ embeddings: 'e' }), undefined);
      assert.equal(cast({ default: 'c' }), 'c c c c c');
      assert.equal(cast({ generalist: 'c', specialist: 'goedel-prover' }), 'c goedel-prover c c c');
      assert.equal(cast({ default: 'goedel-prover' }), 'goedel-prover goedel-prover - goedel-prover goedel-prover');
      assert.equal(cast({ default: 'bfs-prover', repairer: 'gapril' }), '- - - bfs-prover gapril');
    });

    it('names an endpoint that cannot work', () => {
      assert.throws(() => createModels({ models: { default: { model: 'm' } } }, keyless), { kind: 'setting', message: /has no baseUrl/ });
      assert.throws(() => createModels({ models: { default: { provider: 'vscode', model: 'm' } } }, keyless), {
        kind: 'setting',
        message: /only the editor/,
      });
    });

    it('knows the provers by name', () => {
      const names = {
        'deepseek-ai/DeepSeek-Prover-V2-7B': 'deepseek',
        'hf.co/x/Goedel-Prover-V2-8B-GGUF:Q4_K_M': 'goedel',
        'AI-MO/Kimina-Prover-Preview-Distill-7B': 'kimina',
        'AI-MO/Kimina-Prover-Distill-0.6B': 'kimina-distill',
        'uw-math-ai/gAPRIL-wo-exp': 'april',
        'kaiyuy/leandojo-lean4-tacgen-byt5-small': 'reprover',
        'kaiyuy/leandojo-lean4-retriever-tacgen-byt5-small': 'reprover-premises',
        'ByteDance-Seed/BFS-Prover-V2-7B': 'bfs',
        'internlm/internlm2_5-step-prover': 'internlm',
        'wellecks/ntpctx-llama3-8b': 'ntp',
        'deepseek-chat': 'chat',
      };
      assert.deepEqual(Object.fromEntries(Object.keys(names).map((name) => [name, formatFor(name)])), names);
    });
  });

  it('fuses the given order with likeness by embeddings, and embeds each text once', async () => {
    const vectors = { goal: [1, 0], far: [0, 1], near: [1, 0], middling: [1, 1], last: [1, 2] };
    const { url, requests } = await serve(({ body }) => ({
      status: 200,
      body: { data: body.input.map((text, index) => ({ index, embedding: vectors[text] })).reverse() },
    }));
    const { reranker } = createModels(
      { models: { default: { baseUrl: url, model: 'm' }, embeddings: { baseUrl: url, model: 'e' } } },
      keyless,
    );
    for (let times = 0; times < 2; times++)
      assert.deepEqual(await reranker.rerank('goal', ['far', 'near', 'middling', 'last'], String, never), [
        'near',
        'far',
        'middling',
        'last',
      ]);
    assert.deepEqual(
      requests.map(({ path }) => path),
      ['/v1/embeddings'],
    );
  });
});

describe("the papers' config files", () => {
  it('are valid, and give each role its format', async () => {
    const formats = async (name: string) => {
      const models = createModels(await readConfig(join(__dirname, '..', '..', 'configs', `${name}-paper.jsonc`)), keyless);
      return ROLES.map((role) => (models.has(role) ? models.get(role).format : '-')).join(' ');
    };
    assert.deepEqual(
      [await formats('refinement'), await formats('search')],
      ['chat deepseek-commented chat chat chat', '- - - reprover-premises april'],
    );
  });
});
