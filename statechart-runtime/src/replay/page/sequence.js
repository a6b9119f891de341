// A sequence diagram of an agent's recent messages.

import { timeWriter } from "replay/clock.js";
import { svg } from "replay/dom.js";
import { messagesOf } from "replay/history.js";
import { FATES, NONE, lastAtMost, leafNames } from "replay/recording.js";

const MOST_MESSAGES = 10;
const MOST_PEERS = 3;
/** In pixels. */
const ROW = 30;
const HEAD = 26;
const GUTTER = 52;
const LETTER = 6.1;
/** The lifeline that further peers share. */
const OTHERS = -1;

/** @param {string} text @param {number} width */
function clip(text, width) {
  const letters = [...text];
  const most = Math.max(2, Math.floor(width / LETTER));
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("")}…`;
}

/**
 * Gives a function that draws the diagram up to a step, or gives null if there is no message yet.
 * @param {import("replay/recording.js").Recording} recording
 * @param {number} agent
 */
export function sequenceOf(recording, agent) {
  const { messages, times, text } = recording;
  const write = timeWriter(recording);
  const all = messagesOf(recording, agent);
  const steps = all.map(({ row }) => messages.step[row]);

  /** @param {number} step @param {number} width */
  return (step, width) => {
    const end = lastAtMost(steps, step) + 1;
    const recent = all.slice(Math.max(0, end - MOST_MESSAGES), end);
    if (recent.length === 0) return null;
    const isOutput = (/** @type {number} */ row) => FATES[messages.fate[row]] === "emitted";
    const peers = new Set(
      recent.toReversed().flatMap(({ row, key }) => (isOutput(row) ? [] : [key, messages.sender[row]])),
    );
    peers.delete(agent);
    const named = [...peers]
      .slice(0, peers.size > MOST_PEERS ? MOST_PEERS - 1 : MOST_PEERS)
      .toSorted((one, other) => one - other);
    // What comes from outside enters at the left, and peers stand to the right.
    const lines = [...named.filter((peer) => peer === NONE), agent, ...named.filter((peer) => peer !== NONE)];
    if (peers.size > named.length) lines.push(OTHERS);
    const spacing = (width - GUTTER) / (lines.length + (lines.at(-1) === agent ? 0.6 : 0));
    const xOf = (/** @type {number} */ who) =>
      GUTTER + spacing * (0.5 + lines.indexOf(lines.includes(who) ? who : OTHERS));
    const stranger = document.getElementById("only") ? "others" : "outside";

    let y = HEAD;
    const rows = recent.map(({ row, key }) => {
      const [fate, label, at] = [FATES[messages.fate[row]], text(messages.text[row]), messages.step[row]];
      const from = xOf(isOutput(row) ? agent : messages.sender[row]);
      const isLoop = !isOutput(row) && messages.sender[row] === key;
      const to = isOutput(row) || isLoop ? from + 0.45 * spacing : xOf(key);
      const back = Math.sign(from - to) * 7;
      y += ROW;
      const shape = isLoop
        ? `M${from} ${y - 3}h24v7h-24m6 -3l-6 3l6 3`
        : `M${from} ${y}H${to}${fate === "lost" ? "m-4 -4l8 8m0 -8l-8 8" : `m${back} -4l${-back} 4l${back} 4`}`;
      const caption = ["handled", "emitted"].includes(fate) ? label : `${label} (${fate})`;
      const left = Math.min(from, to) + 6;
      const sent = Number.isNaN(messages.sent[row]) ? "" : `, sent at ${write(messages.sent[row])}`;
      const parts = [
        svg("title", {}, `${label}: ${fate}${sent}`),
        svg("text", { class: "time", x: 0, y: y + 3 }, write(times[at], true)),
        svg("path", { d: shape }),
        svg("text", { class: "label", x: left, y: y - 6 }, clip(caption, width - left)),
      ];
      const [before, after] = [at - 1, at].map((when) => recording.configurationAt(agent, when));
      if (key === agent && before !== after && !isOutput(row)) {
        const state = clip(leafNames(recording, after).join(", "), 1.6 * spacing);
        const half = (LETTER * state.length) / 2 + 7;
        const x = Math.min(width - half, Math.max(half, xOf(agent)));
        parts.push(
          svg("rect", { x: x - half, y: y + 7, width: 2 * half, height: 17, rx: 5 }),
          svg("text", { class: "middle", x, y: y + 19.5 }, state),
        );
        y += 18;
      }
      return svg("g", { class: `message ${fate}${at === step ? " now" : ""}` }, ...parts);
    });
    const lifelines = lines.flatMap((who) => {
      const name = who === OTHERS ? "others" : who === NONE ? stranger : recording.name(who);
      const head = {
        class: `middle head${who === agent ? " own" : ""}`,
        x: xOf(who),
        y: 14,
        "data-agent": who !== OTHERS && who !== NONE && who,
      };
      return [
        svg("path", { class: "lifeline", d: `M${xOf(who)} ${HEAD - 4}V${y + 10}` }),
        svg("text", head, svg("title", {}, name), clip(name, spacing - 6)),
      ];
    });
    return svg(
      "svg",
      { class: "sequence", viewBox: `0 0 ${width} ${y + 12}`, role: "img", "aria-label": "Recent messages" },
      ...lifelines,
      ...rows,
    );
  };
}
