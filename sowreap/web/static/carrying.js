// Carries the work on each sentence over to a text that has been edited.

import { NO_CONTROLS, countControls } from "./sentence.js";
import { likeness } from "./words.js";

const ALIKE = 0.4;  // A sentence that shares this much with an old one is that one, edited.

function takeClosest(unclaimed, original) {
  const scores = unclaimed.map((old) => likeness(old.original, original));
  const best = Math.max(...scores);
  return best >= ALIKE ? unclaimed.splice(scores.indexOf(best), 1)[0] : null;
}

// Returns the new sentences, and a `loss` that tells of any control that could not be kept.
export function carryOver(olds, parts) {
  const left = [...olds];
  const unchanged = parts.map(({ original }) => {
    const index = left.findIndex((old) => old.original === original);
    return index < 0 ? null : left.splice(index, 1)[0];
  });
  const unclaimed = left.filter((old) => countControls(old.controls));
  const losses = new Set();
  const sentences = parts.map((part, index) => {
    if (unchanged[index]) return { ...unchanged[index], ...part };
    const controls = takeClosest(unclaimed, part.original)?.controls ?? NO_CONTROLS;
    if (controls.order) losses.add("Your order was cleared, because its sentence changed.");
    return { ...part, controls: { ...controls, order: null } };
  });
  if (unclaimed.length) losses.add("A sentence that you had adjusted is gone. Undo brings it back.");
  return { sentences, loss: [...losses].join(" ") };
}
