import type { Codes } from "../../../segment/column/codes.ts";
import type { TermBlock, Terms } from "../../../segment/column/terms.ts";
import { valuesOf } from "../../../segment/column/values.ts";
import type { Planned } from "../../../segment/planned.ts";
import { type Point, pointOf, squaredChord } from "../../../values/geo.ts";
import { getOrInsert } from "../../../values/maps.ts";
import type { Origin } from "../../compile/compiled.ts";
import type { Corpus } from "../corpus.ts";
import { numericRule, type Rule } from "./rules.ts";

/** No two points of the unit sphere have a squared chord above 4. */
const NO_PLACE = 5;

/** Each block's terms as points, three numbers each. They last as long as the block is cached. */
const pointsOfBlock = new WeakMap<TermBlock, Float64Array>();

/** A document with several places goes by the nearest, and one with none comes last. */
export function distanceRule(corpus: Corpus, { field, centre }: Origin, descending: boolean): Planned<Rule> {
  corpus.columns(field);
  return corpus.numbering.map((numbering) => async (docs, need) => {
    const values = await valuesOf(corpus.loader, corpus.parts(field, numbering.localsOf(docs)));
    const distances = values.map(({ codes, terms }) => distancesIn(codes, terms, pointOf(centre), descending ? -1 : 1));
    return numericRule(numbering.joined(distances))(docs, need);
  });
}

function distancesIn(codes: Codes, terms: Terms, origin: Point, sign: number): (local: number) => number {
  const points = new Float64Array(3 * terms.count);
  for (const block of terms.blocks) points.set(getOrInsert(pointsOfBlock, block, pointsOf), 3 * (block.first - 1));
  const chordTo = (termCode: number): number => {
    const at = 3 * (termCode - 1);
    return squaredChord(origin, points[at] as number, points[at + 1] as number, points[at + 2] as number);
  };
  return (local) => {
    const code = codes.of(local);
    if (code > 0 && code <= codes.termCount) return sign * chordTo(code);
    const chords = codes.termCodesOf(code).map(chordTo);
    return chords.length === 0 ? NO_PLACE : sign * Math.min(...chords);
  };
}

function pointsOf(block: TermBlock): Float64Array {
  const points = new Float64Array(3 * (block.end - block.first));
  for (let code = block.first; code < block.end; code++)
    points.set(pointOf(block.termOf(code)), 3 * (code - block.first));
  return points;
}
