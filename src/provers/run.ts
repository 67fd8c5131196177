// What is asked for one target, and who is told of it.
import type { LeanFile } from '../lean/file';
import type { Models } from '../models/models';
import type { Settings } from '../settings';
import type { Target } from '../syntax/target';
import type { RunEvent } from './events';
import type { Lessons } from './repair/lessons';
import type { Prover } from './task';

export type Drafter = 'generalist' | 'specialist';
export type Baseline = { kind: 'built-ins' } | { kind: 'drafts'; roles: Drafter[]; count: number };

/** Plain data, so that any host can make one. */
export interface JobRequest {
  /** The file's text, with LF line ends. */
  text: string;
  target: Target;
  settings: Settings;
  hint?: string;
  /** Where no small repair is found, prove the declaration afresh. */
  rewrite?: boolean;
  /** A longer run follows if this one fails, so it need not say where it is stuck. */
  isFirstTry?: boolean;
  /** A repair also takes deprecated names out of the steps that it uncovers, and may end in `backward.*` options. */
  upgrade?: boolean;
  /** A script to refine: the first current best. */
  startFrom?: string;
  /** For benchmarks: takes the place of the strategy. */
  baseline?: Baseline;
}

/** What the caller lends to a run. */
export interface JobHost {
  models?: Models;
  signal: AbortSignal;
  emit(event: RunEvent): void;
  /** What the repairs of other targets have taught. A repair adds to it. */
  lessons?: Lessons;
}

export interface Run extends JobRequest, JobHost {
  file: LeanFile;
  /** Takes the place of the strategy. */
  prover?: Prover;
}

/** Seconds for each target. */
export const timeoutOf = (settings: Settings, models?: Models): number =>
  settings.timeout ?? (models && settings.strategy !== 'automation' ? 600 : 30);
