// Turns what testing found into a proof that the statement is false, and has the kernel check it. Nothing else is ever reported.
import { isStandard } from '../../gate/dependencies';
import { axiomsIn } from '../../gate/environment';
import type { Conversation } from '../../lean/conversation';
import { answers } from '../../lean/file';
import { lazy } from '../../premises/memo';
import { partsOfName } from '../../syntax/names';
import { extentAt, outline } from '../../syntax/outline';
import { printTerm } from '../../terms/print';
import { substitute } from '../../terms/substitute';
import { constantsIn, source, type Term } from '../../terms/term';
import { printValue } from './data/sort';
import { valueIn, type Assignment } from './data/values';
import type { Scripts, Finding, ProofWriter, Rig } from './logic/finding';
import type { Scope } from './scope';
import { exactSource } from './statement';

const NAME = 'ratchetDisproof';
/** A quarter of what Lean allows a declaration. */
const LIMITED = 'set_option maxHeartbeats 50000 in';
const LIMIT_MS = 10_000;
const MOST_DEFINITIONS = 16;

/** The file's own definitions that the names lead to, as far as its tokens tell. */
function definitionsBehind({ place: { text, offset } }: Conversation, names: string[]): string[] {
  const own = outline(text).commands.filter(({ keyword, end, fullName }) => /^(def|abbrev)$/.test(keyword) && fullName && end <= offset);
  const found = new Set(own.filter(({ fullName }) => names.includes(fullName!)));
  for (const { tokens } of found) {
    const words = new Set(tokens.flatMap((token) => (token.kind === 'name' ? partsOfName(token.text) : [])));
    for (const each of own) if (words.has(partsOfName(each.fullName!).at(-1)!)) found.add(each);
  }
  return [...found].slice(0, MOST_DEFINITIONS).map(({ fullName }) => fullName!);
}

const list = (names: string[]): string => (names.length ? ` [${names.join(', ')}]` : '');

/** The kernel's own evaluation comes first: the others may run into a limit, which ends the whole proof. */
function tacticsFor(definitions: string[], predicates: string[]): string[] {
  return [
    'decide +kernel',
    'decide',
    '(intro h; cases h)',
    'rfl',
    ...(definitions.length ? [`(simp only${list(definitions)}; decide +kernel)`] : []),
    `simp +decide${list(definitions)}`,
    'decide_cbv',
    '(cbv <;> simp)',
    `norm_num${list(definitions)}`,
    `(intros; simp_all${list(definitions)} <;> omega)`,
    'omega',
    `grind${list([...definitions, ...predicates])}`,
  ];
}

/** A term with the values of its variables written in. */
function grounded(scope: Scope, term: Term, assignment: Assignment): string {
  const values = new Map<string, Term>();
  for (const { name, type, sort } of scope.needs(term)) {
    const value = sort ? printValue(valueIn(assignment, name), sort, { proof: () => 'by decide' }) : 'by decide';
    values.set(name, source(`(${value} : ${printTerm(substitute(type, values))})`));
  }
  return printTerm(substitute(term, values)).replaceAll('lcProof', '(by decide)');
}

/** A proposition that is left to a tactic. */
interface Part {
  stated(): string;
  scripts?: Scripts;
}

/** `tactic` gives the proof of each part that is left to one, by its number. */
function write(scope: Scope, finding: Finding, tactic: (index: number, part?: Part) => string): string {
  let [parts, names] = [0, 0];
  const writer: ProofWriter = {
    byTactic: (proposition, assignment, scripts) =>
      `by ${tactic(parts++, { stated: () => grounded(scope, proposition, assignment), scripts })}`,
    value: ({ name, sort, isPredicate }, assignment) =>
      printValue(valueIn(assignment, name), sort!, { proof: () => `by ${tactic(parts++)}`, isProposition: isPredicate }),
    freshName: () => `h${++names}`,
  };
  return `fun h => ${finding.evidence(writer, 'h')}`;
}

export class Disprover {
  constructor(
    private readonly rig: Rig,
    private readonly statement: Term,
    /** The statement as the disproof is to show it. */
    private readonly shown: string,
  ) {}

  /** A declaration that proves the statement false, if the finding leads to one. */
  async disprove(finding: Finding): Promise<string | undefined> {
    const { scope } = this.rig;
    const plain = await this.confirm(write(scope, finding, () => 'decide'));
    if (plain) return plain;
    const { tactics, unfolding } = await this.tactics();
    const hasGrind = tactics.some((tactic) => tactic.startsWith('grind'));
    const choices = (part?: Part): string[] => [
      ...tactics,
      ...(part?.scripts?.(unfolding).filter((script) => hasGrind || !script.includes('grind')) ?? []),
      // Behind a definition a part may not look decidable until it is stated.
      ...(part ? [`(show ${part.stated()}; decide +kernel)`] : []),
    ];
    const trying = write(
      scope,
      finding,
      (index, part) =>
        `first${choices(part)
          .map((each, choice) => ` | (${each}; done; trace "ratchet ${index} ${choice}")`)
          .join('')}`,
    );
    const said = await scope.lean.ask(`${LIMITED} example : ¬ (${this.shown}) := ${trying}`, LIMIT_MS);
    const chosen = new Map(
      [...(said ?? '').matchAll(/^ratchet (\d+) (\d+)$/gm)].map(([, index, choice]) => [Number(index), Number(choice)]),
    );
    return said === undefined ? undefined : this.confirm(write(scope, finding, (index, part) => choices(part)[chosen.get(index) ?? 0]!));
  }

  /** Those that this Lean and these imports can read. */
  private readonly tactics = lazy(async (): Promise<{ tactics: string[]; unfolding: string }> => {
    const { scope, opened } = this.rig;
    const kinds = await Promise.all([...opened].map((name) => scope.casesOf(name)));
    const [predicates, unfolded] = [[...opened].filter((_, index) => kinds[index]), [...opened].filter((_, index) => !kinds[index])];
    const definitions = [...new Set([...unfolded, ...definitionsBehind(scope.lean, constantsIn(this.statement))])];
    const all = tacticsFor(definitions, predicates);
    const known = await Promise.all(all.map((tactic) => scope.lean.ask(`example : True := by first | exact True.intro | (${tactic})`)));
    return { tactics: all.filter((_, index) => known[index] !== undefined), unfolding: list(definitions) };
  });

  private async confirm(proof: string): Promise<string | undefined> {
    const { lean } = this.rig.scope;
    const declared = `: ¬ (${this.shown}) :=\n  ${proof}`;
    // The second declaration fails if the first took a hypothesis from a `variable` around it.
    const commands = [
      `${LIMITED} def ${NAME} ${declared}`,
      `example : ¬ (${exactSource(this.statement)}) := @${NAME}`,
      `set_option pp.fullNames true in #print axioms ${NAME}`,
    ];
    const restsOn = (said: (string | undefined)[]): string[] | undefined =>
      said.includes(undefined) ? undefined : axiomsIn(said.at(-1))?.filter((axiom) => !isStandard(axiom, lean.place));
    let unusual = restsOn(await Promise.all(commands.map((command) => lean.ask(command, LIMIT_MS))));
    // In the text that a search sees, the theorems above have no proofs.
    if (unusual?.includes('sorryAx')) {
      const { file, text, offset, signal } = lean.place;
      const { start } = extentAt(text, offset);
      const messages = await file.messages(text.slice(0, start) + commands.map((command) => `${command}\n`).join(''), { signal });
      unusual = restsOn(answers(messages, start, commands));
    }
    return unusual?.length === 0 ? `example ${declared}` : undefined;
  }
}
