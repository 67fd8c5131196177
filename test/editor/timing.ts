// The part of scripts/bench-editor.mjs that runs inside the editor.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { connectOutput, connectWindow, execute, positionOf, undo, until, write } from './suite/support';

const REPEATS = 3;
/** Lets the server that shows Lean's messages finish with the undone text. */
const SETTLE_MS = 1000;

const GOALS = [
  'theorem t (a b : Nat) : a + b = b + a := by\n  sorry',
  'theorem t (xs : List Nat) : (xs ++ xs).length = 2 * xs.length := by\n  sorry',
  'theorem t (p q : Prop) (h : p ∧ q) : q ∧ p := by\n  sorry',
];
const SLIPS = [
  'theorem t (a b : Nat) : a + b = b + a := by\n  rw [Nat.add_com]',
  'theorem t (f : Nat → Nat) (a b : Nat) (h : a = b) (g : f a = 0) : f b = 0 := by\n  rw [h]\n  exact g',
  'theorem t (xs : List Nat) : xs ++ [] = xs := by\n  simp\n  rfl',
  'theorem t (p q : Prop) (h : p ∧ q) : q ∧ p := by\n  exact ⟨h.1, h.2⟩',
  'def double (n : Nat) := n + n\ntheorem t (n : Nat) : double n = 2 * n := by\n  omega',
];

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];
const shown = (ms: number | undefined): string => (ms === undefined ? 'no edit' : `${Math.round(ms)} ms`);

/** Milliseconds from the command to its edit, which is then undone. */
async function time(command: string, document: vscode.TextDocument, position: vscode.Position): Promise<number | undefined> {
  await sleep(SETTLE_MS);
  let edited: number | undefined;
  const watch = vscode.workspace.onDidChangeTextDocument((change) => change.document === document && (edited ??= performance.now()));
  const began = performance.now();
  await execute(command, document.uri, position);
  watch.dispose();
  if (edited === undefined) return undefined;
  await undo(document);
  return edited - began;
}

async function placeIn(document: vscode.TextDocument, command: string, line?: string): Promise<vscode.Position> {
  if (line) return new vscode.Position(Number(line) - 1, 0);
  if (command === 'ratchet.prove') return positionOf(document, 'sorry');
  return (
    await until('an error', () =>
      vscode.languages.getDiagnostics(document.uri).find(({ severity }) => severity === vscode.DiagnosticSeverity.Error),
    )
  ).range.start;
}

/** The first run on a file starts Ratchet's Lean processes. The warm figure is the median of the runs after it. */
async function coldAndWarm(command: string, document: vscode.TextDocument, position: vscode.Position) {
  const first = await time(command, document, position);
  const later: (number | undefined)[] = [];
  while (first !== undefined && later.length < REPEATS) later.push(await time(command, document, position));
  return { first, warm: median(later.filter((ms) => ms !== undefined)) as number | undefined };
}

/** One hole and one slip below the given text. Only the first command finds Lean cold. */
async function eachCommand(log: (line: string) => void, above: string): Promise<void> {
  const text = `${above}\n${GOALS[1].replace(' t ', ' timedGoal ')}\n\n${SLIPS[1].replace(' t ', ' timedSlip ')}\n`;
  const { document } = await vscode.window.showTextDocument(write(`Below${above.length}.lean`, text));
  log(`On a file of ${document.lineCount} lines:`);
  for (const command of ['prove', 'repair', 'proveFile', 'repairFile']) {
    const position = document.positionAt(text.lastIndexOf(command === 'prove' ? 'sorry' : 'rw [h]'));
    const { first, warm } = await coldAndWarm(`ratchet.${command}`, document, position);
    log(`  ${command}: first ${shown(first)}, warm ${shown(warm)}`);
  }
  await execute('workbench.action.revertAndCloseActiveEditor');
}

async function measure(log: (line: string) => void, title: string, command: string, cases: string[]): Promise<void> {
  const warm: number[] = [];
  for (const each of cases) {
    const [, path, line] = /^(.*?)(?::(\d+))?$/.exec(each)!;
    const { document } = await vscode.window.showTextDocument(vscode.Uri.file(path));
    const position = await placeIn(document, command, line);
    const times = await coldAndWarm(command, document, position);
    if (times.warm !== undefined) warm.push(times.warm);
    log(`  ${basename(each)}: first ${shown(times.first)}, warm ${shown(times.warm)}`);
    await execute('workbench.action.revertAndCloseActiveEditor');
  }
  log(`${title}: median ${shown(median(warm))} with Lean running, over the ${warm.length} of ${cases.length} that made an edit`);
}

export async function run(): Promise<void> {
  const { log, end } = await connectOutput();
  await connectWindow();
  await sleep(3 * SETTLE_MS);
  const extension = vscode.extensions.getExtension('lean-ratchet.lean-ratchet')!;
  if (extension.isActive) throw new Error('The extension was activated before it could be timed.');
  const began = performance.now();
  await extension.activate();
  log(`Activation, with loading the bundle: ${shown(performance.now() - began)}`);

  const written = (name: string, texts: string[]): string[] =>
    texts.map((text, index) => write(`${name}${index + 1}.lean`, `${text}\n`).fsPath);
  const given: string[] = JSON.parse(process.env.RATCHET_CASES!);
  await measure(log, 'Easy goals', 'ratchet.prove', written('Goal', GOALS));
  await measure(log, 'Repairs', 'ratchet.repair', given.length > 0 ? given : written('Slip', SLIPS));
  await eachCommand(log, '');
  if (process.env.RATCHET_ABOVE) await eachCommand(log, readFileSync(process.env.RATCHET_ABOVE, 'utf8'));
  await end();
}
