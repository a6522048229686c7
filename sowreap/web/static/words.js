// Words as a reader sees them, and which of them a paraphrase changed or moved.

const LETTERS = String.raw`[\p{L}\p{M}\p{N}_]+`;
const ADDRESS = String.raw`(?:https?://|www\.)\S*[\p{L}\p{N}/]`;
const INITIALS = String.raw`(?:\p{L}\.){2,}`;
const JOINT = String.raw`['’./@&\u00ad\u200b-\u200d-]|(?<=\d)[,:](?=\d)`;
const PLAIN = String.raw`\p{Sc}?${LETTERS}(?:(?:${JOINT})${LETTERS})*%?`;
const WORD = new RegExp(`(${ADDRESS}|${INITIALS}|${PLAIN})`, "u");

export const wordsOf = (text) => text.split(WORD).filter((_, index) => index % 2);
const keysOf = (text) => wordsOf(text.toLowerCase().replaceAll("’", "'"));

// The form in which the server compares words: it ignores case, punctuation and a final 's.
export const keyOf = (phrase) => keysOf(phrase).map((key) => key.replace(/'s$/, "")).join(" ");
export const contains = (text, phrase) => ` ${keyOf(text)} `.includes(` ${keyOf(phrase)} `);

// Returns the parts of the text, with each word replaced by `make(word, number)`.
export function mapWords(text, make) {
  return text.split(WORD).map((part, index) => (index % 2 ? make(part, (index - 1) / 2) : part));
}

function longestRun(ours, theirs) {
  let best = { length: 0 };
  for (const from of ours.keys()) {
    for (const to of theirs.keys()) {
      let length = 0;
      while (ours[from + length] && ours[from + length] === theirs[to + length]) length++;
      if (length > best.length) best = { from, to, length };
    }
  }
  return best;
}

// Returns the place in the source of each word of the output, or null for a new word.
export function origins(source, output) {
  const [ours, theirs] = [keysOf(source), keysOf(output)];
  const places = theirs.map(() => null);
  for (let run = longestRun(ours, theirs); run.length; run = longestRun(ours, theirs)) {
    for (let step = 0; step < run.length; step++) places[run.to + step] = run.from + step;
    ours.fill(null, run.from, run.from + run.length);
    theirs.fill(null, run.to, run.to + run.length);
  }
  return places;
}

// Tells whether phrases have changed places. A lone word, such as "the", does not count.
export function isReordered(source, output) {
  const places = origins(source, output);
  const paired = places.filter((place, index) => place !== null && places[index + 1] === place + 1);
  return paired.some((place, index) => place < paired[index - 1]);
}

// Counts the words that were taken out and the words that were put in.
export function countChanges(source, output) {
  const places = origins(source, output);
  const kept = places.filter((place) => place !== null).length;
  return wordsOf(source).length + places.length - 2 * kept;
}

// Returns the new words of the output that stand where the source's word `number` stood.
export function replacement(source, number, output) {
  const words = wordsOf(output);
  const places = [-1, ...origins(source, output), wordsOf(source).length];  // Both ends count.
  const kept = places.filter((place) => place !== null);
  const left = places.indexOf(Math.max(...kept.filter((place) => place < number)));
  const right = places.indexOf(Math.min(...kept.filter((place) => place > number)));
  const newWords = (start, step) => {
    const found = [];
    for (let index = start + step; places[index] === null; index += step) found.push(words[index - 1]);
    return found;
  };
  return newWords(left, 1).join(" ") || newWords(right, -1).reverse().join(" ");
}

// The share of the longer text's words that the other has too.
export function likeness(first, second) {
  const kept = origins(first, second).filter((place) => place !== null).length;
  return kept / Math.max(wordsOf(first).length, wordsOf(second).length, 1);
}
