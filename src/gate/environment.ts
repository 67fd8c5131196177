// Asks Lean about the constants that exist at the end of a text: their axioms, and which of them hold a `sorry`.
import { answers, type LeanFile } from '../lean/file';
import { canonicalName, isGenerated, partsOfName, publicName } from '../syntax/names';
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

const byName = (name: string, what: string): string =>
  `#print ${what}_root_.${partsOfName(publicName(name))
    .map((part) => `«${part}»`)
    .join('.')}`;
const byParts = (name: string, what: string): string =>
  `#ratchet_print ${what}${partsOfName(name)
    .map((part) => (isNumber(part) ? part : JSON.stringify(part)))
    .join(' ')}`;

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
  isTheorem: boolean;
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
    isTheorem: /^(\w+ )*?theorem /.test(header),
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
  async ask(commands: string[], lead = ''): Promise<{ said: (string | undefined)[]; resolved: Set<string> }> {
    if (commands.length === 0) return { said: [], resolved: new Set() };
    const above = `${this.text}\n${lead}`;
    const { messages, references } = await this.file.resolve(`${above}${commands.join('\n')}\n`, { signal: this.signal });
    const resolved = new Set(references.flatMap(({ start, constant }) => (start >= above.length ? [constant] : [])));
    return { said: answers(messages, above.length, commands), resolved };
  }

  /** A private name is first typed as its own module would type it. That counts only if Lean takes it for the same constant. */
  private async print(names: string[], what: 'axioms ' | ''): Promise<(string | undefined)[]> {
    const options = what ? '' : 'set_option pp.raw true in ';
    const { said, resolved } = await this.ask(names.map((name) => options + byName(name, what)));
    const unreached = names.filter((name) => partsOfName(name).some(isNumber) && !resolved.has(name));
    const again = await this.ask(
      unreached.map((name) => options + byParts(name, what)),
      BY_PARTS,
    );
    return names.map((name, index) => (unreached.includes(name) ? again.said[unreached.indexOf(name)] : said[index]));
  }

  /** Undefined for a name that Lean does not know here. */
  async axiomsOf(names: string[]): Promise<(string[] | undefined)[]> {
    const fresh = [...new Set(names)].filter((name) => !this.axioms.has(name));
    const said = await this.print(fresh, 'axioms ');
    for (const [index, name] of fresh.entries()) this.axioms.set(name, axiomsIn(said[index]));
    return names.map((name) => this.axioms.get(name));
  }

  async definitionsOf(names: string[]): Promise<Definition[]> {
    const fresh = names.filter((name) => !this.definitions.has(name));
    const said = await this.print(fresh, '');
    for (const [index, name] of fresh.entries()) this.definitions.set(name, definitionIn(said[index] ?? '', this.text));
    return names.map((name) => this.definitions.get(name)!);
  }

  private restsOnSorry(name: string): boolean {
    return name !== SORRY && Boolean(this.axioms.get(name)?.includes(SORRY));
  }

  /** Visits, once each, these constants and those that `next` leads to, as far as they rest on `sorry`. */
  private async walk(names: string[], next: (name: string, definition: Definition) => string[]): Promise<Set<string>> {
    const reached = new Set<string>();
    const isNew = (name: string): boolean => this.restsOnSorry(name) && !reached.has(name) && Boolean(reached.add(name));
    await this.axiomsOf(names);
    for (let level = names.filter(isNew); level.length > 0;) {
      const definitions = await this.definitionsOf(level);
      await this.axiomsOf(definitions.flatMap(({ inType, inValue }) => [...inType, ...inValue]));
      level = level.flatMap((name, index) => next(name, definitions[index]!)).filter(isNew);
    }
    return reached;
  }

  /**
   * The constants with a `sorry` under them that using these puts in play. A lemma that only a definition's own proofs use
   * is not among them: a goal about the definition gives no licence to use it.
   */
  async inPlay(names: string[]): Promise<Set<string>> {
    const all = await this.walk(names, (_, { inType, inValue }) => [...inType, ...inValue]);
    const isLemma = (name: string): boolean => all.has(name) && this.definitions.get(name)!.isTheorem && !isGenerated(name);
    const owned = new Set<string>();
    return this.walk(names, (name, { inType, inValue, isTheorem }) => {
      if (isTheorem && !owned.has(name)) return [...inType, ...inValue];
      const parts = inValue.filter((part) => !isLemma(part));
      for (const part of parts) owned.add(part);
      return [...inType, ...parts];
    });
  }

  /** The constants behind these that hold a `sorry` themselves, or in which it cannot be traced further. The way to them avoids those `excused`. */
  async openLemmas(names: string[], excused: ReadonlySet<string>): Promise<string[]> {
    const open: string[] = [];
    const unexcused = (some: string[]): string[] => some.filter((name) => !excused.has(name));
    await this.walk(unexcused(names), (name, { inType, inValue, isHidden }) => {
      const parts = [...inType, ...inValue].filter((part) => part !== name);
      const isTraced = parts.every((part) => this.axioms.get(part)) && parts.some((part) => this.restsOnSorry(part));
      if (isHidden || parts.includes(SORRY) || !isTraced) open.push(name);
      return unexcused(parts);
    });
    return open;
  }
}
