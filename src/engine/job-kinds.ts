// What every view needs to know of each kind of job. It imports no code, so the proof tree's page can use it too.
import { TARGET_KINDS, type Target } from '../syntax/target';

interface JobKind {
  /** On the command line and in `--json`. */
  command: string;
  doing: string;
  done: string;
  /** What is worked on, what marks one in a file, what comes of it, and how that goes in. */
  target: string;
  sign: string;
  result: string;
  apply: string;
  /** A result is a script for the target's site. Otherwise it is an edit anywhere in the declaration, and may hold only a part of the work. */
  fillsSite: boolean;
  /** The targets are errors. So a file that builds has none, and one result may remove or uncover other targets. */
  targetsErrors: boolean;
  /** The targets are holes. So a file that builds with no `sorry` has none. */
  targetsHoles: boolean;
  /** It proves nothing and changes no file, so a failure with no counterexample is the good news. */
  onlyTests?: true;
  /** Its targets are sound as they are. So it asks no model, has no cheap pass, and may end well with an empty edit. */
  improves?: true;
}

export const JOB_KINDS: Record<Target['kind'], JobKind> = {
  hole: {
    command: 'prove',
    doing: 'Proving',
    done: 'Proved',
    target: 'hole',
    sign: 'hole',
    result: 'proof',
    apply: 'Insert',
    fillsSite: true,
    targetsErrors: false,
    targetsHoles: true,
  },
  repair: {
    command: 'repair',
    doing: 'Repairing',
    done: 'Repaired',
    target: 'declaration',
    sign: 'error',
    result: 'repair',
    apply: 'Apply',
    fillsSite: false,
    targetsErrors: true,
    targetsHoles: false,
  },
  refute: {
    command: 'refute',
    doing: 'Testing',
    done: 'Refuted',
    target: 'hole',
    sign: 'hole',
    result: 'counterexample',
    apply: 'Insert',
    fillsSite: true,
    targetsErrors: false,
    targetsHoles: true,
    onlyTests: true,
  },
  tidy: {
    command: 'tidy',
    doing: 'Tidying',
    done: 'Tidied',
    target: 'proof',
    sign: 'finished proof',
    result: 'tidying',
    apply: 'Apply',
    fillsSite: false,
    targetsErrors: false,
    targetsHoles: false,
    improves: true,
  },
};

export const kindOf = (command: string): Target['kind'] => TARGET_KINDS.find((kind) => JOB_KINDS[kind].command === command)!;

export const asksModels = (kind: Target['kind']): boolean => !JOB_KINDS[kind].onlyTests && !JOB_KINDS[kind].improves;
