// Plots over time, with a line at the present moment and the present values.

import { brief, roundDown, withUnit } from "replay/clock.js";
import { element, fill, svg, swatch } from "replay/dom.js";
import { COLOURS } from "replay/palette.js";
import { NONE, lastAtMost, leafNames, rowAt, rowsOf } from "replay/recording.js";
import { contentsAt, seriesOfStations, shortName } from "replay/stations.js";

/**
 * A stage whose `recording` starts and ends where the plots do, and the calls that update them.
 * @typedef {import("replay/main.js").Stage & {recording: Recording, updates: (() => void)[]}} Stage
 * @typedef {import("replay/recording.js").Recording} Recording
 * @typedef {{name: string, colour: string, now: () => number, points: number[][]}} Line
 */

/** A plot has this many columns, and is 100 high. */
const COLUMNS = 500;
const MOST_PLOTS = 24;
/** A busy run is plotted in pages, each of which takes about this many seconds to play. */
const PAGE = 100;
/** A chart with no more agents than this gets a strip for each, in place of counts. */
const MOST_STRIPS = 6;

/** @param {Recording} recording @param {number} time */
const columnOf = ({ start, end }, time) =>
  Math.max(0, Math.min(COLUMNS, (COLUMNS * (time - start)) / (end - start) || 0));
/** @param {Recording} recording @param {number} column */
const timeOf = ({ start, end }, column) => start + ((end - start) * column) / COLUMNS;

/**
 * Visits each stretch of time that an agent spends in one configuration.
 * @param {Recording} recording
 * @param {number} agent
 * @param {(configuration: number, from: number, until: number) => void} visit
 */
function eachSpell({ states, times, agents, start, end: last }, agent, visit) {
  const [first, end] = rowsOf(states, agent);
  if (first === end || times[agents.gone[agent]] < start || times[agents.born[agent]] > last) return;
  const isEarlier = times[states.step[first]] < start;
  const since = isEarlier ? rowAt(states, agent, lastAtMost(times, start)) : first;
  for (let row = since; row < end && times[states.step[row]] <= last; row++) {
    const until = times[row + 1 < end ? states.step[row + 1] : agents.gone[agent]] ?? Infinity;
    if (states.configuration[row] !== NONE) visit(states.configuration[row], times[states.step[row]], until);
  }
}

/**
 * @param {Stage} stage
 * @param {string} title
 * @param {{shapes: Element[], scale: string[], legend: () => Element[], height?: string}} contents
 */
function figure({ player, recording, updates }, title, { shapes, scale, legend, height }) {
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${COLUMNS} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    ...shapes,
  );
  const future = element("div", { class: "future" });
  const area = element("div", { class: "area", style: height && `height: ${height}` }, drawing, future);
  /** @param {PointerEvent} event */
  const seek = (event) => {
    const { left, width } = area.getBoundingClientRect();
    player.seek(timeOf(recording, (COLUMNS * (event.clientX - left)) / width));
  };
  area.addEventListener("click", seek);
  area.addEventListener("pointermove", (event) => event.pointerType === "mouse" && event.buttons === 1 && seek(event));
  const key = element("div", { class: "legend" });
  updates.push(() => {
    future.style.left = `${(100 * columnOf(recording, player.time)) / COLUMNS}%`;
    fill(key, ...legend());
  });
  const labels = (/** @type {string} */ name, /** @type {string[]} */ texts) =>
    element("div", { class: name }, ...texts.map((text) => element("span", {}, text)));
  const times = labels("times", [brief(recording.start), withUnit(brief(recording.end), recording.unit)]);
  const frame = element("div", { class: "frame" }, labels(height ? "scale names" : "scale", scale), area, times);
  return element("figure", { class: "card plot" }, element("figcaption", {}, title), frame, key);
}

/** @param {Stage} stage @param {string} title @param {Line[]} lines */
function linePlot(stage, title, lines) {
  const values = lines.flatMap(({ points }) => points.map(([, value]) => value));
  const [least, most] = values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [0, 0]);
  const tick = values.every(Number.isInteger)
    ? Math.max(1, roundDown((most - least) / 4 || 1))
    : roundDown((most - least) / 4 || 1);
  const low = tick * Math.floor(least / tick);
  const high = Math.max(low + tick, tick * Math.ceil(most / tick));
  const shapes = lines.map(({ colour, points }) => {
    const pairs = points.map(
      ([column, value]) => `${column.toFixed(1)},${((100 * (high - value)) / (high - low)).toFixed(1)}`,
    );
    return svg("polyline", { points: pairs.join(" "), stroke: colour });
  });
  const legend = () =>
    lines.map(({ name, colour, now }) =>
      element("span", {}, swatch(colour, "Line"), name, element("b", {}, brief(now()))),
    );
  return figure(stage, title, { shapes, scale: [brief(high), brief(low)], legend });
}

