// All that is known of the chosen agent at the present moment.

import { Boxes } from "replay/charts.js";
import { brief, timeWriter, withUnit } from "replay/clock.js";
import { byId, element, fill, swatch } from "replay/dom.js";
import { requestsOf } from "replay/history.js";
import { NONE, leafNames, rowAt } from "replay/recording.js";
import { sequenceOf } from "replay/sequence.js";
import { shortName } from "replay/stations.js";

/** @typedef {import("replay/player.js").Player} Player */

const MOST_EARLIER = 6;

const line = (/** @type {import("replay/dom.js").Child[]} */ ...parts) => element("div", {}, ...parts);
const code = (/** @type {string} */ text) => element("code", {}, text);

/** @param {Player} player @param {number} agent */
function timers({ recording, step, time }, agent) {
  const table = recording.timers;
  const last = rowAt(table, agent, step);
  const chart = recording.charts[recording.configurations[recording.configurationAt(agent, step)]?.chart];
  if (!chart) return [];
  const lines = [];
  for (
    let row = last;
    row >= table.starts[agent] && table.step[row] === table.step[last] && table.trigger[row] !== NONE;
    row--
  ) {
    const left = withUnit(brief(Math.max(0, table.due[row] - recording.clockAt(time))), recording.ownUnit);
    lines.unshift(line(element("b", {}, left), " left on ", code(chart.triggers[table.trigger[row]].text)));
  }
  return lines;
}

/** @param {Player} player @param {number} agent */
function mailbox({ recording: { mail, text }, step }, agent) {
  const row = rowAt(mail, agent, step);
  if (row < 0 || mail.count[row] === 0) return [];
  const first = text(mail.text[row]).trimEnd().split("\n");
  const more = mail.count[row] - first.length;
  return [...first.map((message) => line(code(message))), ...(more > 0 ? [line(`and ${brief(more)} more`)] : [])];
}

/** @param {Player} player @param {number} agent */
function data({ recording, step }, agent) {
  const row = rowAt(recording.data, agent, step);
  const [own = NONE, ofStates = NONE] = [recording.data.text[row], recording.data.ofStates[row]];
  const lines = own === NONE ? [] : fields(recording.text(own));
  if (ofStates !== NONE) lines.push(...recording.text(ofStates).trimEnd().split("\n"));
  // All that `Debug` shows of a struct without fields is its name.
  const type = recording.text(recording.agents.type[agent]);
  return lines.filter((field) => field !== type).map((field) => line(code(field)));
}

/** The fields of a struct as `Debug` shows it, or else the whole text. @param {string} text */
function fields(text) {
  const inner = /^\w+ \{ (.*?)(?: \})?$/s.exec(text)?.[1];
  if (!inner) return [text];
  const all = [""];
  let depth = 0;
  for (const token of inner.match(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|, |./gs) ?? []) {
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    if (token === ", " && depth === 0) all.push("");
    else all[all.length - 1] += token;
  }
  return all;
}

/**
 * Its last few requests that have ended, newest first.
 * @param {Player} player
 * @param {{row: number, key: number}[]} own
 */
function earlier({ recording, step }, own) {
  const { requests, stations, times, text, ownUnit, clockAt } = recording;
  const lasted = (/** @type {number} */ row) =>
    clockAt(times[requests.ended[row]]) - clockAt(times[requests.step[row]]);
  const ended = own.filter(({ row }) => requests.ended[row] <= step && lasted(row) > 0);
  ended.sort((one, other) => requests.ended[other.row] - requests.ended[one.row]);
  return ended.slice(0, MOST_EARLIER).map(({ row, key }) => {
    const verb = text(requests.verb[row]).replace("holds", "held").replace("waits", "waited");
    return line(`${verb} `, element("b", {}, shortName(stations[key])), `: ${withUnit(brief(lasted(row)), ownUnit)}`);
  });
}

/** @param {Player} player @param {number} agent */
function status({ recording, step }, agent) {
  const { agents, times, configurations } = recording;
  const write = timeWriter(recording);
  if (step < agents.born[agent]) return `not there until ${write(times[agents.born[agent]])}`;
  if (step >= agents.gone[agent]) return `gone since ${write(times[agents.gone[agent]])}`;
  const configuration = recording.configurationAt(agent, step);
  if (configuration === NONE) return recording.text(agents.type[agent]);
  const leaves = leafNames(recording, configuration).join(", ");
  return configurations[configuration].isRunning ? leaves : leaves ? `stopped in ${leaves}` : "not started";
}

