// A model may restate the theorem with other names for its hypotheses, or move them across the colon. Its proof is then right but for that.
import { parametersOf } from '../../syntax/binders';
import { lex } from '../../syntax/lexer';
import { readOutline } from '../../syntax/outline';

const bindersOf = (statement: string): string[] => parametersOf(readOutline(statement).commands[0]).flatMap(({ names }) => names);

export const renaming = (script: string, renamed: (name: string) => string): string =>
  lex(script).reduceRight(
    (text, { kind, start, end, text: name }) => (kind === 'name' ? text.slice(0, start) + renamed(name) + text.slice(end) : text),
    script,
  );

/** A proof of the `restated` theorem, as it would read under the `given` statement. */
export function rebound(script: string, restated: string, given: string): string {
  const [theirs, ours] = [bindersOf(restated), bindersOf(given)];
  const added = theirs.filter((name) => !ours.includes(name));
  const dropped = ours.filter((name) => !theirs.includes(name));
  const moved = added.length > dropped.length ? ['intro', ...added.slice(dropped.length)] : ['revert', ...dropped.slice(added.length)];
  const steps = renaming(script, (name) => name.replace(/^[^.]+/, (head) => dropped[added.indexOf(head)] ?? head));
  return moved.length > 1 ? `${moved.join(' ')}\n${steps}` : steps;
}
