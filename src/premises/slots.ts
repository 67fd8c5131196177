// Finds what may change in a neighbour's proof when it is carried over to a goal, and to what.
import type { Span } from '../text/text';
import { rewrite, rewrites } from './analogy';
import { counterparts, pairWith, type Pairing } from './counterpart';
import type { Focus } from './focus';
import { memoised, once } from './memo';
import { proofOf, type Mention, type Proof } from './proof';

/**
 * One way to fill a slot. The score is its log-probability: fitted for a declaration (`COUNTERPART`), and otherwise set by hand, so that
 * what the analogy expects comes first, then the original, then a guess.
 */
export interface Option {
  text: string;
  score: number;
  id?: number;
  /** Set where it names nothing that we know of here. */
  flaw?: 'unknown' | 'unbound';
}

/** A piece of the proof that may change. It changes in the same way wherever it occurs. */
interface Slot {
  spans: Span[];
  original: string;
  options: Option[];
}

export interface Carried {
  pairing: Pairing;
  proof: Proof;
  slots: Slot[];
}

/** Set by hand: a longer proof is slow to map, and seldom fits another goal. */
const MAX_TOKENS = 500;
/** An option with a chance under about 0.7% is dropped. Set by hand. */
const UNLIKELY = -5;
/** A twin theorem often takes the other half of a pair, with no sign of it in its name. */
const OPPOSITES = new Map(
  [
    ['mp', 'mpr'],
    ['1', '2'],
    ['left', 'right'],
    ['inl', 'inr'],
    ['fst', 'snd'],
  ].flatMap(([a, b]) => [
    [a!, b!],
    [b!, a!],
  ]),
);

function variableOptions({ focus, variables }: Pairing, name: string): Option[] {
  const mapped = variables.get(name);
  const known = [...new Set([mapped ?? name, name])].filter((each) => focus.locals.has(each));
  if (known.length) return known.map((text, index) => ({ text, score: -0.1 - 2 * index }));
  return [{ text: name, score: 0, flaw: 'unbound' }];
}

/** What a field refers to depends on a type, so all we can ask is that some declaration ends in it. */
function fieldOptions({ focus, rules, variables }: Pairing, field: string): Option[] {
  const exists = (name: string): boolean => focus.catalogue.namesakes(name).length > 0;
  const seen = rules.filter(({ isSeen }) => isSeen);
  const expected = variables.get(field) ?? rewrite(field, seen);
  const others = [...rewrites(field, rules)].filter((name) => name !== field && name !== expected && exists(name));
  const isChanged = expected !== field && (variables.has(field) || exists(expected));
  const options = isChanged
    ? [
        { text: expected, score: -0.4 },
        { text: field, score: -1.2 },
      ]
    : [{ text: field, score: 0 }];
  const opposite = OPPOSITES.get(field);
  return [...options, ...others.slice(0, 2).map((text) => ({ text, score: -2 })), ...(opposite ? [{ text: opposite, score: -2.5 }] : [])];
}

function headOptions(pairing: Pairing, { role, head, id }: Mention): Option[] {
  const { focus, rules, source } = pairing;
  const spelled = (each: number): string => focus.scope.spell(each, focus.locals);
  if (role === 'variable') return variableOptions(pairing, head);
  // Lean checks that a recursion ends only in the whole declaration, so a recursive call is not carried over.
  if (role === 'self') return [{ text: spelled(source), score: -2.5, id: source }];
  if (role === 'global') {
    // The author's spelling is kept where it still means the same: overloads then resolve as they did.
    const keeps = (each: number): boolean =>
      each === id && focus.scope.meaning(head).includes(id) && !focus.scope.isHidden(head, focus.locals);
    return counterparts(pairing, id!, head).map((each) => ({ ...each, text: keeps(each.id) ? head : spelled(each.id) }));
  }
  const renamed = rewrite(
    head,
    rules.filter(({ isSeen }) => isSeen),
  );
  // A variable that was bound automatically, under a name that does not look like one.
  if (focus.locals.has(renamed) && !focus.locals.has(head))
    return [
      { text: renamed, score: -0.3 },
      { text: head, score: -1.5 },
    ];
  if (role === 'bound' || !/[a-z]_[a-z]|^[A-Z][a-z]/.test(head)) return [{ text: head, score: 0 }];
  // Not in the catalogue: private to another file, or generated.
  return [...new Set([renamed, head])].map((text, index) => ({
    text,
    score: -index,
    flaw: focus.scope.meaning(text).length ? undefined : 'unknown',
  }));
}

function slotsOf(pairing: Pairing, { mentions, tokens }: Proof): Slot[] {
  const slots = new Map<string, Slot>();
  const add = (kind: string, original: string, start: number, options: () => Option[]): void => {
    const key = `${kind} ${original}`;
    const slot =
      slots.get(key) ??
      slots.set(key, { spans: [], original, options: options().filter(({ score }, index) => !index || score > UNLIKELY) }).get(key)!;
    slot.spans.push({ start, end: start + original.length });
  };
  for (const mention of mentions) {
    const { token, role, head } = mention;
    if (head) add(role, head, token.start, () => headOptions(pairing, mention));
    for (const { 0: field, index } of token.text.slice(head.length).matchAll(/[^.]+/g))
      add('field', field, token.start + head.length + index, () => fieldOptions(pairing, field));
  }
  for (const [index, { text, start }] of tokens.entries()) {
    const mapped = pairing.symbols.get(text);
    if (tokens[index - 1]?.text === '.') {
      if (/^[12]$/.test(text))
        add('field', text, start, () => [
          { text, score: -0.1 },
          { text: OPPOSITES.get(text)!, score: -2.5 },
        ]);
    } else if (mapped && mapped !== text)
      add('symbol', text, start, () => [
        { text: mapped, score: -0.4 },
        { text, score: -1.2 },
      ]);
  }
  return [...slots.values()];
}

const carrier = once((focus: Focus) =>
  memoised((source: number): Carried | undefined => {
    const proof = proofOf(focus.catalogue, source);
    if (!proof || proof.tokens.length > MAX_TOKENS) return undefined;
    const pairing = pairWith(focus, source, proof);
    return { pairing, proof, slots: slotsOf(pairing, proof) };
  }),
);

/** The neighbour's proof with the options for each of its names. */
export const carry = (focus: Focus, source: number): Carried | undefined => carrier(focus)(source);
