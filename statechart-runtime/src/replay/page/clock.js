// Times and numbers as text.

/** @typedef {import("replay/recording.js").Contents["unit"]} Unit */

const DAY = 86400;
const SYMBOLS = new Map([
  [1e-9, "ns"],
  [1e-6, "µs"],
  [1e-3, "ms"],
  [1, "s"],
  [60, "min"],
  [3600, "h"],
  [DAY, "days"],
  [7 * DAY, "weeks"],
  [365 * DAY, "years"],
]);
const DIGITS = { maximumSignificantDigits: 4, maximumFractionDigits: 0 };
const BRIEF = new Intl.NumberFormat("en", { ...DIGITS, roundingPriority: "morePrecision" });

/** To four digits, or in whole numbers if that is more. @param {number} number */
export function brief(number) {
  return BRIEF.format(number);
}

/**
 * A number that has been written out, together with its unit.
 * @param {string} number
 * @param {Unit} unit
 */
export function withUnit(number, unit) {
  if (unit === null) return number;
  if (typeof unit === "string") return `${number} ${unit}${number === "1" ? "" : "s"}`;
  const symbol = SYMBOLS.get(unit);
  if (symbol) return `${number} ${number === "1" && symbol.length > 3 ? symbol.slice(0, -1) : symbol}`;
  const [length, shorter] = [...SYMBOLS].findLast(([seconds]) => seconds <= unit) ?? [1, "s"];
  return `${number} × ${brief(unit / length)} ${shorter}`;
}

/**
 * Writes the times of a recording with as many decimals as its span calls for.
 * @param {import("replay/recording.js").Recording} recording
 */
export function timeWriter({ start, end, unit }) {
  const decimals = Math.min(12, Math.max(2, 5 - Math.floor(Math.log10(end - start || 1))));
  const format = new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  /** @param {number} time */
  return (time, isBare = false) =>
    typeof unit === "string" ? `${unit} ${Math.floor(time)}` : withUnit(format.format(time), isBare ? null : unit);
}

/**
 * The day and the time of day, for a recording that lasts long enough to have them.
 * @param {import("replay/recording.js").Recording} recording
 * @param {number} time
 */
export function dayAndTime({ end, unit }, time) {
  if (typeof unit !== "number" || unit >= DAY || end * unit < DAY) return "";
  const minutes = Math.floor((time * unit) / 60 + 1e-9);
  const [hour, minute] = [Math.floor(minutes / 60) % 24, minutes % 60].map((part) => String(part).padStart(2, "0"));
  return `day ${Math.floor(minutes / 1440) + 1}, ${hour}:${minute}`;
}

/** The greatest of 1, 2 and 5 times a power of ten that is at most this. @param {number} number */
export function roundDown(number) {
  const power = Math.floor(Math.log10(number) + 1e-9);
  const digit = [5, 2].find((one) => Number(`${one}e${power}`) <= number) ?? 1;
  return Number(`${digit}e${power}`);
}
