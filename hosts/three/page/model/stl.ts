/** STL. Its normals are often zero or wrong, so they are never read. */
import type { Document } from "./document.js";
import { CUT_SHORT, Refusal, textOf, type Bundle } from "./files.js";
import { Shape, linear } from "./shape.js";

const [HEADER, FACET, FLAG] = [84, 50, 0x8000];

/** A facet's last two bytes hold five bits for each channel, and a flag. For Magics red is lowest, and the flag means
 * "use the object's colour". For VisCAM blue is lowest, and the flag means "has a colour". Other writers fill all facets
 * with one value that means nothing. */
function colorsOf(bytes: Uint8Array, attributes: Uint16Array): number[][] {
  const at = new TextDecoder("latin1").decode(bytes.subarray(0, 76)).indexOf("COLOR=");
  const isMagics = at >= 0;
  const [inAny, inAll] = [attributes.reduce((a, b) => a | b, 0), attributes.reduce((a, b) => a & b, 0xffff)];
  const isFiller = inAny === inAll && (inAny % FLAG === 0 || inAny === 0xffff);
  if (!isMagics && (isFiller || inAny < FLAG)) return [];
  const valid = !isMagics || (inAll & FLAG && inAny !== inAll) ? FLAG : 0; // MeshLab mixes the two
  const usual = isMagics ? [...bytes.subarray(at + 6, at + 9)].map((value) => linear(value / 255)) : [0.8, 0.73, 0.62];
  const shifts = isMagics ? [0, 5, 10] : [10, 5, 0];
  return [...attributes].map((bits) => (isFiller || (bits & FLAG) !== valid ? usual : shifts.map((shift) => linear(((bits >> shift) & 31) / 31))));
}

export function readStl(bytes: Uint8Array, bundle: Bundle): Document {
  const [shape, view] = [new Shape(), new DataView(bytes.buffer)];
  const count = bytes.length >= HEADER ? view.getUint32(80, true) : Infinity;
  // Some binary files start with "solid" too.
  if (bytes.length !== HEADER + FACET * count && /^\s*solid[^\0]*facet/i.test(textOf(bytes.subarray(0, 1024)))) {
    const text = textOf(bytes);
    for (const [, ...words] of text.matchAll(/^\s*vertex\s+(\S+)\s+(\S+)\s+(\S+)/gim)) shape.positions.push(...words.map((word) => +word.replace(",", ".")));
    if (shape.positions.length % 9 || !/end(solid.*|facet)$/i.test(text.slice(-512).replace(/[\s\0]+$/, ""))) throw new Refusal(CUT_SHORT);
  } else {
    if (bytes.length < HEADER + FACET * count) throw new Refusal("it is cut short, or is not an STL file");
    for (let i = 0; i < 9 * count; i++) shape.positions.push(view.getFloat32(HEADER + FACET * Math.floor(i / 9) + 12 + 4 * (i % 9), true));
    const attributes = new Uint16Array(count).map((_, facet) => view.getUint16(HEADER + FACET * facet + 48, true));
    colorsOf(bytes, attributes).forEach((color) => shape.colors.push(...color));
  }
  for (let facet = 0; 9 * facet < shape.positions.length; facet++) shape.addPolygon([0, 1, 2].map((corner) => [3 * facet + corner, -1, -1, facet]));
  return shape.toDocument(bundle);
}
