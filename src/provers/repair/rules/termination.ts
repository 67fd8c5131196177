// A recursive declaration that Lean cannot show to end.
import { boundInProof } from '../../../syntax/binders';
import { lex } from '../../../syntax/lexer';
import { commandAt, THEOREMS } from '../../../syntax/outline';
import { applicationsIn, spanOf } from '../../../syntax/phrases';
import { applyEdits, indent, slice, type Edit, type Span } from '../../../text/text';
import { quote, ranked, replace, together, type Fix } from '../fix';
import type { Effort, Hole, HoleProver } from '../holes';
import { clauseFor, measuresOf, mutualMeasures, recursorsAt, type Recursor } from '../measures';
import type { Diagnosis, Rule } from '../rule';
import { holeIn } from '../stretch';

const DECREASING = ['all_goals omega', 'all_goals (simp_wf; omega)', 'all_goals simp_all', 'all_goals grind'];
/** How many measures get a proof searched for, with the quick closers and with a search. */
const MOST_PROVED = { closers: 12, search: 3 };

const recursorsOf = ({ text, fault }: Diagnosis): Recursor[] => recursorsAt(text, Math.max(fault.error.start, fault.editable.start));
const isStated = ({ start, end }: Span): boolean => start < end;

/** Writes the clauses that are given, in place of the function's own or below it. */
function clauses(recursor: Recursor, measure?: string, proof?: string): Edit[] {
  const put = (span: Span, clause: string): Edit => {
    const placed = indent(clause, recursor.column);
    return { ...span, text: isStated(span) ? placed.trimStart() : `\n${placed}` };
  };
  return [
    ...(measure ? [put(recursor.measure, measure)] : []),
    ...(proof ? [put(recursor.proof, `decreasing_by${proof.includes('\n') ? `\n${indent(proof, 2)}` : ` ${proof}`}`)] : []),
  ];
}

function withClauses(text: string, edits: Edit[]): Fix {
  const said = edits.map((edit) => (isStated(edit) ? replace(text, edit, edit.text).summary : `added ${quote(edit.text)}`));
  return together(text, edits, said.join('; '));
}

/** For each choice of measures, the clause of each function. */
export function choicesFor(text: string, recursors: Recursor[]): string[][] {
  const rows = recursors.length > 1 ? mutualMeasures(recursors) : recursors.flatMap((each) => measuresOf(text, each).map((one) => [one]));
  return rows.map((row) => row.map((each, at) => clauseFor(recursors[at]!, each)));
}

const measure: Rule = {
  name: 'a termination argument',
  chance: () => 0.9,
  propose(diagnosis) {
    const { text } = diagnosis;
    const recursors = recursorsOf(diagnosis);
    const fix = (row: string[] = [], proof?: string): Fix =>
      withClauses(
        text,
        recursors.flatMap((each, at) => clauses(each, row[at], proof)),
      );
    const choices = choicesFor(text, recursors);
    const alone = ranked(
      choices.map((row) => fix(row)),
      1,
      0.1,
    );
    if (recursors.length === 0 || recursors.some(({ proof }) => isStated(proof))) return alone;
    return [
      ...alone,
      ...ranked(
        DECREASING.map((proof) => fix([], proof)),
        0.7,
      ),
      ...ranked(
        choices.slice(0, 6).map((row) => fix(row, DECREASING[1])),
        0.1,
      ),
    ];
  },
};

/** Before 4.6 the clause named the function and all of its parameters. Now it names only those after the colon. */
const oldClause: Rule = {
  name: 'the old form of `termination_by`',
  chance: () => 1,
  propose: (diagnosis) =>
    recursorsOf(diagnosis).flatMap(({ measure: clause, named, extra }) => {
      const { text } = diagnosis;
      const [, ...tokens] = lex(text, clause);
      const arrow = tokens.findIndex((token) => token.text === '=>');
      const body = tokens.slice(arrow + 1);
      if (arrow < 0 || body.length === 0) return [];
      const bound = tokens.slice(1, arrow).map((token) => token.text);
      // The old clause could leave out parameters at the front.
      const counts = new Set([Math.max(0, bound.length - extra.length), Math.min(bound.length, named.length), 0]);
      return [...counts].flatMap((before) => {
        const kept = bound.slice(before);
        const written = (meant: (name: string) => string | undefined): Fix => {
          const renames = body.flatMap(({ start, text: word }) => {
            const [name] = word.split('.') as [string];
            return bound.slice(0, before).includes(name) ? [{ start, end: start + name.length, text: meant(name) ?? name }] : [];
          });
          const renamed = applyEdits(text.slice(0, clause.end), renames).slice(body[0]!.start);
          return replace(text, clause, `termination_by ${kept.length ? `${kept.join(' ')} => ` : ''}${renamed}`);
        };
        return [written((name) => name), { ...written((name) => named.at(bound.indexOf(name) - before)?.name), chance: 0.9 }];
      });
    }),
};

