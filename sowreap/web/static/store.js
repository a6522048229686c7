// The text being edited, with its history. An answer that arrives is no step in that history.

const MOST_STEPS = 200;

class Store {
  // `hand` is the number of the sentence in hand, and `ending` is the text after the last one.
  state = { source: "", strength: "medium", sentences: [], ending: "", hand: 0 };
  past = [];
  future = [];
  onChange = () => {};

  get sentence() {
    return this.state.sentences[this.state.hand];
  }

  // Makes one step that can be undone. A state is replaced, and never changed in place.
  change(changes) {
    this.past = [...this.past, this.state].slice(-MOST_STEPS);
    this.future = [];
    this.#show({ ...this.state, ...changes });
  }

  changeSentence(changes) {
    const { sentences, hand } = this.state;
    this.change({ sentences: sentences.with(hand, { ...this.sentence, ...changes }) });
  }

  take(hand) {
    if (this.state.sentences[hand]) this.#show({ ...this.state, hand });
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.state);
    this.#show(from.pop());
  }

  #show(state) {
    this.state = state;
    this.onChange();
  }
}

export const store = new Store();
