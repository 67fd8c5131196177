// The ways in: a code lens and a quick fix on each hole, and a quick fix on each error in a proof. None needs Lean.
import * as vscode from 'vscode';
import { isDependency } from '../lean/project';
import { proposeHoles } from '../syntax/holes';
import { commandAt, THEOREMS, type Command } from '../syntax/outline';
import { blocksIn } from '../syntax/steps';
import type { Target } from '../syntax/target';
import { contains, slice, type Span } from '../text/text';
import { isLeanError, offsetOf, pathOf, rangesIn, textOf } from './documents';

/** A run that is going on, at its place in the document's present text. */
export interface Busy {
  span: Span;
  run: string;
  title: string;
}

const isTheorem = ({ keyword }: Command): boolean => THEOREMS.has(keyword) || keyword === 'example';

/** Only Lean can tell a proof from data, but a definition whose whole value is missing is nearly always data. */
function likelyHoles(text: string): Target[] {
  return proposeHoles(text).filter(({ site }) => {
    const { keyword, body } = commandAt(text, site.start)!;
    return !(/^(def|abbrev|opaque)$/.test(keyword) && body && /^(by\s+)?(sorry|admit)$/.test(slice(text, body).trim()));
  });
}

/** The place to repair for an error, if it belongs to a proof. */
function repairPlace(text: string, offset: number, message: string): number | undefined {
  let command = commandAt(text, offset);
  // An unfinished proof is reported on the token after it.
  if (command && offset === command.start && /^unexpected|^expected/.test(message)) command = commandAt(text, offset - 1);
  if (!command?.body) return undefined;
  const at = Math.min(offset, command.end);
  // Termination and the kernel's complaints sit on the name.
  if (isTheorem(command)) return at >= command.body.start || (command.name && contains(command.name, at)) ? at : undefined;
  return blocksIn(text, command.body).some((block) => contains(block, at)) || text.startsWith('by', at) ? at : undefined;
}

function quickFix(title: string, command: string, uri: vscode.Uri, position: vscode.Position): vscode.CodeAction {
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.command = { title, command, arguments: [uri, position] };
  return action;
}

export class Offers implements vscode.CodeLensProvider, vscode.CodeActionProvider {
  readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  /** Set once there can be runs. */
  busyIn?: (document: vscode.TextDocument) => Busy[];

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    if (!vscode.workspace.getConfiguration('ratchet', document.uri).get('codeLens') || isDependency(pathOf(document.uri))) return [];
    const text = textOf(document);
    const rangeOf = rangesIn(text);
    const busy = this.busyIn?.(document) ?? [];
    const idle = likelyHoles(text).filter(({ site }) => !busy.some(({ span }) => span.start === site.start));
    return [
      ...idle.map(({ site }) => {
        const range = rangeOf(site);
        return new vscode.CodeLens(range, {
          title: 'Prove',
          tooltip: 'Prove this goal with Ratchet',
          command: 'ratchet.prove',
          arguments: [document.uri, range.start],
        });
      }),
      ...busy.flatMap(({ span, run, title }) => [
        new vscode.CodeLens(rangeOf(span), {
          title: `${title}…`,
          tooltip: 'Show the proof tree',
          command: 'ratchet.showTree',
          arguments: [run],
        }),
        new vscode.CodeLens(rangeOf(span), { title: 'Cancel', command: 'ratchet.cancel', arguments: [run] }),
      ]),
    ];
  }

  provideCodeActions(document: vscode.TextDocument, range: vscode.Range, { diagnostics }: vscode.CodeActionContext): vscode.CodeAction[] {
    if (isDependency(pathOf(document.uri))) return [];
    const text = textOf(document);
    const rangeOf = rangesIn(text);
    const actions: vscode.CodeAction[] = [];
    const errors = diagnostics.filter(isLeanError);
    const [place] = errors.flatMap((error) => repairPlace(text, offsetOf(text, error.range.start), error.message) ?? []);
    if (place !== undefined) {
      const repair = quickFix('Repair with Ratchet', 'ratchet.repair', document.uri, rangeOf({ start: place, end: place }).start);
      actions.push(Object.assign(repair, { diagnostics: errors, isPreferred: true }));
    }
    const hole = likelyHoles(text)
      .map(({ site }) => rangeOf(site))
      .find((site) => site.intersection(range));
    const stopsEarly = errors.find(({ message }) => message.startsWith('unsolved goals'));
    const goal = hole ?? stopsEarly?.range;
    if (goal) actions.push(quickFix('Prove with Ratchet', 'ratchet.prove', document.uri, goal.start));
    if (errors.some(({ message }) => message.startsWith('Imports are out of date')))
      actions.push(quickFix('Build Imports with Ratchet', 'ratchet.buildImports', document.uri, range.start));
    return actions;
  }
}
