import assert from 'node:assert/strict';
import { Conversation } from '../../../src/lean/conversation';
import { libraryOperations } from '../../../src/provers/induction/operations';
import { keyOf } from '../../../src/provers/induction/theory';
import { argument, printValue } from '../../../src/provers/refute/data/sort';
import { rigOn } from '../../../src/provers/refute/rig';
import { parseTerm } from '../../../src/terms/parse';
import { printTerm } from '../../../src/terms/print';
import { constant, source } from '../../../src/terms/term';
import { buffer, never } from '../../support/lean';

describe("the library's operations", () => {
  it('compute here what they compute in Lean', async () => {
    const text = 'theorem t : True := sorry\n';
    const lean = new Conversation({ file: await buffer(), text, offset: text.indexOf('sorry'), signal: never });
    await lean.during(async () => {
      const { sorts, generator } = rigOn(lean);
      const types = ['List Int', 'List (List Nat)', 'List (Prod Nat Int)', 'Nat → Bool', 'Nat → Int'].map((each) => parseTerm(each));
      const sortOf = (type) => sorts.of(keyOf(type) === 'Prop' ? constant('Bool') : type);
      const written = async (value, type) =>
        `(${printValue(value, await sortOf(type), { proof: () => '_', isProposition: keyOf(type) === 'Prop' })} : ${printTerm(type)})`;
      const claims = await Promise.all(
        libraryOperations(types, generator.values).map(async ({ parameters, result, build, run }) => {
          const cases: string[] = [];
          for (let count = 0; count < 4; count++) {
            const args = [];
            for (const type of parameters) args.push(generator.random(await sortOf(type), { nodes: 4, numbers: 3 }));
            const call = build(...(await Promise.all(args.map(async (each, at) => source(await written(each, parameters[at]))))));
            cases.push(`(${argument(printTerm(call))} ${keyOf(result) === 'Prop' ? '↔' : '='} ${await written(run(...args), result)})`);
          }
          return cases.join(' ∧ ');
        }),
      );
      const answers = await Promise.all(claims.map((claim) => lean.ask(`example : ${claim} := by decide +kernel`, 100_000)));
      assert.ok(claims.length > 80);
      assert.deepEqual(
        claims.filter((_, index) => answers[index] === undefined),
        [],
      );
    });
  });
});
