// Words as the patterns define them, and which of them a paraphrase changed or moved.

import { element } from "./dom.js";

const WORD = /([\p{L}\p{M}\p{N}]+(?:['’-][\p{L}\p{M}\p{N}]+)*)/u;
const COLOURS = ["#2f6fe4", "#d9622b", "#1f9d6b", "#a34fd1"];

export const keyOf = (word) => word.toLowerCase().replaceAll("’", "'");
export const wordsOf = (text) => text.split(WORD).filter((_, index) => index % 2);

// Fills `box` with the text, each word made by `make(word, number)`; returns the words' nodes.
export function fill(box, text, make) {
  const nodes = text.split(WORD).map((part, index) => (index % 2 ? make(part, index >> 1) : part));
  box.replaceChildren(...nodes);
  return nodes.filter((_, index) => index % 2);
}

// The runs of words that two texts share, longest first, each word being used once.
export function sharedRuns(source, output) {
  const [a, b] = [source, output].map((text) => wordsOf(text).map(keyOf));
  const runs = [];
  for (;;) {
    let best = { length: 0 };
    a.forEach((_, from) => b.forEach((_, to) => {
      let length = 0;
      while (a[from + length] && a[from + length] === b[to + length]) length++;
      if (length > best.length) best = { from, to, length };
    }));
    if (!best.length) return runs;
    runs.push(best);
    a.fill(null, best.from, best.from + best.length);
    b.fill(null, best.to, best.to + best.length);
  }
}

export const isChanged = (runs, side, number) =>
  !runs.some((run) => run[side] <= number && number < run[side] + run.length);

// Shows both texts, and joins each shared run to its new place. Runs that moved are coloured.
export function drawMoves({ figure, before, after, svg }, source, output) {
  const runs = sharedRuns(source, output);
  const [upper, lower] = [[before, source, "from"], [after, output, "to"]].map(([box, text, side]) =>
    fill(box, text, (word, number) =>
      element("span", { className: isChanged(runs, side, number) ? "changed" : "" }, word)));
  const frame = figure.getBoundingClientRect();
  const point = (nodes, start, length, edge) => {
    const box = nodes[start + (length >> 1)].getBoundingClientRect();
    return [box.left + box.width / 2 - frame.left, box[edge] - frame.top];
  };
  svg.replaceChildren(...runs.map((run, index) => {
    const moved = runs.some((other) => other.from < run.from !== other.to < run.to);
    const colour = moved ? COLOURS[index % COLOURS.length] : "#9aa3b2";
    for (const [nodes, start] of [[upper, run.from], [lower, run.to]]) {
      for (const node of nodes.slice(start, start + run.length)) {
        node.style.borderBottom = `2px solid ${colour}`;
      }
    }
    const [x1, y1] = point(upper, run.from, run.length, "bottom");
    const [x2, y2] = point(lower, run.to, run.length, "top");
    const middle = (y1 + y2) / 2;
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`);
    path.setAttribute("stroke", colour);
    path.classList.toggle("moved", moved);
    return path;
  }));
}
