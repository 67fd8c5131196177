import type { Rule } from '../change';
import { likeArms, sameForAll, splitOnCondition, unusedNames } from './arms';
import { closedAtOnce, closedByCases, closedByRecursion, closedTerms, libraryLemma, quickerTactic } from './automation';
import { dissolvedClaim, inlinedClaim, plainerValue } from './claims';
import { bareTerm, closedUp, outdented, rejoined } from './layout';
import { allHypotheses, fewerLemmas } from './lists';
import { deadStep, idioms, joinedSteps, liveBranch, plainerStep, shorthand, weakerTactic } from './steps';
import { boundAtOnce, terserStatement, unnamedFact } from './statements';
import { fewerArguments, inferredArguments, shortFunctions, trailingFunction, untypedFunctions } from './terms';

/** They only take away, so they need no count of what the result costs. */
const PRUNING = { deadStep, joinedSteps, sameForAll, fewerLemmas, plainerStep, liveBranch, weakerTactic, closedUp };

/** For a short proof that has just been found. */
export const QUICK_RULES: Record<string, Rule> = { ...PRUNING, outdented };

export const ALL_RULES: Record<string, Rule> = {
  ...PRUNING,
  ...{
    idioms,
    shorthand,
    bareTerm,
    likeArms,
    unusedNames,
    rejoined,
    shortFunctions,
    boundAtOnce,
    terserStatement,
    unnamedFact,
    splitOnCondition,
    allHypotheses,
    plainerValue,
    inlinedClaim,
    dissolvedClaim,
  },
  ...{ untypedFunctions, inferredArguments, fewerArguments, trailingFunction },
  ...{ closedAtOnce, closedByCases, closedByRecursion, closedTerms, libraryLemma, quickerTactic },
};
