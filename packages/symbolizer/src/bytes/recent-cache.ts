/** Keeps the values that were used most recently, and creates the others. */
export class RecentCache<Key, Value> {
  /** Oldest first. */
  private readonly values = new Map<Key, Value>();

  constructor(
    private readonly capacity: number,
    private readonly create: (key: Key) => Value,
  ) {}

  get(key: Key): Value {
    const { values } = this;
    const value = values.get(key) ?? this.create(key);

    values.delete(key);
    values.set(key, value);
    if (values.size > this.capacity) values.delete(values.keys().next().value as Key);
    return value;
  }
}
