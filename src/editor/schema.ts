// The settings as the editor has them: the engine's, and a few of its own. package.json's list is generated from this.
import { z } from 'zod';
import { settingsSchema } from '../settings';

const editorSchema = z.object({
  codeLens: z.boolean().default(true).describe('Show **Prove** above each hole.'),
  diagnostics: z
    .boolean()
    .default(true)
    .describe(
      "Show Lean's messages for the open files. It has no effect while the Lean 4 extension is installed, which shows them itself.",
    ),
  reviewFileRuns: z
    .boolean()
    .default(false)
    .describe('Hold the results of **Prove All in File** and **Repair All in File** for review, as those of a project are.'),
});

/** A repository's own settings cannot change these: they say where source and keys are sent. */
const MACHINE_SCOPED = new Set(['models']);

type JsonSchema = Record<string, unknown>;

function property(name: string, schema: z.ZodType, order: number): JsonSchema {
  const {
    $schema: _dialect,
    description,
    ...json
  } = z.toJSONSchema(schema, {
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  }) as JsonSchema;
  const entry: JsonSchema = {
    ...json,
    markdownDescription: description,
    scope: MACHINE_SCOPED.has(name) ? 'machine' : name === 'leanMemory' || name === 'diagnostics' ? 'window' : 'resource',
    order,
  };
  // Without a default the editor would supply 0, so "unset" is spelled null.
  if (!('default' in json)) return { ...entry, type: [json.type, 'null'], default: null };
  // The settings page draws a list for `enum` but not for `anyOf`.
  if (json.anyOf) {
    const { anyOf, ...rest } = entry;
    const choices = anyOf as JsonSchema[];
    return {
      ...rest,
      type: choices.map(({ type }) => type),
      enum: choices.flatMap((choice) => (choice.type === 'boolean' ? [true, false] : [choice.const])),
    };
  }
  return entry;
}

/** The value of `contributes.configuration`. */
export function configuration(): JsonSchema {
  const entries = Object.entries<z.ZodType>({ ...settingsSchema.shape, ...editorSchema.shape });
  return {
    title: 'Lean Ratchet',
    properties: Object.fromEntries(entries.map(([name, schema], order) => [`ratchet.${name}`, property(name, schema, order)])),
  };
}
