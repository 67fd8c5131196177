// Prompts for a whole proof and for its revision. What stays the same from call to call comes first and keeps its size,
// so that a server's prefix cache hits; the attempt and its errors come last.
import type { Format } from '../../models/settings';
import { lastPart } from '../../premises/words';
import { commandAt, outline } from '../../syntax/outline';
import type { Site } from '../../syntax/target';
import { indent } from '../../text/text';
import { TRAITS } from '../formats';
import type { Prompt } from '../model';
import type { ChatMessage, Choice } from '../provider';
import { asFirstFill, readLineEdits } from '../reply/line-edits';
import { readScripts, type Expected } from '../reply/read';
import { clip, estimate, fitting } from '../tokens';
import { aboutEnvironment, LINE_EDITS, MAY_LEAVE_SORRY, numbered, SKETCH, TACTICS_ONLY, type Asking } from './asking';
import { background, comment, fence, opening, type Brief } from './brief';
import { alignedErrors, goedelErrors, kiminaErrors, type Failure } from './errors';
import { standalone } from './standalone';

export interface Revision extends Failure {
  /** How many revisions came before this one. */
  round: number;
  /** Signatures of the lemmas nearest to names that do not exist. */
  meant: string[];
  /** The last revision, if it lost to this script. */
  rejected?: Failure;
  /** The place of each `sorry` and failing step. Given if a chat model may answer with changes to some lines. */
  gaps?: Site[];
}

export interface Reading {
  /** The scripts that the reply may stand for, the likeliest first. */
  scripts: string[];
  /** They are the revised attempt with some lines changed. */
  isEdit?: boolean;
}

export interface Exercise {
  prompt: (room: number, revision?: Revision) => Prompt;
  read: (choice: Choice, revision?: Revision) => Reading;
}

/** The share of the room for what does not change. */
const FIXED = 0.62;
/** The fixed words of the longest template. */
const WORDING = 160;
/** With less room than this, longer instructions would crowd out the file. */
const LEAST_ROOM = 2000;
const MARK = '/- HOLE -/ ';

export const user = (content: string): ChatMessage => ({ role: 'user', content });
export const system = (content: string): ChatMessage => ({ role: 'system', content });
export const section = (title: string, body: string | undefined): string => (body ? `${title}\n${body}` : '');
export const sections = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');
export const listed = (items: string[], separator = '\n\n'): string => (items.length ? fence(items.join(separator)) : '');

/** The theorem, its goals and the hint, as any chat model is told them. */
export function problem({ statement, part, goals, showGoals, hint }: Brief, room: number): string {
  const shown = part && `${clip(part.before, room * 0.3)}${MARK}sorry${clip(part.after, room * 0.1)}`;
  return sections(
    shown
      ? section(`The declaration, with the hole marked ${MARK.trim()}:`, fence(shown))
      : section('The theorem:', fence(`${statement} := by\n  sorry`)),
    part || showGoals
      ? section(
          goals.length > 1 ? 'The goals to close:' : 'The goal:',
          listed(goals.map((goal) => clip(goal, (room * 0.3) / goals.length))),
        )
      : '',
    section('An informal proof or advice:', hint && clip(hint, room * 0.2)),
  );
}

const systemFor = (sketch: boolean): ChatMessage =>
  system(
    `You are an expert in Lean 4. You write proofs that compile in the given file, with its imports, and you use no ${sketch ? '' : '`sorry`, '}\`native_decide\` or new axiom.`,
  );

/** What earlier turns have settled. */
const settled = ({ proved = [], refuted = [] }: Asking, room: number, list: (items: string[]) => string): string =>
  sections(
    section('These are proved. Cite them by name, and do not state them again:', list(fitting(proved, room / 2))),
    section('These were dropped:', fitting(refuted.toReversed(), room / 2).join('\n')),
  );

function whatIsKnown({ environment, signatures = [], stuck }: Brief, room: number): string {
  const tried =
    stuck &&
    `${fence(clip(stuck.script, room * 0.15))}\nThat leaves:\n${listed(stuck.goals.slice(0, 3).map((goal) => clip(goal, room * 0.1)))}`;
  return sections(
    section('Signatures, as Lean has them:', listed(fitting(signatures, room * 0.4), '\n')),
    section('Automation came this far, which may be a dead end:', tried),
    environment ? aboutEnvironment(environment) : '',
  );
}

