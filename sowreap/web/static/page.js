// The page's state, and its requests.

import { byId, element, rove } from "./dom.js";
import { Ordering } from "./ordering.js";
import { drawMoves, fill, isChanged, keyOf, sharedRuns, wordsOf } from "./words.js";

const PAUSE = 600;  // In milliseconds, so that several clicks make one request.
const TEMPLATES = 15;
const NAMES = {
  NP: "noun phrase", VP: "verb phrase", PP: "prepositional phrase", SBAR: "dependent clause",
  S: "clause", SQ: "question", ADVP: "adverb", CC: "and/but", WHNP: "what/who", WHADVP: "why/how",
  "``": "“", "''": "”", MD: "modal", VBZ: "verb", VBP: "verb", VBD: "verb",
};

const marks = new Map();  // By word: { word, mark }, where the mark is "keep" or "ban".
let source = "";  // The text that the marks and phrases belong to.
let redraw = () => {};
let [timer, busy, stale] = [0, false, false];

const ordering = new Ordering(byId("phrases"), () => {
  byId("template").value = "";  // No model serves both.
  changed();
});

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const content = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok || content.error) throw new Error(content.error ?? content.detail);
  return content;
}

function showMarks() {
  for (const button of document.querySelectorAll("button.word")) {
    const mark = marks.get(keyOf(button.textContent))?.mark;
    for (const name of ["keep", "ban"]) button.classList.toggle(name, mark === name);
    button.ariaLabel = mark ? `${button.textContent} (${mark})` : null;
  }
  byId("chips").replaceChildren(...[...marks].map(([key, { word, mark }]) => {
    const onclick = () => {
      marks.delete(key);
      byId("go").focus();
      changed();
    };
    const properties = { type: "button", className: mark, ariaLabel: `Remove: ${mark} ${word}`, onclick };
    return element("button", properties, `${mark} ${word} ×`);
  }));
}

function changed() {
  showMarks();
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE);
}

function wordButton(word, isNew = false) {
  const onclick = () => {
    const mark = { undefined: "keep", keep: "ban" }[marks.get(keyOf(word))?.mark];
    if (mark) marks.set(keyOf(word), { word, mark });
    else marks.delete(keyOf(word));
    changed();
  };
  return element("button", { type: "button", className: isNew ? "word changed" : "word", onclick }, word);
}

function request() {
  const marked = (mark) => [...marks.values()].filter((own) => own.mark === mark).map((own) => own.word);
  const inner = wordsOf(source).slice(1);  // The first word may need to lose its capital.
  return {
    text: source,
    protect: marked("keep").filter((word) => inner.includes(word)),
    include: marked("keep").filter((word) => !inner.includes(word)),
    exclude: marked("ban"),
    length: byId("length").value.trim() || null,
    template: byId("template").value || null,
    order: ordering.order,
  };
}

function select(item, text) {
  for (const other of byId("results").children) other.classList.toggle("shown", other === item);
  const [figure, before, after, svg] = ["moves", "before", "after", "lines"].map(byId);
  redraw = () => drawMoves({ figure, before, after, svg }, source, text);
  redraw();
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    say("Copied.");
  } catch {
    say("The browser does not allow copying here. Select the text instead.", true);
  }
}

function resultItem({ text, rules, constraints }) {
  const [runs, words] = [sharedRuns(source, text), element("div", { className: "words" })];
  fill(words, text, (word, number) => wordButton(word, isChanged(runs, "to", number)));
  rove(words);
  const button = element("button", { type: "button", className: "copy", onclick: () => copy(text) }, "Copy");
  const item = element("li", {}, element("div", { className: "row" }, words, button));
  if (constraints.template === false) item.append(element("small", {}, "Does not fit the template."));
  if (rules.length) {
    item.append(element("details", {}, element("summary", {}, "SOW's rules"), element("pre", {}, rules.join("\n"))));
  }
  for (const event of ["focusin", "click"]) item.addEventListener(event, () => select(item, text));
  return item;
}

function show({ paraphrases, notes }) {
  byId("answer").hidden = !paraphrases.length;
  byId("results").replaceChildren(...paraphrases.map(resultItem));
  redraw = () => {};
  if (paraphrases.length) select(byId("results").firstChild, paraphrases[0].text);
  showMarks();
  say(notes.length ? `Note: ${notes.join("; ")}.` : `Found ${paraphrases.length}.`);
}

// Takes up the typed text and required word. A new text keeps the marks of words that it still has.
async function readForm() {
  const [text, required] = [byId("text").value.trim(), byId("required").value.trim()];
  if (text !== source) {
    const present = wordsOf(text).map(keyOf);
    for (const key of [...marks.keys()]) if (!present.includes(key)) marks.delete(key);
    source = text;
    fill(byId("words"), text, (word) => wordButton(word));
    rove(byId("words"));
    const phrases = await post("phrases", text).catch(() => []);
    ordering.show(phrases);
    [byId("editor").hidden, byId("ordering").hidden] = [false, phrases.length < 3];
  }
  if (required) marks.set(keyOf(required), { word: required, mark: "keep" });
  byId("required").value = "";
  showMarks();
}

// One request at a time: a change made meanwhile is asked for afterwards.
async function ask() {
  clearTimeout(timer);
  stale = busy;
  if (busy || !byId("text").value.trim()) return;
  busy = byId("answer").ariaBusy = true;
  say("Writing… The first request of each kind takes longer.");
  try {
    await readForm();
    show(await post("paraphrase", JSON.stringify(request())));
  } catch (error) {
    byId("answer").hidden = true;
    say(error.message, true);
  }
  busy = byId("answer").ariaBusy = false;
  if (stale) ask();
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  ask();
};
byId("text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("form").requestSubmit();
};
byId("template").onchange = () => {
  ordering.show();
  changed();
};
byId("reset").onclick = () => {
  marks.clear();
  for (const id of ["required", "length", "template"]) byId(id).value = "";
  ordering.show();
  changed();
};
addEventListener("resize", () => redraw());

for (const template of Object.keys(await (await fetch("templates")).json()).slice(0, TEMPLATES)) {
  const leaves = [...template.matchAll(/\(([^()]+)\)/g)].map((match) => NAMES[match[1]] ?? match[1]);
  byId("template").append(element("option", { value: template }, leaves.join(" · ")));
}
