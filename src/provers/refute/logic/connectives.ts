// `¬`, `∧`, `∨` and `↔`, with three truth values.
import { argumentsOf, type Term } from '../../../terms/term';
import { argument } from '../data/sort';
import { byTactic, disproofOf, proofOf, UNKNOWN, type Finding, type Formula, type Rig } from './finding';

type Connective = (rig: Rig, term: Term) => Promise<Formula>;

const partsOf = (rig: Rig, term: Term): Promise<Formula[]> => Promise.all(argumentsOf(term).map((each) => rig.formula(each)));

export const not: Connective = async (rig, term) => {
  const [inner] = await partsOf(rig, term);
  return {
    async judge(assignment, derivation) {
      const finding = await inner!.judge(assignment, derivation);
      if (finding.holds === undefined) return UNKNOWN;
      const holds = !finding.holds;
      const evidence: Finding['evidence'] = (writer, fact) => (holds ? disproofOf(finding, writer) : `${fact} ${proofOf(finding, writer)}`);
      return { ...finding, holds, evidence: finding.isComputed ? byTactic(term, assignment, holds, true).evidence : evidence };
    },
  };
};

/** `decisive` is the truth value of one side that settles the whole: false for `∧`, true for `∨`. */
const junction =
  (
    decisive: boolean,
    byOne: (side: 0 | 1, finding: Finding) => Finding['evidence'],
    byBoth: (left: Finding, right: Finding) => Finding['evidence'],
  ): Connective =>
  async (rig, term) => {
    const [first, second] = await partsOf(rig, term);
    return {
      async judge(assignment, derivation) {
        const settled = (side: 0 | 1, finding: Finding): Finding => ({ ...finding, isComputed: false, evidence: byOne(side, finding) });
        const left = await first!.judge(assignment, derivation);
        if (left.holds === decisive && left.isSure) return settled(0, left);
        const right = await second!.judge(assignment, derivation);
        if (right.holds === decisive) return settled(1, right);
        if (left.holds === decisive) return settled(0, left);
        if (left.holds === undefined || right.holds === undefined) return UNKNOWN;
        const isComputed = left.isComputed && right.isComputed;
        const whole = byTactic(term, assignment, !decisive, left.isSure && right.isSure);
        return {
          ...whole,
          isComputed,
          evidence: isComputed ? whole.evidence : byBoth(left, right),
          culprits: () => [...left.culprits(), ...right.culprits()],
        };
      },
    };
  };

export const and = junction(
  false,
  (side, finding) => (writer, fact) => finding.evidence(writer, `${argument(fact)}.${side + 1}`),
  (left, right) => (writer) => `⟨${left.evidence(writer, '')}, ${right.evidence(writer, '')}⟩`,
);

export const or = junction(
  true,
  (side, finding) => (writer) => `Or.${['inl', 'inr'][side]} ${proofOf(finding, writer)}`,
  (left, right) => (writer, fact) => `Or.elim ${argument(fact)} (${disproofOf(left, writer)}) (${disproofOf(right, writer)})`,
);

export const iff: Connective = async (rig, term) => {
  const parts = await partsOf(rig, term);
  return {
    async judge(assignment, derivation) {
      const findings = await Promise.all(parts.map((each) => each.judge(assignment, derivation)));
      const [left, right] = findings as [Finding, Finding];
      if (left.holds === undefined || right.holds === undefined) return UNKNOWN;
      const isComputed = left.isComputed && right.isComputed;
      const whole = byTactic(term, assignment, left.holds === right.holds, left.isSure && right.isSure);
      const evidence: Finding['evidence'] = (writer, fact) => {
        if (left.holds && right.holds) return `iff_of_true ${proofOf(left, writer)} ${proofOf(right, writer)}`;
        if (whole.holds) return `iff_of_false (${disproofOf(left, writer)}) (${disproofOf(right, writer)})`;
        const [given, failing] = left.holds ? [left, right] : [right, left];
        return failing.evidence(writer, `Iff.${left.holds ? 'mp' : 'mpr'} ${argument(fact)} ${proofOf(given, writer)}`);
      };
      const culprits: Finding['culprits'] = () =>
        argumentsOf(term).map((side, index) => ({ term: side, assignment, holds: findings[index]!.holds! }));
      return { ...whole, isComputed, evidence: isComputed ? whole.evidence : evidence, culprits };
    },
  };
};
