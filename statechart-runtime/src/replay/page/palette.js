// The colour and shape of each agent: the colour of its state, and the shape of its type.

import { element, swatch } from "replay/dom.js";
import { NONE, leafNames } from "replay/recording.js";

// prettier-ignore
export const COLOURS = [
  "#1f5fbf", "#e07b00", "#14936b", "#c2386b", "#56b4e9", "#7a4fc2", "#8a6a1f", "#222222",
  "#d9b300", "#e377c2", "#0b7285", "#a61e1e", "#74b816", "#6c7a96",
];
const MARKERS = ["Circle", "Triangle", "Square", "Diamond"];
const NO_STATE = "#8a93a3";

/** @typedef {{label: string, colour: string, marker: string, chart: number | null}} Look */

export class Palette {
  /** For each chart, the region that gives its agents their colours. */
  lanes;
  /** @type {Map<number, Look>} */
  #looks = new Map();
  /** @type {Map<string, Look>} */
  #distinct = new Map();
  /** @type {Map<number, number>} */
  #types = new Map();

  /** @param {import("replay/recording.js").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.lanes = recording.charts.map(() => 0);
    this.chosen = new Map(
      recording.scenery.colours.map(([name, parts]) => [
        name,
        `#${parts.map((part) => part.toString(16).padStart(2, "0")).join("")}`,
      ]),
    );
    for (const type of recording.agents.type) if (!this.#types.has(type)) this.#types.set(type, this.#types.size);
    let leaves = 0;
    /** For each chart, the colour of each state. A chosen one also holds for its substates. */
    this.ofStates = recording.charts.map(({ states }) => {
      /** @type {(state: number | null) => string | undefined} */
      const chosen = (state) =>
        state === null ? undefined : (this.chosen.get(states[state].name) ?? chosen(states[state].parent));
      return states.map(
        ({ isLeaf }, state) => chosen(state) ?? (isLeaf ? COLOURS[leaves++ % COLOURS.length] : NO_STATE),
      );
    });
    this.leaves = leaves;
  }

  /** @param {number} chart @param {number} lane */
  colourBy(chart, lane) {
    this.lanes[chart] = lane;
    this.#looks.clear();
  }

  /** The state that gives a configuration its colour. @param {number} configuration */
  stateOf(configuration) {
    const { chart, states } = this.recording.configurations[configuration];
    const all = this.recording.charts[chart].states;
    const inLane = (/** @type {number} */ lane) => states.findLast((state) => all[state].lane === lane);
    return inLane(this.lanes[chart]) ?? inLane(0) ?? 0;
  }

  /**
   * Agents that look alike are given the same object.
   * @param {number} agent
   * @param {number} configuration
   */
  look(agent, configuration) {
    const type = this.recording.agents.type[agent];
    const order = this.#types.get(type) ?? 0;
    const key = (configuration === NONE ? 0 : configuration + 1) * this.#types.size + order;
    let look = this.#looks.get(key);
    if (!look) {
      const made = this.#make(this.recording.text(type), order, configuration);
      const name = JSON.stringify(made);
      look = this.#distinct.get(name) ?? made;
      this.#distinct.set(name, look);
      this.#looks.set(key, look);
    }
    return look;
  }

  /** @type {(type: string, order: number, configuration: number) => Look} */
  #make(type, order, configuration) {
    const { charts, configurations, scenery } = this.recording;
    const marker = new Map(scenery.markers).get(type) ?? MARKERS[order % MARKERS.length];
    if (configuration === NONE) {
      const colour = this.chosen.get(type) ?? COLOURS[(this.leaves + order) % COLOURS.length];
      return { label: type, colour, marker, chart: null };
    }
    const { chart } = configurations[configuration];
    const state = this.stateOf(configuration);
    const name = state === 0 ? "not started" : charts[chart].states[state].name;
    return { label: `${type}: ${name}`, colour: this.ofStates[chart][state], marker, chart };
  }

  /**
   * A button that chooses an agent.
   * @param {number} agent
   * @param {import("replay/player.js").Player} player
   * @param {"name" | "state" | "short" | "dot"} shows
   */
  chip(agent, { step, agent: chosen }, shows = "name") {
    const { recording } = this;
    if (agent === NONE) return element("span", { class: "chip" }, recording.name(agent));
    const configuration = recording.configurationAt(agent, step);
    const { colour, marker } = this.look(agent, configuration);
    const name = recording.name(agent);
    const state = recording.isAlive(agent, step) ? leafNames(recording, configuration).join(", ") : "not there now";
    return element(
      "button",
      {
        class: shows === "dot" ? "dot" : "chip",
        "data-agent": agent,
        "aria-pressed": String(agent === chosen),
        title: name,
      },
      swatch(colour, marker),
      shows !== "dot" &&
        element("span", {}, shows === "short" ? name.replace(/ \(.*\)$|^process |^[^ ]*(?=#)/g, "") : name),
      shows === "state" && element("small", {}, state),
    );
  }
}
