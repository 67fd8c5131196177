// A tidying may put new theorems above its declaration. Each is judged as a hole that its proof fills, in a text that states it already.
import { namesIn } from '../syntax/lexer';
import { commandAt, outline, type Command } from '../syntax/outline';
import { offences } from '../syntax/screen';
import { applyEdits, difference, shift, slice, startsIn, type Edit } from '../text/text';
import type { Change } from './verdict';

const HOLE = 'sorry';

interface Lifted {
  /** States the theorems, with a hole for each proof. */
  statements: Edit;
  /** Counted from the start of the statements. */
  proofs: Edit[];
  /** What the change does to its own declaration. */
  rest: Edit;
}

/** A new name that the file spells nowhere cannot change what any other text means. */
function isPlainTheorem(text: string, changed: string, lemma: Command): boolean {
  const { keyword, name, body, mutual, start } = lemma;
  if (keyword !== 'theorem' || !name || !body || mutual || !changed.startsWith(':=', body.start - 2)) return false;
  const head = offences(changed.slice(start, body.start)).filter((offence) => !/^`(theorem|private)` starts/.test(offence));
  const last = name.text.split('.').at(-1)!;
  return head.length === 0 && !namesIn(text).some((each) => each.split('.').includes(last));
}

function lifted(text: string, { kind, edit }: Change): Lifted | undefined {
  if (kind !== 'tidy') return undefined;
  const changed = applyEdits(text, [edit]);
  const [before, after] = [commandAt(text, edit.end - 1), commandAt(changed, edit.start + edit.text.length - 1)];
  if (!before || !after || before.mutual || edit.start > before.start || after.start <= before.start) return undefined;
  const added = { start: edit.start, end: edit.start + after.start - before.start };
  const lemmas = outline(changed).commands.filter((command) => startsIn(added, command));
  if (!lemmas.every((lemma) => lemma.end <= added.end && isPlainTheorem(text, changed, lemma))) return undefined;
  let statements = '';
  let done = added.start;
  const proofs = lemmas.map(({ body }): Edit => {
    statements += `${changed.slice(done, body!.start)} ${HOLE}`;
    done = body!.end;
    return { start: statements.length - HOLE.length - 1, end: statements.length, text: slice(changed, body!) };
  });
  const { start, end, text: written } = difference(slice(text, edit), edit.text.slice(added.end - added.start));
  return {
    statements: { start: edit.start, end: edit.start, text: statements + changed.slice(done, added.end) },
    proofs,
    rest: { start: edit.start + start, end: edit.start + end, text: written },
  };
}

/** The text to judge against, and each change as the changes that give the same result there. */
export function withLemmasStated(text: string, changes: Change[]): { text: string; parts: Change[][] } {
  const all = changes.map((change) => lifted(text, change));
  const statements = all.flatMap((each) => each?.statements ?? []);
  const parts = changes.map((change, index): Change[] => {
    const own = all[index];
    const moved = (edit: Edit): Edit => ({
      ...edit,
      ...shift(
        edit,
        statements.filter(({ start }) => start < edit.start),
      ),
    });
    if (!own) return [{ ...change, edit: moved(change.edit) }];
    const { start } = moved(own.statements);
    const proofs = own.proofs.map((proof): Change => ({
      kind: 'hole',
      edit: { ...proof, start: start + proof.start, end: start + proof.end },
    }));
    return [...proofs, { ...change, edit: moved(own.rest) }];
  });
  return { text: applyEdits(text, statements), parts };
}
