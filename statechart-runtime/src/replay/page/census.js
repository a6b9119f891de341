// Who is alive at a step, and in which states.

import { NONE, lastAtMost } from "replay/recording.js";

export class Census {
  #step = NaN;
  #alive;

  /** @param {import("replay/recording.js").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.#alive = new Uint32Array(recording.agentCount);
    this.alive = this.#alive.subarray(0, 0);
    /** By agent, for those that are alive. */
    this.configuration = new Uint32Array(recording.agentCount);
    /** For each chart, the agents in each state. */
    this.counts = recording.charts.map((chart) => new Uint32Array(chart.states.length));
  }

  /** @param {number} step */
  moveTo(step) {
    if (step === this.#step) return;
    this.#step = step;
    const { agents, configurations, configurationAt } = this.recording;
    const counts = new Uint32Array(configurations.length);
    let alive = 0;
    for (let agent = 0, last = lastAtMost(agents.born, step); agent <= last; agent++) {
      if (agents.gone[agent] <= step) continue;
      const configuration = configurationAt(agent, step);
      this.#alive[alive++] = agent;
      this.configuration[agent] = configuration;
      if (configuration !== NONE) counts[configuration]++;
    }
    this.alive = this.#alive.subarray(0, alive);
    for (const ofChart of this.counts) ofChart.fill(0);
    configurations.forEach(({ chart, states }, number) => {
      for (const state of [0, ...states]) this.counts[chart][state] += counts[number];
    });
  }
}
