import type { Tokens } from './provider';

/** The run may make no more model calls. It is an ordinary end, not a fault. */
export class BudgetSpent extends Error {}

/** A shorter reply than this is not worth its prompt. */
const LEAST_OUTPUT = 16;

export interface Allowance {
  /** The most tokens that each choice may have. */
  output: number;
  settle(used: Tokens): void;
}

/** Calls and tokens, for one target or shared by many. Every request counts as a call, whether or not it is answered. */
export class Budget {
  calls = 0;
  readonly tokens: Tokens = { prompt: 0, completion: 0 };
  private promised = 0;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly limits: { maxCalls?: number; maxTokens?: number }) {}

  get callsLeft(): number {
    return (this.limits.maxCalls ?? Infinity) - this.calls;
  }

  /** Counts what is already spent. */
  charge(calls: number, { prompt, completion }: Tokens): void {
    this.calls += calls;
    this.tokens.prompt += prompt;
    this.tokens.completion += completion;
  }

  /** Books one request. Those in flight hold all that they may use, so that requests at once cannot overspend together. */
  async book(prompt: number, output: number, choices: number, signal: AbortSignal): Promise<Allowance> {
    const { maxCalls = Infinity, maxTokens = Infinity } = this.limits;
    const affordable = (): number =>
      Math.floor((maxTokens - this.tokens.prompt - this.tokens.completion - this.promised - prompt) / choices);
    while (this.promised > 0 && affordable() < output) await this.settled(signal);
    if (this.calls >= maxCalls) throw new BudgetSpent(`The budget of ${maxCalls} model calls is spent; raise maxCalls to go on.`);
    const allowed = Math.min(output, affordable());
    if (allowed < Math.min(output, LEAST_OUTPUT))
      throw new BudgetSpent(`The budget of ${maxTokens} tokens is spent; raise maxTokens to go on.`);
    const held = prompt + allowed * choices;
    this.calls++;
    this.promised += held;
    return {
      output: allowed,
      settle: (used) => {
        this.promised -= held;
        this.charge(0, used);
        for (const wake of this.waiting) wake();
      },
    };
  }

  private async settled(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener('abort', wake);
    });
    signal.throwIfAborted();
  }
}
