import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { datasetTasks } from '../../src/bench/datasets';
import { maskedTasks, maskWithComments, sample, type BenchTask } from '../../src/bench/tasks';
import { outline } from '../../src/syntax/outline';
import { lakeProject, scratchFile } from '../support/lean';

const textsOf = async (tasks: BenchTask[]) =>
  Object.fromEntries(await Promise.all(tasks.map(async (task) => [task.id, await task.text()])));
const jsonLines = (...rows: unknown[]) => scratchFile(rows.map((row) => `${JSON.stringify(row)}\r\n`).join(''), 'set.jsonl');
const json = (...rows: unknown[]) => scratchFile(`\uFEFF${JSON.stringify(rows, undefined, 1)}`, 'set.json');

describe('bench tasks', () => {
  it('masks the proved theorems and nothing else', async () => {
    const source = [
      'namespace A',
      'theorem cases : ∀ n : Nat, n = n',
      '  | 0 => rfl',
      '  | _ + 1 => rfl',
      'def data : Nat := 1',
      'theorem open_ : False := by sorry',
      '@[deprecated cases] theorem old : 1 = 1 := cases 1',
      'mutual',
      'theorem tied : True := trivial',
      'end',
    ];
    const tasks = await maskedTasks([lakeProject({ 'Demo/A.lean': source.join('\r\n') })]);
    assert.deepEqual(await textsOf(tasks), { 'Demo/A.lean:2 A.cases': 'namespace A\ntheorem cases : ∀ n : Nat, n = n := by\n  sorry\n' });
  });

  it('leaves no trace of the proof, its comments or what follows, however it is written', () => {
    const parts = fc.tuple(
      fc.constantFrom(
        '',
        '/-- SECRET -/\n',
        '/-- SECRET\nSECRET -/ ',
        '-- SECRET\n',
        '/- SECRET -/\n/-- SECRET -/\n@[simp]\n',
        '@[to_additive /-- SECRET -/]\n',
        'open Nat in\n/-- SECRET -/\nprivate ',
      ),
      fc.constantFrom('theorem t : True', 'lemma t (n : Nat := 1) :\n    let m := n; m = n', 'theorem t : |x| = |x|'),
      fc.constantFrom(
        ' := SECRET',
        ' := by\n  SECRET\n\n  SECRET',
        ' -- SECRET\n  := /- SECRET -/ SECRET',
        '\n  | 0 => SECRET\ntermination_by SECRET',
        ' where\n  left := SECRET',
        ' :=\nSECRET',
      ),
      fc.constantFrom('', ' -- SECRET', '\n\ntheorem SECRET : True := t\n'),
    );
    fc.assert(
      fc.property(parts, ([lead, statement, proof, rest]) => {
        const text = `/-- Kept. -/\ndef above := 1\n\n${lead}${statement}${proof}${rest}`;
        const masked = maskWithComments(text, outline(text).commands[1]);
        const lineOf = (whole: string) => whole.slice(0, whole.indexOf(statement)).split('\n').length;
        assert.doesNotMatch(masked, /SECRET/);
        assert.ok(
          masked.startsWith('/-- Kept. -/\ndef above := 1\n') && masked.replace(/\s+sorry\n$/, '').endsWith(`${statement} := by`),
          masked,
        );
        assert.equal(lineOf(masked), lineOf(text));
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  it('samples by the seed alone, and a larger sample extends a smaller', () => {
    const tasks = Array.from({ length: 50 }, (_, index) => ({ id: `t${index}`, path: '', text: async () => '' }));
    const ids = (from: BenchTask[], seed: string, size?: number) => sample(from, seed, size).map(({ id }) => id);
    assert.deepEqual(ids(tasks, '1', 5), ids(tasks.toReversed(), '1', 20).slice(0, 5));
    assert.notDeepEqual(ids(tasks, '1', 5), ids(tasks, '2', 5));
    assert.equal(ids([...tasks, ...tasks], '1').length, 50);
  });
});

describe('bench formats', () => {
  const above = 'namespace A\ntheorem t : True := trivial\nend A\nnamespace B\n';
  const project = lakeProject({
    'Demo/A.lean': `${above}/-- Doc. -/\nprivate theorem t : 1 = 1 := SECRET\nend B\n`,
    '.lake/packages/dep/Dep.lean': 'theorem d : True := SECRET',
  });

  it('reads miniCTX, whose context and statement may meet inside a docstring', async () => {
    const row = { file: 'demo/Demo/A.lean', proofMetadata: { proof: ':= SECRET' } };
    const tasks = await datasetTasks(
      jsonLines(
        { ...row, srcContext: '/-- Doc. -', theoremStatement: '/\nlemma a : let x := 1; x = 1 ', theoremName: 'a' },
        { ...row, srcContext: 'open Nat\n', theoremStatement: 'instance : Nonempty Nat' },
      ),
      { project },
    );
    assert.deepEqual(await textsOf(tasks), {
      'demo/Demo/A.lean:1 a': '/-- Doc. -/\nlemma a : let x := 1; x = 1 := by\n  sorry\n',
      'demo/Demo/A.lean:2': 'open Nat\ninstance : Nonempty Nat := by\n  sorry\n',
    });
    assert.equal(tasks[0].path, join(project, 'Demo', 'A.lean'));
  });

  it('reads LeanDojo, by line and else by name', async () => {
    const row = (file: string, name: string, line: number) => ({
      file_path: file,
      full_name: name,
      start: [line, 1],
      end: [line, 9],
      traced_tactics: [{ tactic: 'SECRET' }],
    });
    const path = json(
      row('Demo/A.lean', '_private.Demo.A.0.B.t', 5),
      row('Demo/A.lean', 'A.t', 90),
      row('.lake/packages/dep/Dep.lean', 'd', 1),
      row('Demo/A.lean', 'gone', 2),
    );
    const tasks = await datasetTasks(path, { project });
    assert.deepEqual(Object.values(await textsOf(tasks.slice(0, 3))), [
      `${above}\nprivate theorem t : 1 = 1 := by\n  sorry\n`,
      'namespace A\ntheorem t : True := by\n  sorry\n',
      'theorem d : True := by\n  sorry\n',
    ]);
    await assert.rejects(tasks[3].text(), /gone is not in .*check out the commit/);
  });

  it('reads the RLMEval nodes that have an informal proof and one theorem', async () => {
    const theorem = { full_name: 'B.t', file: 'Demo/A.lean', start: [5, 1], theorem_info: { proof: ':= SECRET' } };
    const node = { stmt_type: 'lemma', label: 'lem:t', proof: { text: 'By reflexivity.' }, lean_declarations: [theorem] };
    const others = [
      { proof: undefined },
      { label: null },
      { lean_declarations: undefined },
      { lean_declarations: [{ full_name: 'B.t' }] },
      { lean_declarations: [theorem, theorem] },
    ];
    const tasks = await datasetTasks(jsonLines(...others.map((other) => ({ ...node, ...other })), node), { project });
    assert.deepEqual(
      tasks.map(({ hint }) => hint),
      ['By reflexivity.'],
    );
    assert.equal(await tasks[0].text(), `${above}/-- Doc. -/\nprivate theorem t : 1 = 1 := by\n  sorry\n`);
  });

  it('reads Lean Workbook, which has a row for each step of a proof', async () => {
    const row = { natural_language_statement: 'Show it.', formal_statement: 'theorem lean_workbook_1 (n : ℕ) : n = n   :=  by sorry' };
    const tasks = sample(await datasetTasks(jsonLines({ ...row, tactic: 'SECRET' }, { ...row, tactic: 'rfl' }), { project }), '0');
    assert.equal(tasks.length, 1);
    assert.deepEqual(await textsOf(tasks), {
      lean_workbook_1: 'import Mathlib\nopen BigOperators Nat Real Rat\n\ntheorem lean_workbook_1 (n : ℕ) : n = n := by\n  sorry\n',
    });
  });

  it('says what is wrong with a file', async () => {
    await assert.rejects(datasetTasks(join(dirname(project), 'none.json'), { project }), /cannot be read/);
    await assert.rejects(datasetTasks(scratchFile('{"a":', 'cut.jsonl'), { project }), /cannot be read/);
    await assert.rejects(datasetTasks(json(), { project }), /need the field srcContext \(miniCTX\)/);
    await assert.rejects(
      datasetTasks(json({ formal_statement: 'x' }, { formal_statement: 3 }), { project }),
      /Row 2 .* Lean Workbook's format \(formal_statement/,
    );
    await assert.rejects(
      datasetTasks(json({ file_path: '../Other.lean', full_name: 't', start: [1, 1] }), { project }),
      /outside the project/,
    );
  });
});
