import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { ItemId } from "../format/item-id.ts";
import { fromBinary } from "../values/bytes.ts";
import { idsPassingFilter } from "./id-filter.ts";
import type { Loader } from "./loader.ts";
import type { Manifest } from "./manifest.ts";
import { Planned } from "./planned.ts";
import type { Segment } from "./segment.ts";

// A pending row overrides its item's documents, so whoever reads it must find them in the segments. Segments never
// change, so what was found holds for as long as the manifest lists the same ones, and the manifest can keep it.

/** A segment's position in the manifest, and the number of a document in it. */
export type Location = readonly [segment: number, doc: number];

/** All documents of each item, live or not. A new item has none. */
export type Locations = ReadonlyMap<ItemId, readonly Location[]>;

/** Takes the manifest's segments. */
export type Lookup = (segments: readonly Segment[]) => Planned<Locations>;

/**
 * Gives these items' locations. Those that the manifest lacks are looked up in two rounds. The first reads the segments'
 * filters. It needs no directory, so it can be the round that opens the segments.
 */
export function planLookup(loader: Loader, manifest: Manifest, ids: readonly ItemId[]): Planned<Lookup> {
  const known = locationsIn(manifest);
  const unknown = ids.filter((id) => !known.has(id));
  const filtered = Planned.all(manifest.segments.map((info) => idsPassingFilter(loader, info, unknown)));
  return filtered.map((likely) => (segments) => {
    const finds = segments.flatMap((segment, i) =>
      (likely[i] ?? []).map((id) => Planned.all([id, i, segment.find(id)])),
    );
    return Planned.all(finds).map((found) => {
      const locations = new Map(ids.map((id) => [id, [...(known.get(id) ?? [])]]));
      for (const [id, segment, doc] of found) if (doc !== undefined) locations.get(id)?.push([segment, doc]);
      return locations;
    });
  });
}

/** The documents that these items have in one segment. */
export function docsIn(locations: Locations, segment: number): number[] {
  return [...locations.values()].flat().flatMap(([i, doc]) => (i === segment ? [doc] : []));
}

export function packLocations(locations: Locations): Buffer {
  const entries = [...locations].map(([id, own]) => [Buffer.from(id, "latin1").toString("base64url"), own]);
  return deflateRawSync(JSON.stringify(entries));
}

export function locationsIn({ locations }: Manifest): Locations {
  const entries: [string, Location[]][] = locations ? JSON.parse(inflateRawSync(locations).toString()) : [];
  return new Map(entries.map(([id, own]) => [fromBinary(Buffer.from(id, "base64url")), own]));
}
