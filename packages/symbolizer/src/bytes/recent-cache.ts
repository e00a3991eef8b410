/** Keeps the values that were used most recently. */
export class RecentCache<Value> {
  /** Oldest first. */
  private readonly values = new Map<number, Value>();

  /** `create` is given the value that was dropped to make room, if one was. */
  constructor(
    private readonly capacity: number,
    private readonly create: (key: number, dropped?: Value) => Value,
  ) {}

  get(key: number): Value {
    const value = this.values.get(key) ?? this.create(key, this.makeRoom());
    this.values.delete(key);
    this.values.set(key, value);
    return value;
  }

  private makeRoom(): Value | undefined {
    if (this.values.size < this.capacity) return undefined;
    const [[key, oldest]] = this.values;
    this.values.delete(key);
    return oldest;
  }
}
