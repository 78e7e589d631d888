// Preloaded, this makes Node.js act as a build with small ICU does: it knows no Japanese, and dies in segment().
Intl.Segmenter.supportedLocalesOf = (locales) => [locales].flat().filter((locale) => locale.startsWith("en"));
Intl.Segmenter.prototype.segment = () => process.exit(139);
