// The measures of a `mutual` block hold only together, so one repair may change several of its declarations.
import { commandAt, outline } from '../syntax/outline';
import { applyEdits, difference, slice, type Span } from '../text/text';
import type { Change, Verdict } from './verdict';

function membersAt(text: string, offset: number): Span[] {
  const block = commandAt(text, offset)?.mutual;
  return block ? outline(text).commands.filter(({ mutual }) => mutual === block) : [];
}

/** The change as one for each declaration that it touches. Any other change stays whole, to be judged as it is. */
export function byDeclaration(text: string, change: Change): Change[] {
  const before = change.kind === 'repair' ? membersAt(text, change.edit.start) : [];
  if (before.length === 0) return [change];
  const changed = applyEdits(text, [change.edit]);
  const after = membersAt(changed, change.edit.start);
  if (after.length !== before.length) return [change];
  const edits = before.flatMap((member, index) => {
    const { start, end, text: written } = difference(slice(text, member), slice(changed, after[index]!));
    return start < end || written ? [{ start: member.start + start, end: member.start + end, text: written }] : [];
  });
  return edits.length > 1 && applyEdits(text, edits) === changed ? edits.map((edit) => ({ ...change, edit })) : [change];
}

/** The verdict on a change, from those on its parts. */
export function worstOf(verdicts: Verdict[]): Verdict {
  const leansOn = [...new Set(verdicts.flatMap((each) => (each.verdict === 'conditional' ? each.leansOn : [])))];
  return verdicts.find((each) => 'reason' in each) ?? (leansOn.length ? { verdict: 'conditional', leansOn } : verdicts[0]!);
}
