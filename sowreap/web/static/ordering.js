// A row of phrases that can be put in a new order, by pointer or by keyboard.

import { element } from "./dom.js";

export class Ordering {
  #phrases = [];
  #buttons = new Map();

  constructor(box, onChange) {
    Object.assign(this, { box, onChange });
  }

  show(phrases = this.#phrases) {
    this.#phrases = phrases;
    this.#buttons = new Map(phrases.map((phrase) => [this.#button(phrase), phrase]));
    this.box.replaceChildren(...this.#buttons.keys());
  }

  // Each token's rank, from 1; null while the phrases stand as they were.
  get order() {
    const tokens = [...this.box.children].flatMap((button) => this.#buttons.get(button).tokens);
    const ranks = tokens.map((_, token) => tokens.indexOf(token) + 1);
    return ranks.every((rank, index) => rank === index + 1) ? null : ranks;
  }

  // The others move around `button`, which would lose the focus and the pointer if it moved itself.
  #moveTo(button, target) {
    const all = [...this.box.children];
    const [from, to] = [all.indexOf(button), all.indexOf(target)];
    if (to < 0 || to === from) return false;
    if (to < from) button.after(...all.slice(to, from));
    else button.before(...all.slice(from + 1, to + 1));
    return true;
  }

  #button({ text }) {
    const button = element("button", { type: "button" }, text);
    button.onkeydown = (event) => {
      const target = { ArrowLeft: button.previousSibling, ArrowRight: button.nextSibling }[event.key];
      if (this.#moveTo(button, target)) this.onChange();
    };
    button.onpointerdown = (down) => {
      const before = String(this.order);
      let last = null;  // After a swap, the pointer may still be over the same neighbour.
      button.setPointerCapture(down.pointerId);
      button.classList.add("dragged");
      button.onpointermove = (move) => {
        const target = document.elementFromPoint(move.clientX, move.clientY);
        if (target !== last) this.#moveTo(button, target);
        last = target;
      };
      button.onlostpointercapture = () => {
        button.onpointermove = null;
        button.classList.remove("dragged");
        if (String(this.order) !== before) this.onChange();
      };
    };
    return button;
  }
}
