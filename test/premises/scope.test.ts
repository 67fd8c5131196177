import assert from 'node:assert/strict';
import fc from 'fast-check';
import { libraryOf, names, OWN, projectWith } from './project';

const GOAL = 'theorem goal : True := sorry';
const fact = (name: string, lead = '') => `${lead} theorem ${name} : True := trivial\n`.trimStart();

async function visible(text: string, files: Record<string, string>, candidates: string) {
  const library = await libraryOf(`${text}\n${GOAL}`, files);
  return candidates
    .split(' ')
    .filter((name) => library.resolve(name).length)
    .join(' ');
}

describe('what the library sees', () => {
  it('holds what is above the declaration, and neither itself nor what is below', async () => {
    const library = await libraryOf(`${fact('above')}${GOAL}\n${fact('below')}`);
    assert.deepEqual(names(library.lemmas(OWN, 10)), ['above']);
    assert.deepEqual(names(library.similar(OWN, 10)), ['above']);
    assert.deepEqual(names(library.nearest('belov', 10)), []);
  });

  it('leaves out the other members of a mutual block', async () => {
    assert.deepEqual(names((await libraryOf(`${fact('above')}mutual\n${fact('twin')}${GOAL}\nend`)).lemmas(OWN, 10)), ['above']);
  });

  it('follows imports transitively, with Init unless the file is a prelude', async () => {
    const files = {
      'Init.lean': `prelude\n${fact('init')}`,
      'A.lean': `prelude\nimport B.C\n${fact('a')}`,
      'B/C.lean': `prelude\n${fact('c')}`,
      'D.lean': fact('d'),
    };
    assert.equal(await visible('import A', files, 'init a c d'), 'init a c');
    assert.equal(await visible('prelude\nimport A', files, 'init a c d'), 'a c');
  });

  it('never reads the file itself from disk, and survives cycles and missing modules', async () => {
    const files = { 'A.lean': `import Main\nimport A\nimport Gone\n${fact('a')}`, 'Main.lean': fact('saved') };
    assert.equal(await visible('import A', files, 'a saved'), 'a');
  });

  const modules = {
    'A.lean': `module\npublic import Pub\nimport Priv\n${fact('a', 'public')}${fact('aHidden')}public section\n${fact('aSection')}${fact('aPrivate', 'private')}end\n${fact('aAfter')}`,
    'Pub.lean': `module\nimport Deep\n${fact('pub', 'public')}${fact('pubHidden')}`,
    'Priv.lean': `module\n${fact('priv', 'public')}${fact('privHidden')}`,
    'Deep.lean': `module\n${fact('deep', 'public')}`,
    'All.lean': 'module\nimport all Priv',
  };
  const all = 'a aHidden aSection aPrivate aAfter pub pubHidden priv privHidden deep';
  for (const [header, expected] of [
    ['module\nimport A', 'a aSection pub'],
    ['import A', 'a aSection pub priv deep'],
    ['module\nimport all A', 'a aHidden aSection aPrivate aAfter pub priv'],
    ['module\nimport A\nimport all Pub', 'a aSection pub pubHidden deep'],
    ['module\nimport all All', 'priv privHidden'],
    ['module\nimport All', ''],
  ] as const) {
    it(`sees "${expected}" after ${header.replaceAll('\n', '; ')}`, async () =>
      assert.equal(await visible(header, modules, all), expected));
  }

  it("sees the file's own private names and no other file's", async () => {
    assert.equal(await visible(`import A\n${fact('mine', 'private')}`, { 'A.lean': fact('theirs', 'private') }, 'mine theirs'), 'mine');
  });

  it('knows fields, constructors, aliases, exports, helpers and what macros and attributes generate', async () => {
    const text = [
      'structure S (n : Nat) where\n  /-- doc -/\n  x y : Nat\n  protected le : x ≤ y := by\n    omega\nderiving Repr',
      'inductive T | leaf | node (l r : T)\nexport T (leaf)',
      'theorem t : p ↔ q := foo\nalias ⟨fwd, _⟩ := t\nalias other := t',
      'def f (n : Nat) := go n\nwhere\n  go (n : Nat) := n',
      '@[to_additive (attr := simp) add_it] theorem M.mul_it : a * 1 = a := foo\n@[ext] theorem M.ext : a = b := foo',
      'macro "declare" name:ident : command => `(\n  theorem $name : True := trivial\n)\ndeclare made',
    ].join('\n');
    const expected = 'S.mk S.x S.y S.le T.node leaf fwd other f.go M.add_it M.ext_iff made';
    assert.equal(await visible(text, {}, `${expected} S.omega S.deriving node`), expected);
    const library = await libraryOf(`${text}\n${GOAL}`);
    assert.deepEqual([library.resolve('S.le')[0]!.kind, library.resolve('M.add_it')[0]!.statement], ['theorem', ': a + 0 = a']);
  });

  it("takes the names that attributes generate from a module's .ilean", async () => {
    const references = { [JSON.stringify({ c: { m: 'A', n: 'add_zero' } })]: { definition: [0, 2, 0, 13], usages: [] } };
    const files = { 'A.lean': '@[to_additive]\ntheorem mul_one : a * 1 = a := foo', 'build/A.ilean': JSON.stringify({ references }) };
    assert.equal(await visible('import A', files, 'mul_one add_zero'), 'mul_one add_zero');
  });

  it('answers for any text and offset', async () => {
    const pieces =
      'theorem def structure inductive class instance alias export attribute open namespace end variable mutual macro where by simp only rw a A.b h : := | => ( ) [ ] { @[ ⟨ , ∀ → = /- -- " . \n'.split(
        ' ',
      );
    const project = projectWith();
    const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((parts) => parts.join(' '));
    const property = fc.asyncProperty(soup, soup, soup, async (above, proof, goal) => {
      const library = await project.open(`${above}\ntheorem one (h : a) : a = b := ${proof}\ntheorem two : a = b := sorry`);
      const query = { goals: [goal] };
      const found = [
        ...library.lemmas(query, 9),
        ...library.definitions(query, 9),
        ...library.nearest(goal, 9),
        ...library.resolve(goal),
        ...library.transfers(OWN, 9).map(({ from }) => from),
      ];
      assert.ok(found.every(({ name, score }) => name !== 'two' && Number.isFinite(score)));
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe('how the library spells a name', () => {
  const declared = `${['A.one', 'A.B.one', 'A.two', 'C.two', 'three', 'A.three', 'A.h', 'A.at'].map((name) => fact(name)).join('')}${fact('A.guarded', 'protected')}`;
  for (const [place, name, expected] of [
    ['theorem goal', 'A.one', 'A.one'],
    ['theorem A.goal', 'A.one', 'one'],
    ['namespace A\ntheorem _root_.goal', 'A.B.one', 'B.one'],
    ['namespace A.B\ntheorem goal', 'A.one', 'A.one'],
    ['namespace A\ntheorem goal', 'A.guarded', 'A.guarded'],
    ['namespace A\ntheorem goal', 'three', '_root_.three'],
    ['namespace A\ntheorem goal (h : True)', 'A.h', 'A.h'],
    ['namespace A\ntheorem goal', 'A.at', 'A.at'],
    ['namespace A.D\ntheorem two', 'A.two', 'A.two'],
    ['open A\ntheorem goal', 'A.two', 'two'],
    ['open A\ntheorem goal', 'A.three', 'A.three'],
    ['open A C\ntheorem goal', 'A.two', 'A.two'],
    ['open A\nopen B in\ntheorem goal', 'A.B.one', 'B.one'],
    ['open A (one)\ntheorem goal', 'A.one', 'one'],
    ['open A (one)\ntheorem goal', 'A.two', 'A.two'],
    ['open A hiding two\ntheorem goal', 'A.two', 'A.two'],
    ['open scoped A\ntheorem goal', 'A.two', 'A.two'],
    ['section\nopen A\nend\ntheorem goal', 'A.two', 'A.two'],
    [`open A in\n${fact('before')}theorem goal`, 'A.two', 'A.two'],
  ] as const) {
    it(`writes ${name} as ${expected} in ${place.replaceAll('\n', '; ')}`, async () => {
      const library = await libraryOf(`${declared}${place} : True := sorry`);
      assert.equal(library.resolve(`_root_.${name}`)[0]?.written, expected);
    });
  }
});
