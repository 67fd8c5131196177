import { createModels } from '../../src/models/models';
import { clip } from '../../src/models/tokens';
import { scriptedEndpoint } from '../support/endpoint';

export const never = new AbortController().signal;

const open: { close(): void }[] = [];
export const closeAll = () => open.splice(0).forEach((server) => server.close());

export async function serve(...script: Parameters<typeof scriptedEndpoint>) {
  const server = await scriptedEndpoint(...script);
  open.push(server);
  return server;
}

/** Gives each answer in turn, and the last from then on. */
export const inTurn =
  (...answers) =>
  () =>
    answers.length > 1 ? answers.shift() : answers[0];

export const refusal = (status: number, message: string, more = {}, headers = {}) => ({
  status,
  body: { error: { message, ...more } },
  headers,
});

/** A model on a scripted server. `ask` sends `text`, clipped to the room that the model offers. */
export async function modelOn(answer, { pages = {}, endpoint = {}, limits = {}, key = undefined as string | undefined } = {}) {
  const server = await serve(answer, pages);
  const models = createModels(
    { models: { default: { baseUrl: server.url, model: 'scripted', ...endpoint } }, ...limits },
    { keyFor: async () => key },
  )!;
  const calls = [];
  const warnings: string[] = [];
  const ask = ({ text = 'Prove it.', raw = false, stop = undefined, ...rest } = {}) =>
    models.get('tactic').ask({
      prompt: (room) => ({ messages: [{ role: 'user', content: clip(text, room - 8) }], raw, stop }),
      signal: never,
      onCall: (call) => calls.push(call),
      onWarning: (warning) => warnings.push(warning),
      ...rest,
    });
  const texts = async (question = {}) => (await ask(question)).map(({ text }) => text);
  return { ...server, models, model: models.get('tactic'), ask, texts, calls, warnings };
}
