// Writes a search's path as a structured proof.
import { hang } from '../text/text';

export interface Move {
  tactic: string;
  /** How many goals it left in place of the first. */
  opened: number;
  /** The goals after it share a metavariable, so a later step may close several at once. */
  entangled: boolean;
}

const bullet = (script: string): string => `· ${hang(script, 2)}`;

/** Each goal gets a bullet where there are several, and `sorry` where the moves run out. */
export function structured(moves: readonly Move[], goals: number): string {
  if (moves.some(({ entangled, opened }) => entangled || opened < 0)) {
    const left = moves.reduce((count, { opened }) => count + opened - 1, goals);
    return [...moves.map(({ tactic }) => tactic), ...(left > 0 ? ['all_goals sorry'] : [])].join('\n');
  }
  let next = 0;
  const branches = (count: number): string[] => Array.from({ length: count }, proof).map((script) => (count > 1 ? bullet(script) : script));
  function proof(): string {
    const move = moves[next++];
    return move ? [move.tactic, ...branches(move.opened)].join('\n') : 'sorry';
  }
  return branches(goals).join('\n');
}
