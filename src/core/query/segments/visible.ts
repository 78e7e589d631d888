import type { Filter } from "../compile/filter.ts";
import { visibilityOf } from "../compile/visibility.ts";
import { documentsMeeting } from "./conditions.ts";
import { intersection } from "./doc-sets.ts";
import type { DocSet, Snapshot } from "./snapshot.ts";

/** The snapshot as this caller sees it: an item that is hidden from them is no more live than a deleted one. */
export function visiblePart(snapshot: Snapshot, filters: readonly Filter[]): Snapshot {
  const visibility = visibilityOf(filters);
  if (!visibility) return snapshot;
  const { segments, budget, live } = snapshot;
  const wanted = segments.map((segment) => documentsMeeting(segment, visibility, budget));
  let visible: DocSet | undefined;
  budget.hideItems();
  return { ...snapshot, live: () => (visible ??= intersection(live(), [wanted.map((later) => later())])) };
}
