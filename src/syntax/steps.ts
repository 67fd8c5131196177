// Proposes how a tactic proof divides into steps and blocks, by Lean's layout rules and without running Lean.
// It accepts any text: a bracket with no partner counts as an ordinary token.
import { columnAt, type Span } from '../text/text';
import { lex, partnersOf, type Token } from './lexer';
import { opensArm } from './outline';

export interface Step extends Span {
  /** Those of its blocks too, without comments. */
  tokens: Token[];
  blocks: Block[];
}

export interface Block extends Span {
  /**
   * A `proof` must close its goal: a `by`, a bullet, an arm. A `group` need not: `(…)`, or the body of `try`, `all_goals`
   * or `first`. The steps of a `conv` are not ordinary tactics.
   */
  kind: 'proof' | 'group' | 'conv';
  /** With none, the block is the empty span after the token that opens it. */
  steps: Step[];
}

const words = (list: string): Set<string> => new Set(list.split(' '));

const BULLETS = words('· .');
const GROUPS = words("all_goals any_goals try repeat repeat' repeat1' focus with_reducible with_unfolding_all unhygienic fail_if_success");
const ARROWED = words("case case' next on_goal conv conv_lhs conv_rhs tactic");
const WITH_ARMS = words('induction cases fun_induction fun_cases match intro');
const WITH_PATTERNS = words('rcases obtain rintro');
const WITH_COMMAS = words("exists use rcases cases cases' induction fun_induction match generalize simp_rw");
const BINDERS = words('∀ ∃ Σ Π ∑ ∏ ⨆ ⨅ ⋃ ⋂ ∫ forall');
const CLOSERS = words('simp simp_all simpa omega decide rfl norm_num grind assumption linarith ring positivity trivial rw exact lia');
const AFTER_PROOF = words('termination_by termination_by? decreasing_by where');
/** No step ends with one of these, or starts with one of the next. */
const UNFINISHED = words('<;> := : <| $ ▸ ← = ↔ → ∧ ∨ + => ↦ with using from calc exact refine apply then else in at');
const CONTINUING = words('<;> := <| |> |>. ▸ = ↔ → ∧ ∨ + => _ with using at generalizing then else');

interface Reader {
  text: string;
  tokens: Token[];
  /** The index of each opening bracket's partner. */
  partners: Map<number, number>;
  at: number;
}

/** What surrounds a block, and so what ends it. */
interface Around {
  end: number;
  inBrackets: boolean;
}

function readerOf(text: string, span: Span): Reader {
  const tokens = lex(text, span);
  return { text, tokens, partners: partnersOf(tokens), at: 0 };
}

/** Reads a term up to `end`, or one bracket, for the `by` blocks in it. */
function readTerm(reader: Reader, around: Around, blocks: Block[]): void {
  while (reader.at < around.end) {
    const partner = reader.partners.get(reader.at);
    const { text } = reader.tokens[reader.at++]!;
    if (partner !== undefined) readTerm(reader, { end: partner, inBrackets: true }, blocks);
    else if (text === 'by' || text === 'decreasing_by') blocks.push(readBlock(reader, 'proof', around, -1));
  }
}

function readBracket(reader: Reader, blocks: Block[], kind?: Block['kind']): void {
  const around = { end: reader.partners.get(reader.at++)!, inBrackets: true };
  if (kind) blocks.push(readBlock(reader, kind, around, -1));
  readTerm(reader, around, blocks);
  reader.at++;
}

