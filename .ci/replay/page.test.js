// Drives the pages that tests/behaviour/replay/pages.rs has written, as a user would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { FOLDER, drawn, launch, open } from "./browser.js";

/**
 * @typedef {import("./browser.js").Tab} Tab
 * @typedef {Awaited<ReturnType<typeof open>>} Opened
 * @typedef {{name: string, states: string[], space: number, point: number[] | null, data: string | null, mail: number}} Agent
 * @typedef {{time: number, agents: Agent[], cells: number[], busy: number, waiting: number, fuel: number}} Truth
 */

const browser = await launch();
after(() => browser.close());

/** @type {(title: string, name: string, body: (opened: Opened) => Promise<void>, options?: Parameters<typeof open>[2]) => void} */
const onPage = (title, name, body, options) =>
  void test(title, async () => {
    const opened = await open(browser, name, options);
    await body(opened);
    assert.deepEqual(opened.faults, []);
    await opened.tab.close();
  });

/** @type {(name: string) => Truth[]} */
const truthsOf = (name) => JSON.parse(readFileSync(`${FOLDER}/${name}.json`, "utf8"));

/** @type {(tab: Tab, selector: string) => Promise<string[]>} */
const texts = async (tab, selector) => {
  await drawn(tab);
  return tab.locator(selector).allTextContents();
};
/** @type {(tab: Tab, selector: string) => Promise<string>} */
const text = async (tab, selector) => (await texts(tab, selector)).join("|");

/** Follows a link within the page. @type {(tab: Tab, time: number, agent?: string) => Promise<void>} */
async function goTo(tab, time, agent) {
  const hash = new URLSearchParams({ t: String(time), ...(agent && { agent }) }).toString();
  await tab.evaluate((wanted) => {
    history.replaceState(null, "", "#");
    return new Promise((done) => {
      addEventListener("hashchange", done, { once: true });
      location.hash = wanted;
    });
  }, hash);
  await drawn(tab);
}

/** Every agent that a map has drawn, with its point in the space and its colour's label. @param {Opened} opened */
function onMaps({ parts }) {
  return parts.evaluate(({ maps, player }) =>
    maps.flatMap(({ drawn: looks, view }, space) =>
      [...looks].flatMap(([{ label }, list]) =>
        Array.from({ length: list.length / 3 }, (_, place) => {
          const [agent, x, y] = list.slice(3 * place);
          const point = [(x - view.left) / view.scale, (y - view.top) / view.scale];
          return { name: player.recording.name(agent), label, space, point, pixel: { x, y } };
        }),
      ),
    ),
  );
}

for (const name of ["town", "window"]) {
  onPage(`at random times, the ${name} shows the model's states and positions`, name, async (opened) => {
    const { tab, parts } = opened;
    const truths = truthsOf(name);
    // In no order, so that it seeks both ways.
    for (const [turn, truth] of truths.map((_, place) => truths[(11 * place) % truths.length]).entries()) {
      const chosen = truth.agents[(7 * turn) % truth.agents.length];
      await goTo(tab, truth.time, chosen.name);
      const shown = new Map((await onMaps(opened)).map((agent) => [agent.name, agent]));
      const placed = truth.agents.filter(({ point }) => point);
      assert.deepEqual([...shown.keys()].toSorted(), placed.map((agent) => agent.name).toSorted());
      for (const { name: who, point, space, states } of placed) {
        const { point: at, label, space: map } = shown.get(who) ?? assert.fail();
        // Agents that share a cell or node are spread a little around it.
        const isShared = placed.some(
          (other) => other.name !== who && other.space === space && `${other.point}` === `${point}`,
        );
        const distance = Math.hypot(at[0] - (point?.[0] ?? NaN), at[1] - (point?.[1] ?? NaN));
        assert.ok(
          map === space && distance < (isShared ? 0.6 : 1e-4),
          `at ${truth.time}, ${who} is at ${at} and not ${point}`,
        );
        assert.ok(states.includes(label.split(": ")[1]), `at ${truth.time}, ${who} is coloured as ${label}`);
      }
      const states = await parts.evaluate(({ census, player: { recording } }) =>
        [...census.alive].map((agent) => {
          const { chart = 0, states: active = [] } = recording.configurations[census.configuration[agent]] ?? {};
          return /** @type {const} */ ([
            recording.name(agent),
            active.map((state) => recording.charts[chart].states[state].name),
          ]);
        }),
      );
      assert.deepEqual(
        new Map(states.filter(([, active]) => active.length > 0)),
        new Map(truth.agents.map((agent) => [agent.name, agent.states])),
      );

      const lit = await texts(tab, "#own-chart .active > .head > b");
      assert.deepEqual(
        lit.map((state) => state.replace(" parallel", "")),
        chosen.states,
      );
      assert.equal(await text(tab, "[data-fact=Data]"), chosen.data?.replace(/^\w+ \{ | \}$/g, "") ?? "");
      assert.equal((await texts(tab, "[data-fact=Mailbox] code")).length, chosen.mail);
      const cells = await parts.evaluate(({ maps: [{ layer }] }) =>
        Array.from(layer?.cells ?? [], (value) => Number(layer?.labels[value])),
      );
      assert.deepEqual(cells, truth.cells);
      const [pumps, fuel] = await texts(tab, ".station .fullness");
      assert.equal(pumps, `${truth.busy} of 2 busy`);
      assert.ok(Math.abs(Number.parseFloat(fuel) - truth.fuel) < 0.006, `${fuel} is not ${truth.fuel}`);
      assert.equal((await texts(tab, "[data-verb=holds] button")).length, truth.busy);
      assert.equal((await texts(tab, "[data-verb='waits for'] button")).length, truth.waiting);
    }
  });
}

