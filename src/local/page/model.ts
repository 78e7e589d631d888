import { createHash } from "node:crypto";
import {
  type Config,
  type Field,
  findSource,
  type IndexConfig,
  type KeyAttribute,
  type Rule,
} from "../../core/definition/config.ts";
import { fieldNamed, returnedPaths, same } from "../../core/definition/definition.ts";
import type { Path } from "../../core/values/attribute.ts";
import { pathText } from "../../core/values/paths.ts";

const LOGIN = /log(ged)?.?(in|on)|sign(ed)?.?in|ログイン/i;

/** All that the page knows of one index. It follows from sakuin.yml alone. */
export interface PageIndex {
  readonly name: string;
  readonly source: string;
  /** Changes with all else here, so that a tab from before a restart cannot write by the old description. */
  readonly version: string;
  readonly fields: readonly Field[];
  /** The fields that every search has to give. The field of `visibleTo` is one, and takes several values. */
  readonly require: readonly string[];
  readonly visibleTo?: string;
  readonly rankBy?: string;
  readonly hasBoosts: boolean;
  readonly columns: readonly Column[];
  /** The title of the column that a login sets. */
  readonly login?: string;
}

/** An attribute that the configuration names. The page can neither read nor write any other. */
export interface Column {
  readonly path: Path;
  /** The path as sakuin.yml writes it. No two columns share one. */
  readonly title: string;
  readonly key?: KeyAttribute["type"];
  /** The fields that read it. */
  readonly fields: readonly Field[];
  /** The rules of `where` that read it. */
  readonly rules: readonly Rule[];
  /** False for an attribute that only `where` names, which is asked for when an item is added. */
  readonly returned: boolean;
  /** Set if an item that lacks it cannot be reached. */
  readonly required: boolean;
  /** Set if the value is joined or computed. It is then no attribute of the source row, and is never written. */
  readonly origin?: Origin;
}

export interface Origin {
  readonly source: string;
  /** As sakuin.yml writes it, such as `count: comments`. */
  readonly aggregate?: string;
}

export function pageIndex(config: Config, index: IndexConfig): PageIndex {
  const { key } = findSource(config, index.source);
  const returned = returnedPaths(key, index);
  const paths = new Map([...returned, ...index.where.map(({ path }) => path)].map((path) => [pathText(path), path]));
  const columns = [...paths].map(([title, path], i): Column => {
    const fields = index.fields.filter(({ from }) => from.some((each) => same(each, path)));
    const origin = originAt(index, path);
    return {
      path,
      title,
      key: key.find(({ name }) => same([name], path))?.type,
      fields,
      rules: index.where.filter((rule) => same(rule.path, path)),
      returned: i < returned.length,
      required: i < key.length || (!origin && fields.some(({ name }) => index.require.includes(name))),
      origin,
    };
  });
  const { name, source, fields, rankBy, visibleTo } = index;
  const require = index.require.concat(visibleTo ?? []);
  const login = loginColumn(index, columns)?.title;
  const described = {
    name,
    source,
    fields,
    require,
    visibleTo,
    rankBy,
    hasBoosts: !!index.boosts?.length,
    columns,
    login,
  };
  return { ...described, version: createHash("sha256").update(JSON.stringify(described)).digest("base64url") };
}

function originAt({ source, fields, joins = [] }: IndexConfig, [name]: Path): Origin | undefined {
  const aggregate = fieldNamed(fields, name)?.aggregate;
  const join = joins.find((each) => each.name === (aggregate?.path[0] ?? name));
  if (!aggregate) return join && { source: join.source };
  return { source: join?.source ?? source, aggregate: `${aggregate.operator}: ${pathText(aggregate.path)}` };
}

/** A key cannot change, so a login time in the sort key means a new row, which has to stand for the same item. */
function loginColumn(index: IndexConfig, columns: readonly Column[]): Column | undefined {
  return columns.find(({ key, title, fields, origin }, i) => {
    const date = fields.find(({ type, many }) => type === "date" && !many);
    if (!date || origin || (key && !(index.latestPerPartition && i === 1))) return false;
    return [date.name, title, ...(key ? [index.name, index.source] : [])].some((name) => LOGIN.test(name));
  });
}
