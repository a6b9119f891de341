// Finds agents by name, type or state. Anything in the page can ask for a search with `data-find`.

import { brief } from "replay/clock.js";
import { byId, element, fill } from "replay/dom.js";
import { NONE } from "replay/recording.js";

const MOST_LISTED = 12;

/**
 * @param {import("replay/main.js").Stage} stage
 * @param {boolean} isFew Whether all agents are listed without being asked for.
 */
export function finder({ player, census, palette }, isFew) {
  const { recording } = player;
  const input = /** @type {HTMLInputElement} */ (byId("find"));
  const statesOf = recording.configurations.map(({ chart, states }) =>
    states.map((state) => recording.charts[chart].states[state].name.toLowerCase()),
  );
  const stateNames = new Set(
    recording.charts.flatMap(({ states }) => states.slice(1).map(({ name }) => name.toLowerCase())),
  );
  /** @type {string[] | undefined} */
  let names;
  /** @type {{words: string, named: number[]}} */
  let byName = { words: "", named: [] };

  /** The agents that have these words in their name or type, alive or not. @param {string} words */
  function named(words) {
    if (byName.words !== words) {
      const all = (names ??= Array.from(recording.agents.name, (_, agent) => recording.name(agent).toLowerCase()));
      const types = new Set(
        [...new Set(recording.agents.type)].filter((type) => recording.text(type).toLowerCase().includes(words)),
      );
      const found = [...all.keys()].filter(
        (agent) => all[agent].includes(words) || types.has(recording.agents.type[agent]),
      );
      byName = { words, named: found };
    }
    return byName.named;
  }

  /** Takes a name, a state, or as the legend has it, a type, a colon and a state. @param {string} words */
  function search(words) {
    const alive = [...census.alive];
    if (words === "") return alive;
    const colon = words.lastIndexOf(": ");
    const state = words.slice(colon < 0 ? 0 : colon + 2);
    const isExact = stateNames.has(state);
    const matches = statesOf.map((states) => states.some((name) => (isExact ? name === state : name.includes(words))));
    const isInState = (/** @type {number} */ agent) =>
      census.configuration[agent] !== NONE && matches[census.configuration[agent]];
    const isAlive = (/** @type {number} */ agent) => recording.isAlive(agent, player.step);
    if (isExact && colon >= 0)
      return named(words.slice(0, colon)).filter((agent) => isAlive(agent) && isInState(agent));
    const found = named(words);
    const exact = found.filter((agent) => names?.[agent] === words);
    return [...new Set([...exact, ...alive.filter(isInState), ...found.filter(isAlive), ...found])];
  }

  /** A button for each type of agent that is there now. */
  function typeButtons() {
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const agent of census.alive)
      counts.set(recording.agents.type[agent], (counts.get(recording.agents.type[agent]) ?? 0) + 1);
    return [...counts]
      .toSorted(([one], [other]) => one - other)
      .slice(0, MOST_LISTED)
      .map(([type, count]) => {
        const name = recording.text(type);
        return element(
          "button",
          { class: "chip", "data-find": name },
          element("span", {}, name),
          element("b", {}, brief(count)),
        );
      });
  }

  player.panels.push(() => {
    const words = input.value.trim().toLowerCase();
    const isListed = words !== "" || isFew;
    const found = isListed ? search(words) : [];
    const more = found.length - MOST_LISTED;
    fill(
      byId("found"),
      ...found.slice(0, MOST_LISTED).map((agent) => palette.chip(agent, player, "state")),
      ...(isListed || player.agent !== null ? [] : typeButtons()),
    );
    fill(
      byId("found-count"),
      more > 0
        ? `and ${brief(more)} more`
        : words !== "" && found.length === 0 && "No agent has that name, or is in that state now.",
    );
  });
  input.addEventListener("input", () => player.redraw());
  input.addEventListener("keydown", ({ key }) => {
    const first = key === "Enter" ? search(input.value.trim().toLowerCase())[0] : undefined;
    if (first !== undefined) player.choose(first);
    if (first !== undefined || key === "Escape") input.blur();
  });
  document.addEventListener("click", ({ target }) => {
    const asking = /** @type {Element} */ (target).closest("[data-agent], [data-find]");
    if (asking?.hasAttribute("data-agent")) player.choose(Number(asking.getAttribute("data-agent")));
    if (!asking?.hasAttribute("data-find")) return;
    input.value = asking.getAttribute("data-find") ?? "";
    input.scrollIntoView({ block: "nearest" });
    player.redraw();
  });
  byId("finder").hidden = recording.agentCount < 2 && player.agent !== null;
}
