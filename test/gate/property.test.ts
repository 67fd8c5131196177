// RATCHET_CASES and RATCHET_SEED set how many cases are drawn, and which.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { before, describe, it } from 'mocha';
import { gate } from '../../src/gate/gate';
import type { Verdict } from '../../src/gate/verdict';
import { lakeProject, never, pool } from '../support/lean';
import { generateCases, LIBRARY, PREAMBLES, type Case } from './declarations';

const COUNT = Number(process.env.RATCHET_CASES ?? 50);
const SEED = Number(process.env.RATCHET_SEED ?? 1);

/** As in oracle.lean. */
interface Judgement {
  verdict: 'proved' | 'conditional' | 'refused';
  why: string;
  roots: string[];
  nearest: string[];
}

interface Trial {
  index: number;
  drawn: Case;
  expected: Judgement;
  actual: Verdict;
}

const lake = (root: string, ...args: string[]) => promisify(execFile)('lake', args, { cwd: root, maxBuffer: Infinity });

async function askOracle(root: string, cases: Case[]): Promise<Judgement[]> {
  writeFileSync(join(root, 'cases.jsonl'), cases.map((each) => `${JSON.stringify(each)}\n`).join(''));
  const { stdout } = await lake(root, 'env', 'lean', '--run', resolve('test/gate/oracle.lean'), 'cases.jsonl');
  const lines = stdout.trim().split('\n');
  assert.equal(lines.length, cases.length, stdout);
  return lines.map((line) => JSON.parse(line) as Judgement);
}

/** Each preamble has a buffer of its own, so Lean loads its imports once. */
async function askGate(root: string, cases: Case[]): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const [number, preamble] of PREAMBLES.entries()) {
    const file = await pool.open(join(root, `Buffer${number}.lean`));
    for (const [index, each] of cases.entries()) {
      if (each.preamble !== preamble) continue;
      const start = preamble.length + each.before.length;
      const edit = { start, end: start + each.old.length, text: each.new };
      const text = preamble + each.before + each.old + each.after;
      verdicts[index] = (await gate(file, text, [{ kind: each.isRepair ? 'repair' : 'hole', edit }], { signal: never }))[0]!;
    }
    pool.close(file.path);
  }
  return verdicts;
}

function describeTrial({ index, drawn, expected, actual }: Trial) {
  return [
    `--- case ${index}, a ${drawn.isRepair ? 'repair' : 'hole'} under \`${drawn.preamble.split('\n')[0]}\``,
    `oracle: ${expected.verdict} ${expected.why}${expected.roots.join(', ')}`,
    `gate:   ${JSON.stringify(actual)}`,
    `${drawn.before}⟦${drawn.old}⟹${drawn.new}⟧${drawn.after}`,
  ].join('\n');
}

const TRUST = { refused: 0, failed: 0, unchecked: 0, conditional: 1, proved: 2 };

describe(`the gate, against a walk of the real terms (${COUNT} cases, seed ${SEED})`, () => {
  let trials: Trial[];

  function assertNone(disagrees: (trial: Trial) => boolean) {
    const found = trials.filter(disagrees);
    if (found.length) assert.fail(`${found.length} of ${trials.length} cases:\n\n${found.map(describeTrial).join('\n')}`);
  }

  before(async function () {
    this.timeout(120_000 + COUNT * 5000);
    const root = lakeProject(LIBRARY);
    await lake(root, 'build');
    const cases = generateCases(COUNT, SEED);
    const [judgements, verdicts] = await Promise.all([askOracle(root, cases), askGate(root, cases)]);
    trials = cases.map((drawn, index) => ({ index, drawn, expected: judgements[index]!, actual: verdicts[index]! }));
  });

  it('never trusts an edit more than it deserves', () =>
    assertNone(({ expected, actual }) => TRUST[actual.verdict] > TRUST[expected.verdict]));

  it('never trusts an edit less than it deserves', () =>
    assertNone(({ expected, actual }) => TRUST[actual.verdict] < TRUST[expected.verdict]));

  it('names the open lemmas that a conditional proof rests on', () =>
    assertNone(({ expected, actual }) => {
      if (expected.verdict !== 'conditional' || actual.verdict !== 'conditional') return false;
      // An open lemma that lies only behind another may be left out.
      return (
        expected.nearest.some((name) => !actual.leansOn.includes(name)) || actual.leansOn.some((name) => !expected.roots.includes(name))
      );
    }));

  it('meets every verdict, for holes and for repairs', () => {
    const met = new Set(trials.map(({ drawn, expected }) => `${drawn.isRepair ? 'repair' : 'hole'} ${expected.verdict}`));
    const all = ['hole', 'repair'].flatMap((kind) => ['conditional', 'proved', 'refused'].map((verdict) => `${kind} ${verdict}`));
    assert.deepEqual([...met].sort(), all);
  });
});
