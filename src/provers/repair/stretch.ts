// Where no small fix is found: a new proof of the goal before a step takes the place of the stretch from there, and the user's
// proof goes on as soon as it can. The places are tried from the error outwards, so the first that works loses the least.
import { lex, namesIn } from '../../syntax/lexer';
import { applicationsIn, spanOf } from '../../syntax/phrases';
import { splice } from '../../syntax/splice';
import { bracketedTerms } from '../../syntax/body';
import type { Site } from '../../syntax/target';
import { applyEdits, slice, unhang, type Span } from '../../text/text';
import { isBranch, suspectAt, type Suspect } from './fault';
import { addStep, commentsIn, LARGER, quote, type Fix } from './fix';
import type { Effort, Hole, HoleProver } from './holes';
import type { Diagnosis } from './rule';
import { lineCount, MOST_LINES } from './rules/steps';

/** How many steps just above the error are each tried. Further up, only the start of each block is. */
const STEPS_ABOVE = 2;
const MARK = 'ratchet_hole';

const toEnd = ({ step, scope }: Suspect): Span => ({ start: step.start, end: scope.end });

/** The steps from which a new proof could start, from the error outwards. */
export function startsOf({ fault }: Diagnosis): Suspect[] {
  return fault.path.flatMap(({ scope, index }, depth) => {
    const above = Array.from({ length: depth === 0 ? STEPS_ABOVE : 0 }, (_, back) => index - 1 - back);
    const indices = new Set([index, ...above.filter((each) => each > 0 && !isBranch(scope.steps[each]!)), 0]);
    return scope.mode === 'whole' ? [] : [...indices].map((each) => suspectAt(scope, each));
  });
}

/** Puts the script in place of the span. The comments there stay, above it. */
function replacing(text: string, start: Suspect, span: Span, script: string): Fix {
  if (span.start === span.end) return addStep(text, start, script);
  const site: Site = { ...span, mode: start.scope.mode === 'tactic' ? 'tactic' : 'term' };
  const edit = splice(text, site, [...commentsIn(text, span), script].join('\n'));
  const lines = slice(text, span)
    .split('\n')
    .filter((line) => line.trim()).length;
  const isLarge = lines > MOST_LINES;
  const summary = isLarge
    ? `rewrote ${lines} lines as ${quote(script)} ${LARGER}`
    : `replaced ${quote(unhang(text, span))} with ${quote(script)}`;
  return { edit, summary, chance: 1, isLarge, script: isLarge ? undefined : script };
}

/** The hole that a fix leaves when its script ends in one. */
export function holeIn(text: string, withScript: (script: string) => Fix, before = '', mode: Site['mode'] = 'tactic'): Hole {
  const { edit } = withScript(before + MARK);
  const [head, tail] = applyEdits(text, [edit]).split(MARK) as [string, string];
  const cited = namesIn(slice(text, edit));
  return { text: `${head}sorry${tail}`, site: { start: head.length, end: head.length + 'sorry'.length, mode }, cited };
}

/** The first goal's proof stands for the steps up to the earliest one from which the user's proof still closes the other goals. */
async function rejoined(diagnosis: Diagnosis, start: Suspect, script: string): Promise<Fix | undefined> {
  const { text, fault } = diagnosis;
  const { scope, index, step } = start;
  const failing = fault.path.find((frame) => frame.scope.start === scope.start)!.index;
  const later = scope.steps.slice(Math.max(index, failing) + 1);
  const tails = later.map((each) => `${script}\n${unhang(text, { start: each.start, end: scope.end })}`);
  const checks = tails.length ? await diagnosis.probe(tails, start) : [];
  const closing = later[checks.findIndex(({ status, goals }) => /^(closed|open)$/.test(status) && goals.length === 0)];
  // With errors further down, only the layout tells where the next goal's steps begin.
  const next = closing ?? later.find(isBranch);
  if (!next) return undefined;
  const span = { start: step.start, end: scope.steps[scope.steps.indexOf(next) - 1]!.end };
  return replacing(text, start, span, isBranch(scope.steps[index]!) ? `· ${script.replaceAll('\n', '\n  ')}` : script);
}

