import { describe, expect, test } from "vitest";
import { parseConfig } from "../../../../src/core/config/load.ts";
import { configOf, memoryIndex, SEARCH_FIELDS, SORTED_FIELDS } from "./world.ts";

const KINDS = [
  ["a search index", SEARCH_FIELDS],
  ["a sorted index", SORTED_FIELDS],
];
const ids = ({ body }) => body.items.map(({ id }) => id).sort();
const refusal = ({ status, body }) => `${status} ${body.error?.message}`;

async function indexOf(options, items = [], timeZone = undefined) {
  const index = await memoryIndex(configOf(options, timeZone));
  await index.write(items.map((item, n) => ({ id: `${n}`, ...item })));
  return index;
}

describe.for(KINDS)("in %s", ([, fields]) => {
  test("where reads a number digit for digit, and leaves out a blank condition", async () => {
    const index = await indexOf({ fields }, [{ price: 12345678901234567891n }, { price: 12345678901234567892n }, {}]);
    const find = async (where) => ids(await index.get("search", { where }));
    expect(await find('{"price":{"gt":12345678901234567891}}')).toEqual(["1"]);
    expect(await find('{"AND":[{"status":{"eq":""},"at":null},{"price":{"exists":false}}]}')).toEqual(["2"]);
  });

  test("of several values, the first that meets the field's conditions sorts the item", async () => {
    const items = [[1, 50], [20], [15, 90]].map((costs) => ({ lines: costs.map((qty) => ({ qty })) }));
    const index = await indexOf({ fields }, items);
    const order = async (query) => (await index.pages("search", `${query}&limit=1`)).flatMap(ids).join("");
    expect(await order("sort=qty")).toBe("021");
    expect(await order("qty.gte=10&sort=qty")).toBe("210");
    expect(await order("qty.lt=60&sort=-qty")).toBe("012");
    expect(await order("qty.gte=10&sort=status,qty")).toBe("210");
    expect(await order('where={"qty":{"gte":10}}&sort=qty')).toBe("021");
  });

  test("a sum has a repeated value twice, and a facet counts its item once", async () => {
    const lines = [{ qty: 2 }, { qty: 2 }, { qty: 3 }];
    // The second item is too large for an entry of a sorted index, so its values come from its head.
    const index = await indexOf({ fields }, [{ lines }, { lines: Array(300).fill({ qty: 2 }) }]);
    const { body } = await index.get("search", "stats=qty&facets=qty:values");
    expect([body.stats.qty.count, body.stats.qty.sum, body.facets.qty.values]).toEqual([303, 607, { 2: 2, 3: 1 }]);
  });

  test("numbered pages without sort have each match once", async () => {
    const items = Array.from({ length: 800 }, (_, n) => ({ id: `k${n}`, cat: "abc"[n % 3], price: n % 100 }));
    const index = await indexOf(
      { fields: { cat: "keyword", price: "number", ...(fields.title && { title: "text" }) } },
      items,
    );
    const pages = ["", "&page=2", "&page=3", "&page=4", "&page=5", "&page=6"];
    const found = await Promise.all(pages.map((page) => index.get("search", `cat.ne=a&price.gte=90&limit=10${page}`)));
    const expected = items.filter(({ cat, price }) => cat !== "a" && price >= 90).map(({ id }) => id);
    expect(found.flatMap(ids).sort()).toEqual(expected.sort());
  });

  test("a group's stats keep every digit, and too many pairs of values are refused", async () => {
    const large = { status: "__proto__", price: 12345678901234567891n };
    const many = Array.from({ length: 1000 }, (_, n) => n);
    const wide = Array(12).fill({ tags: many.map(String), sizes: many });
    const index = await indexOf({ fields }, [large, large, { price: 1 }]);
    const { text } = await index.get("count", "by=status&stats=price");
    expect(text).toContain('"groups":{"__proto__":2},"missing":1');
    expect(text).toMatch(
      /"groupStats":\{"__proto__":\{"price":\{"count":2,.*"sum":24691357802469135782,"avg":12345678901234567891,"exact":true/,
    );
    if (!fields.title) return;
    const dear = await indexOf({ fields }, wide);
    expect((await dear.get("count", "by=tags&stats=sizes")).body.error.code).toBe("query.budget");
  });

  test("facetQuery keeps the values in which a word starts so", async () => {
    const brands = [
      "Corsair",
      "Corsair",
      "Black ＣＯＲＡＬ",
      "Decor",
      "Hard-Core",
      "L'Oréal",
      "C++",
      "C#",
      "青森りんご園",
    ];
    const index = await indexOf(
      { fields },
      brands.map((status, price) => ({ status, price })),
    );
    const values = async (typed, more) =>
      (await index.get("search", { facetQuery: `status:${typed}`, ...more })).body.facets.status.values;
    expect(await values("cor")).toEqual({ Corsair: 2, "Black ＣＯＲＡＬ": 1, "Hard-Core": 1 });
    expect(await values("COR", { facets: "status:auto", "status.eq": "Decor", "price.lt": 1 })).toEqual({ Corsair: 1 });
    const expected = {
      "cor bl": "Black ＣＯＲＡＬ",
      loreal: "L'Oréal",
      ore: "L'Oréal",
      "c+": "C++",
      リンゴ: "青森りんご園",
      んご: "",
    };
    for (const [typed, value] of Object.entries(expected)) expect(Object.keys(await values(typed)).join()).toBe(value);
    expect(Object.keys(await values(""))).toHaveLength(8);

    const refused = async (query) => refusal(await index.get("search", query));
    expect(await refused("facetQuery=cor")).toMatch(/^400 facetQuery takes a field and a text/);
    expect(await refused("facetQuery=price:1")).toMatch(/^400 facetQuery takes a keyword/);
    expect(await refused("facetQuery=status:a&facetQuery=status:b")).toMatch(/^400 .* only once/);
  });

  test("facetQuery finds a value that is too rare for auto to list", async () => {
    const common = { tags: Array.from({ length: 1000 }, (_, n) => `t${n}`) };
    const index = await indexOf({ fields: { ...(fields.title && { title: "text" }), tags: fields.tags } }, [
      common,
      common,
      { tags: ["rare"] },
    ]);
    expect((await index.get("search", "facets=tags:auto&facetQuery=tags:r")).body.facets.tags.values).toEqual({
      rare: 1,
    });
  });

  test("auto lists a keyword's commonest values, and a number's only if they are few", async () => {
    const some = (from) => Array.from({ length: 600 }, (_, n) => from + n);
    const items = [0, 500].map((from) => ({ price: from, sizes: some(from), tags: some(from).map((n) => `t${n}`) }));
    const index = await indexOf(
      { fields: { ...(fields.title && { title: "text" }), price: "number", sizes: fields.sizes } },
      items,
    );
    const { facets } = (await index.get("search", "facets=price:auto&facets=sizes:auto")).body;
    expect(facets).toEqual({
      price: { min: 0, max: 500, values: { 0: 1, 500: 1 }, exact: true },
      sizes: { min: 0, max: 1099, exact: true },
    });
    const tagged = await indexOf({ fields: { ...(fields.title && { title: "text" }), tags: fields.tags } }, items);
    const counts = Object.values((await tagged.get("search", "facets=tags:auto")).body.facets.tags.values);
    expect(counts).toEqual([...Array(100).fill(2), ...Array(900).fill(1)]);
  });

  test("a cursor is bound to its where", async () => {
    const index = await indexOf({ fields }, [{ price: 1 }, { price: 2 }, { price: 3 }]);
    const { cursor } = (await index.get("search", { where: '{"NOT":{"price":{"eq":1}}}', limit: 1 })).body;
    const { body } = await index.get("search", { where: '{"NOT":{"price":{"eq":2}}}', cursor });
    expect(body.error.code).toBe("query.cursor");
  });

  test("a sum is exact, beyond what a double or DynamoDB can hold", async () => {
    const prices = ["0.1", "0.2", "9".repeat(38), "9".repeat(38), "-9007199254740993", "1e-30", "ask"];
    const index = await indexOf(
      { fields },
      prices.map((price) => ({ price })),
    );
    const { text } = await index.get("search", "stats=price");
    const whole = 2n * BigInt("9".repeat(38)) - 9007199254740993n;
    expect(text).toContain(
      `"count":6,"min":-9007199254740993,"max":${"9".repeat(38)},"sum":${whole}.3${"0".repeat(28)}1,`,
    );
  });

  test.for([
    // Midnight did not happen on the 4th.
    [
      "America/Sao_Paulo",
      ["2018-11-04T02:59Z", "2018-11-04T03:00Z", "2018-11-05T02:00Z"],
      ["2018-11-03", "2018-11-04", "2018-11-05"],
    ],
    // The 30th did not happen at all.
    ["Pacific/Apia", ["2011-12-30T09:59Z", "2011-12-30T10:00Z"], ["2011-12-29", "2011-12-31"]],
    // Midnight happened twice on the 3rd.
    [
      "America/Havana",
      ["2024-11-03T03:59Z", "2024-11-03T04:00Z", "2024-11-04T05:00Z"],
      ["2024-11-02", "2024-11-03", "2024-11-04"],
    ],
    ["UTC", ["1969-12-31T23:59:59.999999999Z", "1970-01-01T00:00Z"], ["1969-12-31", "1970-01-01"]],
  ])("days in %s are counted in order, as eq finds them", async ([zone, times, days]) => {
    const index = await indexOf(
      { fields },
      times.map((at) => ({ at })),
      zone,
    );
    const { values } = (await index.get("search", "facets=at:day")).body.facets.at;
    expect(Object.entries(values)).toEqual(days.map((day) => [day, 1]));
    for (const [n, day] of days.entries()) expect(ids(await index.get("search", { "at.eq": day }))).toEqual([`${n}`]);
  });

  test("a request takes 1,000 readers, and refuses one more", async () => {
    const index = await indexOf({ fields, visibleTo: "readers" }, [{ readers: ["g999"] }]);
    const readers = (length) => Array.from({ length }, (_, n) => `readers.eq=g${n}`).join("&");
    expect((await index.pages("search", readers(1000))).flatMap(ids)).toEqual(["0"]);
    expect((await index.get("item", `id=0&${readers(1000)}`)).status).toBe(200);
    for (const answer of [await index.get("count", readers(1001)), await index.get("item", `id=0&${readers(1001)}`)])
      expect(refusal(answer)).toMatch(/^400 .*at most 1000 values of readers/);
  });

  test("a keyword sorts by its first 480 bytes, and is compared whole", async () => {
    const statuses = ["c", "a", "b"].map((last) => "x".repeat(479) + last);
    const index = await indexOf(
      { fields },
      [...statuses, `${statuses[0]}z`].map((status) => ({ status })),
    );
    const { body } = await index.get("search", "sort=status&limit=2");
    expect(body.items.map(({ id }) => id)).toEqual(["1", "2"]);
    expect(ids(await index.get("search", `status.eq=${statuses[0]}`))).toEqual(["0"]);
  });

  test("an item is found by any of its readers, and by nobody if it has none", async () => {
    const index = await indexOf({ fields, visibleTo: "readers" }, [{ readers: ["u1", "sales"] }, {}]);
    const status = async (query) => (await index.get("item", query)).status;
    expect(await status("id=0&readers.eq=u2&readers.eq=sales")).toBe(200);
    expect(await status("id=0&readers.eq=u2")).toBe(404);
    expect(await status("id=1&readers.eq=u1")).toBe(404);
    expect(await status("id=0")).toBe(400);
    expect(await status("id=0&id=1&readers.eq=u1")).toBe(400);
  });
});

test("a request that makes no sense, or passes a limit, is told why", async () => {
  const fields = { ...SEARCH_FIELDS, shop: "keyword", place: "geo" };
  const index = await indexOf({ fields, require: ["shop"], visibleTo: "readers" });
  const nested = (levels) => `where=${'{"NOT":'.repeat(levels)}{"price":{"eq":1}}${"}".repeat(levels)}`;
  const values = (count) => `where={"price":{"eq":[${[...Array(count).keys()]}]}}`;
  const ask = async (query) => refusal(await index.get("search", `shop.eq=a&readers.eq=u1&${query}`));
  for (const query of [nested(8), values(1000), 'where={"place":{"near":{"lat":1,"lng":2},"within":5}}'])
    expect(await ask(query)).toMatch(/^200/);
  for (const [query, reason] of [
    [nested(9), "at most 8 levels"],
    [values(1001), "at most 1000 values"],
    [`where={"AND":[${Array(1001).fill("{}")}]}`, "at most 1000 values"],
    [`where={"title":{"contains":"${[...Array(17).keys()].join(" ")}"}}`, "at most 16 words"],
    ["where={OR", "must be JSON"],
    ["where=[]", "must be an object"],
    ['where={"OR":[]}', "nothing can match"],
    ['where={"OR":{"price":{"eq":1}}}', "must be a list"],
    ['where={"price":{"eq":[[1]]}}', "must be a string"],
    ['where={"OR":[{"status":{"eq":""}},{"product":{"eq":null}}]}', '"eq" in "status" is blank'],
    ...['{"eq":null}', '{"eq":["a"," "]}', '{"eq":"a","prefix":""}', '{"ne":[]}', '{"exists":""}', "{}", "null"].map(
      (blank) => [`where={"NOT":{"AND":[{"status":${blank}}]}}`, "is blank"],
    ),
    ['where={"OR":[{},{"price":{"eq":1}}]}', "member of OR is blank"],
    ['where={"OR":[{"AND":[]}]}', "is blank"],
    ['where={"OR":[{"price":{"orMissing":true}}]}', "no condition"],
    ['where={"colour":{}}', 'Unknown field "colour"'],
    ['where={"NOT":{"shop":{"eq":"a"}}}', "shop decides which items"],
    ['where={"OR":[{"readers":{"eq":"u2"}}]}', "readers decides which items"],
    ['where={"place":{"near":"1,2"}}', "needs within"],
    ["readers.orMissing=true", "no other condition on readers"],
    ["readers.prefix=u", "no other condition on readers"],
    [`readers.eq=${"x".repeat(480)}`, "less than 480 bytes"],
    ["stats=status", "status is keyword"],
    ["stats=at", "use facets=at"],
    ["facets=price:day", "takes a date field"],
    ["facets=at:values", "takes a number field"],
    ["facets=at:day&facets=at:month", "in two ways"],
    ["fields=password", 'no attribute "password"'],
    ["fields=.", 'no attribute "."'],
  ])
    expect(await ask(query), query).toMatch(new RegExp(`^400 .*${reason}`));
  for (const query of ["shop.eq=a", "shop.eq=a&readers.eq="])
    expect(refusal(await index.get("search", query))).toMatch(/^400 .*one or more readers.eq/);
});

test("a facet of over 10,000 numbers is refused, and their stats are not", async () => {
  const items = [...Array(11).keys()].map((n) => ({ sizes: [...Array(1000).keys()].map((size) => 1000 * n + size) }));
  const index = await indexOf({ fields: SEARCH_FIELDS }, items);
  expect(refusal(await index.get("search", "facets=sizes:values"))).toMatch(/^400 .*over 10000 values/);
  expect((await index.get("search", "stats=sizes&fields=id")).body.stats.sizes.sum).toBe((11_000 * 10_999) / 2);
});

test("fields takes paths and field names, and never shows more than a hit would", async () => {
  const fields = { title: "text", body: "text", town: { type: "keyword", from: "address.city" } };
  const item = { title: "plan", body: "a plan", address: { city: "Kyoto", door: 1234 }, extra: { a: 1, b: 2 } };
  const index = await indexOf({ fields, store: ["extra"] }, [item]);
  for (const name of ["address", "address.city", "town"])
    expect((await index.get("search", { fields: name })).body.items).toEqual([{ id: "0", address: { city: "Kyoto" } }]);
  expect((await index.get("search", "fields=address.door")).status).toBe(400);
  const { body } = await index.get("search", "q=plan&fields=title&fields=extra.b&highlight=true&snippet=body");
  expect(body.items).toEqual([{ id: "0", title: "plan", extra: { b: 2 } }]);
  expect(body.highlights).toEqual([{ title: [[0, 4]] }]);
  expect(body.snippets).toMatchObject([{ body: { text: "a plan" } }]);
});

test("logSearches logs each first page that has a q, and is off by default", async () => {
  const index = await indexOf({ fields: SEARCH_FIELDS }, [{ title: "refund" }, { title: "refund" }]);
  const logged = () => index.stack.logs.filter(({ message }) => message === "Searched");
  await index.get("search", "q=refund");
  expect(logged()).toEqual([]);

  await index.deploy(configOf({ fields: SEARCH_FIELDS, logSearches: true }));
  const pages = await index.pages("search", "q=refnud&limit=1");
  expect(pages.map(({ body }) => body.total)).toEqual([undefined, undefined]);
  for (const query of ["q=refund&limit=1&page=2", "q=+", "q=zebra"]) await index.get("search", query);
  await index.get("suggest", "q=ref");
  expect(logged()).toEqual([
    { message: "Searched", index: "items", q: "refnud", total: 2, corrected: [{ typed: "refnud", meant: "refund" }] },
    { message: "Searched", index: "items", q: "zebra", total: 0 },
  ]);
});

describe("readers from the token", () => {
  const NAMES = ["u1", "sales", "team", "sales team", "[sales]", "sales]", "u1::ann", "G#sales"];
  const indexFor = (readers) =>
    indexOf(
      { fields: SEARCH_FIELDS, visibleTo: "readers", signedIn: { readers } },
      NAMES.map((id) => ({ id, readers: [id] })),
    );
  const bearer = (payload) => `Bearer e30.${Buffer.from(JSON.stringify(payload)).toString("base64url")}.c2ln`;
  /** As API Gateway hands a token over. */
  const ask = (index, payload, authorization = bearer(payload), query = "") => {
    const flat = Object.entries(payload).map(([name, value]) => [
      name,
      Array.isArray(value) ? `[${value.join(" ")}]` : value,
    ]);
    return index.get("search", query, Object.fromEntries(flat), { authorization });
  };

  test("a name with a space or a bracket grants its own items only", async () => {
    const index = await indexFor(["sub", "groups"]);
    for (const groups of [["sales", "team"], ["sales team"], ["[sales]"], ["sales]"], "[sales]", "sales team", []])
      expect(ids(await ask(index, { sub: "u1", groups }))).toEqual(["u1", groups].flat().sort());
    expect(ids(await ask(index, { sub: "u1" }))).toEqual(["u1"]);
    expect(ids(await ask(index, { groups: ["sales] [team"] }))).toEqual([]);
    const groups = [...Array(999).keys()].map(String);
    expect(ids(await ask(index, { sub: "u1", groups }))).toEqual(["u1"]);
    expect(refusal(await ask(index, { sub: "u1", groups: [...groups, "x"] }))).toMatch(/^403 .*more than 1000/);
  });

  test("a list is believed only from the one token that was verified", async () => {
    const index = await indexFor(["sub", "groups"]);
    const own = { sub: "u1", groups: ["sales team"] };
    const split = bearer({ sub: "u1", groups: ["sales", "team"] });
    for (const header of [
      "",
      "Bearer x",
      bearer({ groups: ["sales"] }),
      `${split},${bearer(own)}`,
      `${bearer(own)},${split}`,
    ])
      expect(refusal(await ask(index, own, header))).toMatch(/^403 .*"groups"/);
    expect(refusal(await ask(index, { name: "ann" }))).toMatch(/^403 .*no claim/);
    expect(refusal(await ask(index, { groups: "map[a:b]" }, bearer({ groups: { a: "b" } })))).toMatch(/^403/);
    expect(refusal(await ask(index, own, undefined, "readers.eq=sales"))).toMatch(/^400 .*from your token/);
    for (const name of ["readers", "readers.eq"])
      expect((await index.get("item", `id=sales&${name}=sales`, { sub: "u1" })).status).toBe(400);
  });

  test("a template is filled with each member of a list", async () => {
    const index = await indexFor(["{sub}::{name}", "G#{groups}"]);
    expect(ids(await ask(index, { sub: "u1", name: "ann", groups: ["team", "sales"] }))).toEqual([
      "G#sales",
      "u1::ann",
    ]);
  });

  test("a key attribute that is also the visibleTo field names no reader", async () => {
    const index = await indexOf({ fields: { id: "keyword" }, visibleTo: "id", signedIn: { id: "sub" } }, [{}, {}]);
    expect((await index.get("item", "id=0", { sub: "0" })).status).toBe(200);
    expect((await index.get("item", "id=1", { sub: "0" })).status).toBe(404);
  });
});

test.for([
  [{ visibleTo: "price" }, "must be a keyword field"],
  [{ visibleTo: "readers", public: true }, "anyone could name any reader"],
  [{ visibleTo: "status", require: ["status"] }, "out of require"],
  [{ visibleTo: "a", fields: { a: { type: "keyword", ignoreCase: true } } }, "remove ignoreCase"],
  [{ visibleTo: "readers", signedIn: true }, "of the visibleTo field"],
  [{ visibleTo: "readers", signedIn: { readers: ["sub", "{a}{b}"] } }, "put a separator"],
  [{ require: ["status"], signedIn: { status: ["a", "b"] } }, "only the visibleTo field takes a list"],
  [{ logSearches: true }, "needs a text field"],
])("%j is refused", ([options, reason]) => {
  expect(() => parseConfig(configOf({ fields: SORTED_FIELDS, ...options }))).toThrow(reason);
});

test("a thousand conditions on items with many values end the page of a sorted index", async () => {
  const some = (count, from) => Array.from({ length: count }, (_, n) => `t${from + n}`);
  const items = Array.from({ length: 230 }, () => ({ price: 1, lines: some(600, 0).map((tag) => ({ tag })) }));
  const index = await indexOf({ fields: { price: "number", tag: { type: "keyword", from: "lines.tag" } } }, items);
  const without = (count) => index.get("count", { where: JSON.stringify({ NOT: { tag: { eq: some(count, 600) } } }) });
  expect((await without(10)).body).toMatchObject({ count: 230, cursor: null });
  expect((await without(1000)).body).toMatchObject({ stopped: "budget", cursor: expect.any(String) });
});

test("without q and sort, hits are in the order of the first declared text", async () => {
  const items = [
    { name: "b", description: "x" },
    { name: "a", description: "y" },
  ];
  const index = await indexOf({ fields: { description: "text", name: "text" } }, items);
  const order = async () => (await index.pages("search", "limit=1")).flatMap(ids);
  expect(await order()).toEqual(["0", "1"]);
  await index.deploy(configOf({ fields: { name: "text", description: "text" } }));
  expect(await order()).toEqual(["0", "1"]);
  await index.stack.build();
  expect(await order()).toEqual(["1", "0"]);
});

test("by takes one field, and is not told to repeat itself", async () => {
  const index = await indexOf({ fields: SEARCH_FIELDS });
  for (const name of ["by", "distinct"])
    expect(refusal(await index.get("count", `${name}=status,product`))).toMatch(`400 ${name} takes one field`);
});

test("a box keeps the places in a map's view, also across the date line", async () => {
  const places = [
    [35, 139],
    [36, 140],
    [-17, 179],
    [-14, -172],
    [0, 180],
    [0, 0],
  ];
  const items = [...places.map(([lat, lon]) => ({ place: { lat, lon } })), {}];
  const index = await indexOf({ fields: { place: "geo" } }, items);
  for (const [box, expected] of [
    ["35,139,35.9,141", "0"],
    ["35,139,36,140", "01"],
    ["-20,170,0,-170", "234"],
    ["-20,-180,0,-170", "34"],
    ["-20,-170,0,170", "5"],
    ["-90,-180,90,180", "012345"],
  ])
    expect(ids(await index.get("search", { "place.box": box })).join(""), box).toBe(expected);
  for (const box of ["[-20,170,0,-170]", '{"south":-20,"west":170,"north":0,"east":-170}'])
    expect(ids(await index.get("search", `where={"NOT":{"place":{"box":${box}}}}`))).toEqual(["0", "1", "5"]);
  for (const box of ["1,2,3", "1,2,3,4,5", "3,2,1,4", "139,35,140,36", "1,2,3,x", ",,,"])
    expect(refusal(await index.get("search", { "place.box": box }))).toMatch(/^400 .*south,west,north,east/);
});

test("rankBy orders a search index that has places and no text", async () => {
  const items = [1, 3, 2].map((price) => ({ price, place: { lat: 35, lng: 139 } }));
  const index = await indexOf({ fields: { place: "geo", price: "number" }, rankBy: "-price" }, items);
  expect((await index.get("search", "")).body.items.map(({ price }) => price)).toEqual([3, 2, 1]);
});

test.for([
  [{ facets: "at:year" }, "write at:day, :week or :month"],
  [{ "at.lt": "now-3mo" }, "the units s, m, h, d, w, M and y"],
  [{ stats: "price,qty" }, "repeat the parameter"],
  [{ where: '{"or":[{"price":{"eq":1}}]}' }, "Write OR in capitals"],
  [{ where: '{"status":"done"}' }, "write { eq: … }"],
  [{ where: '{"place":{"near":[35,139],"within":9}}' }, "takes one place"],
])("%j is told what to write", async ([request, advice]) => {
  const index = await indexOf({ fields: { ...SEARCH_FIELDS, place: "geo" } });
  expect(refusal(await index.get("search", request))).toContain(advice);
});
