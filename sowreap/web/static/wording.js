// Puts the server's notes and errors into the page's own words.

const ERRORS = [
  [/tokens; the limit/, "This sentence is too long to reword. Try splitting it in two."],
  [/sentences; the limit is (\d+)/, "That is too much at once. The most is $1 sentences."],
  [/characters; the limit|over the limit/, "That is too much at once. Try a few paragraphs at a time."],
  [/(\d+) words are required, but length allows only (\d+)/, "You are keeping $1 words, but the length allows only $2."],
  [/required by the text's/, "Addresses, code and the like always stay as they are."],
  [/^(.+) is both banned/, "$1 cannot be both kept and banned."],
  [/^include asks for (.+), whose letters/, "$1 has letters that cannot be written here."],
  [/cannot serve template/, "This server cannot give a sentence a shape."],
  [/cannot serve order/, "This server cannot follow an order."],
];

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function asSentence(text) {
  const stop = text.endsWith(".") ? "" : ".";
  return text.charAt(0).toUpperCase() + text.slice(1) + stop;
}

export function explainError(message) {
  for (const [pattern, wording] of ERRORS) {
    const match = pattern.exec(message);
    if (match) return match[0].replace(pattern, wording);
  }
  return asSentence(message);
}

// Says why a sentence got no paraphrase. The server's counts of rejected candidates are left out.
export function explainNotes(notes) {
  const all = notes.join("\n");
  const obstacle = /no natural paraphrase.*/.exec(all);
  if (obstacle) return asSentence(obstacle[0]);
  if (all.includes("English")) return "This does not seem to be English, so it stays as it is.";
  if (all.includes("too short")) return "This is too short to reword, so it stays as it is.";
  if (all.includes("all a quotation")) return "This is a quotation, so it stays as it is.";
  return "No good paraphrase was found, so it stays as it is. Try another strength.";
}
