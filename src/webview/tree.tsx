// An ARIA tree that draws only the rows in sight. The focus stays on the tree, and `aria-activedescendant` names the row.
import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { countBefore } from '../text/text';
import { HostContext } from './actions';
import { handleKey } from './keys';
import { domId, heightOf, TreeRow } from './row';

const OVERSCAN_PX = 200;

export function Tree(): VNode {
  const host = useContext(HostContext);
  const { rows, selection, reveals } = host.store;
  const element = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState({ top: 0, height: 0, width: 0 });
  const anchor = useRef<{ key: string; offset: number } | undefined>(undefined);

  /** Where each row begins, and lastly where the tree ends. */
  const tops = useMemo(() => {
    const found = [0];
    for (const { node } of rows) found.push(found.at(-1)! + heightOf(node, viewport.width));
    return found;
  }, [rows, viewport.width]);
  const rowAt = (y: number): number => Math.min(Math.max(countBefore(tops, (top) => top <= y) - 1, 0), rows.length - 1);

  const measure = (): void => {
    const { scrollTop: top, clientHeight: height, offsetWidth: width } = element.current!;
    setViewport((old) => (old.top === top && old.height === height && old.width === width ? old : { top, height, width }));
  };
  const scrolled = (): void => {
    const { scrollTop } = element.current!;
    const index = rowAt(scrollTop);
    anchor.current = scrollTop > 0 && rows[index] ? { key: rows[index].node.key, offset: scrollTop - tops[index]! } : undefined;
    measure();
  };

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);

  // Rows that arrive above must not move what is being read.
  useLayoutEffect(() => {
    const { scrollTop } = element.current!;
    const index = anchor.current ? rows.findIndex(({ node }) => node.key === anchor.current!.key) : -1;
    // By the difference, because the person may have scrolled on since the last scroll event.
    const moved = index < 0 ? 0 : tops[index]! + anchor.current!.offset - viewport.top;
    if (moved) element.current!.scrollTop = scrollTop + moved;
    scrolled();
  }, [tops]);

  useLayoutEffect(() => {
    const tree = element.current!;
    if (rows.length) tree.scrollTop = Math.min(Math.max(tree.scrollTop, tops[selection + 1]! - tree.clientHeight), tops[selection]!);
    scrolled();
  }, [reveals]);

  const press = (event: KeyboardEvent): void => {
    if (!handleKey(event, host, (pages) => rowAt(tops[host.store.selection]! + pages * viewport.height))) return;
    event.preventDefault();
    // VS Code would otherwise act on the key as well.
    event.stopPropagation();
  };

  const [first, last] = [rowAt(viewport.top - OVERSCAN_PX), rowAt(viewport.top + viewport.height + OVERSCAN_PX)];
  const drawn = rows.length ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : [];
  if (rows.length && selection < first) drawn.unshift(selection);
  if (rows.length && selection > last) drawn.push(selection);

  return (
    <div
      ref={element}
      id="tree"
      role="tree"
      aria-label="Proof attempts"
      aria-activedescendant={rows[selection] && domId(rows[selection].node)}
      tabIndex={0}
      onScroll={scrolled}
      onKeyDown={press}
      onFocusIn={(event) => event.target !== event.currentTarget && event.currentTarget.focus()}
    >
      <div role="none" class="rows" style={{ height: `${tops.at(-1)}px` }}>
        {drawn.map((index) => (
          <TreeRow
            key={rows[index]!.node.key}
            row={rows[index]!}
            top={tops[index]!}
            width={viewport.width}
            selected={index === selection}
          />
        ))}
      </div>
    </div>
  );
}
