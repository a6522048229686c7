// The words that the sentence in hand must keep or avoid.

import { adjust, notify } from "./adjusting.js";
import { byId, element, redraw, rove } from "./dom.js";
import { store } from "./store.js";
import { contains, keyOf, wordsOf } from "./words.js";

const KINDS = ["keep", "ban"];
const NEXT = { keep: "ban", ban: null };

const without = (phrases, phrase) => phrases.filter((other) => keyOf(other) !== keyOf(phrase));

function markOf(phrase) {
  return KINDS.find((kind) => store.sentence.controls[kind].some((other) => keyOf(other) === keyOf(phrase)));
}

// Gives the phrase a mark of this kind, or none. Returns false if a ban and a kept word would clash.
function mark(phrase, kind, mayReplace) {
  const { controls } = store.sentence;
  const marks = { keep: [...controls.keep], ban: [...controls.ban] };
  for (const own of KINDS) {
    if (mayReplace || own === kind) marks[own] = without(marks[own], phrase);
  }
  if (kind) marks[kind].push(phrase);
  const clash = marks.ban.find((banned) => marks.keep.some((kept) => contains(kept, banned)));
  if (clash) notify(`“${clash}” cannot be both kept and banned. Remove the earlier choice first.`);
  else adjust(marks);
  return !clash;
}

function wordButton(word) {
  const onclick = () => mark(word, markOf(word) ? NEXT[markOf(word)] : "keep", true);
  return element("button", { onclick }, word);
}

function chip(phrase, kind) {
  const onclick = ({ target }) => {
    (target.nextSibling ?? target.previousSibling ?? byId("require")).focus();
    mark(phrase, null, true);
  };
  const properties = { className: kind, ariaLabel: `Remove: ${kind} ${phrase}`, onclick };
  return element("button", properties, `${kind} ${phrase} ×`);
}

export function drawMarks() {
  const { original, controls } = store.sentence;
  const words = wordsOf(original);
  redraw(byId("words"), original, () => {
    const buttons = words.map(wordButton);
    rove(buttons);
    return buttons;
  });
  for (const button of byId("words").children) {
    const kind = markOf(button.textContent);
    button.className = kind ?? "";
    button.ariaLabel = kind ? `${button.textContent} (${kind})` : null;
  }
  // A mark on one of the sentence's own words shows on that word, and any other gets a chip.
  const isOther = (phrase) => !words.some((word) => keyOf(word) === keyOf(phrase));
  const others = KINDS.flatMap((kind) => controls[kind].filter(isOther).map((phrase) => [phrase, kind]));
  redraw(byId("chips"), others, () => others.map(([phrase, kind]) => chip(phrase, kind)));
}

byId("word-form").onsubmit = (event) => {
  event.preventDefault();
  const phrase = byId("word").value.trim();
  if (!keyOf(phrase)) notify("Type a word or a phrase first.");
  else if (mark(phrase, event.submitter === byId("ban") ? "ban" : "keep", false)) byId("word").value = "";
};
