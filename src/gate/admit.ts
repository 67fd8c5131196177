// Picks the changes that can be written together.
import type { LeanFile } from '../lean/file';
import { gate } from './gate';
import type { Change, GateOptions, Verdict } from './verdict';

export interface Candidate extends Change {
  /** Whether it is to be written even if it leans on an unproved lemma. */
  evenConditional?: boolean;
}

export type Admission = Verdict & { isAdmitted: boolean };

/** Dropping one change alters the text that the rest were judged in, so the gate is asked until a round drops none. */
export async function admit(file: LeanFile, text: string, candidates: Candidate[], options: GateOptions): Promise<Admission[]> {
  const admissions = new Map<Candidate, Admission>();
  for (let standing = candidates, judged = 0; standing.length > 0 && standing.length !== judged;) {
    judged = standing.length;
    const verdicts = await gate(file, text, standing, options);
    standing = standing.filter((candidate, index) => {
      const verdict = verdicts[index]!;
      const isAdmitted = verdict.verdict === 'proved' || (verdict.verdict === 'conditional' && candidate.evenConditional === true);
      admissions.set(candidate, { ...verdict, isAdmitted });
      return isAdmitted;
    });
  }
  return candidates.map((candidate) => admissions.get(candidate)!);
}
