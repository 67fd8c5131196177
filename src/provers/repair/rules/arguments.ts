// An application with an argument too few, too many or out of place, or a proof that needs turning round.
import { applicationsIn, spanOf } from '../../../syntax/phrases';
import { slice, type Span } from '../../../text/text';
import { change, insert, quote, removeFrom, replace, swap, together, type Fix } from '../fix';
import {
  boundWithin,
  byClass,
  firstPart,
  hypotheses,
  isProof,
  localNames,
  touchesError,
  unaccountedNames,
  unknownToken,
  type Diagnosis,
  type Rule,
} from '../rule';

const BINDS = /(^|[\s;(·])(intros?|rintro|fun|λ|ext|funext|rename_i|next|case|with|at|have|obtain|let|generalizing|unfold|clear|\|)\s+$/;

/** The step's applications with how much each is to blame. Rows of bound names are not applications. */
function applications(diagnosis: Diagnosis): { parts: Span[]; blame: number }[] {
  const { text, suspect } = diagnosis;
  const isTactic = (parts: Span[]): boolean => suspect.scope.mode === 'tactic' && parts[0]!.start === suspect.step.start;
  const runs = applicationsIn(suspect.tokens).filter(
    (parts) => !isTactic(parts) && !BINDS.test(text.slice(Math.max(0, parts[0]!.start - 20), parts[0]!.start)),
  );
  const blamed = runs.filter((parts) => touchesError(diagnosis, spanOf(parts)));
  const inSimp = /^(simp|grind|dsimp)/.test(suspect.tokens[0]?.text ?? '') && !suspect.tokens.some((token) => token.text === 'using');
  return runs.map((parts) => {
    const share = blamed.includes(parts) ? 1 / Math.sqrt(blamed.indexOf(parts) + 1) : (blamed.length ? 0.15 : 1) / Math.sqrt(runs.length);
    return { parts, blame: share * (inSimp && parts.length === 1 ? 0.1 : 1) };
  });
}

const eachApplication = (diagnosis: Diagnosis, propose: (parts: Span[]) => Fix[]): Fix[] =>
  applications(diagnosis).flatMap(({ parts, blame }) => propose(parts).map((fix) => ({ ...fix, chance: fix.chance * blame })));

/** The end is the likeliest place, and then the place of the argument that Lean rejects. */
const withArgument = (diagnosis: Diagnosis, parts: Span[], argument: string, chance: number): Fix[] =>
  parts.map((part, index) => {
    const next = parts[index + 1];
    const fit = !next || next.start === diagnosis.fault.error.start ? 1 : 0.45;
    return insert(part.end, ` ${argument}`, `passed ${quote(argument)} to ${quote(slice(diagnosis.text, parts[0]!))}`, chance * fit);
  });

const misfit = (scale: number) => (diagnosis: Diagnosis) =>
  scale *
  byClass({ arguments: 1, 'type-mismatch': 1, instance: 0.6, rewrite: 0.3, 'unknown-name': 0, 'no-goals': 0.1 }, 0.3, 0.5)(diagnosis);

const missing: Rule = {
  name: 'a missing argument',
  chance: misfit(0.7),
  async propose(diagnosis) {
    const known = (await hypotheses(diagnosis)).slice(0, 14);
    const named = known.map((each, rank): [string, number] => [each.name, (isProof(each) ? 1 : 0.5) / (1 + rank * 0.25)]);
    const fillers: [string, number][] = [
      ...named,
      ['_', 0.9],
      ['_ _', 0.3],
      ['‹_›', 0.2],
      ['rfl', 0.15],
      ['(by omega)', 0.12],
      ['(by simp)', 0.1],
      ['_ _ _', 0.08],
      ['..', 0.08],
    ];
    const bound = (parts: Span[]): [string, number][] =>
      boundWithin(diagnosis, parts[0]!.start)
        .slice(0, 4)
        .map((name) => [name, 0.9]);
    return eachApplication(diagnosis, (parts) =>
      [...bound(parts), ...fillers].flatMap(([argument, chance]) => withArgument(diagnosis, parts, argument, chance)),
    );
  },
};

const misplaced: Rule = {
  name: 'an argument too many or out of place',
  chance: (diagnosis) => (/^function expected/i.test(diagnosis.fault.error.text) && diagnosis.suspect.red ? 1 : misfit(0.75)(diagnosis)),
  propose: (diagnosis) =>
    eachApplication(diagnosis, (parts) => {
      const { text } = diagnosis;
      const dropped = parts
        .slice(1)
        .map((_, index) => ({ ...removeFrom(text, parts, index + 1), chance: index === parts.length - 2 ? 1 : 0.7 }));
      const swapped = parts
        .slice(2)
        .map((part, index) => swap(text, parts[index + 1]!, part, parts[index + 1]!.start === diagnosis.fault.error.start ? 1 : 0.6));
      const blanked = parts
        .slice(1)
        .flatMap((part) =>
          slice(text, part) === '_'
            ? [replace(text, part, '‹_›', 0.1), replace(text, part, '(by omega)', 0.05)]
            : [replace(text, part, '_', 0.15)],
        );
      // What an upgrade that makes arguments implicit leaves behind.
      const leading = parts.slice(2).map((_, index) => ({ ...removeFrom(text, parts, 1, index + 2), chance: 0.3 }));
      const grouped = parts
        .slice(1, -1)
        .flatMap((from, index) => parts.slice(index + 2, index + 5).map((to) => wrap(text, spanOf([from, to]), '(', ')', 0.25)));
      const inList = /([[,⟨]|\b(match|exists|use|rcases))\s*$/.test(text.slice(0, parts[0]!.start));
      const parted = inList
        ? parts.slice(0, -1).map((part) => insert(part.end, ',', `added a comma after ${quote(slice(text, part))}`))
        : [];
      return [...parted, ...swapped, ...dropped, ...blanked, ...leading, ...grouped];
    }),
};

function wrap(text: string, span: Span, before: string, after: string, chance: number): Fix {
  const edits = [
    { start: span.start, end: span.start, text: before },
    { start: span.end, end: span.end, text: after },
  ];
  return together(text, edits, `replaced ${quote(slice(text, span))} with ${quote(before + slice(text, span) + after)}`, chance);
}

const FIELDS: [string, number][] = [
  ['symm', 1],
  ['mp', 0.45],
  ['mpr', 0.45],
  ['1', 0.4],
  ['2', 0.4],
  ['le', 0.3],
  ['ne', 0.12],
  ["ne'", 0.12],
  ['elim', 0.05],
];

const converted: Rule = {
  name: 'a proof that needs converting',
  chance: misfit(0.55),
  propose(diagnosis) {
    const { text, fault } = diagnosis;
    const project = (span: Span, compound: boolean, scale: number): Fix[] =>
      FIELDS.map(([field, chance]) => wrap(text, span, compound ? '(' : '', `${compound ? ')' : ''}.${field}`, chance * scale));
    return eachApplication(diagnosis, (parts) => [
      ...project(spanOf(parts), parts.length > 1, 1),
      ...(parts.length > 1
        ? parts.flatMap((part, index) => project(part, false, index === 0 || part.start === fault.error.start ? 0.8 : 0.1))
        : []),
      ...parts.flatMap((part) => {
        const field = /\.(symm|mpr?|le|[12])$/.exec(slice(text, part));
        return field
          ? [change({ start: part.start + field.index, end: part.end }, '', `removed ${quote(field[0])} from ${quote(slice(text, part))}`)]
          : [];
      }),
    ]);
  },
};

/** Names that the steps below use and nothing has bound, in order of use. */
export async function unboundNames(diagnosis: Diagnosis): Promise<string[]> {
  const suspect = diagnosis.fault.suspects[0]!;
  const unknown = firstPart(unknownToken(diagnosis)?.text ?? '');
  const below = { start: suspect.step.start, end: suspect.scope.end };
  const known = await localNames(diagnosis, suspect);
  const names = await unaccountedNames(diagnosis, below, known);
  return unknown && !names.includes(unknown) ? [unknown, ...names] : names;
}

const BINDER = /^(intros?|rintro|fun|ext|funext|rename_i|next|case|\|)$/;

/** The row of names after `intro`, `fun`, `next` or an arm's tag. */
const binders: Rule = {
  name: 'the names that a step binds',
  chance: (diagnosis) =>
    diagnosis.suspect.tokens.some(({ text }) => BINDER.test(text))
      ? byClass({ 'tactic-failed': 0.9, 'case-names': 0.9 }, 0.25, 0.5)(diagnosis)
      : 0,
  async propose(diagnosis) {
    const { text, suspect, fault } = diagnosis;
    const unbound = unknownToken(diagnosis) ? await unboundNames(diagnosis) : [];
    const runs = applicationsIn(suspect.tokens);
    // Of many arms, only the one that holds the error matters.
    const arm = suspect.tokens.findLast((token) => token.text === '|' && token.start <= fault.error.start);
    return suspect.tokens.flatMap((token, index) => {
      if (!BINDER.test(token.text) || (token.text === '|' && token !== arm)) return [];
      const next = suspect.tokens[index + 1];
      const row = [token, ...(runs.find(([first]) => first!.start === next?.start) ?? [])];
      const add = (name: string, chance: number): Fix[] =>
        row.map((part, at) =>
          insert(
            part.end,
            ` ${name}`,
            `added ${quote(name)} to ${quote(slice(text, spanOf(row)))}`,
            chance * (at === row.length - 1 ? 1 : 0.7),
          ),
        );
      // A case's tag is not one of its names.
      if (/^(case|\|)$/.test(token.text)) row.shift();
      if (row.length === 0 || (token.text === '|' && next?.kind !== 'name')) return [];
      const names = row.slice(1);
      return [
        ...unbound.slice(0, 1).flatMap((name) => add(name, 1)),
        ...(unbound.length > 1 ? [...add(unbound.join(' '), 0.5), ...add(unbound.toReversed().join(' '), 0.3)] : []),
        ...unbound.slice(0, 1).flatMap((name) => names.map((part) => replace(text, part, name, slice(text, part) === '_' ? 0.9 : 0.3))),
        ...add('_', 0.6),
        ...(names.length > 1 || !/^(fun|rename_i|rintro)$/.test(token.text) ? names : []).map((_, at) => ({
          ...removeFrom(text, row, at + 1),
          chance: at === names.length - 1 ? 0.9 : 0.5,
        })),
        ...names.slice(1, -1).map((_, at) => ({ ...removeFrom(text, row, at + 2, names.length), chance: 0.4 })),
        ...names.slice(1).map((part, at) => swap(text, names[at]!, part, 0.4)),
      ];
    });
  },
};

export const argumentRules = [missing, misplaced, converted, binders];
