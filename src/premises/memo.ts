import { LRUCache } from 'lru-cache';

/** Makes the value when it is first wanted. */
export function lazy<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

/** More than one search looks at, and little beside the index itself. */
const USUAL_LIMIT = 50_000;

/** Remembers a function's value for the arguments that were used last. `identify` tells when two are the same. */
export function memoised<Key, Value>(
  compute: (key: Key) => Value,
  { limit = USUAL_LIMIT, identify = (key: Key): unknown => key } = {},
): (key: Key) => Value {
  // Unlike `max`, a limit on size sets no memory aside beforehand.
  const values = new LRUCache<object, { value: Value }>({ maxSize: limit, sizeCalculation: () => 1 });
  return (key) => {
    const identity = identify(key) as object;
    let known = values.get(identity);
    if (!known) values.set(identity, (known = { value: compute(key) }));
    return known.value;
  };
}

/** The same for an object, for as long as it lives. */
export function once<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => values.get(key) ?? values.set(key, compute(key)).get(key)!;
}
