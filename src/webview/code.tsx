// Lean on the page. Text only ever becomes text nodes.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ScriptError } from '../lean/types';
import { Lines } from '../text/text';
import { diff, goalMarks, highlight, type Piece } from './highlight';
import { Icon } from './widgets';

const spans = (pieces: readonly Piece[]): (VNode | string)[] =>
  pieces.map(({ text, classes }) => (classes ? <span class={classes}>{text}</span> : text));

const hanging = (pieces: readonly Piece[]): Record<string, number> => ({ '--indent': Math.min(pieces[0]?.text.search(/[^ ]|$/) ?? 0, 12) });

/** Prose in which `quoted` parts are set as code. No other markup is read. */
export const Prose = ({ text }: { text: string }): VNode => (
  <>{text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 ? <span class="quoted">{part}</span> : part))}</>
);

export const Paragraph = ({ text }: { text: string }): VNode => (
  <p class="prose">
    <Prose text={text} />
  </p>
);

/** As much of a script as fits on one line. */
export function Snippet({ text }: { text: string }): VNode {
  return useMemo(() => {
    const lines = highlight(
      text
        .slice(0, 240)
        .trim()
        .replace(/\s*\n\s*/g, '\n'),
    );
    return <span class="lean">{lines.map((pieces, index) => [index > 0 && <span class="break"> ⏎ </span>, spans(pieces)])}</span>;
  }, [text]);
}

const NO_ERRORS: ScriptError[] = [];

export function Code({ text, errors = NO_ERRORS }: { text: string; errors?: readonly ScriptError[] }): VNode {
  const lines = useMemo(() => {
    const index = new Lines(text);
    const marks = errors.map(({ line, column, endLine, endColumn }) => {
      const start = index.offsetAt({ line, character: column });
      // As in the editor, a message over several lines marks only its first.
      const end = index.offsetAt({ line, character: endLine > line ? Infinity : endColumn });
      return { start, end: Math.max(end, start + 1), class: 'squiggle' };
    });
    return highlight(text, marks);
  }, [text, errors]);
  const lineOf = ({ line }: ScriptError): number => Math.min(Math.max(line, 0), lines.length - 1);
  return (
    <div class="code lean">
      {lines.map((pieces, line) => [
        <div class="line">
          <span class="gutter" data-text={line + 1} aria-hidden="true" />
          <span class="source" style={hanging(pieces)}>
            {spans(pieces)}
          </span>
        </div>,
        errors.map(
          (error) =>
            lineOf(error) === line && (
              <div class="message" role="note" aria-label={`Error on line ${line + 1}`}>
                <Icon name="error" tone="bad" />
                <span>{error.message}</span>
              </div>
            ),
        ),
      ])}
    </div>
  );
}

export function Diff({ before, after }: { before: string; after: string }): VNode {
  const lines = useMemo(() => diff(before, after), [before, after]);
  if (before === after) return <p class="muted">The two are the same.</p>;
  return (
    <div class="code lean">
      {lines.map(({ change, pieces }) => {
        const Source = change === 'added' ? 'ins' : change === 'removed' ? 'del' : 'span';
        return (
          <div class={`line ${change}`}>
            <span class="gutter" data-text={{ added: '+', removed: '−', same: '' }[change]} />
            <Source class="source" style={hanging(pieces)}>
              {spans(pieces)}
            </Source>
          </div>
        );
      })}
    </div>
  );
}

export function Goals({ goals }: { goals: readonly string[] }): VNode {
  return (
    <>
      {goals.map((goal) => (
        <div class="goal lean">
          {highlight(goal, goalMarks(goal)).map((pieces) => (
            <div class="source">{spans(pieces)}</div>
          ))}
        </div>
      ))}
    </>
  );
}
