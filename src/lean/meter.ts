// Runs a script at a site with Lean's count of heartbeats in view. Unlike time, the count is the same on every machine and under any load.
//
// Core Lean has no tactic for this, so a few macros stand above the declaration. A tactic macro is expanded when its turn comes,
// which lets it read and set the counter, and needs no import.
import { superseded } from '../clock';
import { extentAt, outline } from '../syntax/outline';
import type { Site } from '../syntax/target';
import { isThrough, layOut } from './batch';
import { aroundSite } from './checker';
import type { LeanFile } from './file';
import { IS_PROOF } from './probe';
import { isAtLeast } from './toolchain';
import type { Message } from './types';
import { WorkerDied } from './worker';

/** Lean's counter runs in thousandths of the heartbeats that `maxHeartbeats` counts. */
const TICKS = 1000;
/** The declaration's limit. A tactic gets a smaller one by having the counter wound forward. */
const CEILING = 1_000_000;

const MACROS = `def ratchetSwap (count : Nat) : Nat := unsafe unsafeBaseIO do let spent ← IO.getNumHeartbeats; IO.setNumHeartbeats count; pure spent
@[noinline] def ratchetReport (label : String) (count : Nat) {kind : Lean.SyntaxNodeKinds} (next : Lean.MacroM (Lean.TSyntax kind)) : Lean.MacroM (Lean.TSyntax kind) := fun context state =>
  dbgTrace s!"ratchet:{label}:{ratchetSwap count}" fun _ => next context state
macro "ratchet_mark " label:str count:num : tactic => ratchetReport label.getString count.getNat \`(tactic| skip)
macro "#ratchet_mark " label:str : command => ratchetReport label.getString 0 (pure ⟨Lean.mkNullNode⟩)
macro "#ratchet_weigh " label:str declaration:command : command => do
  return ⟨Lean.mkNullNode #[← \`(#ratchet_mark "-"), declaration, ← \`(#ratchet_mark $label)]⟩
syntax "ratchet_aside " str num str tactic:max : tactic
macro_rules | \`(tactic| ratchet_aside $_ $_ $_ $_) => ratchetReport "-" 0 \`(tactic| skip)
macro_rules | \`(tactic| ratchet_aside $begun $count $passed $steps) => \`(tactic| (
  refine And.left (b := True) ?_
  case _ | ratchet_none =>
    refine And.intro ?_ True.intro
    ratchet_mark $begun $count
    (fail_if_success ($steps:tactic; ratchet_mark $passed 0))
    fail))
macro "ratchet_strict " steps:tacticSeq : tactic => \`(tactic| first | (($steps); done) | fail)
macro "ratchet_if_sole " label:str : tactic => \`(tactic| ((try ((${IS_PROOF}); sorry; done; ratchet_mark $label 0; fail)); ratchet_mark "-" 0))
`;

let runs = 0;

/** The tactics that report to one run. A label holds no colon. */
export class Marks {
  /** A number of its own keeps Lean from reusing the last run's results, and tells late marks apart. */
  private readonly id = `m${++runs}`;

  private quote(label: string): string {
    return `"${this.id}:${label}"`;
  }

  /** Reports the heartbeats spent since the last mark. */
  mark(label: string): string {
    return `ratchet_mark ${this.quote(label)} 0`;
  }

  /** Reports only where one goal is open, and is a proposition. What it spends is not counted. */
  ifSoleGoal(label: string): string {
    return `ratchet_if_sole ${this.quote(label)}`;
  }

  /**
   * Reports `begun`, runs the tactics within a budget, reports `passed` if they raise no error, and then undoes them.
   * `try` does not catch the end of a budget, and `case` does. Its second tag, which no goal has, then fails before another tactic
   * can see the counter, and the macro's other rule winds that back. The `And` is a goal that `case` can give up without computing.
   */
  aside(tactics: string, budget: number, begun: string, passed: string): string {
    return `ratchet_aside ${this.quote(begun)} ${Math.round((CEILING - budget) * TICKS)} ${this.quote(passed)} (\n${tactics}\n)`;
  }

  /** What was spent under `aside`, from the count that `passed` reports. */
  static spent(count: number, budget: number): number {
    return count - (CEILING - budget);
  }

