// Makes sure that a declaration takes the same arguments after an edit.
import { isAtLeast } from '../lean/toolchain';
import { extentOf, outline, THEOREMS, type Command } from '../syntax/outline';
import { applyEdits } from '../text/text';
import { Environment } from './environment';
import { nameBelow, named } from './instrument';
import { placeOfEdit } from './only-proofs';
import type { Subject } from './verdict';

const hasVariables = ({ keyword, keywordAt, tokens }: Command): boolean =>
  keyword === 'variable' || tokens.some(({ text, start }) => text === 'variable' && start < keywordAt);

/**
 * A definition takes as arguments the section variables that its body uses, and a statement those that its own proofs use.
 * A theorem's proof adds them only before Lean 4.11, or under `deprecated.oldSectionVars`.
 */
export async function changesSignature(subject: Subject): Promise<boolean> {
  const { file, original, changed, before, after, signal } = subject;
  if (after.keyword === 'example' || !outline(original).commands.some((each) => each.start <= before.start && hasVariables(each)))
    return false;
  const isFixedByStatement =
    THEOREMS.has(after.keyword) && isAtLeast(file.toolchain, 11) && !original.includes('deprecated.oldSectionVars');
  if (isFixedByStatement && (await placeOfEdit(subject)) === 'whole-proof') return false;
  const signatureIn = async (text: string, command: Command): Promise<string | undefined> => {
    const environment = new Environment(file, applyEdits(text.slice(0, extentOf(command).end), named(command)), signal);
    return (await environment.ask([`#check @${nameBelow(command)}`])).said[0]?.replace(/\bu_\d+/g, 'u').replace(/\s+/g, ' ');
  };
  const was = await signatureIn(original, before);
  return was !== undefined && was !== (await signatureIn(changed, after));
}
