import type { Answer } from "./answer.ts";
import { SearchError } from "./api.ts";
import type { Search } from "./request.ts";
import { isNumeric } from "./response.ts";

/** A number with more values than this is one for a range, and listing them would only make each answer large. */
const MAX_LISTED_VALUES = 1000;

/**
 * InstantSearch asks for every facet alike, but the API counts a number's values only if told to. The first answer shows
 * which fields are numbers, so that search is sent again, and later ones are right at once.
 */
export class NumberFacets {
  /** Whether to list the values, by index and field, for each number seen so far. */
  readonly #listed = new Map<string, boolean>();

  async answer(search: Search, ask: (listed: readonly string[]) => Promise<Answer>): Promise<Answer> {
    const key = (field: string): string => `${search.index}/${field}`;
    const listedNow = (): string[] => search.facets.filter((field) => this.#listed.get(key(field)));
    const listed = listedNow();
    let answer: Answer;
    try {
      answer = await ask(listed);
    } catch (error) {
      const message = error instanceof SearchError ? error.message : "";
      const tooMany = listed.find((field) => message.startsWith(`The facet of ${field} has over`));
      if (tooMany === undefined) throw error;
      this.#listed.set(key(tooMany), false);
      return this.answer(search, ask);
    }
    for (const [field, facet] of Object.entries(answer.facets ?? {})) {
      if (isNumeric(facet) && this.#listed.get(key(field)) !== false)
        this.#listed.set(key(field), Object.keys(facet.values ?? {}).length <= MAX_LISTED_VALUES);
    }
    return listedNow().every((field) => listed.includes(field)) ? answer : this.answer(search, ask);
  }
}
