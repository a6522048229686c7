// The rewritten text. Any sentence can be taken in hand, and its words then act as buttons.

import { openMenu } from "./alternatives.js";
import { byId, element, redraw, rove } from "./dom.js";
import { markedWords, warnings } from "./marking.js";
import { openPanel } from "./panel.js";
import { answerFor, standing } from "./sentence.js";
import { store } from "./store.js";

const box = byId("draft");

function takeByKey(event, number) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  store.take(number + step);
  box.querySelector(".in-hand .word")?.focus();
}

function sentenceNode(number) {
  const onclick = (event) => {
    if (!getSelection().isCollapsed || event.target.role === "button") return;
    store.take(number);
    box.querySelector(".in-hand .word")?.focus({ preventScroll: true });
    openPanel();
  };
  return element("span", { className: "sentence", onclick, onkeydown: (event) => takeByKey(event, number) });
}

function asButtons(words) {
  words.forEach((word, number) => {
    Object.assign(word, { role: "button", ariaHasPopup: "dialog" });
    word.onclick = () => {
      // On a narrow screen, the first press only brings up the sentence's versions.
      if (byId("panel").checkVisibility()) openMenu(number);
      else openPanel();
    };
    word.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      word.click();
    };
  });
  rove(words);
}

function drawSentence(node, sentence, isInHand) {
  const { strength } = store.state;
  const version = standing(sentence, strength);
  node.classList.toggle("in-hand", isInHand);
  node.classList.toggle("waiting", !sentence.pick && !answerFor(sentence, strength));
  node.classList.toggle("doubtful", warnings(version).length > 0);
  node.title = warnings(version).join(". ");
  redraw(node, [sentence.original, version.text, isInHand], () => {
    const parts = markedWords(sentence.original, version.text);
    if (isInHand) asButtons(parts.filter((part) => part instanceof Element));
    return parts;
  });
}

export function drawDraft() {
  const { sentences, ending, hand } = store.state;
  redraw(box, [sentences.map(({ before }) => before), ending], () => {
    return [...sentences.flatMap((sentence, number) => [sentence.before, sentenceNode(number)]), ending];
  });
  sentences.forEach((sentence, number) => drawSentence(box.children[number], sentence, number === hand));
  byId("help").hidden = !sentences.length;
}