function readStep(reader: Reader, kind: Block['kind'], around: Around, column: number): Step {
  const { tokens } = reader;
  const first = reader.at;
  const blocks: Block[] = [];
  const inner = (own: Block['kind']): Block['kind'] => (kind === 'conv' ? 'conv' : own);
  /** Each of these takes a later token that would otherwise end the step. */
  const owed = { comma: 0, semicolon: 0, branch: 0 };
  let headAt = first;
  let floor = column;
  let takesBars = false;
  let inPattern = false;
  while (reader.at < around.end) {
    const index = reader.at;
    const { text, margin } = tokens[index]!;
    const head = tokens[headAt]!.text;
    const bar = opensArm(tokens, index);
    if (index > first) {
      if (AFTER_PROOF.has(text)) break;
      if (bar && !takesBars && !WITH_PATTERNS.has(head) && !(head === 'intro' && index === headAt + 1)) break;
      if (margin >= 0 && margin <= floor) {
        const unfinished = UNFINISHED.has(tokens[index - 1]!.text) && blocks.at(-1)?.start !== tokens[index - 1]!.end;
        const continues = bar || (CONTINUING.has(text) && (text !== '_' || head === 'calc'));
        if (!unfinished && !(continues && (margin === floor || text === '<;>'))) break;
        if (bar || head === 'calc') floor = margin;
      }
      if (text === ';' && owed.semicolon-- <= 0) break;
      if (text === 'else' && owed.branch-- <= 0) break;
      if (text === ',' && around.inBrackets && !inPattern && !WITH_COMMAS.has(head) && owed.comma-- <= 0) break;
      if (text === ':' && around.inBrackets && CLOSERS.has(head) && !takesBars && owed.comma <= 0 && owed.semicolon <= 0) break;
    }
    const isHead = index === headAt;
    if (reader.partners.has(index)) {
      readBracket(reader, blocks, isHead && text === '(' ? inner('group') : isHead && text === '{' ? inner('proof') : undefined);
      continue;
    }
    reader.at++;
    const open = (own: Block['kind'], above = -1): unknown => blocks.push(readBlock(reader, own, around, above));
    if (BINDERS.has(text)) owed.comma++;
    else if (text === 'if') owed.branch++;
    else if (!isHead && (text === 'let' || text === 'have')) owed.semicolon++;
    if (/^(with|fun|first|solve)$/.test(text)) takesBars = true;
    if (text === '<;>' || (text === 'in' && /^(open|set_option)$/.test(head))) headAt = Math.min(reader.at, tokens.length - 1);
    else if (text === 'by') open('proof', column);
    else if (isHead && BULLETS.has(text)) open(inner('proof'), column);
    else if (isHead && GROUPS.has(text)) open(inner('group'), column);
    else if (bar && (head === 'first' || head === 'solve')) open(inner('group'));
    else if (bar) [inPattern, takesBars] = [!WITH_PATTERNS.has(head), takesBars || head === 'intro'];
    else if (head === 'if' && (text === 'then' || text === 'else')) open('proof');
    else if (text === '=>' && (ARROWED.has(head) || (inPattern && WITH_ARMS.has(head)))) {
      open(
        head.startsWith('conv') ? 'conv' : head === 'tactic' ? 'proof' : inner(/^(case'|on_goal)$/.test(head) ? 'group' : 'proof'),
        // Lean takes whatever follows as the body. Further left, a bullet or a case more likely follows a body not yet written.
        /^([·.]|case|next)$/.test(tokens[reader.at]?.text ?? '') ? column - 1 : -1,
      );
    }
    if (text === '=>') inPattern = false;
  }
  const own = tokens.slice(first, reader.at);
  return { start: own[0]!.start, end: own.at(-1)!.end, tokens: own, blocks };
}

function startsStep(reader: Reader, around: Around): boolean {
  const token = reader.tokens[reader.at];
  return reader.at < around.end && !AFTER_PROOF.has(token!.text) && !/^(\||,|;|_|else)$/.test(token!.text);
}

/** A first step that begins a line must stand to the right of `above`. */
function readBlock(reader: Reader, kind: Block['kind'], around: Around, above: number): Block {
  const { tokens } = reader;
  const first = tokens[reader.at];
  if (!first || !startsStep(reader, around) || (first.margin >= 0 && first.margin <= above)) {
    const { end } = tokens[reader.at - 1]!;
    return { kind, start: end, end, steps: [] };
  }
  const column = columnAt(reader.text, first.start);
  const steps: Step[] = [];
  for (let more = true; more;) {
    steps.push(readStep(reader, kind, around, column));
    const joined = reader.at < around.end && tokens[reader.at]!.text === ';';
    if (joined) reader.at++;
    const margin = tokens[reader.at]?.margin ?? -1;
    more = startsStep(reader, around) && (margin >= column || (joined && margin < 0));
  }
  return { kind, start: first.start, end: steps.at(-1)!.end, steps };
}

/** The span as one tactic sequence. Every token but a separating `;` lands in a step, however it is indented. */
export function parseBlock(text: string, span: Span): Block {
  const reader = readerOf(text, span);
  const around = { end: reader.tokens.length, inBrackets: false };
  const steps: Step[] = [];
  let column = Infinity;
  while (reader.at < around.end) {
    const token = reader.tokens[reader.at]!;
    if (steps.length === 0 || token.margin >= 0) column = Math.min(column, columnAt(text, token.start));
    if (token.text === ';') reader.at++;
    else steps.push(readStep(reader, 'proof', around, column));
  }
  return { kind: 'proof', start: steps[0]?.start ?? span.start, end: steps.at(-1)?.end ?? span.start, steps };
}

/** The outermost `by` and `decreasing_by` blocks of a term or of a declaration's body. */
export function blocksIn(text: string, span: Span): Block[] {
  const reader = readerOf(text, span);
  const blocks: Block[] = [];
  readTerm(reader, { end: reader.tokens.length, inBrackets: false }, blocks);
  return blocks;
}

/** The blocks and all those nested in them, outer before inner. */
export const allBlocks = (blocks: readonly Block[]): Block[] =>
  blocks.flatMap((block) => [block, ...allBlocks(block.steps.flatMap((step) => step.blocks))]);
