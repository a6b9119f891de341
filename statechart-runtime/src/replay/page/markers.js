// Paints agents on a map: as their shapes, or a crowd of them as squares.

/** Agents by their look, each as its number and its pixel. @typedef {Map<import("replay/palette.js").Look, number[]>} Drawn */

/** The corners of each marker but the circle, for a radius of 1. @type {Record<string, number[][]>} */
// prettier-ignore
const CORNERS = {
  Triangle: [[0, -1.25], [1.2, 0.9], [-1.2, 0.9]],
  Square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  Diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
};

/** @type {(pen: CanvasRenderingContext2D, drawn: Drawn, radius: number, size: {width: number, height: number}) => void} */
export function drawShapes(pen, drawn, radius, { width, height }) {
  for (const [{ colour, marker }, list] of drawn) {
    const corners = CORNERS[marker];
    pen.fillStyle = colour;
    for (let place = 0; place < list.length; place += 3) {
      const x = list[place + 1];
      const y = list[place + 2];
      if (x < -radius || y < -radius || x > width + radius || y > height + radius) continue;
      pen.beginPath();
      if (corners) for (const corner of corners) pen.lineTo(x + radius * corner[0], y + radius * corner[1]);
      else pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

/** Gives a function that sets the pixels itself, which is faster than a call of the canvas for each agent. */
export function squarePainter() {
  let image = new ImageData(1, 1);
  /** @type {(pen: CanvasRenderingContext2D, drawn: Drawn, radius: number) => void} */
  return (pen, drawn, radius) => {
    const { width, height } = pen.canvas;
    if (image.width !== width || image.height !== height) image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    const ratio = devicePixelRatio;
    const side = Math.max(1, Math.round(1.7 * radius * ratio));
    for (const [{ colour }, list] of drawn) {
      const bytes = Uint8Array.from(`${colour}ff`.match(/\w\w/g) ?? [], (part) => Number.parseInt(part, 16));
      const [word] = new Uint32Array(bytes.buffer);
      for (let place = 0; place < list.length; place += 3) {
        const left = Math.round(ratio * list[place + 1] - side / 2);
        const top = Math.round(ratio * list[place + 2] - side / 2);
        const right = Math.min(width, left + side);
        for (let y = Math.max(0, top); y < Math.min(height, top + side); y++) {
          for (let x = Math.max(0, left); x < right; x++) pixels[y * width + x] = word;
        }
      }
    }
    pen.putImageData(image, 0, 0);
  };
}
