/** Some of a record's fields, or just its name. */
export type Query<R> = Partial<R> | string;
export type Seed<R, Required extends keyof R> = Pick<R, Required> & Partial<R>;

interface Definition<R, Required extends keyof R> {
  key: readonly (keyof R)[];
  /** Fills in what a seed leaves out. */
  complete: (seed: Seed<R, Required>) => R;
  beforeRead?: () => void;
}

/** Plain records in the order of their creation. Reads give copies, so a test can keep one to compare. */
export class Table<R extends object, Required extends keyof R> {
  readonly #records = new Map<string, R>();

  constructor(private readonly definition: Definition<R, Required>) {}

  /** Creates or replaces a record, with none of the API's checks. */
  put(seed: Seed<R, Required>): R {
    const record = this.definition.complete(withoutUndefined(seed));
    this.#records.set(this.#keyOf(record), structuredClone(record));
    return record;
  }

  all(query: Query<R> = {}): R[] {
    this.definition.beforeRead?.();
    const wanted = Object.entries(withoutUndefined(typeof query === 'string' ? { name: query } : query));
    return [...this.#records.values()]
      .filter((record) => wanted.every(([field, value]) => Reflect.get(record, field) === value))
      .map((record) => structuredClone(record));
  }

  find(query: Query<R>): R | undefined {
    const [first, second] = this.all(query);
    if (second) throw new Error(`More than one record of the fake AWS matches ${JSON.stringify(query)}`);
    return first;
  }

  get(query: Query<R>): R {
    const record = this.find(query);
    if (!record) throw new Error(`No record of the fake AWS matches ${JSON.stringify(query)}`);
    return record;
  }

  update(query: Query<R>, changes: Partial<R>): R {
    const record = this.get(query);
    const changed = { ...record, ...withoutUndefined(changes) };
    if (this.#keyOf(changed) !== this.#keyOf(record)) this.#records.delete(this.#keyOf(record));
    return this.put(changed);
  }

  /** Deletes every match, and says how many there were. */
  delete(query: Query<R>): number {
    return this.all(query).filter((record) => this.#records.delete(this.#keyOf(record))).length;
  }

  #keyOf(record: R): string {
    return JSON.stringify(this.definition.key.map((field) => record[field]));
  }
}

function withoutUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, member]) => member !== undefined)) as T;
}
