// What the source has held and what a search may therefore answer. This file imports nothing from the product.

import { Violation } from "./scheduler.ts";
import { TIMING } from "./time.ts";

const SEARCHED = ["name", "n", "group", "tags"];
/** What every definition in a plan returns. */
const SHOWN = ["p", "s", "name", "n", "group", "bulk"];

const isIn = (row, group) => [row.group].flat().includes(group);

/** Each condition: whether a row meets it, and the attributes that decide where in a list it is found. */
const CONDITIONS = {
  "name.contains": { meets: (row, text) => row.name?.includes(text), reads: ["name"] },
  "name.prefix": { meets: (row, text) => row.name?.startsWith(text), reads: ["name"] },
  "n.gte": { meets: (row, least) => row.n >= least, reads: ["n"] },
  "n.lt": { meets: (row, bound) => row.n < bound, reads: ["n"] },
  "group.eq": { meets: (row, group) => isIn(row, group), reads: ["group", "n"] },
  "tags.prefix": { meets: (row, text) => row.tags?.some((tag) => tag.startsWith(text)), reads: ["tags"] },
};

const show = (row, names = SHOWN) => JSON.stringify(row && names.map((name) => row[name]));
const idOf = (spec, { p, s }) => (spec.latest ? p : `${p}/${s}`);
const belongs = (spec, row) => !spec.where || row.status === "on";
/** Whether a read that began `since` is sure to see what was written at `time`. */
const isSeen = (since, time) => (since.consistent ? time <= since.time : time + TIMING.settle < since.time);
const wordsOf = ({ q }) => q?.split(" ") ?? [];
/** One or two letters must start a word of the text, and more may stand anywhere in one. */
const hasWord = (row, word) =>
  row.name?.split(" ").some((each) => (word.length > 2 ? each.includes(word) : each.startsWith(word)));
const meets = (query, row) =>
  row !== undefined &&
  Object.entries(query.conditions).every(([name, value]) => CONDITIONS[name].meets(row, value)) &&
  wordsOf(query).every((word) => hasWord(row, word));

function itemsOf(spec, rows) {
  const ascending = rows.filter((row) => belongs(spec, row)).sort((a, b) => a.s - b.s);
  return new Map(ascending.map((row) => [idOf(spec, row), row]));
}

export class Model {
  /** Each has the row `before` and `after` it, and gets `handledAt` once the product has answered for it. */
  changes = [];
  /** Each says that a refresh of `key`, begun after `upTo` changes, returned `at` a time. */
  refreshes = [];
  /** When the index last stopped being damaged on purpose. */
  soundFrom = Number.NEGATIVE_INFINITY;
  /** The source's rows at first, and after each change. */
  #states;
  #onlyBroken;

  constructor({ rows, onlyBroken }) {
    this.#states = [rows];
    this.#onlyBroken = onlyBroken;
  }

  row({ p, s }) {
    return this.#states.at(-1).find((row) => row.p === p && row.s === s);
  }

  /** What the row was before its last change. */
  formerRow({ p, s }) {
    return this.changes.findLast(({ key }) => key.p === p && key.s === s)?.before;
  }

