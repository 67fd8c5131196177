// Takes off what a model puts around and into code for display, so that only plain fences and plain Lean are left.

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', '#39': "'", '#x27': "'" };
/** Such as `lean4 title="A.lean" {1,2}`, `lean:A.lean` and `{.lean}`. */
const DRESSED_LABEL = /```(?:\{\.?lean4?\b[^}\n]*\}|lean4?(?:[:,]\S+)?(?: (?:\w+=(?:"[^"\n]*"|[^\s"]+)|\{[\d ,-]+\}|\S+\.lean))*) *$/gim;

export function withPlainFences(answer: string): string {
  const unquoted = /^ *> ?```/m.test(answer) ? answer.replace(/^ *> ?/gm, '') : answer;
  // An unpaired fence in mid-sentence is being spoken of.
  return (unquoted.split(/`{3,}/).length % 2 === 0 ? unquoted.replace(/(?<=\w )```(?= \w[^`]*\n```)/, '') : unquoted)
    .replace(DRESSED_LABEL, '```lean')
    .replace(/<pre>(?:<code[^<>]*>)?/g, '```lean\n')
    .replace(/(?:<\/code>)?<\/pre>/g, '\n```')
    .replace(/&(lt|gt|amp|quot|#39|#x27);/g, (_, name: string) => ENTITIES[name]!);
}

/** The text as a diff leaves it. */
export const afterDiff = (diff: string): string => diff.replace(/^(?:-|\+\+\+ |@@|diff |index ).*\n?/gm, '').replace(/^[+ ]/gm, '');

/** No Lean has every line start with the next number. */
export function withoutLineNumbers(code: string): string {
  const numbers = code
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => Number(/^ *(\d+)(?: ?[|│:.])?(?: |$)/.exec(line)?.[1]));
  const isNumbered = numbers.length > 1 && numbers.every((number, index) => number === numbers[0]! + index);
  return isNumbered ? code.replace(/^ *\d+(?: ?[|│:.])? ?/gm, '') : code;
}
