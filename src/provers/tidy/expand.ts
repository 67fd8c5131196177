// Search tactics give way to what they found.
import type { Checker } from '../../lean/types';
import { asksForSuggestion } from '../../syntax/screen';
import { parseScript } from '../../syntax/script';
import { allBlocks } from '../../syntax/steps';
import { applyEdits, columnAt, hang, slice } from '../../text/text';

/** Puts what Lean suggests in place of each step that asks for a suggestion. Undefined if one has no answer that works. */
export async function expand(checker: Checker, script: string, signal: AbortSignal): Promise<string | undefined> {
  const asking = allBlocks([parseScript(script)])
    .filter(({ kind }) => kind !== 'conv')
    .flatMap(({ steps }) => steps)
    .filter((step) => step.blocks.every((block) => !asksForSuggestion(slice(script, block))) && asksForSuggestion(slice(script, step)));
  const step = asking.sort((a, b) => a.start - b.start)[0];
  if (!step) return script;
  const { suggestions } = (await checker.check([script], { signal }))[0]!;
  const start = step.tokens.findLast(({ text }) => text === '<;>')?.end ?? step.start;
  const variants = suggestions
    .filter((each) => !asksForSuggestion(each))
    .slice(0, 8)
    .map((each) =>
      applyEdits(script, [{ start, end: step.end, text: `${start === step.start ? '' : ' '}${hang(each, columnAt(script, step.start))}` }]),
    );
  const checks = await checker.check(variants, { signal, quiet: true, until: ({ status }) => status === 'closed' });
  const working = variants.find((_, index) => checks[index]!.status === 'closed');
  return working && expand(checker, working, signal);
}
