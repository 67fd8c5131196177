// Has Lean compile terms and run them on test values. All the calls that are waiting go in one `#eval`.
// What it says is a hint: compiled code may differ from what the kernel computes.
import { isAtLeast } from '../../../lean/toolchain';
import { memoised } from '../../../premises/memo';
import { substitute } from '../../../terms/substitute';
import { variable, type Term } from '../../../terms/term';
import type { Scope } from '../scope';
import { codeOf, hygienic } from './code';
import { codecsFor, decoding, encoderOf, fitted, readValue, tableOf } from './codecs';
import { reachable, type Sort } from './sort';
import { keyOf, valueIn, type Assignment, type Value, type Values } from './values';

/** A term's value. Undefined if Lean failed or ran out of time, or the value is too large. */
export type Computation = (assignment: Assignment) => Promise<Value | undefined>;

/** A result of more numbers than this is dropped, and a number of more bits. */
const LARGEST_RESULT = 2000;
/** How long one call may run past the limit before its process is replaced. */
const OVERRUN_MS = 2500;
const CODE = hygienic`(Nat → Nat) → Nat → Array Nat → Array Nat`;

/** `ratchetRun` prints each result after a `;`, and stops early at the time limit. Panics would flood standard error. */
const PRELUDE = hygienic`@[noinline] unsafe def ratchetCast {α : Sort _} {β : Sort _} (value : α) : β := unsafeCast value
unsafe def ratchetLoop (code : ${CODE}) (cell : Nat → Nat) (deadline : Nat) (places : List Nat) (out : String) : BaseIO String :=
  @List.casesOn Nat (fun _ => BaseIO String) places (Pure.pure out) fun place rest => Bind.bind IO.monoMsNow fun now =>
    cond (Nat.ble deadline now) (Pure.pure out) (have result := code cell place Array.empty
      have isLarge := Bool.or (Nat.blt ${LARGEST_RESULT} result.size) (Nat.blt ${LARGEST_RESULT} (Nat.log2 (Array.getD result 0 0)))
      ratchetLoop code cell deadline rest (String.append (String.push out ';') (cond isLarge "" (String.intercalate " " (List.map Nat.repr result.toList)))))
unsafe def ratchetRun (code : ${CODE}) (ms : Nat) (cells places : String) : BaseIO Std.Format :=
  have numbers (text : String) := List.map String.toNat! (String.splitOn text " ")
  have table := List.toArray (numbers cells)
  Bind.bind (IO.mkRef {}) fun sink => Bind.bind (IO.setStderr (IO.FS.Stream.ofBuffer sink)) fun errors => Bind.bind IO.monoMsNow fun now =>
    Bind.bind (ratchetLoop code (fun place => Array.getD table place 0) (Nat.add now ms) (numbers places) "ratchet") fun out =>
    Bind.bind (IO.setStderr errors) fun _ => Pure.pure (Std.Format.text out)`;

interface Call {
  args: Value[];
  peak: number;
  resolve(result: Value | undefined): void;
  reject(error: unknown): void;
}

export class Evaluator {
  /** How long each `#eval` may take. */
  limitMs = 1000;
  /** How many batches have had calls left unanswered. */
  cutShort = 0;
  private readonly declared = new Set<Sort>();
  private prelude?: Promise<boolean>;
  private count = 0;

  constructor(
    private readonly scope: Scope,
    private readonly values: Values,
  ) {}

  /** Undefined if Lean cannot compile the term. Its sort must be readable. Any proof that it needs is taken on trust. */
  async compile(term: Term, sort: Sort): Promise<Computation | undefined> {
    const needed = this.scope.needs(term);
    const inputs = needed.filter((each) => each.sort);
    // Terms that differ only in their variables share their code.
    const names = new Map(needed.map(({ name }, index) => [name, variable(`ratchetArgument${index}`)]));
    const print = (part: Term): string => codeOf(substitute(part, names));
    const bindings = needed.map((each) => {
      const value = each.sort ? fitted(decoding(each.sort, inputs.indexOf(each)), each.sort) : hygienic`lcProof`;
      return `have ${print(variable(each.name))} : ${print(each.type)} := ${value}; `;
    });
    const body = hygienic`${bindings.join('')}${encoderOf(sort)} ${fitted(`(${print(term)})`, sort)} out`;
    const run = await this.define({ body, sort, uses: [sort, ...inputs.map((each) => each.sort!)] });
    return run && ((assignment) => run(inputs.map(({ name }) => valueIn(assignment, name))));
  }

