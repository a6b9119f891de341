// Resources, shared queues, stores and tanks: how full they are, who holds and who waits.

import { brief } from "replay/clock.js";
import { element, fill } from "replay/dom.js";
import { NONE, rowAt, rowsOf } from "replay/recording.js";

/** @typedef {import("replay/recording.js").Recording} Recording */

const MOST_STATIONS = 48;
const MOST_LISTED = 16;
/** What a request can do, with its heading and the quantity that counts all who do it. */
const DOINGS = [
  ["holds", "holding", ""],
  ["waits for", "waiting", ""],
  ["pre-empted from", "pre-empted", ""],
  ["waits to put into", "waiting to put", "waiting to put"],
  ["waits to get from", "waiting to get", "waiting to get"],
  ["waits for a level of", "waiting for a level", ""],
];

/**
 * The rows of the requests that are open at a step, oldest first.
 * @param {Recording} recording
 * @param {number} station
 * @param {number} step
 */
export function openRequests({ requests }, station, step) {
  const open = [];
  const [first, end] = rowsOf(requests, station);
  for (let row = first; row < end && requests.step[row] <= step; row++) if (requests.ended[row] > step) open.push(row);
  return open;
}

/**
 * For each station, the numbers of its series by their names.
 * @param {Recording} recording
 */
export function seriesOfStations({ stations, series }) {
  const all = stations.map(() => /** @type {Map<string, number>} */ (new Map()));
  series.forEach(({ name, station }, number) => station !== null && all[station].set(name, number));
  return all;
}

/**
 * What a store or tank holds, which may have been flowing since its last row.
 * @param {Recording} recording
 * @param {Map<string, number>} series
 * @param {import("replay/recording.js").Moment} moment
 */
export function contentsAt({ values, valueAt, times, clockAt }, series, { time, step }) {
  const row = rowAt(values, series.get("contents") ?? NONE, step);
  if (row < 0) return 0;
  const flowed = valueAt(series.get("net flow") ?? NONE, step) * (clockAt(time) - clockAt(times[values.step[row]]));
  const capacity = series.has("capacity") ? valueAt(series.get("capacity") ?? NONE, step) : Infinity;
  return Math.min(capacity, Math.max(0, values.value[row] + flowed));
}

/** A resource's own name, if it has one, without its type and number. @param {Recording["stations"][0]} station */
export function shortName({ name, agent }) {
  return agent !== NONE && name.endsWith(")") ? name.slice(0, name.lastIndexOf(" (")) : name;
}

/**
 * @param {import("replay/main.js").Stage} stage
 * @param {number} station
 * @param {Map<string, number>} series
 */
function describe({ player, palette }, station, series) {
  const { recording, step } = player;
  const { requests, stations, text } = recording;
  const value = (/** @type {string} */ name) => recording.valueAt(series.get(name) ?? NONE, step);
  const isStock = series.has("contents");
  const [amount, capacity] = [isStock ? contentsAt(recording, series, player) : value("busy"), value("capacity")];
  const flow = value("net flow") === 0 ? "" : value("net flow") > 0 ? " ↑" : " ↓";
  const ofCapacity = `${brief(amount)} of ${brief(capacity)}${isStock ? flow : " busy"}`;
  const isOff = !isStock && amount + capacity === 0;
  const fullness = series.has("capacity") ? (isOff ? "off shift" : ofCapacity) : isStock && brief(amount) + flow;
  const open = openRequests(recording, station, step);
  const verbs = new Map([...new Set(open.map((row) => requests.verb[row]))].map((verb) => [text(verb), verb]));
  const lines = DOINGS.map(([verb, heading, counter]) => {
    const rows = open.filter((row) => requests.verb[row] === verbs.get(verb));
    const count = Math.max(rows.length, value(counter));
    const chips = rows.slice(0, MOST_LISTED).map((row) => palette.chip(requests.holder[row], player, "short"));
    const label = element("small", {}, element("b", {}, brief(count)), ` ${heading}`);
    return count > 0 && element("span", { "data-verb": verb }, label, ...chips, count > chips.length && "…");
  });
  const { agent } = stations[station];
  const name = element(
    agent === NONE ? "b" : "button",
    { class: "name", "data-agent": agent !== NONE && agent },
    shortName(stations[station]),
  );
  const share = Math.min(1, amount / capacity || 0).toFixed(3);
  const [holding, waiting, ...others] = lines;
  return [
    element("div", { class: "heading" }, name, element("span", { class: "fullness" }, fullness)),
    element("div", { class: "line" }, holding),
    element("div", { class: series.has("capacity") && "bar", style: `--share: ${share}` }),
    element("div", { class: "line waiting" }, ...others, waiting),
  ];
}

/** @param {import("replay/main.js").Stage} stage */
export function stationList(stage) {
  const { player } = stage;
  const { stations } = player.recording;
  if (stations.length === 0) return [];
  const series = seriesOfStations(player.recording);
  const nodes = stations.slice(0, MOST_STATIONS).map(() => element("div", { class: "station" }));
  player.panels.push(() => {
    // A resource that has no row of its own takes the last one while it is chosen.
    const chosen = stations.findIndex(({ agent }) => agent === player.agent);
    nodes.forEach((node, place) => {
      const station = place === MOST_STATIONS - 1 ? Math.max(place, chosen) : place;
      fill(node, ...describe(stage, station, series[station]));
    });
  });
  const more = stations.length - nodes.length;
  const note =
    more > 0
      ? [element("p", { class: "note" }, `${brief(more)} more are not shown. Choose a resource to see it here.`)]
      : [];
  return [element("section", { class: "card stations" }, ...nodes), ...note];
}
