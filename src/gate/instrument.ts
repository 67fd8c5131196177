// Readies a declaration for questions on what it rests on. Beside a `sorry` of the user's, `#print axioms` would say
// `sorryAx` whatever the new text does, so each of those becomes an axiom of ours.
import { declareStandIn, scriptAt, useStandIn } from '../lean/probe';
import { terminationClauses } from '../syntax/body';
import { holesIn } from '../syntax/holes';
import { extentOf, outline, type Command } from '../syntax/outline';
import { startsIn, type Edit } from '../text/text';
import type { Subject } from './verdict';

export const OPEN_HOLE = 'ratchetOpenHole';
const UNNAMED = 'ratchetSubject';

/** A name for the declaration that is sure to mean it on the line after it, once it is `named`. */
export const nameBelow = ({ name, fullName, modifiers }: Command): string =>
  !name ? UNNAMED : modifiers.includes('protected') ? `_root_.${fullName}` : name.text;

/** An `example` or an instance with no name leaves nothing to ask about, so it gets one. */
export function named({ keyword, keywordAt, name, modifiers, tokens }: Command): Edit[] {
  // In a `module` an example is private, whatever section it is in.
  const definition = `${modifiers.length ? '' : 'private '}def ${UNNAMED}`;
  if (keyword === 'example') return [{ start: keywordAt, end: keywordAt + keyword.length, text: definition }];
  const after = tokens.filter(({ start }) => start >= keywordAt);
  const at = (after[2]?.text === 'priority' ? after.find(({ text }) => text === ')') : after[0])!.end;
  return keyword === 'instance' && !name ? [{ start: at, end: at, text: ` ${UNNAMED}` }] : [];
}

/**
 * Names the declaration, and sets the user's holes in it apart. Where the new text `recurs`, the holes in termination
 * clauses stay as they are: they would vouch for a circular proof.
 */
export function instrument({ changed: text, after: command, change, span }: Subject, recurs: boolean): Edit[] {
  const { commands } = outline(text);
  const extent = extentOf(command);
  const kept = [...(recurs ? terminationClauses(text, extent) : []), ...(change.kind === 'hole' ? [span] : [])];
  const holes = (command.mutual ? commands.filter((each) => startsIn(extent, each)) : [command])
    .flatMap((each) => holesIn(text, each))
    .filter((site) => !kept.some((clause) => startsIn(clause, site)))
    .map((site, index) => {
      const standIn = useStandIn(OPEN_HOLE, index);
      return site.mode === 'term' ? { ...site, text: standIn } : scriptAt(text, site, `exact ${standIn}`);
    });
  return [...(holes.length ? [declareStandIn(text, extent.start, OPEN_HOLE)] : []), ...named(command), ...holes];
}