  private readonly define = memoised(
    async ({ body, sort, uses }: { body: string; sort: Sort; uses: Sort[] }) => {
      const { lean } = this.scope;
      const fresh = [...new Set(uses.flatMap((each) => [...reachable(each)]))].filter((each) => !this.declared.has(each));
      for (const each of fresh) this.declared.add(each);
      const name = `ratchetCode${this.count++}`;
      const accepted = await Promise.all([
        (this.prelude ??= lean.declare(PRELUDE)),
        fresh.length === 0 || lean.declare(codecsFor(fresh)),
        lean.declare(hygienic`unsafe def ${name} : ${CODE} := fun cell place out => ${body}`),
        // In a `noncomputable section` Lean says that a definition has no code only when it is run.
        !/\bnoncomputable\s+section\b/.test(lean.place.text) || lean.ask(this.running(name, 0, [[]])),
      ]);
      return accepted.every(Boolean) ? this.runner(name, sort) : undefined;
    },
    { identify: ({ body }) => body },
  );

  private running(name: string, limitMs: number, calls: Value[][]): string {
    const { cells, places } = tableOf(calls);
    // `#eval!` also runs a definition whose termination is still a `sorry`.
    const evaluate = isAtLeast(this.scope.lean.place.file.toolchain, 11) ? '#eval!' : '#eval';
    return `${evaluate} ratchetRun ${name} ${Math.ceil(limitMs)} "${cells.join(' ')}" "${places.join(' ')}"`;
  }

  /** Calls go in the order of their largest numbers, so that one that is slow ends the batch before one that would never return. */
  private runner(name: string, sort: Sort): (args: Value[]) => Promise<Value | undefined> {
    const { lean } = this.scope;
    const known = new Map<string, Promise<Value | undefined>>();
    const waiting: Call[] = [];
    let tooLarge = Infinity;
    const send = async (): Promise<void> => {
      let calls: Call[] = [];
      const command = (): string => {
        calls = waiting.splice(0).sort((a, b) => a.peak - b.peak);
        return this.running(
          name,
          this.limitMs,
          calls.map(({ args }) => args),
        );
      };
      try {
        const { overruns } = lean;
        const answer = await lean.ask(command, this.limitMs + OVERRUN_MS);
        const results = /^ratchet((?:;[\d ]*)*)$/m
          .exec(answer ?? '')?.[1]!
          .split(';')
          .slice(1);
        // Too deep a recursion loses the whole batch, so its smaller half is tried again.
        if (!results) tooLarge = lean.overruns > overruns ? 0 : Math.min(tooLarge, calls[calls.length >> 1]?.peak ?? 0);
        if (results && results.length < calls.length) this.cutShort++;
        calls.forEach((call, index) => {
          const numbers = results?.[index]?.split(' ').values();
          if (!results) return enqueue(call);
          if (index >= results.length) known.delete(keyOf(call.args));
          call.resolve(results[index] ? readValue(() => numbers!.next().value!, sort, this.values) : undefined);
        });
      } catch (error) {
        for (const { reject } of [...calls, ...waiting.splice(0)]) reject(error);
      }
    };
    function enqueue(call: Call): void {
      if (call.peak >= tooLarge) call.resolve(undefined);
      else if (waiting.push(call) === 1) void send();
    }
    return (args) => {
      const key = keyOf(args);
      const result =
        known.get(key) ??
        new Promise<Value | undefined>((resolve, reject) =>
          enqueue({ args, peak: Math.max(0, ...args.map(({ peak }) => peak)), resolve, reject }),
        );
      known.set(key, result);
      return result;
    };
  }
}
