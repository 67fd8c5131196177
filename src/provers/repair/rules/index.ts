import type { Diagnosis, Rule } from '../rule';
import { argumentRules } from './arguments';
import { allMissingArms, caseRules } from './cases';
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

export function rulesFor(diagnosis: Diagnosis): Rule[] {
  const { fault, suspect } = diagnosis;
  // No other step can make up for an arm, though the wrong tactic or a misread pattern can make one seem to be missing.
  if (allMissingArms(diagnosis).length > 0) return suspect.red ? [...syntaxRules, ...caseRules, ...tacticRules] : [];
  if (fault.kind === 'syntax') return syntaxRules;
  if (suspect.scope.mode !== 'whole') return ALL;
  return fault.kind === 'termination' ? terminationRules : [...syntaxRules, ...caseRules, ...nameRules, ...argumentRules, ...tupleRules];
}
