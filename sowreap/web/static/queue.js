// Sends jobs one at a time, as the server takes them, and remembers the answers.

import { send } from "./api.js";

const keyOf = ({ path, body }) => `${path} ${body}`;

class Queue {
  onChange = () => {};
  isTurnedAway = false;  // Whether the server was too busy for the last job.
  #answers = new Map();
  #wanted = [];
  #running = null;
  #timer = null;
  #notBefore = 0;

  answerTo(job) {
    return this.#answers.get(keyOf(job));
  }

  // Takes all the jobs that matter now, the most urgent first. Any other that is running is aborted.
  want(jobs) {
    this.#wanted = jobs;
    if (this.#running && !jobs.some((job) => keyOf(job) === this.#running.key)) {
      this.#running.controller.abort();
      this.#running = null;
    }
    this.#next();
  }

  // Starts no job for so many milliseconds.
  pause(duration) {
    this.#notBefore = Math.max(this.#notBefore, performance.now() + duration);
  }

  forgetFailures() {
    for (const [key, answer] of this.#answers) {
      if (answer.mayPass) this.#answers.delete(key);
    }
  }

  // Returns the good answers to the wanted jobs, in the form that `restore` takes.
  saved() {
    return this.#wanted.map((job) => [keyOf(job), this.answerTo(job)]).filter(([, answer]) => answer?.value);
  }

  restore(saved) {
    this.#answers = new Map(saved);
  }

  async #next() {
    clearTimeout(this.#timer);
    const job = this.#wanted.find((wanted) => !this.answerTo(wanted));
    if (this.#running || !job) return;
    const delay = this.#notBefore - performance.now();
    if (delay > 0) {
      this.#timer = setTimeout(() => this.#next(), delay);
      return;
    }
    const controller = new AbortController();
    this.#running = { key: keyOf(job), controller };
    const answer = await send(job, controller.signal);
    if (controller.signal.aborted) return;
    this.#running = null;
    this.isTurnedAway = Boolean(answer.wait);
    if (answer.wait) this.pause(1000 * answer.wait);
    else this.#answers.set(keyOf(job), answer);
    this.onChange();
    this.#next();
  }
}

export const queue = new Queue();
