// Carries the proofs of similar theorems over to a goal.
import { lex } from '../lean/lexer';
import { rewrite, rewrites } from './analogy';
import { counterparts, pairWith, staleness, type Pairing } from './counterpart';
import { perFocus, ratio, type Focus } from './focus';
import { proofOf, type Mention, type Proof } from './proof';
import { bestFirst, neighboursOf, type Scored } from './similar';
import { TRANSFER, weigh, type Signals } from './weights';
import { lastPart } from './words';

/** One way to fill a slot. The score is its log-probability. */
interface Option {
  text: string;
  score: number;
  id?: number;
  /** Set where it names nothing that we know of here. */
  flaw?: 'unknown' | 'unbound';
}

/** A piece of the proof that may change. It changes in the same way wherever it occurs. */
interface Slot {
  spans: { start: number; end: number }[];
  original: string;
  options: Option[];
}

export interface Carried {
  pairing: Pairing;
  proof: Proof;
  slots: Slot[];
}

export interface Transfer {
  script: string;
  source: number;
  /** An estimate of the chance that it is, token for token, the proof that the author would have written. */
  score: number;
}

const NEIGHBOURS = 32;
const VARIANTS = 6;
const MAX_TOKENS = 500;
const UNLIKELY = -5;

function variableOptions({ focus, variables }: Pairing, name: string): Option[] {
  const isHere = (each: string): boolean => focus.locals.has(each) || lex(focus.statement).some(({ text }) => text.split('.')[0] === each);
  const mapped = variables.get(name);
  const known = [...new Set([mapped ?? name, name])].filter(isHere);
  if (known.length) return known.map((text, index) => ({ text, score: -0.1 - 2 * index }));
  return [{ text: name, score: 0, flaw: 'unbound' }];
}

/** What a field refers to depends on a type, so all we can ask is that some declaration ends in it. */
function fieldOptions({ focus, rules, theirs, variables }: Pairing, field: string): Option[] {
  const exists = (name: string): boolean => focus.catalogue.namesakes(name).length > 0;
  const seen = rules.filter(({ isSeen }) => isSeen);
  const expected = variables.get(field) ?? rewrite(field, seen);
  const others = [...rewrites(field, rules)].filter((name) => name !== field && name !== expected && exists(name));
  const isChanged = expected !== field && theirs.size > 0 && (variables.has(field) || exists(expected));
  const options = isChanged ? [{ text: expected, score: -0.4 }, { text: field, score: -1.2 }] : [{ text: field, score: 0 }];
  return [...options, ...others.slice(0, 2).map((text) => ({ text, score: -2 }))];
}

function headOptions(pairing: Pairing, { role, head, id }: Mention): Option[] {
  const { focus, rules, source } = pairing;
  const spelled = (each: number): string => focus.scope.spell(each, focus.locals);
  if (role === 'variable') return variableOptions(pairing, head);
  if (role === 'self') return [{ text: lastPart(focus.name) || head, score: -0.1 }, { text: spelled(source), score: -2.5, id: source }];
  if (role === 'global') {
    // The author's spelling is kept where it still means the same: overloads then resolve as they did.
    const keeps = (each: number): boolean => each === id && focus.scope.meaning(head).includes(id) && !focus.locals.has(head.split('.')[0]!);
    return counterparts(pairing, id!, head).map((each) => ({ ...each, text: keeps(each.id) ? head : spelled(each.id) }));
  }
  if (!/[a-z]_[a-z]|^[A-Z][a-z]/.test(head) || head.startsWith('h')) return [{ text: head, score: 0 }];
  // Not in the catalogue: private to another file, or generated.
  const mapped = [...new Set([rewrite(head, rules.filter(({ isSeen }) => isSeen)), head])];
  return mapped.map((text, index) => ({ text, score: -index, flaw: focus.scope.meaning(text).length ? undefined : 'unknown' }));
}

function slotsOf(pairing: Pairing, { mentions, tokens }: Proof): Slot[] {
  const slots = new Map<string, Slot>();
  const add = (kind: string, original: string, start: number, options: () => Option[]): void => {
    const key = `${kind} ${original}`;
    const slot = slots.get(key) ?? slots.set(key, { spans: [], original, options: options().filter(({ score }, index) => !index || score > UNLIKELY) }).get(key)!;
    slot.spans.push({ start, end: start + original.length });
  };
  for (const mention of mentions) {
    const { token, role, head } = mention;
    if (head) add(role, head, token.start, () => headOptions(pairing, mention));
    for (const { 0: field, index } of token.text.slice(head.length).matchAll(/[^.]+/g)) add('field', field, token.start + head.length + index, () => fieldOptions(pairing, field));
  }
  for (const [index, { text, start }] of tokens.entries()) {
    const mapped = pairing.symbols.get(text);
    if (mapped && mapped !== text && tokens[index - 1]?.text !== '.') add('symbol', text, start, () => [{ text: mapped, score: -0.4 }, { text, score: -1.2 }]);
  }
  return [...slots.values()];
}

