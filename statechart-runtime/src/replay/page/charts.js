// Charts as the nested boxes that html.rs has drawn: one agent's, or with all of its agents in them.

import { brief } from "replay/clock.js";
import { element, fill } from "replay/dom.js";
import { NONE } from "replay/recording.js";

/** In a box, more agents than this are dots without names, and more than that are only counted. */
const MOST_NAMED = 4;
const MOST_DOTS = 48;

export class Boxes {
  /**
   * @param {import("replay/palette.js").Palette} palette
   * @param {number} chart
   */
  constructor(palette, chart) {
    const template = /** @type {HTMLTemplateElement} */ (document.querySelectorAll("template.boxes")[chart]);
    this.node = /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
    /** By the number of the state. The first is the chart's own level. */
    this.states = [this.node, .../** @type {NodeListOf<HTMLElement>} */ (this.node.querySelectorAll(".state"))];
    this.states.forEach((box, state) => box.style.setProperty("--colour", palette.ofStates[chart][state]));
    /** @type {Map<number, Element | null>} */
    this.edges = new Map();
    for (const mark of this.node.querySelectorAll("[data-edge]")) {
      const line = mark.closest("li");
      line?.setAttribute("title", line.querySelector("code")?.textContent ?? "");
      this.edges.set(Number(mark.getAttribute("data-edge")), line);
    }
  }

  /**
   * @param {number[]} active
   * @param {number} lastEdge
   */
  light(active, lastEdge) {
    this.states.forEach((box, state) => box.classList.toggle("active", active.includes(state)));
    this.edges.forEach((line, edge) => line?.classList.toggle("last", edge === lastEdge));
    const source = this.edges.get(lastEdge)?.closest(".state");
    for (const box of this.states) box.classList.toggle("left", box === source);
  }
}

/**
 * Each chart, with the agents that are in each of its states.
 * @param {import("replay/main.js").Stage} stage
 */
export function overview({ player, census, palette }) {
  const { charts, configurations } = player.recording;
  const views = charts.map(({ name, states }, chart) => {
    const boxes = new Boxes(palette, chart);
    const lists = boxes.states.map((box, state) =>
      states[state].isLeaf ? box.appendChild(element("div", { class: "chips" })) : null,
    );
    const remarks = boxes.states.map((box) => box.querySelector(":scope > .head > .remark"));
    const node = element("section", { class: "card overview" }, element("h2", {}, `Chart ${name}`), boxes.node);
    return { node, boxes, lists, remarks };
  });
  player.panels.push(() => {
    const members = charts.map(({ states }) => states.map(() => /** @type {number[]} */ ([])));
    for (const agent of census.alive) {
      if (census.configuration[agent] === NONE) continue;
      const { chart, states } = configurations[census.configuration[agent]];
      for (const state of states) if (members[chart][state].length < MOST_DOTS) members[chart][state].push(agent);
    }
    views.forEach(({ boxes, lists, remarks }, chart) => {
      const counts = census.counts[chart];
      const shows = counts[0] <= MOST_NAMED ? "name" : "dot";
      charts[chart].states.forEach(({ name }, state) => {
        const [list, remark, count] = [lists[state], remarks[state], counts[state]];
        if (!remark) return;
        boxes.states[state].style.setProperty("--shade", (0.6 * Math.sqrt(count / counts[0] || 0)).toFixed(2));
        fill(remark, count > 0 && element("button", { "data-find": name, title: "Find these agents" }, brief(count)));
        const chips = members[chart][state].map((agent) => palette.chip(agent, player, shows));
        if (list) fill(list, ...chips, count > MOST_DOTS && element("small", {}, "…"));
      });
    });
  });
  return views.map(({ node }) => node);
}
