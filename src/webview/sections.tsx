// The bodies of the details pane.
import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { assignment, capitalised, count, duration, JUDGES, refutation, standing, testingOf, tokenCount } from '../engine/words';
import type { Counterexample, EventOf, StuckGoal } from '../provers/events';
import { HostContext } from './actions';
import { choiceOf, DECISIONS, glyphOf, progressOf, titleOf } from './appearance';
import { Code, Diff, Goals, Paragraph, Snippet } from './code';
import { repairOf, resultOf, scriptOf, stepsTo, type Attempt, type Decision, type Run, type Stage, type TreeNode } from './model';
import { Fold, Icon, Section, type Glyph } from './widgets';

const MAX_CALLS = 50;

/** A line that selects another node. */
function Jump({ to, glyph = glyphOf(to), children }: { to: TreeNode; glyph?: Glyph; children: ComponentChildren }): VNode {
  const { store } = useContext(HostContext);
  const jump = (): void => {
    store.select(to);
    document.getElementById('tree')?.focus();
  };
  return (
    <button type="button" class="jump" onClick={jump}>
      <Icon {...glyph} />
      <span>{children}</span>
    </button>
  );
}

const Callout = ({ glyph, text, children }: { glyph: Glyph; text: string; children?: ComponentChildren }): VNode => (
  <div class="callout">
    <Icon {...glyph} />
    <div>
      {children}
      <Paragraph text={text} />
    </div>
  </div>
);

const GoalSection = ({ title, goals }: { title: string; goals: string[] }): VNode | null =>
  goals.length ? (
    <Section title={title}>
      <Goals goals={goals} />
    </Section>
  ) : null;

/** Each proof that was the current best, with how long it held. */
function BestLine({ decisions }: { decisions: Decision[] }): VNode {
  const reigns: { decision: Decision; winner: Attempt; kept: number }[] = [];
  for (const decision of decisions) {
    const last = reigns.at(-1);
    if (last && last.winner === decision.winner) last.kept++;
    else if (decision.winner) reigns.push({ decision, winner: decision.winner, kept: decision.kind === 'keep' ? 1 : 0 });
  }
  return (
    <Section title="Line of best proofs">
      {reigns.map(({ decision, winner, kept }) => (
        <Jump to={winner} glyph={DECISIONS[decision.kind]}>
          {titleOf(winner)}
          <span class="description">
            {[decision.stage.event.title, standing(winner.event), kept && `kept for ${count(kept, 'round')}`].filter(Boolean).join(' · ')}
          </span>
        </Jump>
      ))}
    </Section>
  );
}

const TESTING: Record<StuckGoal['testing'], Glyph> = {
  holds: { name: 'beaker', tone: 'good' },
  false: { name: 'bug', tone: 'bad' },
  untested: { name: 'question', tone: 'muted' },
};

const StuckSection = ({ stuck }: { stuck: StuckGoal[] }): VNode => (
  <Section title="Stuck at">
    {stuck.map((each) => [
      <Goals goals={[each.goal]} />,
      <div class="testing">
        <Icon {...TESTING[each.testing]} />
        <Paragraph text={testingOf(each)} />
      </div>,
    ])}
  </Section>
);

const CounterexampleSections = ({ values, sides, disproof }: Counterexample): VNode => (
  <>
    <GoalSection title="Counterexample" goals={values.length ? [values.map(assignment).join('\n')] : []} />
    {sides.length > 0 && (
      <Section title="With these values">
        <div class="goal lean">
          {sides.map(({ term, value }) => (
            <div class="source">
              {term} <span class="is">is</span> {value}
            </div>
          ))}
        </div>
      </Section>
    )}
    <Section title="Disproof, checked by Lean">
      <Code text={disproof.trimEnd()} />
    </Section>
  </>
);

export function RunDetails({ run }: { run: Run }): VNode {
  const { outcome, best } = run;
  const failed = outcome?.verdict === 'failed' ? outcome : undefined;
  const [result, repair] = [resultOf(run), repairOf(run)];
  const stuck = failed?.stuck ?? [];
  const isStuckAtOnce = run.goals.every((goal) => stuck.some((each) => each.goal === goal));
  return (
    <>
      <Paragraph text={failed?.counterexample ? refutation(failed.counterexample) : progressOf(run)} />
      {failed?.counterexample && <CounterexampleSections {...failed.counterexample} />}
      {stuck.length > 0 && <StuckSection stuck={stuck} />}
      {failed?.problem && !failed.reason.includes(failed.problem.message) && (
        <Callout glyph={{ name: 'warning', tone: 'warn' }} text={failed.problem.message} />
      )}
      {failed?.advice && <Callout glyph={{ name: 'lightbulb', tone: 'warn' }} text={failed.advice} />}
      {result !== undefined && (
        <Section title={`${failed ? 'Partial ' : ''}${repair ? 'repair' : 'proof'}`}>
          {failed?.partial && <Paragraph text={failed.partial.summary} />}
          {repair ? <Diff {...repair} /> : <Code text={result} />}
        </Section>
      )}
      {!isStuckAtOnce && <GoalSection title={run.goals.length > 1 ? 'Goals' : 'Goal'} goals={run.goals} />}
      {best && result === undefined && (
        <Section title={`Current best, #${best.event.id}`}>
          <Code text={best.event.proof} errors={best.event.errors} />
        </Section>
      )}
      {run.decisions.length > 0 && <BestLine decisions={run.decisions} />}
    </>
  );
}

