import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Conversation } from '../../../src/lean/conversation';
import { argument, printValue } from '../../../src/provers/refute/data/sort';
import { rigOn } from '../../../src/provers/refute/rig';
import { parseTerm } from '../../../src/terms/parse';
import { apply, explicit, source, variable } from '../../../src/terms/term';
import { buffer, never } from '../../support/lean';

describe('test values', () => {
  it('mean to Lean what they are printed as, and come back from it unchanged', async () => {
    const text = `inductive T | a | «b c» (x : Int8) (s : String) | n (l : List T) (q : Rat × Char)\ndef odd := ("a b", '"', 4000000000)\ntheorem t : True := sorry\n`;
    const lean = new Conversation({ file: await buffer(), text, offset: text.indexOf('sorry'), signal: never });
    await lean.during(async () => {
      const { scope, sorts, generator, evaluator } = rigOn(lean);
      const type = parseTerm('@List (@Prod T (@Option (@Array (@Prod Int (BitVec 70)))))');
      const sort = await sorts.of(type);
      const value = generator.random(sort, { nodes: 6, numbers: 20, isWild: true }, 40);
      const { name } = Object.assign(scope.add('x', type), { sort });
      for (const term of [variable(name), source(argument(printValue(value, sort, { proof: () => '_' })))]) {
        const compute = await evaluator.compile(apply(explicit('id', type), term), sort);
        evaluator.limitMs = 60_000;
        assert.equal(await compute({ name, value, rest: undefined }), value);
      }
    });
  });

  it('are bracketed as arguments, whatever a string in them holds', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'a ()[]"\\-/') }), (content) => {
        const literal = JSON.stringify(content);
        const whole = [literal, `[${literal}, ${literal}]`, `(${literal}, 0)`];
        const loose = [`some ${literal}`, `[${literal}] ++ [${literal}]`, '-1'];
        assert.deepEqual([...whole, ...loose].map(argument), [...whole, ...loose.map((each) => `(${each})`)]);
      }),
      { seed: 1 },
    );
  });
});
