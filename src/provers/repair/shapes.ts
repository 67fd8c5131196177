// Compares two versions of a file for the changes that break the proofs which use it: renames, and arguments that moved, came or went.
import { lastPart } from '../../premises/words';
import { readBinders, splitAt, topLevel } from '../../syntax/binders';
import { closing, type Token } from '../../syntax/lexer';
import { readOutline, type Command } from '../../syntax/outline';
import { pieces } from '../../syntax/where';

/** An explicit argument, a field or a conjunct. */
interface Slot {
  name?: string;
  type: string;
  /** It is of the type that it builds, so an induction has a hypothesis for it. */
  isRecursive: boolean;
}

interface Shape {
  name: string;
  /** The type of a constructor or a field. */
  owner: string;
  slots: Slot[];
  /** It is built and taken apart with `⟨…⟩`. */
  isTuple: boolean;
  /** What it says, less its name. */
  content: string;
}

export interface Reshaping {
  /** The last part of its name. */
  name: string;
  isTuple: boolean;
  /** How many slots it had, and for each that it has now, which of those that was. */
  count: number;
  origins: (number | undefined)[];
  /** The same for its induction hypotheses. */
  hypotheses: { count: number; origins: (number | undefined)[] };
}

export interface Changes {
  /** The last part of each name, as it was and as it is. */
  renames: [string, string][];
  reshapings: Reshaping[];
}

const spelt = (tokens: Token[]): string => tokens.map(({ text }) => (text === '->' ? '→' : text)).join(' ');

