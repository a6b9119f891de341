// Which part of a space is shown, and zooming and dragging by mouse, touch and keyboard.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MOST_ZOOM = 2000;
/** In pixels: the border around a space, and how far a pointer may slip during a click. */
const MARGIN = 10;
const SLIP = 5;

export class Viewport {
  zoom = 1;
  /** A point of the space lies at `left + scale * x` and `top + scale * y`. */
  scale = 1;
  left = 0;
  top = 0;
  width = 0;
  height = 0;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #dragged = 0;

  /**
   * @param {HTMLElement} surface
   * @param {Box} box
   * @param {() => void} onChange
   * @param {(x: number, y: number) => void} onClick
   */
  constructor(surface, box, onChange, onClick) {
    this.box = box;
    this.onChange = onChange;
    this.surface = surface;
    this.centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    new ResizeObserver(() => this.#update()).observe(surface);
    surface.addEventListener("wheel", (event) => {
      // At the widest view, turning further scrolls the page.
      if (this.zoom === 1 && event.deltaY > 0) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    });
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      if (this.#pointers.size === 0) this.#dragged = 0;
      this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    });
    surface.addEventListener("pointermove", (event) => this.#drag(event));
    surface.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    surface.addEventListener("pointerup", (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#dragged < SLIP) onClick(event.offsetX, event.offsetY);
    });
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const before = this.#pointers.get(pointerId);
    if (!before) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== before);
    this.#pointers.set(pointerId, { x, y });
    this.#dragged += Math.hypot(x - before.x, y - before.y);
    if (!other) return this.panBy(x - before.x, y - before.y);
    const spread = Math.hypot(x - other.x, y - other.y) / Math.hypot(before.x - other.x, before.y - other.y);
    if (Number.isFinite(spread)) this.zoomBy(spread, other.x, other.y);
  }

  /** In pixels. @param {number} x @param {number} y */
  panBy(x, y) {
    this.centre = { x: this.centre.x - x / this.scale, y: this.centre.y - y / this.scale };
    this.#update();
  }

  /** Keeps what is under one pixel in its place. @param {number} factor */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = Math.min(MOST_ZOOM, Math.max(1, this.zoom * factor));
    const shift = (1 - this.zoom / zoom) / this.scale;
    this.centre = { x: this.centre.x + (x - this.width / 2) * shift, y: this.centre.y + (y - this.height / 2) * shift };
    this.zoom = zoom;
    this.#update();
  }

  #update() {
    const { box, zoom, surface } = this;
    [this.width, this.height] = [surface.clientWidth, surface.clientHeight];
    this.scale =
      zoom * Math.max(1e-300, Math.min((this.width - 2 * MARGIN) / box.width, (this.height - 2 * MARGIN) / box.height));
    /** @type {(centre: number, start: number, length: number, pixels: number) => number} */
    const clamp = (centre, start, length, pixels) => {
      const half = Math.min(length / 2, (pixels / 2 - MARGIN) / this.scale);
      return Math.min(start + length - half, Math.max(start + half, centre));
    };
    this.centre = {
      x: clamp(this.centre.x, box.x, box.width, this.width),
      y: clamp(this.centre.y, box.y, box.height, this.height),
    };
    this.left = this.width / 2 - this.scale * this.centre.x;
    this.top = this.height / 2 - this.scale * this.centre.y;
    surface.classList.toggle("zoomed", zoom > 1);
    this.onChange();
  }
}

/**
 * A box around some points, with room to spare.
 * @param {{x: number, y: number}[]} points
 * @returns {Box}
 */
export function boxAround(points, spare = 0.06) {
  let [left, top, right, bottom] = points.length > 0 ? [Infinity, Infinity, -Infinity, -Infinity] : [0, 0, 0, 0];
  for (const { x, y } of points) {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  const room = spare * Math.max(right - left, bottom - top) || 1;
  return { x: left - room, y: top - room, width: right - left + 2 * room, height: bottom - top + 2 * room };
}