  weigh(): string {
    return `#ratchet_weigh ${this.quote(WHOLE)}`;
  }

  read(line: string): { label: string; heartbeats: number } | undefined {
    const [label, count] = line.split(`ratchet:${this.id}:`)[1]?.split(':') ?? [];
    return count === undefined ? undefined : { label: label!, heartbeats: Number(count) / TICKS };
  }
}

/** Put before the tactics of a `by`. Lean logs the errors of a `by` inside a term and goes on; with this it fails. */
export const STRICT = 'ratchet_strict';
/** The last mark of a run: what was spent after the one before, the kernel's check included. */
export const WHOLE = 'whole';

interface RunOptions {
  signal: AbortSignal;
  marks: Marks;
  /** Returns true once the rest of the run is of no interest. */
  onMark(label: string, heartbeats: number): boolean | void;
  /** The most time between two marks. Not every tactic heeds its budget. */
  limitMs?: number;
}

/** A declaration, cut where the text under test goes. */
export interface Frame {
  head: string;
  tail: string;
}

/** For a script that has to close the goals at the site. */
export function frameAt(text: string, site: Site): Frame {
  const { before, rest } = aroundSite(text, site);
  return { head: `${before}(\n`, tail: `\ndone))${rest}` };
}

/** Runs texts in place of one declaration. */
export class Meter {
  private readonly start: number;
  private readonly macros: string;

  constructor(
    private readonly file: LeanFile,
    private readonly text: string,
    offset: number,
  ) {
    this.start = extentAt(text, offset).start;
    // In a `module`, what a macro calls has to be `meta`.
    this.macros = outline(text).isModule ? MACROS.replace(/\bdef /g, 'public meta def ') : MACROS;
  }

  /** Has every searching process load the text above, so that runs can go side by side. */
  warm(signal: AbortSignal): void {
    this.file.warm(this.text, this.start, signal);
  }

  /** The heartbeats that a declaration takes, the kernel's check included. Undefined if this Lean cannot count them. */
  async weigh(declaration: string, signal: AbortSignal): Promise<number | undefined> {
    let total: number | undefined;
    await this.run({ head: '', tail: '' }, declaration, { signal, marks: new Marks(), onMark: (_, count) => void (total = count) });
    return total && Math.round(total);
  }

  /** Lean's messages for the declaration, with offsets that count from the script's start. Undefined if a step hung or crashed Lean. */
  async run({ head, tail }: Frame, script: string, { signal, marks, onMark, limitMs }: RunOptions): Promise<Message[] | undefined> {
    const { file, text, start, macros } = this;
    // The counter is the thread's own, so the proof has to stay on this one.
    const options = `${isAtLeast(file.toolchain, 19) ? 'set_option Elab.async false in\n' : ''}set_option maxHeartbeats ${CEILING} in\n`;
    const lead = `${macros}${options}${marks.weigh()}\n${head}`;
    const { epilogue } = layOut([], { after: '', keepsErrors: false, focus: false }, 0);
    const late = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let [isOver, isWhole] = [false, false];
    const listen = (line: string): void => {
      const mark = marks.read(line);
      if (!mark || isOver) return;
      clearTimeout(timer);
      [isOver, isWhole] = [onMark(mark.label, mark.heartbeats) === true, mark.label === WHOLE];
      if (limitMs && !isOver && !isWhole) timer = setTimeout(() => late.abort(superseded()), limitMs);
    };
    // The marks and the messages come by different pipes, so either may be ahead.
    const enough = (messages: Message[], unreported: number): boolean =>
      isOver || (isWhole && isThrough(messages) && unreported <= epilogue.length);
    try {
      const job = { signal: AbortSignal.any([signal, late.signal]), onMark: listen, enough, fallback: macros };
      const messages = await file.below(text, start, signal, (run) => run(lead + script + tail + epilogue, job));
      const offset = start + lead.length;
      return messages
        ?.filter((each) => each.start >= start + macros.length)
        .map((each) => ({ ...each, start: each.start - offset, end: each.end - offset }));
    } catch (error) {
      if (signal.aborted || !(late.signal.aborted || (error instanceof WorkerDied && !error.onPurpose))) throw error;
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }
}
