import type { Check } from '../lean/types';
import type { EventOf, RunEvent, StageKind } from './events';

type Unstamped<Event> = Event extends unknown ? Omit<Event, 'at'> : never;
type Fields<Type extends RunEvent['type']> = Omit<EventOf<Type>, 'type' | 'at' | 'id'>;

/** Numbers and timestamps one run's events. */
export class Trace {
  private readonly began = performance.now();
  private lastId = 0;

  constructor(private readonly listener: (event: RunEvent) => void) {}

  get elapsedMs(): number {
    return Math.round(performance.now() - this.began);
  }

  emit(event: Unstamped<RunEvent>): void {
    this.listener({ ...event, at: this.elapsedMs });
  }

  stage(kind: StageKind, title: string, parent?: number): number {
    this.emit({ type: 'stage', id: ++this.lastId, kind, title, parent });
    return this.lastId;
  }

  attempt(fields: Omit<Fields<'attempt'>, keyof Check>, { status, errors, goals, ms }: Check): number {
    this.emit({ type: 'attempt', id: ++this.lastId, ...fields, status: status === 'skipped' ? 'timeout' : status, errors, goals, ms });
    return this.lastId;
  }

  call(fields: Fields<'call'>): void {
    this.emit({ type: 'call', id: ++this.lastId, ...fields });
  }

  state(fields: Fields<'state'>): number {
    this.emit({ type: 'state', id: ++this.lastId, ...fields });
    return this.lastId;
  }

  tries(stage: number, scripts: readonly string[], ms: number): void {
    this.emit({ type: 'tries', stage, count: scripts.length, ms: Math.round(ms), examples: scripts.slice(0, 3) });
  }

  note(text: string, level: 'info' | 'warning' = 'info', stage?: number): void {
    this.emit({ type: 'note', stage, level, text });
  }
}
