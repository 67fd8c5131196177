// The one description of the settings: the editor's (`ratchet.*`), the config file's and the flags'.
import { z } from 'zod';
import { modelSettings } from './models/settings';
import { Problem } from './problem';

const count = (least: number, most: number, usual: number, description: string) =>
  z.int().min(least).max(most).default(usual).describe(description);
const toggle = (usual: boolean, description: string) => z.boolean().default(usual).describe(description);

const USUAL_SLOWDOWN = 1.1;

export const settingsSchema = z.strictObject({
  strategy: z
    .enum(['auto', 'automation', 'refine', 'search'])
    .default('auto')
    .describe(
      'How to prove a goal. `auto` starts automation, then runs the models beside it. `automation` uses no model. `refine` revises whole proofs. `search` goes tactic by tactic.',
    ),
  timeout: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe(
      'Seconds for each target, from when its file is loaded. Unset: 30 with no model, 600 with one; tidying a long proof gets more.',
    ),
  automation: z
    .union([z.boolean(), z.literal('autosolve')])
    .default(true)
    .describe('Use model-free candidates, repair rules included. `autosolve` tries only a fixed list of closing tactics.'),
  transfer: toggle(true, 'Carry over the proofs of similar theorems.'),
  premises: toggle(true, 'Put ranked lemmas, similar proofs and the open goals in prompts.'),
  salvage: toggle(true, "Give a failed draft's failing steps to repair and automation before asking a model again."),
  skipSeen: toggle(true, 'Neither check nor judge a proof that was seen before.'),
  richPrompts: toggle(
    true,
    'Tell a chat model the Lean version, the tactics that exist, the signatures of local helpers, the goal at each error and what automation found, and leave out filler.',
  ),
  sketch: toggle(true, 'Ask a chat model first for a sketch, and have automation close what it can of each `sorry` in a draft.'),
  testDrafts: toggle(true, 'Test each unproved `have` of a draft, drop the false ones, and tell the model the counterexample.'),
  reviseFirst: toggle(true, 'Revise a draft that is a near miss before asking for a second draft.'),
  lineEdits: toggle(true, 'Let a chat model revise a proof by replacing only some of its lines.'),
  keepLemmas: toggle(true, 'Keep each `have` that checks, so that later drafts can use it without proving it again.'),
  toolCalls: count(0, 100, 8, 'The most tool calls that a chat model may make for one draft or revision. With 0 it is offered no tools.'),
  rounds: count(0, 1000, 12, 'Refinement: the most rounds (K). A round is a revision, or fresh drafts after stagnation.'),
  patience: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe('Refinement: revisions rejected in a row before both models draft afresh (N). Unset: a quarter of `rounds`.'),
  judge: z
    .enum(['hybrid', 'model', 'compiler', 'none'])
    .default('hybrid')
    .describe(
      "Refinement: who keeps or replaces the current best. `hybrid` asks a model only when Lean's evidence is close. `none` always takes the newest.",
    ),
  samples: count(1, 256, 8, 'Search: tactics sampled at each state (K).'),
  repairs: count(0, 16, 1, 'Search: the most repairs of each rejected tactic (R).'),
  tidySlowdown: z
    .number()
    .min(0.1)
    .max(100)
    .default(USUAL_SLOWDOWN)
    .describe('Tidying: how many times the heartbeats of a proof its shorter form may take. More lets automation replace more steps.'),
  acceptConditional: toggle(false, 'Write proofs that lean on a lemma that is itself unproved.'),
  allowedAxioms: z
    .array(z.string())
    .default([])
    .describe("Axioms that a proof may use, beyond Lean's three standard ones and the project's own."),
  leanMemory: count(
    512,
    1_048_576,
    8192,
    'Megabytes that one Lean process may hold, not counting the compiled libraries that it imports, before it is replaced.',
  ),
  ...modelSettings,
});

export type Settings = z.infer<typeof settingsSchema>;

/** The values with which refinement asks a model as plainly as release 0.1.0 did. */
export const PLAIN_ASKING = {
  richPrompts: false,
  sketch: false,
  testDrafts: false,
  reviseFirst: false,
  lineEdits: false,
  keepLemmas: false,
  toolCalls: 0,
} as const satisfies Partial<Settings>;

/** Without the later settings that have no effect or were never set, so that the results which that release stored still match their settings. */
export function inEffect(settings: Settings): Omit<Settings, keyof typeof PLAIN_ASKING> {
  const asksNoModel = settings.strategy === 'automation' || Object.keys(settings.models).length === 0;
  return Object.fromEntries(
    Object.entries(settings).filter(([name, value]) =>
      name in PLAIN_ASKING ? value && !asksNoModel : name !== 'tidySlowdown' || value !== USUAL_SLOWDOWN,
    ),
  ) as Settings;
}

/** `source` names where the values came from, for the message. */
export function parseSettings(values: unknown, source = 'the settings'): Settings {
  const parsed = settingsSchema.safeParse(values);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message));
  throw new Problem('setting', `A setting in ${source} is wrong (${faults.join('; ')}); correct it or remove it.`);
}
