// A fix to a `simp` call can leave one of its lemmas idle, and Lean's linter would then warn of it.
import { isError } from '../../lean/errors';
import { lex } from '../../syntax/lexer';
import { callsIn, spanOf } from '../../syntax/phrases';
import { applyEdits, contains, type Edit } from '../../text/text';
import { dropItem } from './rules/lists';
import type { RepairHost } from './trial-sites';

interface Repair {
  text: string;
  summaries: string[];
}

/** Drops, one by one, the lemmas that Lean calls unused in the call that the edit changed. `text` has the edit made, and no error. */
export async function withoutUnusedLemmas(host: RepairHost, text: string, edit: Edit, summaries: string[]): Promise<Repair> {
  let kept: Repair = { text, summaries };
  for (let next = kept; ;) {
    const call = callsIn(lex(next.text)).find(
      ({ head, list }) => head.text.startsWith('simp') && contains({ start: head.start, end: list.end }, edit.start),
    );
    if (next === kept && (!call || call.items.length === 0)) return kept;
    const messages = await host.messages(next.text);
    if (!messages || messages.some(isError)) return kept;
    kept = next;
    const unused = messages.filter((message) => /^This simp argument is unused/.test(message.text));
    const index = call?.items.findLastIndex((item) => unused.some(({ start }) => contains(spanOf(item), start))) ?? -1;
    const [fix] = index < 0 ? [] : dropItem(kept.text, call!, index);
    if (!fix) return kept;
    next = { text: applyEdits(kept.text, [fix.edit]), summaries: [...kept.summaries, fix.summary] };
  }
}
