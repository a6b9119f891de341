// The legend of a map, and the choice of its layer and of the region that colours its agents.

import { brief } from "replay/clock.js";
import { element, fill, swatch } from "replay/dom.js";

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(chosen: number) => void} onChange
 */
function choice(label, options, onChange) {
  const select = element("select", {}, ...options.map((option) => element("option", {}, option)));
  select.addEventListener("change", () => onChange(select.selectedIndex));
  return element("label", {}, label, select);
}

/** @param {import("replay/map.js").SpaceMap} map */
export function legend(map) {
  const { player, palette } = map.stage;
  const [looks, shades] = [element("div", { class: "legend" }), element("span", { class: "legend" })];
  const choices = element("div", { class: "legend" });
  player.recording.charts.forEach(({ name, states }, chart) => {
    const lanes = [...new Set(states.map(({ lane }) => lane))].toSorted((one, other) => one - other);
    // A region is the first state of its lane. The first region's lane begins further out.
    const regions = lanes.map((lane) => states.find((state) => state.lane === lane));
    const parallel = regions[1]?.parent;
    if (parallel === undefined) return;
    regions[0] = states.find((state) => state.parent === parallel);
    const names = regions.map((region) => region?.name ?? "");
    choices.append(
      choice(`Colour ${name} by`, names, (lane) => {
        palette.colourBy(chart, lane);
        map.drawn.clear();
        player.redraw();
      }),
    );
  });
  if (map.layers.length > 0) {
    const choose = (/** @type {number} */ layer) => {
      map.layer = map.layers[layer];
      player.redraw();
    };
    choices.append(choice("Cells", [...map.layers.map(({ name }) => name), "none"], choose), shades);
  }
  player.panels.push(() => {
    const entries = [...map.drawn].toSorted(([one], [other]) => one.label.localeCompare(other.label));
    const buttons = entries.map(([{ label, colour, marker }, list]) =>
      element(
        "button",
        { "data-find": label, title: "Find these agents" },
        swatch(colour, marker),
        label,
        element("b", {}, brief(list.length / 3)),
      ),
    );
    fill(looks, ...buttons);
    fill(shades, ...(map.layer?.legend() ?? []));
  });
  return element("div", {}, looks, choices);
}
