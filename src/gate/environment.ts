// Asks Lean about the constants that exist at the end of a text: their axioms, and which of them hold a `sorry`.
import { answers, type LeanFile } from '../lean/file';
import { canonicalName, partsOfName } from '../syntax/names';
import { mentionsIn } from './raw-terms';

export const SORRY = 'sorryAx';

/** Another module's private names cannot be typed, but a macro can build any name from its parts. */
const BY_PARTS = `macro "#ratchet_print" withAxioms:"axioms"? parts:(str <|> num)* : command => do
  let name := parts.foldl (init := _root_.Lean.Name.anonymous) fun name part =>
    match part.raw.isNatLit? with
    | .some number => .num name number
    | .none => .str name (part.raw.isStrLit?.getD "")
  let constant := _root_.Lean.mkCIdentFrom (← _root_.Lean.MonadRef.getRef) name
  if withAxioms.isSome then \`(#print axioms $constant) else \`(#print $constant:ident)
`;

const isNumber = (part: string): boolean => /^\d+$/.test(part);

function printCommand(name: string, what: 'axioms ' | ''): string {
  const parts = partsOfName(name);
  return parts.some(isNumber)
    ? `#ratchet_print ${what}${parts.map((part) => (isNumber(part) ? part : JSON.stringify(part))).join(' ')}`
    : `#print ${what}_root_.${parts.map((part) => `«${part}»`).join('.')}`;
}

/** Reads the answer to `#print axioms`. Undefined if it is not one. */
export function axiomsIn(answer = ''): string[] | undefined {
  const lists = [...answer.matchAll(/depends on axioms: \[([^\]]*)\]/g)].flatMap(([, list]) =>
    list!
      .replace(/\.\{[^}]*\}/g, '')
      .split(',')
      .map((name) => canonicalName(name.trim().replace(/✝.*/, ''))),
  );
  return lists.length > 0 || answer.includes('does not depend on any axioms') ? lists : undefined;
}

interface Definition {
  inType: string[];
  inValue: string[];
  /** Lean does not print the value of an `opaque`, nor a proof from another `module`. */
  isHidden: boolean;
}

/** Reads the answer to `#print`, in which each term has one line. */
function definitionIn(answer: string, source: string): Definition {
  const [header = '', ...lines] = answer.replace(/^@\[.*?\]\s/, '').split('\n');
  const constantsIn = (term: string): string[] => mentionsIn([term], source)[0]!.constants;
  const afterName = (line: string): string => line.slice(line.indexOf(' : ') + 3);
  const hasValue = header.endsWith(':=');
  const isHidden = hasValue
    ? lines[0]?.trim() === '<not imported>'
    : !/^(\w+ )*?(axiom|inductive|structure|class|constructor|recursor) /.test(header);
  const constructors = lines
    .slice(lines.findIndex((line) => /^constructors?:/.test(line)) + 1 || Infinity)
    .filter((line) => line.includes(' : '));
  return {
    inType: constantsIn(afterName(header).replace(/:=$/, '')),
    inValue: isHidden ? [] : (hasValue ? lines : constructors.map(afterName)).flatMap(constantsIn),
    isHidden,
  };
}

export class Environment {
  private readonly axioms = new Map<string, string[] | undefined>();
  private readonly definitions = new Map<string, Definition>();

  constructor(
    private readonly file: LeanFile,
    private readonly text: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Lean's answers to commands of one line each. Undefined where one errors. */
  async ask(commands: string[]): Promise<(string | undefined)[]> {
    if (commands.length === 0) return [];
    const above = `${this.text}\n${commands.some((command) => command.includes('#ratchet_print')) ? BY_PARTS : ''}`;
    return answers(await this.file.messages(`${above}${commands.join('\n')}\n`, { signal: this.signal }), above.length, commands);
  }

  /** Undefined for a name that Lean does not know here. */
  async axiomsOf(names: string[]): Promise<(string[] | undefined)[]> {
    const fresh = [...new Set(names)].filter((name) => !this.axioms.has(name));
    const said = await this.ask(fresh.map((name) => printCommand(name, 'axioms ')));
    for (const [index, name] of fresh.entries()) this.axioms.set(name, axiomsIn(said[index]));
    return names.map((name) => this.axioms.get(name));
  }

  async definitionsOf(names: string[]): Promise<Definition[]> {
    const fresh = names.filter((name) => !this.definitions.has(name));
    const said = await this.ask(fresh.map((name) => `set_option pp.raw true in ${printCommand(name, '')}`));
    for (const [index, name] of fresh.entries()) this.definitions.set(name, definitionIn(said[index] ?? '', this.text));
    return names.map((name) => this.definitions.get(name)!);
  }

  /**
   * Follows these constants to all that rest on `sorry`, without going through those `excused`.
   * `open` are the ones that hold it themselves, or in which it cannot be traced any further.
   */
  async traceSorry(names: string[], excused: ReadonlySet<string> = new Set()): Promise<{ reached: Set<string>; open: string[] }> {
    const reached = new Set<string>();
    const open: string[] = [];
    const restsOnSorry = (name: string): boolean => name !== SORRY && Boolean(this.axioms.get(name)?.includes(SORRY));
    const isNew = (name: string): boolean => restsOnSorry(name) && !excused.has(name) && !reached.has(name) && Boolean(reached.add(name));
    await this.axiomsOf(names);
    for (let level = names.filter(isNew); level.length > 0;) {
      const definitions = await this.definitionsOf(level);
      const parts = definitions.map(({ inType, inValue }, index) => [...inType, ...inValue].filter((part) => part !== level[index]));
      await this.axiomsOf(parts.flat());
      const isOpen = (own: string[], index: number): boolean =>
        definitions[index]!.isHidden || own.includes(SORRY) || own.some((part) => !this.axioms.get(part)) || !own.some(restsOnSorry);
      open.push(...level.filter((_, index) => isOpen(parts[index]!, index)));
      level = parts.flat().filter(isNew);
    }
    return { reached, open };
  }
}
