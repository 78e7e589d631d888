import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { testStack } from "../../support/test-stack.ts";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
const product = (product_id, name, name_kana, category, price, registered_at) => ({
  product_id,
  name,
  name_kana,
  category,
  price,
  registered_at,
});

const ROWS = {
  products: [
    product("p1", "青森の林檎", "あおもりのりんご", "果物", 120, "2024-05-31"),
    product("p2", "リンゴジュース", undefined, "飲料", 90, "2024-05-01"),
    product("p3", "リンゴ箱", undefined, "果物", 3000, "2024-05-02"),
    product("p4", "みかん", undefined, "果物", 80, "2024-05-02"),
    product("p5", "姫リンゴ", undefined, "果物", 80, "2024-06-01"),
  ],
  variants: [
    { sku: "a-m", product_id: "a", name: "Hoodie", size: "M", sold_out: true },
    { sku: "b-m", product_id: "b", name: "Zip Hoodie", size: "M", sold_out: true },
    { sku: "b-l", product_id: "b", name: "Zip Hoodie", size: "L", sold_out: false },
  ],
  users: [
    { group_id: "sales", user_id: "u1", last_login_at: daysAgo(0.5) },
    { group_id: "sales", user_id: "u2", last_login_at: daysAgo(100) },
    { group_id: "support", user_id: "u3", last_login_at: daysAgo(0.1) },
    { group_id: "support", user_id: "u4" },
  ],
  logins: ["2024-05-01", "2024-05-03"].map((logged_in_at) => ({ user_id: "u1", logged_in_at })),
  tickets: [
    { ticket_id: "t1", tenant_id: "acme", title: "Refund", readers: ["user:u1"] },
    { ticket_id: "t2", tenant_id: "acme", title: "Late refund", readers: ["group:support"] },
    { ticket_id: "t3", tenant_id: "acme", title: "Second refund", readers: ["group:support"] },
    { ticket_id: "t4", tenant_id: "acme", title: "Refund", readers: ["group:legal"] },
    { ticket_id: "t5", tenant_id: "other", title: "Refund", readers: ["group:support"] },
  ],
  stock: [
    { product_id: "p2", warehouse: "east", units: 0 },
    { product_id: "p2", warehouse: "west", units: 3 },
    { product_id: "p3", warehouse: "east", units: 1 },
    { product_id: "p5", warehouse: "east", units: 0 },
  ],
  reviews: [
    { review_id: "r1", product_id: "p2", stars: 3 },
    { review_id: "r2", product_id: "p2", stars: 4 },
    { review_id: "r3", product_id: "p3", stars: 5 },
    { review_id: "r4", product_id: "p3", stars: 1, hidden: true },
  ],
  desk: [
    { PK: "CUSTOMER#1", SK: "PROFILE", name: "Acme", plan: "gold" },
    { PK: "T1", SK: "TICKET", title: "It broke", status: "open", customer_id: 1 },
    { PK: "T1", SK: "COMMENT#1", body: "The printer, that is." },
    { PK: "T2", SK: "TICKET", title: "Printer", status: "open", customer_id: 2 },
    { PK: "T3", SK: "TICKET", title: "Scanner", status: "open", customer_id: 1 },
  ],
  pages: ["ours", "theirs"].map((project_id) => ({ page_id: project_id, project_id, title: "Plan" })),
  memberships: [
    { project_id: "ours", user_id: "u1" },
    { project_id: "theirs", user_id: "u2" },
  ],
  crm: [
    { PK: "c1", SK: "PROFILE", type: "company", name: "Acme" },
    { PK: "c1", SK: "DEAL#1", type: "deal", subject: "Renewal for Acme", amount: 1200 },
    { PK: "c1", SK: "AUDIT#1", type: "audit", subject: "Acme was renamed" },
  ],
};

const CLAIMS = { sub: "u1", "custom:tenant_id": "acme", "cognito:groups": ["support"] };

const hits = (attribute, ...values) => ({ items: values.map((value) => ({ [attribute]: value })) });
const ANSWERS = {
  "A product search form": [hits("product_id", "p2", "p1"), { count: 4, groups: { 果物: 3, 飲料: 1 } }],
  "One card for each product, sold out last": [
    { ...hits("sku", "b-l", "a-m"), total: { count: 2 }, facets: { size: { values: { M: 2, L: 1 } } } },
  ],
  "Last logins": [
    hits("user_id", "u3", "u1"),
    hits("user_id", "u2", "u4"),
    hits("user_id", "u1", "u2"),
    { item: ROWS.users[0] },
    { items: expect.arrayContaining(ROWS.users), cursor: null },
  ],
  "Daily and monthly active users": [{ count: 2 }, { count: 2, groups: { sales: 1, support: 1 } }],
  "Last login from a table of logins": [{ item: ROWS.logins[1] }],
  "Active users of a past day or month": [
    { count: 1 },
    { total: { count: 1 }, facets: { logged_in_at: { values: { "2024-05-01": 1, "2024-05-03": 1 } } } },
  ],
  "Stock and rating from other tables": [
    {
      items: [
        { product_id: "p3", units: 1, rating: 5 },
        { product_id: "p2", units: 3, rating: 3.5 },
      ],
    },
  ],
  "Tickets with their customer and comments, in one table": [{ items: [{ PK: "T1", customer: { name: "Acme" } }] }],
  "Visible to a project's members": [hits("page_id", "ours")],
  "Private tickets": [hits("ticket_id", "t1", "t2", "t3")],
  "A single-table design": [
    { ...hits("SK", "PROFILE", "DEAL#1"), facets: { type: { values: { company: 1, deal: 1 } } } },
    { ...hits("SK", "DEAL#1"), stats: { amount: { sum: 1200 } } },
  ],
};

const sections = readFileSync(new URL("../../../docs/recipes.md", import.meta.url), "utf8")
  .split(/^## /m)
  .slice(1);
const recipes = sections.map((section, place) => ({
  title: section.split("\n")[0],
  yaml: [
    ...sections
      .slice(0, place + 1)
      .join("")
      .matchAll(/```yaml\n(.*?)```/gs),
  ].at(-1)[1],
  requests: [...section.matchAll(/^GET (.*)\?(.*)$/gm)],
}));

// Those with code have tests of their own.
test.for(recipes.filter((_, place) => !sections[place].includes("```ts")))(
  "$title",
  async ({ title, yaml, requests }) => {
    const stack = await testStack(yaml);
    for (const { name } of stack.stack.config.sources) await stack.put(name, ...ROWS[name]);
    await stack.drain();
    const answers = await Promise.all(
      requests.map(
        async ([, path, query]) =>
          (await stack.get(path, query, path.startsWith("/me/") ? { routeKey: `GET ${path}`, claims: CLAIMS } : {}))
            .body,
      ),
    );
    expect(answers).toMatchObject(ANSWERS[title]);
  },
);
