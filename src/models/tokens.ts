// We have no tokenizer, so sizes are estimates that lean high. A model corrects them by what its server reports.
import type { ChatMessage } from './provider';
import { spoken } from './tool-turns';

/** About three ASCII characters make a token, a run of spaces is cheap, and Lean's symbols take a token or two each. */
export function estimate(text: string): number {
  const dense = text.replace(/ {2,}/g, '  ');
  return Math.ceil(dense.length / 3 + (Buffer.byteLength(dense) - dense.length) * 0.7);
}

/** What a chat template adds to a message. */
const FRAME = 8;

export const estimateAll = (messages: readonly ChatMessage[]): number =>
  messages.reduce((sum, { content, calls }) => sum + estimate(spoken(content, calls)) + FRAME, 0);

/** Cuts the middle out of a text that is too long: a goal's conclusion and an error's cause are at the ends. */
export function clip(text: string, tokens: number): string {
  const size = estimate(text);
  if (size <= tokens) return text;
  const characters = [...text];
  for (let half = Math.floor((characters.length * tokens) / size / 2); half > 0; half = Math.floor(half * 0.8)) {
    const clipped = `${characters.slice(0, half).join('')} … ${characters.slice(-half).join('')}`;
    if (estimate(clipped) <= tokens) return clipped;
  }
  return '…';
}

/** The items that fit, taken in order. One that does not fit is skipped, and later ones are still tried. */
export function fitting(items: readonly string[], room: number, size = (item: string): number => estimate(item) + 1): string[] {
  let left = room;
  return items.filter((item) => size(item) <= left && (left -= size(item)) >= 0);
}
