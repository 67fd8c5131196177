import type { LeanFile } from '../lean/file';
import type { Reference } from '../lean/references';
import type { Message } from '../lean/types';
import type { Command } from '../syntax/outline';
import type { Target } from '../syntax/target';
import type { Edit, Span } from '../text/text';

export interface Change {
  kind: Target['kind'];
  edit: Edit;
}

export type Verdict =
  | { verdict: 'proved' }
  | { verdict: 'conditional'; leansOn: string[] }
  /** `breaksGuard`: the proof itself is right, but a `#guard_msgs` below expects what Lean said without it. */
  | { verdict: 'failed'; reason: string; breaksGuard?: true }
  | { verdict: 'unchecked'; reason: string };

export interface GateOptions {
  signal: AbortSignal;
  allowedAxioms?: string[];
  /** Whether a repair may consist of `backward.*` options on its declaration. */
  upgrade?: boolean;
  /** For the theorems themselves, once the text above is loaded. A proof that the elaborator takes at once can keep the kernel for ever. */
  limitMs?: number;
}

/** One change under judgement, with what Lean made of the changed file. */
export interface Subject extends GateOptions {
  file: LeanFile;
  change: Change;
  /** The file before and after all the changes, and the change's declaration in each. */
  original: string;
  changed: string;
  before: Command;
  after: Command;
  /** The new text's place in the changed file. */
  span: Span;
  /** The errors that the declaration still has. */
  errors: Message[];
  /** The names in the declaration, or in its `mutual` block. */
  references: Reference[];
  /** Whether a constant of this file is declared by a command that has an error. */
  isRed(constant: string): boolean;
}

export const failed = (reason: string): Verdict => ({ verdict: 'failed', reason });
export const unchecked = (reason: string): Verdict => ({ verdict: 'unchecked', reason });
