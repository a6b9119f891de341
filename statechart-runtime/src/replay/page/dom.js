// Builds the page's elements. Text only ever becomes a text node, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) node.setAttribute(name, String(value));
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives a node new contents unless it has the same already, which keeps focus and selections.
 * @param {Element} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  const wanted = element("div", {}, ...children).childNodes;
  const present = node.childNodes;
  const isSame =
    wanted.length === present.length && [...wanted].every((child, place) => child.isEqualNode(present[place]));
  if (!isSame) node.replaceChildren(...wanted);
}

/** @param {string} colour */
export function swatch(colour, marker = "Circle") {
  return element("i", { class: `swatch ${marker.toLowerCase()}`, style: `--colour: ${colour}` });
}
