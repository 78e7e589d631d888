import type { VNode } from "preact";
import type { Field } from "../../../../core/definition/config.ts";
import { type Facet, mostFrequentFirst } from "../../../../instantsearch/answer.ts";
import { type Form, valuesOf } from "../form.ts";
import { change } from "../searching.ts";
import { countText, words } from "../words/words.ts";

const SHOWN = 8;
const OFFERED = 200;

/** The values of a keyword, with how many items each would match. Ticking several means "any of". */
export function FacetList({ field, form, facet }: { field: Field; form: Form; facet?: Facet }): VNode {
  const id = `values-${encodeURIComponent(field.name)}`;
  const name = `${field.name}.eq`;
  const counts = new Map(mostFrequentFirst(facet));
  const values = [...counts.keys()];
  const chosen = valuesOf(form, name);
  const choose = (value: string, ticked: boolean): void =>
    change({ [name]: [...chosen.filter((other) => other !== value), ...(ticked ? [value] : [])] });
  const chooseOther = (input: HTMLInputElement): void => {
    choose(input.value, true);
    input.value = "";
  };
  return (
    <div class="facet">
      {[...new Set([...values.slice(0, SHOWN), ...chosen])].map((value) => (
        <label key={value} title={value}>
          <input
            type="checkbox"
            checked={chosen.includes(value)}
            onChange={({ currentTarget }) => choose(value, currentTarget.checked)}
          />
          <span>{value}</span>
          {facet && <small>{countText(counts.get(value) ?? 0, facet.exact)}</small>}
        </label>
      ))}
      {facet?.exact && values.length + chosen.length === 0 && <small>{words.noValues}</small>}
      <input
        list={id}
        hidden={facet?.exact && values.length <= SHOWN}
        placeholder={words.otherValue}
        aria-label={`${field.name}: ${words.otherValue}`}
        onChange={({ currentTarget }) => chooseOther(currentTarget)}
      />
      <datalist id={id}>
        {values.slice(SHOWN, OFFERED).map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </div>
  );
}
