// What each prompt format is for, and how its makers sample from it.
import type { Format, Role } from './settings';

export interface Traits {
  /** `prover` writes whole proofs, `stepper` single tactics and `mender` repairs; `chat` does what it is told. */
  kind: 'chat' | 'prover' | 'stepper' | 'mender';
  maxOutput: number;
  temperature?: number;
  topP?: number;
  /** A tactic's score is the mean of its tokens' log-probabilities, not their sum. */
  meanScore?: boolean;
}

const prover = (maxOutput: number, temperature = 1): Traits => ({ kind: 'prover', maxOutput, temperature, topP: 0.95, meanScore: true });

export const TRAITS: Record<Format, Traits> = {
  // The limit counts a reasoning model's thinking too. Sampling is left to the server, since many models refuse any other.
  chat: { kind: 'chat', maxOutput: 16_384, meanScore: true },
  deepseek: prover(8192),
  'deepseek-plain': prover(8192),
  'deepseek-commented': prover(8192),
  goedel: prover(32_768),
  kimina: prover(16_000, 0.6),
  'kimina-distill': prover(16_000, 0.6),
  april: { kind: 'mender', maxOutput: 512 },
  reprover: { kind: 'stepper', maxOutput: 512 },
  'reprover-premises': { kind: 'stepper', maxOutput: 512 },
  bfs: { kind: 'stepper', maxOutput: 2048, temperature: 1.3, topP: 1, meanScore: true },
  internlm: { kind: 'stepper', maxOutput: 256, temperature: 0.7, meanScore: true },
  ntp: { kind: 'stepper', maxOutput: 1024, temperature: 0.7 },
  goal: { kind: 'stepper', maxOutput: 256, temperature: 1 },
};

/** The kinds of model that can stand in for a role, the best first. */
export const SUITED: Record<Role, Traits['kind'][]> = {
  generalist: ['chat', 'prover'],
  specialist: ['prover', 'chat'],
  judge: ['chat'],
  tactic: ['stepper', 'chat', 'prover'],
  repairer: ['mender', 'chat', 'prover'],
};

// gAPRIL is tuned from Goedel-Prover, and its name may hold both. "Apriel" and the month are other things.
const NAMES: [RegExp, Format][] = [
  [/gapril/i, 'april'],
  [/goedel-?prover/i, 'goedel'],
  [/deepseek-?prover-?v1/i, 'deepseek-commented'],
  [/deepseek-?prover/i, 'deepseek'],
  [/kimina.*preview/i, 'kimina'],
  [/kimina-?prover/i, 'kimina-distill'],
  [/retriever-tacgen/i, 'reprover-premises'],
  [/leandojo|reprover/i, 'reprover'],
  [/bfs-?prover/i, 'bfs'],
  [/internlm.*step-?prover/i, 'internlm'],
  [/ntpctx|ntp-mathlib-context/i, 'ntp'],
  [/llmstep/i, 'goal'],
];

export const formatFor = (modelName: string): Format =>
  NAMES.find(([pattern]) => pattern.test(modelName.replaceAll('_', '-')))?.[1] ?? 'chat';
