// The `have`s that Lean has accepted in any attempt at one goal, so that no later attempt has to prove them again.
import { namesIn } from '../../syntax/lexer';
import { holdsSorry } from '../../syntax/screen';
import { parseScript } from '../../syntax/script';
import { slice } from '../../text/text';
import type { Task } from '../task';
import { CHECK_LIMIT_MS, hasRun } from './examine';
import type { Candidate } from './judge';
import { claimsAmong, holdsError, withoutSteps, type Claim } from './parts';

interface Lemma extends Pick<Claim, 'name' | 'statement'> {
  /** The whole `have`. */
  text: string;
}

/** Each check finds out at least one `have` that cannot stand alone. */
const MOST_CHECKS = 4;

const outerClaims = (script: string): Claim[] => claimsAmong(script, parseScript(script).steps).filter(({ name }) => name !== 'this');
const joined = (lemmas: Lemma[]): string => lemmas.map(({ text }) => text).join('\n');

export class KeptLemmas {
  /** Each is proved from the goal's hypotheses and those before it. */
  private readonly lemmas: Lemma[] = [];
  private readonly read = new Set<string>();
  private readonly failed = new Set<string>();

  constructor(private readonly task: Task) {}

  /** Of two with one name, the later hides the earlier. */
  get statements(): string[] {
    return [...new Map(this.lemmas.map(({ name, statement }) => [name, statement])).values()];
  }

  async learn(candidate: Candidate): Promise<void> {
    const { script, errors } = candidate;
    if (hasRun(candidate)) await this.add(script, (claim) => !holdsError(script, errors, claim));
  }

  /** A `have` may rest on an earlier step or on a `sorry` without naming it, so it is kept only if Lean accepts it without them. */
  async add(script: string, isWanted: (claim: Claim) => boolean = () => true): Promise<void> {
    const { checker, signal } = this.task;
    if (this.read.has(script)) return;
    this.read.add(script);
    let fresh = outerClaims(script)
      .filter(
        (claim) =>
          isWanted(claim) && !holdsSorry(slice(script, claim)) && !this.lemmas.some(({ statement }) => statement === claim.statement),
      )
      .map(({ name, statement, ...span }): Lemma => ({ name, statement, text: slice(script, span) }));
    for (let checks = 0; checks < MOST_CHECKS && fresh.length > 0; checks++) {
      const all = joined([...this.lemmas, ...fresh]);
      if (this.failed.has(all)) return;
      const [check] = await checker.check([all], { signal, limitMs: CHECK_LIMIT_MS });
      if (check!.status === 'open') return void this.lemmas.push(...fresh);
      this.failed.add(all);
      const red = outerClaims(all).filter((claim) => holdsError(all, check!.errors, claim));
      fresh = fresh.filter(({ statement }) => !red.some((claim) => claim.statement === statement));
    }
  }

  /** Puts at the top of a script the lemmas that it cites or proves anew, with those that they may rest on. */
  restore(script: string): string {
    const claims = outerClaims(script);
    const cited = new Set(namesIn(script).map((name) => name.split('.')[0]));
    const last = this.lemmas.findLastIndex(({ name, statement, text }) => {
      const own = claims.find((claim) => claim.name === name);
      return own ? own.statement === statement && slice(script, own) !== text : cited.has(name);
    });
    if (last < 0) return script;
    const needed = this.lemmas.slice(0, last + 1);
    const restated = claims.filter((claim) => needed.some(({ statement }) => statement === claim.statement));
    return `${joined(needed)}\n${withoutSteps(script, restated)}`.trimEnd();
  }
}
