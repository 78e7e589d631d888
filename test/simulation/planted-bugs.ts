const MERGE = "src/core/write/merge/merge.ts";
const SNAPSHOT = "src/core/query/segments/snapshot.ts";
const SYNC = "src/core/write/sync.ts";
const FOLLOW = "src/core/write/follow.ts";
const FAN_OUT = "src/core/write/join/fan-out.ts";

/** Each bug is a list of [file, text, replacement], applied while bundling: the product has no switch for any. */
export const PLANTED_BUGS = {
  "the source is read before the head": [
    [
      "src/core/write/observe.ts",
      `  const heads = await readHeads(lease, ids);
  const rows = await readSources(lease.runtime, definition, keys);`,
      `  const rows = await readSources(lease.runtime, definition, keys);
  const heads = await readHeads(lease, ids);`,
    ],
  ],
  "a streamed image is used as the value": [
    [
      FOLLOW,
      "[...rows.values()].map(({ key }) => key)",
      `[...rows.values()].map(({ key, records }) => {
        const { latestPerPartition, joins } = generation.definition;
        return Object.defineProperty({ ...key }, "image", { value: !latestPerPartition && !joins && records.at(-1).newImage });
      })`,
    ],
    [
      "src/core/write/observe.ts",
      "row: byId.get(id), linked",
      "row: keys[ids.indexOf(id)].image || byId.get(id), linked",
    ],
  ],
  "nothing is written when head and source agree": [
    [
      SYNC,
      "!leavesAlone || !agrees(observation)",
      "generation.definition.joins || !observation.row || !agrees(observation)",
    ],
  ],
  "an item that was never indexed gets no tombstone": [
    [SYNC, "return observations.filter(", "return observations.filter(({ row, content }) => row || content).filter("],
  ],
  "an unfinished change is ignored": [
    ["src/core/write/commit.ts", "stepsTo(generation, id, head,", "stepsTo(generation, id, { content: head.content },"],
  ],
  "heads are read without ConsistentRead": [
    ["src/core/write/observe.ts", "headKey(generation, id)))", "headKey(generation, id)), { consistent: false })"],
  ],
  "the source is read without ConsistentRead": [
    ["src/core/write/observe.ts", "attributes, consistent: true", "attributes, consistent: false"],
  ],
  "the latest row is read without ConsistentRead": [
    ["src/core/write/observe.ts", "after, consistent: true", "after, consistent: false"],
  ],
  "the catalog is read without ConsistentRead": [
    [
      "src/core/store/batches.ts",
      "after, consistent: true",
      "after, consistent: request.table !== runtime.catalogTable",
    ],
  ],
  "the stream handler alone reads the catalog without ConsistentRead": [
    [
      "src/core/write/apply-records.ts",
      "await readCatalogs(runtime,",
      "await readCatalogs({ ...runtime, store: { query: (request) => runtime.store.query({ ...request, consistent: false }) } },",
    ],
  ],
  "the backfill scans without ConsistentRead": [
    ["src/core/maintain/build/scan-segment.ts", "consistent: true", "consistent: false"],
  ],
  "UnprocessedKeys are dropped": [["src/core/store/batches.ts", "keys = unprocessed;", "keys = [];"]],
  "a record with one image is skipped": [
    [
      FOLLOW,
      'return eventName !== "MODIFY" ||',
      'if (eventName === "MODIFY" && !oldImage !== !newImage) return false;\n  return eventName !== "MODIFY" ||',
    ],
  ],
  "a row outside where is skipped on its new image alone": [
    [FOLLOW, 'eventName === "INSERT" && newImage', "!oldImage && newImage"],
  ],
  "an empty page is taken for the last": [
    ["src/core/write/observe.ts", "latest || !page.next", "latest || !page.next || !page.items.length"],
  ],
  "a writer outlives its lease": [["src/core/write/commit.ts", "await lease.confirm();", ""]],
  "a reader outlives its lease": [["src/core/query/reader.ts", "await lease.confirm();", ""]],
  "a build serves before it has settled": [
    ["src/core/maintain/build/backfill.ts", "await runtime.sleep(runtime.timing.settle);", ""],
  ],
  "a gap is recorded against the target alone, so a rollback loses it": [
    ["src/core/catalog/gaps.ts", "affected(each) &&", "affected(each) && each.id === catalog.target &&"],
  ],
  "the heal function allows for a record's rounding, but not for clock skew": [
    ["src/core/maintain/repair/heal-handler.ts", "runtime.timing.clockSlack", "runtime.timing.clockSlack / 3"],
  ],
  "a refresh returns although its write failed": [["src/core/write/refresh.ts", "throw result.reason;", "return;"]],
  "a check resumes without its ledger": [
    ["src/core/maintain/verify/comparison.ts", "new Ledger(progress.ledger)", "new Ledger()"],
  ],
  "a merge reads the pending rows before the manifest": [
    [
      MERGE,
      `  const manifest = await readManifest(lease, shard);
  const { rows, more } = await readMergeable(lease, shard);`,
      `  const { rows, more } = await readMergeable(lease, shard);
  const manifest = await readManifest(lease, shard);`,
    ],
  ],
  "a merge reads the pending rows without ConsistentRead": [
    [MERGE, "pendingPages(lease, shard, true)", "pendingPages(lease, shard, false)"],
  ],
  "a swap is unconditional": [[MERGE, 'kind: "put", row, guard: { revision: manifest.revision }', 'kind: "put", row']],
  "a swap keeps the locations": [
    [
      MERGE,
      "{ revision: newRevision(runtime), segments }",
      "{ ...manifest, revision: newRevision(runtime), segments }",
    ],
  ],
  "locations are saved unconditionally": [
    ["src/core/write/merge/locate.ts", "putIf(table, row, { revision })", "put(table, [row])"],
  ],
  "merged rows are deleted unconditionally": [
    [MERGE, "removeIf(table, keyOf(row), { revision: row[REVISION] })", "remove(table, [keyOf(row)])"],
  ],
  "merged rows are deleted before the swap": [
    [
      MERGE,
      "  await swap(lease, shard, manifest, segments, drafts, pace);",
      `  await deleteMerged(lease, merged, pace);
  await swap(lease, shard, manifest, segments, drafts, pace);`,
    ],
  ],
  "a request reads the manifest before the pending rows": [
    [
      SNAPSHOT,
      "  const rows = await readPending(",
      "  const first = await readManifests(lease, shards);\n  const rows = await readPending(",
    ],
    [
      SNAPSHOT,
      "const manifests = await retry(runtime, () => readManifests(lease, shards), READ_RETRIES)",
      "const manifests = first",
    ],
  ],
  "a request reads the manifest without ConsistentRead": [
    [
      SNAPSHOT,
      "const manifests = await retry(runtime, () => readManifests(lease,",
      `const read = (keys) => lease.read(keys, { consistent: false });
       const manifests = await retry(runtime, () => readManifests({ ...lease, read },`,
    ],
  ],
  "a large merge skips its late deletions": [
    [MERGE, "await lateDeletions(lease, manifest, live, draft.info, pace)", "[]"],
  ],
  "a swap does not check its draft's record": [
    [MERGE, "({ adoption }) => adoption", "({ adoption }) => ({ ...adoption, guard: undefined })"],
  ],
  "a page that a stale read lacks is taken for lost": [
    ["src/core/segment/loader.ts", "pages.filter(({ data }) => !data),\n      true,", "[],\n      true,"],
  ],
  "an item's unwritten tenants are forgotten": [
    ["src/core/format/head.ts", 'row[UNWRITTEN]?.S?.split(",")', "undefined"],
  ],
  "a tenant that an item leaves is not told": [
    ["src/core/format/pending.ts", "[...left, ...scopes]", "content ? scopes : left"],
  ],
  "a writer schedules no erasure for a value that it replaces": [
    [SYNC, "this.#lease, overwritten,", "this.#lease, [],"],
  ],
  "a purge does not wait for the segments that it has replaced": [
    ["src/core/maintain/merge/purge.ts", "let left = await readUnused();", "let left = [];"],
  ],
  "joined rows are read before their links exist": [
    ["src/core/write/join/read-joined.ts", "going = going.filter(isLinked);", ""],
    ["src/core/write/join/read-joined.ts", "joining && !isLinked(joining)", "false"],
    [
      "src/core/write/commit.ts",
      "  return withLinks(",
      `  const linking = links ? linkingSteps(generation, id, head, links, false) : [];
  head = linking.at(-1)?.head ?? head;
  return linking.concat(withLinks(`,
    ],
    ["src/core/write/commit.ts", "content, options));", "content, options)));"],
  ],
  "a fan-out skips the items that agree": [
    [FOLLOW, ".map((key) => ({ key, records })));", ".map((key) => ({ key: markLinked(key), records })));"],
    [
      FOLLOW,
      "export class Follower",
      'const markLinked = (key) => Object.defineProperty(key, "linked", { value: true });\nexport class Follower',
    ],
    [SYNC, "!leavesAlone ||", "(!leavesAlone && !observation.key.linked) || observation.lacksLink ||"],
  ],
  "a request is written after its copy's transaction": [
    [
      "src/core/write/commit.ts",
      "...pending, ...requests];",
      "...pending];\n    if (requests.length > 0) yield requests;",
    ],
  ],
  "a copy's old value gets no request": [
    ["src/core/format/join/copies.ts", "[head.content, content];", "[content ?? head.content];"],
  ],
  "links are listed before the request is read": [
    [
      FOLLOW,
      "closeRequest(lease, request, this.#options).catch(",
      `readRequests(lease, [request])
        .then(([late]) => !late || closeRequest(lease, late, this.#options))
        .catch(`,
    ],
  ],
  "a request is deleted unconditionally": [
    [
      FAN_OUT,
      "removeIf(table, requestKey(generation, request), { revision: request.revision })",
      'transact(table, [{ kind: "delete", key: requestKey(generation, request) }])',
    ],
  ],
  "links are listed without ConsistentRead": [
    [FAN_OUT, "limit,\n    consistent: true", "limit,\n    consistent: false"],
  ],
  "joined rows are queried without ConsistentRead": [
    ["src/core/write/join/read-rows.ts", "descending: true, consistent: true", "descending: true, consistent: false"],
  ],
  "items are backfilled before their copies": [
    ["src/core/maintain/build/backfill.ts", "[...lease.copies, lease]", "[lease, ...lease.copies]"],
  ],
  "verify takes what an open request will mend for a difference": [
    ["src/core/maintain/verify/items/suspects.ts", "difference && !isLagging &&", "difference &&"],
  ],
};

