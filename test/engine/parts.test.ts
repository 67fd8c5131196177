import assert from 'node:assert/strict';
import { appendFileSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { z } from 'zod';
import { EditedText } from '../../src/engine/edited-text';
import { findFiles } from '../../src/engine/files';
import { importGraph } from '../../src/engine/imports';
import { Journal } from '../../src/engine/journal';
import { defaultJobs, PoolLender } from '../../src/engine/pool-lender';
import { inShard, parseShard } from '../../src/engine/shard';
import { LeanPool } from '../../src/lean/pool';
import { applyEdits, normalise } from '../../src/text/text';
import { lakeProject, pool, scratchFile } from '../support/lean';

describe('a draft', () => {
  const piece = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '𝓐'), maxLength: 4 });
  const holes = fc.array(fc.record({ before: piece, old: piece, text: piece, early: fc.boolean() }), { minLength: 1, maxLength: 6 });

  it('gives the same text whichever edits were accepted first', () => {
    fc.assert(
      fc.property(holes, (parts) => {
        let base = '';
        const edits = parts.map(({ before, old, text, early }) => {
          base += `|${before}${old}`;
          return { start: base.length - old.length, end: base.length, text, early };
        });
        const edited = new EditedText(
          base,
          edits.filter(({ early }) => early),
        );
        const late = edits.filter(({ early }) => !early);
        const moved = late.map((edit) => edited.forward(edit)!);
        assert.equal(applyEdits(edited.text, moved), applyEdits(base, edits));
        assert.deepEqual(
          moved.map((edit) => edited.back(edit)),
          late,
        );
        assert.equal(normalise(edited.with(late).over(base.replaceAll('\n', '\r\n'))), applyEdits(base, edits));
      }),
      { seed: 6 },
    );
  });

  it('keeps an insertion apart from the hole that it touches, and refuses an overlap', () => {
    const edited = new EditedText('· sorry', [{ start: 7, end: 7, text: '\nomega' }]);
    assert.deepEqual(edited.back({ start: 2, end: 7, text: 'rfl' }), { start: 2, end: 7, text: 'rfl' });
    assert.equal(edited.back({ start: 2, end: 9, text: 'rfl' }), undefined);
  });
});

describe('the journal', () => {
  it('keeps the records around a torn one, and none of another version or shape', () => {
    const path = scratchFile('', 'run.jsonl');
    new Journal(path).put('before', 1);
    appendFileSync(path, '\n{"version":2,"key":"future","value":1}\n{"version":1,"key":"torn","val');
    new Journal(path).put('after', 2);
    const journal = new Journal(path);
    assert.deepEqual(
      ['before', 'future', 'torn', 'after'].map((key) => journal.get(key, z.number())),
      [1, undefined, undefined, 2],
    );
    assert.equal(journal.get('before', z.string()), undefined);
  });

  it('warns once when it cannot be written', () => {
    const warnings: string[] = [];
    const journal = new Journal(join(scratchFile(''), 'under-a-file.jsonl'), (message) => warnings.push(message));
    journal.put('a', 1);
    journal.put('b', 2);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /cannot be resumed/);
  });
});

describe('shards', () => {
  it('give each position to exactly one', () => {
    for (let position = 0; position < 9; position++)
      assert.equal([1, 2, 3].filter((index) => inShard(parseShard(`${index}/3`), position)).length, 1);
  });

  it('are counted from 1', () => {
    for (const text of ['0/2', '3/2', '1', '1/0', 'a/b', '-1/2']) assert.throws(() => parseShard(text), /I from 1 to N/);
  });
});

describe('workers', () => {
  it('are sized by the scarcer of cores and memory', () => {
    assert.deepEqual(
      [
        [1, 1],
        [16, 64],
        [64, 16],
      ].map(([cores, gigabytes]) => defaultJobs(cores, gigabytes * 2 ** 30)),
      [1, 8, 4],
    );
  });

  it('spread over files before they share one', async () => {
    const pools = [new LeanPool(), new LeanPool()];
    const lender = new PoolLender(pools);
    const used = await Promise.all(['a', 'a', 'b', 'b'].map((path) => lender.run(path, async (each) => pools.indexOf(each))));
    assert.deepEqual(used, [0, 0, 1, 1]);
  });
});

describe("a run's files", () => {
  it('leave out lakefiles, dependencies and second names for one file', async () => {
    const root = lakeProject({
      'lakefile.lean': '',
      'Demo/A.lean': '',
      'my [é]/B.lean': '',
      '.lake/packages/p/P.lean': '',
      'notes.md': '',
    });
    symlinkSync(join(root, 'Demo/A.lean'), join(root, 'Link.lean'));
    symlinkSync(join(root, '.lake/packages/p/P.lean'), join(root, 'Vendored.lean'));
    const found = await findFiles([join(root, 'Link.lean'), root, join(root, 'my [é]')]);
    assert.deepEqual(
      found.map((path) => relative(dirname(dirname(found[0])), path)),
      [join('Demo', 'A.lean'), join('my [é]', 'B.lean')],
    );
    for (const name of ['Vendored.lean', '.lake', '.lake/packages/p/P.lean'])
      await assert.rejects(findFiles([join(root, name)]), /dependency/);
    await assert.rejects(findFiles([join(root, 'notes.md')]), /not a \.lean file/);
  });

  it('come after their imports, also through files outside the run', async () => {
    const root = lakeProject({
      'Demo/Z.lean': '-- import Demo.A\n',
      'Demo/M n.lean': 'module\r\npublic import Demo.Z\r\n',
      'Demo/A.lean': '',
    });
    const [a, middle, z] = ['A', 'M n', 'Z'].map((name) => join(root, 'Demo', `${name}.lean`));
    const graph = importGraph((await pool.open(a)).toolchain, new Map([[a, '/- x -/ import Std\nimport Demo.«M n»\ndef important := 1']]));
    assert.deepEqual(
      [...graph],
      [
        [z, []],
        [middle, [z]],
        [a, [middle]],
      ],
    );
  });
});
