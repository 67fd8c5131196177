// One file's Lean processes: one holds the true text, for verdicts; the others hold the search text, which is quicker to load.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inTime } from '../clock';
import { Problem } from '../problem';
import { commandAt, extentAt, outline, readOutline } from '../syntax/outline';
import type { Site } from '../syntax/target';
import { SiteChecker, type RunTail, type SearchProcesses } from './checker';
import { isError } from './errors';
import { isDependency, isInside, PROJECT_FILES } from './project';
import type { Reference } from './references';
import { searchText, SHORTENINGS, type SearchText, type Shortening } from './search-text';
import { vetSource } from './source';
import { ensureManifest, firstError, isAtLeast, lakeBuild, type Toolchain } from './toolchain';
import type { Checker, Message } from './types';
import { headerError, OUT_OF_MEMORY, Worker, WorkerDied, type Elaboration } from './worker';
import { WorkerGroup } from './worker-group';

export interface FileOptions {
  memoryMb: number;
  /** How many processes search at once. */
  searchers: number;
  log(line: string): void;
}

interface ReadOptions {
  signal: AbortSignal;
  upTo?: number;
  limitMs?: number;
}

const LOAD_LIMIT_MS = 360_000;
/** Linters take two fifths of the time to load a Mathlib file. A search needs only the two whose warnings repair reads. */
const HUSH = ['warn.sorry=false', 'linter.all=false', 'linter.deprecated=true', 'linter.unusedSimpArgs=true'];

const modified = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

function importProblem(path: string, messages: Message[], headerEnd: number): Problem | undefined {
  const text = headerError(messages, headerEnd)?.text;
  if (text === undefined) return undefined;
  if (/out of date|out-of-date/.test(text)) {
    return new Problem('unbuilt-import', `The imports of ${path} are not built or are out of date; build them with \`lake build\`.`);
  }
  return new Problem(
    'broken-import',
    `An import of ${path} cannot be loaded (${firstError(text)}); correct the import, or make \`lake build\` pass.`,
  );
}

/** Before 4.30 Lean refuses `#print axioms` in a `module`, so nothing there could pass the gate. */
function vetHeader({ path, toolchain }: LeanFile, header: string): void {
  if (!isAtLeast(toolchain, 30) && readOutline(header).isModule)
    throw new Problem(
      'project',
      `${path} is a \`module\`, where Lean ${toolchain.version} cannot say what a proof rests on; move to Lean 4.30 or later, or work in a file that is no \`module\`.`,
    );
}

export class LeanFile implements SearchProcesses {
  private readonly truth: WorkerGroup;
  private readonly search: WorkerGroup;
  /** The files that the running processes read, with their times. */
  private readonly read = new Map<string, number | undefined>();
  private shortening: Shortening;
  /** Search text whose errors are known to be in the true text too. */
  private trusted = '';
  lastUsed = Date.now();
  /** Grows each time the processes are ended, after which the imports may be different. */
  generation = 0;
  /** The longest that the true text has taken to elaborate. */
  longestMs = 0;

  constructor(
    readonly path: string,
    public toolchain: Toolchain,
    readonly options: FileOptions,
  ) {
    const { memoryMb, searchers, log } = options;
    const onImports = (paths: string[], loadedAt: number): void => {
      const home = dirname(dirname(this.toolchain.lean));
      this.watch(
        paths.filter((each) => !isDependency(each) && !isInside(home, each)),
        loadedAt,
      );
    };
    const worker = (flags: string[]): Worker => new Worker(path, () => this.toolchain, { memoryMb, flags, log, onImports });
    const isRecent = isAtLeast(toolchain, 22);
    const hush = isRecent ? HUSH.map((option) => `-Dweak.${option}`) : [];
    this.shortening = isRecent ? 'unindexed' : 'without-proofs';
    this.truth = new WorkerGroup([worker([])]);
    this.search = new WorkerGroup(Array.from({ length: searchers }, () => worker(hush)));
    this.watch([]);
  }

  get inUse(): boolean {
    return this.truth.inUse || this.search.inUse;
  }

  /** The sources of the project's own modules that the running processes have imported. */
  get ownImports(): string[] {
    return [...this.read.keys()].filter((path) => path.endsWith('.lean') && !PROJECT_FILES.includes(basename(path)));
  }

