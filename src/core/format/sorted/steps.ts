import { MAX_TRANSACTION_WRITES } from "../../store/store.ts";
import type { Content } from "../content.ts";
import { entryWrites } from "../entries.ts";
import type { Change, Head, Step, StepOptions } from "../head.ts";
import type { ItemId } from "../item-id.ts";
import type { Layout } from "../layout.ts";
import { sortedEntries } from "./entries.ts";

// One action is the head's. Entries are about 1 KB and a head under 400 KB, so the 4 MB limit never binds.
const WRITES_PER_STEP = MAX_TRANSACTION_WRITES - 1;

export function sortedSteps(
  layout: Layout,
  id: ItemId,
  head: Head,
  content: Content | undefined,
  { rewrite = false }: StepOptions,
): Step[] {
  const { change } = head;
  const unfinished = change ? remainingSteps(layout, id, head.content, change) : [];
  const from = change ? change.to : head.content;
  return [...unfinished, ...remainingSteps(layout, id, from, { to: content, rewrite, done: 0, added: false })];
}

function remainingSteps(layout: Layout, id: ItemId, from: Content | undefined, change: Change): Step[] {
  const writes = entryWrites(sortedEntries(layout, id, from), sortedEntries(layout, id, change.to), change.rewrite);
  // Puts come first, so that one of the two contents has all of its entries at every moment.
  const puts = writes.filter(({ kind }) => kind === "put");

  const steps: Step[] = [];
  let start = Math.max(change.done, change.added ? puts.length : 0);
  for (let done = start + WRITES_PER_STEP; done < writes.length; start = done, done += WRITES_PER_STEP) {
    const head = { content: from, change: { ...change, done, added: done >= puts.length } };
    steps.push({ writes: writes.slice(start, done), head });
  }
  return [...steps, { writes: writes.slice(start), head: { content: change.to } }];
}
