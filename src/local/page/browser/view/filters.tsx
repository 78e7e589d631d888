import type { VNode } from "preact";
import type { Field } from "../../../../core/definition/config.ts";
import { boundsCross, type Changes, type Form, isMistaken, valuesOf } from "../form.ts";
import { FILTERS_BESIDE } from "../layout.ts";
import { change } from "../searching.ts";
import type { Loaded } from "../state.ts";
import { words } from "../words/words.ts";
import { FacetList } from "./facet.tsx";
import { TextInput } from "./text-input.tsx";

/** Values by operator. */
type Setting = Readonly<Record<string, string>>;

interface Props {
  readonly field: Field;
  readonly form: Form;
}

const PERIODS: readonly Setting[] = [
  {},
  ...["now-1d", "now-7d", "now-30d"].map((gte) => ({ gte, lte: "now" })),
  ...["now-7d", "now-30d", "now-90d"].map((lt) => ({ lt })),
];
const PRESENCES: readonly Setting[] = [{}, { orMissing: "true" }, { exists: "false" }, { exists: "true" }];

export function Filters({ index, form, pages, width }: Loaded): VNode | null {
  const free = index.fields.filter(({ name }) => !index.require.includes(name));
  // The search box serves text fields, so their literal conditions come last.
  const fields = free.toSorted((a, b) => Number(a.type === "text") - Number(b.type === "text"));
  if (fields.length === 0) return null;
  const beside = width >= FILTERS_BESIDE;
  return (
    <details class="filters" key={beside} open={beside}>
      <summary>{words.filters}</summary>
      {fields.map((field) => (
        <fieldset key={field.name}>
          <legend>
            {field.name} {field.type === "date" && <small>{field.timeZone ?? "UTC"}</small>}
          </legend>
          {field.type === "keyword" && <FacetList field={field} form={form} facet={pages[0]?.facets?.[field.name]} />}
          {field.type === "text" && <TextCondition field={field} form={form} />}
          {field.type === "geo" && <Circle field={field} form={form} />}
          {(field.type === "number" || field.type === "date") && <Range field={field} form={form} />}
        </fieldset>
      ))}
    </details>
  );
}

function TextCondition({ field, form }: Props): VNode {
  const operators = [...(field.substrings === false ? [] : ["contains"]), "prefix", "eq"];
  return <Comparison field={field} form={form} operators={operators} label={words.textOf(field.name)} />;
}

function Circle({ field, form }: Props): VNode {
  return (
    <>
      {(["near", "within"] as const).map((operator) => {
        const name = `${field.name}.${operator}`;
        const value = form.find(([other]) => other === name)?.[1] ?? "";
        const mistaken = isMistaken(field, [name, value]);
        const label = words.operators[operator];
        return (
          <div key={name} class="comparison">
            <span class="caption">{label}</span>
            <TextInput
              name={name}
              value={value}
              aria-label={`${field.name}: ${label}`}
              aria-invalid={mistaken}
              placeholder={operator === "near" ? "35.68,139.76" : words.metres}
            />
            {mistaken && (
              <p class="mistake" role="alert">
                {operator === "near" ? words.refusals.place : words.notMetres}
              </p>
            )}
          </div>
        );
      })}
      {valuesOf(form, `${field.name}.within`).length > 0 && valuesOf(form, `${field.name}.near`).length === 0 && (
        <p class="mistake">{words.needsCentre}</p>
      )}
    </>
  );
}

