// What `q` finds, written plainly and with no code from the product. It knows only lower-case English whose plurals
// end in s, one verb, the small word "for", digits, spaces and hyphens.

const OTHER_FORM = { bake: "baking", baking: "bake" };
const kindOf = (character = " ") => (/[a-z]/.test(character) ? "letter" : /\d/.test(character) ? "digit" : "separator");
const lettersOf = (text) => text.replace(/[ -]/g, "");

/** Every stretch of a text that starts and ends with a letter or digit. */
function* stretches(text, length) {
  for (let from = 0; from < text.length; from++) {
    let to = from;
    while (to < text.length && lettersOf(text.slice(from, to)).length < length) to++;
    if (kindOf(text[from]) === "separator") continue;
    const [starts, ends] = [from, to].map((at) => kindOf(text[at - 1]) !== kindOf(text[at]));
    yield { part: text.slice(from, to), starts, ends };
  }
}

/** 0 for a whole word, 1 for its start, 2 for its inside, and Infinity if the text lacks the word. */
function gradeIn(text, { word, whole, phrase }, field) {
  const other = /[a-z]{3}s$/.test(word) ? word.slice(0, -1) : /[a-z]{3}$/.test(word) ? `${word}s` : undefined;
  const grades = [word, ...(other && !phrase ? [other] : [])].flatMap((form) =>
    [...stretches(text, lettersOf(form).length)].flatMap(({ part, starts, ends }) => {
      if (lettersOf(part) !== lettersOf(form)) return [];
      // A space between two letters must be where the query has a separator.
      const gaps = (each, gap) => [...each.matchAll(gap)].map(({ index }) => lettersOf(each.slice(0, index)).length);
      if (!gaps(part, /(?<=[a-z])-* [ -]*(?=[a-z])/g).every((at) => gaps(form, /[ -]/g).includes(at))) return [];
      if (
        (!starts && (whole || /^[a-z]{1,2}$/.test(word) || field.substrings === false)) ||
        (!ends && (whole || form !== word))
      )
        return [];
      return starts ? Number(!ends) : 2;
    }),
  );
  return Math.min(...grades);
}

function isOneEdit(a, b) {
  const without = (text, at) => text.slice(0, at) + text.slice(at + 1);
  return [...Array(a.length + 1).keys()].some(
    (at) =>
      without(a, at) === b ||
      without(b, at) === a ||
      without(a, at) === without(b, at) ||
      a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b,
  );
}

/** Every choice of some of the items, in their order. */
function subsetsOf([first, ...rest]) {
  return first ? subsetsOf(rest).flatMap((others) => [others, [first, ...others]]) : [[]];
}

/** `fields` are the searched text fields in their order, and `rows` all of the tenant's. */
export function searchModel(fields, rows, { words: typed, phrase, excluded, matchAll }) {
  const textsOf = (row, name) => [row[name] ?? []].flat();
  const direct = (row, term) =>
    fields
      .map(([name, field], place) => [Math.min(...textsOf(row, name).map((text) => gradeIn(text, term, field))), place])
      .filter(([grade]) => grade < 3)
      .sort(([a], [b]) => a - b)[0];
  /** Whether the row has only another form of the word, its grade and its field; or undefined. */
  const best = (row, word) => {
    const found = direct(row, { word });
    const other = OTHER_FORM[word] && direct(row, { word: OTHER_FORM[word], whole: true, phrase: true });
    return found ? [0, ...found] : other && [1, ...other];
  };
  const phrases = phrase ? [{ word: phrase, whole: true, phrase: true }] : [];
  const allowed = rows.filter(
    (row) => phrases.every((term) => direct(row, term)) && !(excluded && direct(row, { word: excluded, whole: true })),
  );
  const having = (words) => allowed.filter((row) => words.every((word) => best(row, word)));

  const asked = matchAll || typed.length === 1 ? typed : typed.filter((word) => word !== "for");
  const vocabulary = rows.flatMap((row) =>
    fields
      .flatMap(([name]) => textsOf(row, name))
      .join(" ")
      .split(/[^a-z]/),
  );
  const isStrict = matchAll || having(asked).length > 0;
  const meant = (word) => {
    if (isStrict || !/^[a-z]{4,}$/.test(word) || rows.some((row) => best(row, word))) return word;
    return vocabulary.find((each) => isOneEdit(word, each)) ?? word;
  };

  // As many words as can stay do. Of as many, sizes and what follows "for" go first, and then the earlier words.
  const isDetail = (word) => /^(\d+|[a-z]{1,2})$/.test(word) || typed.slice(1, typed.indexOf(word)).includes("for");
  const worth = (word) => 2 ** (asked.indexOf(word) + (isDetail(word) ? 0 : 4));
  const worthOf = (words) => words.reduce((sum, word) => sum + 1000 + worth(word), 0);
  const [kept = asked] = subsetsOf(asked)
    .filter((words) => !matchAll && words.length + phrases.length > 0 && having(words.map(meant)).length > 0)
    .sort((a, b) => worthOf(b) - worthOf(a));

  const words = [...new Set(kept.map(meant))];
  const dropped = asked.filter((word) => !kept.includes(word));
  const hits = new Set(having(words));
  const wordCount = (row) => [...words, ...dropped].filter((word) => best(row, word)).length;
  const matchesOf = (row) => [
    ...words.map((word) => best(row, word)),
    ...phrases.map((term) => [0, ...direct(row, term)]),
  ];
  return {
    hits,
    near: new Set(allowed.filter((row) => !hits.has(row) && wordCount(row) + phrases.length > 0)),
    corrected: Object.fromEntries(kept.filter((word) => meant(word) !== word).map((word) => [word, meant(word)])),
    dropped,
    wordCount,
    /** The first rules of relevance. Lower comes first. */
    rank: (row) => [0, 1, 2].map((part) => matchesOf(row).reduce((sum, each) => sum + each[part], 0)),
  };
}
