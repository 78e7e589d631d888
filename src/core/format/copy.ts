import type { Field } from "../definition/config.ts";
import type { Definition } from "../definition/definition.ts";
import { type AttributeValue, type Item, type Path, valueBytes } from "../values/attribute.ts";
import { merge, project, valuesAt } from "../values/paths.ts";

/** Values as the source holds them, by slot: the place of their path in `Definition.copied`. */
export interface Copy {
  readonly values: readonly (AttributeValue | undefined)[];
  /** Slots whose values exist, but did not fit. One that has a value all the same holds only what is searched of it. */
  readonly omitted: readonly number[];
}

const OMITTED = "o";
const MAX_HIT_BYTES = 32 * 1024;

/** A slot holds its whole attribute cut down to the path, so that it shows which steps of the path are lists. */
export function copyOf({ copied }: Definition, row: Item): Copy {
  return { values: copied.map((path) => Object.values(project(row, [path]))[0]), omitted: [] };
}

/** The part of the source item that the copy holds. */
export function copyToItem({ copied }: Definition, { values }: Copy): Item {
  return copied.map(([name = ""], slot): Item => (values[slot] ? { [name]: values[slot] } : {})).reduce(merge, {});
}

/** The values at these paths, as far as the copy holds them. */
export function valuesIn(definition: Definition, { values }: Copy, paths: readonly Path[]): AttributeValue[] {
  const found: AttributeValue[] = [];
  for (const path of paths) {
    const value = values[slotOf(definition, path)];
    if (value && path.length === 1) found.push(value);
    else if (value) for (const inner of valuesAt({ [path[0] ?? ""]: value }, path)) found.push(inner);
  }
  return found;
}

/** What a hit returns: the key, and as much of the rest as fits. */
export function returnedPart({ key, copied }: Definition, copy: Copy): Copy {
  const whole = {
    ...copy,
    values: copy.values.map((value, slot) => (copy.omitted.includes(slot) ? undefined : value)),
  };
  return fitCopy(whole, MAX_HIT_BYTES, (slot) => key.some(({ name }) => name === copied[slot]?.[0]));
}

/** Keeps what fits in `bytes`, smallest first, so that one large value crowds out no small one. */
export function fitCopy(copy: Copy, bytes: number, keep: (slot: number) => boolean = () => false): Copy {
  const sizes = copy.values.map((value, slot) => (value && !keep(slot) ? `${slot}`.length + valueBytes(value) : 0));
  return omit(copy, overflow(sizes, bytes));
}

/** The places of the sizes that are left over once `capacity` is filled with the smallest. */
export function overflow(sizes: readonly number[], capacity: number): number[] {
  let total = 0;
  const ascending = [...sizes.entries()].sort(([, a], [, b]) => a - b);
  return ascending.flatMap(([place, size]) => {
    total += size;
    return size > 0 && total > capacity ? [place] : [];
  });
}

/** The most that the list of omitted slots can add to a row. */
export function omittedBytes(copy: Copy): number {
  return OMITTED.length + [...copy.values.keys()].join().length;
}

/** Slot numbers serve as attribute names, because names are billed too. */
export function copyToAttributes({ values, omitted }: Copy, prefix = ""): Item {
  const attributes: Item = {};
  values.forEach((value, slot) => {
    if (value) attributes[prefix + slot] = value;
  });
  if (omitted.length > 0) attributes[prefix + OMITTED] = { S: omitted.join() };
  return attributes;
}

export function copyFromAttributes({ copied }: Definition, row: Item, prefix = ""): Copy {
  return {
    values: copied.map((_, slot) => row[prefix + slot]),
    omitted: row[prefix + OMITTED]?.S?.split(",").map(Number) ?? [],
  };
}

/** These slots alone, for a reader who knows that the others are not there. */
export function pick({ values, omitted }: Copy, slots: readonly number[]): Copy {
  return {
    values: values.map((value, slot) => (slots.includes(slot) ? value : undefined)),
    omitted: omitted.filter((slot) => slots.includes(slot)),
  };
}

/** The same with these slots' values left out, and marked so. */
export function omit(copy: Copy, slots: readonly number[]): Copy {
  const dropped = [...new Set(slots)].filter((slot) => copy.values[slot]);
  if (dropped.length === 0) return copy;
  return {
    values: copy.values.map((value, slot) => (dropped.includes(slot) ? undefined : value)),
    omitted: [...new Set([...copy.omitted, ...dropped])].sort((a, b) => a - b),
  };
}

export function slotsOf(definition: Definition, field: Field): number[] {
  return field.from.map((path) => slotOf(definition, path));
}

export function slotOf({ copied }: Definition, path: Path): number {
  return copied.findIndex((other) => other.length === path.length && other.every((name, n) => name === path[n]));
}
