// What the proofs around a goal cite, as evidence for what its own proof will: premise selection by nearest neighbours.
import type { Focus } from './focus';
import { once } from './memo';
import { proofOf } from './proof';
import { closeness, neighboursOf } from './similar';
import { carry } from './slots';

/** The counts are set by hand, not fitted. A vote shrinks with rank or distance, so further voters would add little. */
const VOTERS = 32;
/** Mapping a proof costs far more than reading it. */
const CARRIED_VOTERS = 8;
const RECENT_VOTERS = 25;

type Votes = Map<number, number>;

const add = (votes: Votes, id: number, weight: number): Votes => votes.set(id, (votes.get(id) ?? 0) + weight);

/** Weights by entry: cited by similar proofs, by those once mapped to the goal, and by the proofs just above. */
export const votesFor = once((focus: Focus): Record<'similar' | 'carried' | 'recent', Votes> => {
  const { catalogue, outer } = focus;
  if (outer) return votesFor(outer);
  const [similar, carried, recent] = [new Map(), new Map(), new Map()] as [Votes, Votes, Votes];
  const neighbours = neighboursOf(focus, VOTERS);
  const weights = neighbours.map(({ score }) => Math.exp(score - neighbours[0]!.score));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  for (const [rank, { id }] of neighbours.entries()) {
    const weight = weights[rank]! / total;
    for (const cited of proofOf(catalogue, id)?.cited ?? []) add(similar, cited, weight);
    const options = rank < CARRIED_VOTERS ? (carry(focus, id)?.slots.flatMap((slot) => slot.options) ?? []) : [];
    for (const option of options) if (option.id !== undefined) add(carried, option.id, weight * Math.exp(option.score));
  }
  for (const id of catalogue.latest(RECENT_VOTERS)) {
    if (catalogue.kind(id) === 'theorem')
      for (const cited of proofOf(catalogue, id)?.cited ?? []) add(recent, cited, closeness(focus, id) / 4);
  }
  return { similar, carried, recent };
});
