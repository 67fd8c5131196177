// Tool calls and their results as plain text, for the transcript and for a request that may hold only the usual turns.
import type { ChatMessage, ToolCall } from './provider';

/** All that a turn says, its calls included. */
export const spoken = (text: string, calls: readonly ToolCall[] = []): string =>
  [text, ...calls.map((call) => `Tool call: ${call.name} ${call.arguments}`)].filter(Boolean).join('\n');

/** The calls and results join the user's turn before them. As turns of its own, they would teach the model to write calls as text. */
export function withoutToolTurns(messages: readonly ChatMessage[]): ChatMessage[] {
  const turns: ChatMessage[] = [];
  let asked: ToolCall[] = [];
  for (const { role, content, calls } of messages) {
    if (calls) asked = [...calls];
    else if (role === 'tool') turns.at(-1)!.content += `\n\n${spoken('', asked.splice(0, 1))}\nIts result:\n${content}`;
    else turns.push({ role, content });
  }
  return turns;
}
