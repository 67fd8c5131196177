// What Lean found in a file, kept in the journal so that a resumed run need not have Lean read the file again.
import { join } from 'node:path';
import { z } from 'zod';
import { PROJECT_FILES } from '../lean/project';
import type { Toolchain } from '../lean/toolchain';
import { TARGET_KINDS, type Survey, type Target } from '../syntax/target';
import { textOnDisk } from './imports';
import { digest } from './journal';

const span = z.looseObject({ start: z.int(), end: z.int() });
const target: z.ZodType<Target> = z.looseObject({
  kind: z.enum(TARGET_KINDS),
  name: z.string(),
  declaration: span,
  site: span.extend({ mode: z.enum(['term', 'tactic']) }),
});

export const passedOverSchema = z.array(z.object({ cause: z.enum(['error', 'data']), name: z.string(), line: z.int() }));
export const surveySchema: z.ZodType<Survey> = z.object({ targets: z.array(target), passedOver: passedOverSchema });

/** A digest of what every file of a project rests on: Lean's version, the options, and the versions of the dependencies. */
export const setupDigest = ({ version, project }: Toolchain): string =>
  digest(version, ...PROJECT_FILES.map((name) => textOnDisk(join(project.root, name))));

/** For each file of an import graph, a digest of the set-up, its text on disk, and the same for all that it imports. */
export function sourceDigests(toolchain: Toolchain, graph: Map<string, string[]>): Map<string, string> {
  const setup = setupDigest(toolchain);
  const digests = new Map<string, string>();
  for (const [path, imports] of graph) digests.set(path, digest(setup, textOnDisk(path), ...imports.map((each) => digests.get(each))));
  return digests;
}
