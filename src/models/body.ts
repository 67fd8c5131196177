// The JSON values in a response. The SDK's reader trusts the content type, fails on a proxy's keep-alive events, and waits past `[DONE]`.

const STREAM_START = /^(?::|(?:data|event|id|retry):)/;
const EVENT_END = /\r?\n\r?\n/;

const dataOf = (event: string): string =>
  event
    .split(/\r?\n/)
    .flatMap((line) => (line.startsWith('data:') ? line.slice('data:'.length) : []))
    .join('\n')
    .trim();

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The events of a stream as they come, or a body of any other kind in one piece. */
async function* piecesOf(body: AsyncIterable<string>): AsyncGenerator<{ text: string; streamed: boolean }> {
  let rest = '';
  let streamed: boolean | undefined;
  for await (const text of body) {
    const added = rest || streamed ? text : text.trimStart();
    rest += added;
    if (!added.includes('\n') || !(streamed ??= STREAM_START.test(rest))) continue;
    const events = rest.split(EVENT_END);
    rest = events.pop()!;
    yield* events.map((event) => ({ text: event, streamed: true }));
  }
  streamed ??= STREAM_START.test(rest);
  // The last event may lack its blank line. One that stops half-way is a broken stream, which shows by its missing finish reason.
  if (!streamed || isJson(dataOf(rest))) yield { text: rest, streamed };
}

/** Throws a SyntaxError for what is not JSON. Leaving the loop closes the connection. */
export async function* valuesIn({ body }: Response): AsyncGenerator<{ value: unknown; streamed: boolean }> {
  if (!body) return;
  for await (const { text, streamed } of piecesOf(body.pipeThrough(new TextDecoderStream()))) {
    const json = streamed ? dataOf(text) : text;
    if (json === '[DONE]') return;
    if (streamed ? /^[{[]/.test(json) : json) yield { value: JSON.parse(json), streamed };
  }
}
