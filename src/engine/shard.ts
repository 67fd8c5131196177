import { Problem } from '../problem';

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new Problem('setting', `"${text}" is not a shard; write I/N with I from 1 to N, such as 2/8.`);
  return { index, count };
}

/** Deals work out in turn, by its position in a list that every shard sees alike. */
export const inShard = (shard: Shard | undefined, position: number): boolean => !shard || position % shard.count === shard.index - 1;
