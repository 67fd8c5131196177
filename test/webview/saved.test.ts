import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Problem } from '../../src/problem';
import { parseRun, serialiseRun } from '../../src/webview/saved';
import { transcript } from '../../src/webview/transcript';
import { failure, filledWith, refinement, refuted, search } from './runs';

const awkward = fc
  .array(fc.oneof(fc.constantFrom('\n', '\r', '\u2028', '## Proved', 'proof:', '"', '\\'), fc.string({ unit: 'binary' })))
  .map((parts) => parts.join(''));
const everything = [...refinement, ...search, ...failure, ...refuted];

describe('saved runs', () => {
  it('opens a stored version 1 file and drops nothing from it', () => {
    const text = readFileSync('test/webview/fixtures/version-1.json', 'utf8');
    const events = parseRun(text);
    assert.deepEqual(events, JSON.parse(text).events);
    assert.equal(new Set(events.map(({ type }) => type)).size, 11);
    assert.match(transcript(events), /^# Prove total_append/);
  });

  it('gives back whatever text was saved', () => {
    fc.assert(
      fc.property(awkward, (text) => assert.deepEqual(parseRun(serialiseRun(filledWith(everything, text))), filledWith(everything, text))),
      { seed: 1, numRuns: 25 },
    );
  });

  const saved = serialiseRun(search);
  for (const [what, text, message] of [
    ['a file cut short', saved.slice(0, 200), /cut short/],
    ['other JSON', 'null', /not a saved run/],
    ['a later version', saved.replace('"version":1', '"version":2'), /format 2.*Update/],
    ['a damaged event', saved.replace('"line":12', '"line":"x"'), /events\[0\]\.line/],
    ['no events', serialiseRun([]), /start event/],
  ] as const) {
    it(`explains ${what}`, () =>
      assert.throws(
        () => parseRun(text),
        (error) => error instanceof Problem && message.test(error.message),
      ));
  }
});

describe('transcript', () => {
  it('holds prompts, replies, Lean’s messages, decisions and the outcome', () => {
    const text = transcript(everything);
    for (const part of [
      'prompt (user):\n    Prove:\n    xs ys : List Nat\n',
      'reply:\n    simp [total]\n',
      'error (6:11):\n    Unknown constant `Nat.add_asoc`\n',
      '### Decision: keep · #9 over #12 · by the judge model · stagnation 1/3\nreason:\n',
      '### Winning path · #7 → #10 → #12\n',
      'stuck at:\n    case cons\n',
      'testing:\n    It held in every test.\n',
      '## Refuted · ',
      'counterexample:\n    a := 3\n    b := 5\nwith these values:\n    a - b + b  is  5\ndisproof:\n    example',
      'partial proof:\n    induction xs with\n',
    ]) {
      assert.ok(text.includes(part), part);
    }
  });

  it('never lets text pass for a heading or a label', () => {
    const structure = (text: string) => transcript(filledWith(everything, `x${text}`)).match(/^(#+ |\S.*$)/gm);
    fc.assert(
      fc.property(awkward, (text) =>
        assert.deepEqual(
          structure(text)!.map((line) => line.replace(/ \(.*/, '')),
          structure('')!.map((line) => line.replace(/ \(.*/, '')),
        ),
      ),
      { seed: 1, numRuns: 25 },
    );
  });
});
