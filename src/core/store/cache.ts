import { LRUCache } from "lru-cache";

/** Suits a Lambda of 256 MB. */
const DEFAULT_CACHE_BYTES = 48 * 1024 * 1024;

/** Holds parts of segments. They never change, so nothing in it is ever out of date. */
export type Cache = LRUCache<string, object>;

export function createCache(bytes: number = DEFAULT_CACHE_BYTES): Cache {
  return new LRUCache({ maxSize: Math.max(1, Math.floor(bytes)) });
}
