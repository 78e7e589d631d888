import { LRUCache } from "lru-cache";

// A bundle of the simulation has this file in place of node:zlib. Nine in ten of a schedule's tiny blocks have occurred
// before, and setting up zlib for each would cost far more than compressing it.
const zlib = process.getBuiltinModule("node:zlib");

export const { crc32, gunzipSync, gzipSync } = zlib;
export const deflateRawSync = remembering(zlib.deflateRawSync);
export const inflateRawSync = remembering(zlib.inflateRawSync);

/** Gives the very bytes that `convert` would, in a buffer of the caller's own. */
function remembering(convert) {
  const outputs = new LRUCache({ max: 20_000 });
  return (input, options) => {
    if (options?.info) return convert(input, options);
    const key = JSON.stringify(options ?? {}) + Buffer.from(input).toString("latin1");
    if (!outputs.has(key)) outputs.set(key, convert(input, options).toString("latin1"));
    return Buffer.from(outputs.get(key), "latin1");
  };
}
