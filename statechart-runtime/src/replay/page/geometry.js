// Where agents are in a grid or on a plane, and what a map needs to know of any kind of space.

import { brief } from "replay/clock.js";
import { rowFinder } from "replay/recording.js";

/**
 * Agents that share a `spot` are spread around it. -1 is none.
 * @typedef {{x: number, y: number, spot: number}} Position
 * @typedef {import("replay/player.js").Player} Player
 * @typedef {object} Geometry
 * @property {string} name
 * @property {import("replay/viewport.js").Box} box
 * @property {number} [cell] The side of a cell, if it has cells.
 * @property {(player: Player) => void} [prepare] Comes before the agents of a frame are located.
 * @property {(agent: number, player: Player, into: Position) => boolean} locate False if it is not here.
 * @property {(agent: number, player: Player) => string | null} describe
 * @property {(step: number) => number} [version] Changes when `paint` would paint something else.
 * @property {(pen: CanvasRenderingContext2D, view: import("replay/viewport.js").Viewport, step: number) => void} [paint]
 */

/** While playing, a jump is drawn as a glide of at most this many seconds, which ends at its time. */
const GLIDE = 0.5;

/**
 * How much of the way of a row of moves lies behind the agent.
 * @param {import("replay/recording.js").Moves} moves
 * @param {number} row
 * @param {Player} player
 */
export function progress(moves, row, { recording, time }) {
  if (moves.until[row] === 0) return 0;
  const began = recording.clockAt(recording.times[moves.step[row]]);
  return Math.min(1, (recording.clockAt(time) - began) / (moves.until[row] - began));
}

/**
 * How far a standing agent has glided towards its next row. It is 0 unless the replay is playing.
 * @param {import("replay/recording.js").Moves} moves
 * @param {number} agent
 * @param {number} row
 * @param {Player} player
 */
export function glide(moves, agent, row, { recording: { times }, time, isPlaying, speed }) {
  const isLast = row + 1 === moves.starts[agent + 1];
  if (!isPlaying || isLast || moves.until[row] !== 0 || Number.isNaN(moves.x[row + 1])) return 0;
  const due = times[moves.step[row + 1]];
  return Math.max(0, 1 - (due - time) / Math.min(due - times[moves.step[row]], GLIDE * speed)) || 0;
}

/**
 * @param {import("replay/recording.js").Space} space
 * @returns {Geometry}
 */
export function gridOrPlane({ name, kind, size: [width, height], isWrapped, moves }) {
  const moveRow = rowFinder(moves);
  const isGrid = kind === "grid";
  /** @type {(value: number, side: number) => number} */
  const wrap = (value, side) =>
    isWrapped && (value < 0 || value > side) ? value - side * Math.floor(value / side) : value;
  /** @type {(distance: number, side: number) => number} */
  const shortest = (distance, side) => (isWrapped ? distance - side * Math.round(distance / side) : distance);

  /** @type {Geometry["locate"]} */
  function locate(agent, player, into) {
    const row = moveRow(agent, player.step);
    if (row < 0 || Number.isNaN(moves.x[row])) return false;
    let x = moves.x[row];
    let y = moves.y[row];
    const glided = glide(moves, agent, row, player);
    into.spot = isGrid && glided === 0 ? y * width + x : -1;
    if (glided > 0) {
      x += glided * shortest(moves.x[row + 1] - x, width);
      y += glided * shortest(moves.y[row + 1] - y, height);
    } else {
      const share = progress(moves, row, player);
      x += share * (moves.u[row] - x);
      y += share * (moves.v[row] - y);
    }
    into.x = wrap(isGrid ? x + 0.5 : x, width);
    into.y = wrap(isGrid ? y + 0.5 : y, height);
    return true;
  }

  return {
    name,
    box: { x: 0, y: 0, width, height },
    cell: isGrid ? 1 : undefined,
    locate,
    describe(agent, player) {
      const at = { x: 0, y: 0, spot: -1 };
      if (!locate(agent, player, at)) return null;
      return isGrid ? `cell (${Math.floor(at.x)}, ${Math.floor(at.y)})` : `(${brief(at.x)}; ${brief(at.y)})`;
    },
    paint(pen, { left, top, scale, width: right, height: bottom }) {
      pen.beginPath();
      if (isGrid && scale >= 12) {
        for (let x = Math.max(1, Math.ceil(-left / scale)); x < width && left + scale * x < right; x++) {
          pen.moveTo(left + scale * x, top);
          pen.lineTo(left + scale * x, top + scale * height);
        }
        for (let y = Math.max(1, Math.ceil(-top / scale)); y < height && top + scale * y < bottom; y++) {
          pen.moveTo(left, top + scale * y);
          pen.lineTo(left + scale * width, top + scale * y);
        }
      }
      pen.strokeStyle = "#1b243314";
      pen.stroke();
      pen.strokeStyle = "#b4bcc9";
      pen.strokeRect(left, top, scale * width, scale * height);
    },
  };
}
