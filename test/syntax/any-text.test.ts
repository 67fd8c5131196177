// Repair hands the readers text that is broken or cut short, and Lean's output may be in a form that they do not know.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { mentionsIn } from '../../src/gate/raw-terms';
import { boundInProof, boundInStatement, parametersOf } from '../../src/syntax/binders';
import { possibleProofs, terminationClauses } from '../../src/syntax/body';
import { holesIn } from '../../src/syntax/holes';
import { lex } from '../../src/syntax/lexer';
import { readOutline } from '../../src/syntax/outline';
import { scriptsOf, tacticsIn } from '../../src/syntax/script';
import { localDeclarations } from '../../src/syntax/where';
import { parseTerm } from '../../src/terms/parse';
import { readPrintedGoal } from '../../src/terms/printed-goal';

const WORDS =
  'fun ∀ let have match with if then else intro obtain by where termination_by sorry stop x y f.g 1 ( ) [ ] { } ⟨ ⟩ : := => , ; | @ . → ⊢ s!" "';
const soup = fc.array(fc.constantFrom(...WORDS.split(' '), '\n', '\n  '), { maxLength: 14, size: 'max' }).map((words) => words.join(' '));

describe('the readers of text', () => {
  it('take a binder that is cut off after its colon', () => {
    assert.deepEqual(boundInProof(lex('fun (x :')), [{ name: 'x', by: 'fun' }]);
  });

  it('come to an end on any text, and give only names and places that are in it', () => {
    fc.assert(
      fc.property(soup, (body) => {
        const text = `theorem t ${body}`;
        const whole = { start: 0, end: text.length };
        const tokens = lex(text);
        const { commands } = readOutline(text);
        const names = [
          ...boundInStatement(tokens),
          ...boundInProof(tokens).map(({ name }) => name),
          ...commands.flatMap(parametersOf).flatMap((binder) => binder.names),
          ...readPrintedGoal(body).groups.flatMap((group) => group.names),
          ...mentionsIn([body], '')[0].variables,
        ];
        const spans = [
          ...possibleProofs(text, whole),
          ...terminationClauses(text, whole),
          ...tacticsIn(text),
          ...commands.flatMap((command) => [...holesIn(text, command), ...localDeclarations(text, command).map(({ name }) => name)]),
        ];
        scriptsOf(text, whole);
        parseTerm(body);
        return (
          names.every((name) => text.includes(name)) && spans.every(({ start, end }) => 0 <= start && start <= end && end <= text.length)
        );
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});
