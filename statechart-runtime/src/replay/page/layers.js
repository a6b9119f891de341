// A value for each cell of a grid, as a picture with a pixel for each.

import { brief } from "replay/clock.js";
import { element, swatch } from "replay/dom.js";
import { rowsOf } from "replay/recording.js";

// prettier-ignore
const PALE_COLOURS = [
  [178, 223, 178], [255, 214, 165], [189, 208, 245], [240, 190, 210], [215, 200, 240], [235, 228, 160], [200, 204, 212],
];
const WHITE = [255, 255, 255];
const MOST_IN_LEGEND = 8;

/**
 * The least and the greatest number that cells have. If there are many, the outermost 5% of the cells
 * do not count, since they would leave all the others alike.
 * @param {number[]} numbers
 * @param {Uint32Array} counts
 */
function range(numbers, counts) {
  const used = [...counts.keys()].filter((value) => counts[value] > 0 && Number.isFinite(numbers[value]));
  used.sort((one, other) => numbers[one] - numbers[other]);
  const total = used.reduce((sum, value) => sum + counts[value], 0);
  /** @type {(values: number[], spared: number) => number} */
  const first = (values, spared) => numbers[values.find((value) => (spared -= counts[value]) < 0) ?? -1] ?? 0;
  const inner = [used, used.toReversed()].map((values) => first(values, total / 20));
  return used.length > MOST_IN_LEGEND && inner[0] < inner[1]
    ? inner
    : [used, used.toReversed()].map((values) => first(values, 0));
}

export class Layer {
  #applied;
  #version = -1;
  #range = [0, 0];

  /**
   * @param {import("replay/recording.js").Recording} recording
   * @param {number} number
   */
  constructor(recording, number) {
    const { name, space, fill } = recording.layers[number];
    const [width, height] = recording.spaces[space].size;
    this.name = name;
    this.recording = recording;
    const [first, end] = rowsOf(recording.cells, number);
    this.first = first;
    this.end = end;
    this.#applied = this.first;
    /** The texts that it ever has. A cell holds a position in this list. */
    const texts = new Map([[fill, 0]]);
    this.changes = recording.cells.text.slice(this.first, this.end).map((text) => {
      if (!texts.has(text)) texts.set(text, texts.size);
      return texts.get(text) ?? 0;
    });
    this.labels = [...texts.keys()].map(recording.text);
    const numbers = this.labels.map((label) => Number(label.replace(/^(-?)inf$/, "$1Infinity")));
    this.numbers = numbers.every((value, place) => !Number.isNaN(value) || this.labels[place] === "NaN")
      ? numbers
      : null;
    this.cells = new Uint32Array(width * height);
    this.colour = new Map(recording.scenery.colours).get(name);
    this.canvas = element("canvas", { width, height });
  }

  /**
   * Applies or undoes changes. Each swaps places with the value that it replaces, so it undoes itself.
   * Gives a number that differs if the cells do.
   * @param {number} step
   */
  moveTo(step) {
    const { cells, changes, first, end } = this;
    const table = this.recording.cells;
    const swap = (/** @type {number} */ row) => {
      const old = cells[table.cell[row]];
      cells[table.cell[row]] = changes[row - first];
      changes[row - first] = old;
    };
    while (this.#applied < end && table.step[this.#applied] <= step) swap(this.#applied++);
    while (this.#applied > first && table.step[this.#applied - 1] > step) swap(--this.#applied);
    return this.#applied;
  }

  /** Numbers are shaded over the range that the cells have now. @param {number} value */
  #colourOf(value) {
    if (!this.numbers) {
      const blank = Math.max(0, this.labels.indexOf("false"));
      if (value === blank) return WHITE;
      return (
        (this.labels.length === 2 && this.colour) || PALE_COLOURS[(value - Number(value > blank)) % PALE_COLOURS.length]
      );
    }
    const [low, high] = this.#range;
    const share = Math.min(1, Math.max(0, (this.numbers[value] - low) / (high - low))) || 0;
    return (this.colour ?? [150, 200, 150]).map((part) => 255 + share * (part - 255));
  }

  picture() {
    if (this.#version === this.#applied) return this.canvas;
    this.#version = this.#applied;
    const { cells, numbers, canvas } = this;
    const counts = new Uint32Array(this.labels.length);
    for (let cell = 0; cell < cells.length; cell++) counts[cells[cell]]++;
    if (numbers) this.#range = range(numbers, counts);
    const colours = new Uint8ClampedArray(4 * counts.length).fill(255);
    counts.forEach((count, value) => count && colours.set(this.#colourOf(value), 4 * value));
    const image = new ImageData(canvas.width, canvas.height);
    const [words, pixels] = [new Uint32Array(colours.buffer), new Uint32Array(image.data.buffer)];
    for (let cell = 0; cell < cells.length; cell++) pixels[cell] = words[cells[cell]];
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
  }

  legend() {
    const css = (/** @type {number[]} */ colour) => `rgb(${colour.join(" ")})`;
    if (!this.numbers) {
      const shown = this.labels.slice(0, MOST_IN_LEGEND);
      return shown.map((label, value) => element("span", {}, swatch(css(this.#colourOf(value)), "Cell"), label));
    }
    const ramp = element("i", { class: "ramp", style: `--colour: ${css(this.colour ?? [150, 200, 150])}` });
    return [element("span", {}, brief(this.#range[0]), ramp, brief(this.#range[1]))];
  }
}