onPage("an agent is painted where it is, and a click there chooses it, also after zooming", "town", async (opened) => {
  const { tab } = opened;
  await goTo(tab, 13);
  const sky = tab.locator(".map").nth(1);
  for (const zoom of ["Show the whole space", "Zoom in"]) {
    await sky.getByLabel(zoom).click();
    await tab.keyboard.press("Escape");
    await drawn(tab);
    const box = (await sky.locator(".surface").boundingBox()) ?? assert.fail();
    const inView = (await onMaps(opened)).filter(
      ({ space, pixel: { x, y } }) => space === 1 && x > 9 && y > 9 && x < box.width - 9 && y < box.height - 9,
    );
    assert.equal(inView.length < 11, zoom === "Zoom in");
    const { name, pixel } = inView[0];
    const opacity = await sky
      .locator("canvas")
      .last()
      .evaluate(
        (/** @type {HTMLCanvasElement} */ canvas, { x, y }) =>
          canvas.getContext("2d")?.getImageData(x, y, 1, 1).data[3],
        pixel,
      );
    assert.equal(opacity, 255);
    await sky.locator(".surface").click({ position: pixel });
    assert.equal(await text(tab, "#who"), name);
  }
});

onPage("it plays, pauses, changes speed and is dragged", "town", async ({ tab, parts }) => {
  const now = () => parts.evaluate(({ player }) => player.time);
  assert.equal(await text(tab, "#time"), "0.0000 h");
  await tab.getByLabel("Play").click();
  await tab.waitForFunction(({ player }) => player.time > 0.2, parts);
  await tab.keyboard.press("Space");
  await drawn(tab);
  const paused = await now();
  await drawn(tab);
  assert.equal(await now(), paused);

  const slider = (await tab.getByLabel("Time").boundingBox()) ?? assert.fail();
  await tab.mouse.move(slider.x + 10, slider.y + slider.height / 2);
  await tab.mouse.down();
  await tab.mouse.move(slider.x + 0.75 * slider.width, slider.y + slider.height / 2);
  await tab.mouse.up();
  assert.ok(Math.abs((await now()) - 30) < 0.5);
  assert.match(await text(tab, "#day"), /^day 2, 0[56]:\d\d$/);

  const speed = await parts.evaluate(({ player }) => player.speed);
  await tab.keyboard.press("+");
  assert.ok((await parts.evaluate(({ player }) => player.speed)) > speed);
  await tab.getByLabel("Speed").selectOption("20 h per second");
  await tab.getByLabel("Play").click();
  await tab.waitForFunction(({ player }) => player.time === 40 && !player.isPlaying, parts);
});

