// The bar that plays, steps and seeks, and the keys that do the same.

import { brief, dayAndTime, roundDown, timeWriter, withUnit } from "replay/clock.js";
import { byId, element, fill } from "replay/dom.js";

/** How many slower speeds than the first are on offer. */
const SLOWER = 9;
/** A key that skips takes this share of the recording. */
const SKIP = 0.02;

/** Round speeds, up to one that takes about a second. @param {import("replay/player.js").Player} player */
function speedsFor({ speed, recording }) {
  const speeds = [speed];
  while (speeds.length <= SLOWER) speeds.unshift(roundDown(0.9 * speeds[0]));
  for (let next = roundDown(2.6 * speed); next <= recording.end - recording.start; next = roundDown(2.6 * next))
    speeds.push(next);
  return speeds;
}

/** @param {import("replay/player.js").Player} player */
export function controls(player) {
  const { recording } = player;
  const { start, end, unit } = recording;
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
  const [speeds, write] = [speedsFor(player), timeWriter(recording)];
  speed.append(...speeds.map((one) => element("option", {}, `${withUnit(brief(one), unit)} per second`)));
  /** @param {number} place */
  const setSpeed = (place) => {
    speed.selectedIndex = Math.min(speeds.length - 1, Math.max(0, place));
    player.speed = speeds[speed.selectedIndex];
  };
  setSpeed(SLOWER);

  byId("play").addEventListener("click", () => player.play(!player.isPlaying));
  byId("previous").addEventListener("click", () => player.stepToEvent(-1));
  byId("next").addEventListener("click", () => player.stepToEvent(1));
  slider.addEventListener("input", () =>
    player.seek(slider.valueAsNumber === 1 ? end : start + slider.valueAsNumber * (end - start)),
  );
  speed.addEventListener("change", () => setSpeed(speed.selectedIndex));

  /** @type {(direction: 1 | -1, event: KeyboardEvent) => void} */
  const move = (direction, { shiftKey }) =>
    shiftKey ? player.seek(player.time + direction * SKIP * (end - start)) : player.stepToEvent(direction);
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const keys = {
    " ": () => player.play(!player.isPlaying),
    ArrowLeft: (event) => move(-1, event),
    ArrowRight: (event) => move(1, event),
    Home: () => player.seek(start),
    End: () => player.seek(end),
    "+": () => setSpeed(speed.selectedIndex + 1),
    "=": () => setSpeed(speed.selectedIndex + 1),
    "-": () => setSpeed(speed.selectedIndex - 1),
    "/": () => byId("find").focus(),
    Escape: () => player.choose(null),
  };
  // A button that the mouse has pressed keeps the focus, but the space bar is still to play.
  document.addEventListener(
    "click",
    ({ target, detail }) =>
      detail > 0 &&
      /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest("button, [type=checkbox]"))?.blur(),
  );
  document.addEventListener("keydown", (event) => {
    const own = event.key === " " ? "#find, select, button, [type=checkbox]" : "#find, select";
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !keys[event.key] ||
      /** @type {Element} */ (event.target).matches(own)
    )
      return;
    event.preventDefault();
    keys[event.key](event);
  });

  player.everyFrame.push(() => {
    slider.valueAsNumber = (player.time - start) / (end - start) || 0;
    fill(byId("time"), write(player.time));
    fill(byId("day"), dayAndTime(recording, player.time));
  });
  player.panels.push(() => {
    slider.setAttribute("aria-valuetext", write(player.time));
    byId("play").setAttribute("aria-label", player.isPlaying ? "Pause" : "Play");
    byId("previous").setAttribute("aria-disabled", String(player.nextEvent(-1) === undefined));
    byId("next").setAttribute("aria-disabled", String(player.nextEvent(1) === undefined));
  });
}
