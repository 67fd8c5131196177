// What sets each job's command apart: its help, and the flags that only it has.
import type { Target } from '../syntax/target';

interface JobCommand {
  summary: string;
  details: string;
  usage: string[];
  /** Each flag with its help. */
  ownFlags: Record<string, string>;
  /** In place of the usual help on them. */
  exitCodes?: string;
}

export const JOB_COMMANDS: Record<Target['kind'], JobCommand> = {
  hole: {
    summary: 'fill sorry, admit and unfinished proofs',
    details:
      'Proves each `sorry` or `admit` that stands for a proof, each empty `by`, and each proof that stops early. Only what Lean has checked is written.',
    usage: [
      'prove Demo/Lists.lean --line 12',
      'prove . --write --max-time 28800 --report report.html',
      'prove . --base-url http://localhost:8000/v1 --model NAME',
    ],
    ownFlags: { '--rewrite': 'for repair: where no small repair is found, look for a new proof' },
  },
  repair: {
    summary: 'mend proofs that have errors',
    details:
      'Makes the smallest change that turns each red proof green. A statement is never edited, but for the mechanical changes of --upgrade.',
    usage: ['repair Demo/Lists.lean', 'repair . --write --upgrade'],
    ownFlags: {
      '--rewrite': 'where no small repair is found, look for a new proof',
      '--upgrade': 'also make the mechanical changes outside proofs that Lean itself names',
    },
  },
  refute: {
    summary: 'look for counterexamples to holes',
    details:
      "Tests the goal of each hole, and reports values on which Lean's kernel confirms that it is false. It proves nothing and changes no file.",
    usage: ['refute Demo/Lists.lean --line 12', 'refute . --timeout 5 --json'],
    ownFlags: {},
    exitCodes: `
Exit code: 1 if a counterexample is found; else 0, or 2 if it could not run or
did not get through every file and hole.`,
  },
  tidy: {
    summary: 'shorten proofs that already check',
    details:
      'Removes what a finished proof does not need, and puts automation in place of steps where that is no slower to check. Statements, axioms and comments stay. A proof with little to gain is left alone, which counts as done.',
    usage: ['tidy Demo/Lists.lean --line 12', 'tidy . --write', 'tidy Demo/Sort.lean --extract'],
    ownFlags: { '--extract': 'first lift each long `have` into a theorem above' },
  },
};
