import { bucketOf, type ItemId } from "../format/item-id.ts";
import { WHOLE_COLUMNS_FORMAT } from "../format/layout.ts";
import { BYTES } from "./encoding.ts";
import { type Block, type NewBlock, uncompressedBlocksAfter } from "./file.ts";
import type { Loader } from "./loader.ts";
import { directoryOf, type SegmentInfo } from "./manifest.ts";
import { Planned } from "./planned.ts";

// A Bloom filter of a segment's ids. A pending row without locations is looked up in every segment, and is in at most one or two.
// The filter is a twelfth the size of the table of ids, and rules out nearly all the others.
//
// The numbers below are part of the stored format.
//
// Its blocks follow the directory and have sizes that follow from the number of documents, so they can be read in the
// same round as the directory.

const PROBES = 7;
/** About one id in 300 passes a filter that lacks it. A block fits one page, so an id costs a page in each segment. */
const SHAPE = { bitsPerId: 12, mostBlockBytes: 4040 };
const SHAPE_IN_FORMAT_3 = { bitsPerId: 10, mostBlockBytes: 8000 };

function blockSizes(ids: number, format: number): number[] {
  const { bitsPerId, mostBlockBytes } = format === WHOLE_COLUMNS_FORMAT ? SHAPE_IN_FORMAT_3 : SHAPE;
  const bytes = Math.ceil((ids * bitsPerId) / 8);
  const count = Math.ceil(bytes / mostBlockBytes);
  return Array.from({ length: count }, () => Math.ceil(bytes / count));
}

export function newFilterBlocks(ids: readonly ItemId[], format: number): NewBlock[] {
  const blocks = blockSizes(ids.length, format).map((bytes) => Buffer.alloc(bytes));
  for (const id of ids) {
    const raw = blocks[bucketOf(id, blocks.length)] as Buffer;
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = bitOf(id, probe, raw);
      (raw[bit >>> 3] as number) |= 1 << (bit & 7);
    }
  }
  return blocks.map((raw) => ({ raw, uncompressed: true }));
}

/** Those of the ids that a stored segment may have. An id's bits are all in the block of its bucket. */
export function idsPassingFilter(loader: Loader, info: SegmentInfo, ids: readonly ItemId[]): Planned<ItemId[]> {
  const blocks = uncompressedBlocksAfter(directoryOf(info), blockSizes(info.size, loader.format));
  if (blocks.length === 0) return new Planned(() => []);
  const buckets = ids.map((id) => bucketOf(id, blocks.length));
  const filters: Planned<Buffer>[] = [];
  for (const i of buckets) filters[i] ??= loader.want({ id: info.id }, blocks[i] as Block, BYTES, { list: "ids" });
  return Planned.all(filters).map((loaded) =>
    ids.filter((id, i) => passesFilter(loaded[buckets[i] as number] as Buffer, id)),
  );
}

function passesFilter(raw: Buffer, id: ItemId): boolean {
  for (let probe = 0; probe < PROBES; probe++) {
    const bit = bitOf(id, probe, raw);
    if (!((raw[bit >>> 3] as number) & (1 << (bit & 7)))) return false;
  }
  return true;
}

/** An id is a hash already. These bytes of it play no part in its bucket. */
function bitOf(id: ItemId, probe: number, { length }: Buffer): number {
  return (numberAt(id, 8) + probe * numberAt(id, 11)) % (8 * length);
}

function numberAt(id: ItemId, at: number): number {
  return (id.charCodeAt(at) << 16) | (id.charCodeAt(at + 1) << 8) | id.charCodeAt(at + 2);
}
