// Finds the Lean code in a reply, among thinking, prose and Markdown.
import { afterDiff, withoutLineNumbers, withPlainFences } from './markup';
import { SURE_TACTIC } from './script';

const THINKING = '(?:think|thinking|thought|reasoning)';
const THINKING_END = new RegExp(`</${THINKING}>|\\[/THINK\\]|<\\|channel\\|>final<\\|message\\|>`, 'gi');
const THINKING_START = new RegExp(`<${THINKING}>|\\[THINK\\]|<\\|channel\\|>analysis`, 'i');
const END_OF_TURN = /<\|(?:im_end|endoftext|eot_id|end|return)\|>|<｜end▁of▁sentence｜>|<\/s>|<end_of_turn>/;

/** What follows the last thought, and any code given before the first. Thinking holds drafts that the model itself gave up, and one that never ends has no answer. */
export function answerIn(reply: string): string {
  const ends = [...reply.matchAll(THINKING_END)];
  const last = ends.at(-1);
  const first = reply.search(THINKING_START);
  const before = ends[0] && first >= 0 && first < ends[0].index ? reply.slice(0, first) : '';
  return ((before.includes('```') ? before : '') + reply.slice(last ? last.index + last[0].length : 0))
    .split(THINKING_START, 1)[0]!
    .split(END_OF_TURN, 1)[0]!
    .replace(/\r\n?/g, '\n')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replaceAll('\t', '  ');
}

const LANGUAGE = /^ ?(lean ?4?|tactics?)(?=\s|$)|^([\w+#-]+) *(?=\n)/i;

function fenced(answer: string, closedOnly: boolean): string[] {
  const parts = answer.split(/`{3,}|^ *~{3,}/m);
  const blocks: { code: string; other: boolean }[] = [];
  for (let index = 1; index < parts.length; index += 2) {
    if (closedOnly && index === parts.length - 1) break;
    const [label = '', , other] = LANGUAGE.exec(parts[index]!) ?? [];
    const code = parts[index]!.slice(label.length);
    blocks.push(
      other === 'diff' ? { code: afterDiff(code), other: false } : { code: withoutLineNumbers(code), other: other !== undefined },
    );
    // A fence that names Lean opens a block, even if the one before it was never closed.
    if (/^lean4?\n/i.test(parts[index + 1] ?? '')) index--;
  }
  const lean = blocks.filter(({ other }) => !other);
  return (lean.length ? lean : blocks).map(({ code }) => code);
}

function inJson(code: string): string {
  try {
    const parsed = JSON.parse(code) as string | Record<string, unknown>;
    const value = typeof parsed === 'string' ? parsed : (parsed.proof ?? parsed.tactic ?? parsed.code);
    return typeof value === 'string' ? (fenced(value, false).at(-1) ?? value) : code;
  } catch {
    return code;
  }
}

const PROSE =
  /^(?:[`∎□■\p{Emoji_Presentation}\p{Lo}\p{sc=Cyrillic}]|#+ |\*\*|[-*>] |\d+[.)] |---+$|[A-Z][a-z']*(?:[,:!]|\.?$| [A-Za-z'`]+(?:[,.:!]|$| [A-Za-z`])))/u;
const DECLARATION = /^(?:theorem|lemma|example)\b/;

/** Code with no fence runs from the first line that is not a sentence to the next that is. */
function unfenced(answer: string): string[] {
  const lines = answer.replace(/^[ *]{0,3}(?:Proof|Tactic|Answer|Next tactic)\**:\** */i, '').split('\n');
  const declared = lines.findIndex((line) => DECLARATION.test(line));
  const start =
    declared >= 0 && lines.slice(0, declared).some((line) => PROSE.test(line))
      ? declared
      : lines.findIndex((line) => line.trim() && !PROSE.test(line));
  const end = lines.findIndex((line, index) => index > start && PROSE.test(line));
  const code = start < 0 ? '' : lines.slice(start, end < 0 ? undefined : end).join('\n');
  const inline = [...answer.matchAll(/(?<!`)`([^`\n]+)`(?!`)/g)].map((match) => match[1]!);
  if (code && !/^\s*`/.test(code)) return [code];
  // A sentence quotes hypotheses and goals beside its tactic.
  const tactics = inline.filter((each) => SURE_TACTIC.test(each));
  if (inline.length > 0) return tactics.length > 0 ? tactics : inline;
  // A list holds the steps of one proof, or choices with the best first.
  const items = lines.flatMap((line) => /^(?:\d+[.)]|[-*]) ([a-z].*)/.exec(line)?.[1] ?? []);
  return items.length === 0 ? [] : [items.join('\n'), items[0]!];
}

export interface BlockOptions {
  /** The prompt ended inside an open code block. */
  continues?: boolean;
  /** The reply was cut off, so only a closed block can be whole. */
  cutOff?: boolean;
}

/** The pieces of code in a reply, in order. */
export function codeBlocks(reply: string, { continues, cutOff = false }: BlockOptions = {}): string[] {
  // JSON comes first, since its strings may hold fences.
  const answer = withPlainFences(inJson(answerIn(reply)));
  const fence = /`{3,}(.?)/.exec(answer);
  // A server that wraps the prompt in a chat template makes the model start afresh, with a fence of its own.
  const carriesOn =
    fence &&
    !fence[1] &&
    answer.slice(0, fence.index).trim() &&
    (continues || answer.split(/`{3,}/).length === 2) &&
    !/:\s*$/.test(answer.slice(0, fence.index));
  if (carriesOn) return [answer.slice(0, fence.index)];
  // A continuation that runs on into other commands has finished its proof, even if it is cut off later.
  const next =
    continues && !fence ? /\n(?=theorem |lemma |example|def |instance|end\b|namespace |section|@\[|\/--|#[a-z])/.exec(answer) : null;
  if (next && cutOff) return [answer.slice(0, next.index)];
  const blocks = fenced(answer, cutOff);
  if (blocks.length || cutOff) return blocks.map(inJson);
  const tagged = /(?:\[TAC\]|<(?:answer|proof|code|lean4?|tactic)>)([^]*?)(?:\[\/TAC\]|<\/\w+>|$)/.exec(answer)?.[1];
  return tagged === undefined ? unfenced(answer) : [tagged];
}
