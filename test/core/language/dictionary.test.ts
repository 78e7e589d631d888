import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadJapaneseShop } from "../../../bench/japanese/shop.ts";
import manifest from "../../../package.json" with { type: "json" };
import { loadDictionary } from "../../../src/core/language/dictionary.ts";
import { DICTIONARY_VERSIONS, JAPANESE } from "../../../src/core/language/versions.ts";

const dictionary = await loadDictionary();
const readingsOf = (text, spellings = true) => dictionary.readingsOf(text, { spellings });
const written = (reading) => reading.map(([word]) => word).join("");
const shop = loadJapaneseShop();

test("each word of a reading has the span of the text that it stands for", () => {
  expect(readingsOf("𠮷 信州味噌のスープ, 2袋", false).slice(-2)).toEqual([
    [
      ["しんしゅう", 3, 5],
      ["みそ", 5, 7],
      ["の", 7, 8],
      ["スープ", 8, 11],
    ],
    [
      ["2", 13, 14],
      ["ふくろ", 14, 15],
    ],
  ]);
});

test.for([
  ["即席味噌汁", "そくせきみそしる", "即席味噌汁"],
  ["洗剤 詰め替え", "つめかえ", "詰め替え"],
  ["洗剤 詰め替え", "詰替え", "詰め替え"],
  ["詰替用", "詰め替え", "詰替"],
  ["日本酒", "にほんしゅ", "日本酒"],
  ["金子", "かねこ", "金子"],
  ["米 5kg", "こめ", "米"],
  ["エアコン 6畳", "6じょう", "6畳"],
  ["とても軽かった", "軽い", "軽かっ"],
  ["葛\u{e0100}飾", "かつしか", "葛\u{e0100}飾"],
  ["珈琲豆", "こーひーまめ", "珈琲豆"],
  ["ｱｲｽ ｺｰﾋｰ", "珈琲", "ｺｰﾋｰ"],
  ["減塩しょうゆ", "醤油", "しょうゆ"],
  ["Panasonic 炊飯器", "パナソニック", "Panasonic"],
  ["キヤノン インク", "Canon", "キヤノン"],
  ["ＣＡＮＯＮ", "キヤノン", "ＣＡＮＯＮ"],
  ["日立 冷蔵庫", "HITACHI", "日立"],
  ["スマートフォンケース", "スマホ", "スマートフォン"],
  ["スマホ", "スマートフォン", "スマホ"],
  ["マグカップ ホワイト", "白", "ホワイト"],
  ["マグカップ ホワイト", "白い", "ホワイト"],
  ["マグカップ ホワイト", "しろ", "ホワイト"],
  ["スカート レッド", "赤", "レッド"],
  ["靴下 黒", "ブラック", "黒"],
  ["小麦粉 3kg", "3キロ", "3kg"],
  ["みかん 2.5キロ", "2.5kg", "2.5キロ"],
])("%s is also written %s", ([text, other, part]) => {
  const reading = readingsOf(text).find((each) => written(each) === other) ?? [];
  expect(text.slice(reading[0]?.[1] ?? 0, reading.at(-1)?.[2] ?? 0)).toBe(part);
});

test.for([
  ["ベッド", "寝床"],
  ["マウス", "マウスプロモーション"],
  ["ライト", "right"],
  ["ブラック", "ブラック企業"],
  ["茶葉", "ブラウン"],
  ["パーカー L", "リットル"],
  ["チョコレート", "チョコ"],
  ["たまご", "たまご"],
  ["Panasonic パナソニック", "パナソニック"],
  ["味噌 みそ", "みそ"],
])("%s does not gain %s", ([text, other]) => {
  expect(readingsOf(text).map(written)).not.toContain(other);
});

test("without spellings, only kanji are read", () => {
  expect(readingsOf("Panasonic ホワイト 3kg 炊飯器 炊飯器", false).map(written)).toEqual(["すいはんき"]);
});

test("any text gives words that are in order and inside it", () => {
  const parts = [
    "味噌",
    "ｶﾞ",
    "ﾞ",
    "㍿",
    "\ud800",
    "𠮷",
    "\0",
    "\u200d",
    " ",
    "。",
    "3",
    "kg",
    "の",
    "スマートフォン",
    "詰替",
  ];
  const unit = fc.oneof(fc.constantFrom(...parts), fc.string({ unit: "binary", maxLength: 1 }));
  const property = fc.property(fc.string({ unit, maxLength: 30, size: "max" }), (text) => {
    for (const reading of readingsOf(text)) {
      const starts = reading.map(([, from]) => from);
      expect(starts).toEqual(starts.toSorted((a, b) => a - b));
      expect(reading.filter(([word, from, to]) => !word || from < 0 || from >= to || to > text.length)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a long text is read to its end, and gains a bounded number of spellings", () => {
  const text = `${shop.items.map(({ name }) => name).join(" ")} ${"ア".repeat(70_000)} 顕微鏡`;
  const inKana = readingsOf(text, false);
  expect(inKana).toContainEqual([["けんびきょう", text.length - 3, text.length]]);
  expect(readingsOf(text).length - inKana.length).toBeLessThanOrEqual(200);
});

test("it is loaded once", async () => {
  expect(await loadDictionary()).toBe(dictionary);
});

test("a definition names the versions that package.json pins", () => {
  expect(manifest.devDependencies).toMatchObject(DICTIONARY_VERSIONS);
  expect(manifest.peerDependencies).toMatchObject(DICTIONARY_VERSIONS);
  for (const [name, version] of Object.entries(DICTIONARY_VERSIONS)) {
    expect(manifest.peerDependenciesMeta[name]).toEqual({ optional: true });
    expect(JAPANESE).toContain(`${name}@${version}`);
  }
});

// If this fails, stored readings are out of date: raise RULES_VERSION, then update the snapshot.
test("the readings change only with the definition", () => {
  const readings = JSON.stringify(shop.items.map(({ name }) => readingsOf(name)));
  expect([JAPANESE, createHash("sha256").update(readings).digest("hex").slice(0, 16)]).toMatchInlineSnapshot(`
    [
      "ja lindera-wasm-nodejs-ipadic@2.0.0 sudachi-synonyms-dictionary@18.0.0 rules@1",
      "359f9d287bc4e5e1",
    ]
  `);
});

test("the shop has 100 searches, each with a right item, and a third are held out", () => {
  expect(new Set(shop.items.map(({ name }) => name)).size).toBe(1004);
  expect(shop.searches.filter(({ right }) => right.size > 0)).toHaveLength(100);
  expect(shop.searches.filter(({ heldOut }) => heldOut)).toHaveLength(33);
});
