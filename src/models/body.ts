// The JSON values in a response. The SDK's reader trusts the content type, fails on a proxy's keep-alive events, and waits past `[DONE]`.
import { createParser } from 'eventsource-parser';

const STREAM_START = /^(?::|(?:data|event|id|retry):)/;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The data of a stream's events as they come, or a body of any other kind in one piece. */
async function* piecesOf(body: AsyncIterable<string>): AsyncGenerator<{ text: string; streamed: boolean }> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data.trim()) });
  let unread = '';
  let streamed: boolean | undefined;
  for await (const text of body) {
    const added = unread || streamed ? text : text.trimStart();
    unread += added;
    if (!added.includes('\n') || !(streamed ??= STREAM_START.test(unread))) continue;
    parser.feed(unread);
    unread = '';
    yield* events.splice(0).map((data) => ({ text: data, streamed: true }));
  }
  if (!(streamed ?? STREAM_START.test(unread))) return yield { text: unread, streamed: false };
  // The last event may lack its blank line. One that stops half-way is a broken stream, which shows by its missing finish reason.
  parser.feed(`${unread}\n\n`);
  yield* events.filter(isJson).map((data) => ({ text: data, streamed: true }));
}

/** Throws a SyntaxError for what is not JSON. Leaving the loop closes the connection. */
export async function* valuesIn({ body }: Response): AsyncGenerator<{ value: unknown; streamed: boolean }> {
  if (!body) return;
  for await (const { text: json, streamed } of piecesOf(body.pipeThrough(new TextDecoderStream()))) {
    if (json === '[DONE]') return;
    if (streamed ? /^[{[]/.test(json) : json) yield { value: JSON.parse(json), streamed };
  }
}
