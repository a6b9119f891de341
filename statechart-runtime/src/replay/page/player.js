// The moment that is shown, the agent that is chosen, and the clock that moves on while playing.

import { roundDown } from "replay/clock.js";
import { eventSteps } from "replay/history.js";
import { lastAtMost } from "replay/recording.js";

/** While playing, all but the pictures are brought up to date this often, in milliseconds. */
const PANEL_PERIOD = 120;
/** A slower frame, as in a hidden tab, moves the clock no further than this many milliseconds. */
const LONGEST_FRAME = 250;

export class Player {
  isPlaying = false;
  /** @type {number | null} */
  agent = null;
  /** @type {(() => void)[]} */
  everyFrame = [];
  /** @type {(() => void)[]} */
  panels = [];
  #isScheduled = false;
  #lastFrame = 0;
  #lastPanels = 0;
  /** @type {ArrayLike<number> | null} */
  #events = null;

  /** @param {import("replay/recording.js").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.time = recording.start;
    this.step = lastAtMost(recording.times, this.time);
    /** The time that passes in a second. */
    this.speed = pleasantSpeed(recording);
  }

  /**
   * Goes to a time: to its end, unless one of its steps is named.
   * @param {number} time
   * @param {number} [step]
   */
  seek(time, step) {
    const { start, end, times } = this.recording;
    this.time = Math.min(end, Math.max(start, time));
    this.step = step !== undefined && times[step] === this.time ? step : lastAtMost(times, this.time);
    this.redraw();
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    if (isPlaying && this.time >= this.recording.end) this.seek(this.recording.start);
    this.isPlaying = isPlaying;
    this.#lastFrame = performance.now();
    this.redraw();
  }

  /** @param {number | null} agent */
  choose(agent) {
    this.agent = agent;
    this.#events = agent === null ? null : eventSteps(this.recording, agent);
    this.#lastPanels = 0;
    this.redraw();
  }

  /**
   * The step of the chosen agent's next or previous event, or of anybody's if none is chosen.
   * @param {1 | -1} direction
   */
  nextEvent(direction) {
    const { times, start } = this.recording;
    const isPast = this.time > Math.max(start, times[this.step]);
    const before = direction > 0 || isPast ? this.step : this.step - 1;
    const place = (this.#events ? lastAtMost(this.#events, before) : before) + Number(direction > 0);
    return this.#events ? this.#events[place] : place in times ? place : undefined;
  }

  /** @param {1 | -1} direction */
  stepToEvent(direction) {
    const step = this.nextEvent(direction);
    this.play(false);
    if (step !== undefined) this.seek(this.recording.times[step], step);
  }

  /** Asks for a frame. */
  redraw() {
    if (!this.#isScheduled) requestAnimationFrame(() => this.#frame());
    this.#isScheduled = true;
  }

  #frame() {
    const now = performance.now();
    if (this.isPlaying) {
      this.seek(this.time + (this.speed * Math.min(LONGEST_FRAME, now - this.#lastFrame)) / 1000);
      this.isPlaying = this.time < this.recording.end;
    }
    this.#lastFrame = now;
    this.#isScheduled = false;
    for (const draw of this.everyFrame) draw();
    if (!this.isPlaying || now - this.#lastPanels > PANEL_PERIOD) {
      this.#lastPanels = now;
      for (const update of this.panels) update();
    }
    if (this.isPlaying) this.redraw();
  }
}

/**
 * Slow enough to follow: about three changes a second for each agent, and 20 seconds at least.
 * @param {import("replay/recording.js").Recording} recording
 */
function pleasantSpeed({ start, end, unit, times, agents, spaces, states, requests }) {
  if (typeof unit === "string" || start === end) return 1;
  let lived = 0;
  agents.born.forEach((born, agent) => (lived += (times[agents.gone[agent]] ?? end) - Math.max(start, times[born])));
  const changes = [states, requests, ...spaces.map((space) => space.moves)].reduce(
    (sum, table) => sum + table.step.length,
    1,
  );
  return roundDown(Math.min((end - start) / 20, (3 * lived) / changes || Infinity));
}
