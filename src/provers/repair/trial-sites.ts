// Where candidate repairs are tried: as late in the proof as they allow, so that Lean redoes as little as it can.
import type { LeanFile } from '../../lean/file';
import type { Checker, Message } from '../../lean/types';
import { exactlyAt } from '../../syntax/script';
import type { Site } from '../../syntax/target';
import { applyEdits, columnAt, lineEnd, slice, type Edit, type Span } from '../../text/text';
import type { Fault, Scope, Suspect } from './fault';

/** How the text being repaired, a declaration or a script, meets Lean. All offsets are into that text. */
export interface RepairHost {
  /** Where the declaration is in the file. */
  at: number;
  /** Undefined if Lean takes too long. */
  messages: (text: string) => Promise<Message[] | undefined>;
  /** The same with every linter's warnings, where `messages` lacks them. */
  lints?: RepairHost['messages'];
  /** Whether deprecated names are to go from all of the text, and not only from the lines that a fix changes. */
  upgrades?: boolean;
  /** The proof that an error lies in, if it lies in one. */
  editableFor(text: string, error: Message): Promise<Scope | undefined>;
  /** The whole file with this text in it, and the site's place there. */
  embed(text: string, site: Site): { text: string; site: Site };
  /** Takes a text that has no error. Resolves to why not, if it refuses. */
  accept(text: string, summaries: string[]): Promise<string | undefined>;
}

/** A site that runs to the end of its scope. */
export interface TrialSite {
  scope: Scope;
  site: Site;
  checker: Checker;
  /** The mean time of a script here so far. */
  ms: number;
}

/** The places of one text, each made once, since a checker remembers its goals. */
export class TrialSites {
  private readonly known = new Map<string, TrialSite>();

  constructor(
    private readonly file: LeanFile,
    private readonly host: RepairHost,
    private readonly text: string,
  ) {}

  /** The place at a step. It begins with the first step on that line, so that the columns of its script hold. */
  at(scope: Scope, index: number): TrialSite | undefined {
    if (scope.mode === 'whole') return undefined;
    const step =
      index < scope.steps.length
        ? scope.steps.findLast(({ tokens }, own) => own <= index && (own === 0 || tokens[0]!.margin >= 0))
        : undefined;
    const column = !step && scope.steps.length ? columnAt(this.text, scope.start) : undefined;
    const site: Site = { start: step?.start ?? scope.end, end: scope.end, mode: scope.mode, column };
    const key = `${scope.start} ${site.start} ${site.end} ${site.mode}`;
    if (!this.known.has(key)) {
      const embedded = this.host.embed(this.text, site);
      this.known.set(key, { scope, site, checker: this.file.checker(embedded.text, embedded.site), ms: 0 });
    }
    return this.known.get(key);
  }

  /** The latest place that holds both the edit and the error. There is none where only the whole declaration can tell. */
  for(fault: Fault, suspect: Suspect, edit: Edit): TrialSite | undefined {
    if (fault.kind === 'syntax' || fault.kind === 'termination') return undefined;
    const holds = ({ start, end }: Span): boolean =>
      start <= edit.start && (edit.end <= end || (edit.start === edit.end && edit.end <= lineEnd(this.text, end)));
    const { scope, index, red } = fault.suspects.slice(fault.suspects.indexOf(suspect)).find((each) => holds(each.scope)) ?? {};
    if (!scope) return holds(fault.editable) ? this.at(fault.editable, 0) : undefined;
    const edited =
      edit.start >= scope.end && edit.start === edit.end ? Infinity : scope.steps.findLastIndex(({ start }) => start <= edit.start);
    // No script can be tried where no goal is left.
    return this.at(scope, Math.max(0, Math.min(edited, index! - (red && fault.kind === 'no-goals' ? 1 : 0))));
  }
}

/** The text from a place up to `end`, with the edit made, as a column-0 script. */
export function scriptAt(text: string, { site, scope }: TrialSite, edit?: Edit, end = site.end): string {
  const edits = edit ? [{ ...edit, start: edit.start - site.start, end: edit.end - site.start }] : [];
  const written = applyEdits(slice(text, { start: site.start, end: Math.max(end, edit?.end ?? 0) }), edits);
  const column = columnAt(text, scope.start);
  if (site.mode === 'term') return exactlyAt(written, column);
  const margins = [...written.matchAll(/\n( *)\S/g)].map((match) => match[1]!.length);
  // In `by induction n with`, the arms below may stand to the left of the tactic.
  const hanging = Math.min(column, ...margins) < column && !scope.steps.slice(1).some(({ tokens }) => tokens[0]!.margin >= 0);
  const spare = hanging ? Math.min(...margins) - 2 : column;
  const script = written.replace(/\n( *)/g, (_, margin: string) => `\n${' '.repeat(Math.max(0, margin.length - spare))}`);
  return script.replace(/^[\s;]+|[\s;]+$/g, '');
}
