// Which answers the model allows. This file imports nothing from the product.

import { isWellFormed, itemInHit, originOf } from "./join-model.ts";
import { idOf } from "./model.ts";
import { Violation } from "./scheduler.ts";

const SEARCHED = ["name", "n", "group", "tags", "readers"];
/** What every definition in a plan returns. The last two are its joins, if it has any. */
const SHOWN = ["p", "s", "name", "n", "group", "bulk", "j", "k"];
const NEVER_THERE = { versions: [undefined], possible: [undefined] };

const valuesOf = (row, field) => [row[field] ?? []].flat();
const hasAny = (field) => (row, wanted) => valuesOf(row, field).some((value) => [wanted].flat().includes(value));

/** Each condition: whether a row meets it, and the attributes that decide where in a list it is found. */
const CONDITIONS = {
  "name.contains": { meets: (row, text) => valuesOf(row, "name").some((name) => name.includes(text)), reads: ["name"] },
  "name.prefix": { meets: (row, text) => valuesOf(row, "name").some((name) => name.startsWith(text)), reads: ["name"] },
  "n.gte": { meets: (row, least) => row.n >= least, reads: ["n"] },
  "n.lt": { meets: (row, bound) => row.n < bound, reads: ["n"] },
  "group.eq": { meets: hasAny("group"), reads: ["group", "n"] },
  "readers.eq": { meets: hasAny("readers"), reads: ["readers", "n"] },
  "tags.prefix": { meets: (row, text) => row.tags?.some((tag) => tag.startsWith(text)), reads: ["tags"] },
};

const show = (row, names = SHOWN) => JSON.stringify(row && names.map((name) => row[name]));
const wordsOf = ({ q }) => q?.split(" ") ?? [];
const keeping = (conditions, keeps) => Object.fromEntries(Object.entries(conditions).filter(([name]) => keeps(name)));

/** One or two letters must start a word of the text, and so must a word to be completed. More may stand anywhere. */
function hasWord({ action }, row, word) {
  const mustStart = word.length <= 2 || action === "suggest";
  return valuesOf(row, "name")
    .flatMap((name) => name.split(" "))
    .some((each) => (mustStart ? each.startsWith(word) : each.includes(word)));
}

/** A query of the judge's own may have a further test, `only`. */
const meets = (query, row) =>
  row !== undefined &&
  Object.entries(query.conditions).every(([name, value]) => CONDITIONS[name].meets(row, value)) &&
  wordsOf(query).every((word) => hasWord(query, row, word)) &&
  (query.only?.(row) ?? true);

/** Judges the pages so far of a request that began `since` a `time`, and may be `consistent`. */
export class Judge {
  #spec;
  #asked;
  #pages;
  #pasts;
  /** What a generation of another deployment may lack, and so leave out of a hit. */
  #unsure;
  /** The same pasts in each sorted index of another deployment, which may answer and takes a field from elsewhere. */
  #otherPasts;

  constructor({ model, specs }, spec, asked, since, pages) {
    this.#spec = spec;
    this.#asked = asked;
    this.#pages = pages;
    this.#pasts = model.pasts(spec, since);
    this.#unsure = SHOWN.filter((name) => specs.some((other) => originOf(other, name) !== originOf(spec, name)));
    const differs = (other) => SEARCHED.some((name) => originOf(other, name) !== originOf(spec, name));
    const sorted = specs.filter((other) => !other.text && !other.searchKind);
    this.#otherPasts = sorted.filter(differs).map((other) => model.pasts(other, since));
  }