/** A fix that proves the goals before the step. With `onlySmall`, it may replace no more than a few lines. */
export async function fromStep(
  diagnosis: Diagnosis,
  prover: HoleProver,
  start: Suspect,
  { effort, stage, onlySmall }: { effort: Effort; stage: number; onlySmall?: boolean },
): Promise<Fix | undefined> {
  const { text } = diagnosis;
  if (onlySmall && lineCount(slice(text, start.step)) > MOST_LINES) return undefined;
  const goals = await diagnosis.goals(start);
  const whole = (script: string): Fix => replacing(text, start, toEnd(start), script);
  const allowed = (fix: Fix | undefined): boolean => fix !== undefined && !(onlySmall && fix.isLarge);
  if (goals.length === 0 || (goals.length === 1 && !allowed(whole(MARK)))) return undefined;
  const holeAfter = (before: string): Hole => holeIn(text, whole, before);
  const first = await prover.prove(holeAfter(''), effort, stage, goals[0]);
  if (!first) return undefined;
  const early = goals.length > 1 ? await rejoined(diagnosis, start, first) : undefined;
  if (early) return allowed(early) ? { ...early, isProved: true } : undefined;
  const script = allowed(whole(MARK)) ? await prover.proveAll(goals, holeAfter, effort, stage) : undefined;
  return script ? { ...(await fromLater(diagnosis, start, script)), isProved: true } : undefined;
}

/** What closes the goal at the start of a block often does so some steps later too, and those steps can stay. */
async function fromLater(diagnosis: Diagnosis, start: Suspect, script: string): Promise<Fix> {
  const { text, fault } = diagnosis;
  const { scope, index, step } = start;
  const failing = fault.path.find((frame) => frame.scope.start === scope.start)!.index;
  const later = scope.steps.slice(index + 1, failing).toReversed();
  const scripts = later.map((each) => `${unhang(text, { start: step.start, end: each.start }).replace(/[\s;]+$/, '')}\n${script}`);
  const checks = scripts.length ? await diagnosis.probe(scripts, start) : [];
  const latest = later[checks.findIndex(({ status }) => status === 'closed')];
  const from = latest ? suspectAt(scope, scope.steps.indexOf(latest)) : start;
  return replacing(text, from, toEnd(from), script);
}

/** Fixes that prove the part of a term in which the error lies. */
export async function fromSubterm(diagnosis: Diagnosis, prover: HoleProver, stage: number): Promise<Fix[]> {
  const { text, fault, suspect } = diagnosis;
  const tokens = lex(text, suspect.step);
  const isPart = ({ start, end }: Span): boolean =>
    start <= fault.error.start &&
    fault.error.end <= end &&
    /^(\(|⟨|,|:=|=>|↦)$/.test(tokens.findLast((token) => token.end <= start)?.text ?? '') &&
    lineCount(text.slice(start, end)) <= MOST_LINES;
  const parts = [...applicationsIn(tokens).map(spanOf), ...bracketedTerms(tokens)].filter(isPart);
  const distinct = new Map(parts.map((part) => [`${part.start} ${part.end}`, part]));
  const fixes: Fix[] = [];
  for (const part of [...distinct.values()].sort((a, b) => a.end - a.start - (b.end - b.start)).slice(0, 2)) {
    const withScript = (script: string): Fix => ({
      edit: splice(text, { start: part.start, end: part.end, mode: 'term' }, script),
      summary: `replaced ${quote(slice(text, part))} with ${quote(`by ${script}`)}`,
      chance: 1,
    });
    const script = await prover.prove(holeIn(text, withScript), 'closers', stage);
    if (script) fixes.push(withScript(script));
  }
  return fixes;
}
