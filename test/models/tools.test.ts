// Tool calls over HTTP, in the shapes that real servers are known to use.
import assert from 'node:assert/strict';
import { sse } from '../support/endpoint';
import { closeAll, modelOn, refusal } from './support';

const TOOLS = [{ name: 'print', description: 'Prints.', parameters: { type: 'object' } }];
const QUESTION = { role: 'user', content: 'Prove it.' };
const CALL = { id: 'a', name: 'print', arguments: '{"name":"f"}' };
const HISTORY = [QUESTION, { role: 'assistant', content: '', calls: [CALL] }, { role: 'tool', content: 'f : Nat', callId: 'a' }];
const offering = (messages: object[] = [QUESTION]) => ({ prompt: () => ({ messages, tools: TOOLS }) });
const piece = (fields: object, name: string | undefined, given: unknown) => ({ ...fields, function: { name, arguments: given } });

describe('tool calls', () => {
  afterEach(closeAll);

  const streams = {
    'in pieces, by index': [
      piece({ index: 0, id: 'a' }, 'print', ''),
      piece({ index: 1, id: 'b' }, 'goal', '{}'),
      piece({ index: 0 }, undefined, '{"name":'),
      piece({ index: 0 }, undefined, '"f"}'),
    ],
    'with no index': [piece({ id: 'a' }, 'print', '{"name":'), piece({}, undefined, '"f"}'), piece({ id: 'b' }, 'goal', '{}')],
    'all with one index': [piece({ index: 0, id: 'a' }, 'print', CALL.arguments), piece({ index: 0, id: 'b' }, 'goal', '{}')],
    'with objects as arguments': [piece({ index: 0, id: 'a' }, 'print', { name: 'f' }), piece({ index: 1, id: 'b' }, 'goal', {})],
  };
  for (const [shape, pieces] of Object.entries(streams)) {
    it(`are read ${shape}`, async () => {
      const chunks = pieces.map((each) => ({ choices: [{ index: 0, delta: { tool_calls: [each] } }] }));
      const { ask, calls } = await modelOn(() => ({
        status: 200,
        body: sse(...chunks, { choices: [{ index: 0, finish_reason: 'stop' }] }),
      }));
      assert.deepEqual((await ask(offering()))[0].calls, [CALL, { id: 'b', name: 'goal', arguments: '{}' }]);
      assert.deepEqual(calls[0].replies, ['Tool call: print {"name":"f"}\nTool call: goal {}']);
    });
  }

  it('go back with their results as turns of their own', async () => {
    const { ask, requests } = await modelOn(() => 'rfl');
    await ask(offering(HISTORY));
    assert.deepEqual(requests[0].body.tools, [{ type: 'function', function: TOOLS[0] }]);
    assert.deepEqual(requests[0].body.messages.slice(1), [
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id: 'a', type: 'function', function: { name: 'print', arguments: CALL.arguments } }],
      },
      { role: 'tool', content: 'f : Nat', tool_call_id: 'a' },
    ]);
  });

  it('go back as text to a server that wants its own thinking with them', async () => {
    const strict = refusal(400, 'Function call is missing a thought_signature in functionCall parts.');
    const { texts, requests } = await modelOn(({ body }) => (body.messages.length > 1 ? strict : 'rfl'));
    assert.deepEqual(await texts(offering(HISTORY)), ['rfl']);
    assert.deepEqual(
      [requests[1].prompt, requests[1].body.tools.length],
      ['Prove it.\n\nTool call: print {"name":"f"}\nIts result:\nf : Nat', 1],
    );
  });

  const refusals = {
    vLLM: refusal(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    'llama.cpp': refusal(500, 'tools param requires --jinja flag'),
    Ollama: refusal(400, 'registry.ollama.ai/library/scripted:latest does not support tools'),
    OpenRouter: refusal(404, 'No endpoints found that support tool use'),
    'a server that gives no reason': refusal(422, 'Invalid request'),
  };
  for (const [server, answer] of Object.entries(refusals)) {
    it(`are offered only once to ${server} without them`, async () => {
      const { texts, requests } = await modelOn(({ body }) => (body.tools ? answer : 'rfl'));
      assert.deepEqual([await texts(offering()), await texts(offering()), requests.length], [['rfl'], ['rfl'], 3]);
      assert.equal(requests[2].body.stream, true);
    });
  }
});
