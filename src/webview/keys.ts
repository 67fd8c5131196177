// The keys of the WAI-ARIA tree pattern, and a few of VS Code's own.
import { actionsFor, type Host } from './actions';
import { titleOf } from './appearance';
import type { TreeNode } from './model';

const TYPING_PAUSE_MS = 700;
let typed = { text: '', at: -Infinity };

const nameOf = (node: TreeNode): string => (node.type === 'attempt' && node.on ? node.event.proof : titleOf(node)).toLowerCase();

/** Returns whether the key was the tree's. `rowAfterPages` gives the row that many screens from the selection. */
export function handleKey(event: KeyboardEvent, host: Host, rowAfterPages: (pages: number) => number): boolean {
  const { store } = host;
  const { rows, selection } = store;
  const row = rows[selection];
  if (!row || event.altKey) return false;
  const { node, open } = row;
  const go = (index: number): void => store.select(rows[Math.min(Math.max(index, 0), rows.length - 1)]!.node);
  const act = (label: string): void =>
    actionsFor(node, host)
      .find((action) => action.label === label)
      ?.run();
  const collapseAll = (): void => {
    store.select(node.run);
    store.setOpen([...store.runs.values()], false);
  };
  const keys: Record<string, () => unknown> =
    event.ctrlKey || event.metaKey
      ? { c: () => act('Copy'), ArrowLeft: collapseAll, Backspace: () => act('Dismiss') }
      : {
          ArrowDown: () => go(selection + 1),
          ArrowUp: () => go(selection - 1),
          ArrowRight: () => (open === false ? store.setOpen([node], true) : open && node.children.length && go(selection + 1)),
          ArrowLeft: () => (open ? store.setOpen([node], false) : node.parent && store.select(node.parent)),
          Home: () => go(0),
          End: () => go(Infinity),
          PageDown: () => go(rowAfterPages(1)),
          PageUp: () => go(rowAfterPages(-1)),
          Enter: () => document.getElementById('details')?.focus(),
          Delete: () => act('Dismiss'),
          '*': () => store.setOpen(node.parent?.children ?? [...store.runs.values()], true),
        };
  const command = keys[event.key];
  if (command) {
    typed = { text: '', at: -Infinity };
    command();
    return true;
  }
  if (event.ctrlKey || event.metaKey || [...event.key].length !== 1) return false;
  const text = (event.timeStamp - typed.at < TYPING_PAUSE_MS ? typed.text : '') + event.key.toLowerCase();
  if (text === ' ') {
    if (open !== undefined) store.setOpen([node], !open);
    return true;
  }
  typed = { text, at: event.timeStamp };
  const from = text.length === 1 ? selection + 1 : selection;
  const match = [...rows.slice(from), ...rows.slice(0, from)].find((each) => nameOf(each.node).startsWith(text));
  if (match) store.select(match.node);
  return true;
}