/** The kind of plan in which a rare bug shows soonest. Its hunt passes over the others, to save time. */
export const HUNTING_GROUNDS = {
  "the source is read before the head": { theme: "races" },
  "nothing is written when head and source agree": { theme: "races" },
  "an item that was never indexed gets no tombstone": { theme: "races" },
  "an unfinished change is ignored": { theme: "races", big: "tags" },
  "heads are read without ConsistentRead": { theme: "checks" },
  "the latest row is read without ConsistentRead": { spec: { latest: true } },
  "the stream handler alone reads the catalog without ConsistentRead": { theme: "handover" },
  "the backfill scans without ConsistentRead": { theme: "handover" },
  "a record with one image is skipped": { viewTypes: { source: "NEW_IMAGE" } },
  "a row outside where is skipped on its new image alone": {
    viewTypes: { source: "NEW_IMAGE" },
    spec: { where: true },
  },
  "an empty page is taken for the last": { spec: { latest: true } },
  "a writer outlives its lease": { theme: "generations" },
  "a reader outlives its lease": { theme: "takeover" },
  "a build serves before it has settled": { theme: "takeover", calm: true, functions: false },
  "a refresh returns although its write failed": { theme: "refreshes" },
  "a check resumes without its ledger": { theme: "repair" },
  "a gap is recorded against the target alone, so a rollback loses it": { theme: "rollback" },
  "the heal function allows for a record's rounding, but not for clock skew": { theme: "outage", skew: 240 },
  "a merge reads the pending rows before the manifest": {
    theme: "mergeRaces",
    aim: { step: "reading pending rows", fault: "pause" },
  },
  "a merge reads the pending rows without ConsistentRead": {
    theme: "mergeRaces",
    calm: true,
    stress: { stream: { staleRead: 0.5 } },
    actions: { length: 5 },
  },
  "a swap is unconditional": { theme: "mergeRaces" },
  "a swap keeps the locations": { theme: "merges" },
  "locations are saved unconditionally": { theme: "merges" },
  "merged rows are deleted unconditionally": { theme: "mergeRaces" },
  "merged rows are deleted before the swap": { theme: "merges" },
  "a request reads the manifest before the pending rows": { theme: "mergeUnderSearch" },
  "a request reads the manifest without ConsistentRead": { theme: "mergeUnderSearch" },
  "a large merge skips its late deletions": { theme: "mergeLarge" },
  "a swap does not check its draft's record": { aim: { step: "writing pages", fault: "hibernation" } },
  "a page that a stale read lacks is taken for lost": { theme: "mergeUnderSearch" },
  "a tenant that an item leaves is not told": { theme: "merges", spec: { require: true } },
  "an item's unwritten tenants are forgotten": { big: "group" },
  "a writer schedules no erasure for a value that it replaces": { theme: "mergeAndErase" },
  "a purge does not wait for the segments that it has replaced": { theme: "mergeAndPurge" },
  "joined rows are read before their links exist": { theme: "joinRaces", spec: { joins: [{ shape: "by key" }] } },
  "a fan-out skips the items that agree": { theme: "joinRaces", spec: { joins: [{ shape: "by key" }] } },
  "a request is written after its copy's transaction": { theme: "joinRaces", spec: { joins: [{ copied: true }] } },
  "a copy's old value gets no request": { spec: { joins: [{ copied: true }] } },
  "links are listed before the request is read": { theme: "fanOuts", spec: { joins: [{ copied: true }] } },
  "a request is deleted unconditionally": { theme: "fanOuts" },
  "links are listed without ConsistentRead": { theme: "joinRaces", calm: true, stress: { stream: { slowWrite: 0 } } },
  "joined rows are queried without ConsistentRead": {
    theme: "joinRaces",
    spec: { joins: [{ shape: "by partition" }] },
  },
  "verify takes what an open request will mend for a difference": {
    theme: "checks",
    smallFanOut: 1,
    spec: { joins: [{ copied: true }] },
  },
};
