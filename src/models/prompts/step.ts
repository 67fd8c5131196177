// Prompts for the next tactic at a proof state, and for the repair of a tactic that failed.
import type { Format } from '../../models/settings';
import { indent } from '../../text/text';
import type { Prompt } from '../model';
import { clip, estimate, fitting } from '../tokens';
import { fence, fileContext, opening, type Brief, type Lemma } from './brief';
import { listed, problem, section, sections, system, user } from './proof';

export interface State {
  goal: string;
  /** The tactics that led here. */
  path: string[];
  /** For this goal, best first. */
  lemmas: Lemma[];
}

const raw = (content: string, stop?: string[]): Prompt => ({ messages: [user(content)], raw: true, stop });

/** ByT5 reads bytes, and its paper allows this many. */
const REPROVER_BYTES = 2048;

/** A premise as ReProver's generator and retriever saw them in training. */
export const markedPremise = ({ name, statement }: Lemma): string => `theorem <a>${name}</a> ${statement}`;

/** The best premise goes next to the state. */
function withPremises({ goal, lemmas }: State): string {
  const premises = fitting(
    lemmas.map((lemma) => `${markedPremise(lemma)}\n\n`),
    REPROVER_BYTES - Buffer.byteLength(goal),
    (text) => Buffer.byteLength(text),
  );
  return premises.reverse().join('') + goal;
}

const NTP =
  '/- You are proving a theorem in Lean 4.\nYou are given the following information:\n- The file contents up to the current tactic, inside [CTX]...[/CTX]\n' +
  '- The current proof state, inside [STATE]...[/STATE]\n\nYour task is to generate the next tactic in the proof.\nPut the next tactic inside [TAC]...[/TAC].\n-/\n';

/** The proof's text up to the next tactic. */
export function proofSoFar(brief: Brief, path: string[]): string {
  const { part } = brief;
  const margin = part?.mode === 'tactic' ? Math.max(2, part.before.length - part.before.lastIndexOf('\n') - 1) : 2;
  return [opening(brief), ...path.map((tactic) => indent(tactic, margin))].join('\n');
}

export function stepPrompt(format: Format, brief: Brief, state: State, room: number): Prompt {
  const goal = clip(state.goal, room * 0.3);
  const steps = clip(state.path.join('\n'), room * 0.1);
  switch (format) {
    case 'reprover':
      return raw(goal);
    case 'reprover-premises':
      return raw(withPremises({ ...state, goal }));
    case 'bfs':
      return raw(`${goal}:::`);
    case 'goal':
      return raw(`[GOAL]\n${goal}\n[PROOFSTEP]\n`, ['[GOAL]']);
    case 'internlm':
      return {
        messages: [user(`---\nNAME: ${brief.name ?? ''}\n\n---\nPROOF_BEFORE: ${steps}\n\n---\nSTATE_BEFORE: ${goal}\n\n---\nTACTIC: `)],
      };
    case 'ntp': {
      const context = sections(fileContext(brief, room * 0.45 - estimate(NTP)), clip(proofSoFar(brief, state.path), room * 0.2));
      return raw(`${NTP}[CTX]\n${context}\n[/CTX]\n[STATE]\n${goal}\n[/STATE]\n[TAC]\n`, ['[/TAC]']);
    }
    default: {
      // A search makes many calls, so each gets less of the file than a draft does.
      const question = problem({ ...brief, showGoals: false }, room * 0.2);
      const context = fileContext(brief, Math.min(3000, room * 0.45 - estimate(question) - 120));
      const content = sections(
        section('The file so far:', context && fence(context)),
        question,
        section('The steps taken so far:', steps && fence(steps)),
        section(
          'Lemmas that may help:',
          listed(
            fitting(
              state.lemmas.slice(0, 12).map(({ signature }) => signature),
              room * 0.12,
            ),
            '\n',
          ),
        ),
        section('The current goal:', fence(goal)),
        'Give the next tactic for the current goal. Answer with that one tactic, in a lean4 code block.',
      );
      return {
        messages: [system('You are an expert in Lean 4. You prove theorems one tactic at a time, and never use `sorry`.'), user(content)],
      };
    }
  }
}

export interface Slip {
  state: string;
  tactic: string;
  error: string;
  /** The proof that the tactic stands in. */
  proof?: string;
  /** Signatures of lemmas that may be what was meant. */
  lemmas?: string[];
}

const APRIL =
  'You are a Lean 4 programmer diagnosing a single failing proof. Assume you only see the incorrect proof text, the infoview state near the failure, and Lean’s error message.';

export function repairPrompt(format: Format, slip: Slip, room: number): Prompt {
  // gAPRIL's paper caps its input at 2048 tokens.
  const left = (format === 'april' ? Math.min(room, 2048) : room) - 150;
  const [tactic, state, error] = [clip(slip.tactic, left * 0.1), clip(slip.state, left * 0.25), clip(slip.error, left * 0.3)];
  if (format === 'april') {
    const asked = '**Instruction:** Provide the full corrected Lean 4 theorem/proof in a single ```lean``` code block.';
    const content = `${asked}\n\n**Context:**\n\nIncorrect proof:\n${fence(tactic, 'lean')}\n\nInfoview state:\n${state}\n\nLine at error:\n${tactic}\n\nLean error:\n${error}`;
    return { messages: [system(APRIL), user(content)] };
  }
  const content = sections(
    section('The proof:', slip.proof && fence(clip(slip.proof, left * 0.25))),
    section('The goal:', state && fence(state)),
    section('This tactic fails there:', fence(tactic)),
    section('Lean reports:', error),
    section('Lemmas that may help:', listed(fitting(slip.lemmas ?? [], left * 0.1), '\n')),
    'Answer with only the tactic that should replace it, in a lean4 code block.',
  );
  return {
    messages: [
      system('You are an expert in Lean 4. You mend a failing tactic with the smallest change that works, and never use `sorry`.'),
      user(content),
    ],
  };
}
