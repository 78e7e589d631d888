import { type AttributeValue, valueAt } from "./attribute.ts";
import { encodeNumber, TOP } from "./bytes.ts";
import { narrow } from "./comparison.ts";
import { canonicalNumber } from "./decimal.ts";
import type { FieldValue, Test, ValueType } from "./value-type.ts";

// A place's term is "latitude,longitude" in degrees. Distances are along a sphere, which is within 0.6% of the Earth.

const EARTH_METRES = 6_371_008.8;
const RADIANS = Math.PI / 180;
/** Of a degree: a tenth of a millimetre. */
const DECIMALS = 9;

/** A point on the unit sphere. Nothing about it is special at a pole or at the date line. */
export type Point = readonly [x: number, y: number, z: number];

/** Undefined unless both are degrees within range. */
function termOf(latitude: string | undefined, longitude: string | undefined): FieldValue | undefined {
  const [lat = Number.NaN, lon = Number.NaN] = [latitude, longitude].map((text) =>
    Number(canonicalNumber(narrow(text ?? ""))),
  );
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? `${degreesOf(lat)},${degreesOf(lon)}` : undefined;
}

function degreesOf(degrees: number): string {
  return canonicalNumber(degrees.toFixed(DECIMALS)) ?? "0";
}

/** "35.68,139.76". */
export function parsePlace(text: string): FieldValue | undefined {
  const [latitude, longitude, more] = narrow(text).split(",");
  return more === undefined ? termOf(latitude, longitude) : undefined;
}

export function pointOf(term: FieldValue): Point {
  const [lat = 0, lon = 0] = term.split(",").map((degrees) => Number(degrees) * RADIANS);
  return [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)];
}

/** The square of the straight line between two points. It grows with their distance, and needs no trigonometry. */
export function squaredChord([x, y, z]: Point, otherX: number, otherY: number, otherZ: number): number {
  return (x - otherX) ** 2 + (y - otherY) ** 2 + (z - otherZ) ** 2;
}

export function metresBetween(origin: Point, term: FieldValue): number {
  return 2 * EARTH_METRES * Math.asin(Math.min(1, Math.sqrt(squaredChord(origin, ...pointOf(term))) / 2));
}

/** Terms are in the order of their latitudes, and only those in a band around the centre can be near it. */
export function withinTest(centre: FieldValue, metres: number): Test {
  const origin = pointOf(centre);
  const latitude = Number.parseFloat(centre);
  const degrees = metres / EARTH_METRES / RADIANS + 10 ** -DECIMALS;
  const [from = "", to = ""] = [Math.max(-90, latitude - degrees), Math.min(90, latitude + degrees)]
    .map(degreesOf)
    .map(encodeNumber);
  return { accepts: (term) => metresBetween(origin, term) <= metres, intervals: [{ from, to: to + TOP }] };
}

/**
 * Takes "south,west,north,east", and is undefined if that is no box. Its edges are inside. One whose west is east of its
 * east lies across the date line.
 */
export function boxTest(text: string): Test | undefined {
  const sides = narrow(text).split(",");
  const [southWest, northEast] = [sides.slice(0, 2), sides.slice(2)].map((corner) => parsePlace(corner.join()));
  if (!southWest || !northEast) return undefined;
  const [south = 0, west = 0, north = 0, east = 0] = `${southWest},${northEast}`.split(",").map(Number);
  if (south > north) return undefined;
  const spans = (lon: number): boolean => (west <= east ? west <= lon && lon <= east : west <= lon || lon <= east);
  const accepts = (place: FieldValue): boolean => {
    const [lat = 0, lon = 0] = place.split(",").map(Number);
    // 180 and -180 are one meridian.
    return south <= lat && lat <= north && (spans(lon) || (Math.abs(lon) === 180 && spans(-lon)));
  };
  return { accepts, intervals: [{ from: encodeNumber(degreesOf(south)), to: encodeNumber(degreesOf(north)) + TOP }] };
}

/** Latitudes and longitudes by their positions in a list, as maps. One that lacks the other is unusable. */
export function pairUp(
  latitudes: ReadonlyMap<string, AttributeValue>,
  longitudes: ReadonlyMap<string, AttributeValue>,
): AttributeValue[] {
  return [...new Set([...latitudes.keys(), ...longitudes.keys()])].map((position): AttributeValue => {
    const [lat, lon] = [latitudes.get(position), longitudes.get(position)];
    return { M: lat && lon ? { lat, lon } : {} };
  });
}

export const geo: ValueType = {
  operators: ["near", "within", "box"],
  expected: "a latitude from -90 to 90 and a longitude from -180 to 180, such as 35.68,139.76",
  read({ M = {} }, { geoJson }) {
    const written = (value?: AttributeValue): string | undefined => value?.N ?? value?.S;
    const [lat, lon, lng, type] = ["lat", "lon", "lng", "type"].map((name) => written(valueAt(M, [name])));
    if (lat !== undefined || !geoJson || type !== "Point") return termOf(lat, lon ?? lng);
    // GeoJSON has the longitude first, and perhaps a height last.
    const [longitude, latitude] = valueAt(M, ["coordinates"])?.L ?? [];
    return termOf(written(latitude), written(longitude));
  },
  encode: (term) => term.split(",").map(encodeNumber).join(""),
  // See `withinTest`, which takes two conditions together, and `boxTest`.
  tests: () => [],
};
