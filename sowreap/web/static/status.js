// The line that says how far the rewriting has come.

import { queue } from "./queue.js";
import { answerFor, isDoubtful, standing } from "./sentence.js";
import { plural } from "./wording.js";

const BUSY = "The server is busy. Trying again shortly…";

// Returns the `text` of the line, and whether it tells of a failure that `mayPass`.
export function progress({ source, sentences, strength }) {
  if (!source) return { text: "Your text will appear here, sentence by sentence." };
  if (!sentences.length) return { text: "There is nothing to reword here. Quotations and code stay as they are." };
  const answers = sentences.map((sentence) => answerFor(sentence, strength));
  const failure = answers.find((answer) => answer?.mayPass);
  if (failure) return { text: failure.error, mayPass: true };
  const ready = answers.filter(Boolean).length;
  if (ready < sentences.length) {
    return { text: queue.isTurnedAway ? BUSY : `Rewriting… ${ready} of ${sentences.length} ready.` };
  }
  const versions = sentences.map((sentence) => standing(sentence, strength));
  const changed = versions.filter((version, number) => version.text !== sentences[number].original).length;
  const doubtful = versions.filter((version) => isDoubtful(version) || version.misses.length).length;
  const caution = doubtful ? ` Check the ${doubtful === 1 ? "one" : doubtful} with a dotted line.` : "";
  return { text: `${changed} of ${plural(sentences.length, "sentence")} reworded.${caution}` };
}
