import initSqlJs from "sql.js";
import { expect, test } from "vitest";
import { CHINOOK, readChinook } from "../../bench/joins/chinook.ts";
import { Random } from "../../bench/random.ts";
import { testStack } from "../support/test-stack.ts";
import { dataFile, timed } from "./shared-data.ts";

// Set SEED for another order of the tables, and other changes.
const random = new Random(process.env.SEED ?? "chinook");
const CHANGES = 150;
// All tracks take DynamoDB Local five minutes, so set TRACK_STEP=1 for those.
const TRACK_STEP = Number(process.env.TRACK_STEP ?? 10);

/** For each index: how a hit reads as a row, and the same rows in SQL. */
const QUESTIONS = {
  tracks: [
    (hit) => [hit.TrackId, hit.Name, hit.album?.Title, hit.artist?.Name, hit.sold],
    `SELECT TrackId, Track.Name, Title, Artist.Name, sold FROM Track LEFT JOIN Album USING (AlbumId) LEFT JOIN Artist USING (ArtistId)
     LEFT JOIN (SELECT TrackId, sum(Quantity) AS sold FROM InvoiceLine GROUP BY 1) USING (TrackId)`,
  ],
  artists: [
    (hit) => [hit.ArtistId, hit.album_count, hit.track_count],
    `SELECT ArtistId, count(DISTINCT AlbumId), count(TrackId) FROM Artist LEFT JOIN Album USING (ArtistId)
     LEFT JOIN Track USING (AlbumId) GROUP BY 1`,
  ],
  customers: [
    (hit) => [hit.CustomerId, hit.spent, hit.last_order],
    `SELECT CustomerId, round(sum(Total), 2), max(InvoiceDate) FROM Customer JOIN Employee ON EmployeeId = SupportRepId
     LEFT JOIN Invoice USING (CustomerId) WHERE Title GLOB 'Sales*' GROUP BY 1`,
  ],
  playlists: [
    (hit) => [hit.PlaylistId, hit.length],
    "SELECT PlaylistId, count(TrackId) FROM Playlist LEFT JOIN PlaylistTrack USING (PlaylistId) GROUP BY 1",
  ],
};

async function sqliteOf(tables) {
  const database = new (await initSqlJs()).Database();
  database.run("BEGIN");
  for (const [name, rows] of Object.entries(tables)) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    database.run(`CREATE TABLE ${name} (${columns})`);
    const insert = database.prepare(`INSERT INTO ${name} VALUES (${columns.map(() => "?")})`);
    for (const row of rows) insert.run(columns.map((column) => row[column] ?? null));
  }
  return (sql) => database.exec(sql)[0]?.values ?? [];
}

async function expectSqlAnswers(stack, tables) {
  const select = await sqliteOf(tables);
  for (const [index, [rowOf, sql]] of Object.entries(QUESTIONS)) {
    const hits = (await stack.pages(index, "search", "", () => 1000)).flatMap((page) => page.items);
    const rows = hits.map((hit) => rowOf(hit).map((value) => value ?? null)).sort(([a], [b]) => a - b);
    expect(rows, index).toEqual(select(`${sql} ORDER BY 1`));
  }
  const { body } = await stack.get("/indexes/tracks/count", "album_title.contains=live&sold.gte=1&by=artist_name");
  const groups = select(`SELECT Artist.Name, count(*) FROM Track JOIN Album USING (AlbumId) JOIN Artist USING (ArtistId)
    WHERE Title LIKE '%live%' AND Artist.Name NOT NULL AND TrackId IN (SELECT TrackId FROM InvoiceLine WHERE Quantity) GROUP BY 1`);
  expect(body.groups).toEqual(Object.fromEntries(groups));
}

/** Deletes a row, takes an attribute from it, or gives it another row's value there. That also moves rows between joins. */
async function changeAtRandom(stack, tables) {
  const source = random.pick([
    "Album",
    "Artist",
    "Customer",
    "Employee",
    "Invoice",
    "InvoiceLine",
    "PlaylistTrack",
    "Track",
  ]);
  const rows = tables[source];
  const key = stack.stack.config.sources.find(({ name }) => name === source).key.map(({ name }) => name);
  const [row] = rows.splice(random.integer(0, rows.length - 1), 1);
  const attribute = random.pick(Object.keys(row).filter((name) => !key.includes(name)));
  const chance = random.fraction();
  if (!attribute || (chance < 0.15 && rows.length > 10))
    return stack.delete(source, Object.fromEntries(key.map((name) => [name, row[name]])));
  rows.push({ ...row, [attribute]: chance < 0.25 ? undefined : random.pick(rows)[attribute] });
  await stack.put(source, rows.at(-1));
}

test("joined indexes of Chinook equal SQLite's answers, once imported and after random changes", async () => {
  const tables = readChinook(dataFile("chinook"));
  for (const name of ["Track", "InvoiceLine", "PlaylistTrack"])
    tables[name] = tables[name].filter(({ TrackId }) => TrackId % TRACK_STEP === 0);
  const stack = await testStack(CHINOOK);
  const order = Object.keys(tables)
    .map((name) => [random.fraction(), name])
    .sort(([a], [b]) => a - b)
    .map(([, name]) => name);
  await timed(`Importing ${order.join(", ")}`, async () => {
    for (const name of order) {
      await stack.put(name, ...tables[name]);
      await stack.drain();
    }
  });
  await expectSqlAnswers(stack, tables);
  if (TRACK_STEP === 1) expect(await stack.count("tracks", "artist_name.eq=Iron Maiden")).toBe(213);
  expect(await stack.count("artists", "album_count.eq=0")).toBe(71);
  const { body } = await stack.get("/indexes/customers/search", "sort=-spent&limit=1");
  expect(body.items).toMatchObject([{ CustomerId: 6, spent: 49.62 }]);

  await timed("Changing", async () => {
    for (let n = 1; n <= CHANGES; n++) {
      await changeAtRandom(stack, tables);
      if (n % 25 === 0) await stack.drain();
    }
  });
  await expectSqlAnswers(stack, tables);
  await timed("Verifying", async () => expect(await stack.verify()).toEqual([]));
});
