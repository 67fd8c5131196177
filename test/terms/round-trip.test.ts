// Lean judges whether a statement that was parsed and printed again is the term that it started as.
// RATCHET_ROUND_TRIPS sets how many of the library's theorems are drawn.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'mocha';
import { printing, type Detail } from '../../src/lean/printing';
import { readOutline } from '../../src/syntax/outline';
import { parseTerm } from '../../src/terms/parse';
import { printTerm } from '../../src/terms/print';
import { buffer, never } from '../support/lean';
import { seeded } from './random';

const COUNT = Number(process.env.RATCHET_ROUND_TRIPS ?? 100);
const AT_ONCE = 100;
/** `#same` wants equal trees, not just equal meanings. It looks past annotations such as `no_index`, which are never printed. */
const ABOVE = `import Lean
open Lean Elab in
elab "#same " a:term:max b:term:max : command => Command.runTermElabM fun _ => Term.withoutErrToSorry do
  let bare (term : Syntax) : TermElabM Expr := do
    Core.transform (← Term.elabTermAndSynthesize term none) (post := fun e => pure (.done e.consumeMData))
  unless (← bare a).eqv (← bare b) do throwError "different"
`;
const UNIVERSES = `universe ${Array.from({ length: 16 }, (_, index) => `u_${index + 1}`).join(' ')}`;

function drawTheorems(): string[] {
  const folder = join(execFileSync('lean', ['--print-prefix'], { encoding: 'utf8' }).trim(), 'src', 'lean', 'Init');
  const random = seeded(1);
  const draw = <T>(items: T[], count: number): T[] =>
    Array.from({ length: Math.min(count, items.length) }, () => items.splice(random(items.length), 1)[0]!);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.lean'));
  const names = draw(files.sort(), COUNT / 2).flatMap((name) =>
    readOutline(readFileSync(join(folder, name), 'utf8')).commands.flatMap(({ keyword, fullName }) =>
      keyword === 'theorem' && fullName ? fullName : [],
    ),
  );
  return draw(names, COUNT);
}

/** Theorems that are private to their file are not found, and count neither way. */
async function roundTrips(names: string[], detail: Detail): Promise<{ same: number; different: string[] }> {
  const file = await buffer();
  const ask = (commands: string[]) => file.ask(`${ABOVE}example : True := trivial\n`, ABOVE.length, commands, never);
  const result = { same: 0, different: [] as string[] };
  for (let from = 0; from < names.length; from += AT_ONCE) {
    const some = names.slice(from, from + AT_ONCE);
    const shown = (as: Detail) => ask(some.map((name) => printing(as, `#check @${name}`)));
    const exact = await shown('exact');
    const found = (detail === 'exact' ? exact : await shown(detail)).flatMap((answer, index) => {
      const theorem = exact[index]?.split(/\s:\s/)[0]!.replace(/\s+/g, ' ');
      return answer ? { theorem, printed: printTerm(parseTerm(answer.slice(answer.search(/\s:\s/) + 2))) } : [];
    });
    const [, ...verdicts] = await ask([UNIVERSES, ...found.map(({ theorem, printed }) => `#same (${printed}) (type_of% ${theorem})`)]);
    for (const [index, { theorem, printed }] of found.entries())
      if (verdicts[index] === undefined) result.different.push(`${theorem}: ${printed}`);
      else result.same++;
  }
  return result;
}

describe("the statements of Lean's own theorems", function () {
  this.timeout(120_000 + COUNT * 200);
  let names: string[] | undefined;
  const report = async (detail: Detail) => {
    const result = await roundTrips((names ??= drawTheorems()), detail);
    if (process.env.RATCHET_ROUND_TRIPS) console.log([`${detail}: ${result.same} the same`, ...result.different].join('\n  differs: '));
    return result;
  };

  it('come back as the same terms from exact printing', async () => {
    const { same, different } = await report('exact');
    assert.deepEqual(different, []);
    assert.ok(same > COUNT * 0.8, `only ${same} were found`);
  });

  // Plain printing leaves out types that Lean cannot always infer again, as in `[] = []`.
  it('mostly do so from plain printing, written with notation', async () => {
    const { same, different } = await report('plain');
    assert.ok(same > different.length, `${same} are the same and ${different.length} differ`);
  });
});
