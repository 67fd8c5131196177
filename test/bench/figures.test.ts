import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import fc from 'fast-check';
import { analyse } from '../../src/bench/analysis';
import { parseMethods } from '../../src/bench/methods';
import { FORMAT, type BenchResults } from '../../src/bench/results';
import { mcNemar, turningPoints, wilson } from '../../src/bench/statistics';
import { toCsv, toText } from '../../src/bench/tables';
import { parseSettings, PLAIN_ASKING } from '../../src/settings';

const close = (actual: number, expected: number) =>
  assert.ok(Math.abs(actual - expected) <= 1e-9 * expected, `${actual} is not ${expected}`);

describe('bench statistics', () => {
  it("agrees with statsmodels 0.15's proportion_confint(method='wilson')", () => {
    for (const [solved, tasks, low, high] of [
      [0, 1, 0, 0.7934506856227627],
      [0, 20, 0, 0.1611251580528194],
      [1, 20, 0.008881448800795402, 0.2361311934467421],
      [10, 20, 0.2992980081982123, 0.7007019918017877],
      [20, 20, 0.8388748419471804, 1],
      [33, 84, 0.29530343627534655, 0.4997819340992234],
      [338, 1990, 0.15399094543828437, 0.1869797249292597],
    ]) {
      close(wilson(solved, tasks).low, low);
      close(wilson(solved, tasks).high, high);
    }
  });

  it("agrees with statsmodels 0.15's mcnemar(exact=True)", () => {
    for (const [fixed, broken, p] of [
      [0, 0, 1],
      [1, 0, 1],
      [5, 0, 0.0625],
      [3, 3, 1],
      [2, 9, 0.0654296875],
      [18, 0, 7.62939453125e-6],
      [85, 3, 7.344652981131973e-22],
      [640, 560, 0.022536627567509532],
      [1200, 900, 6.337277315775641e-11],
    ]) {
      close(mcNemar(fixed, broken), p);
    }
  });

  it('thins a curve and keeps its ends', () => {
    const runs = Array.from({ length: 101 }, (_, spent) => ({ solved: spent < 100, spent }));
    assert.deepEqual(turningPoints(runs, 5), [0, 25, 50, 75, 100]);
  });
});