/** @param {Stage} stage @param {number} chart @param {number[]} agents */
function strips(stage, chart, agents) {
  const { player, palette, recording } = stage;
  const [height, used] = [100 / agents.length, new Set()];
  const shapes = agents.flatMap((agent, place) => {
    /** @type {Map<number, string>} */
    const paths = new Map();
    let reached = 0;
    eachSpell(recording, agent, (configuration, from, until) => {
      const [left, right] = [columnOf(recording, from), columnOf(recording, until)];
      if (recording.configurations[configuration].chart !== chart || right <= reached) return;
      const state = palette.stateOf(configuration);
      // The shortest spells get half a column, so that they can be seen and are not too many.
      const width = Math.max(0.5, right - Math.max(left, reached));
      paths.set(
        state,
        `${paths.get(state) ?? ""}M${Math.max(left, reached)} ${height * (place + 0.1)}h${width}v${0.8 * height}h${-width}z`,
      );
      reached = Math.max(left, reached) + width;
      used.add(state);
    });
    return [...paths].map(([state, path]) => svg("path", { d: path, fill: palette.ofStates[chart][state] }));
  });
  const { name, states } = recording.charts[chart];
  const legend = () => {
    const now = agents.flatMap((agent) => leafNames(recording, recording.configurationAt(agent, player.step)));
    const entry = (/** @type {string} */ text, /** @type {number} */ state) =>
      element(
        "span",
        {},
        swatch(palette.ofStates[chart][state], "Cell"),
        now.includes(text) ? element("b", {}, text) : text,
      );
    return states.flatMap((state, number) => (number > 0 && used.has(number) ? [entry(state.name, number)] : []));
  };
  const node = figure(stage, `${name}: states over time`, {
    shapes,
    scale: agents.map(recording.name),
    legend,
    height: `${26 * agents.length}px`,
  });
  node.classList.add("wide");
  return node;
}

/** A plot for each region of each chart. @param {Stage} stage */
function statePlots(stage) {
  const { census, palette, recording } = stage;
  const { charts, configurations } = recording;
  const leaves = configurations.map(({ chart, states }) =>
    states.filter((state) => charts[chart].states[state].isLeaf),
  );
  const changes = charts.map(({ states }) => states.map(() => new Int32Array(COLUMNS + 2)));
  const members = charts.map(() => /** @type {number[]} */ ([]));
  const columnAfter = (/** @type {number} */ time) =>
    time > recording.end ? COLUMNS + 1 : Math.ceil(columnOf(recording, time));
  for (let agent = 0; agent < recording.agentCount; agent++) {
    eachSpell(recording, agent, (configuration, from, until) => {
      const { chart } = configurations[configuration];
      if (members[chart].at(-1) !== agent) members[chart].push(agent);
      for (const leaf of leaves[configuration]) {
        changes[chart][leaf][columnAfter(from)]++;
        changes[chart][leaf][columnAfter(until)]--;
      }
    });
  }
  /** Charts of one state share a plot. @type {Line[]} */
  const populations = [];
  const each = charts.flatMap(({ name, states }, chart) => {
    if (members[chart].length === 0) return [];
    if (members[chart].length <= MOST_STRIPS) return [() => strips(stage, chart, members[chart])];
    /** @type {Map<number, Line[]>} */
    const lanes = new Map();
    states.forEach((state, number) => {
      if (!changes[chart][number].some(Boolean)) return;
      let count = 0;
      const points = Array.from(changes[chart][number].subarray(0, -1), (change, column) => [
        column,
        (count += change),
      ]);
      const line = {
        name: state.name,
        colour: palette.ofStates[chart][number],
        now: () => census.counts[chart][number],
        points,
      };
      lanes.set(state.lane, [...(lanes.get(state.lane) ?? []), line]);
    });
    if (states.length > 2)
      return [...lanes.values()].map((lines) => () => linePlot(stage, `${name}: agents in each state`, lines));
    for (const line of lanes.get(0) ?? []) populations.push({ ...line, name: `${name}: ${line.name}` });
    return [];
  });
  return populations.length > 0 ? [() => linePlot(stage, "Agents", populations), ...each] : each;
}

