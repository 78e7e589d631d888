import type { KeyAttribute } from "../definition/config.ts";
import type { AttributeValue, Item } from "../values/attribute.ts";

export const MAX_BATCH_GET = 100;
export const MAX_BATCH_WRITE = 25;
export const MAX_TRANSACTION_WRITES = 100;
/** Of a partition key and a sort key. */
export const MAX_KEY_BYTES = [2048, 1024];

/** The key of every table that Sakuin writes: index tables and the catalog. */
export const ROW_KEY: readonly KeyAttribute[] = [
  { name: "pk", type: "string" },
  { name: "sk", type: "binary" },
];
/** Changes with every write of a head, catalog or checkpoint. */
export const REVISION = "r";
/** The TTL attribute of index tables. */
export const EXPIRES = "expires";

/**
 * All that indexing and searching ask of DynamoDB. Each call is one request, and fails with a `store.*` SakuinError.
 * After `store.unavailable`, a write may or may not have been applied.
 */
export interface Store {
  /** BatchGetItem. Items come in any order. */
  get(request: GetRequest): Promise<Batch>;
  query(request: QueryRequest): Promise<Page>;
  scan(request: ScanRequest): Promise<Page>;
  /** TransactWriteItems. */
  transact(table: string, writes: readonly Write[]): Promise<void>;
  /** BatchWriteItem of puts, with distinct keys. */
  put(table: string, items: readonly Item[]): Promise<{ unprocessed: Item[] }>;
  /** BatchWriteItem of deletes. */
  remove(table: string, keys: readonly Item[]): Promise<{ unprocessed: Item[] }>;
  /** A conditional PutItem, which costs half of what it would in a transaction. */
  putIf(table: string, row: Item, guard: Guard): Promise<void>;
  /** A conditional DeleteItem, likewise. */
  removeIf(table: string, key: Item, guard: Guard): Promise<void>;
  describe(table: string): Promise<TableDescription>;
}

export interface ReadRequest {
  readonly table: string;
  readonly consistent: boolean;
  /** The top-level attributes to return; by default, all. */
  readonly attributes?: readonly string[];
}

export interface GetRequest extends ReadRequest {
  readonly keys: readonly Item[];
}

export interface PageRequest extends ReadRequest {
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly after?: Item;
}

export interface QueryRequest extends PageRequest {
  readonly partition: { readonly name: string; readonly value: AttributeValue };
  /** Both bounds are included. */
  readonly between?: { readonly name: string; readonly from: AttributeValue; readonly to: AttributeValue };
  readonly descending?: boolean;
}

export interface ScanRequest extends PageRequest {
  readonly segment: number;
  readonly segments: number;
}

export interface Rows {
  readonly items: Item[];
  /** The read units that DynamoDB reports. Given only with `attributes`, which hide the sizes that are billed. */
  readonly units?: number;
}

export interface Batch extends Rows {
  readonly unprocessed: Item[];
}

/** Only a page without `next` is the last: an empty one need not be. */
export interface Page extends Rows {
  readonly next?: Item;
}

export type Write =
  | { readonly kind: "put"; readonly row: Item; readonly guard?: Guard }
  | { readonly kind: "delete"; readonly key: Item; readonly guard?: Guard }
  | { readonly kind: "check"; readonly key: Item; readonly guard: Guard };

/** Holds if the row's REVISION is this one; if undefined, if the row has none or is absent. */
export interface Guard {
  readonly revision: AttributeValue | undefined;
}

/** Units a second. */
export interface Capacity {
  readonly read?: number;
  readonly write?: number;
}

export interface TableDescription {
  readonly key: readonly KeyAttribute[];
  /** Undefined unless the stream is on. */
  readonly streamArn?: string;
  /** AWS refreshes these two about every six hours. */
  readonly items: number;
  readonly bytes: number;
  /** What is provisioned, or the maximum that an on-demand table was given. */
  readonly capacity?: Capacity;
  /** Whether it has replicas in other Regions. */
  readonly global?: boolean;
  /** Until it has been created, a table takes no request and its stream may be missing. */
  readonly creating?: boolean;
}
