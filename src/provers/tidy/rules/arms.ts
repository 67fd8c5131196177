// Cases that are proved alike are proved once.
import { callsIn, itemTexts, withItems } from '../../../syntax/phrases';
import type { Block, Step } from '../../../syntax/steps';
import { columnAt, hang, slice, startsIn, unhang, type Span } from '../../../text/text';
import { change, cut, removal, replace, type Change, type Rule } from '../change';
import { headOf, ownTokens, tokensFrom, type Place } from '../places';

/** A step that makes cases, with their proofs: the arms after its `with`, or the bullets that end its block. */
export interface Split {
  /** The step without its arms. */
  head: Span;
  arms: Block[];
  end: number;
}

const WITH_ARMS = /^(induction|cases|fun_induction|fun_cases)$/;

export function readSplit({ step, block, index }: Place): Split | undefined {
  const own = ownTokens(step);
  const bar = own.findIndex(({ text }, at) => text === '|' && own[at - 1]?.text === 'with');
  if (WITH_ARMS.test(headOf(step)) && bar > 0) {
    const arms = step.blocks.filter(({ start }) => start > own[bar]!.start);
    return arms.length ? { head: { start: step.start, end: own[bar - 2]!.end }, arms, end: step.end } : undefined;
  }
  const later = block.steps.slice(index + 1);
  const isBullet = (each: Step): boolean => headOf(each) === '·';
  if (isBullet(step) || later.length < 2 || !later.every(isBullet)) return undefined;
  return { head: step, arms: later.map(({ blocks }) => blocks[0]!), end: block.end };
}

/** `tactic` on every case. */
export const onAllCases = ({ head, end }: Split, tactic: string): Change['edits'][number] => ({
  start: head.end,
  end,
  text: ` <;> ${tactic}`,
});

/** Arms of one step each can often all be one of them, most likely the longest. */
export const sameForAll: Rule = (place, { script }) => {
  const split = readSplit(place);
  if (!split || split.arms.some((arm) => arm.steps.length !== 1 || slice(script, arm).includes('\n'))) return [];
  const bodies = split.arms.map((arm) => slice(script, arm));
  const longest = bodies.reduce((a, b) => (b.length > a.length ? b : a));
  return [change(new Set(bodies).size === 1 ? 0.9 : 0.4, onAllCases(split, longest))];
};

/** Arms with the same text become `all_goals` or the one arm `| _`. */
export const likeArms: Rule = (place, { script }) => {
  const split = readSplit(place);
  if (!split) return [];
  const { arms, head } = split;
  const body = unhang(script, arms.at(-1)!);
  const column = columnAt(script, place.step.start);
  const laid = (lead: string): string => (body.includes('\n') ? `${lead}${hang(`\n${body}`, column + 2)}` : `${lead} ${body}`);
  const isAlike = (arm: Block): boolean => unhang(script, arm) === body;
  if (head === place.step) {
    const first = arms.findLastIndex((arm) => !isAlike(arm)) + 1;
    const { start } = place.block.steps[place.index + 1 + first]!;
    return first < arms.length - 1 ? [change(0.8, { start, end: split.end, text: laid('all_goals') })] : [];
  }
  const own = ownTokens(place.step);
  const spans = arms.map((arm, index): Span => {
    const after = arms[index - 1]?.end ?? head.end;
    return { start: own.find(({ text, start }) => text === '|' && start >= after)?.start ?? arm.start, end: arm.end };
  });
  const others = spans
    .slice(0, -1)
    .flatMap((span, index) => (isAlike(arms[index]!) ? [cut({ ...span, end: spans[index + 1]!.start })] : []));
  return others.length ? [change(0.7, ...others, replace(spans.at(-1)!, laid('| _ =>')))] : [];
};

/** Cases that begin by deciding an `if` are what `split` makes. */
export const splitOnCondition: Rule = ({ step, block, index }, { script }) => {
  const [tactic, name, colon] = step.tokens;
  const [yes, no] = block.steps.slice(index + 1);
  if (tactic!.text !== 'by_cases' || colon?.text !== ':' || !yes || !no || headOf(yes) !== '·') return [];
  // The second case may go on without a bullet.
  const firsts = [yes, no].map((each) => (headOf(each) === '·' ? { block: each.blocks[0]!, index: 0 } : { block, index: index + 2 }));
  const locations = new Set<string>();
  const edits = firsts.flatMap((first) => {
    const own = first.block.steps[first.index];
    const [call] = own && headOf(own) === 'rw' ? callsIn(own.tokens) : [];
    const [decision = '', ...rest] = itemTexts(script, call?.items ?? []);
    if (!call || !/^d?if_(pos|neg) /.test(decision) || decision.split(' ')[1] !== name!.text) return [];
    locations.add(call.location.map(({ text }) => ` ${text}`).join(''));
    return rest.length
      ? [withItems(script, call, rest)]
      : first.block.steps.length > 1
        ? [removal(script, { ...first, step: own! })]
        : [replace(own!, 'rfl')];
  });
  const isNamed = tokensFrom({ step, block, index }, 1).some(
    (token) => token.text.split('.')[0] === name!.text && !edits.some((edit) => startsIn(edit, token)),
  );
  const split = `split${[...locations][0]}${isNamed ? ` <;> rename_i ${name!.text}` : ''}`;
  return edits.length === 2 && locations.size === 1 ? [change(0.6, replace(step, split), ...edits)] : [];
};

/** An arm need not name what its proof never mentions. */
export const unusedNames: Rule = (place) => {
  const split = readSplit(place);
  const own = ownTokens(place.step);
  const edits = (split && split.head !== place.step ? split.arms : []).flatMap((arm) => {
    const arrow = own.findLastIndex(({ end }) => end <= arm.start);
    const [label, ...names] = own.slice(own.findLastIndex(({ text }, at) => text === '|' && at < arrow) + 1, arrow);
    const used = new Set(arm.steps.flatMap(({ tokens }) => tokens.map(({ text }) => text.split('.')[0])));
    const isIdle = names.length > 0 && names.every(({ kind, text }) => kind === 'name' && !used.has(text)) && label!.text !== '@';
    return isIdle ? [cut({ start: label!.end, end: names.at(-1)!.end })] : [];
  });
  return edits.length ? [change(0.95, ...edits)] : [];
};
