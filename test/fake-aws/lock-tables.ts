export interface LockItem {
  LockID: string;
  [attribute: string]: string;
}

/** DynamoDB tables of strings keyed by `LockID`, which all accounts and regions share. */
export class LockTables {
  readonly #tables = new Map<string, Map<string, LockItem>>();

  createTable(table: string): void {
    if (!this.has(table)) this.#tables.set(table, new Map());
  }

  has(table: string): boolean {
    return this.#tables.has(table);
  }

  /** Creates the table too, if need be. */
  put(table: string, item: LockItem): void {
    this.createTable(table);
    this.#tables.get(table)?.set(item.LockID, { ...item });
  }

  find(table: string, lockId: string): LockItem | undefined {
    return this.#tables.get(table)?.get(lockId);
  }

  all(table: string): LockItem[] {
    return [...(this.#tables.get(table)?.values() ?? [])];
  }

  delete(table: string, lockId: string): void {
    this.#tables.get(table)?.delete(lockId);
  }
}
