import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually, localStack, ownConfig } from "../support.ts";
import { overflowing, press, settled, sharedBrowser, shows } from "./browser.ts";

const recipes = readFileSync("docs/recipes.md", "utf8")
  .split(/^## /m)
  .flatMap((section) => {
    const yaml = /```yaml\n(.*?)```/s.exec(section)?.[1];
    // An item that is added by itself has no members yet, so nobody sees it.
    return yaml && !yaml.includes("memberships") ? [{ title: section.split("\n")[0], yaml }] : [];
  });
const OTHERS = [
  { title: "The shipped sakuin.yml", yaml: readFileSync("sakuin.yml", "utf8") },
  {
    title: "An index for each entity type",
    yaml: `
sources:
  app: { partitionKey: PK, sortKey: SK }
indexes:
  products:
    source: app
    where: { SK: { prefix: "PRODUCT#" }, status: { ne: draft }, _deleted: { ne: true } }
    fields: { name: text }
  customers:
    source: app
    where: { SK: PROFILE }
    fields:
      city: { type: keyword, from: address.city }
`,
  },
  {
    title: "A place in two attributes",
    yaml: `
sources:
  stores: { partitionKey: store_id }
indexes:
  stores:
    source: stores
    fields:
      name: text
      place: { type: geo, from: [lat, lng] }
`,
  },
  {
    title: "A last login from a join",
    yaml: `
sources:
  users: { partitionKey: user_id }
  logins: { partitionKey: user_id, sortKey: logged_in_at }
indexes:
  activity:
    source: users
    table: last-login
    joins:
      logins: { source: logins, on: { user_id: "{user_id}" } }
    fields:
      last_seen: { type: date, max: logins.logged_in_at }
      visits: { type: number, count: logins }
`,
  },
];
const TYPED = { number: "120", geo: "35.68", date: "2024-05-01T09:30:00+09:00" };
const open = await sharedBrowser();

test.for([...recipes, ...OTHERS])(
  "$title: on each index, an item is added, found and logged in",
  async ({ title, yaml }) => {
    const { api } = await localStack(ownConfig(yaml));
    const indexes = await (await fetch(`${api}/page/indexes`)).json();
    const page = await open(api);
    for (const { name, columns, require, login, fields } of indexes) {
      await page.getByRole("link", { name, exact: true }).click();
      await page.waitForURL(`${api}/?index=${name}`);
      for (const field of require) await page.getByLabel(`${field} (required)`).fill("t1");
      await settled(page);
      // An earlier index may have added to the same source.
      const earlier = await page.locator("tbody tr").count();
      await press(page, "Add item");
      for (const [place, column] of columns.entries()) {
        const input = page.locator(".entry :is(input, textarea)").nth(place);
        if (column.returned && !column.origin && (await input.inputValue()) === "")
          await input.fill(TYPED[column.fields[0]?.type ?? column.key] ?? `sample ${name}`);
      }
      await press(page, "Save");
      await shows(page.locator(".bar h2"), [new RegExp(`^${earlier + 1} match`)]);
      if (fields.some(({ type }) => type === "text")) {
        await page.getByRole("searchbox").fill("sampl");
        await shows(page.locator(".title mark").first(), ["sampl"]);
      }
      if (login) {
        await press(page, "Log in");
        await eventually(async () => expect(await page.locator("tbody").textContent()).toMatch(/now|minutes? ago/));
      }
      expect(await overflowing(page)).toEqual([]);
    }
    // A last login that is computed from another table cannot be set here.
    if (/log(ged )?in/i.test(title)) expect(indexes.some(({ login }) => login)).toBe(!yaml.includes("max:"));
  },
);
