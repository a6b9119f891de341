// Draws one space with its agents. The floor has a canvas of its own, since it seldom changes.

import { element } from "replay/dom.js";
import { legend } from "replay/legend.js";
import { drawShapes, squarePainter } from "replay/markers.js";
import { Viewport } from "replay/viewport.js";

/** With more in view, agents are drawn as squares, which is several times faster. */
const MOST_SHAPES = 4000;
/** A click chooses an agent within this many pixels. */
const REACH = 18;
/** The radius of a place, in pixels. */
const PLACE = 24;
const GOLDEN_ANGLE = 2.39996;

export class SpaceMap {
  /** The agents of the last frame. @type {import("replay/markers.js").Drawn} */
  drawn = new Map();
  /** @type {import("replay/layers.js").Layer | undefined} */
  layer;
  #floorKey = "";
  #crowd = 1;
  #drawSquares = squarePainter();
  #floor = element("canvas");
  #agents = element("canvas");

  /**
   * @param {import("replay/main.js").Stage} stage
   * @param {import("replay/geometry.js").Geometry} geometry
   * @param {import("replay/layers.js").Layer[]} layers
   * @param {{picture: HTMLImageElement | null, places: import("replay/recording.js").Place[]}} scenery
   */
  constructor(stage, geometry, layers, scenery) {
    this.stage = stage;
    this.geometry = geometry;
    this.layers = layers;
    this.layer = layers[0];
    this.scenery = scenery;
    const { box, name } = geometry;
    const shape = `--shape: ${Math.min(3, box.width / box.height)}`;
    const surface = element(
      "div",
      { class: "surface", style: shape, role: "img", "aria-label": `Map ${name}` },
      this.#floor,
      this.#agents,
    );
    this.view = new Viewport(
      surface,
      box,
      () => stage.player.redraw(),
      (x, y) => stage.player.choose(this.#agentAt(x, y)),
    );
    /** @type {(text: string, title: string, factor: number) => Element} */
    const zoom = (text, title, factor) => {
      const button = element("button", { title, "aria-label": title }, text);
      button.addEventListener("click", () => this.view.zoomBy(factor));
      return button;
    };
    const tools = element(
      "div",
      { class: "tools" },
      zoom("+", "Zoom in", 2),
      zoom("−", "Zoom out", 0.5),
      zoom("All", "Show the whole space", 0),
    );
    this.node = element(
      "section",
      { class: "card map" },
      element("div", { class: "heading" }, element("h2", {}, name || "Scene"), tools),
      surface,
      legend(this),
    );
    stage.player.everyFrame.push(() => this.#draw());
  }

  /** @param {number} x @param {number} y */
  #agentAt(x, y) {
    let [nearest, least] = [/** @type {number | null} */ (null), REACH];
    for (const list of this.drawn.values()) {
      for (let place = 0; place < list.length; place += 3) {
        const distance = Math.hypot(list[place + 1] - x, list[place + 2] - y);
        if (distance < least) [nearest, least] = [list[place], distance];
      }
    }
    return nearest;
  }

  /** A blank canvas of the right size, which counts in CSS pixels. @param {HTMLCanvasElement} canvas */
  #clear(canvas) {
    const { width, height } = this.view;
    const [wide, high] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    return pen;
  }

  #paintFloor() {
    const { geometry, layer, scenery, view } = this;
    const { step } = this.stage.player;
    const { left, top, scale, width, height } = view;
    const key = [
      left,
      top,
      scale,
      width,
      height,
      devicePixelRatio,
      geometry.version?.(step),
      layer?.name,
      layer?.moveTo(step),
    ].join();
    if (key === this.#floorKey) return;
    this.#floorKey = key;
    const pen = this.#clear(this.#floor);
    const { box } = geometry;
    const area = /** @type {const} */ ([
      left + scale * box.x,
      top + scale * box.y,
      scale * box.width,
      scale * box.height,
    ]);
    pen.save();
    if (scenery.picture) pen.drawImage(scenery.picture, ...area);
    pen.imageSmoothingEnabled = false;
    pen.globalCompositeOperation = "multiply";
    if (layer) pen.drawImage(layer.picture(), ...area);
    pen.restore();
    pen.fillStyle = "#1f5fbf18";
    for (const { x, y } of scenery.places) {
      pen.beginPath();
      pen.arc(left + scale * x, top + scale * y, PLACE, 0, 2 * Math.PI);
      pen.fill();
    }
    geometry.paint?.(pen, view, step);
  }

