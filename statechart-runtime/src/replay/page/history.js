// What one agent has done.

import { rowsOf } from "replay/recording.js";

/** @typedef {import("replay/recording.js").Recording} Recording */

/**
 * The rows of a table in which a column names an agent, each with its key.
 * @param {import("replay/recording.js").Table} table
 * @param {Uint32Array} column
 * @param {number} agent
 */
function mentions({ starts }, column, agent) {
  const found = [];
  for (let row = column.indexOf(agent), key = 0; row >= 0; row = column.indexOf(agent, row + 1)) {
    while (starts[key + 1] <= row) key++;
    found.push({ row, key });
  }
  return found;
}

/**
 * Its requests, each with the station that it is made of.
 * @param {Recording} recording
 * @param {number} agent
 */
export function requestsOf({ requests }, agent) {
  return mentions(requests, requests.holder, agent);
}

/**
 * The messages to it and from it in the order of arrival, each with its receiver.
 * @param {Recording} recording
 * @param {number} agent
 */
export function messagesOf({ messages }, agent) {
  const all = mentions(messages, messages.sender, agent).filter(({ key }) => key !== agent);
  const [first, end] = rowsOf(messages, agent);
  for (let row = first; row < end; row++) all.push({ row, key: agent });
  return all.toSorted((one, other) => messages.step[one.row] - messages.step[other.row] || one.row - other.row);
}

/**
 * The steps in which anything about it has changed, in order. For a resource, requests count too.
 * @param {Recording} recording
 * @param {number} agent
 */
export function eventSteps(recording, agent) {
  const { agents, states, transitions, messages, timers, mail, data, spaces, requests, stations } = recording;
  const steps = new Set([agents.born[agent], agents.gone[agent]]);
  for (const table of [states, transitions, messages, timers, mail, data, ...spaces.map((space) => space.moves)]) {
    const [first, end] = rowsOf(table, agent);
    for (const step of table.step.subarray(first, end)) steps.add(step);
  }
  const rows = requestsOf(recording, agent).map(({ row }) => row);
  const station = stations.findIndex((one) => one.agent === agent);
  const [first, end] = station < 0 ? [0, 0] : rowsOf(requests, station);
  for (let row = first; row < end; row++) rows.push(row);
  for (const row of rows) steps.add(requests.step[row]).add(requests.ended[row]);
  // What was so before the window of time is no event in it.
  return Uint32Array.from(steps)
    .filter((step) => recording.times[step] >= recording.start)
    .toSorted();
}
