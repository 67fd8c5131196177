// Activation does as little as it can. The engine is loaded by the first command, and Lean by the first need for it.
import * as vscode from 'vscode';
import type { Diagnostics } from './diagnostics';
import { hasLeanExtension, isLean, LEAN_DOCUMENTS, OWN_LANGUAGE } from './documents';
import { guarded, log } from './notify';
import { Offers } from './offers';
import type { Session } from './session';

let diagnostics: Promise<Diagnostics> | undefined;

/** Without the Lean 4 extension, Lean files would be plain text. With it, they are its own. */
function assignLanguage(document: vscode.TextDocument): void {
  const wanted = hasLeanExtension() ? 'lean4' : OWN_LANGUAGE;
  const unclaimed = document.languageId === 'plaintext' || document.languageId === OWN_LANGUAGE;
  if (unclaimed && document.languageId !== wanted && isLean(document)) void vscode.languages.setTextDocumentLanguage(document, wanted);
}

function refresh(): void {
  const shown = vscode.window.visibleTextEditors.map(({ document }) => document).filter(isLean);
  shown.forEach(assignLanguage);
  if (shown.length) void vscode.commands.executeCommand('setContext', 'ratchet.active', true);
  const wanted = !hasLeanExtension() && vscode.workspace.getConfiguration('ratchet').get<boolean>('diagnostics')!;
  if (wanted && shown.length) diagnostics ??= import('./diagnostics').then(({ Diagnostics }) => new Diagnostics());
  void guarded(async () => (await diagnostics)?.update(wanted));
}

export function activate(context: vscode.ExtensionContext): void {
  const offers = new Offers();
  let started: Promise<Session> | undefined;
  const session = (): Promise<Session> => (started ??= import('./session').then(({ startSession }) => startSession(context, offers, async () => (await diagnostics)?.restart())));
  const commands: { command: string }[] = context.extension.packageJSON.contributes.commands;
  // The first look at the editors may load the language client, which need not hold up activation.
  const firstLook = setTimeout(refresh);

  context.subscriptions.push(
    log,
    offers.changed,
    { dispose: () => clearTimeout(firstLook) },
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, (...args) =>
        guarded(async () => {
          const [{ COMMANDS }, ready] = await Promise.all([import('./commands'), session()]);
          await COMMANDS[command]!(ready, ...(args as never[]));
        }),
      ),
    ),
    vscode.languages.registerCodeLensProvider(LEAN_DOCUMENTS, offers),
    vscode.languages.registerCodeActionsProvider(LEAN_DOCUMENTS, offers, { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] }),
    vscode.window.registerWebviewViewProvider('ratchet.tree', { resolveWebviewView: async (view) => (await session()).tree.attach(view) }),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    vscode.workspace.onDidOpenTextDocument(refresh),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length && refresh()),
    vscode.extensions.onDidChange(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('ratchet.codeLens')) offers.changed.fire();
      if (change.affectsConfiguration('ratchet.diagnostics')) refresh();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await (await diagnostics)?.update(false);
}
