import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { configure, execute, fenced, open, page, palette, press, show, statusBar, toast, undo, until, useModel } from './support';

const SLIP = 'theorem swap (a b : Nat) : a + b = b + a := by\n  -- mine\n  rw [Nat.add_com]\n';
const MENDED = SLIP.replace('add_com', 'add_comm');

const errorsOf = ({ uri }: vscode.TextDocument) =>
  vscode.languages.getDiagnostics(uri).filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error);

describe('repair', () => {
  it("repairs through the light bulb on Lean's own error, and says what changed", async () => {
    const document = await open(SLIP, 'theorem');
    await until("Lean's error", () => errorsOf(document).length);
    await page.locator('.squiggly-error').first().waitFor();
    await show(document, 'add_com');
    const fix = page.locator('.action-widget').getByText('Repair with Ratchet');
    // The bulb moves, and its menu closes, whenever Lean's messages arrive. Playwright's own retries would scroll the editor.
    await until('the menu', async () => {
      if (await fix.isVisible()) return true;
      const box = await page
        .locator('.lightBulbWidget:visible')
        .boundingBox({ timeout: 1000 })
        .catch(() => null);
      if (box) await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
      return fix.waitFor({ timeout: 2000 }).then(
        () => true,
        () => false,
      );
    });
    // The menu ignores the pointer until it has moved.
    await fix.hover({ force: true });
    await fix.click();
    await until('the repair', () => document.getText() === MENDED);
    await statusBar()
      .getByText(/Repaired swap: .*add_comm/)
      .waitFor();
    await until('the error to go', () => errorsOf(document).length === 0);
    await undo(document);
    assert.equal(document.getText(), SLIP);
  });

  it('repairs from the palette and the key, and when asked to prove a red proof', async () => {
    const document = await open(SLIP, 'rw');
    for (const way of [() => palette('Ratchet: Repair Tactic at Cursor'), () => page.keyboard.press('Shift+Alt+X')]) {
      await way();
      await until('the repair', () => document.getText() === MENDED);
      await undo(document);
    }
    await execute('ratchet.prove');
    assert.equal(document.getText(), MENDED);
  });

  it('offers no quick fix on an error in a statement, and does not edit it', async () => {
    const text = 'theorem bad (a : Natt.Foo) : a = a := by\n  rfl\n';
    const document = await open(text, 'Natt');
    const [error] = await until("Lean's error", () => errorsOf(document).length > 0 && errorsOf(document));
    const fixes = await vscode.commands.executeCommand<vscode.CodeAction[]>('vscode.executeCodeActionProvider', document.uri, error.range);
    assert.deepEqual(
      fixes.filter(({ title }) => title.includes('Ratchet')),
      [],
    );
    await execute('ratchet.repair');
    await toast(/statement/).waitFor();
    assert.equal(document.getText(), text);
  });

  it('applies one step that passes, and says that more is red', async () => {
    const text = 'opaque P : Prop\ntheorem more (a b : Nat) : a + b = b + a ∧ P := by\n  constructor\n  · rw [Nat.add_com]\n  · omega\n';
    const document = await open(text, 'rw');
    await configure({ timeout: 4 });
    await execute('ratchet.repair');
    await toast('more is red').waitFor();
    assert.equal(document.getText(), text.replace('add_com', 'add_comm'));
  });

  it('offers a rewrite where no small repair exists, and rewrites on command', async () => {
    const text = 'theorem far (a b : Nat) : a + b = b + a := by\n  intro x\n  exact x\n';
    const document = await open(text, 'intro');
    await configure({ automation: false });
    await execute('ratchet.repair');
    await useModel(({ prompt }) => fenced(/whole|complete|revis/i.test(prompt) ? 'omega' : 'done'));
    assert.equal(document.getText(), text);
    await press('Could not repair far', 'Rewrite Proof');
    await until('the rewrite', () => /by\s+omega\n$/.test(document.getText()));
    await undo(document);
    await execute('ratchet.rewrite');
    assert.match(document.getText(), /by\s+omega\n$/);
  });
});