onPage("the keys step through an agent's events, and the address leads back to one", "exchange", async ({ tab }) => {
  await goTo(tab, 0.4, "Phone#0");
  const seen = [];
  for (const key of ["Right", "Right", "Right", "Right", "Left"]) {
    await tab.keyboard.press(`Arrow${key}`);
    seen.push(`${await text(tab, "#time")} ${await text(tab, "#status")} ${await text(tab, "[data-fact=Mailbox]")}`);
  }
  // The second is the step in which its output is routed.
  assert.deepEqual(seen, [
    "0.5000 Busy ",
    "0.5000 Busy ",
    "0.5000 Busy Ring(2)",
    "1.0000 Busy Ring(2)Later",
    "0.5000 Busy Ring(2)",
  ]);
  await tab.getByLabel("Previous event").click();
  await tab.waitForURL(/#t=0.5&step=\d+&agent=Phone%230$/);
  await tab.reload();
  await tab.locator("#who").waitFor();
  assert.deepEqual(await texts(tab, "#time, #who, [data-fact=Mailbox]"), ["Phone#0", "0.5000"]);
});

onPage("the chosen agent has its timers, last transition, data and messages", "exchange", async ({ tab }) => {
  await goTo(tab, 1.75, "Phone#0");
  assert.equal(await text(tab, "[data-fact=Timers]"), "0.75 left on onTimeout(2.0)");
  assert.match(await text(tab, "#own-chart .left .last"), /^→ Busy +onMessage\(Call::Ring\(count\)\)$/);
  assert.equal(await text(tab, "[data-fact=Data]"), "rings: 1");
  const labels = [
    "Spam (ignored)",
    "Spam (ignored)",
    "Ring(1)",
    "1",
    "Ring(2) (kept)",
    "Quit",
    "Later (kept)",
    "Later (kept)",
  ];
  assert.deepEqual(await texts(tab, ".message .label"), labels);
  await tab.locator(".sequence [data-agent]", { hasText: "Phone#1" }).click();
  assert.equal(await text(tab, "#status"), "gone since 0.7500");
});

onPage("agents are found by name and by state, and plots show the present counts", "town", async ({ tab }) => {
  const truth = truthsOf("town").find(({ time }) => time === 17) ?? assert.fail();
  await goTo(tab, 17);
  const flying = truth.agents.filter(({ states }) => states.includes("Flying")).map(({ name }) => name);
  await tab.keyboard.press("/");
  await tab.keyboard.type("flying");
  assert.deepEqual((await texts(tab, "#found .chip > span")).toSorted(), flying.toSorted());
  assert.ok((await texts(tab, ".plot .legend > span")).includes(`Flying${flying.length}`));
  assert.equal(await tab.locator(".future").first().getAttribute("style"), "left: 42.5%;");
  await tab.locator("#find").fill("pigeon#1");
  await tab.keyboard.press("Enter");
  assert.equal(await text(tab, "#who"), "Pigeon#1");
  await tab.locator(".map .legend button", { hasText: "Flying" }).click();
  assert.equal((await texts(tab, "#found .chip")).length, flying.length);
});

onPage("a deadlock opens at its moment with those who are in it, at their places", "deadlock", async (opened) => {
  const { tab } = opened;
  assert.deepEqual(await texts(tab, "#concerned .chip > span, #who, #time"), [
    "process 2",
    "process 3",
    "process 2",
    "5.00000",
  ]);
  assert.deepEqual(await texts(tab, "[data-fact=Requests] div"), [
    "holds left since 1.00000",
    "waits for right since 2.00000",
  ]);
  const points = (await onMaps(opened)).map(({ name, point }) => `${name} ${point.map(Math.round)}`);
  assert.deepEqual(points, ["process 2 250,50", "process 3 50,50"]);
});

onPage("a failed check opens at its last move", "check", async ({ tab }) => {
  assert.deepEqual(await texts(tab, "#who, #time"), ["Phone#1", "move 2"]);
  assert.match(await text(tab, "#failure"), /unlucky/);
});

onPage("a machine counts in seconds", "machine", async ({ tab }) => {
  await goTo(tab, 4.5, "Phone#0");
  assert.deepEqual(await texts(tab, "#status, [data-fact=Timers] b, #time"), ["Busy", "0.5 s", "4.5000 s"]);
});

onPage("a machine whose clock never moves is played step by step", "switch", async ({ tab }) => {
  await tab.keyboard.press("End");
  assert.deepEqual(await texts(tab, "#status, [data-fact=Data], #time"), ["Up", "Up.lit: true", "step 4"]);
  await tab.keyboard.press("ArrowLeft");
  assert.deepEqual(await texts(tab, "#status, .message .label"), ["Down", '"one"', '"two"']);
});

onPage("users' text stays text", "markup", async ({ tab }) => {
  const markup = "</script><img src=x onerror=alert(1)><!-- \"&amp;'";
  for (const selector of [
    "h1",
    "#failure",
    ".warning",
    "#who",
    ".station >> nth=0",
    ".station >> nth=1",
    "figcaption >> nth=0",
  ]) {
    assert.ok((await text(tab, selector)).includes(markup), selector);
  }
  assert.match(await text(tab, "[data-fact=Data]"), /<img/);
  assert.match(await text(tab, "[data-fact=Mailbox]"), /<img/);
  assert.equal(await tab.locator("img").count(), 0);
});

onPage("a recording that is full says what it leaves out", "full", async ({ tab }) => {
  assert.match(await text(tab, ".warning"), /limit of 1 MB at time \d+, and leaves out the rest of the run/);
});

for (const name of ["town", "exchange", "deadlock", "machine", "markup", "empty"]) {
  const fits = async (/** @type {Opened} */ { tab }) => {
    for (const key of ["End", "ArrowLeft"]) await tab.keyboard.press(key);
    await drawn(tab);
    assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), 360);
  };
  onPage(`the ${name} page fits a phone, and shrugs off a bad address`, name, fits, {
    width: 360,
    hash: "#t=x&step=-1&agent=%",
  });
}
