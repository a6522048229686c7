// The versions of the sentence in hand. On a narrow screen they are a sheet that the user opens.

import { byId, element, redraw, setEnabled, setText } from "./dom.js";
import { markedWords, warningTags } from "./marking.js";
import { answerFor, originalOf, standing, versionsIn } from "./sentence.js";
import { store } from "./store.js";
import { explainNotes } from "./wording.js";
import { isReordered } from "./words.js";

const panel = byId("panel");

export function openPanel() {
  panel.classList.add("open");
  document.querySelector("#draft .in-hand").scrollIntoView({ block: "nearest" });
}

// Lists the original, the paraphrases, and then whatever else the user has made or picked.
function listed(sentence, answer) {
  const versions = [{ ...originalOf(sentence), label: "Original" }];
  const others = [[sentence.own, "Your wording"], [sentence.pick, "Your choice"]];
  for (const [version, label] of [...versionsIn(answer).map((offered) => [offered]), ...others]) {
    if (version && !versions.some(({ text }) => text === version.text)) versions.push({ ...version, label });
  }
  return versions;
}

function versionNode(original, version) {
  const onchange = () => store.changeSentence({ pick: version });
  const radio = element("input", { type: "radio", name: "version", value: version.text, onchange });
  const text = element("span", { className: "text" }, ...markedWords(original, version.text));
  const label = version.label ?? (isReordered(original, version.text) ? "New order" : null);
  const tags = label ? [element("small", { className: "tag" }, label)] : [];
  return element("label", {}, radio, element("span", {}, text, " ", ...tags, ...warningTags(version)));
}

function obstacleIn(answer) {
  if (!answer) return "Writing…";
  return answer.error ?? (versionsIn(answer).length ? "" : explainNotes(answer.value.notes));
}

export function drawPanel() {
  const { sentence, state: { sentences, strength, hand } } = store;
  panel.hidden = !sentence;
  if (!sentence) return;
  const answer = answerFor(sentence, strength);
  const versions = listed(sentence, answer);
  setText(byId("panel-title"), `Sentence ${hand + 1} of ${sentences.length}`);
  setEnabled(byId("previous"), hand > 0);
  setEnabled(byId("next"), hand < sentences.length - 1);
  redraw(byId("versions"), versions, () => versions.map((version) => versionNode(sentence.original, version)));
  const chosen = standing(sentence, strength).text;
  for (const radio of byId("versions").querySelectorAll("input")) radio.checked = radio.value === chosen;
  byId("versions").ariaBusy = String(!answer);
  byId("obstacle").classList.toggle("notice", Boolean(answer));
  setText(byId("obstacle"), obstacleIn(answer));
}

function step(by) {
  store.take(store.state.hand + by);
  openPanel();
}

byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = () => {
  panel.classList.remove("open");
  document.querySelector("#draft .in-hand .word")?.focus({ preventScroll: true });
};
