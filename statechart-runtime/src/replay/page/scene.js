// The map of a model without spaces: agents gather at the places that its author has named.

import { openRequests } from "replay/stations.js";
import { NONE } from "replay/recording.js";
import { boxAround } from "replay/viewport.js";

/** While playing, an agent walks to its new place in this many milliseconds. */
const WALK = 350;

/**
 * @param {import("replay/census.js").Census} census
 * @param {HTMLImageElement | null} picture
 * @returns {import("replay/geometry.js").Geometry}
 */
export function scene(census, picture) {
  const { recording } = census;
  const { places } = recording.scenery;
  const numbers = new Map(places.map(({ name }, place) => [name, place]));
  /** An agent's label is `own name (Type#3)`. @param {string} label */
  const byLabel = (label) => numbers.get(label) ?? numbers.get(label.slice(0, Math.max(0, label.lastIndexOf(" ("))));
  const ofStations = recording.stations.map(({ name }) => byLabel(name));
  const ofConfigurations = recording.configurations.map(({ chart, states }) =>
    states
      .map((state) => numbers.get(recording.charts[chart].states[state].name))
      .findLast((place) => place !== undefined),
  );
  const resources = new Set(recording.stations.map(({ agent }) => agent));
  const own = Array.from(recording.agents.name, (_, agent) =>
    resources.has(agent) ? undefined : byLabel(recording.name(agent)),
  );
  /** For each agent, the place of its newest request. @type {Map<number, number>} */
  let requested = new Map();
  /** @type {Map<number, {from: number, to: number, since: number}>} */
  const walks = new Map();

  /** @param {number} agent */
  const placeOf = (agent) => {
    const configuration = census.configuration[agent];
    return own[agent] ?? (configuration === NONE ? undefined : ofConfigurations[configuration]) ?? requested.get(agent);
  };

  return {
    name: "",
    box: picture ? { x: 0, y: 0, width: picture.width, height: picture.height } : boxAround(places, 0.2),
    prepare({ step, isPlaying }) {
      const { holder, step: made } = recording.requests;
      const open = ofStations.flatMap((place, station) =>
        place === undefined ? [] : openRequests(recording, station, step).map((row) => ({ row, place })),
      );
      open.sort((one, other) => made[one.row] - made[other.row]);
      requested = new Map(open.map(({ row, place }) => [holder[row], place]));
      if (!isPlaying) walks.clear();
    },
    locate(agent, _, into) {
      const place = placeOf(agent);
      if (place === undefined) return false;
      const now = performance.now();
      let walk = walks.get(agent);
      if (walk?.to !== place) walks.set(agent, (walk = { from: walk?.to ?? place, to: place, since: now }));
      const [from, to] = [places[walk.from], places[place]];
      const share = from === to ? 1 : Math.min(1, (now - walk.since) / WALK);
      into.x = from.x + share * (to.x - from.x);
      into.y = from.y + share * (to.y - from.y);
      into.spot = share === 1 ? place : -1;
      return true;
    },
    describe: (agent) => places[placeOf(agent) ?? -1]?.name ?? null,
  };
}