  /** Works out each agent's pixel. Gives how many are in view, their radius, and that of the crowd at a spot. */
  #locate() {
    const { geometry, drawn, view } = this;
    const { player, census, palette } = this.stage;
    const { left, top, scale, width, height } = view;
    const room = scale * (geometry.cell ?? 0.6 * Math.sqrt((geometry.box.width * geometry.box.height) / this.#crowd));
    const radius = Math.min(geometry.cell ? 14 : this.#crowd > 20 ? 5.5 : 8, Math.max(1, 0.42 * room));
    const widest = geometry.cell ? 0.3 * room : 10 * radius;
    /** @type {Map<number, number>} */
    const ranks = new Map();
    const distanceOf = (/** @type {number} */ rank) => rank && Math.min(widest, 1.35 * radius * Math.sqrt(rank + 1.5));
    const at = { x: 0, y: 0, spot: -1 };
    let [inView, present] = [0, 0];
    for (const list of drawn.values()) list.length = 0;
    geometry.prepare?.(player);
    for (const agent of census.alive) {
      if (!geometry.locate(agent, player, at)) continue;
      let x = left + scale * at.x;
      let y = top + scale * at.y;
      if (at.spot >= 0) {
        const rank = ranks.get(at.spot) ?? 0;
        ranks.set(at.spot, rank + 1);
        const distance = distanceOf(rank);
        x += distance * Math.cos(rank * GOLDEN_ANGLE);
        y += distance * Math.sin(rank * GOLDEN_ANGLE);
      }
      const look = palette.look(agent, census.configuration[agent]);
      let list = drawn.get(look);
      if (!list) drawn.set(look, (list = []));
      list.push(agent, x, y);
      present++;
      if (x >= 0 && y >= 0 && x <= width && y <= height) inView++;
    }
    // Agents keep their size unless there come to be many more.
    if (present > 2 * this.#crowd) {
      this.#crowd = present;
      player.redraw();
    }
    const spread = (/** @type {number} */ spot) => distanceOf(ranks.get(spot) ?? 0) + radius;
    return { inView, radius, spread };
  }

  #draw() {
    if (this.view.width === 0) return;
    this.#paintFloor();
    const { inView, radius, spread } = this.#locate();
    const pen = this.#clear(this.#agents);
    if (inView > MOST_SHAPES || radius < 2) this.#drawSquares(pen, this.drawn, radius);
    else drawShapes(pen, this.drawn, radius, this.view);
    this.#label(pen, radius, spread);
  }

  /**
   * Names the places, and rings the chosen agent and those that a failure concerns.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} radius
   * @param {(spot: number) => number} spread
   */
  #label(pen, radius, spread) {
    const { left, top, scale, width } = this.view;
    const { agent, recording } = this.stage.player;
    Object.assign(pen, {
      font: `600 12px ${getComputedStyle(this.node).fontFamily}`,
      textAlign: "center",
      lineJoin: "round",
    });
    Object.assign(pen, { fillStyle: "#1b2433", strokeStyle: "white", lineWidth: 3 });
    for (const [place, { name, x, y }] of this.scenery.places.entries()) {
      // In a scene, which has no name, the places are the spots.
      const above = Math.max(PLACE, this.geometry.name ? 0 : spread(place)) + 4;
      const half = pen.measureText(name).width / 2;
      const middle = left + scale * x;
      const inside = middle < 0 || middle > width ? middle : Math.min(width - half, Math.max(half, middle));
      const text = /** @type {const} */ ([
        name,
        inside,
        top + scale * y < 0 ? -PLACE : Math.max(11, top + scale * y - above),
      ]);
      pen.strokeText(...text);
      pen.fillText(...text);
    }
    const ringed = new Set([agent, ...(recording.failure?.agents ?? [])]);
    if (agent === null && ringed.size === 1) return;
    for (const list of this.drawn.values()) {
      for (let place = 0; place < list.length; place += 3) {
        if (!ringed.has(list[place])) continue;
        pen.beginPath();
        pen.arc(list[place + 1], list[place + 2], 1.3 * radius + 5, 0, 2 * Math.PI);
        Object.assign(pen, { strokeStyle: "white", lineWidth: 5 }).stroke();
        Object.assign(pen, { strokeStyle: list[place] === agent ? "#1b2433" : "#c62828", lineWidth: 2.5 }).stroke();
      }
    }
  }
}