const carriedBy = perFocus(() => new Map<number, Carried | undefined>());

/** The neighbour's proof with the options for each of its names. */
export function carry(focus: Focus, source: number): Carried | undefined {
  const known = carriedBy(focus);
  if (known.has(source)) return known.get(source);
  const proof = proofOf(focus.catalogue, source);
  const pairing = proof && proof.tokens.length <= MAX_TOKENS ? pairWith(focus, source, proof) : undefined;
  known.set(source, pairing && { pairing, proof: proof!, slots: slotsOf(pairing, proof!) });
  return known.get(source);
}

interface Choice {
  options: Option[];
  score: number;
}

/** The likeliest ways to fill all the slots, and the way that changes least. */
function choicesOf({ slots, proof }: Carried): Choice[] {
  let beam: Choice[] = [{ options: [], score: 0 }];
  for (const slot of slots) {
    beam = bestFirst(beam.flatMap(({ options, score }) => slot.options.map((option) => ({ options: [...options, option], score: score + option.score })))).slice(0, VARIANTS);
  }
  const cited = new Set(proof.cited);
  const unchanged = slots.map(({ original, options }) => options.find(({ text, id }) => (id === undefined ? text === original : cited.has(id))) ?? options[0]!);
  const isNew = !beam.some(({ options }) => options.every((option, index) => option === unchanged[index]));
  return isNew ? [...beam, { options: unchanged, score: unchanged.reduce((sum, { score }) => sum + score, 0) }] : beam;
}

function filled({ proof, slots }: Carried, options: Option[]): string {
  const edits = slots.flatMap(({ spans }, index) => spans.map((span) => ({ ...span, text: options[index]!.text })));
  return edits.sort((a, b) => b.start - a.start).reduce((script, { start, end, text }) => script.slice(0, start) + text + script.slice(end), proof.script);
}

export function transferSignals(focus: Focus): { script: string; source: number; signals: Signals<typeof TRANSFER> }[] {
  const { catalogue } = focus;
  const neighbours = neighboursOf(focus, NEIGHBOURS);
  return neighbours.flatMap(({ id: source, score: similarity }: Scored) => {
    const carried = carry(focus, source);
    if (!carried) return [];
    const { pairing, proof } = carried;
    return choicesOf(carried).map(({ options, score }) => {
      const ids = options.flatMap(({ id }) => id ?? []);
      const words = [...new Set(ids.flatMap((id) => [...catalogue.features(id).words]))];
      const mass = (holds: (word: number) => boolean): number => words.filter(holds).reduce((sum, word) => sum + catalogue.rarity(word), 0);
      const script = filled(carried, options);
      const signals = {
        bias: 1,
        similarity,
        behindBest: similarity - neighbours[0]!.score,
        likelihood: score,
        length: Math.log(proof.tokens.length),
        unknown: Math.sqrt(options.filter(({ flaw }) => flaw === 'unknown').length),
        unbound: Math.sqrt(options.filter(({ flaw }) => flaw === 'unbound').length),
        stale: Math.sqrt(ids.reduce((sum, id) => sum + staleness(pairing, id), 0)),
        verbatim: Number(script === proof.script),
        term: Number(script.startsWith('exact')),
        cited: Math.log1p(ids.length),
        foreign: Math.sqrt(mass((word) => !pairing.ours.has(word))),
        covered: Math.min(1, ratio(mass((word) => [...focus.features.words].includes(word)), focus.mass.words)),
      };
      return { script, source, signals };
    });
  });
}

/** Best first. A script that several neighbours lead to is the likelier for it. */
export const transfersTo = perFocus((focus): Transfer[] => {
  const merged = new Map<string, Transfer>();
  const all = transferSignals(focus).map(({ script, source, signals }) => ({ script, source, score: 1 / (1 + Math.exp(-weigh(TRANSFER, signals))) }));
  for (const transfer of bestFirst(all)) {
    const key = transfer.script.replace(/\s+/g, ' ');
    const first = merged.get(key);
    if (first) first.score += ((1 - first.score) * transfer.score) / 2;
    else merged.set(key, transfer);
  }
  return bestFirst([...merged.values()]);
});