/** The explicit arguments of binders and a type, with the premises of its arrows. */
function slotsIn(tokens: Token[], owner: string): Slot[] {
  const slot = (type: Token[], name?: string): Slot => ({ name, type: spelt(type), isRecursive: type.some(({ text }) => text === owner) });
  const [binders, after] = readBinders(tokens);
  const own = binders.flatMap(({ names, bracket, type }) => (bracket === '(' ? names.map((name) => slot(type, name)) : []));
  const rest = tokens.slice(after + (/^(:|,|→|->)$/.test(tokens[after]?.text ?? '') ? 1 : 0));
  if (rest[0]?.text === '∀') {
    const bare = rest.slice(1, topLevel(rest, ',', ':')).filter((_, at, row) => row.slice(0, at + 1).every(({ kind }) => kind === 'name'));
    const next = bare.length ? rest.slice(topLevel(rest, ',')) : rest.slice(1);
    return [...own, ...bare.map(({ text }) => slot([], text)), ...slotsIn(next, owner)];
  }
  const arrow = topLevel(rest, '→', '->');
  if (arrow < 0) return own;
  const isBinder = /^[({[]$/.test(rest[0]!.text) && closing(rest, 0) === arrow - 1 && rest.slice(0, arrow).some(({ text }) => text === ':');
  return [...own, ...(isBinder ? slotsIn(rest, owner) : [slot(rest.slice(0, arrow)), ...slotsIn(rest.slice(arrow), owner)])];
}

function fieldsIn(tokens: Token[]): Slot[] {
  const rows = pieces(tokens, (token, index) => index === 0 || (token.margin >= 0 && token.margin <= tokens[0]!.margin));
  return rows.flatMap((row) => {
    const colon = topLevel(row, ':');
    const names = row.slice(0, Math.max(colon, 0)).filter(({ kind }) => kind === 'name');
    const type = spelt(splitAt(row.slice(colon + 1), ':=')[0]!);
    return row[0]!.text === '(' ? slotsIn(row, '') : names.map(({ text }) => ({ name: text, type, isRecursive: false }));
  });
}

function shapesOf({ name, fullName, keyword, body, tokens: all }: Command): Shape[] {
  if (!name || !fullName) return [];
  const tokens = splitAt(all.filter(({ start, kind }) => start >= name.end && kind !== 'doc'), 'deriving')[0]!;
  const own = { name: fullName, owner: '', isTuple: false, content: spelt(tokens).replaceAll(name.text, '') };
  if (keyword === 'inductive') {
    const constructors = splitAt(tokens, '|').slice(1).filter((each) => each.length > 0);
    return [
      { ...own, slots: [] },
      ...constructors.map(([label, ...type]) => ({
        name: `${fullName}.${label!.text}`,
        owner: fullName,
        slots: slotsIn(type, lastPart(name.text)),
        isTuple: constructors.length === 1,
        content: spelt(type).replace(new RegExp(`\\.?\\b${label!.text.replace(/\W/g, '.')}\\b`, 'g'), ''),
      })),
    ];
  }
  if (keyword === 'structure' || keyword === 'class') {
    const slots = fieldsIn(splitAt(tokens, 'where')[1] ?? []);
    const fields = slots.map((slot) => ({ name: `${fullName}.${slot.name}`, owner: fullName, slots: [], isTuple: false, content: slot.type }));
    return [{ ...own, slots: [] }, { name: `${fullName}.mk`, owner: fullName, slots, isTuple: true, content: '' }, ...fields];
  }
  const statement = tokens.filter(({ end, text }) => !body || (end <= body.start && text !== ':='));
  const conjuncts = splitAt(tokens.slice(statement.length + 1), '∧').map((part): Slot => ({ type: spelt(part), isRecursive: false }));
  return [
    { ...own, slots: slotsIn(statement, ''), content: keyword === 'def' ? own.content : spelt(statement) },
    ...(keyword === 'def' && conjuncts.length > 1 ? [{ ...own, name: `${fullName}.∧`, slots: conjuncts, isTuple: true }] : []),
  ];
}

/** For each new slot, the old one that it is: by its name, else by its type. One that is alone in having changed keeps its place. */
function originsOf(before: Slot[], after: Slot[]): (number | undefined)[] {
  const origins: (number | undefined)[] = after.map(() => undefined);
  const tests: ((old: Slot, slot: Slot, from: number, to: number) => boolean)[] = [
    (old, slot) => old.name !== undefined && old.name === slot.name,
    (old, slot) => old.type === slot.type,
    (_, __, from, to) => from === to && before.length === after.length,
  ];
  for (const test of tests)
    for (const [to, slot] of after.entries()) {
      const from = before.findIndex((old, at) => !origins.includes(at) && test(old, slot, at, to));
      if (from >= 0) origins[to] ??= from;
    }
  return origins;
}

function reshaping(before: Shape, after: Shape): Reshaping[] {
  const origins = originsOf(before.slots, after.slots);
  if (before.slots.length === origins.length && origins.every((from, to) => from === to)) return [];
  const recursive = before.slots.flatMap(({ isRecursive }, at) => (isRecursive ? at : []));
  const hypothesisOf = (from?: number): number | undefined => (recursive.includes(from!) ? recursive.indexOf(from!) : undefined);
  const hypotheses = { count: recursive.length, origins: origins.filter((_, to) => after.slots[to]!.isRecursive).map(hypothesisOf) };
  return [{ name: lastPart(after.name), isTuple: after.isTuple, count: before.slots.length, origins, hypotheses }];
}

export function changesBetween(before: string, after: string): Changes {
  const [old, fresh] = [before, after].map((text) => readOutline(text).commands.flatMap(shapesOf)) as [Shape[], Shape[]];
  const lacking = (some: Shape[], others: Shape[]): Shape[] => some.filter(({ name }) => !others.some((other) => other.name === name));
  const [gone, come] = [lacking(old, fresh), lacking(fresh, old)];
  const successorOf = (shape: Shape): Shape | undefined => {
    const siblings = come.filter(({ owner }) => owner === shape.owner);
    const isSole = siblings.length === 1 && gone.filter(({ owner }) => owner === shape.owner).length === 1;
    const same = fresh.find(({ name }) => name === shape.name);
    return same ?? siblings.find(({ content }) => content === shape.content) ?? (isSole ? siblings[0] : undefined);
  };
  const pairs = old.flatMap((shape) => {
    const successor = successorOf(shape);
    return successor ? [[shape, successor] as const] : [];
  });
  return {
    renames: pairs.map(([a, b]): [string, string] => [lastPart(a.name), lastPart(b.name)]).filter(([a, b]) => a !== b),
    reshapings: pairs.flatMap(([a, b]) => reshaping(a, b)),
  };
}