/** A measure together with a proof of each call's goal under it, which Lean's own tactic does not find. */
export async function provedMeasures(diagnosis: Diagnosis, prover: HoleProver, effort: Effort, stage: number): Promise<Fix[]> {
  const { text } = diagnosis;
  const recursors = recursorsOf(diagnosis);
  // A stated measure is kept if it can be.
  const stated = recursors.length > 0 && recursors.every((each) => isStated(each.measure)) ? [[]] : [];
  return proveMeasure(text, recursors, [...stated, ...choicesFor(text, recursors)], prover, effort, stage);
}

export async function proveMeasure(
  text: string,
  recursors: Recursor[],
  choices: string[][],
  prover: HoleProver,
  effort: Effort,
  stage: number,
): Promise<Fix[]> {
  const open = 'all_goals sorry';
  for (const row of choices.slice(0, MOST_PROVED[effort === 'closers' ? effort : 'search'])) {
    const fix = (proofs: (string | undefined)[]): Fix =>
      withClauses(
        text,
        recursors.flatMap((each, at) => clauses(each, row[at], proofs[at])),
      );
    const proofs: string[] = [];
    for (const [at] of recursors.entries()) {
      const holeAfter = (before: string): Hole =>
        holeIn(text, (script) => fix(recursors.map((_, other) => (other === at ? `${script}\n${open}` : open))), before);
      const proof = await prover.proveAll(await prover.allGoals(holeAfter('')), holeAfter, effort, stage);
      if (!proof) break;
      proofs.push(proof);
    }
    if (proofs.length === recursors.length) return [fix(proofs)];
  }
  return [];
}

/** A theorem that cites itself where it meant a hypothesis, or on the same argument where it meant a smaller one. */
const call: Rule = {
  name: 'the recursive call',
  chance: ({ text, fault: { editable } }) => (THEOREMS.has(commandAt(text, editable.start)?.keyword ?? '') ? 0.95 : 0),
  propose({ text, fault: { editable } }) {
    const own = commandAt(text, editable.start)?.name?.text.split('.').at(-1);
    const tokens = lex(text, editable);
    const parameters = recursorsAt(text, editable.start).flatMap(({ named }) => named.map(({ name }) => name));
    return applicationsIn(tokens).flatMap((parts) => {
      const [head, ...given] = parts;
      if (slice(text, head!).split('.').at(-1) !== own) return [];
      const above = boundInProof(tokens.filter(({ end }) => end < head!.start)).reverse();
      const bound = [...new Set([...above.map(({ name }) => name), ...parameters])];
      // An induction hypothesis is among the last names of the arm.
      const hypotheses = above
        .flatMap(({ name, by }) => (/^(\||case|next|rename_i)$/.test(by) ? name : []))
        .slice(0, 3)
        .flatMap((name) => [replace(text, spanOf(parts), name), replace(text, head!, name)]);
      const smaller = given.flatMap((part) =>
        bound.slice(0, 4).map((name) => replace(text, part, name, slice(text, part).includes(name) ? 0.8 : 0.3)),
      );
      const before = tokens.findLast(({ end }) => end <= head!.start);
      const closed = /^(exact|apply)$/.test(before?.text ?? '')
        ? ['omega', 'simp_all', 'grind'].map((closer) => replace(text, spanOf([before!, ...parts]), closer))
        : [];
      return [...ranked(hypotheses), ...smaller, ...ranked(closed, 0.3)];
    });
  },
};

export const terminationRules = [oldClause, measure, call];