function chatPrompt(brief: Brief, asking: Asking, room: number, revision?: Revision): Prompt {
  const isRoomy = room >= LEAST_ROOM;
  const sketch = isRoomy && asking.sketch === true;
  const question = sections(isRoomy ? whatIsKnown(brief, room * 0.15) : '', problem(brief, room * FIXED));
  const { context, lemmas, definitions, similar } = background(brief, room * FIXED - WORDING - estimate(question));
  const fixed = sections(
    section('The file so far:', context && fence(context)),
    section('Definitions from its imports:', listed(definitions)),
    section('Lemmas that may help:', listed(lemmas, '\n')),
    section('Similar theorems:', listed(similar)),
    question,
    settled(asking, room * 0.08, (items) => listed(items, '\n')),
  );
  const wanted = brief.part ? 'only the tactics that replace the marked `sorry`' : 'the theorem and its whole proof';
  const answer = sketch && !brief.part ? TACTICS_ONLY : `Answer with ${wanted}, in one lean4 code block.`;
  const job = `${brief.part ? 'Fill the hole' : 'Prove the theorem'}.${sketch ? ` ${SKETCH}` : ''}`;
  if (!revision) return { messages: [systemFor(sketch), user(sections(fixed, `${job} ${answer}`))] };
  const { rejected, meant, script, gaps, errors } = revision;
  const byLines = isRoomy && gaps !== undefined;
  const leave = sketch ? `${MAY_LEAVE_SORRY} ` : '';
  const left = Math.max(room - estimate(fixed + leave + (byLines ? LINE_EDITS : '')) - WORDING, room * 0.2);
  const changing = sections(
    section('This attempt fails:', fence(clip(byLines ? numbered(script) : script, left * 0.4))),
    section(
      brief.environment && errors.length === 1 ? 'Lean reports this, and nothing else:' : 'Lean reports:',
      alignedErrors(revision, left * 0.35),
    ),
    section('Lemmas with similar names that do exist:', listed(fitting(meant, left * 0.08), '\n')),
    rejected
      ? section(
          'This revision of it was no better, so do not repeat it:',
          `${fence(clip(rejected.script, left * 0.08))}\n${alignedErrors(rejected, left * 0.07)}`,
        )
      : '',
  );
  return {
    messages: [systemFor(sketch), user(sections(fixed, changing, `Correct the attempt. ${leave}${byLines ? LINE_EDITS : answer}`))],
  };
}

const COMPLETE = 'Complete the following Lean 4 code';
const PLAN =
  'Before producing the Lean 4 code to formally prove the given theorem, provide a detailed proof plan outlining the main proof steps and strategies.\n' +
  'The plan should highlight key ideas, intermediate lemmas, and proof structures that will guide the construction of the final formal proof.';

