// The recording as contents.rs describes it, and how to look things up in it.
//
// A run is a series of steps. Each row of a table has a key, such as an agent, and holds from its
// step until the next row of that key.

/**
 * @typedef {{starts: Uint32Array, step: Uint32Array}} Table
 * @typedef {{time: number, step: number}} Moment
 * @typedef {{name: string, parent: number | null, isLeaf: boolean, lane: number}} State
 * @typedef {object} Chart
 * @property {string} name
 * @property {State[]} states
 * @property {{state: number, text: string}[]} triggers
 * @property {{from: number, to: number, trigger: number}[]} edges
 * @typedef {{chart: number, states: number[], isRunning: boolean}} Configuration
 * @typedef {Table & Record<"x" | "y" | "u" | "v", Float32Array> & {until: Float64Array}} Moves
 * @typedef {object} Space
 * @property {string} name
 * @property {"grid" | "plane" | "network"} kind
 * @property {[number, number]} size
 * @property {boolean} isWrapped
 * @property {([number, number] | null)[]} nodes
 * @property {Moves} moves
 * @typedef {{name: string, x: number, y: number}} Place
 * @typedef {object} Scenery
 * @property {Place[]} places
 * @property {[string, string][]} markers
 * @property {[string, number[]][]} colours
 * @property {{type: string, bytes: Uint8Array<ArrayBuffer>} | null} background
 * @typedef {object} Contents
 * @property {number} start
 * @property {number} end
 * @property {number | "move" | "step" | null} unit The seconds in a time of 1, or what it counts.
 * @property {{time: number, agents: number[]} | null} failure
 * @property {Scenery} scenery
 * @property {Float64Array} times Of each step.
 * @property {{bytes: Uint8Array, ends: Uint32Array}} texts
 * @property {Record<"name" | "type" | "born" | "gone", Uint32Array>} agents
 * @property {Chart[]} charts
 * @property {Configuration[]} configurations
 * @property {Table & {configuration: Uint32Array}} states
 * @property {Table & Record<"chart" | "edge", Uint32Array>} transitions
 * @property {Table & Record<"sender" | "text" | "fate", Uint32Array> & {sent: Float64Array}} messages
 * @property {Table & {trigger: Uint32Array, due: Float64Array}} timers
 * @property {Table & Record<"count" | "text", Uint32Array>} mail
 * @property {Table & Record<"text" | "ofStates", Uint32Array>} data
 * @property {Space[]} spaces
 * @property {{name: string, space: number, fill: number}[]} layers
 * @property {Table & Record<"cell" | "text", Uint32Array>} cells
 * @property {Table & Record<"from" | "to" | "exists", Uint32Array>} links
 * @property {{name: string, agent: number}[]} stations
 * @property {Table & Record<"holder" | "verb" | "ended", Uint32Array>} requests
 * @property {{name: string, station: number | null}[]} series
 * @property {Table & {value: Float64Array}} values
 * @typedef {ReturnType<typeof read>} Recording
 */

/** No agent, text, trigger or step. */
export const NONE = 0xffffffff;
export const FATES = ["lost", "kept", "handled", "ignored", "emitted"];

/**
 * The last position from `first` and before `end` whose value is at most `value`, or `first - 1`.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function lastAtMost(sorted, value, first = 0, end = sorted.length) {
  while (first < end) {
    const middle = (first + end) >>> 1;
    if (sorted[middle] <= value) first = middle + 1;
    else end = middle;
  }
  return first - 1;
}

/**
 * The first row of a key, and one past its last.
 * @param {Table} table
 * @param {number} key
 */
export function rowsOf({ starts }, key) {
  return key + 1 < starts.length ? [starts[key], starts[key + 1]] : [0, 0];
}

/**
 * The row of a key that holds at a step, or -1.
 * @param {Table} table
 * @param {number} key
 * @param {number} step
 */
export function rowAt(table, key, step) {
  if (key + 1 >= table.starts.length) return -1;
  const first = table.starts[key];
  const row = lastAtMost(table.step, step, first, table.starts[key + 1]);
  return row < first ? -1 : row;
}

/**
 * Gives `rowAt` for one table. It remembers each key's last answer, which while playing mostly holds.
 * @param {Table} table
 */
export function rowFinder(table) {
  /** For each key: a row, and the steps from which and until which it holds. */
  const known = new Int32Array(3 * table.starts.length);
  /** @type {(key: number, step: number) => number} */
  return (key, step) => {
    if (key + 1 >= table.starts.length) return -1;
    if (known[3 * key + 1] <= step && step < known[3 * key + 2]) return known[3 * key];
    const row = rowAt(table, key, step);
    const next = row < 0 ? table.starts[key] : row + 1;
    known[3 * key] = row;
    known[3 * key + 1] = row < 0 ? -1 : table.step[row];
    known[3 * key + 2] = next < table.starts[key + 1] ? table.step[next] : 2 ** 31 - 1;
    return row;
  };
}

/** @param {Contents} contents */
export function read(contents) {
  const { agents, texts, times } = contents;
  // If the clock never moved, as in a machine without timers, the page counts steps instead.
  const frozenAt = contents.start === contents.end && times.length > 1 ? contents.start : null;
  const axis = frozenAt === null ? {} : { start: 0, end: times.length - 1, unit: /** @type {const} */ ("step") };
  if (frozenAt !== null) times.forEach((_, step) => (times[step] = step));
  const stateRow = rowFinder(contents.states);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  /** @param {number} number */
  const text = (number) => decoder.decode(texts.bytes.subarray(texts.ends[number - 1] ?? 0, texts.ends[number]));
  return {
    ...contents,
    ...axis,
    ownUnit: contents.unit,
    agentCount: agents.name.length,
    text,
    /** @param {number} agent */
    name: (agent) => (agent === NONE ? "not recorded" : text(agents.name[agent])),
    /** What the model's clock shows at a time of the page. @param {number} time */
    clockAt: (time) => frozenAt ?? time,
    /** @param {number} agent @param {number} step */
    isAlive: (agent, step) => agents.born[agent] <= step && step < agents.gone[agent],
    /** The number of an agent's configuration, or NONE. @param {number} agent @param {number} step */
    configurationAt(agent, step) {
      const row = stateRow(agent, step);
      return row < 0 ? NONE : contents.states.configuration[row];
    },
    /** @param {number} series @param {number} step */
    valueAt: (series, step) => contents.values.value[rowAt(contents.values, series, step)] ?? 0,
  };
}

/**
 * The names of the innermost active states.
 * @param {Recording} recording
 * @param {number} configuration
 */
export function leafNames({ charts, configurations }, configuration) {
  if (configuration === NONE) return [];
  const { chart, states } = configurations[configuration];
  const all = charts[chart].states;
  const leaves = states.filter((state) => !states.some((other) => all[other].parent === state));
  return leaves.map((state) => all[state].name);
}
