// What Lean used to accept outside proofs, and whose cure follows from Lean's message.
import type { Upgrade } from '../../gate/upgrade';
import type { Message } from '../../lean/types';
import { topLevel } from '../../syntax/binders';
import type { Token } from '../../syntax/lexer';
import { commandAt, outline, type Command } from '../../syntax/outline';
import { lineStart, slice } from '../../text/text';

interface Form {
  message: RegExp;
  cure(text: string, message: Message, command: Command): Upgrade | undefined;
}

const fromKeyword = ({ tokens, keywordAt }: Command): Token[] => tokens.filter(({ start }) => start >= keywordAt);

const whereForAssign: Form = {
  message: /^`\w+ \.\.\. :=` has been deprecated in favor of/,
  cure(_text, _message, command) {
    const tokens = fromKeyword(command);
    const token = tokens[topLevel(tokens, ':=')];
    return token && { edit: { start: token.start, end: token.end, text: 'where' }, summary: 'replaced `:=` with `where`' };
  },
};

const typeBeforeParents: Form = {
  // After a parent of one word, Lean takes the type for the parent.
  message: /^The syntax is now .structure S : Type extends P|expected (a )?structure/i,
  cure(text, _message, command) {
    const tokens = fromKeyword(command);
    const opens = topLevel(tokens, 'where', ':=', 'deriving');
    const head = tokens.slice(0, opens < 0 ? undefined : opens);
    const parents = head.slice(topLevel(head, 'extends'));
    const colon = topLevel(parents, ':');
    if (colon <= 0 || !/^(Type|Prop|Sort)$/.test(parents[colon + 1]?.text ?? '')) return undefined;
    const [start, end] = [parents[0]!.start, parents.at(-1)!.end];
    const moved = `${text.slice(parents[colon]!.start, end)} ${text.slice(start, parents[colon - 1]!.end)}`;
    return { edit: { start, end, text: moved }, summary: 'put the type before `extends`' };
  },
};

/** A token may no longer hold a space. As several tokens, it still takes all that was written with it. */
const atomWithSpace: Form = {
  message: /^invalid atom/,
  cure(text, message, { keyword }) {
    const written = slice(text, message);
    const words = /^"[^"\\]*"$/.test(written) ? written.slice(1, -1).match(/ *\S+( +$)?/g) : null;
    if (!words || words.length < 2 || !/^(notation|syntax|macro|elab)$/.test(keyword)) return undefined;
    const split = words.map((word) => `"${word}"`).join(' ');
    return { edit: { start: message.start, end: message.end, text: split }, summary: `split the token \`${written}\` into \`${split}\`` };
  },
};

/** Only the compiled code is at stake, and there was none. */
const noncomputable: Form = {
  message: /consider marking (it|definition) as .noncomputable/,
  cure(_text, _message, { keyword, keywordAt, modifiers, tokens }) {
    if (!/^(def|abbrev|instance|example|opaque)$/.test(keyword) || modifiers.includes('noncomputable')) return undefined;
    const at =
      tokens.find(({ start, text }) => start < keywordAt && /^(unsafe|partial|nonrec|local|scoped)$/.test(text))?.start ?? keywordAt;
    return { edit: { start: at, end: at, text: 'noncomputable ' }, summary: 'marked it `noncomputable`' };
  },
};

/** Lemmas often move from a project into Lean's library. Lean already ignores the project's copy. */
const upstreamed: Form = {
  message: /^\S+ has already been declared/,
  cure(text, _message, command) {
    const { start, end, fullName, mutual } = command;
    const isRepeated = outline(text).commands.some((other) => other !== command && other.fullName === fullName);
    const after = /^ *(\n+|$)/.exec(text.slice(end))?.[0];
    if (!fullName || mutual || isRepeated || after === undefined || lineStart(text, start) < start) return undefined;
    // One gap stays: the wider of those above and below.
    const isSpaced = text.slice(0, start).endsWith('\n\n');
    const edit = { start, end: end + (isSpaced ? after.length : after.indexOf('\n') + 1), text: '' };
    return { edit, summary: `removed \`${fullName}\`, which an import now has`, removes: command };
  },
};

const FORMS = [upstreamed, whereForAssign, typeBeforeParents, atomWithSpace, noncomputable];

export function newSyntax(text: string, message: Message): Upgrade[] {
  const command = commandAt(text, message.start);
  const cure = command && FORMS.find((form) => form.message.test(message.text))?.cure(text, message, command);
  return cure ? [{ ...cure, answers: message }] : [];
}
