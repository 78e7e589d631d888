import { kanaOf, type Tokenize, type Word } from "./tokens.ts";

// Labels often leave out the kana inside a compound of verbs: 詰替 is 詰め替え. IPADIC mostly knows only the long way.

/** The kana that can end the stem of a verb. */
const ENDINGS = "いきぎしちびみりえけげせてねべめれ";
const ONE_KANJI = /^\p{Script=Han}$/u;
const LONG_WAY = new RegExp(`^(\\p{Script=Han})[${ENDINGS}](\\p{Script=Han}[${ENDINGS}]?)$`, "u");

/** 詰替え for 詰め替え, and 切身 for 切り身. */
export function withoutOkurigana({ surface }: Word): string | undefined {
  return LONG_WAY.exec(surface)?.slice(1).join("");
}

/** 詰め替え for 詰 and 替, if IPADIC has such a word. It took the two for words of their own, one of them a verb. */
export function withOkurigana(tokenize: Tokenize, first: Word, second: Word): string | undefined {
  const pair = [first, second];
  if (first.to !== second.from || !pair.every(({ surface }) => ONE_KANJI.test(surface))) return undefined;
  if (!pair.some(({ partOfSpeech }) => partOfSpeech === "動詞")) return undefined;
  const inner = kanaOf(first)?.at(-1);
  if (!inner || !ENDINGS.includes(inner)) return undefined;
  return [...ENDINGS]
    .map((ending) => first.surface + inner + second.surface + ending)
    .find((word) => tokenize(word).length === 1);
}
