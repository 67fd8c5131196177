import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

type Tone = 'good' | 'bad' | 'warn' | 'info' | 'muted';

export interface Glyph {
  /** A codicon's name. */
  name: string;
  tone?: Tone;
}

export interface Action {
  label: string;
  icon: string;
  run(): void;
  /** `primary` and `secondary` are written out in the details; the rest are icons. */
  rank?: 'primary' | 'secondary';
  /** It is also offered on the row. */
  inline?: boolean;
}

export const Icon = ({ name, tone }: Glyph): VNode => <span class={`codicon codicon-${name} ${tone ?? ''}`} aria-hidden="true" />;

export function IconButton({ action, tabIndex }: { action: Action; tabIndex?: number }): VNode {
  // Nothing else on the page shows that a copy happened.
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1200);
    return () => clearTimeout(timer);
  }, [copied]);
  const click = (event: Event): void => {
    event.stopPropagation();
    action.run();
    setCopied(action.icon === 'copy');
  };
  return (
    <button type="button" class="icon-button" title={action.label} aria-label={action.label} tabIndex={tabIndex} onClick={click}>
      <Icon name={copied ? 'check' : action.icon} />
    </button>
  );
}

export const Button = ({ action }: { action: Action }): VNode => (
  <button type="button" class={`button ${action.rank}`} aria-label={action.label} onClick={() => action.run()}>
    <Icon name={action.icon} />
    {action.label}
  </button>
);

export const Section = ({ title, children }: { title: string; children: ComponentChildren }): VNode => (
  <section>
    <h3>{title}</h3>
    {children}
  </section>
);

/** Its content is made only once it is opened, since a prompt can be long. */
export function Fold({ summary, children }: { summary: ComponentChildren; children: ComponentChildren }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span>{summary}</span>
      </summary>
      {open && children}
    </details>
  );
}

/** Whole seconds since `began`, ticking. */
export function Clock({ began }: { began: number }): VNode {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(performance.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((performance.now() - began) / 1000);
  return <>{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`}</>;
}
