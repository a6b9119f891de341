// Keeps the moment and the chosen agent in the address, so that a link leads to them.

import { lastAtMost } from "replay/recording.js";

/** Browsers limit how often a page may change its address. In milliseconds. */
const PERIOD = 400;

/** Goes to what the address names, if anything. @type {(player: import("replay/player.js").Player, address: string) => void} */
function follow(player, address) {
  const { recording } = player;
  const asked = new URLSearchParams(new URL(address).hash.slice(1));
  const [time, step] = ["t", "step"].map((name) => Number.parseFloat(asked.get(name) ?? ""));
  if (!Number.isNaN(time)) player.seek(time, step);
  if (asked.has("t") || asked.has("agent")) {
    const name = asked.get("agent");
    const agent = name === null ? -1 : recording.agents.name.findIndex((text) => recording.text(text) === name);
    player.choose(agent < 0 ? null : agent);
  }
}

/** @param {import("replay/player.js").Player} player */
function describe({ recording, time, step, agent }) {
  const parts = new URLSearchParams({ t: String(time) });
  if (step !== lastAtMost(recording.times, time)) parts.set("step", String(step));
  if (agent !== null) parts.set("agent", recording.name(agent));
  return `#${parts}`;
}

/** @param {import("replay/player.js").Player} player */
export function keepAddress(player) {
  follow(player, location.href);
  let [written, isDue] = [describe(player), false];
  // The timer below may have written the address again before the event arrives.
  addEventListener("hashchange", ({ newURL }) => follow(player, newURL));
  player.panels.push(() => {
    if (isDue || describe(player) === written) return;
    isDue = true;
    setTimeout(() => {
      [written, isDue] = [describe(player), false];
      history.replaceState(null, "", written);
    }, PERIOD);
  });
}