function Range(props: Props): VNode {
  const { name, type } = props.field;
  return (
    <>
      {type === "date" && (
        <Choice
          {...props}
          label={words.period(name)}
          names={words.periods}
          settings={PERIODS}
          operators={["gte", "gt", "lte", "lt", "eq", "ne"]}
          // Who has never logged in may count as away for over 30 days, but not as here in the past 24 hours.
          clears={({ lt }) => (lt ? ["exists"] : ["exists", "orMissing"])}
        />
      )}
      <Comparison {...props} operators={["gte", "gt"]} label={words.from(name)} />
      <Comparison {...props} operators={["lte", "lt"]} label={words.to(name)} />
      {boundsCross(props.field, props.form) && (
        <p class="mistake" role="alert">
          {words.crossed}
        </p>
      )}
      <Choice
        {...props}
        label={words.presence(name)}
        names={words.presences}
        settings={PRESENCES}
        operators={["exists", "orMissing"]}
        quiet
      />
    </>
  );
}

/** One value, and a choice of how to compare it. A date is typed as the API takes it, so a preset shows here too. */
function Comparison({ field, form, operators, label }: Props & { operators: string[]; label: string }): VNode {
  const names = operators.map((operator) => `${field.name}.${operator}`);
  const own = form.filter(([name]) => names.includes(name));
  const [name, value] = own.find(([, text]) => text.trim()) ?? own[0] ?? [names[0] ?? "", ""];
  const mistaken = isMistaken(field, [name, value]);
  const labels = operators.map((operator) => words.operators[operator] ?? operator);
  const id = `mistake-${encodeURIComponent(name)}`;
  return (
    <div class={`comparison ${field.type}`}>
      <select
        aria-label={`${words.condition(field.name)}: ${labels.join(" / ")}`}
        value={name}
        onChange={({ currentTarget }) => change({ [name]: [], [currentTarget.value]: [value] })}
      >
        {names.map((each, i) => (
          <option key={each} value={each}>
            {labels[i]}
          </option>
        ))}
      </select>
      <TextInput
        name={name}
        value={value}
        aria-label={label}
        aria-invalid={mistaken}
        aria-describedby={mistaken ? id : undefined}
        inputMode={field.type === "number" ? "decimal" : undefined}
        placeholder={field.type === "date" ? "YYYY-MM-DD" : undefined}
      />
      {field.type === "date" && (
        <input
          type="date"
          tabIndex={-1}
          aria-hidden
          value={/^\d{4}-\d\d-\d\d$/.test(value) && !mistaken ? value : ""}
          onClick={({ currentTarget }) => currentTarget.showPicker()}
          onChange={({ currentTarget }) => change({ [name]: [currentTarget.value] })}
        />
      )}
      {mistaken && (
        <p id={id} class="mistake" role="alert">
          {words.refusals[field.type === "date" ? "date" : "number"]}
        </p>
      )}
    </div>
  );
}

interface ChoiceProps extends Props {
  readonly label: string;
  readonly names: readonly string[];
  readonly settings: readonly Setting[];
  readonly operators: readonly string[];
  /** Further operators that choosing a setting takes away. */
  readonly clears?: (setting: Setting) => readonly string[];
  readonly quiet?: boolean;
}

/** A choice between ready-made settings of some operators. Any other setting shows as "custom". */
function Choice({ field, form, label, names, settings, operators, clears, quiet }: ChoiceProps): VNode {
  const changesFor = (setting: Setting, affected = operators): Changes =>
    Object.fromEntries(affected.map((each) => [`${field.name}.${each}`, setting[each] ? [setting[each]] : []]));
  const choose = (setting: Setting = {}): void =>
    change(changesFor(setting, [...operators, ...(clears?.(setting) ?? [])]));
  const chosen = settings.findIndex((setting) =>
    Object.entries(changesFor(setting)).every(([name, values]) => `${valuesOf(form, name)}` === `${values}`),
  );
  return (
    <select
      class={quiet ? "quiet" : ""}
      aria-label={label}
      value={chosen}
      onChange={({ currentTarget }) => choose(settings[Number(currentTarget.value)])}
    >
      {names.map((name, i) => (
        <option key={name} value={i}>
          {name}
        </option>
      ))}
      {chosen < 0 && (
        <option value={chosen} disabled>
          {words.custom}
        </option>
      )}
    </select>
  );
}
