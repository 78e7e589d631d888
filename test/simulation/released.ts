import { setTarget } from "../../src/core/catalog/catalog.ts";
import { updateCatalog } from "../../src/core/catalog/catalog-table.ts";
import { defineIndex, fieldNamed } from "../../src/core/definition/definition.ts";
import { formatFor, SORTED_FORMAT } from "../../src/core/format/layout.ts";
import { setTargets } from "../../src/core/maintain/build/targets.ts";

/** Sets the targets as the release that `spec` names would: this one, or version 0.2. */
export async function deployRelease(runtime, stack, spec) {
  return spec.released && !spec.withdrawn ? deployPlainly(runtime, stack, spec) : setTargets(runtime, stack);
}

/** It checks nothing, and makes only the two scan segments that hold rows in memory. So it is also the quick way to start. */
export async function deployPlainly(runtime, stack, { released, carry }) {
  for (const index of stack.config.indexes) {
    const definition = defineIndex(stack, index);
    const fields = definition.fields.map((field) => ({
      ...field,
      ...fieldNamed(index.fields, field.name),
      ...(field.type === "text" && { carry }),
    }));
    await target(
      runtime,
      index,
      released ? { ...definition, fields, shards: index.shards } : definition,
      released ? SORTED_FORMAT : formatFor(definition),
    );
  }
}

async function target(runtime, declared, definition, format) {
  const { streamArn } = await runtime.store.describe(definition.sourceTable);
  const createdAt = runtime.now();
  const random = (bytes) => runtime.randomBytes(bytes).toString("base64url");
  const fresh = () => ({
    id: random(6),
    format,
    secret: random(16),
    state: "building",
    definition,
    streamArn,
    segments: 2,
    createdAt,
  });
  await updateCatalog(runtime, declared.name, (catalog) =>
    setTarget({ ...catalog, declared }, fresh(), () => true, runtime.now()),
  );
}
