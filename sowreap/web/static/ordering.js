// A row of phrases that can be put in a new order, by pointer or by keyboard.
// An order gives each token's rank, from 1. It is null while the phrases stand as they were.

import { element } from "./dom.js";
import { wordsOf } from "./words.js";

const SLACK = 8;  // In pixels. A pointer must move so far before it drags.

export class Ordering {
  #box;
  #onChange;
  #phrases = null;
  #buttons = new Map();  // The phrase of each button, in the sentence's own order.
  #shown = null;
  #selected = null;

  constructor(box, onChange) {
    this.#box = box;
    this.#onChange = onChange;
  }

  get canMove() {
    return this.#buttons.size > 1;
  }

  // Buttons that already show this order are left alone, so that a drag is never disturbed.
  show(phrases, order) {
    const isNew = phrases !== this.#phrases;
    if (isNew) {
      const movable = phrases.filter(({ text }) => wordsOf(text).length);
      this.#phrases = phrases;
      this.#buttons = new Map(movable.map((phrase) => [this.#button(phrase.text), phrase]));
      this.#select([...this.#buttons.keys()][0]);
    }
    if (isNew || String(order) !== String(this.#shown)) this.#arrange(order);
  }

  moveSelected(step) {
    const target = step < 0 ? this.#selected?.previousSibling : this.#selected?.nextSibling;
    this.#moveTo(this.#selected, target);
    this.#report();
  }

  #arrange(order) {
    const focused = document.activeElement;
    const rank = (button) => order?.[this.#buttons.get(button).tokens[0]] ?? 0;
    this.#box.replaceChildren(...[...this.#buttons.keys()].sort((a, b) => rank(a) - rank(b)));
    this.#shown = order;
    if (this.#buttons.has(focused)) focused.focus();
  }

  // Punctuation that has no button, such as the final stop, keeps its place among the phrases.
  #report() {
    if (!this.canMove) return;
    const moved = [...this.#box.children].map((button) => this.#buttons.get(button));
    const movable = new Set(moved);
    const tokens = this.#phrases.flatMap((phrase) => (movable.has(phrase) ? moved.shift() : phrase).tokens);
    const ranks = tokens.map((_, token) => tokens.indexOf(token) + 1);
    const order = ranks.every((rank, index) => rank === index + 1) ? null : ranks;
    if (String(order) === String(this.#shown)) return;
    this.#shown = order;
    this.#onChange(order);
  }

  #select(selected) {
    this.#selected = selected;
    for (const button of this.#buttons.keys()) button.ariaPressed = String(button === selected);
  }

  // The others move around `button`, which would lose the focus and the pointer if it moved itself.
  #moveTo(button, target) {
    const all = [...this.#box.children];
    const [from, to] = [all.indexOf(button), all.indexOf(target)];
    if (to < 0 || to === from) return;
    if (to < from) button.after(...all.slice(to, from));
    else button.before(...all.slice(from + 1, to + 1));
  }

  // A finger drags only if it sets off sideways. Otherwise the browser scrolls, and cancels this.
  #drag(button, down) {
    let last = null;  // After a swap, the pointer may still be over the same neighbour.
    button.setPointerCapture(down.pointerId);
    button.onpointermove = (move) => {
      const [across, along] = [Math.abs(move.clientX - down.clientX), Math.abs(move.clientY - down.clientY)];
      const isDrag = down.pointerType === "mouse" ? across + along > SLACK : across > Math.max(along, SLACK);
      if (isDrag) button.classList.add("dragged");
      if (!button.classList.contains("dragged")) return;
      const target = document.elementFromPoint(move.clientX, move.clientY);
      if (target !== last) this.#moveTo(button, target);
      last = target;
    };
    button.onpointerup = button.onpointercancel = ({ type }) => {
      button.onpointermove = button.onpointerup = button.onpointercancel = null;
      button.classList.remove("dragged");
      if (type === "pointerup") this.#report();
      else this.#arrange(this.#shown);
    };
  }

  #button(text) {
    const button = element("button", {}, text);
    button.onclick = button.onfocus = () => this.#select(button);
    button.onpointerdown = (down) => {
      this.#select(button);
      if (down.button === 0) this.#drag(button, down);
    };
    button.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step && !event.altKey) this.moveSelected(step);
    };
    return button;
  }
}
