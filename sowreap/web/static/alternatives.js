// The menu of other ways to say one word of the sentence in hand.

import { byId, element, redraw, rove, setText } from "./dom.js";
import { markedWords, warningTags } from "./marking.js";
import { queue } from "./queue.js";
import { isDoubtful, standing, versionsIn, wordJob } from "./sentence.js";
import { store } from "./store.js";
import { countChanges, replacement, wordsOf } from "./words.js";

const MARGIN = 8;  // In pixels, between the menu and what is around it.

const menu = byId("menu");
let asked = null;  // The sentence's `hand` and `version`, and the `number` and text of the `word`.

const wordNodes = () => [...document.querySelectorAll("#draft .in-hand .word")];
const current = () => store.sentence && standing(store.sentence, store.state.strength);

export const menuJobs = () => (asked ? [wordJob(store.sentence, asked.version.text, asked.word)] : []);

export function openMenu(number) {
  const version = current();
  asked = { hand: store.state.hand, version, number, word: wordsOf(version.text)[number] };
  queue.forgetFailures();
  store.onChange();
  menu.focus({ preventScroll: true });
  menu.scrollIntoView({ block: "nearest" });
}

function close() {
  asked = null;
  store.onChange();
}

function choose(version) {
  const own = { ...version, quality: Math.min(version.quality, asked.version.quality) };
  store.changeSentence({ pick: own, own });
}

// Returns one choice for each replacement. Those that change least of the rest come first.
function choicesIn(answer) {
  const { text } = asked.version;
  const changes = (version) => countChanges(text, version.text);
  const versions = versionsIn(answer).sort((a, b) => isDoubtful(a) - isDoubtful(b) || changes(a) - changes(b));
  const choices = new Map();
  for (const version of versions) {
    const label = replacement(text, asked.number, version.text) || "Without it";
    if (!choices.has(label)) choices.set(label, version);
  }
  return [...choices];
}

function choiceButton([label, version]) {
  const context = element("span", { className: "context" }, ...markedWords(asked.version.text, version.text));
  const onclick = () => choose(version);
  return element("button", { onclick }, element("strong", {}, label), ...warningTags(version), context);
}

function statusOf(answer) {
  if (!answer) return "Looking…";
  return answer.error ?? (versionsIn(answer).length ? "" : "No other way to say it fits here.");
}

function place(word) {
  const [frame, box] = [byId("result").getBoundingClientRect(), word.getBoundingClientRect()];
  const left = Math.min(box.left - frame.left, frame.width - menu.offsetWidth - MARGIN);
  menu.style.left = `${Math.max(left, MARGIN)}px`;
  menu.style.top = `${box.bottom - frame.top + MARGIN}px`;
}

// The menu closes once its sentence has changed, and hands the focus back to the word's place.
export function drawMenu() {
  if (asked && (asked.hand !== store.state.hand || asked.version.text !== current()?.text)) asked = null;
  const words = wordNodes();
  document.querySelector(".word.asked")?.classList.remove("asked");
  if (!asked && menu.contains(document.activeElement)) (words[menu.dataset.number] ?? words.at(-1))?.focus();
  menu.hidden = !asked;
  if (!asked) return;
  const answer = queue.answerTo(menuJobs()[0]);
  menu.dataset.number = asked.number;
  setText(byId("menu-title"), `Instead of “${asked.word}”`);
  setText(byId("menu-status"), statusOf(answer));
  redraw(byId("alternatives"), [asked, answer], () => {
    const buttons = choicesIn(answer).map(choiceButton);
    rove(buttons, "ArrowUp", "ArrowDown");
    return buttons;
  });
  words[asked.number].classList.add("asked");
  place(words[asked.number]);
}

menu.onkeydown = (event) => {
  if (event.key === "Escape") close();
  if (event.key === "ArrowDown" && event.target === menu) {
    event.preventDefault();
    menu.querySelector("button")?.focus();
  }
};
for (const name of ["click", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    if (asked && !target.closest("#menu, .in-hand .word")) close();
  });
}