/**
 * A series as steps. Where a column has many, it keeps their least, their greatest and their last.
 * @param {Recording} recording
 * @param {number} series
 */
function stepsOf(recording, series) {
  const { values, times } = recording;
  const [atStart, atEnd] = [recording.start, recording.end].map((time) =>
    rowAt(values, series, lastAtMost(times, time)),
  );
  const [first, end] = [atStart < 0 ? rowsOf(values, series)[0] : atStart + 1, atEnd + 1];
  const points = [[0, values.value[atStart] ?? 0]];
  for (let row = first, last = points[0][1]; row < end;) {
    const column = columnOf(recording, times[values.step[row]]);
    let [before, low, high] = [last, Infinity, -Infinity];
    for (; row < end && columnOf(recording, times[values.step[row]]) <= Math.ceil(column); row++) {
      // A value that is replaced within its instant was never there to see.
      if (row + 1 < end && times[values.step[row + 1]] === times[values.step[row]]) continue;
      last = values.value[row];
      [low, high] = [Math.min(low, last), Math.max(high, last)];
    }
    points.push(...[before, low, high, last].map((value) => [column, value]));
  }
  return [...points, [COLUMNS, points[points.length - 1][1]]];
}

/** Levels, counters, queues and contents. @param {Stage} stage */
function levelPlots(stage) {
  const { player, recording } = stage;
  /** @type {(name: string, series: number, place: number) => Line} */
  const line = (name, series, place) => ({
    name,
    colour: COLOURS[place],
    now: () => recording.valueAt(series, player.step),
    points: stepsOf(recording, series),
  });
  const levels = recording.series.flatMap(({ name, station }, series) =>
    station === null ? [() => linePlot(stage, name, [line("now", series, 0)])] : [],
  );
  const stations = seriesOfStations(recording).map((series, station) => () => {
    const names = ["contents", "busy", "queue length", "waiting to put", "waiting to get"];
    const changing = names.filter(
      (name, place) =>
        series.has(name) &&
        (place < 3 || rowsOf(recording.values, series.get(name) ?? NONE).reduce((first, end) => end - first) > 0),
    );
    const lines = changing.map((name, place) => line(name, series.get(name) ?? NONE, place));
    const [first, end] = rowsOf(recording.values, series.get("net flow") ?? NONE);
    if (first < end) {
      const at = (/** @type {number} */ time) =>
        contentsAt(recording, series, { time, step: lastAtMost(recording.times, time) });
      lines[0].points = Array.from({ length: COLUMNS + 1 }, (_, column) => [column, at(timeOf(recording, column))]);
      lines[0].now = () => contentsAt(recording, series, player);
    }
    return linePlot(stage, shortName(recording.stations[station]), lines);
  });
  return [...levels, ...stations];
}

/** @param {import("replay/main.js").Stage} stage */
export function plots(stage) {
  const { player } = stage;
  const { start, end } = player.recording;
  if (start === end) return [];
  const page = roundDown(PAGE * player.speed);
  const hasPages = 3 * page < end - start;
  const node = element("section", { class: "plots" });
  const whole = element("input", { type: "checkbox" });
  const more = element("button", { class: "more" });
  let [most, shown] = [MOST_PLOTS, ""];
  /** @type {(() => void)[]} */
  let updates = [];
  whole.addEventListener("change", () => player.redraw());
  more.addEventListener("click", () => {
    most += MOST_PLOTS;
    player.redraw();
  });
  player.panels.push(() => {
    const first = page * Math.min(Math.floor(player.time / page), Math.ceil(end / page) - 1);
    const span =
      hasPages && !whole.checked ? { start: Math.max(start, first), end: Math.min(end, first + page) } : { start, end };
    const wanted = [span.start, span.end, most, stage.palette.lanes].join();
    if (wanted !== shown) {
      [shown, updates] = [wanted, []];
      const own = { ...stage, recording: { ...player.recording, ...span }, updates };
      const all = [...statePlots(own), ...levelPlots(own)];
      node.replaceChildren(...all.slice(0, most).map((make) => make()));
      Object.assign(more, {
        textContent: `Show more plots (${brief(all.length - most)} left)`,
        hidden: all.length <= most,
      });
    }
    for (const update of updates) update();
  });
  return [
    element(
      "div",
      { id: "plots" },
      node,
      hasPages && element("label", { class: "note" }, whole, " Plot the whole run "),
      more,
    ),
  ];
}
