// A network as a map: its nodes, its links, and the agents at them and on them.

import { glide, progress } from "replay/geometry.js";
import { rowAt, rowFinder, rowsOf } from "replay/recording.js";
import { boxAround } from "replay/viewport.js";

/** @typedef {{x: number, y: number}} Point */

/** A layout keeps each node at its distance from this many others, and from its neighbours. */
const LANDMARKS = 24;
/** The pulls that a layout may take, which is about a third of a second. */
const PULLS = 2e7;
const MOST_LINKS_DRAWN = 100_000;

/**
 * The number of links from one node to each. What it cannot reach counts as a little beyond the rest.
 * @param {number[][]} neighbours
 * @param {number} origin
 */
function hopsFrom(neighbours, origin) {
  const hops = new Int32Array(neighbours.length).fill(-1);
  const queue = [origin];
  hops[origin] = 0;
  for (const node of queue) {
    for (const next of neighbours[node]) {
      if (hops[next] >= 0) continue;
      hops[next] = hops[node] + 1;
      queue.push(next);
    }
  }
  const beyond = hops[queue[queue.length - 1]] + 2;
  return hops.map((count) => (count < 0 ? beyond : count));
}

/**
 * Points whose distances resemble those along the links.
 * @param {number[][]} neighbours
 */
function layOut(neighbours) {
  const count = neighbours.length;
  const points = neighbours.map((_, node) => {
    const angle = (2 * Math.PI * node) / count;
    return { x: Math.sqrt(count) * Math.cos(angle), y: Math.sqrt(count) * Math.sin(angle) };
  });
  const landmarks = Math.min(count, LANDMARKS);
  const rounds = Math.min(60, Math.floor(PULLS / neighbours.reduce((sum, all) => sum + all.length + landmarks, 1)));
  const origins = Array.from({ length: rounds && landmarks }, (_, place) => Math.floor((place * count) / landmarks));
  const hops = origins.map((origin) => hopsFrom(neighbours, origin));
  /** @type {(point: Point, other: Point, distance: number, strength: number) => void} */
  const pull = (point, other, distance, strength) => {
    const x = other.x - point.x;
    const y = other.y - point.y;
    const share = strength * (1 - distance / (Math.sqrt(x * x + y * y) || distance || 1));
    point.x += share * x;
    point.y += share * y;
  };
  for (let round = 0; round < rounds; round++) {
    const strength = 0.5 * 0.02 ** (round / rounds);
    points.forEach((point, node) => {
      origins.forEach((origin, place) => pull(point, points[origin], hops[place][node], strength));
      for (const next of neighbours[node]) pull(point, points[next], 1, strength);
    });
  }
  return points;
}

/**
 * @param {import("replay/recording.js").Recording} recording
 * @param {number} number
 * @returns {import("replay/geometry.js").Geometry}
 */
export function network({ spaces, links, scenery }, number) {
  const { name, nodes, moves } = spaces[number];
  const [first, end] = rowsOf(links, number);
  const moveRow = rowFinder(moves);
  const given = nodes.flatMap((point) => (point ? [{ x: point[0], y: point[1] }] : []));
  /** @type {Point[]} */
  let points;
  if (given.length > 0) {
    // Nodes without a point go in a row below the others.
    const { x, y, width, height } = boxAround(given);
    points = nodes.map((point, node) =>
      point ? { x: point[0], y: point[1] } : { x: x + (width * node) / nodes.length, y: y + height },
    );
  } else {
    const neighbours = nodes.map(() => /** @type {number[]} */ ([]));
    for (let row = first; row < end; row++) {
      neighbours[links.from[row]].push(links.to[row]);
      neighbours[links.to[row]].push(links.from[row]);
    }
    points = layOut(neighbours);
  }
  /** @type {(row: number, player: import("replay/player.js").Player) => number} */
  const shareOf = (row, player) => moves.u[row] + progress(moves, row, player) * (moves.v[row] - moves.u[row]);
  /** @type {(agent: number, step: number) => number} */
  const rowOf = (agent, step) => {
    const row = moveRow(agent, step);
    return row < 0 || Number.isNaN(moves.x[row]) ? -1 : row;
  };

  return {
    name,
    box: boxAround([...points, ...(number === 0 ? scenery.places : [])], scenery.places.length > 0 ? 0.1 : 0.05),
    locate(agent, player, into) {
      const row = rowOf(agent, player.step);
      if (row < 0) return false;
      const isAtNode = moves.x[row] === moves.y[row];
      const glided = isAtNode ? glide(moves, agent, row, player) : 0;
      const from = points[moves.x[row]];
      const to = points[glided > 0 ? moves.x[row + 1] : moves.y[row]];
      const share = glided || shareOf(row, player);
      into.x = from.x + share * (to.x - from.x);
      into.y = from.y + share * (to.y - from.y);
      into.spot = from === to ? moves.x[row] : -1;
      return true;
    },
    describe(agent, player) {
      const row = rowOf(agent, player.step);
      if (row < 0) return null;
      if (moves.x[row] === moves.y[row]) return `node ${moves.x[row]}`;
      return `${Math.round(100 * shareOf(row, player))}% of the way from node ${moves.x[row]} to ${moves.y[row]}`;
    },
    version: (step) => rowAt(links, number, step),
    paint(pen, { left, top, scale }, step) {
      const present = new Set();
      for (let row = first; row < end && links.step[row] <= step; row++) {
        present[links.exists[row] ? "add" : "delete"](links.from[row] * points.length + links.to[row]);
      }
      const isSparse = points.length <= 400;
      pen.strokeStyle = pen.fillStyle = isSparse ? "#c3cad6" : "#e3e7ee";
      pen.lineWidth = isSparse ? 2 : 1;
      for (const link of [...present].slice(0, MOST_LINKS_DRAWN)) {
        const [from, to] = [points[Math.floor(link / points.length)], points[link % points.length]];
        pen.beginPath();
        pen.moveTo(left + scale * from.x, top + scale * from.y);
        pen.lineTo(left + scale * to.x, top + scale * to.y);
        pen.stroke();
      }
      for (const { x, y } of isSparse ? points : []) {
        pen.beginPath();
        pen.arc(left + scale * x, top + scale * y, 3, 0, 2 * Math.PI);
        pen.fill();
      }
    },
  };
}
