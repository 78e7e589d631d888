import { hasCode, SakuinError } from "../../src/core/errors.ts";
import { createMerging } from "../../src/core/store/merging.ts";
import { delaysOf, refusalOf, timeout, UNHELPFUL } from "./faults.ts";
import { WRITES } from "./memory-store.ts";
import { stepOf } from "./merges.ts";
import { Random } from "./random.ts";
import { Violation } from "./scheduler.ts";
import { describeRequest } from "./trace.ts";

/** A job's later attempts meet no faults, so that every schedule can come to rest. */
export const FAULTY_ATTEMPTS = 3;
const FOR_EVER = () => new Promise(() => {});

/** One run of product code. It can do nothing but through its runtime, so once that stops answering, it has crashed. */
export class Process {
  #world;
  #name;
  #faulty;
  #rates;
  #requests = 0;
  #dead = false;
  #onDeath;

  constructor(world, job, attempt = 1) {
    this.#world = world;
    this.#name = `${job}.${attempt}`;
    this.#faulty = attempt <= FAULTY_ATTEMPTS && !world.plan.spared.includes(this.#name);
    this.random = Random.named(world.plan.seed, this.#name);
    const { faults, stress } = world.plan;
    this.#rates = { ...faults, ...stress[/^[a-z]+/.exec(job)[0]] };
    // Some processes meet one of the plan's faults at every turn.
    const curse = this.random.pick(Object.keys(faults));
    if (faults[curse] > 0 && this.random.chance(0.5)) this.#rates[curse] = Math.max(0.4, faults[curse]);

    const send =
      (method) =>
      (...input) =>
        this.request(method, input, (fate) => UNHELPFUL[method](world, fate, ...input));
    const bytes = Random.named(world.plan.seed, `${this.#name} bytes`);
    const skew = this.random.pick([0, world.plan.skew]);
    const merging = createMerging(world.plan.limits);
    this.runtime = {
      ...world.runtime,
      merging: this.random.chance(0.5) ? merging : { ...merging, cache: world.mergeCache },
      now: () => world.scheduler.now + skew,
      store: Object.fromEntries(Object.keys(UNHELPFUL).map((method) => [method, send(method)])),
      sleep: (delay) => world.scheduler.sleep(delay).then(() => this.#dead && FOR_EVER()),
      randomBytes: (count) => bytes.bytes(count),
    };
  }

  /** Gives `{ value }`, or `{ error }` for a failure that the product foresees, or `{}` after a crash. */
  run(work) {
    return new Promise((resolve, reject) => {
      this.#onDeath = () => resolve({});
      work(this).then(
        (value) => resolve({ value }),
        (error) => {
          this.#world.trace?.(this.#name, `fails with ${error.code}`);
          return error instanceof SakuinError ? resolve({ error }) : reject(error);
        },
      );
    });
  }

  /** Lambda's context for a function that is killed after this many milliseconds. */
  invocation(milliseconds) {
    const { scheduler } = this.#world;
    const cutOff = scheduler.now + milliseconds;
    if (Number.isFinite(cutOff)) scheduler.at(cutOff, () => this.crash());
    return { getRemainingTimeInMillis: () => cutOff - scheduler.now };
  }

  crash() {
    this.#dead = true;
    this.#onDeath();
  }

  /** Sends a request on its way. The scheduler decides when `perform` runs, and when its answer arrives. */
  request(method, input, perform) {
    if (this.#dead) return FOR_EVER();
    const world = this.#world;
    const { scheduler } = world;
    const fate = this.#nextFate(stepOf(method, input));
    if (fate.strikes("crashBefore")) {
      world.trace?.(fate.name, "crashBefore");
      world.merges.noteRequest(fate, input, {});
      this.crash();
      return FOR_EVER();
    }
    const delays = delaysOf(fate, WRITES.includes(method), scheduler.now);
    const refusal = refusalOf(fate, method);

    return new Promise((resolve, reject) => {
      if (WRITES.includes(method) && fate.strikes("lateLanding")) scheduler.after(0, () => reject(timeout()));
      scheduler.after(delays.flight, async () => {
        let outcome = { error: refusal };
        try {
          if (!refusal) outcome = { value: await perform(fate) };
        } catch (error) {
          if (error instanceof Violation) throw error;
          if (!hasCode(error, "store.condition", "stream.trimmed")) throw new Violation("bad request", error.stack);
          outcome = { error };
        }
        const lost = fate.strikes("lostAnswer");
        const crashes = fate.strikes("crashAfter");
        world.trace?.(fate.name, `${describeRequest(method, input, outcome)} ${fate.struck.join(" ")}`);
        world.merges.noteRequest(fate, input, outcome);
        if (crashes) this.crash();
        scheduler.after(delays.answer, () => {
          if (this.#dead) return;
          if (lost || outcome.error) reject(lost ? timeout() : outcome.error);
          else resolve(outcome.value);
        });
      });
    });
  }

  #nextFate(step) {
    const { plan, struck: everyStruck } = this.#world;
    const name = `${this.#name}#${++this.#requests}`;
    const random = Random.named(plan.seed, name);
    const faulty = this.#faulty && !plan.spared.includes(name);
    const struck = [];
    const strikes = (fault) => {
      const isAimed = plan.aim?.fault === fault && plan.aim.step === step;
      if (!random.chance(isAimed ? 0.5 : this.#rates[fault]) || !faulty) return false;
      struck.push(fault);
      everyStruck.push({ fault, process: this.#name, request: name });
      return true;
    };
    return { name, step, random, strikes, struck };
  }
}

/** Runs `work` in one fresh process after another, as Lambda or an operator would, until it gives true. */
export async function persist(world, job, work) {
  for (let attempt = 1; ; attempt++) {
    const process = new Process(world, job, attempt);
    if ((await process.run(work)).value) return;
    await world.scheduler.sleep(process.random.between(1, 40));
  }
}
