// Unpacks what archive.rs has packed.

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
 * The contents, with each column as a typed array.
 * @param {string} base64
 * @returns {Promise<import("replay/recording.js").Contents>}
 */
export async function unpack(base64) {
  const packed = new Response(decode(base64)).body;
  const buffer = await new Response(packed?.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
  const end = buffer.byteLength - 4;
  const length = new DataView(buffer).getUint32(end, true);
  const json = new TextDecoder().decode(new Uint8Array(buffer, end - length, length));
  return JSON.parse(json, (_, value) => {
    const Column = COLUMN_TYPES[/** @type {keyof typeof COLUMN_TYPES} */ (value?.column)];
    return Column ? new Column(buffer, value.start, value.length) : value;
  });
}
