import type { Evaluator } from "./evaluator.ts";
import type { Gathering } from "./gather.ts";
import type { RangeReader, Read } from "./range-reader.ts";
import { isCount } from "./selection.ts";
import type { Walk } from "./walk.ts";

// Each plan proposes its next read, with a forecast: the read units that it is likely to need until it has the answer.
// The planner makes the read with the lowest forecast. A wrong forecast costs read units, and never changes an answer.
//
// A hash deals items to a list's shards, so the first shard is a fair sample of the others. While plans compete, each reads
// only its sample. The other shards are then "behind", and catching up with them is a part of its forecast.
//
// The constants were tuned with `npm run bench`.

/** A forecast is at least this share of what its plan has spent, so a wrong one costs a fixed multiple of the best plan. */
const LEAST_SHARE_OF_SPENT = 0.25;
/** A walk is hoped to end within this share of the way that it has come, however few matches it has met. */
const MOST_SHARE_TO_GO = 0.5;
/** The same for a walk that pays for a head at each entry, and so learns little from what it spends. */
const MOST_SHARE_TO_GO_WITH_HEADS = 4;
/** Reading a range for a gather pays only if its end is reached, so that counts double. */
const GATHER_HANDICAP = 2;
/** A page of heads costs fewer read units than this, so an ordinary search never starts its fallback. */
const FALLBACK_EXTRA_UNITS = 10;

export interface Proposal {
  readonly read: Read;
  readonly forecast: number;
  /** The walk whose position the read moves on, if any. */
  readonly advances?: Walk;
}

export interface Plans {
  readonly evaluator: Evaluator;
  readonly readers: readonly RangeReader[];
  readonly walks: readonly Walk[];
  /** A walk through a whole list, which bounds the cost if every other plan turns out dear. */
  readonly fallback?: Walk;
}

/** One for each plan. There is a `gathering` once some range has been read whole. */
export function proposals(
  { evaluator, readers, walks, fallback }: Plans,
  gathering: Gathering | undefined,
  unitsLeft: number,
): Proposal[] {
  const toGather = readers.filter((reader) => !reader.complete && !walks.some((walk) => walk.reader === reader));
  // The forecast of a second choice is multiplied by the number of rivals. All of them together then spend what one
  // would, so more conditions do not make a query dearer.
  const rivals = toGather.length + walks.length - 1;
  const hasCompetition = rivals > 0 || gathering !== undefined;

  const all = toGather.map((reader) => proposeRange(reader, rivals * GATHER_HANDICAP));
  if (gathering) all.unshift(proposeHeads(evaluator, gathering));
  for (const walk of walks) {
    const isSecondChoice = isCount(evaluator.selection) && walk !== walks[0];
    const maySample = hasCompetition && canAffordSample(walk, unitsLeft);
    const proposal = proposeWalk(walk, isSecondChoice ? rivals : 1, maySample);
    all.push(walk === fallback ? { ...proposal, forecast: proposal.forecast + FALLBACK_EXTRA_UNITS } : proposal);
  }
  return all;
}

/** A gather's first stage is to read a range whole: its sample to the end, and then the other shards. */
function proposeRange(reader: RangeReader, handicap: number): Proposal {
  const { readUnits: spent, unitsBehind, shards, sampleComplete } = reader;
  const next = sampleComplete ? reader.next(reader.entriesBehind) : reader.extendSample();
  // It is of no use unless the budget lets the other shards catch up.
  const read = { ...next, least: Math.max(next.least, unitsBehind) };
  if (sampleComplete) return { read, forecast: forecastNearEnd(read, spent) };
  // At best, this read ends the sample, and each other shard costs as much.
  return { read, forecast: handicap * shards * (spent + read.likely) };
}

/** A gather's second stage is to fetch the heads that it lacks. That cost is known, and must be paid in full. */
function proposeHeads({ reads: { heads } }: Evaluator, { wanted }: Gathering): Proposal {
  const units = wanted.length * heads.unitsEach;
  const read: Read = { least: units, likely: units, make: (unitsLeft) => heads.fetch(wanted, unitsLeft) };
  return { read, forecast: units };
}

/** A walk turns from its sample to all shards once the sample promises a full page, or has ended. */
function proposeWalk(walk: Walk, handicap: number, maySample: boolean): Proposal {
  const { reader, readUnits: spent, nextRead } = walk;
  const leastForecast = forecastNearEnd(nextRead, spent);
  const hitsLacking = walk.hits.length + walk.needed - walk.expectedHits;
  const isEndInSight = hitsLacking <= 0 || (reader.sampleComplete && !walk.paysForHeads);
  if (isEndInSight) return { read: nextRead, forecast: leastForecast, advances: walk };

  const forecast = handicap * Math.max(leastForecast, reader.unitsBehind + unitsBeyondSample(walk, hitsLacking));
  return maySample ? { read: reader.extendSample(), forecast } : { read: nextRead, forecast, advances: walk };
}

/** For a plan that the next read may finish. */
function forecastNearEnd(next: Read, spent: number): number {
  return Math.max(next.likely, LEAST_SHARE_OF_SPENT * spent);
}

/** What the hits that the sample does not promise will cost, if they are as far apart as those that it does. */
function unitsBeyondSample({ reader, readUnits, expectedHits, paysForHeads }: Walk, hitsLacking: number): number {
  const unitsSoFar = readUnits + reader.unitsBehind;
  // Each shard is credited with one more hit, so that a sample without any still gives a rate.
  const shareToGo = hitsLacking / (expectedHits + reader.shards);
  return unitsSoFar * Math.min(shareToGo, paysForHeads ? MOST_SHARE_TO_GO_WITH_HEADS : MOST_SHARE_TO_GO);
}

/** Whether, after a longer sample, the budget would still let every shard be read as far. */
function canAffordSample({ reader, blocked }: Walk, unitsLeft: number): boolean {
  if (reader.shards === 1 || blocked) return false;
  return reader.unitsBehind + reader.shards * reader.extendSample().likely < unitsLeft;
}
