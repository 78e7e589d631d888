import type { Evaluator } from "./evaluator.ts";
import type { Gathering } from "./gather.ts";
import type { RangeReader, Read } from "./range-reader.ts";
import { isCount } from "./selection.ts";
import type { Walk } from "./walk.ts";

// A forecast is the read units that a plan is likely to need from here on. The weights were tuned with `npm run bench`.

/** A forecast is at least this share of what its plan has spent, so a wrong one costs a fixed multiple of the best plan. */
const LEAST_FORECAST = 0.25;
/** A range whose end is not in sight is taken to go on for at most this share of what has been seen. */
const MOST_FORECAST = 0.5;
/** The same for a walk that pays for a head at each entry, and so learns little from what it spends. */
const MOST_FORECAST_WITH_HEADS = 4;
/** Reading a range for a gather pays only if its end is reached. */
const READ_AHEAD_WEIGHT = 2;

/** Read units. A page of heads costs less, so an ordinary search never starts its fallback. */
const FALLBACK_EXTRA_UNITS = 10;

/** A read that takes one plan further. */
export interface Step extends Read {
  /** The step with the lowest forecast is taken first. */
  readonly forecast: number;
  /** The walk that it belongs to, if any. */
  readonly walk?: Walk;
}

export interface Plans {
  readonly evaluator: Evaluator;
  readonly readers: readonly RangeReader[];
  readonly walks: readonly Walk[];
  /** A walk through a whole list, which bounds the cost if every other plan turns out dear. */
  readonly fallback?: Walk;
}

/** The next step of each plan. */
export function nextSteps(
  { evaluator, readers, walks, fallback }: Plans,
  gathering: Gathering | undefined,
  unitsLeft: number,
): Step[] {
  const ahead = readers.filter((reader) => !reader.complete && !walks.some((walk) => walk.reader === reader));
  // A secondary plan's forecast is multiplied by the number of other plans. Together they then spend what one would, so more
  // conditions do not make a query dearer.
  const otherPlans = ahead.length + walks.length - 1;
  const isSecondary = (place: number): boolean => isCount(evaluator.selection) && place > 0;
  const unitsForSample = otherPlans > 0 || gathering ? unitsLeft : 0;
  return [
    ...(gathering ? [gatherStep(evaluator, gathering)] : []),
    ...ahead.map((reader) => readAheadStep(reader, otherPlans * READ_AHEAD_WEIGHT)),
    ...walks.map((walk, place) => {
      const step = walkStep(walk, isSecondary(place) ? otherPlans : 1, unitsForSample);
      return walk === fallback ? { ...step, forecast: step.forecast + FALLBACK_EXTRA_UNITS } : step;
    }),
  ];
}

/** Its cost is known in advance, and nothing is gained until all of it is paid. */
function gatherStep({ heads }: Evaluator, { wanted }: Gathering): Step {
  const units = wanted.length * heads.unitsEach;
  return { forecast: units, least: units, likely: units, make: (unitsLeft) => heads.fetch(wanted, unitsLeft) };
}

/** Reads the first shard to its end, and the others only once that has shown the range to be short enough. */
function readAheadStep(reader: RangeReader, weight: number): Step {
  const { readUnits, unitsBehind, shards } = reader;
  const read = reader.sampleComplete ? reader.next(reader.entriesBehind) : reader.extendSample();
  const least = Math.max(read.least, unitsBehind);
  if (reader.sampleComplete) return { ...read, least, forecast: Math.max(read.likely, LEAST_FORECAST * readUnits) };
  return { ...read, least, forecast: weight * shards * (readUnits + read.likely) };
}

/**
 * While other plans might still be cheaper, a walk reads only its first shard, which is a fair sample of the others. It
 * turns to all shards once the sample promises a full page, or when `unitsLeft` would not cover reading them as far.
 */
function walkStep(walk: Walk, weight: number, unitsLeft: number): Step {
  const { reader, readUnits, nextStep, expectedHits } = walk;
  const leastForecast = Math.max(nextStep.likely, LEAST_FORECAST * readUnits);
  const short = walk.hits.length + walk.needed - expectedHits;
  if (short <= 0 || (reader.sampleComplete && !walk.paysForHeads))
    return { ...nextStep, walk, forecast: leastForecast };

  const most = walk.paysForHeads ? MOST_FORECAST_WITH_HEADS : MOST_FORECAST;
  const beyondSample = (readUnits + reader.unitsBehind) * Math.min(most, short / (expectedHits + reader.shards));
  const forecast = weight * Math.max(leastForecast, reader.unitsBehind + beyondSample);
  const sample = reader.extendSample();
  const samples = reader.shards > 1 && !walk.blocked && reader.unitsBehind + reader.shards * sample.likely < unitsLeft;
  return samples ? { ...sample, forecast } : { ...nextStep, walk, forecast };
}
