import * as vscode from 'vscode';
import type { Span } from '../text/text';
import { textOf } from './documents';
import { History } from './history';

/** Keeps a history of each document that Ratchet has worked on, for as long as it is open. */
export class Tracker implements vscode.Disposable {
  private readonly histories = new WeakMap<vscode.TextDocument, History>();

  private readonly subscription = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
    // The editor gives every line of a document the same ending.
    const carriageReturns = document.eol === vscode.EndOfLine.CRLF ? 1 : 0;
    for (const { range, rangeOffset, rangeLength, text } of contentChanges) {
      this.histories.get(document)?.record({
        start: rangeOffset - range.start.line * carriageReturns,
        end: rangeOffset + rangeLength - range.end.line * carriageReturns,
        text: text.replaceAll('\r\n', '\n'),
      });
    }
    if (reason === vscode.TextDocumentChangeReason.Undo) this.histories.get(document)?.revisit(textOf(document));
  });

  /** The document's text, whose spans can be followed from now on. */
  snapshot(document: vscode.TextDocument): string {
    const text = textOf(document);
    this.historyOf(document).mark(text);
    return text;
  }

  /** Where a span of an earlier text lies now; nothing if the user has changed it. */
  follow(document: vscode.TextDocument, before: string, span: Span): Span | undefined {
    return this.historyOf(document).follow(before, textOf(document), span);
  }

  private historyOf(document: vscode.TextDocument): History {
    const history = this.histories.get(document) ?? new History();
    this.histories.set(document, history);
    return history;
  }

  dispose(): void {
    this.subscription.dispose();
  }
}