  items(spec) {
    return [...itemsOf(spec, this.#states.at(-1)).values()];
  }

  record(key, after) {
    const change = { key, before: this.row(key), after, number: this.changes.length + 1 };
    this.changes.push(change);
    this.#states.push([...this.#states.at(-1).filter((row) => row !== change.before), ...(after ? [after] : [])]);
    return change;
  }

  /** Checks the pages so far of a search that began `since` a `time`, and may be `consistent`. */
  checkSearch(spec, asked, since, pages) {
    const fail = (rule, details) => {
      const answers = pages.map(({ items, related, dropped }) => ({ items, related, dropped }));
      const story = JSON.stringify({ asked, answers }, (name, value) => (name === "bulk" ? undefined : value));
      throw new Violation(rule, `${details}, in ${story}`);
    };
    // The hits are exactly those of the query without the words that its first page dropped.
    const [{ dropped = [], related = [] }] = pages;
    const kept = wordsOf(asked).filter((word) => !dropped.includes(word));
    const query = { ...asked, q: kept.join(" ") || undefined };
    if (dropped.length + related.length > 0 && asked.match === "all") fail("loosened", "match=all was given");
    const withEveryWord = { q: asked.q, conditions: spec.require ? { "group.eq": asked.conditions["group.eq"] } : {} };
    if (dropped.length > 0 && this.#standings(spec, withEveryWord, since).includes("in"))
      fail("word dropped", "an item has every word");
    for (const hit of related) {
      const isRelated = (row) => wordsOf(asked).some((q) => meets({ ...asked, q }, row)) && !meets(query, row);
      const { possible } = this.#past(spec, idOf(spec, hit), since);
      if (!possible.some((row) => isRelated(row) && show(row) === show(hit))) fail("untrue related item", show(hit));
    }
    // A page without a hit does not say which words it dropped, so its total cannot be judged.
    const { total, items: latest } = pages.at(-1);
    if (total?.exact && latest.length > 0) this.checkCount(spec, query, since, [{ count: total.count, cursor: null }]);

    for (const page of pages) {
      const items = [...page.items, ...(page.related ?? [])];
      if (new Set(items.map((hit) => idOf(spec, hit))).size < items.length) fail("twice on a page", "an item repeats");
    }
    const hits = pages.flatMap(({ items }) => items);
    for (const hit of hits) {
      const { possible } = this.#past(spec, idOf(spec, hit), since);
      if (!possible.some((row) => meets(query, row) && show(row) === show(hit))) fail("untrue hit", show(hit));
    }
    if (query.sort) {
      const sign = query.sort.startsWith("-") ? -1 : 1;
      const places = hits.map(({ n }) => (n === undefined ? Number.POSITIVE_INFINITY : sign * n));
      if (places.some((place, at) => place < places[at - 1])) fail("out of order", places.join());
    }
    if (pages.at(-1).cursor !== null) return;
    for (const id of this.#ids(spec).filter((each) => this.#standing(spec, query, each, since) === "in")) {
      const times = hits.filter((hit) => idOf(spec, hit) === id).length;
      if (times !== 1) fail("still item missed or repeated", `${id} came ${times} times`);
    }
  }

  /** An item on the move may be counted on any page, or on none. */
  checkCount(spec, query, since, pages) {
    if (pages.at(-1).cursor !== null) return;
    const standings = this.#standings(spec, query, since);
    const least = standings.filter((standing) => standing === "in").length;
    const most = least + pages.length * standings.filter((standing) => standing === "moving").length;
    const count = pages.reduce((sum, page) => sum + page.count, 0);
    if (count < least || count > most) {
      throw new Violation("wrong count", `${count} is not from ${least} to ${most}, for ${JSON.stringify(query)}`);
    }
  }

  checkItem(spec, key, since, item, tenant) {
    const { possible } = this.#past(spec, idOf(spec, key), since);
    if (!possible.some((row) => show(tenant && row && !isIn(row, tenant) ? undefined : row) === show(item))) {
      throw new Violation("untrue item", `${idOf(spec, key)} came as ${show(item)}`);
    }
  }

  /** Whether a read that began `since` could still meet what was damaged on purpose. */
  mayBeDamaged(since) {
    return !isSeen(since, this.soundFrom);
  }

  #standings(spec, query, since) {
    return this.#ids(spec).map((id) => this.#standing(spec, query, id, since));
  }

  #ids(spec) {
    return [...new Set(this.#states.flat().map((row) => idOf(spec, row)))];
  }

  /** An item stands still while the fields that a sorted query names do. An unsorted query may walk any field's list. */
  #standing(spec, query, id, since) {
    const reads = Object.keys(query.conditions).flatMap((name) => CONDITIONS[name].reads);
    const names = ["s", ...(query.sort ? [...reads, ...(query.q ? ["name"] : []), "n"] : SEARCHED)];
    const { versions } = this.#past(spec, id, since);
    if (versions.some((row) => show(row, names) !== show(versions[0], names))) return "moving";
    return meets(query, versions[0]) ? "in" : "out";
  }

  /** What an item has been, from the last version that a read at `since` is sure to see. Undefined stands for absent. */
  #past(spec, id, since) {
    const seen = (time) => isSeen(since, time);
    const refreshes = this.refreshes.filter(({ key, at }) => idOf(spec, key) === id && seen(at));
    const refreshed = Math.max(0, ...refreshes.map(({ upTo }) => upTo));
    const unseen = this.changes.findIndex(
      ({ key, number, handledAt }) => idOf(spec, key) === id && number > refreshed && !seen(handledAt),
    );
    const sound = this.#onlyBroken || seen(this.soundFrom);
    const states = sound ? this.#states.slice(unseen) : this.#states;
    const versions = [...states.map((rows) => itemsOf(spec, rows).get(id)), ...(sound ? [] : [undefined])];

    // Looking for the latest row that meets `where` takes several reads, and so can pass a row that is just arriving.
    const torn = spec.latest && spec.where && new Set(versions).size > 1;
    const rows = torn ? [undefined, ...states.flat().filter((row) => row.p === id && belongs(spec, row))] : [];
    return { versions, possible: [...versions, ...rows] };
  }
}