  /** Whether an import or the project's set-up changed since the processes loaded it. */
  get isStale(): boolean {
    return [...this.read].some(([path, time]) => modified(path) !== time);
  }

  /** Ends the processes. They start again on demand; with a cause, so does the work that they were doing. */
  stop(cause?: string): void {
    for (const worker of [...this.truth.workers, ...this.search.workers]) worker.stop(cause);
    this.generation++;
    this.read.clear();
    this.watch([]);
  }

  /** Replaces the process that holds the true text, once a check there has been given up. */
  restartTruth(): void {
    this.truth.workers[0]!.stop('it hung');
  }

  /** Lean's messages for the true text. */
  messages(text: string, options: ReadOptions): Promise<Message[]> {
    return this.onTrueText(text, options, (messages) => messages);
  }

  /** Lean's messages for the true text, and the constants that its names stand for. */
  resolve(text: string, options: ReadOptions): Promise<{ messages: Message[]; references: Reference[] }> {
    return this.onTrueText(text, options, (messages, { references }) => ({ messages, references }));
  }

  private async onTrueText<T>(
    text: string,
    { signal, upTo, limitMs = LOAD_LIMIT_MS }: ReadOptions,
    read: (messages: Message[], worker: Worker) => T,
  ): Promise<T> {
    const shown = text.slice(0, upTo);
    const { headerEnd } = outline(text);
    const fallback = shown.slice(0, extentAt(text, shown.length - 1).start);
    const began = performance.now();
    const result = await this.truth.take('', signal, async (worker) => {
      const messages = await this.within(limitMs, worker, { text: shown, headerEnd, signal, fallback });
      return messages && read(messages, worker);
    });
    this.longestMs = Math.max(this.longestMs, performance.now() - began);
    if (result) return result;
    throw new Problem(
      'lean-failed',
      `Lean did not get through ${this.path} in ${limitMs / 1000} s; look for the declaration that hangs, or split the file.`,
    );
  }

  /** Resolves once the true text up to the offset is elaborated. */
  async load(text: string, upTo: number, signal: AbortSignal): Promise<void> {
    if (this.truth.inUse || !this.truth.workers[0]!.text.startsWith(text.slice(0, upTo || 1))) await this.messages(text, { signal, upTo });
  }

  /** The messages of the one declaration at the offset. Undefined if it takes longer than the limit. */
  async declarationMessages(
    text: string,
    offset: number,
    { signal, limitMs = LOAD_LIMIT_MS }: { signal: AbortSignal; limitMs?: number },
  ): Promise<Message[] | undefined> {
    const { start, end } = extentAt(text, offset);
    const messages = await this.below(text, start, signal, async (run, { isLoaded }) => {
      if (!isLoaded) await run('', { signal });
      return run(text.slice(start, end), { signal }, limitMs);
    });
    return messages?.filter((message) => message.start >= start);
  }

  /** Lean's answers to one-line commands, run just above the declaration at the offset. Undefined where one errors. */
  async ask(text: string, offset: number, commands: string[], signal: AbortSignal): Promise<(string | undefined)[]> {
    const { start } = extentAt(text, offset);
    const messages = await this.below(text, start, signal, (run) => run(commands.map((command) => `${command}\n`).join(''), { signal }));
    return answers(messages ?? [], start, commands);
  }

  checker(text: string, site: Site): Checker {
    return new SiteChecker(this, text, site);
  }

  readySearchers(text: string, start: number): number {
    return this.search.idle(this.above(text, start).text).warm.length;
  }

  warm(text: string, start: number, signal: AbortSignal, most = Infinity): void {
    const above = this.above(text, start).text;
    const { warm, cold } = this.search.idle(above);
    for (const worker of cold.slice(0, Math.max(0, most - warm.length))) {
      // Whoever needs the worker next meets the same trouble, and reports it.
      this.search
        .use(worker, above, () =>
          this.within(LOAD_LIMIT_MS, worker, { text: above, headerEnd: outline(text).headerEnd, signal, fallback: above }),
        )
        .catch(() => undefined);
    }
  }

