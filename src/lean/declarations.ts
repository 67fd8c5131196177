// Asks Lean about the constants that are in scope above a declaration. Names are full names, and each question takes many at once.
import { recursionOf, type Equation, type Recursion } from '../terms/definition';
import { parseTerm } from '../terms/parse';
import { argumentsOf, headName, headOf, telescope, type Binding, type Term } from '../terms/term';
import type { LeanFile } from './file';
import { printing, type Detail } from './printing';

export interface Asking {
  file: Pick<LeanFile, 'ask'>;
  text: string;
  /** Anywhere in the declaration. */
  offset: number;
  signal: AbortSignal;
  detail?: Detail;
}

export interface InductiveType {
  name: string;
  type: Term;
  constructors: { name: string; type: Term }[];
}

export interface Definition extends Recursion {
  name: string;
  type: Term;
  equations: Equation[];
}

async function ask({ file, text, offset, signal, detail = 'plain' }: Asking, commands: string[]): Promise<(string | undefined)[]> {
  const styled = commands.map((command) => printing(detail, command));
  return commands.length ? file.ask(text, offset, styled, signal) : [];
}

const check = (name: string): string => `#check @_root_.${name}`;

/** From `name : type`, as `#check` and `#print` show it. */
const typeIn = (answer: string): Term => parseTerm(answer.slice(answer.search(/\s:\s/) + 2));

/** Each is undefined if Lean knows no such constant. */
export const askTypes = async (asking: Asking, names: string[]): Promise<(Term | undefined)[]> =>
  (await ask(asking, names.map(check))).map((answer) => (answer ? typeIn(answer) : undefined));

/** A type's constructors as its `casesOn` shows them, which tells parameters, indices and fields apart. */
export interface Cases {
  parameters: Binding[];
  indices: Binding[];
  /** `built` is the constructor applied to the parameters and the fields. */
  constructors: { name: string; fields: Binding[]; indices: Term[]; built: Term }[];
}

/** Each case of `casesOn` ends in the motive applied to a constructor. Unlike the layout of `#print`, that holds in every version. */
function casesIn(casesOn: Term): Cases {
  const { binders, conclusion } = telescope(casesOn);
  const motive = headOf(conclusion);
  const at = binders.findLastIndex(({ name }) => motive.kind === 'variable' && name === motive.name);
  const major = at + argumentsOf(conclusion).length;
  const constructors = binders.slice(major + 1).map(({ type }) => {
    const { binders: fields, conclusion: result } = telescope(type);
    const built = argumentsOf(result).at(-1)!;
    return { name: headName(built), fields, indices: argumentsOf(result).slice(0, -1), built };
  });
  return { parameters: binders.slice(0, at), indices: binders.slice(at + 1, major), constructors };
}

/** Each is undefined unless the name is an inductive type, a predicate or a structure. */
export async function askCases(asking: Asking, names: string[]): Promise<(Cases | undefined)[]> {
  // A predicate's constructors build proofs, which Lean would leave out.
  const commands = names.map((name) => `set_option pp.proofs true in ${check(`${name}.casesOn`)}`);
  return (await ask(asking, commands)).map((answer) => (answer ? casesIn(typeIn(answer)) : undefined));
}

/** Those of the names that are inductive types, predicates or structures. */
export async function askInductiveTypes(asking: Asking, names: string[]): Promise<InductiveType[]> {
  const found = (await askCases(asking, names)).flatMap((cases, index) =>
    cases ? { name: names[index]!, constructors: cases.constructors.map(({ name }) => name) } : [],
  );
  const wanted = found.flatMap(({ name, constructors }) => [name, ...constructors]);
  const types = await askTypes(asking, wanted);
  const typed = (name: string): { name: string; type: Term }[] => {
    const type = types[wanted.indexOf(name)];
    return type ? [{ name, type }] : [];
  };
  return found.flatMap(({ name, constructors }) => typed(name).map((each) => ({ ...each, constructors: constructors.flatMap(typed) })));
}

function equationsIn(answer: string): Equation[] {
  return answer.split(/\n(?=\S)/).flatMap((entry) => {
    const [, name, rest] = /\btheorem\s+(\S+?)(?:\.\{[^}]*\})?(\s+:\s[^]*)/.exec(entry) ?? [];
    return name ? { name, statement: typeIn(rest!) } : [];
  });
}

/** Those of the names that Lean knows. One that cannot be unfolded here, such as a `partial def`, has no equations. */
export async function askDefinitions(asking: Asking, names: string[]): Promise<Definition[]> {
  const answers = await ask(
    asking,
    names.flatMap((name) => [check(name), `#print equations _root_.${name}`]),
  );
  return names.flatMap((name, index) => {
    const [type, equations] = [answers[2 * index], equationsIn(answers[2 * index + 1] ?? '')];
    return type ? { name, type: typeIn(type), equations, ...recursionOf(name, equations) } : [];
  });
}

/** The induction that follows each definition's recursion. It is asked for apart, since Lean has to derive it. */
export const askInductionPrinciples = (asking: Asking, names: string[]): Promise<(Term | undefined)[]> =>
  askTypes(
    asking,
    names.map((name) => `${name}.induct`),
  );