describe('bench tables and plots', () => {
  const trial = (task: string, method: string, solved: boolean, calls: number, model = 'priced') => ({
    ...(solved ? { verdict: 'proved' as const, stage: calls > 2 ? 'round' : 'draft', proof: 'simp' } : { verdict: 'failed' as const }),
    task,
    method,
    lean: '4.33.0',
    solved,
    calls,
    ms: calls * 1000,
    tokens: { [model]: { prompt: calls * 1000, completion: calls * 100 } },
    judge: { kept: 0, replaced: 0, picks: 0, generalistPicks: 0 },
    repairs: {},
  });
  const results: BenchResults = {
    ...FORMAT,
    source: 'Demo',
    seed: '0',
    tasks: [...'abcdef'],
    methods: [
      { name: 'old', settings: {} },
      { name: 'new', baseline: 'old', settings: {} },
    ],
    prices: { priced: { prompt: 2, completion: 10 } },
    machines: ['a machine'],
    dropped: [{ task: 'f', reason: 'It does not compile.' }],
    trials: [
      ...[
        trial('a', 'old', true, 1),
        trial('b', 'old', true, 3),
        trial('c', 'old', false, 4),
        trial('d', 'old', false, 4),
        trial('e', 'old', true, 1),
      ],
      ...[trial('d', 'new', true, 8), trial('c', 'new', true, 2), trial('b', 'new', false, 8, 'unpriced'), trial('a', 'new', true, 2)],
    ],
  };
  const { tables, plots, summary } = analyse(results);

  it('scores only the tasks that every method finished', () => {
    assert.match(summary, /6 tasks from Demo, seed 0: 4 scored, 1 dropped, 1 not run by every method/);
    assert.deepEqual(tables.rates.rows, [
      ['old', 4, 2, 50, 15, 85, 3, 3300, 0.009, 3],
      ['new', 4, 3, 75, 30.1, 95.4, 5, 5500, '', 5],
    ]);
    assert.deepEqual(tables.comparisons.rows, [['new', 'old', 2, 1, 1, '1.0']]);
    assert.deepEqual(tables.stages.rows, [
      ['old', 1, 1],
      ['new', 2, 1],
    ]);
  });

  it('compares at equal calls and equal time', () => {
    assert.deepEqual(tables['by-calls'].columns, ['Method', '0 calls', '1 call', '2 calls', '4 calls', '8 calls']);
    assert.deepEqual(tables['by-calls'].rows, [
      ['old', 0, 25, 25, 50, 50],
      ['new', 0, 0, 50, 50, 75],
    ]);
    assert.deepEqual(tables['by-time'].rows, [
      ['old', 25, 25, 50, 50],
      ['new', 0, 50, 50, 75],
    ]);
  });

  it('plots the rate against the mean spent under each budget, and leaves out a cost that is unknown', () => {
    const curves = (title: RegExp) =>
      plots
        .find((plot) => title.test(plot.title))
        .series.map(({ name, points }) => [name, ...points.map(({ x, y }) => `${x}:${y}`)].join(' '));
    assert.deepEqual(curves(/calls/), ['old 1:25 2.5:50 3:50', 'new 2:50 5:75']);
    assert.deepEqual(curves(/equal runtime/), ['old 1:25 3:50 4:50 8:50', 'new 2:50 8:75']);
    assert.deepEqual(
      curves(/dollars/).map((curve) => curve.split(' ')[0]),
      ['old'],
    );
  });

  it('lines figures up in the terminal', () => {
    assert.equal(
      toText({
        title: '',
        columns: ['Method', '%'],
        rows: [
          ['a', 5],
          ['automation', 12.5],
        ],
      }),
      'Method         %\na            5.0\nautomation  12.5\n',
    );
  });

  it('writes CSV in which any text stays one cell of text, and numbers stay numbers', () => {
    assert.equal(
      toCsv({
        title: '',
        columns: ['Net', 'Proof'],
        rows: [
          [-2, '=1+1'],
          [0.5, 'a "b",\n@c'],
        ],
      }),
      '\uFEFF"Net","Proof"\r\n-2,"\'=1+1"\r\n0.5,"a ""b"",\n@c"\r\n',
    );
    const texts = fc.string({ unit: fc.constantFrom(...'=+-@\t\r\n ",a⊢') });
    fc.assert(
      fc.property(texts, (text) => {
        const cell = /^\uFEFF"((?:[^"]|"")*)"\r\n$/.exec(toCsv({ title: '', columns: [text], rows: [] }))[1].replaceAll('""', '"');
        assert.equal(cell.replace(/^'/, ''), text);
        assert.doesNotMatch(cell, /^(\s*[=+\-@]|[\t\r\n])/);
      }),
      { seed: 1 },
    );
  });
});

describe('bench methods', () => {
  const base = parseSettings({});

  it("spells out each paper's methods with their baselines", () => {
    const pairs = (list: string, baseline?: string) =>
      parseMethods(list, base, baseline).map((method) => `${method.name} ${method.baseline ?? '-'}`);
    assert.deepEqual(pairs('search@1/3x0/2'), ['search@1x0 -', 'search@1x2 search@1x0', 'search@3x0 search@1x0', 'search@3x2 search@3x0']);
    assert.deepEqual(pairs('builtins, refine@4,refine-no-judge@4,refine-no-judge'), [
      'builtins -',
      'refine@4 builtins',
      'refine-no-judge@4 refine@4',
      'refine-no-judge builtins',
    ]);
    assert.deepEqual(pairs('builtins,automation', 'automation'), ['builtins automation', 'automation -']);
    assert.deepEqual([pairs('paper1').length, pairs('paper2').length], [8, 16]);
  });

  it('switches off each way of asking alone, and all of them for `plain` and the first paper', () => {
    const off = ({ settings }) => Object.keys(PLAIN_ASKING).filter((name) => !settings[name]);
    const all = Object.keys(PLAIN_ASKING);
    assert.deepEqual(parseMethods('asking,refine', base).map(off), [[], all, ...all.map((name) => [name]), all]);
    const paper = parse(readFileSync(join(__dirname, '../../configs/refinement-paper.jsonc'), 'utf8'));
    assert.deepEqual(off({ settings: parseSettings(paper) }), all);
  });

  it('refuses what is not a method', () => {
    for (const list of ['', 'refine-no-lean', 'both@0', 'search@8', 'constructor'])
      assert.throws(() => parseMethods(list, base), /is not a method/);
    assert.throws(() => parseMethods('search@0x1', base), /the method search@0x1 is wrong \(samples/);
    assert.throws(() => parseMethods('builtins', base, 'default'), /not among the methods/);
  });
});
