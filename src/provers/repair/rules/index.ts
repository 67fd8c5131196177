import type { Diagnosis, Rule } from '../rule';
import { argumentRules } from './arguments';
import { caseRules } from './cases';
import { listRules } from './lists';
import { missingStepRules } from './missing-steps';
import { nameRules } from './names';
import { stepRules } from './steps';
import { syntaxRules } from './syntax';
import { tacticRules } from './tactics';
import { terminationRules } from './termination';
import { tupleRules } from './tuples';

const ALL = [
  ...syntaxRules,
  ...caseRules,
  ...nameRules,
  ...listRules,
  ...tacticRules,
  ...argumentRules,
  ...tupleRules,
  ...stepRules,
  ...missingStepRules,
];

export function rulesFor({ fault, suspect }: Diagnosis): Rule[] {
  if (fault.kind === 'syntax') return syntaxRules;
  if (suspect.scope.mode !== 'whole') return ALL;
  return fault.kind === 'termination' ? terminationRules : [...syntaxRules, ...caseRules, ...nameRules, ...argumentRules, ...tupleRules];
}
