const shortTable = (table) => table.split(/[-.]/).at(-1);
const nameOf = (row) => row.pk?.S ?? [row.p.S, row.s?.N ?? row.s?.S ?? []].flat().join("/");

function listed(rows) {
  const names = rows.slice(0, 3).map(nameOf).join(" ");
  return rows.length > 3 ? `${names} and ${rows.length - 3} more` : names;
}

function describeCatalog(json) {
  const { target, generations } = JSON.parse(json);
  return generations.map(({ id, state }) => `${id} ${state}${id === target ? " target" : ""}`).join(", ");
}

/** One line of a failing schedule's story. */
export function describeRequest(method, [first, second], { value, error }) {
  const found = value?.items ?? value?.records;
  const result = error?.code ?? (found ? `${found.length} found` : "done");
  if (method === "transact") {
    const rows = second.map((write) => write.row ?? write.key);
    const what = rows[0].catalog ? describeCatalog(rows[0].catalog.S) : listed(rows);
    return `transact ${shortTable(first)} ${what}: ${result}`;
  }
  if (method === "put" || method === "remove") return `${method} ${shortTable(first)} ${listed(second)}: ${result}`;
  if (method === "putIf" || method === "removeIf") return `${method} ${shortTable(first)} ${nameOf(second)}: ${result}`;
  if (!first?.table) return `${method}: ${result}`;
  const what = first.keys ? listed(first.keys) : (first.partition?.value.S ?? `segment ${first.segment}`);
  return `${method} ${shortTable(first.table)} ${what}: ${result}`;
}
