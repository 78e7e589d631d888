import { beforeEach, expect, inject, test } from "vitest";
import { parse } from "yaml";
import { SHIPPED } from "../core/write/fixture.ts";
import { openDatabase } from "../support/database.ts";
import { testStack, typed } from "../support/test-stack.ts";
import { csvRows, keepIndexInMemory, putBeforeStream, timed } from "./shared-data.ts";

// DynamoDB Local takes several minutes over every login of every user, so set USER_STEP=1 for those.
const USER_STEP = Number(process.env.USER_STEP ?? 19);
const isSampled = ({ user_id }) => Number(user_id) % USER_STEP === 0;

// The first test's long stream would slow the second.
beforeEach(() => openDatabase(inject("emulatorPort")));

test("logins.csv, as updates of a users table", async () => {
  const { sources, indexes } = parse(SHIPPED);
  const stack = await testStack(
    { sources: { users: sources.users }, indexes: { users: indexes.users } },
    { build: false },
  );
  // The table and its stream are DynamoDB Local's. The next test has its index there too.
  keepIndexInMemory(stack);
  const days = new Map();
  const logins = csvRows("logins.csv");
  const latest = new Map(logins.map((row) => [row.user_id, row]));
  // The other users are there before the index is, since a backfill packs its transactions.
  const others = [...latest.values()]
    .filter((row) => !isSampled(row))
    .map((row) => ({ ...row, group_id: row.user_id }));
  await putBeforeStream(stack, "users", others);
  await timed("logins.csv backfilled", () => stack.build());

  for (const row of logins.filter(isSampled)) {
    days.set(row.last_login_at, [...(days.get(row.last_login_at) ?? []), { ...row, group_id: "all" }]);
  }
  await timed("logins.csv written and indexed", async () => {
    for (const [day, rows] of days) {
      await stack.put("users", ...rows);
      if (day.endsWith("-12-31")) await stack.drain();
    }
    await stack.drain();
  });
  expect(await stack.count("users")).toBe(23_570);
  expect(await stack.count("users", "last_login_at.lt=1998-04-01")).toBe(20_253);
});

test("logins.csv, as a table keyed by user and login time", async () => {
  const stack = await testStack(`
    sources: { logins: { partitionKey: user_id, sortKey: last_login_at } }
    indexes: { last: { source: logins, table: last-login, latestPerPartition: true, fields: { last_login_at: date } } }
  `);
  const history = new Map();
  const apply = async (changes) => {
    // A transaction takes a row once, and a user's next login can follow closely.
    const batches = [new Map()];
    for (const { user, writes } of changes) {
      if (batches.at(-1).has(user) || batches.at(-1).size === 40) batches.push(new Map());
      batches.at(-1).set(user, writes);
    }
    for (const batch of batches) await stack.runtime.store.transact(stack.table("logins"), [...batch.values()].flat());
    await stack.drain();
  };
  const expectLatestOfEach = async () => {
    const pages = await stack.pages("last", "search", "", () => 1000);
    const found = pages.flatMap(({ items }) => items.map((item) => `${item.user_id} ${item.last_login_at}`));
    const expected = [...history.values()]
      .flatMap((rows) => rows.slice(-1))
      .map((row) => `${row.user_id} ${row.last_login_at}`);
    expect(found.sort()).toEqual(expected.sort());
  };
  const removal = (row) => ({ kind: "delete", key: typed(row) });

  // Users with even ids get their rows appended, and the others get theirs replaced.
  const logins = csvRows("logins.csv")
    .filter(isSampled)
    .map((row) => {
      const earlier = history.get(row.user_id) ?? [];
      const replaced = Number(row.user_id) % 2 === 1 ? earlier.splice(0) : [];
      history.set(row.user_id, [...earlier, row]);
      return { user: row.user_id, writes: [...replaced.map(removal), { kind: "put", row: typed(row) }] };
    });
  await timed("logins.csv appended, replaced and indexed", () => apply(logins));
  await expectLatestOfEach();
  const dormant = [...history.values()].filter((rows) => rows.at(-1).last_login_at < "1998-04-01");
  expect(await stack.count("last", "last_login_at.lt=1998-04-01")).toBe(dormant.length);

  const some = [...history].filter(([user]) => Number(user) % 5 === 0);
  await apply(some.map(([user, rows]) => ({ user, writes: [removal(rows.pop())] })));
  await expectLatestOfEach();
});