/** A prover's templates have one slot, for code, so all else goes into comments. `head` ends where the tactics start. */
function proverPrompt(format: Format, brief: Brief, asking: Asking, head: string, room: number, revision?: Revision): Prompt {
  const hint = brief.hint && clip(brief.hint, room * 0.12);
  const learnt = settled(asking, room * 0.08, (items) => items.join('\n'));
  const { context, lemmas, definitions, similar } = background(
    brief,
    room * FIXED - WORDING - estimate(head + learnt + (hint ?? '').repeat(2)),
  );
  const known = sections(
    section('Definitions:', definitions.join('\n')),
    section('Lemmas that may help:', lemmas.join('\n')),
    section('Similar theorems:', similar.join('\n')),
    learnt,
  );
  const above = sections(context, known && comment(known));
  const theorem = (hint ? `${comment(hint, '/--')}\n` : '') + head;
  const code = sections(above, theorem);
  const left = Math.max(room - estimate(code + head + (hint ?? '')) - WORDING * 2, room * 0.2) * 0.9;

  if (format === 'deepseek-plain' || format === 'deepseek-commented') {
    const failed =
      revision && comment(`This attempt fails:\n${clip(revision.script, left * 0.5)}\n\n${alignedErrors(revision, left * 0.5)}`);
    const asked = format === 'deepseek-plain' ? `${COMPLETE}:` : `${COMPLETE} with explanatory comments preceding each line of code:`;
    return { messages: [user(`${asked}\n\n\`\`\`lean4\n${sections(above, failed ?? '', theorem)}`)], raw: true, stop: ['```'] };
  }
  const first =
    format === 'kimina'
      ? [
          system('You are an expert in mathematics and Lean 4.'),
          user(
            `Think about and solve the following problem step by step in Lean 4.\n# Problem:${hint ?? ''}\n# Formal statement:\n${fence(code)}\n`,
          ),
        ]
      : format === 'kimina-distill'
        ? [
            system('You are an expert programmer and mathematician who helps formalizing mathematical problems in Lean 4.'),
            user(`Think about and solve the following problems step by step in Lean 4.\n\n${code} sorry`),
          ]
        : [user(`${COMPLETE}:\n\n\`\`\`lean4\n${code}${format === 'goedel' ? ' sorry' : '\n  sorry\n'}\`\`\`\n\n${PLAN}`)];
  if (!revision) return { messages: first };
  // The current best stands in for the model's last turn: it may be another model's, and the thinking would not fit.
  const attempt: ChatMessage = { role: 'assistant', content: fence(`${head}\n${indent(clip(revision.script, left * 0.5), 2)}`) };
  const feedback = format.startsWith('kimina')
    ? kiminaErrors(head, revision, left * 0.5)
    : `The proof (Round ${revision.round}) is not correct. Following is the compilation error message, where we use <error></error> to signal the position of the error.\n\n` +
      `${goedelErrors(head, revision, left * 0.5)}\n\nBefore producing the Lean 4 code to formally prove the given theorem, provide a detailed analysis of the error message.`;
  return { messages: [...first, attempt, user(feedback)] };
}

/** How a reply to a prompt that shows the declaration itself is to be read. */
export function expectedOf({ text, at, name, part, statement, lemmas }: Brief): Expected {
  const declared = outline(text).commands.flatMap((command) => (command.name && command.end <= at ? command.name.text : []));
  const known = new Set([...declared, ...lemmas.map((lemma) => lemma.name)].map(lastPart));
  const { opens = [], namespace = '' } = commandAt(text, at) ?? {};
  return {
    name,
    statement: part ? undefined : statement,
    known,
    mayLackMathlib: !/import Mathlib|ℕ/.test(text),
    opens: [...opens, ...namespace.split('.')],
    around: part && { before: part.before.slice(statement.length).replace(/^\s*:=/, ''), after: part.after },
  };
}

function readChat({ text, cutOff }: Choice, expected: Expected, revision?: Revision): Reading {
  const attempt = revision?.gaps && { script: revision.script, gaps: revision.gaps };
  const edited = attempt && readLineEdits(text, attempt, { cutOff });
  if (edited) return { scripts: edited, isEdit: true };
  const scripts = readScripts(text, { ...expected, cutOff });
  return { scripts: [...new Set([...scripts, ...(attempt ? asFirstFill(attempt, scripts[0]) : [])])] };
}

/** A prover model gets its own template; any other is asked in plain words. */
export function exercise(format: Format, brief: Brief, asking: Asking = {}): Exercise {
  const expected = expectedOf(brief);
  if (TRAITS[format].kind !== 'prover')
    return {
      prompt: (room, revision) => chatPrompt(brief, asking, room, revision),
      read: (choice, revision) => readChat(choice, { ...expected, isSketch: asking.sketch }, revision),
    };
  const { part, goals } = brief;
  const own = part && goals.length === 1 ? standalone(goals[0]!, `${lastPart(brief.name ?? 'main').replace(/[«»]/g, '')}_step`) : undefined;
  // With several goals open the model continues the proof from the hole.
  const head = own ? `${own.statement} := by` : opening(brief);
  const reading = {
    ...(own ? { ...expected, name: own.name, around: undefined } : expected),
    continues: format === 'deepseek-plain' || format === 'deepseek-commented',
  };
  return {
    prompt: (room, revision) => proverPrompt(format, brief, asking, head, room, revision),
    read: ({ text, cutOff }) => ({ scripts: readScripts(text, { ...reading, cutOff }).map((script) => own?.adapt(script) ?? script) }),
  };
}
