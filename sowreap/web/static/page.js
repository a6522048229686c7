// Takes the user's text, draws every part of the page, and decides what to ask the server next.

import { drawMenu, menuJobs } from "./alternatives.js";
import { send } from "./api.js";
import { carryOver } from "./carrying.js";
import { makeCopier } from "./clipboard.js";
import { controlJobs, drawControls } from "./controls.js";
import { byId, setEnabled, setText } from "./dom.js";
import { drawDraft } from "./draft.js";
import { drawPanel } from "./panel.js";
import { queue } from "./queue.js";
import { paraphraseJob, standing, wholeText } from "./sentence.js";
import { progress } from "./status.js";
import { load, save } from "./storage.js";
import { store } from "./store.js";

const box = byId("text");
const strengths = byId("form").elements.strength;
let splitting = null;  // The controller of the request that cuts the text into sentences.
let warning = null;  // A `text` that takes the place of the progress for as long as its `state` lasts.

// The word in question comes first, then the sentence in hand, and then the rest from the top.
function jobs() {
  const { sentences, strength, hand } = store.state;
  const all = sentences.map((sentence) => paraphraseJob(sentence, strength));
  return [...menuJobs(), ...controlJobs(), ...all.slice(hand, hand + 1), ...all];
}

function drawStatus() {
  const isStale = !splitting && box.value !== store.state.source && store.state.source !== "";
  let status = progress(store.state);
  if (isStale) status = { text: "Your text has changed. Press Rewrite to bring this up to date." };
  if (warning?.state === store.state) status = warning;
  const isOutlineLost = controlJobs().some((job) => queue.answerTo(job)?.mayPass);
  setText(byId("status"), status.text);
  byId("status").classList.toggle("alert", status === warning || Boolean(status.mayPass));
  byId("retry").hidden = !status.mayPass && !isOutlineLost;
  byId("draft").classList.toggle("stale", isStale);
  byId("draft").ariaBusy = String(Boolean(splitting) || jobs().some((job) => !queue.answerTo(job)));
}

function fitBox() {
  const { scrollX, scrollY } = window;
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  scrollTo(scrollX, scrollY);
}

function draw() {
  strengths.value = store.state.strength;
  drawDraft();
  drawMenu();
  drawPanel();
  drawControls();
  drawStatus();
  setEnabled(byId("undo"), store.past.length > 0);
  setEnabled(byId("redo"), store.future.length > 0);
  setEnabled(byId("copy"), store.state.source !== "");
  queue.want(jobs());
  save({ typed: box.value, state: store.state, answers: queue.saved(), isAdjusting: byId("adjust").open });
}

function warn(text, mayPass = false) {
  warning = text ? { text, mayPass, state: store.state } : null;
  draw();
}

function takeText(source, { sentences: parts, ending }) {
  const { sentences, loss } = carryOver(store.state.sentences, parts);
  const hand = store.state.hand < sentences.length ? store.state.hand : 0;
  if (source !== store.state.source) store.change({ source, sentences, ending, hand });
  warn(loss);
}

async function rewrite() {
  const source = box.value;
  splitting?.abort();
  splitting = null;
  queue.forgetFailures();
  if (!source.trim()) {
    takeText("", { sentences: [], ending: "" });
    return warn("Paste or type some text first.");
  }
  const own = (splitting = new AbortController());
  warn(null);
  const answer = await send({ path: "sentences", body: source }, own.signal);
  if (own.signal.aborted) return;
  splitting = null;
  if (answer.value) takeText(source, answer.value);
  else warn(answer.error ?? "The server is busy.", answer.mayPass ?? Boolean(answer.wait));
}

// A step that changed the source takes the box back with it.
function travel(isForward) {
  const { source } = store.state;
  if (isForward) store.redo();
  else store.undo();
  if (store.state.source !== source) box.value = store.state.source;
  fitBox();
  warn(null);
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  rewrite();
};
box.oninput = (event) => {
  fitBox();
  if (event.inputType === "insertFromPaste") rewrite();
  else warn(null);
};
box.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) rewrite();
};
byId("strength").onchange = () => {
  const { sentences, strength } = store.state;
  const waiting = sentences.map((sentence) => ({ ...sentence, meanwhile: standing(sentence, strength) }));
  queue.forgetFailures();
  store.change({ strength: strengths.value, sentences: waiting });
};
byId("retry").onclick = rewrite;
byId("undo").onclick = () => travel(false);
byId("redo").onclick = () => travel(true);
document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const isTyping = event.target.matches("textarea, input:not([type=radio])");
  if (isTyping || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  travel(key === "y" || event.shiftKey);
});
addEventListener("resize", () => {
  fitBox();
  drawMenu();
});
makeCopier(byId("copy"), () => wholeText(store.state), () => {
  warn("The browser does not allow copying here. Select the text instead.");
});

const saved = load();
if (saved) {
  store.state = saved.state;
  queue.restore(saved.answers);
  box.value = saved.typed;
  byId("adjust").open = saved.isAdjusting;
}
store.onChange = queue.onChange = draw;
fitBox();
draw();
