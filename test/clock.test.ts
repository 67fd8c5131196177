import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, it } from 'mocha';
import { inTime, isTimeout, withTimeLimit } from '../src/clock';

const never = new AbortController().signal;
const hang = (signal) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

describe('a time limit', () => {
  it('fires though garbage is collected before it is due', async () => {
    setFlagsFromString('--expose-gc');
    const signal = AbortSignal.any([withTimeLimit(never, 60)]);
    await sleep(1);
    runInNewContext('gc')();
    await sleep(120);
    assert.ok(isTimeout(signal.reason));
  });

  it('is no limit when it is longer than a timer can be', async () => {
    const signals = [Infinity, 2 ** 31].map((limitMs) => withTimeLimit(never, limitMs));
    await sleep(20);
    assert.deepEqual(
      signals.map(({ aborted }) => aborted),
      [false, false],
    );
  });

  it('ends work with no result, but passes on a cancel and an outer limit', async () => {
    assert.equal(await inTime(never, 5, hang), undefined);
    assert.equal(await inTime(never, 5000, async () => 'done'), 'done');
    await assert.rejects(inTime(withTimeLimit(never, 5), 5000, hang), isTimeout);
  });
});
