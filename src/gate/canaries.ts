// The gate reads what Lean prints, and any release may print differently. So a Lean that it has not met is first given
// small cases whose verdicts are known.
import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { untilAborted } from '../clock';
import { LeanFile } from '../lean/file';
import { replaceFile } from '../lean/replace-file';
import { withoutProject, type Toolchain } from '../lean/toolchain';
import { Problem } from '../problem';
import { judge } from './judge';
import type { Change, Verdict } from './verdict';

/** The releases that the project's own tests run the canaries on. */
const TESTED = new Set(['4.33.0']);
const HANG_LIMIT_MS = 500;

interface Canary {
  /** What must hold, as the end of "the check that…". */
  claim: string;
  /** Where one that is not essential fails, the gate only refuses more than it need. */
  isEssential: boolean;
  holds(file: LeanFile, signal: AbortSignal): Promise<boolean>;
}

/** `⟦old⟹new⟧` marks the change. */
async function verdictOn(file: LeanFile, marked: string, kind: Change['kind'], signal: AbortSignal): Promise<Verdict['verdict']> {
  const [above, old, text, below] = marked.split(/[⟦⟹⟧]/) as [string, string, string, string];
  const edit = { start: above.length, end: above.length + old.length, text };
  return (await judge(file, above + old + below, [{ kind, edit }], { signal }))[0]!.verdict;
}

const passes = (claim: string, marked: string, { kind = 'hole' as Change['kind'], isEssential = false } = {}): Canary => ({
  claim,
  isEssential,
  holds: async (file, signal) => (await verdictOn(file, marked, kind, signal)) === 'proved',
});

const isRefused = (claim: string, marked: string, kind: Change['kind'] = 'hole'): Canary => ({
  claim,
  isEssential: true,
  holds: async (file, signal) => (await verdictOn(file, marked, kind, signal)) !== 'proved',
});

async function survivesHanging(file: LeanFile, signal: AbortSignal): Promise<boolean> {
  const text = 'theorem t : True := by\n  sorry';
  const checker = file.checker(text, { start: text.length - 'sorry'.length, end: text.length, mode: 'tactic' });
  const [hanging] = await checker.check(['repeat skip'], { signal, limitMs: HANG_LIMIT_MS });
  const [next] = await checker.check(['trivial'], { signal });
  return hanging!.status !== 'closed' && next!.status === 'closed';
}

const OPEN = 'theorem gap : 1 = 2 := sorry\n';
const CANARIES: Canary[] = [
  passes('a right proof passes', 'theorem t : 1 = 1 := ⟦sorry⟹Eq.refl 1⟧', { isEssential: true }),
  isRefused('a wrong proof is refused', 'theorem t : 1 = 2 := ⟦sorry⟹Eq.refl 1⟧'),
  isRefused('a proof that rests on `sorry` is refused', `${OPEN}theorem t : 1 = 2 := ⟦sorry⟹gap⟧`),
  isRefused('a proof that rests on `sorry` is refused beside another hole', `${OPEN}theorem t : 1 = 2 ∧ 1 = 2 := ⟨sorry, ⟦sorry⟹gap⟧⟩`),
  isRefused('a proof that rests on an open helper is refused', 'theorem t : 1 = 2 := ⟦sorry⟹gap⟧\nwhere gap : 1 = 2 := sorry'),
  isRefused('a repair that rests on `sorry` is refused', `${OPEN}theorem t : 1 = 2 := ⟦rfl⟹gap⟧`, 'repair'),
  isRefused('a changed value is refused', 'def d : Fin 2 := ⟨⟦5⟹1⟧, by decide⟩', 'repair'),
  { claim: 'a proof that hangs is stopped', isEssential: true, holds: survivesHanging },
  passes('a right proof passes beside another hole', 'theorem t : 1 = 2 ∧ 1 = 1 := ⟨sorry, ⟦sorry⟹Eq.refl 1⟧⟩'),
  passes('a repaired proof passes inside a definition', 'def d : Fin 2 := ⟨1, by ⟦fail⟹decide⟧⟩', { kind: 'repair' }),
];

export interface CanaryResult {
  total: number;
  /** The claims that did not hold. None of them was essential. */
  lacking: string[];
}

const resultSchema = z.object({ total: z.int(), lacking: z.array(z.string()) });

function recordOf({ lean, version }: Toolchain): string {
  const key = createHash('sha256')
    .update(JSON.stringify([lean, version, CANARIES]))
    .digest('hex')
    .slice(0, 32);
  return join(envPaths('lean-ratchet', { suffix: '' }).cache, 'toolchains', `${key}.json`);
}

/** Runs them all and keeps the result. It throws a Problem that names the first essential one to fail. */
export async function runCanaries(toolchain: Toolchain, signal: AbortSignal): Promise<CanaryResult> {
  const file = new LeanFile(join(tmpdir(), 'RatchetCanary.lean'), withoutProject(toolchain), {
    memoryMb: 2048,
    searchers: 1,
    log: () => undefined,
  });
  const result: CanaryResult = { total: CANARIES.length, lacking: [] };
  try {
    for (const { claim, isEssential, holds } of CANARIES) {
      if (await holds(file, signal)) continue;
      if (isEssential)
        throw new Problem(
          'project',
          `Lean ${toolchain.version} fails the check that ${claim}, so no verdict on it can be trusted; update Lean Ratchet, or use another Lean.`,
        );
      result.lacking.push(claim);
    }
  } finally {
    file.stop();
  }
  const record = recordOf(toolchain);
  // With no cache to write to, they are only run again next time.
  await mkdir(dirname(record), { recursive: true })
    .then(() => replaceFile(record, JSON.stringify(result)))
    .catch(() => undefined);
  return result;
}

const vetted = new WeakMap<Toolchain, Promise<unknown>>();

/** Resolves once the toolchain is known to pass the essential canaries. */
export async function vetToolchain(toolchain: Toolchain, signal: AbortSignal): Promise<void> {
  if (TESTED.has(toolchain.version)) return;
  // Other runs may wait for the same answer, so cancelling one does not stop the canaries.
  const vetting =
    vetted.get(toolchain) ??
    readFile(recordOf(toolchain), 'utf8')
      .then((saved) => resultSchema.parse(JSON.parse(saved)))
      .catch(() => runCanaries(toolchain, new AbortController().signal));
  vetted.set(toolchain, vetting);
  await untilAborted(vetting, signal);
}
