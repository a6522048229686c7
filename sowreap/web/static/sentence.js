// What to ask the server about a sentence, and which version of it stands in the text.
//
// A sentence has its `original`, the text `before` it and its `controls`. It may also have three
// versions: the user's `pick`, their `own` with words replaced, and one to show `meanwhile`.
// A version has a `text`, a `quality`, and the names of the soft controls that it `misses`.

import { queue } from "./queue.js";
import { contains, wordsOf } from "./words.js";

const DOUBTFUL = 0.7;  // A version of lower quality is marked.

export const NO_CONTROLS = { keep: [], ban: [], length: null, order: null, shape: null };

export const isDoubtful = (version) => version.quality < DOUBTFUL;
export const originalOf = (sentence) => ({ text: sentence.original, quality: 1, misses: [] });
export const outlineJob = (sentence) => ({ path: "outline", body: sentence.original });

export function countControls({ keep, ban, length, order, shape }) {
  return keep.length + ban.length + [length, order, shape].filter(Boolean).length;
}

// A kept word comes back exactly, unless the text lacks it or it opens the text and may lose its capital.
function keeping(text, kept) {
  const inner = wordsOf(text).slice(1);
  return {
    protect: kept.filter((word) => inner.includes(word)),
    include: kept.filter((word) => !inner.includes(word)),
  };
}

export function paraphraseJob({ original, controls }, strength) {
  const { keep, ban, length, order, shape } = controls;
  const request = { text: original, strength, ...keeping(original, keep), exclude: ban, length, order, template: shape };
  return { path: "paraphrase", body: JSON.stringify(request) };
}

// Asks for `text` without `word`. The sentence's other kept and banned words still count.
export function wordJob({ controls }, text, word) {
  const kept = controls.keep.filter((phrase) => contains(text, phrase) && !contains(phrase, word));
  const exclude = [...new Set([word, ...controls.ban])];
  const request = { text, strength: "light", ...keeping(text, kept), exclude };
  return { path: "paraphrase", body: JSON.stringify(request) };
}

// Returns an answer's versions in the server's order, except that those with a warning come last.
export function versionsIn(answer) {
  const versions = (answer?.value?.paraphrases ?? []).map(({ text, quality, constraints }) => {
    return { text, quality, misses: ["order", "template"].filter((name) => constraints[name] === false) };
  });
  return versions.sort((a, b) => a.misses.length - b.misses.length || isDoubtful(a) - isDoubtful(b));
}

export const answerFor = (sentence, strength) => queue.answerTo(paraphraseJob(sentence, strength));

export function standing(sentence, strength) {
  const answer = answerFor(sentence, strength);
  const offered = answer && !answer.mayPass ? versionsIn(answer)[0] : sentence.meanwhile;
  return sentence.pick ?? offered ?? originalOf(sentence);
}

export function wholeText({ sentences, strength, ending }) {
  return sentences.map((sentence) => sentence.before + standing(sentence, strength).text).join("") + ending;
}
