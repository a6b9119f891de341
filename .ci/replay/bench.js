// Times the pages that `cargo bench --bench replay` has written.

import { loadavg } from "node:os";
import { launch, open } from "./browser.js";

const SEEKS = 40;
const PLAYED_SECONDS = 5;

/** @type {(times: number[], share: number) => string} */
const percentile = (times, share) =>
  times.toSorted((one, other) => one - other)[Math.ceil(share * times.length) - 1].toFixed(0);

/** @param {import("playwright-core").Browser} browser @param {string} name */
async function measure(browser, name) {
  const { tab, parts, faults } = await open(browser, name);
  const opened = await tab.evaluate(() => performance.now());
  const { seeks, frames, agents } = await parts.evaluate(
    async ({ player, census }, [count, seconds]) => {
      // A message that is posted during a frame arrives once that frame has been painted.
      const painted = () =>
        new Promise((done) =>
          requestAnimationFrame(() => {
            const { port1, port2 } = new MessageChannel();
            port1.addEventListener("message", done);
            port1.start();
            port2.postMessage(null);
          }),
        );
      const { start, end } = player.recording;
      const times = { seeks: /** @type {number[]} */ ([]), frames: /** @type {number[]} */ ([]) };
      player.choose(0);
      for (let seek = 1; seek <= count; seek++) {
        const began = performance.now();
        player.seek(start + ((seek * 0.618) % 1) * (end - start));
        await painted();
        times.seeks.push(performance.now() - began);
      }
      player.seek(start);
      player.play(true);
      for (let last = performance.now(), until = last + 1000 * seconds; last < until;) {
        await new Promise(requestAnimationFrame);
        times.frames.push(performance.now() - last);
        last = performance.now();
      }
      return { ...times, agents: census.alive.length };
    },
    [SEEKS, PLAYED_SECONDS],
  );
  await tab.close();
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return {
    agents,
    "opens, ms": opened.toFixed(0),
    "median seek, ms": percentile(seeks, 0.5),
    "slowest seek, ms": percentile(seeks, 1),
    "frames a second": (frames.length / PLAYED_SECONDS).toFixed(0),
    "95% of frames, ms": percentile(frames, 0.95),
  };
}

const browser = await launch();
const names = process.argv.length > 2 ? process.argv.slice(2) : ["walkers", "hoppers", "limit"];
/** @type {Record<string, object>} */
const rows = {};
for (const name of names) rows[name] = await measure(browser, name);
await browser.close();
console.table(rows);
console.log(`Chromium ${browser.version()}; the load was ${loadavg()[0].toFixed(1)}`);
