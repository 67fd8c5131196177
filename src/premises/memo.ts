/** Makes the value when it is first wanted. */
export function lazy<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

/** Remembers a function's value for each argument. */
export function memoised<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    const known = values.get(key);
    if (known !== undefined || values.has(key)) return known as Value;
    const value = compute(key);
    values.set(key, value);
    return value;
  };
}

/** The same for an object, for as long as it lives. */
export function once<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => values.get(key) ?? values.set(key, compute(key)).get(key)!;
}

/** The same for the arguments that were used last. `identify` tells when two are the same. */
export function recently<Key, Value>(
  limit: number,
  compute: (key: Key) => Value,
  identify = (key: Key): unknown => key,
): (key: Key) => Value {
  const values = new Map<unknown, Value>();
  return (key) => {
    const identity = identify(key);
    const value = values.get(identity) ?? compute(key);
    values.delete(identity);
    values.set(identity, value);
    if (values.size > limit) values.delete(values.keys().next().value);
    return value;
  };
}
