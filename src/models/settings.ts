import { z } from 'zod';

export const ROLES = ['generalist', 'specialist', 'judge', 'tactic', 'repairer'] as const;
export type Role = (typeof ROLES)[number];

export const FORMATS = [
  'chat',
  'deepseek',
  'deepseek-plain',
  'deepseek-commented',
  'goedel',
  'kimina',
  'kimina-distill',
  'april',
  'reprover',
  'reprover-premises',
  'bfs',
  'internlm',
  'ntp',
  'goal',
] as const;
export type Format = (typeof FORMATS)[number];

export const endpointSchema = z.strictObject(
  {
    provider: z
      .enum(['openai', 'vscode'])
      .optional()
      .describe("`openai` (the default) is any OpenAI-compatible server. `vscode` is one of the editor's own models."),
    baseUrl: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('Such as http://localhost:8000/v1.'),
    model: z.string().min(1).describe("The model's id on that server."),
    format: z.enum(FORMATS).optional().describe("The prompt format. Unset: chosen from the model's name."),
    keyEnv: z.string().min(1).optional().describe("Command line only: the environment variable that holds this endpoint's key."),
    window: z.int().positive().optional().describe('The context window in tokens. Unset: asked of the server.'),
    maxOutput: z.int().positive().optional().describe('The most tokens in one reply.'),
    temperature: z.number().min(0).max(2).optional(),
    topP: z.number().gt(0).max(1).optional(),
    reasoningEffort: z.string().optional(),
    concurrency: z.int().min(1).max(1024).optional().describe('The most requests at once to this server.'),
    price: z
      .strictObject({ prompt: z.number().min(0), completion: z.number().min(0) })
      .optional()
      .describe('Dollars for a million tokens, for benchmark reports.'),
  },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys' && issue.keys.some((name) => /^(api_?)?(key|token)$/i.test(name))
        ? 'a key is never a setting, so put it in an environment variable and name that in keyEnv'
        : undefined,
  },
);
export type Endpoint = z.infer<typeof endpointSchema>;

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export const modelSettings = {
  models: z
    .partialRecord(z.enum(['default', ...ROLES, 'embeddings']), endpointSchema)
    .default({})
    .describe('An endpoint and model for each role. `default` fills every role that has none, except `embeddings`.'),
  maxCalls: z.int().min(0).optional().describe('The most model calls in one run.'),
  maxTokens: z.int().min(0).optional().describe('The most model tokens, sent and received, in one run.'),
};
