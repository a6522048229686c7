// Shows a paraphrase with its new words marked, and with any warnings about it.

import { element } from "./dom.js";
import { isDoubtful } from "./sentence.js";
import { mapWords, origins } from "./words.js";

const MISSES = { order: "Not in your order", template: "Not in that shape" };

export function markedWords(source, text) {
  const places = origins(source, text);
  return mapWords(text, (word, number) =>
    element("span", { className: places[number] === null ? "word changed" : "word" }, word));
}

export function warnings(version) {
  const found = version.misses.map((name) => MISSES[name]);
  return isDoubtful(version) ? [...found, "Check the meaning"] : found;
}

export const warningTags = (version) =>
  warnings(version).map((text) => element("small", { className: "tag warning" }, text));
