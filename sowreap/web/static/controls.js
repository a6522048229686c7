// The length, shape and order of the sentence in hand, and the box that holds all its controls.

import { adjust, dropOldNotice, notify } from "./adjusting.js";
import { byId, element, redraw, setEnabled, setText } from "./dom.js";
import { drawMarks } from "./marks.js";
import { Ordering } from "./ordering.js";
import { queue } from "./queue.js";
import { NO_CONTROLS, countControls, outlineJob } from "./sentence.js";
import { store } from "./store.js";

const TYPING = 1000;  // In milliseconds. After so long without a key, a length counts as typed.
const LONGEST = 120;  // In words.

const [box, length, shape] = ["adjust", "length", "shape"].map(byId);
let typing = null;
let shownLength = null;  // The sentence and its length for which the field was last filled.

// No model follows both an order and a shape, so the newer one replaces the other.
const ordering = new Ordering(byId("phrases"), (order) => {
  const message = store.sentence.controls.shape ? "Your order replaces the shape. Only one can apply." : "";
  adjust({ order, shape: null }, message);
});

// The phrases and shapes need the parser, so they are asked for only while they can be seen.
export const controlJobs = () => (box.open && store.sentence ? [outlineJob(store.sentence)] : []);

function isLength(text) {
  const match = /^(\d{1,3})(?:-(\d{1,3}))?$/.exec(text);
  if (!match) return false;
  const [fewest, most] = [Number(match[1]), Number(match[2] ?? match[1])];
  return fewest >= 1 && fewest <= Math.min(most, LONGEST);
}

function takeLength(isFinished) {
  clearTimeout(typing);
  const text = length.value.trim().replace(/\s*(?:-|–|to)\s*/, "-");
  if (!text || isLength(text)) adjust({ length: text || null });
  else if (isFinished) notify(`Give a length of up to ${LONGEST} words, such as 12 or 8-12.`);
}

// The field is filled only when its setting changes, so that nothing disturbs the typing.
function drawLength({ original, controls }) {
  const setting = JSON.stringify([store.state.hand, original, controls.length]);
  if (setting === shownLength) return;
  shownLength = setting;
  clearTimeout(typing);
  length.value = controls.length ?? "";
  length.placeholder = `Now ${original.split(/\s+/).length}`;
}

function drawShapes(examples, chosen) {
  const shapes = { "": "Any sentence", ...examples };
  if (chosen) shapes[chosen] ??= "The shape that you chose";
  redraw(shape, shapes, () => Object.entries(shapes).map(([value, text]) => element("option", { value }, text)));
  shape.value = chosen ?? "";
}

function orderHint(outline) {
  if (!outline) return "Finding the phrases…";
  return outline.error ?? (ordering.canMove ? "Drag a phrase, or select it and move it." : "There is only one phrase.");
}

export function drawControls() {
  const { sentence } = store;
  if (!sentence) return;
  const outline = queue.answerTo(outlineJob(sentence));
  const count = countControls(sentence.controls);
  setText(byId("count"), count ? `${count} set` : "");
  dropOldNotice();
  drawMarks();
  drawLength(sentence);
  drawShapes(outline?.value?.shapes, sentence.controls.shape);
  ordering.show(outline?.value?.phrases ?? [], sentence.controls.order);
  setText(byId("order-hint"), orderHint(outline));
  for (const id of ["earlier", "later"]) setEnabled(byId(id), ordering.canMove);
  setEnabled(byId("reset"), count > 0);
}

box.ontoggle = () => store.onChange();
length.onchange = () => takeLength(true);
length.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => takeLength(false), TYPING);
};
shape.onchange = () => {
  const message = store.sentence.controls.order ? "The shape replaces your order. Only one can apply." : "";
  adjust({ shape: shape.value || null, order: null }, message);
};
byId("earlier").onclick = () => ordering.moveSelected(-1);
byId("later").onclick = () => ordering.moveSelected(1);
byId("reset").onclick = () => {
  byId("word").value = length.value = "";
  adjust(NO_CONTROLS);
};
