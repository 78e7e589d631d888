import { refuseCursor } from "../cursor.ts";
import { LEAST_READ } from "../meter.ts";
import { type ChosenRanges, chooseRanges } from "./choose-ranges.ts";
import { Evaluator } from "./evaluator.ts";
import { Gather } from "./gather.ts";
import { type Range, rangeName } from "./range.ts";
import type { Reads } from "./reads.ts";
import type { Outcome, Selection } from "./selection.ts";
import { sortInMemory } from "./sort-in-memory.ts";
import { nextSteps, type Step } from "./steps.ts";
import { Walk } from "./walk.ts";

/**
 * No statistics say which plan is best, so all are tried together: the one with the lowest forecast takes the next
 * step, until one has the page. With `mustAdvance`, the position moves on even if that takes one step past the budget.
 */
export async function findHits(reads: Reads, selection: Selection, mustAdvance = true): Promise<Outcome> {
  const { unitsLeft } = reads;
  const ranges = chooseRanges(reads.layout, reads.scope, selection);
  if (selection.sort && ranges.walks.length === 0) return sortInMemory(reads, selection, selection.sort, ranges.all);
  const walked = walksAllowed(selection, ranges);
  const readerOf = (range: Range): ReturnType<Reads["reader"]> =>
    reads.reader(range, walked.includes(range) ? selection.after?.position : undefined);
  const readers = [...new Set(ranges.all.map(readerOf))];
  const evaluator = new Evaluator(reads, selection, readers);
  const walks = [...new Set(ranges.all.filter((range) => walked.includes(range)).map(readerOf))].map(
    (reader) => new Walk(reader, evaluator),
  );
  const [first] = walks;
  if (!first) refuseCursor("is not one that this API gave out");
  const fallback = walks.length > 1 && ranges.fallback ? walks.at(-1) : undefined;
  const gather = new Gather(evaluator, first.reader.range);
  const byWalk = ({ reader, hits }: Walk, position: Outcome["position"], stopped: boolean): Outcome => {
    return { answeredBy: "walk", order: reader.range, hits, position, stopped };
  };

  for (;;) {
    evaluator.refresh();
    for (const walk of walks) walk.advance();
    const done = walks.find((walk) => walk.exhausted) ?? walks.find((walk) => walk.needed === 0);
    if (done) return byWalk(done, done.exhausted ? undefined : done.hits.at(-1)?.position, false);

    const gathering = gather.advance();
    if (gathering?.wanted.length === 0) {
      const position = gathering.more ? gathering.hits.at(-1)?.position : undefined;
      return { answeredBy: "gather", order: first.reader.range, hits: gathering.hits, position, stopped: false };
    }

    // A page that runs out of budget must still move its cursor on, so the first walk's first steps are set aside.
    const [best] = walks.filter((walk) => walk.reached !== undefined).sort((a, b) => b.hits.length - a.hits.length);
    const reserve = best ? 0 : first.nextStep.least + LEAST_READ;
    const unitsLeftFor = (step: Step): number => unitsLeft() - (step.walk === first ? 0 : reserve);
    const [step] = nextSteps({ evaluator, readers, walks, fallback }, gathering, unitsLeft())
      .filter((each) => each.least <= unitsLeftFor(each))
      .sort((a, b) => a.forecast - b.forecast);

    if (step) await step.make(unitsLeftFor(step));
    else if (best || !mustAdvance) return byWalk(best ?? first, best?.reached, true);
    else await first.nextStep.make(0);
  }
}

/** The walks of a sorted selection share one order. An unsorted one keeps to the walk that gave its first page. */
function walksAllowed({ sort, after, keepTo }: Selection, { walks }: ChosenRanges): readonly Range[] {
  return sort || !(after || keepTo) ? walks : walks.filter((range) => rangeName(range) === (keepTo ?? after?.range));
}
