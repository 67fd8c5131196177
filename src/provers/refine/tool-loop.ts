// Asks a model, and runs the tools that it calls until it answers.
import type { Model, Prompt } from '../../models/model';
import type { ChatMessage, Choice, Tokens } from '../../models/provider';
import type { Role } from '../../models/settings';
import { clip, estimate, estimateAll } from '../../models/tokens';
import { consult, modelFor } from '../consult';
import { runTool, toolsFor, type Workbench } from './tools';

type Answer = { isProved: true } | { isProved: false; choice: Choice; tokens: Tokens };

/** With less room than this, the tools would crowd out the file. */
const LEAST_ROOM = 4000;
/** The share of the room for the tools, the calls and their results. The rest keeps its size, so that a prefix cache hits. */
const SHARE = 0.3;
const SPENT = 'No tool calls are left. Answer now.';

/** Models whose server passes their calls on as text. */
const unparsed = new WeakSet<Model>();
const CALL_AS_TEXT = /<tool_call>|\[TOOL_CALLS\]|<function=|"name":\s*"\w+",\s*"(arguments|parameters)"/;

/** The latest turns that fit. A call stays with its results. */
function fitted(exchanges: ChatMessage[][], room: number): ChatMessage[] {
  const most = room / 2 / Math.max(1, exchanges.flat().length);
  const clipped = exchanges.map((turns) => turns.map((turn) => ({ ...turn, content: clip(turn.content, most) })));
  while (clipped.length > 0 && estimateAll(clipped.flat()) > room) clipped.shift();
  return clipped.flat();
}

export async function converse(bench: Workbench, role: Role, prompt: (room: number) => Prompt): Promise<Answer> {
  const { task, stage } = bench;
  const model = modelFor(task, role);
  const tools = toolsFor(bench);
  const exchanges: ChatMessage[][] = [];
  const tokens = { prompt: 0, completion: 0 };
  for (let left = task.settings.toolCalls; ;) {
    let isOffered = false;
    const withTools = (room: number, takesTools: boolean): Prompt => {
      // The last call of a budget has to bring a proof.
      const isAffordable = left > 0 && task.models!.budget.callsLeft > 1;
      isOffered = isAffordable && takesTools && model.traits.kind === 'chat' && room >= LEAST_ROOM && !unparsed.has(model);
      if (!isOffered && exchanges.length === 0) return prompt(room);
      const turns = fitted(exchanges, room * SHARE - estimate(JSON.stringify(tools)));
      return { messages: [...prompt(room * (1 - SHARE)).messages, ...turns], tools: isOffered ? tools : undefined };
    };
    const answer = await consult(task, role, stage, { prompt: withTools });
    tokens.prompt += answer.tokens.prompt;
    tokens.completion += answer.tokens.completion;
    const choice = answer.choices[0]!;
    const { text, calls, cutOff } = choice;
    if (isOffered && !calls && CALL_AS_TEXT.test(text)) {
      unparsed.add(model);
      task.trace.note(`The server of ${model.name} gives its tool calls as text, so it is offered no more tools.`, 'info', stage);
      continue;
    }
    if (!isOffered || !calls || cutOff) return { isProved: false, choice, tokens };
    const results: ChatMessage[] = [];
    for (const call of calls) {
      const result = left-- > 0 ? await runTool(bench, call) : undefined;
      if (result?.isProved) return { isProved: true };
      results.push({ role: 'tool', callId: call.id, content: [result?.text, left <= 0 && SPENT].filter(Boolean).join('\n') });
    }
    exchanges.push([{ role: 'assistant', content: text, calls }, ...results]);
  }
}