  item() {
    const [{ item }] = this.#pages;
    const seen = (row) => (meets(this.#asked, row) ? row : undefined);
    if (!this.#possible(this.#asked.key).some((row) => this.#shows(item, seen(row)))) this.#fail("untrue item");
  }

  count() {
    if (this.#pages.at(-1).cursor !== null) return;
    const count = this.#pages.reduce((sum, page) => sum + page.count, 0);
    this.#checkCount("count", this.#asked, { count, exact: true }, this.#pages.length);
  }

  suggest() {
    const [{ suggestions, stopped }] = this.#pages;
    const { still, moving } = this.#matches(this.#asked);
    const namesIn = (rows) =>
      rows
        .flatMap((row) => valuesOf(row, "name"))
        .filter((name) => meets({ ...this.#asked, conditions: {} }, { name }));
    const names = namesIn([...still, ...moving]);
    if (new Set(suggestions).size < suggestions.length) this.#fail("suggestion repeated");
    if (suggestions.some((name) => !names.includes(name))) this.#fail("untrue suggestion");
    if (!stopped && namesIn(still).some((name) => !suggestions.includes(name))) this.#fail("suggestion missed");
  }

  search() {
    const query = this.#checkWords();
    const { items, total, facets } = this.#pages.at(-1);
    // A page without a hit does not say which words it dropped, so its counts cannot be judged.
    if (items.length > 0 || wordsOf(this.#asked).length < 2) {
      if (query.total) this.#checkCount("total", query, total);
      if (query.facets) this.#checkFacet(query, facets);
    }
    this.#checkHits(query);
    if (this.#pages.at(-1).cursor === null) this.#checkNoneMissed(query);
  }

  /** Gives the query that the hits must answer exactly: the one without the words that the first page dropped. */
  #checkWords() {
    const asked = this.#asked;
    const [{ dropped = [], related = [] }] = this.#pages;
    const kept = wordsOf(asked).filter((word) => !dropped.includes(word));
    const query = { ...asked, q: kept.join(" ") || undefined };
    if (dropped.length + related.length > 0 && asked.match === "all") this.#fail("loosened", "match=all was given");

    // Words are dropped without regard to conditions, but for those that say which items the caller may see.
    const guards = (name) => name === "readers.eq" || (this.#spec.require && name === "group.eq");
    const withEveryWord = { q: asked.q, conditions: keeping(asked.conditions, guards) };
    if (dropped.length > 0 && this.#matches(withEveryWord).still.length > 0)
      this.#fail("word dropped", "an item has every word");
    const isRelated = (row) => wordsOf(asked).some((q) => meets({ ...asked, q }, row)) && !meets(query, row);
    for (const hit of related) {
      if (!this.#possible(hit).some((row) => isRelated(row) && this.#shows(hit, row)))
        this.#fail("untrue related item", idOf(this.#spec, hit));
    }
    return query;
  }

  #checkHits(query) {
    for (const { items, related = [] } of this.#pages) {
      const ids = [...items, ...related].map((hit) => idOf(this.#spec, hit));
      if (new Set(ids).size < ids.length) this.#fail("twice on a page", "an item repeats");
    }
    const hits = this.#hits(query);
    for (const page of this.#pages) {
      const units = hits.filter(({ hit }) => page.items.includes(hit)).map(({ row }) => this.#unitOf(query, row));
      if (new Set(units).size < units.length) this.#fail("twice on a page", "a distinct value repeats");
    }
    const ranks = hits.map(({ row }) => rankOf(query, row));
    if (ranks.some((rank, i) => rank < ranks[i - 1])) this.#fail("out of order", ranks.join());
  }

  /** Each still item comes once. Under `distinct`, the first of those with a value does, unless one of them moves. */
  #checkNoneMissed(query) {
    const { still, moving } = this.#matches(query);
    const hits = this.#hits(query).map(({ row }) => row);
    for (const row of still) {
      const isAlike = (other) => this.#unitOf(query, other) === this.#unitOf(query, row);
      if (moving.some(isAlike)) continue;
      const found = hits.filter(isAlike);
      if (found.length !== 1) this.#fail("still item missed or repeated", `${show(row)} came ${found.length} times`);
      if (rankOf(query, row) < rankOf(query, found[0])) this.#fail("not the first of its value", show(found[0]));
    }
  }

  /** A facet ignores the conditions on its own field. */
  #checkFacet(query, facets) {
    const [field] = query.facets.split(":");
    const { exact, values } = facets[field];
    const conditions = keeping(query.conditions, (name) => !name.startsWith(`${field}.`));
    const counted = { ...query, conditions, sort: undefined };
    const textsOf = (row) => valuesOf(row, field).map(String);
    for (const value of new Set([...Object.keys(values), ...this.#matches(counted).still.flatMap(textsOf)])) {
      const only = (row) => textsOf(row).includes(value);
      this.#checkCount("facet", { ...counted, only }, { count: values[value] ?? 0, exact });
    }
  }

  /** An item on the move may be counted on any of the `pages`, or on none. */
  #checkCount(what, query, { count, exact }, pages = 1) {
    const { still, moving } = this.#matches(query);
    const unitsIn = (rows) => new Set(rows.map((row) => this.#unitOf(query, row))).size;
    const least = exact ? unitsIn(still) : 0;
    const most = unitsIn([...still, ...moving]) + (pages - 1) * unitsIn(moving);
    if (!(count >= least && count <= most)) this.#fail(`wrong ${what}`, `${count} is not from ${least} to ${most}`);
  }

  /** What counts as one: an item, or under `distinct` a value. */
  #unitOf({ distinct }, row) {
    return (distinct && row[distinct]) ?? idOf(this.#spec, row);
  }

  /** Each hit, with the version of its item that it shows. */
  #hits(query) {
    return this.#pages
      .flatMap(({ items }) => items)
      .map((hit) => {
        const rows = this.#possible(hit).filter((each) => meets(query, each) && this.#shows(hit, each));
        // A hit may leave out what another generation lacks, but never the value that it was sorted by.
        const row = query.sort ? rows.find(({ n }) => n === itemInHit(this.#spec, hit).n) : rows[0];
        return row
          ? { hit, row }
          : this.#fail(
              "untrue hit",
              `${idOf(this.#spec, hit)} is none of ${this.#possible(hit).map((each) => show(each))}`,
            );
      });
  }

  /**
   * The items that match and stand still, and each version of the others that matches. An item stands still while the
   * fields that a sorted query names do. An unsorted query may walk any field's list, in whichever generation answers.
   */
  #matches(query) {
    const reads = Object.keys(query.conditions).flatMap((name) => CONDITIONS[name].reads);
    const named = [...reads, "n", ...(query.q ? ["name"] : []), ...(query.distinct ? [query.distinct] : [])];
    const names = ["s", ...(query.sort ? named : SEARCHED)];
    const [still, moving] = [[], []];
    const moves = ({ versions }) => versions.slice(1).some((row) => show(row, names) !== show(versions[0], names));
    const walked = query.sort ? [this.#pasts] : [this.#pasts, ...this.#otherPasts];
    for (const [id, { versions, possible }] of this.#pasts) {
      if (walked.some((pasts) => moves(pasts.get(id) ?? NEVER_THERE)))
        moving.push(...possible.filter((row) => meets(query, row)));
      else if (meets(query, versions[0])) still.push(versions[0]);
    }
    return { still, moving };
  }

  #shows(hit, row) {
    if (!hit || !row) return hit === row;
    if (!isWellFormed(this.#spec, hit)) this.#fail("ill-formed hit", idOf(this.#spec, hit));
    const item = itemInHit(this.#spec, hit);
    const names = SHOWN.filter((name) => item[name] !== undefined || !this.#unsure.includes(name));
    return show(item, names) === show(row, names);
  }

  #possible(key) {
    return (this.#pasts.get(idOf(this.#spec, key)) ?? NEVER_THERE).possible;
  }

  #fail(rule, details = "") {
    const brief = (name, value) => (["bulk", "cost", "cursor"].includes(name) ? undefined : value);
    throw new Violation(rule, `${details} in ${JSON.stringify({ asked: this.#asked, answers: this.#pages }, brief)}`);
  }
}

/** A missing value comes last. */
function rankOf({ sort }, { n }) {
  if (!sort) return 0;
  return n === undefined ? Number.POSITIVE_INFINITY : sort.startsWith("-") ? -n : n;
}