function DecisionSection({ decision }: { decision: Decision }): VNode {
  const { kind, winner, loser, event } = decision;
  const [before, after] = event.action === 'keep' ? [winner, loser] : [loser, winner];
  const against = event.action === 'pick' ? 'the other draft' : 'the current best';
  return (
    <>
      <Callout glyph={DECISIONS[kind]} text={event.reason}>
        <strong>{choiceOf(decision)}</strong>
        <span class="description">
          by {JUDGES[event.by]}
          {kind === 'keep' && ` · stagnation ${event.stagnation} of ${event.patience}`}
        </span>
      </Callout>
      {before && after && (
        <Section title={`#${after.event.id} against ${against}, #${before.event.id}`}>
          <Diff before={before.event.proof} after={after.event.proof} />
        </Section>
      )}
    </>
  );
}

function Call({ call }: { call: EventOf<'call'> }): VNode {
  const parts = [
    ...call.messages.map(({ role, content }) => [`Prompt (${role})`, content]),
    ...call.replies.map((reply) => ['Reply', reply]),
  ];
  if (call.error !== undefined) parts.push(['Error', call.error]);
  return (
    <Fold
      summary={[
        capitalised(call.role),
        <span class="description">{[call.model, duration(call.ms), tokenCount(call.tokens)].join(' · ')}</span>,
      ]}
    >
      {parts.map(([label, text]) => [<h4>{label}</h4>, <div class="goal lean source">{text}</div>])}
    </Fold>
  );
}

export function StageDetails({ stage }: { stage: Stage }): VNode {
  const { decisions, path, examples, calls, children } = stage;
  const shown = decisions.length || path ? [] : children.filter((child) => child.type === 'attempt').slice(-3);
  return (
    <>
      {decisions.map((decision) => (
        <DecisionSection decision={decision} />
      ))}
      {path && (
        <Section title="Winning path">
          {path.map((step) => (
            <Jump to={step}>
              <Snippet text={step.event.proof} />
            </Jump>
          ))}
        </Section>
      )}
      {shown.map((attempt) => (
        <Section title={titleOf(attempt)}>
          <Code text={attempt.event.proof} errors={attempt.event.errors} />
        </Section>
      ))}
      {examples.length > 0 && (
        <Section title="Some of what was tried">
          {examples.map((script) => (
            <div class="example">
              <Snippet text={script} />
            </div>
          ))}
        </Section>
      )}
      {calls.length > 0 && (
        <Section title={calls.length > MAX_CALLS ? `The first ${MAX_CALLS} model calls` : 'Model calls'}>
          {calls.slice(0, MAX_CALLS).map((call) => (
            <Call key={call.id} call={call} />
          ))}
        </Section>
      )}
    </>
  );
}

export function AttemptDetails({ attempt }: { attempt: Attempt }): VNode {
  const { event, from, on, reached, decision, call } = attempt;
  const left = (reached ?? event).goals;
  const above = stepsTo(attempt).slice(0, -1);
  const compared = from && (decision?.winner === from || decision?.loser === from);
  return (
    <>
      <Code text={event.proof} errors={event.errors} />
      <GoalSection title={`${count(left.length, 'goal')} left`} goals={left} />
      {decision && <DecisionSection decision={decision} />}
      {from && !compared && (
        <Section title={`Changes from #${from.event.id}`}>
          <Diff before={from.event.proof} after={event.proof} />
        </Section>
      )}
      {on && <GoalSection title="Tried on" goals={(on.type === 'attempt' ? (on.reached ?? on.event) : on.event).goals} />}
      {above.length > 0 && (
        <Section title="After these steps">
          <Code text={scriptOf(above)} />
        </Section>
      )}
      {call && (
        <Section title="Model call">
          <Call call={call} />
        </Section>
      )}
    </>
  );
}
