const ENGLISH = {
  labels: {
    shop: "Storefront",
    otherLanguage: "日本語",
    filters: "Filters",
    category: "Category",
    price: "Price",
    min: "From",
    max: "To",
    apply: "Go",
    nothing: "No products found",
    related: "Related products",
    failed: "The search is not available just now",
    retry: "Try again",
  },
  search: "Search products",
  bestMatch: "Best match",
  lowestPrice: "Lowest price",
  highestPrice: "Highest price",
  clear: "Clear filters",
  variants: "Choice of colours or sizes",
  tryOtherWords: "Check the spelling, or try another word.",
  tryFewerFilters: "Try a wider price range, or clear the filters.",
  count: (count: number) => `${count.toLocaleString("en")} ${count === 1 ? "result" : "results"}`,
  corrected: (typed: string, word: string) => `Nothing has the word “${typed}”. Showing “${word}”.`,
  dropped: (words: readonly string[]) => `Nothing has all of these words. Searched without “${words.join("”, “")}”.`,
};

const JAPANESE: typeof ENGLISH = {
  labels: {
    shop: "ストア",
    otherLanguage: "English",
    filters: "絞り込み",
    category: "カテゴリー",
    price: "価格",
    min: "下限",
    max: "上限",
    apply: "適用",
    nothing: "商品が見つかりませんでした",
    related: "関連する商品",
    failed: "ただいま検索できません",
    retry: "再試行",
  },
  search: "商品を検索",
  bestMatch: "おすすめ順",
  lowestPrice: "価格の安い順",
  highestPrice: "価格の高い順",
  clear: "絞り込みを解除",
  variants: "色・サイズ違いあり",
  tryOtherWords: "つづりを確かめるか、別の言葉でお試しください。",
  tryFewerFilters: "価格の範囲を広げるか、絞り込みを解除してください。",
  count: (count) => `${count.toLocaleString("ja")} 件`,
  corrected: (typed, word) => `「${typed}」という語は見つかりません。「${word}」の結果を表示しています。`,
  dropped: (words) => `すべての語を含む商品はありません。「${words.join("」「")}」を除いて検索しました。`,
};

export const language = (localStorage.getItem("language") ?? navigator.language).startsWith("ja") ? "ja" : "en";
export const words = language === "ja" ? JAPANESE : ENGLISH;

export function translatePage(): void {
  document.documentElement.lang = language;
  document.title = words.labels.shop;
  for (const [name, text] of Object.entries(words.labels))
    document.querySelector(`[data-label=${name}]`)?.replaceChildren(text);
}

export function switchLanguage(): void {
  localStorage.setItem("language", language === "ja" ? "en" : "ja");
  location.reload();
}
