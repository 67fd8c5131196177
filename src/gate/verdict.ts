import type { Target } from '../syntax/target';
import type { Edit } from '../text/text';

export interface Change {
  kind: Target['kind'];
  edit: Edit;
}

export type Verdict =
  | { verdict: 'proved' }
  | { verdict: 'conditional'; leansOn: string[] }
  | { verdict: 'failed'; reason: string }
  | { verdict: 'unchecked'; reason: string };
