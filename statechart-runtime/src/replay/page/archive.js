// Unpacks what archive.rs has packed.

/** In letters of Base64, and so a multiple of 4. */
const PIECE = 1 << 20;
const COLUMN_TYPES = { u8: Uint8Array, u32: Uint32Array, f32: Float32Array, f64: Float64Array };

/** @param {string} base64 */
function decode(base64) {
  const native = /** @type {{fromBase64?: (text: string) => Uint8Array<ArrayBuffer>}} */ (Uint8Array);
  if (native.fromBase64) return native.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return bytes;
}

/**
 * Fills one buffer piece by piece, which is faster than gathering the pieces.
 * @param {string} base64
 * @param {number} size
 */
async function inflate(base64, size) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [writer, reader, bytes] = [writable.getWriter(), readable.getReader(), new Uint8Array(size)];
  async function write() {
    for (let start = 0; start < base64.length; start += PIECE)
      await writer.write(decode(base64.slice(start, start + PIECE)));
    await writer.close();
  }
  async function read() {
    for (let filled = 0, piece; (piece = (await reader.read()).value); filled += piece.length) bytes.set(piece, filled);
  }
  await Promise.all([write(), read()]);
  return bytes.buffer;
}

/**
 * The contents, with each column as a typed array.
 * @param {string} text The size in bytes, a space, and the compressed bytes in Base64.
 * @returns {Promise<import("replay/recording.js").Contents>}
 */
export async function unpack(text) {
  const buffer = await inflate(text.slice(text.indexOf(" ") + 1), Number.parseInt(text.slice(0, 20)));
  const end = buffer.byteLength - 4;
  const length = new DataView(buffer).getUint32(end, true);
  const json = new TextDecoder().decode(new Uint8Array(buffer, end - length, length));
  return JSON.parse(json, (_, value) => {
    const Column = COLUMN_TYPES[/** @type {keyof typeof COLUMN_TYPES} */ (value?.column)];
    return Column ? new Column(buffer, value.start, value.length) : value;
  });
}
