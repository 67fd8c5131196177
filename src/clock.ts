// Time limits. Every one is made here, because Node 20 may collect an `AbortSignal.timeout` that only an
// `AbortSignal.any` refers to before it fires (nodejs/node#57867).

/** The reason to give when a limit or a better result, not the user, ends some work. */
export const superseded = (): DOMException => new DOMException('No longer needed.', 'TimeoutError');
export const isTimeout = (reason: unknown): boolean => reason instanceof DOMException && reason.name === 'TimeoutError';

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A signal that fires with `signal`, or after the time. It does not keep the process alive. */
export function withTimeLimit(signal: AbortSignal, limitMs: number): AbortSignal {
  if (limitMs > LONGEST_TIMER_MS) return signal;
  const late = new AbortController();
  setTimeout(() => late.abort(superseded()), limitMs).unref();
  return AbortSignal.any([signal, late.signal]);
}

/** Runs the work for at most this long, and resolves to nothing if the time runs out. It rejects when `signal` fires. */
export async function inTime<T>(signal: AbortSignal, limitMs: number, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const late = new AbortController();
  const timer = limitMs > LONGEST_TIMER_MS ? undefined : setTimeout(() => late.abort(superseded()), limitMs);
  try {
    return await work(AbortSignal.any([signal, late.signal]));
  } catch (error) {
    if (signal.aborted || !late.signal.aborted || !isTimeout(error)) throw error;
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** Waits for work that goes on whether or not anyone waits. It rejects when `signal` fires. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
