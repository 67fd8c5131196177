// A Lean that the gate has not met is the real one under another version, behind a script that may change what it says.
import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, describe, it } from 'mocha';
import { runCanaries, vetToolchain } from '../../src/gate/canaries';
import { buffer, never, scratchFile } from '../support/lean';

/** The replacement has the same length, which keeps each message's header right. */
async function unmetLean(says = '', instead = '') {
  const { toolchain } = await buffer();
  const lean = scratchFile(
    `#!${process.execPath}
    const lean = require('node:child_process').spawn(${JSON.stringify(toolchain.lean)}, process.argv.slice(2), { stdio: ['inherit', 'pipe', 'inherit'] });
    lean.stdout.setEncoding('latin1').on('data', (text) => process.stdout.write(text.replaceAll('${says}', '${instead}'), 'latin1'));`,
    'lean',
  );
  chmodSync(lean, 0o755);
  return { ...toolchain, lean, version: '4.99.0' };
}

describe('the canaries', () => {
  const { XDG_CACHE_HOME } = process.env;
  before(() => (process.env.XDG_CACHE_HOME = join(dirname(scratchFile('')), 'cache')));
  after(() => (XDG_CACHE_HOME ? (process.env.XDG_CACHE_HOME = XDG_CACHE_HOME) : delete process.env.XDG_CACHE_HOME));

  it('all hold on the Lean that the project is tested with, and are not run twice', async () => {
    const toolchain = await unmetLean();
    assert.deepEqual((await runCanaries(toolchain, never)).lacking, []);
    rmSync(toolchain.lean);
    await vetToolchain({ ...toolchain }, never);
  });

  it('refuse by name a Lean that reports `sorry` in another way', async () => {
    await assert.rejects(vetToolchain(await unmetLean('[sorryAx]', '[propext]'), never), {
      message: /Lean 4\.99\.0 fails the check that a proof that rests on `sorry` is refused/,
    });
  });

  it('let a Lean through on which the gate can only refuse more', async () => {
    const { lacking } = await runCanaries(await unmetLean('ratchet: proof', 'ratchet: other'), never);
    assert.deepEqual(lacking, ['a repaired proof passes inside a definition']);
  });
});
