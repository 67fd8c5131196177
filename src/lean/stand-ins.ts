// A text that compiles although some of its commands have errors. It is for a private build, and is never written.
import { commandAt, extentOf, outline, THEOREMS, type Command } from '../syntax/outline';
import { applyEdits, columnAt, unplace, type Edit } from '../text/text';

/**
 * What is done to a red command, each the next where the one before leaves an error. Hushed, it declares what Lean's own
 * recovery makes of it, which is what the rest of its file sees too. A syntax error cannot be hushed.
 */
const MEASURES = ['hushed', 'without-body', 'left-out'] as const;
type Measure = (typeof MEASURES)[number];

export class StandIns {
  /** By where each command, or its `mutual` block, starts. */
  private readonly measures = new Map<number, Measure>();

  constructor(private readonly original: string) {}

  get text(): string {
    return applyEdits(this.original, this.edits);
  }

  /** Takes an offset in `text` back to the original. */
  back(offset: number): number {
    return unplace(this.edits)(offset);
  }

  /** Takes the next measure for the commands at these offsets of the original. False if none is left to take. */
  setAside(offsets: number[]): boolean {
    const commands = offsets.flatMap((offset) => commandAt(this.original, offset) ?? []);
    let isChanged = false;
    for (const [start, { keyword, mutual }] of new Map(commands.map((command) => [extentOf(command).start, command]))) {
      const taken = this.measures.get(start);
      // A proof that fails may take long to do so, and nothing below needs it.
      const first = THEOREMS.has(keyword) && !mutual ? 'without-body' : 'hushed';
      const next = taken ? MEASURES[MEASURES.indexOf(taken) + 1] : first;
      if (next) this.measures.set(start, next);
      isChanged ||= next !== undefined;
    }
    return isChanged;
  }

  private get edits(): Edit[] {
    return outline(this.original).commands.flatMap((command) => this.editsOf(command));
  }

  private editsOf(command: Command): Edit[] {
    const { original } = this;
    const { start, end, body } = command;
    const measure = this.measures.get(extentOf(command).start);
    if (!measure) return [];
    if (measure === 'left-out') return [{ start, end, text: '' }];
    const hush = { start, end: start, text: `#guard_msgs (drop all) in\n${' '.repeat(columnAt(original, start))}` };
    return [
      ...(start === extentOf(command).start ? [hush] : []),
      ...(measure === 'without-body' && body ? [{ ...body, text: original.startsWith(':=', body.start - 2) ? ' sorry' : ':= sorry' }] : []),
    ];
  }
}
