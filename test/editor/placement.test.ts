import assert from 'node:assert/strict';
import { History } from '../../src/editor/history';
import { placeAgain, type Placement } from '../../src/editor/placement';
import { splice } from '../../src/syntax/splice';
import type { Site } from '../../src/syntax/target';
import { applyEdits, difference } from '../../src/text/text';

const STATEMENT = 'theorem t : p := ';

/** `«` and `»` mark the place in the proof. */
function marked(proof: string) {
  const whole = STATEMENT + proof;
  return { text: whole.replace(/[«»]/g, ''), span: { start: whole.indexOf('«'), end: whole.indexOf('»') - 1 } };
}

function hole(proof: string, script: string, fields: Partial<Site> = {}): Placement {
  const { text, span } = marked(proof);
  const site: Site = { ...span, mode: 'tactic', ...fields };
  return { text, edit: splice(text, site, script), source: { site, script } };
}

function repair(proof: string, replacement: string): Placement {
  const { text, span } = marked(proof);
  return { text, edit: { ...span, text: replacement } };
}

/** The proof once the edit is made in the typed one, if it is. */
function written(was: Placement, typed: string): string | undefined {
  const now = STATEMENT + typed;
  const history = new History();
  history.mark(was.text);
  history.record(difference(was.text, now));
  const moved = placeAgain(was, now, (span) => history.follow(was.text, now, span));
  return moved && applyEdits(now, [moved.edit]).slice(STATEMENT.length);
}

describe('placing an edit again', () => {
  const empty = hole('by«» -- todo', 'simp');
  const sorry = hole('by\n  «sorry»', 'simp');
  const unfinished = hole('by\n  intro x«»', 'simp', { column: 2 });
  const appended = repair('by\n  skip -- «todo»', 'todo\n  rfl');
  const steps = hole('by\n  «skip»', 'omega');
  const rewrite = { ...steps, source: { ...steps.source!, isWholeProof: true } };
  const cases: [string, Placement, string, string?][] = [
    ['the comment after an empty block grows', empty, 'by -- todo more', 'by -- todo more\n  simp'],
    ['a comment follows the last step', unfinished, 'by\n  intro x -- so', 'by\n  intro x -- so\n  simp'],
    ['a nested comment runs over the line', hole('by«»', 'simp'), 'by /- a /- b -/\n -/', 'by\n  simp /- a /- b -/\n -/'],
    ['the comment that a repair adds lines below grows', appended, 'by\n  skip -- todo more', 'by\n  skip -- todo more\n  rfl'],
    ['the comment that a repair ends in grows', repair('by\n  «--» todo', 'rfl\n  --'), 'by\n  -- todo more', 'by\n  rfl\n  -- todo more'],
    ['a comment follows a proof that is rewritten', rewrite, 'by\n  skip -- so', 'by\n  omega -- so'],
    ['a proof that is rewritten has gained a step', rewrite, 'by\n  skip\n  rfl'],
    ['the next step is typed', sorry, 'by\n  sorry\n  rfl', 'by\n  simp\n  rfl'],
    [
      'a bullet goes on',
      hole('by\n  · have h : q := «sorry»', 'simp', { mode: 'term' }),
      'by\n  · have h : q := sorry\n    exact h',
      'by\n  · have h : q := by simp\n    exact h',
    ],
    ['the comment that a repair drops grows', repair('by\n  «foo -- todo»', 'rfl'), 'by\n  foo -- todo more'],
    ['the hole becomes a longer name', sorry, 'by\n  sorry_free'],
    ['the hole is commented out', sorry, 'by\n  -- sorry'],
    ['the last step is commented out', unfinished, 'by\n  -- intro x'],
    ['the last step gains an argument', unfinished, 'by\n  intro x y'],
    ['a repaired step is commented out', repair('by\n  «foo»', 'rfl'), 'by\n  -- foo'],
    ['an argument follows the hole', sorry, 'by\n  sorry [h]'],
    ['an argument follows on a deeper line', sorry, 'by\n  sorry\n    at h'],
    ['an operator follows on a line further left', hole('by\n  «sorry»', 'exact a'), 'by\n  sorry\n ▸ b'],
    ['the empty block has been filled', empty, 'by -- todo\n  omega'],
    ['the unfinished proof has been continued', unfinished, 'by\n  intro x\n  simp'],
    ['a partial proof is there already', hole('by\n  «sorry»', 'intro x\nsorry'), 'by\n  intro x\n  sorry'],
    ['the lines of a repair are there already', appended, 'by\n  skip -- todo\n  rfl'],
    ['a repair that keeps its word is there already', repair('by\n  «rfl»', 'intro x\n  rfl'), 'by\n  intro x\n  rfl'],
  ];
  for (const [name, was, typed, expected] of cases)
    it(`${expected ? 'writes' : 'refuses'} when ${name}`, () => assert.equal(written(was, typed), expected));
});
