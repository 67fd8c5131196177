// The one stream that provers emit. The tree, progress bars, reports and saved runs are all views of it,
// and saved runs hold it as it is, so fields are only ever added, as optional ones.
import { z } from 'zod';
import { TARGET_KINDS } from '../syntax/target';

const id = z.int();
const edit = z.object({ start: z.int(), end: z.int(), text: z.string() });
const scriptError = z.object({ line: z.int(), column: z.int(), endLine: z.int(), endColumn: z.int(), message: z.string() });
const tokens = z.object({ prompt: z.int(), completion: z.int() });

const stageKind = z.enum([
  'automation',
  'draft',
  'round',
  'resample',
  'salvage',
  'search',
  'repair',
  'rewrite',
  'tidy',
  'test',
  'sketch',
  'tool',
]);

/** Both are Lean source. */
const binding = z.object({ term: z.string(), value: z.string() });

/** Values on which the kernel has accepted that a goal is false. */
const counterexample = z.object({
  /** Each variable's value; a type variable's too. */
  values: z.array(binding),
  /** What each side of the failing relation comes to. */
  sides: z.array(binding),
  /** `hole`: the theorem was not refuted, only the goal that its proof has reached. */
  scope: z.enum(['statement', 'hole']),
  /** For `hole`: the step after which the goal is first found to be false. Its line counts from 1. */
  wrongStep: z.object({ line: z.int(), text: z.string() }).optional(),
  /** A whole `example` that Lean accepts just above the declaration. */
  disproof: z.string(),
});

/** A goal that the best attempt leaves, as Lean prints it, and what testing makes of it. */
const stuckGoal = z.object({
  goal: z.string(),
  testing: z.enum(['holds', 'false', 'untested']),
  /** For `false`. */
  values: z.array(binding).optional(),
});

/** Why a declaration is still red. `red-above`: its goal holds what Lean made of a definition with an error. */
const cause = z.enum([
  'statement',
  'not-a-proof',
  'red-above',
  'syntax',
  'unknown-name',
  'instance',
  'cases',
  'termination',
  'resources',
  'open-goal',
  'step',
]);

const size = z.object({ tokens: z.int(), lines: z.int(), heartbeats: z.int().optional() });
/** A declaration, with any lemmas lifted from it, on either side of a tidying. */
const measures = z.object({ before: size, after: size });

const cost = { ms: z.number(), calls: z.int(), tokens };
const found = {
  ...cost,
  /** Against the text that the run was given. */
  edit,
  /** The script for a hole; the new text of the edit for a repair. */
  proof: z.string(),
  /** One line: what proved it, or what the repair changed. */
  summary: z.string(),
  stage: stageKind,
  measures: measures.optional(),
};

export const outcomeSchema = z.discriminatedUnion('verdict', [
  z.object({ verdict: z.literal('proved'), ...found }),
  z.object({ verdict: z.literal('conditional'), ...found, leansOn: z.array(z.string()) }),
  z.object({
    verdict: z.literal('failed'),
    ...cost,
    reason: z.string(),
    /** What would be worth trying next. */
    advice: z.string().optional(),
    /** For a hole, the best proof with `sorry` at the steps that remain. For a repair, steps that now pass while more is red. */
    partial: z.object({ edit, proof: z.string().optional(), summary: z.string() }).optional(),
    counterexample: counterexample.optional(),
    stuck: z.array(stuckGoal).optional(),
    cause: cause.optional(),
    /** No small repair was found, and a rewrite has not been tried. */
    canRewrite: z.boolean().optional(),
    /** A model could not be used, and why. */
    problem: z.object({ kind: z.enum(['endpoint', 'key', 'quota', 'setting']), message: z.string() }).optional(),
  }),
  z.object({
    verdict: z.literal('unchecked'),
    ...cost,
    reason: z.string(),
    /** An error in the declaration keeps Lean from the hole. */
    needsRepair: z.boolean().optional(),
  }),
  z.object({ verdict: z.literal('cancelled'), ...cost }),
]);

/** `at` is milliseconds since the run began. Stages, attempts, states and calls share one series of ids. */
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.number(), ...shape });

export const eventSchema = z.discriminatedUnion('type', [
  event('start', { kind: z.enum(TARGET_KINDS), name: z.string(), file: z.string(), line: z.int().positive(), strategy: z.string() }),
  event('goal', { goals: z.array(z.string()) }),
  event('stage', { id, parent: id.optional(), kind: stageKind, title: z.string() }),
  /** A batch of model-free candidates, too many to show one by one. */
  event('tries', { stage: id, count: z.int(), ms: z.number(), examples: z.array(z.string()) }),
  event('call', {
    id,
    stage: id,
    role: z.string(),
    model: z.string(),
    messages: z.array(z.object({ role: z.string(), content: z.string() })),
    replies: z.array(z.string()),
    tokens,
    ms: z.number(),
    error: z.string().optional(),
  }),
  event('attempt', {
    id,
    stage: id,
    /** A role, or the name of a model-free method. */
    author: z.string(),
    model: z.string().optional(),
    proof: z.string(),
    status: z.enum(['closed', 'open', 'error', 'timeout', 'refused']),
    errors: z.array(scriptError),
    goals: z.array(z.string()),
    ms: z.number(),
    tokens: tokens.optional(),
    /** In a search: the state that it was tried on. */
    state: id.optional(),
    /** The attempt that this one revises or repairs. */
    from: id.optional(),
  }),
  event('decision', {
    stage: id,
    /** `pick` chooses between fresh drafts; `keep` and `replace` weigh a revision against the current best. */
    action: z.enum(['pick', 'keep', 'replace']),
    winner: id,
    loser: id.optional(),
    by: z.enum(['model', 'compiler', 'default']),
    reason: z.string(),
    stagnation: z.int(),
    patience: z.int(),
  }),
  /** A search state, reached by the attempt `via`. */
  event('state', { id, stage: id, goals: z.array(z.string()), via: id.optional(), score: z.number() }),
  /** The attempts that make up a search's proof, in order. */
  event('path', { stage: id, attempts: z.array(id) }),
  event('note', {
    stage: id.optional(),
    level: z.enum(['info', 'warning']),
    text: z.string(),
    /** Set when the run goes on without a model: why that could not be used. */
    lostModel: z.string().optional(),
  }),
  event('end', { outcome: outcomeSchema }),
]);

export type Measures = z.infer<typeof measures>;
export type StageKind = z.infer<typeof stageKind>;
export type Counterexample = z.infer<typeof counterexample>;
export type Cause = z.infer<typeof cause>;
export type StuckGoal = z.infer<typeof stuckGoal>;
export type Outcome = z.infer<typeof outcomeSchema>;
export type RunEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