/**
 * Gives a function that shows one agent.
 * @param {import("replay/main.js").Stage} stage
 * @param {import("replay/geometry.js").Geometry[]} geometries
 * @param {number} agent
 */
function inspect({ player, palette }, geometries, agent) {
  const { recording } = player;
  const { transitions, requests, stations, times } = recording;
  const [write, drawSequence, own] = [
    timeWriter(recording),
    sequenceOf(recording, agent),
    requestsOf(recording, agent),
  ];
  /** @type {Map<number, Boxes>} */
  const charts = new Map();

  return () => {
    const { step } = player;
    const configuration = step < recording.agents.born[agent] ? NONE : recording.configurationAt(agent, step);
    const { colour, marker } = palette.look(agent, configuration);
    fill(byId("who"), swatch(colour, marker), recording.name(agent));
    fill(byId("status"), status(player, agent));

    const { chart, states } = recording.configurations[configuration] ?? { chart: NONE, states: [] };
    const isAlive = recording.isAlive(agent, step);
    const row = rowAt(transitions, agent, step);
    const lastEdge = row >= 0 && transitions.chart[row] === chart ? transitions.edge[row] : NONE;
    if (chart !== NONE && !charts.has(chart)) charts.set(chart, new Boxes(palette, chart));
    const boxes = charts.get(chart);
    byId("edges-choice").hidden = !boxes?.edges.size;
    boxes?.light(isAlive ? states : [], lastEdge);
    if (byId("own-chart").firstChild !== (boxes?.node ?? null))
      byId("own-chart").replaceChildren(...(boxes ? [boxes.node] : []));

    const layout = recording.charts[chart];
    const edge = layout?.edges[lastEdge];
    const last = edge && [
      line(
        element("b", {}, `${layout.states[edge.from].name} → ${layout.states[edge.to].name}`),
        ` at ${write(times[transitions.step[row]])}`,
      ),
      code(layout.triggers[edge.trigger].text),
    ];
    const where = geometries.flatMap((space) => {
      const text = space.describe(agent, player);
      return text === null ? [] : [line(geometries.length > 1 ? `${text} in ${space.name}` : text)];
    });
    const open = own.filter((one) => requests.step[one.row] <= step && step < requests.ended[one.row]);
    const doing = open.map((one) =>
      line(
        `${recording.text(requests.verb[one.row])} `,
        element("b", {}, shortName(stations[one.key])),
        ` since ${write(times[requests.step[one.row]])}`,
      ),
    );
    const present = { Timers: timers(player, agent), Mailbox: mailbox(player, agent), Where: where, Requests: doing };
    const facts = Object.entries({
      "Last transition": last ?? [],
      ...(isAlive ? present : {}),
      Earlier: earlier(player, own),
      Data: data(player, agent),
    });
    const known = facts.filter(([, lines]) => lines.length > 0);
    fill(
      byId("facts"),
      ...known.flatMap(([name, lines]) => [element("dt", {}, name), element("dd", { "data-fact": name }, ...lines)]),
    );

    const sequence = drawSequence(step, byId("messages").clientWidth);
    fill(byId("messages"), sequence && element("h3", {}, "Recent messages"), sequence);
  };
}

/**
 * @param {import("replay/main.js").Stage} stage
 * @param {import("replay/geometry.js").Geometry[]} geometries
 */
export function inspector(stage, geometries) {
  const { player } = stage;
  /** @type {{agent: number, show: () => void} | undefined} */
  let shown;
  byId("unchoose").addEventListener("click", () => player.choose(null));
  // A large chart has no room for its transitions, unless it has the page to itself.
  const isRoomy = player.recording.agentCount === 1 || player.recording.charts.every(({ edges }) => edges.length <= 6);
  Object.assign(byId("edges"), { checked: isRoomy });
  addEventListener("resize", () => player.redraw());
  player.panels.push(() => {
    const { agent } = player;
    byId("inspector").hidden = agent === null;
    if (agent === null) return;
    if (shown?.agent !== agent) shown = { agent, show: inspect(stage, geometries, agent) };
    shown.show();
  });
}
