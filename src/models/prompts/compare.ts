// The judge's prompt, and the reading of its answer.
import type { Prompt } from '../model';
import { answerIn } from '../reply/blocks';
import { clip } from '../tokens';
import { type Brief, fence } from './brief';
import { alignedErrors, type Failure } from './errors';
import { problem, section, sections } from './proof';

const CRITERIA =
  'You compare two failed Lean 4 proofs, and choose the one that is the better start for a correct proof. Weigh:\n' +
  '1. Fixability: are its errors small and local, or do they show a flaw in the argument?\n' +
  '2. Progress: how much of it does Lean accept, and how much remains?\n' +
  '3. Strategy: can its approach prove this statement?';

export function comparePrompt(brief: Brief, a: Failure, b: Failure, room: number): Prompt {
  const left = room - 220;
  const shown = (letter: string, failure: Failure): string =>
    sections(
      section(`Proof ${letter}:`, fence(clip(failure.script, left * 0.2))),
      section(`Lean's report on ${letter}:`, alignedErrors(failure, left * 0.15)),
    );
  const asked = 'Answer with JSON only: {"choice": "A" or "B", "reason": "one short sentence"}';
  return {
    messages: [
      { role: 'system', content: CRITERIA },
      { role: 'user', content: sections(problem(brief, left * 0.3), shown('A', a), shown('B', b), asked) },
    ],
  };
}

export interface Verdict {
  choice: 'A' | 'B';
  reason?: string;
}

function asJson(answer: string): { choice?: unknown; reason?: unknown } {
  try {
    return JSON.parse(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1)) as object;
  } catch {
    return {};
  }
}

/** As JSON, then by pattern, then as one letter. */
export function readVerdict(reply: string): Verdict | undefined {
  const answer = answerIn(reply).trim();
  const { choice, reason } = asJson(answer);
  const verdict = (letter: string | undefined): Verdict | undefined =>
    letter
      ? {
          choice: letter.toUpperCase() as 'A' | 'B',
          reason: typeof reason === 'string' ? clip(reason.replace(/\s+/g, ' ').trim(), 100) : undefined,
        }
      : undefined;
  // A lower-case `a` is the article unless it is quoted, and the prompt's own `"A" or "B"` is no answer.
  const stated = [
    ...answer.matchAll(
      /(?:[Cc]hoice|CHOICE|[Aa]nswer|[Ww]inner|choose)\W{0,6}(?:is\W{1,4})?(?:[Pp]roof )?(?:\b([AB])\b|["']([ab])["'])(?!["']? or )/g,
    ),
  ].at(-1);
  const letters = new Set(answer.match(/^[ab]\W*$/) ? answer[0] : answer.match(/\bB\b|\bA\b(?! (?!(?:is|has|was|and|or)\b)[a-z])/g));
  return (
    verdict(typeof choice === 'string' ? /^(?:proof )?([ab])$/i.exec(choice.trim())?.[1] : undefined) ??
    verdict(stated?.[1] ?? stated?.[2]) ??
    verdict(letters.size === 1 ? [...letters][0] : undefined)
  );
}
