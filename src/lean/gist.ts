// Puts the part of a Lean message that explains it on one line.

const LONGEST_TERM = 100;
const LONGEST_GIST = 400;

const cut = (text: string, length: number): string => ([...text].length > length ? `${[...text].slice(0, length - 1).join('')}…` : text);
const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
const quoted = (term: string): string => `\`${cut(flat(term), LONGEST_TERM)}\``;

/** Lean sets each term on an indented line, and the rest of a long one further in. */
function inline(lines: string): string {
  return lines.replace(/(?:\n +\S.*)+/g, (terms) => {
    const margin = terms.search(/\S/) - 1;
    const each = terms.split(new RegExp(`\\n {1,${margin}}(?! )`)).slice(1);
    return ` ${each.map(quoted).join(', ')}`;
  });
}

/** The first paragraph, with its terms quoted. Of a goal it keeps only the target, and that only if nothing else explains the error. */
export function gist(message: string): string {
  const [paragraph = ''] = message.trim().split(/\n *\n/);
  const goalAt = /^⊢/m.test(paragraph) ? paragraph.search(/\n(?:case |⊢|[^\s:][^\n:]* :\s)/) : -1;
  const said = goalAt < 0 ? paragraph : paragraph.slice(0, goalAt);
  const target = said.includes('\n') ? undefined : /^⊢(?! False$).*(?:\n .*)*/m.exec(message)?.[0];
  const line = flat(inline(said)).replace(/[:,.]$/, '');
  return cut(target ? `${line}: ${quoted(target)}` : line, LONGEST_GIST);
}
