import { queryHandler } from "../../src/aws/api/query-handler.ts";
import { hasManyGroups } from "./config.ts";
import { joinOf, originOf } from "./join-model.ts";
import { Judge } from "./judge.ts";
import { Process } from "./process.ts";
import { Violation } from "./scheduler.ts";
import { TIMING } from "./time.ts";

const MOST_REQUESTS = 200;
const TENANT = "g";
/** No cache, one that holds a page or two, and one that holds everything. */
const CACHE_BYTES = [0, 10_000, 1e8, 1e8];

function eventOf(spec, { action, key, conditions, ...options }, cursor) {
  const lookUp = key && { p: key.p, s: spec.latest ? undefined : key.s };
  const parameters = Object.entries({ ...lookUp, ...conditions, ...options, cursor });
  const pairs = parameters.flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
  const rawQueryString = `${new URLSearchParams(pairs)}`;
  return { rawPath: `/indexes/main/${action}`, rawQueryString, requestContext: { http: { method: "GET" } } };
}

/** As much of a query as the deployed index can be asked. */
function fitted({ spec, specs }, { conditions, readers = ["u"], q, match, distinct, facets, ...query }) {
  const { "name.contains": contains, "tags.prefix": tags, ...others } = conditions ?? {};
  const hasTenant = query.key ? spec.require : specs.some(({ require }) => require);
  const wanted = {
    ...others,
    ...(spec.text &&
      contains &&
      !(others["name.prefix"] && joinOf(spec, "name")?.list) && { "name.contains": contains }),
    ...(spec.tags && tags && { "tags.prefix": tags }),
    ...(hasTenant && { "group.eq": TENANT }),
    ...(spec.visibleTo && { "readers.eq": readers }),
  };
  const canCount = { "n:values": true, tags: spec.tags, group: !hasTenant };
  return {
    ...query,
    conditions: wanted,
    ...(spec.text ? { q, match } : query.action === "suggest" && { action: "search" }),
    ...(spec.text && !hasManyGroups(spec) && { distinct }),
    ...(canCount[facets] && { facets }),
  };
}

/** Whether the generation that gave a cursor, to a request that began at this time, can have been replaced. */
const hasSwitched = (world, time) => world.switchedAt >= time - TIMING.catalogCache;

/** Asks for one page after another, and has the model judge each. `send` gives undefined if the handler crashed. */
async function follow(world, query, send, mayBeBuilding) {
  const { spec, model, scheduler, merges, seen } = world;
  const since = { time: scheduler.now, consistent: query.consistent };
  const pages = [];
  let swapsBefore = Number.POSITIVE_INFINITY;
  let lastPageAskedAt = Number.POSITIVE_INFINITY;
  for (let request = 1; pages.at(-1)?.cursor !== null; request++) {
    if (request > MOST_REQUESTS) throw new Violation("endless pages", JSON.stringify(query));
    const askedAt = scheduler.now;
    const response = await send(eventOf(spec, query, pages.at(-1)?.cursor), request);
    const body = response && JSON.parse(response.body);
    const code = body?.error?.code;
    if (!body || code?.startsWith("store.")) continue;
    if (code === "index.building" && mayBeBuilding) return;
    if (code === "query.cursor" && hasSwitched(world, lastPageAskedAt)) return void seen.add("cursor refused");
    if (code === "index.damaged" && model.mayBeDamaged(since)) return void seen.add("search refused for damage");
    if (code && code !== "item.missing")
      throw new Violation(
        code === "internal" ? "exception" : "refused",
        `${response.body} for ${JSON.stringify(query)}`,
      );

    // Only a small budget, or a pause of days, can end a count early.
    if (response.body.includes('"exact":false') && spec.readBudget >= 1000 && !world.plan.twoWeeks)
      throw new Violation("inexact count", response.body);
    pages.push({ cursor: null, ...body });
    lastPageAskedAt = askedAt;
    if (pages.length > 1) seen.add("paged query");
    if (swapsBefore < merges.swaps) seen.add("cursor across a merge");
    swapsBefore = merges.swaps;
    if (query.q) seen.add("search by q");
    if (body.dropped) seen.add("word dropped");
    if (body.related) seen.add("related items");
    for (const part of ["facets", "distinct"]) if (query[part] && body.items.length > 0) seen.add(part);
    if (body.suggestions?.length > 0) seen.add("suggestions");
    if (spec.visibleTo && body.items?.length > 0) seen.add("visibleTo");
    if (spec.joins && body.items?.some((hit) => hit.j)) seen.add("join: a hit has joined rows");
    // Lost links and copies can leave any mixture of rows in an item.
    if (!spec.joins || !model.mayBeWrong(since)) new Judge(world, spec, query, since, pages)[query.action]();
  }
}

export async function search(world, { name, query: drawn }) {
  const { spec, plan } = world;
  if (spec.withdrawn) return;
  const query = fitted(world, drawn);
  const stack = world.stack();

  // A query must be answered throughout, unless some generation in this plan could not answer it.
  const usesTags = query.conditions["tags.prefix"] !== undefined || query.facets === "tags";
  const usesName = query.q || query.distinct || Object.keys(query.conditions).some((name) => name.startsWith("name."));
  const uses = [
    ...Object.keys(query.conditions).map((name) => name.split(".")[0]),
    query.q && "name",
    query.sort && "n",
    query.distinct,
    query.facets?.split(":")[0],
    spec.where && "status",
  ];
  const unfit = (other) =>
    uses.some((name) => originOf(other, name) !== originOf(spec, name)) ||
    (spec.where && other.negated !== spec.negated) ||
    other.withdrawn ||
    ((query.key || query.q) && other.require !== spec.require) ||
    other.where !== spec.where ||
    other.latest !== spec.latest ||
    (usesName && other.text !== spec.text) ||
    (spec.visibleTo && !other.visibleTo) ||
    (usesTags && !other.tags);
  const send = async (event, request) => {
    const process = new Process(world, `${name}-${request}`, Math.ceil(request / 4));
    const instance = instanceFor(world, stack, process);
    const { value } = await process.run(() => instance.handler(event));
    if (value) world.warmInstances.push(instance);
    world.trace?.(name, `${event.rawQueryString} gives ${value?.body.slice(0, 200)}`);
    await world.scheduler.sleep(process.random.between(0, 20));
    return value;
  };
  await follow(world, query, send, !plan.built || world.specs.some(unfit));
}

/** An idle instance of the query function, which may remember the catalog and blocks, or else a new one. It keeps its own clock. */
function instanceFor({ warmInstances, seen }, stack, { runtime, random }) {
  const place = warmInstances.findIndex((instance) => instance.stack === stack);
  if (place < 0 || random.chance(0.2)) {
    const own = { ...runtime };
    return { stack, own, handler: queryHandler(own, stack, undefined, random.pick(CACHE_BYTES)) };
  }
  const [instance] = warmInstances.splice(place, 1);
  Object.assign(instance.own, runtime, { now: instance.own.now });
  seen.add("warm reader");
  return instance;
}

/** With nothing else running, the model allows exactly one answer. */
export function searchAtRest(world, query) {
  return follow(world, fitted(world, query), queryHandler(world.runtime, world.stack()), false);
}
