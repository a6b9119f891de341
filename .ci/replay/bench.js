// Times the pages that `cargo bench --bench replay` has written.

import { loadavg } from "node:os";
import { launch, open } from "./browser.js";

/** @typedef {import("./browser.js").Parts} Parts */

const SEEKS = 30;
const FRAMES = 100;

/** @type {(times: number[], share: number) => string} */
const percentile = (times, share) =>
  times.toSorted((one, other) => one - other)[Math.ceil(share * times.length) - 1].toFixed(0);

/** Runs in the page, and gives the milliseconds of each seek. @type {(parts: Parts, count: number) => Promise<number[]>} */
async function seek({ player }, count) {
  const { start, end } = player.recording;
  const times = [];
  player.choose(0);
  for (let turn = 1; turn <= count; turn++) {
    const began = performance.now();
    player.seek(start + ((turn * 0.618) % 1) * (end - start));
    // A task that is queued during a frame runs once that frame has been painted.
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - began);
  }
  return times;
}

/** The same for each frame while playing. @type {(parts: Parts, count: number) => Promise<number[]>} */
async function play({ player }, count) {
  const times = [];
  player.seek(player.recording.start);
  player.play(true);
  for (let last = performance.now(); times.length < count; last = performance.now()) {
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - last);
  }
  return times;
}

/** @param {string} name */
async function measure(name) {
  const browser = await launch();
  const session = await browser.newBrowserCDPSession();
  let used = 0;
  /** The milliseconds that all of Chromium's processes have used since the last call. Other programs change it little. */
  async function processorTime() {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const before = used;
    used = 1000 * processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    return used - before;
  }

  // The browser's own start is no part of opening a page.
  await browser.newPage();
  await processorTime();
  const { tab, parts, faults } = await open(browser, name);
  const [opened, opening] = [await tab.evaluate(() => performance.now()), await processorTime()];
  const [seeks, seeking] = [await parts.evaluate(seek, SEEKS), await processorTime()];
  const [frames, playing] = [await parts.evaluate(play, FRAMES), await processorTime()];
  await browser.close();
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return {
    opening: `${opened.toFixed(0)} (${opening.toFixed(0)})`,
    "median seek": `${percentile(seeks, 0.5)} (${(seeking / SEEKS).toFixed(0)})`,
    "slowest seek": percentile(seeks, 1),
    "median frame": `${percentile(frames, 0.5)} (${(playing / FRAMES).toFixed(0)})`,
    "95% of frames": percentile(frames, 0.95),
  };
}

const names = process.argv.length > 2 ? process.argv.slice(2) : ["walkers", "hoppers", "limit"];
/** @type {Record<string, object>} */
const rows = {};
for (const name of names) rows[name] = await measure(name);
console.table(rows);
console.log(`In milliseconds, with the mean processor time in brackets. The load was ${loadavg()[0].toFixed(1)}.`);
