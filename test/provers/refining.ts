import { createModels } from '../../src/models/models';
import { PLAIN_ASKING } from '../../src/settings';
import { serve } from '../models/support';
import { runOn } from '../support/lean';

export const THEOREM = 'theorem t (a b : Nat) (h : a < b) : a ≤ b ∧ a ≠ b := by\n  sorry\n';
export const lean = (code: string) => `\`\`\`lean4\n${code}\n\`\`\``;

/** Each role is a model of its own name, answered by the function of that name. It is asked plainly, but for the settings given. */
export async function refineWith(roles, { text = THEOREM, settings = {}, limits = {}, format = undefined, ...rest } = {}) {
  const server = await serve((request) => roles[request.body.model](request));
  const endpoints = Object.fromEntries(Object.keys(roles).map((role) => [role, { baseUrl: server.url, model: role, format }]));
  const models = createModels({ models: endpoints, ...limits }, { keyFor: async () => undefined });
  const run = await runOn(text, {
    models,
    settings: { strategy: 'refine', automation: false, premises: false, judge: 'model', ...PLAIN_ASKING, ...settings },
    ...rest,
  });
  const proofs = new Map(run.events.flatMap((event) => (event.type === 'attempt' ? [[event.id, event.proof.replace('exact ', '')]] : [])));
  const story = run.events.flatMap((event) =>
    event.type === 'call'
      ? event.role
      : event.type === 'decision'
        ? `${event.action} ${proofs.get(event.winner)} by ${event.by} ${event.stagnation}/${event.patience}`
        : [],
  );
  const tests = run.events.flatMap((event) => (event.type === 'stage' && event.kind === 'test' ? event.id : []));
  const notes = run.events.flatMap((event) => (event.type === 'note' && !tests.includes(event.stage) ? event.text : []));
  return { ...run, ...server, story, notes };
}
