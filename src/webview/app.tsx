import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import { HostContext, type Host } from './actions';
import { STATUSES } from './appearance';
import { Details } from './details';
import { statusOf, type Status } from './store';
import { Tree } from './tree';
import { Button, Icon } from './widgets';

const FILTER_FROM_RUNS = 6;
const USUAL_SPLIT = 0.55;

function Welcome(): VNode {
  const { send } = useContext(HostContext);
  const command = (name: 'prove' | 'setUpModel' | 'openRun') => () => send({ type: 'command', command: name });
  return (
    <div class="welcome">
      <p>
        Put the cursor on a <span class="lean">sorry</span> or a red tactic and start a run. Each attempt appears here with Lean’s answer,
        and why it was kept or dropped.
      </p>
      <Button action={{ label: 'Prove Goal at Cursor', icon: 'play', rank: 'primary', run: command('prove') }} />
      <p>No model is needed. One helps with harder goals.</p>
      <Button action={{ label: 'Set Up a Model', icon: 'settings-gear', rank: 'secondary', run: command('setUpModel') }} />
      <Button action={{ label: 'Open a Saved Run', icon: 'folder-opened', rank: 'secondary', run: command('openRun') }} />
    </div>
  );
}

function Filter(): VNode {
  const { store } = useContext(HostContext);
  const { text, status } = store.filter;
  const all = [...store.runs.values()].map(statusOf);
  return (
    <div class="filter" role="search">
      <input
        type="text"
        aria-label="Filter by name or file"
        placeholder="Filter by name or file"
        value={text}
        onInput={(event) => store.update({ filter: { status, text: event.currentTarget.value } })}
      />
      {(Object.keys(STATUSES) as Status[]).map((each) => {
        const amount = all.filter((other) => other === each).length;
        const label = `${STATUSES[each].label}: ${amount}`;
        const choose = (): void => store.update({ filter: { text, status: status === each ? undefined : each } });
        return (
          (amount > 0 || status === each) && (
            <button
              key={each}
              type="button"
              class="icon-button"
              title={label}
              aria-label={label}
              aria-pressed={status === each}
              onClick={choose}
            >
              <Icon {...STATUSES[each]} />
              {amount}
            </button>
          )
        );
      })}
    </div>
  );
}

function Sash({ beside }: { beside: boolean }): VNode {
  const { store } = useContext(HostContext);
  const { split = USUAL_SPLIT } = store;
  const move = (to: number): void => store.update({ split: Math.min(Math.max(to, 0.15), 0.85) });
  const drag = (sash: HTMLElement, event: PointerEvent): void => {
    const { left, top, width, height } = sash.parentElement!.getBoundingClientRect();
    if (sash.hasPointerCapture(event.pointerId)) move(beside ? (event.clientX - left) / width : (event.clientY - top) / height);
  };
  const press = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -0.05, ArrowUp: -0.05, ArrowRight: 0.05, ArrowDown: 0.05 }[event.key];
    if (!step) return;
    event.preventDefault();
    move(split + step);
  };
  return (
    <div
      class="sash"
      role="separator"
      aria-label="Size of the tree"
      aria-orientation={beside ? 'vertical' : 'horizontal'}
      aria-valuenow={Math.round(split * 100)}
      tabIndex={0}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => drag(event.currentTarget, event)}
      onKeyDown={press}
    />
  );
}

function Panes(): VNode {
  const { store } = useContext(HostContext);
  const [beside, setBeside] = useState(false);
  useLayoutEffect(() => {
    const wide = matchMedia('(min-width: 720px)');
    const follow = (): void => setBeside(wide.matches);
    follow();
    wide.addEventListener('change', follow);
    return () => wide.removeEventListener('change', follow);
  }, []);
  const node = store.rows[store.selection]?.node;
  const share = `${(store.split ?? USUAL_SPLIT) * 100}%`;
  // Most runs are a few rows, and in a side bar their details then follow at once.
  const fits = !beside && store.split === undefined;
  return (
    <div class={beside ? 'panes beside' : 'panes'}>
      <div class="master" style={fits ? { maxHeight: share } : { flexBasis: share }}>
        {(store.runs.size >= FILTER_FROM_RUNS || store.filter.text || store.filter.status) && <Filter />}
        {!node && <p class="nothing">No run matches.</p>}
        <Tree />
      </div>
      {node && <Details node={node} />}
      {node && <Sash beside={beside} />}
      <div class="unseen" role="status">
        {store.announcement}
      </div>
    </div>
  );
}

export const App = ({ host }: { host: Host }): VNode => (
  // A fresh value, so that every reader of the store is drawn again.
  <HostContext.Provider value={{ ...host }}>{host.store.runs.size ? <Panes /> : <Welcome />}</HostContext.Provider>
);

/** Calls `draw` at most once a frame, however fast the store changes. */
export function eachFrame(draw: () => void): () => void {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  };
}
