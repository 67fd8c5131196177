// A recursive declaration that Lean cannot show to end.
import { boundInProof, parametersOf, topLevel } from '../../../syntax/binders';
import { lex } from '../../../syntax/lexer';
import { commandAt, THEOREMS } from '../../../syntax/outline';
import { applicationsIn, spanOf } from '../../../syntax/phrases';
import { indentAt, slice } from '../../../text/text';
import { change, quote, ranked, replace } from '../fix';
import type { Rule } from '../rule';

const DECREASING = ['all_goals omega', 'all_goals (simp_wf; omega)', 'all_goals simp_all', 'all_goals grind'];

/** The parameters that may have a size, each with the first word of its type. Lean shows no goal here to tell their roles. */
const measurable = (text: string, offset: number): { name: string; type: string }[] =>
  parametersOf(commandAt(text, offset))
    .filter(({ type }) => type.length > 0 && topLevel(type, ...'Type Sort Prop → ∀ ∃ ¬ = ≠ ≤ < ≥ > ∈ ∧ ∨ ↔'.split(' ')) < 0)
    .flatMap(({ names, type }) => names.map((name) => ({ name, type: type[0]!.text })));

const measure: Rule = {
  name: 'a termination argument',
  chance: () => 0.9,
  propose({ text, fault: { editable } }) {
    const tokens = lex(text, editable);
    const [stated, proved, local] = ['termination_by', 'decreasing_by', 'where'].map((word) => tokens.find((token) => token.text === word));
    const before = (offset?: number): number => text.slice(0, offset).trimEnd().length;
    const margin = `\n${' '.repeat(indentAt(text, 0))}`;
    const variables = measurable(text, editable.start);
    const sizes = variables.map(({ name, type }) =>
      /^(List|String)\b/.test(type) ? `${name}.length` : /^Array\b/.test(type) ? `${name}.size` : name,
    );
    const counters = variables.filter(({ type }) => /^(Nat|ℕ)$/.test(type)).map(({ name }) => name);
    const gaps = counters.flatMap((counter) =>
      sizes.filter((size) => size !== counter).flatMap((size) => [`${size} - ${counter}`, `${size} + 1 - ${counter}`]),
    );
    const old = stated
      ? { start: stated.start, end: before((proved ?? local)?.start) }
      : { start: before((proved ?? local)?.start), end: before((proved ?? local)?.start) };
    const clause = (written: string) => (stated ? replace(text, old, written) : change(old, margin + written, `added ${quote(written)}`));
    const measures = [...sizes, ...gaps].slice(0, 16).map((size) => `termination_by ${size}`);
    if (proved) return ranked(measures.map(clause), 1, 0.1);
    const end = { start: before(local?.start), end: before(local?.start) };
    const proofs = DECREASING.map((script) => change(end, `${margin}decreasing_by ${script}`, `added ${quote(`decreasing_by ${script}`)}`));
    const both = measures.slice(0, 6).map((written) => clause(`${written}${margin}decreasing_by ${DECREASING[1]}`));
    return [...ranked(measures.map(clause), 1, 0.1), ...ranked(proofs, 0.7), ...ranked(both, 0.2)];
  },
};

/** A theorem that cites itself where it meant a hypothesis, or on the same argument where it meant a smaller one. */
const call: Rule = {
  name: 'the recursive call',
  chance: ({ text, fault: { editable } }) => (THEOREMS.has(commandAt(text, editable.start)?.keyword ?? '') ? 0.95 : 0),
  propose({ text, fault: { editable } }) {
    const own = commandAt(text, editable.start)?.name?.text.split('.').at(-1);
    const tokens = lex(text, editable);
    return applicationsIn(tokens).flatMap((parts) => {
      const [head, ...given] = parts;
      if (slice(text, head!).split('.').at(-1) !== own) return [];
      const above = boundInProof(tokens.filter(({ end }) => end < head!.start)).reverse();
      const bound = [...new Set([...above.map(({ name }) => name), ...measurable(text, editable.start).map(({ name }) => name)])];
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

export const terminationRules = [measure, call];
