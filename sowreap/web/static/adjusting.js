// Changes the controls of the sentence in hand, and tells the user when that has a catch.

import { byId, setText } from "./dom.js";
import { queue } from "./queue.js";
import { standing } from "./sentence.js";
import { store } from "./store.js";

const PAUSE = 500;  // In milliseconds, so that several clicks make one request.

let noticed = null;  // The sentence and controls that the notice is about.

const subject = () => JSON.stringify([store.state.hand, store.sentence.original, store.sentence.controls]);

export function notify(message) {
  noticed = subject();
  setText(byId("notice"), message);
  if (message) byId("notice").scrollIntoView({ block: "nearest" });
}

export function dropOldNotice() {
  if (noticed !== subject()) setText(byId("notice"), "");
}

// The user's pick gives way to the best paraphrase under the new controls.
export function adjust(changes, message = "") {
  const { sentence, state } = store;
  const controls = { ...sentence.controls, ...changes };
  if (JSON.stringify(controls) !== JSON.stringify(sentence.controls)) {
    queue.pause(PAUSE);
    queue.forgetFailures();
    store.changeSentence({ controls, pick: null, meanwhile: standing(sentence, state.strength) });
  }
  notify(message);
}
