// Makes the mechanical changes that Lean names in one file, in rounds: one change may let Lean read on, and name more.
import { admitUpgrades, type Upgrade } from '../../gate/upgrade';
import { isError } from '../../lean/errors';
import type { LeanFile } from '../../lean/file';
import { gist } from '../../lean/gist';
import { Problem } from '../../problem';
import { applyEdits, Lines, normalise } from '../../text/text';
import { movedImports } from './moved-imports';
import { renamings, replacedImports } from './names';
import { newSyntax } from './old-syntax';

/** A change that was made, or a deprecation that was left as it is. */
export interface UpgradeNote {
  /** From 1. */
  line: number;
  summary: string;
  isMade: boolean;
}

const MOST_ROUNDS = 6;

/** `saved` is the file's text with its own line ends, and so is the result. */
export async function upgradeFile(file: LeanFile, saved: string, signal: AbortSignal): Promise<{ saved: string; notes: UpgradeNote[] }> {
  const notes: UpgradeNote[] = [];
  const lineAt = (offset: number): number => new Lines(normalise(saved)).positionAt(offset).line + 1;
  const make = (upgrades: Upgrade[]): void => {
    notes.push(...upgrades.map(({ edit, summary }) => ({ line: lineAt(edit.start), summary, isMade: true })));
    saved = applyEdits(
      saved,
      upgrades.map(({ edit }) => edit),
    );
  };
  await file.messages(normalise(saved), { signal }).catch(async (error: unknown) => {
    const moves = error instanceof Problem && error.kind === 'broken-import' ? await movedImports(file.toolchain, normalise(saved)) : [];
    if (moves.length === 0) throw error;
    make(moves);
  });

  const refused = new Set<string>();
  const keyOf = ({ edit, summary }: Upgrade): string => `${lineAt(edit.start)} ${summary}`;
  for (let round = 0; ; round++) {
    const text = normalise(saved);
    const { messages, references } = await file.resolve(text, { signal });
    const proposed = messages
      .map((message) => [...replacedImports(text, message), ...renamings(text, message, references), ...newSyntax(text, message)])
      .flatMap((choices) => choices.find((each) => !refused.has(keyOf(each))) ?? [])
      .sort((a, b) => a.edit.start - b.edit.start)
      .filter(({ edit }, at, all) => all.slice(0, at).every((other) => other.edit.end <= edit.start && other.edit.start < edit.start));
    if (proposed.length === 0 || round === MOST_ROUNDS) {
      const left = messages.filter(({ severity, text: said }) => severity === 'warning' && /has been deprecated/.test(said));
      const kept = new Map(
        left.map((message) => [message.start, { line: lineAt(message.start), summary: gist(message.text), isMade: false }]),
      );
      return { saved, notes: [...notes, ...kept.values()].sort((a, b) => a.line - b.line) };
    }
    const admitted = await admitUpgrades(file, text, messages.filter(isError), proposed, signal);
    for (const upgrade of proposed) if (!admitted.includes(upgrade)) refused.add(keyOf(upgrade));
    make(admitted);
  }
}
