import { MemoryStore } from "./memory-store.ts";
import { TIMING } from "./time.ts";

/** Remembers what its latest writes replaced, so that it can answer as a replica that is behind. */
export class LaggingStore extends MemoryStore {
  #now;
  #onWrite;
  /** Oldest first. */
  #writes = [];

  constructor(now, onWrite) {
    super();
    this.#now = now;
    this.#onWrite = onWrite;
  }

  set(table, key, row) {
    this.#writes.push({ at: this.#now(), table, key, before: this.peek(table, key) });
    this.#onWrite(key, row);
    return super.set(table, key, row);
  }

  /**
   * Each row has an age of its own, so the answer can show half of a transaction. `onStale` hears of each row that is
   * out of date.
   */
  readStale(method, request, ageOfRow, onStale) {
    const { table } = request;
    this.#writes = this.#writes.filter(({ at }) => at > this.#now() - TIMING.settle);
    const times = new Map();
    const unseen = this.#writes.filter((write) => {
      if (write.table !== table || !this.#mayRead(request, write.key)) return false;
      const address = this.addressOf(table, write.key);
      if (!times.has(address)) times.set(address, this.#now() - ageOfRow());
      return write.at > times.get(address);
    });

    const present = unseen.map(({ key }) => [key, this.peek(table, key)]);
    for (const { key, before } of unseen.toReversed()) super.set(table, key, before);
    // The rows are read before this returns its promise.
    const answer = this[method](request);
    for (const [key, row] of present) super.set(table, key, row);
    for (const { key } of unseen) onStale(key);
    return answer;
  }

  #mayRead({ table, keys, partition }, key) {
    if (keys) return keys.some((each) => this.addressOf(table, each) === this.addressOf(table, key));
    return !partition || key[partition.name].S === partition.value.S;
  }
}
