import { refuseInput, unless, within } from "../errors.ts";
import type { Item } from "../values/attribute.ts";
import { isObject, itemFromWire } from "../values/wire.ts";

/** A stream record. It says that a key may have changed; its images serve only to tell that nothing indexed did. */
export interface ChangeRecord {
  /** Undefined if the record's ARN names no table. */
  readonly table?: string;
  readonly sequenceNumber: string;
  readonly eventName?: string;
  readonly keys: Item;
  readonly oldImage?: Item;
  readonly newImage?: Item;
}

function tableOfArn(arn: unknown): string | undefined {
  return typeof arn === "string" ? /^arn:[^:]*:dynamodb:[^:]*:[^:]*:table\/([^/]+)/.exec(arn)?.[1] : undefined;
}

/** Reads an event in the shape that Lambda delivers. */
export function parseStreamEvent(event: unknown): ChangeRecord[] {
  if (!isObject(event) || !Array.isArray(event.Records))
    refuseInput("This is not a DynamoDB stream event: it has no list of Records.");
  return event.Records.map((record, i) => parseRecord(record, `Records[${i}]`));
}

export function parseRecord(record: unknown, where: string): ChangeRecord {
  if (!isObject(record) || !isObject(record.dynamodb) || !isObject(record.dynamodb.Keys))
    refuseInput(`${where} is not a DynamoDB stream record: it has no dynamodb.Keys.`);
  const { Keys, OldImage, NewImage, SequenceNumber } = record.dynamodb;
  return {
    table: tableOfArn(record.eventSourceARN),
    sequenceNumber: typeof SequenceNumber === "string" ? SequenceNumber : "",
    eventName: typeof record.eventName === "string" ? record.eventName : undefined,
    keys: within(`${where}.dynamodb.Keys`, () => itemFromWire(Keys)),
    oldImage: parseImage(OldImage),
    newImage: parseImage(NewImage),
  };
}

/** An image that cannot be read only loses the record its free skip. */
function parseImage(image: unknown): Item | undefined {
  return image === undefined ? undefined : unless("input.invalid", () => itemFromWire(image));
}
