// Follows what the sections of a file put in force at each command: opens, variables and default visibility.
import { readBinders } from '../syntax/binders';
import { closing, type Token } from '../syntax/lexer';
import type { Command, Outline } from '../syntax/outline';
import { parentOf } from './words';

export interface Open {
  /** As written, to be resolved from the namespace `within`. */
  name: string;
  within: string;
  only?: string[];
  hiding?: string[];
}

interface Variable {
  text: string;
  names: string[];
  /** The names in its type. */
  mentions: string[];
}

export interface Surroundings {
  /** That of the command, extended by the prefix of its name: inside `theorem A.foo`, `A` is the current namespace. */
  namespace: string;
  opens: Open[];
  variables: Variable[];
  /** Whether a declaration with no modifier is visible to importers. */
  isPublic: boolean;
}

const texts = (tokens: Token[]): string[] => tokens.flatMap(({ kind, text }) => (kind === 'name' ? [text] : []));

/** What the tokens after an `open` bring into scope. */
function opened(tokens: Token[], within: string): Open[] {
  const [first, ...rest] = texts(tokens);
  if (!first || first === 'scoped' || rest[0] === 'renaming') return [];
  if (tokens[1]?.text === '(') return [{ name: first, within, only: rest }];
  if (rest[0] === 'hiding') return [{ name: first, within, hiding: rest.slice(1) }];
  return [first, ...rest].map((name) => ({ name, within }));
}

function withVariables(text: string, variables: Variable[], tokens: Token[]): Variable[] {
  let result = variables;
  for (let at = 0; at < tokens.length; at = closing(tokens, at) + 1) {
    const group = tokens.slice(at, closing(tokens, at) + 1);
    const [[binder]] = readBinders(group);
    // With no type it only changes the brackets of a variable.
    if (!binder?.type.length) continue;
    const added = {
      text: text.slice(group[0]!.start, group.at(-1)!.end),
      names: binder.names,
      mentions: texts(binder.type).map((name) => name.split('.')[0]!),
    };
    result = [...result.filter(({ names }) => !names.length || !names.every((name) => binder.names.includes(name))), added];
  }
  return result;
}

/** The `open … in` clauses that lead into a command. */
function leadingOpens({ tokens, keywordAt, namespace }: Command): Open[] {
  return tokens.flatMap((token, index) => {
    if (token.start >= keywordAt || token.text !== 'open') return [];
    const end = tokens.findIndex(({ text }, at) => at > index && text === 'in');
    return opened(tokens.slice(index + 1, end), namespace);
  });
}

/** One for each command. */
export function surroundings(text: string, { commands, isModule }: Outline): Surroundings[] {
  const stack: Omit<Surroundings, 'namespace'>[] = [{ opens: [], variables: [], isPublic: !isModule }];
  return commands.map((command) => {
    const { keyword, keywordAt, name, fullName, modifiers } = command;
    const current = stack.at(-1)!;
    const rest = (): Token[] => command.tokens.filter(({ start }) => start > keywordAt);
    const depth = (): number => rest()[0]?.text.split('.').length ?? 1;
    if (/^(namespace|section|mutual)$/.test(keyword)) {
      for (let count = depth(); count > 0; count--) stack.push({ ...current, isPublic: current.isPublic || modifiers.includes('public') });
    } else if (keyword === 'end') stack.length = Math.max(1, stack.length - depth());
    else if (keyword === 'open') stack[stack.length - 1] = { ...current, opens: [...current.opens, ...opened(rest(), command.namespace)] };
    else if (keyword === 'variable') stack[stack.length - 1] = { ...current, variables: withVariables(text, current.variables, rest()) };
    const leading = leadingOpens(command);
    const namespace = fullName && !name!.text.startsWith('_root_.') ? parentOf(fullName) : command.namespace;
    return { ...current, namespace, opens: leading.length ? [...current.opens, ...leading] : current.opens };
  });
}
