import { START } from "./time.ts";

const MOST_EVENTS = 50_000;

/** A broken promise of the product. `rule` says which, and shrinking keeps to it. */
export class Violation extends Error {
  constructor(rule, details) {
    super(`${rule}: ${details}`);
    this.rule = rule;
  }
}

/** The only clock and the only source of order. One event runs at a time, until all that it woke is waiting again. */
export class Scheduler {
  now = START;
  /** Latest first. */
  #events = [];
  #unfinished = 0;
  #failure;
  #mostEvents;

  constructor(mostEvents = MOST_EVENTS) {
    this.#mostEvents = mostEvents;
  }

  at(time, action) {
    const events = this.#events;
    let place = events.length;
    for (; place > 0 && events[place - 1].time <= time; place--) events[place] = events[place - 1];
    events[place] = { time, action };
  }

  after(delay, action) {
    this.at(this.now + delay, action);
  }

  sleep(delay) {
    return new Promise((resolve) => this.after(delay, resolve));
  }

  /** Runs `task` beside the others. If it throws, the schedule fails. */
  start(task) {
    this.#unfinished++;
    return task().then(
      () => this.#unfinished--,
      (error) => this.fail(error),
    );
  }

  fail(error) {
    this.#failure ??= error;
  }

  async run() {
    for (let count = 0; this.#events.length > 0; count++) {
      if (count === this.#mostEvents) throw new Violation("no rest", `still busy after ${count} events`);
      const { time, action } = this.#events.pop();
      this.now = Math.max(this.now, time);
      await action();
      // A tick that is asked for from a promise callback comes only once no such callback is left.
      await new Promise((resolve) => process.nextTick(resolve));
      if (this.#failure) throw this.#failure;
    }
    if (this.#unfinished > 0) throw new Violation("no rest", `${this.#unfinished} tasks wait for ever`);
  }
}
