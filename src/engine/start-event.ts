import type { Settings } from '../settings';
import type { Target } from '../syntax/target';

/** `line` counts from 1. */
export const startEvent = (file: string, { kind, name }: Target, line: number, { strategy }: Settings) =>
  ({ type: 'start', kind, name, file, line, strategy }) as const;