  async below<T>(
    text: string,
    start: number,
    signal: AbortSignal,
    work: (run: RunTail, searcher: { isLoaded: boolean; isUnindexed: boolean }) => Promise<T>,
  ): Promise<T> {
    const { shortening } = this;
    const { text: above, isUnindexed, back } = this.above(text, start);
    const moved = (messages: Message[]): Message[] => messages.map((each) => ({ ...each, start: back(each.start), end: back(each.end) }));
    const { headerEnd } = outline(text);
    let errorsAbove: Message[] = [];
    const result = await this.search.take(above, signal, (worker) => {
      const run: RunTail = async (tail, { fallback = '', enough, ...job }, limitMs = LOAD_LIMIT_MS) => {
        const said = await this.within(limitMs, worker, {
          ...job,
          enough: enough && ((soFar, unreported) => enough(moved(soFar), unreported)),
          text: above + tail,
          headerEnd,
          fallback: above + fallback,
        });
        errorsAbove = moved(said?.filter((message) => isError(message) && message.start < above.length) ?? []);
        return said && moved(said);
      };
      return work(run, { isLoaded: worker.text.startsWith(above) && worker.text !== '', isUnindexed });
    });
    if (!(await this.shorteningBroke(text, start, above, errorsAbove, signal))) return result;
    if (this.shortening === shortening) this.shortening = SHORTENINGS[SHORTENINGS.indexOf(shortening) + 1]!;
    return this.below(text, start, signal, work);
  }

  private above(text: string, start: number): SearchText {
    return searchText(text, start, this.shortening);
  }

  /** Now and then a definition or an attribute needs a proof above it. The sign is an error that the true text lacks. */
  private async shorteningBroke(text: string, start: number, above: string, errors: Message[], signal: AbortSignal): Promise<boolean> {
    if (errors.length === 0 || this.trusted.startsWith(above) || text.startsWith(above)) return false;
    const real = new Set(
      (await this.messages(text, { signal, upTo: start })).filter(isError).map((message) => commandAt(text, message.start)),
    );
    if (errors.some((message) => !real.has(commandAt(text, message.start)))) return true;
    this.trusted = above;
    return false;
  }

  private watch(paths: string[], loadedAt = Infinity): void {
    for (const path of [...paths, ...PROJECT_FILES.map((name) => join(this.toolchain.project.root, name))]) {
      const time = modified(path);
      const changedSince = time !== undefined && loadedAt < time && time < Date.now() + 1;
      if (!this.read.has(path)) this.read.set(path, changedSince ? loadedAt : time);
    }
  }

  /** Runs a job; undefined past the limit. A process that dies is replaced, once, unless the job follows it step by step. */
  private async within(limitMs: number, worker: Worker, job: Elaboration, retry = !job.onMark): Promise<Message[] | undefined> {
    vetSource(this.path, job.text);
    vetHeader(this, job.text.slice(0, job.headerEnd));
    await ensureManifest(this.toolchain, job.signal);
    try {
      const messages = await inTime(job.signal, limitMs, (signal) => worker.elaborate({ ...job, signal }));
      // What runs this long may never heed an edit, and would keep one of Lean's few threads for good.
      if (!messages) return void worker.stop();
      const problem = importProblem(this.path, messages, job.headerEnd);
      const exhausted = messages.some(({ text }) => /excessive memory consumption/.test(text));
      if (problem) {
        worker.stop();
        throw problem;
      }
      if (exhausted) throw worker.stop(OUT_OF_MEMORY);
      return messages;
    } catch (error) {
      if (error instanceof WorkerDied && retry && !error.onPurpose) return await this.within(limitMs, worker, job, false);
      throw error;
    } finally {
      this.lastUsed = Date.now();
    }
  }
}

/** Sorts messages by the one-line command, of those laid out from `start`, that they stand on. */
export function answers(messages: Message[], start: number, commands: string[]): (string | undefined)[] {
  return commands.map((command) => {
    const from = start;
    start += command.length + 1;
    const own = messages.filter((message) => from <= message.start && message.start < start && message.severity !== 'warning');
    return own.some(isError) ? undefined : own.map(({ text }) => text).join('\n');
  });
}

export async function buildImports(file: LeanFile, text: string, signal: AbortSignal): Promise<void> {
  const modules = outline(text)
    .imports.map(({ module }) => module)
    .filter((module) => !/^(Init|Std|Lean|Lake)(\.|$)/.test(module));
  if (modules.length > 0)
    await lakeBuild(
      file.toolchain,
      modules.map((module) => `+${module}`),
      signal,
    );
  file.stop();
}
