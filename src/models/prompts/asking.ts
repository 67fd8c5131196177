// The wording that asks a chat model for less than a whole proof, and tells it what it would otherwise have to guess.

/** What the file's Lean has. */
export interface Environment {
  version: string;
  hasMathlib: boolean;
  tactics: { present: string[]; absent: string[] };
}

/** What may differ from one turn to the next. */
export interface Asking {
  /** Steps may be left to automation as `sorry`. */
  sketch?: boolean;
  /** Statements with their names, as a `have` gives them. */
  proved?: string[];
  /** A sentence for each statement that testing has shown to be false. */
  refuted?: string[];
}

export function aboutEnvironment({ version, hasMathlib, tactics: { present, absent } }: Environment): string {
  return [
    `This is Lean ${version}, ${hasMathlib ? 'with' : 'without'} Mathlib.`,
    present.length > 0 && `Among its tactics are ${present.join(', ')}.`,
    absent.length > 0 && `It lacks ${absent.join(', ')}.`,
    'Helper lemmas are welcome. Do not hedge with `first | … | …`: if a step fails, you will see the error and the goal.',
  ]
    .filter(Boolean)
    .join(' ');
}

const AUTOMATION =
  'Automation tries each `sorry` with the hypotheses and `have`s in scope there: simplification, arithmetic, `grind`, unfolding, case splits, ' +
  'library lemmas and one plain induction.';

export const SKETCH =
  'Sketch the proof, as briefly as you can. State the facts that it needs as `have`s, general enough for induction. Write out only the steps ' +
  `that take an idea, and put \`sorry\` for the rest, or \`<;> sorry\` for all the cases of a step. ${AUTOMATION} ` +
  'Only what stays open comes back to you.';

export const MAY_LEAVE_SORRY = `You may put \`sorry\` for new routine goals. ${AUTOMATION}`;

export const TACTICS_ONLY = 'Answer with one lean4 code block that holds only the tactics, with no comment or prose.';

export const LINE_EDITS = [
  'Answer with one lean4 code block that holds only your changes, with no prose. Start each with one of these comments, using the line numbers above:',
  '`-- fill 7`: tactics in place of the `sorry` or the failing step on line 7.',
  '`-- replace 7-9`: new lines in place of lines 7 to 9, indented as they should stand.',
  '`-- insert 7`: new lines, such as a `have`, before line 7.',
  'To start afresh, give a whole proof instead.',
].join('\n');

export const numbered = (script: string): string =>
  script
    .split('\n')
    .map((line, index) => `${index + 1} | ${line}`)
    .join('\n');
