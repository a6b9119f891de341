// Opens the pages that the tests and the benchmark have written, in headless Chromium.

import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Tab */
/** @typedef {typeof import("replay/main.js").page} Parts */

export const FOLDER = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "tmp/replay");

export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = folders.map((folder) => join(folder, "chromium")).find((path) => existsSync(path));
  if (!executablePath) throw new Error("there is no `chromium` on PATH");
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}

/** Waits until the page has drawn what it has been asked to. @param {Tab} tab */
export function drawn(tab) {
  return tab.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * `faults` gathers every error, dialog and request to a network.
 * @param {import("playwright-core").Browser} browser
 * @param {string} name
 * @param {{hash?: string, width?: number, height?: number, scale?: number}} options
 */
export async function open(browser, name, { hash = "", width = 1280, height = 800, scale = 1 } = {}) {
  const tab = await browser.newPage({ viewport: { width, height }, deviceScaleFactor: scale, offline: true });
  /** @type {string[]} */
  const faults = [];
  tab.setDefaultTimeout(60_000);
  tab.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  tab.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  tab.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  tab.on("request", (request) => /^(file|data|blob):/.test(request.url()) || faults.push(request.url()));
  await tab.goto(pathToFileURL(resolve(FOLDER, `${name}.html`)) + hash);
  const parts = await tab.evaluateHandle(async () => (await import("replay/main.js")).page);
  await drawn(tab);
  return { tab, parts, faults };
}
