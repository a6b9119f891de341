// Opens the recording, and puts the page together.

import { keepAddress } from "replay/address.js";
import { unpack } from "replay/archive.js";
import { Census } from "replay/census.js";
import { overview } from "replay/charts.js";
import { controls } from "replay/controls.js";
import { byId, element, fill } from "replay/dom.js";
import { finder } from "replay/finder.js";
import { gridOrPlane } from "replay/geometry.js";
import { inspector } from "replay/inspector.js";
import { Layer } from "replay/layers.js";
import { SpaceMap } from "replay/map.js";
import { network } from "replay/network.js";
import { Palette } from "replay/palette.js";
import { Player } from "replay/player.js";
import { plots } from "replay/plots.js";
import { read } from "replay/recording.js";
import { scene } from "replay/scene.js";
import { stationList } from "replay/stations.js";

/** What every view is given. @typedef {{player: Player, census: Census, palette: Palette}} Stage */

const MOST_CONCERNED = 24;
/** With no more agents than this, the first is chosen to begin with. */
const FEW = 6;

/** @param {import("replay/recording.js").Scenery["background"]} background */
async function loadPicture(background) {
  if (!background) return null;
  const picture = element("img", { src: URL.createObjectURL(new Blob([background.bytes], { type: background.type })) });
  try {
    await picture.decode();
    return picture;
  } catch {
    document
      .querySelector("header")
      ?.append(element("p", { class: "notice warning" }, "The background is damaged, and is not shown."));
    return null;
  }
}

/** @param {Stage} stage @param {HTMLImageElement | null} picture */
function makeMaps(stage, picture) {
  const { recording } = stage.player;
  const scenery = { picture, places: recording.scenery.places };
  if (recording.spaces.length === 0) {
    return picture || scenery.places.length > 0 ? [new SpaceMap(stage, scene(stage.census, picture), [], scenery)] : [];
  }
  return recording.spaces.map((space, number) => {
    const geometry = space.kind === "network" ? network(recording, number) : gridOrPlane(space);
    const layers = recording.layers.flatMap((layer, place) =>
      layer.space === number ? [new Layer(recording, place)] : [],
    );
    return new SpaceMap(stage, geometry, layers, number === 0 ? scenery : { picture: null, places: [] });
  });
}

/** Opens at a failure, with those concerned. @param {Stage} stage */
function showFailure({ player, palette }) {
  const { failure, end } = player.recording;
  if (!failure) return;
  player.seek(end);
  player.choose(failure.agents[0] ?? player.agent);
  player.panels.push(() =>
    fill(
      byId("concerned"),
      ...failure.agents.slice(0, MOST_CONCERNED).map((agent) => palette.chip(agent, player, "state")),
    ),
  );
}

async function open() {
  const recording = read(await unpack(byId("recording").textContent ?? ""));
  byId("recording").remove();
  const stage = { player: new Player(recording), census: new Census(recording), palette: new Palette(recording) };
  const { player, census } = stage;
  const picture = await loadPicture(recording.scenery.background);
  player.everyFrame.push(() => census.moveTo(player.step));
  const maps = makeMaps(stage, picture);
  const isFew = recording.agentCount <= FEW;
  const isAlone = recording.agentCount === 1;
  const charts = recording.spaces.length > 0 || isAlone ? [] : overview(stage);
  byId("views").append(...maps.map((map) => map.node), ...stationList(stage), ...charts);
  // A crowd's map fills the window, so its plots go beside it.
  const beside = maps.length > 0 && !isFew ? byId("beside") : byId("views");
  beside.append(...plots(stage));
  document.body.classList.toggle("alone", isAlone && maps.length === 0);
  document.body.classList.toggle("few", isFew);
  if (recording.agentCount > 0 && isFew) player.choose(0);
  showFailure(stage);
  finder(stage, isFew);
  inspector(
    stage,
    maps.map((map) => map.geometry),
  );
  controls(player);
  keepAddress(player);
  byId("loading").remove();
  byId("main").hidden = byId("bar").hidden = false;
  player.redraw();
  return { ...stage, maps };
}

/** The parts of the page, for its tests. */
export const page = await open().catch((error) => {
  fill(byId("loading"), `This replay cannot be opened. Its file may be cut short, or the browser too old. (${error})`);
  throw error;
});
