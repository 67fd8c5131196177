// Picks the shortest version of a proof that, in the true file, has no error, warning or axiom that the first version lacks.
import { axiomsIn } from '../../gate/environment';
import { without } from '../../gate/examine';
import { nameBelow } from '../../gate/instrument';
import { firstLine, isError } from '../../lean/errors';
import type { LeanFile } from '../../lean/file';
import type { Message } from '../../lean/types';
import { lex, type Token } from '../../syntax/lexer';
import { commandAt, extentAt, type Command } from '../../syntax/outline';
import { callsIn, itemTexts, spanOf, withItems } from '../../syntax/phrases';
import { applyEdits, placed, startsIn, type Edit } from '../../text/text';

/** A proof in a file. */
export interface Subject {
  file: LeanFile;
  text: string;
  /** Puts a script in its place. */
  write(script: string): Edit;
  /** Where given, all that the declaration may rest on. */
  axioms?: string[];
}

const MOST_MENDS = 3;

export const axiomsQuestion = (command: Command): string => (command.name ? `\n#print axioms ${nameBelow(command)}\n` : '');

/** The axioms that the messages show, apart from the `sorry` of a run that leaves parts out. */
export const shownAxioms = (messages: Message[]): string[] =>
  messages
    .flatMap(({ text, severity }) => (severity === 'information' ? (axiomsIn(text) ?? []) : []))
    .filter((axiom) => axiom !== 'sorryAx');

/** What Lean says of the declaration at the offset, and of its axioms. */
export async function messagesOn(file: LeanFile, text: string, offset: number, signal: AbortSignal): Promise<Message[]> {
  const { start, end } = extentAt(text, offset);
  const messages = await file.messages(text.slice(0, end) + axiomsQuestion(commandAt(text, offset)!), { signal });
  return messages.filter((message) => message.start >= start);
}

/** Removes the lemmas, and blanks the names, that are the whole of a warning. Lean's linters say that of what is unused. */
function mended(script: string, written: Token[], warnings: Message[]): string {
  const tokens = lex(script);
  // Writing a script changes its layout, and adds no name.
  const flagged = warnings.flatMap((warning) => {
    const own = written.filter((token) => startsIn(warning, token));
    const alike = (all: Token[]): Token[] => all.filter(({ text }) => text === own[0]?.text);
    const first = alike(tokens)[alike(written).indexOf(own[0]!)];
    return first ? [{ first, length: own.length }] : [];
  });
  const calls = callsIn(tokens);
  const isFlagged = (item: Token[]): boolean => flagged.some(({ first, length }) => first === item[0] && length === item.length);
  const lists = calls.flatMap((call) =>
    call.items.some(isFlagged)
      ? [
          withItems(
            script,
            call,
            itemTexts(
              script,
              call.items.filter((item) => !isFlagged(item)),
            ),
          ),
        ]
      : [],
  );
  const names = flagged.filter(
    ({ first, length }) => length === 1 && first.kind === 'name' && !lists.some((list) => startsIn(list, first)),
  );
  const edits = [
    ...lists.filter((list) => !lists.some((outer) => outer !== list && startsIn(outer, list))),
    ...names.map(({ first }) => ({ ...spanOf([first]), text: '_' })),
  ];
  return applyEdits(script, edits);
}

/** `versions` run from the given script to the shortest. The first is taken to be sound. */
export async function faultless({ file, text, write, axioms }: Subject, versions: string[], signal: AbortSignal): Promise<string> {
  const inspect = async (script: string): Promise<{ faults: Message[]; written: Token[]; axioms: string[] }> => {
    const edit = write(script);
    const changed = applyEdits(text, [edit]);
    const messages = await messagesOn(file, changed, edit.start, signal);
    return {
      faults: messages.filter(({ severity }) => severity !== 'information'),
      written: lex(changed, placed([edit])[0]),
      axioms: shownAxioms(messages),
    };
  };
  let old: Message[] | undefined;
  async function cleaned(script: string, mends = MOST_MENDS): Promise<string | undefined> {
    const now = await inspect(script);
    if (axioms && now.axioms.some((axiom) => !axioms.includes(axiom))) return undefined;
    const faults = now.faults.length
      ? without(now.faults, (old ??= (await inspect(versions[0]!)).faults), (a, b) => firstLine(a) === firstLine(b))
      : [];
    if (faults.length === 0) return script;
    const better = faults.some(isError) || mends === 0 ? script : mended(script, now.written, faults);
    return better === script ? undefined : cleaned(better, mends - 1);
  }
  let best = versions[0]!;
  // The last is nearly always sound. Where it is not, the version that brought the fault in is found by halving.
  for (let [sound, faulty, next] = [0, versions.length, versions.length - 1]; next > sound; next = (sound + faulty) >> 1) {
    const script = await cleaned(versions[next]!);
    if (script === undefined) faulty = next;
    else [sound, best] = [next, script];
  }
  return best;
}
