// Which tactics exist depends on Lean's version and on the imports, so Lean is asked.
import type { LeanFile } from '../lean/file';
import { outline } from '../syntax/outline';
import { tacticsIn } from '../syntax/script';

/** Each with the least that it needs to parse. */
const OPTIONAL = [
  ...'omega grind exact? try? ext bv_omega ac_rfl norm_cast push_cast solve_by_elim subst_vars lia'.split(' '),
  ...'aesop hint norm_num ring ring_nf linarith nlinarith positivity tauto field_simp gcongr abel group order fun_prop push_neg split_ifs by_contra infer_instance'.split(
    ' ',
  ),
  'fun_induction f',
  'fun_cases f',
  'simp_rw [a]',
  'use 0',
  'interval_cases n',
  'push Not',
];
const OPTIONAL_NAMES = OPTIONAL.map((use) => use.split(' ')[0]!);
const ALWAYS = ['rfl', 'assumption', 'simp', 'simp_all', 'decide'];

const known = new WeakMap<LeanFile, { header: string; tactics: Set<string> }>();

export async function availableTactics(file: LeanFile, text: string, offset: number, signal: AbortSignal): Promise<Set<string>> {
  const header = text.slice(0, outline(text).headerEnd);
  const cached = known.get(file);
  if (cached?.header === header) return cached.tactics;
  const answers = await file.ask(
    text,
    offset,
    OPTIONAL.map((use) => `example : True := by first | exact True.intro | (${use})`),
    signal,
  );
  const tactics = new Set([...ALWAYS, ...OPTIONAL_NAMES.filter((_, index) => answers[index] !== undefined)]);
  known.set(file, { header, tactics });
  return tactics;
}

/** Whether a script uses only tactics that exist. */
export const canRun = (script: string, available: Set<string>): boolean =>
  tacticsIn(script).every(({ text }) => available.has(text) || !OPTIONAL_NAMES.includes(text));
