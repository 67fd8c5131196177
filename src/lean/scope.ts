// Which declarations of a file are looked at, and the quickest way to Lean's messages for them.
import { outline, type Command } from '../syntax/outline';
import type { Span } from '../text/text';
import type { LeanFile } from './file';
import type { Message } from './types';

export interface FindOptions {
  signal: AbortSignal;
  /** Only the declarations that touch this. */
  within?: Span;
}

export const commandsIn = (text: string, { within: part }: FindOptions): Command[] =>
  outline(text).commands.filter(({ start, end }) => !part || (start <= part.end && part.start <= end));

/** One declaration is quickest checked alone. A whole file's are checked on its true text, which the gate needs next. */
export async function messagesFor(file: LeanFile, text: string, chosen: Span[], { signal, within: part }: FindOptions): Promise<Message[]> {
  if (part && chosen.length === 1) return (await file.declarationMessages(text, chosen[0]!.start, { signal })) ?? [];
  return file.messages(text, { signal, upTo: part && chosen.at(-1)?.end });
}
