// Turns Lean text into lines of classed pieces, and two texts into a diff of such lines.
import { diffArrays, diffWordsWithSpace } from 'diff';
import { scan, type Token } from '../syntax/lexer';
import type { Span } from '../text/text';

export interface Piece {
  text: string;
  classes: string;
}

export interface Mark extends Span {
  class: string;
}

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const KEYWORDS = words(`at by calc case def do else example from fun generalizing have haveI if in instance lemma let letI match next only
  show suffices then theorem this using where with Prop Sort Type termination_by decreasing_by λ ∀ ∃ ⊢`);

// Tactics are not reserved words, so only the well-known ones are coloured.
const TACTICS =
  words(`abel ac_rfl aesop all_goals any_goals apply apply_rules assumption bound bv_decide bv_omega by_cases by_contra cases change
  clear congr constructor contradiction contrapose conv convert decide delta done dsimp erw exact exact_mod_cast exfalso exists ext field_simp
  fin_cases first fun_cases fun_induction funext gcongr generalize grind induction infer_instance injection interval_cases intro intros left lia
  linarith linear_combination nlinarith nofun norm_cast norm_num nth_rewrite obtain omega positivity push_cast push_neg rcases refine rename_i
  repeat replace revert rewrite rfl right ring ring_nf rintro rw rwa simp simp_all simp_rw simpa skip solve specialize split split_ifs subst
  subst_vars symm tauto trans trivial try unfold use`);

function classOf({ kind, text }: Token): string | undefined {
  if (kind === 'comment' || kind === 'doc') return 'comment';
  if (kind === 'string' || kind === 'number') return kind;
  if (text === 'sorry' || text === 'admit') return 'sorry';
  if (KEYWORDS.has(text)) return 'keyword';
  return TACTICS.has(text.replace(/[?!']+$/, '')) ? 'tactic' : undefined;
}

/** One list of pieces for each line of the text. Marks may overlap each other and run past the text. */
export function highlight(text: string, marks: readonly Mark[] = []): Piece[][] {
  const classes = new Array<string>(text.length).fill('');
  for (const token of scan(text)) classes.fill(classOf(token) ?? '', token.start, token.end);
  for (const { start, end, class: name } of marks) {
    for (let at = Math.max(start, 0); at < Math.min(end, text.length); at++) if (!classes[at]!.endsWith(name)) classes[at] += ` ${name}`;
  }
  const lines: Piece[][] = [[]];
  let at = 0;
  for (const character of text) {
    const line = lines.at(-1)!;
    const last = line.at(-1);
    if (character === '\n') lines.push([]);
    else if (last && last.classes === classes[at]) last.text += character;
    else line.push({ text: character, classes: classes[at]! });
    at += character.length;
  }
  return lines;
}

/** The names of hypotheses and of the case, as the infoview sets them off. */
export const goalMarks = (goal: string): Mark[] =>
  [...goal.matchAll(/^(?!case |⊢)\S[^:\n]*(?= :)/gm)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    class: 'hypothesis',
  }));

export interface DiffLine {
  change: 'same' | 'added' | 'removed';
  pieces: Piece[];
}

// Past this many edits two texts are simply different, and finding out how would hold up the page.
const LIMIT = { maxEditLength: 400 };

function changedWords(before: string, after: string): [Mark[], Mark[]] {
  const marks: [Mark[], Mark[]] = [[], []];
  const at = [0, 0];
  let shared = 0;
  for (const { added, removed, value } of diffWordsWithSpace(before, after, LIMIT) ?? []) {
    for (const side of added ? [1] : removed ? [0] : [0, 1]) {
      if (added || removed) marks[side]!.push({ start: at[side]!, end: at[side]! + value.length, class: 'changed' });
      at[side]! += value.length;
    }
    if (!added && !removed) shared += value.trim().length;
  }
  // Between unrelated lines, the words that happen to match are only noise.
  return shared * 5 < Math.max(before.length, after.length) ? [[], []] : marks;
}

export function diff(before: string, after: string): DiffLine[] {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const parts = diffArrays(old, now, LIMIT) ?? [
    { value: old, added: false, removed: true },
    { value: now, added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }, index): DiffLine[] => {
    const text = value.join('\n');
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    const marks =
      removed && next?.added
        ? changedWords(text, next.value.join('\n'))[0]
        : added && previous?.removed
          ? changedWords(previous.value.join('\n'), text)[1]
          : [];
    return highlight(text, marks).map((pieces) => ({ change: added ? 'added' : removed ? 'removed' : 'same', pieces }));
  });
}
